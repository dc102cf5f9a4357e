"""Objects in colours of their own, so that touching ones can be told apart.

A shaded plane is a plane of class values in which objects have the values above the classes'.
"""

import colorsys
from collections.abc import Mapping, Sequence
from hashlib import sha1
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from foveate_core.pixels.objects import Objects
from foveate_core.pixels.packed import CHUNK, ChunkKey, PackedPixels
from foveate_core.pixels.runs import LAYER, Runs, overlaps, painted
from foveate_core.project.classes import MAX_CLASSES, Class, palette, rgb_of
from foveate_core.project.counting import Tag
from foveate_core.work import Work

FIRST, MOST_SHADES = MAX_CLASSES + 1, 12
ROUNDS = 50  # of giving the later of two touching objects another shade
LUMA = 0.21, 0.72, 0.07
STEADY = 8  # pixels that an object's centre may move before its shade changes
UNSORTED = "#c8c8c8"

Tints = Mapping[int, np.ndarray]  # by class: the shade that each object is to have, or -1 for any
Kinds = Sequence[tuple[int, Tag]]  # as `Rules.kinds` has them


class _Painting(NamedTuple):
    classes: PackedPixels
    shaded: PackedPixels
    digests: dict[int, bytes]  # of the runs and their shades, in each band of chunks that has any


class Shader:
    """For one set of objects, by class value. It paints only the bands that differ from its last
    painting, or from that of the `earlier` objects of the frame."""

    def __init__(
        self,
        classes: PackedPixels,
        plane: int,
        objects: Mapping[int, Objects],
        earlier: "Shader | None" = None,
    ) -> None:
        self._classes, self._plane, self._objects = classes, plane, objects
        self._touching: dict[int, np.ndarray] = {}
        self._shades: dict[tuple[int, int], np.ndarray] = {}
        self._last: _Painting = earlier._last if earlier else _Painting(classes, classes, {})

    def touching(self, value: int) -> np.ndarray:
        """(2, pairs) of a class's objects."""
        if value not in self._touching:
            own, keys = self._objects[value], []
            wider = own.runs._replace(starts=own.runs.starts - 1, ends=own.runs.ends + 1)
            behind = [own.runs.moved(LAYER, 0)] * (not own.runs.is_flat)
            for moved in (own.runs.moved(0, 1), wider.moved(1, 0), *behind):
                other, one = (own.owners[each] for each in overlaps(moved, own.runs)[:2])
                is_pair = one != other
                keys.append(one[is_pair].astype(np.int64) * own.count + other[is_pair])
            self._touching[value] = np.stack(np.divmod(np.unique(np.concatenate(keys)), own.count))
        return self._touching[value]

    def shaded(
        self, kinds: Kinds, given: Mapping[int, np.ndarray], work: Work, tints: Tints | None = None
    ) -> PackedPixels:
        """`given` has the kind of each object, for the classes that have `kinds`."""
        sorts, parts = _sorts(list(self._objects), kinds), []
        count = _shades_each(len(sorts))
        for value, own in self._objects.items():
            places = np.full(256, sorts.index((value, None)))
            places[[kind.value for _, kind in kinds]] = range(len(self._objects), len(sorts))
            place = places[given[value]] if value in given else places[0]
            shades = (tints or {}).get(value, np.full(own.count, -1))
            if (shades < 0).any():
                shades = np.where(shades < 0, self._by_place(value, count), shades)
            values = (FIRST + place * count + shades % count).astype(np.uint8)
            parts.append((own.runs, values[own.owners]))
        self._last = self._painting(parts, work)
        return self._last.shaded

    def _painting(self, parts: Sequence[tuple[Runs, np.ndarray]], work: Work) -> _Painting:
        classes, last, digests = self._classes, self._last, _digests(parts)
        if last.classes is classes and last.digests == digests:
            return last

        def band(key: ChunkKey) -> int:
            return ((key[0] - self._plane) * LAYER + key[1]) // CHUNK

        same = {k for k, _ in digests.items() & last.digests.items()}
        same -= {band(key) for key, _ in classes.chunks.items() ^ last.classes.chunks.items()}
        stack = classes.changed({k: v for k, v in last.shaded.chunks.items() if band(k) in same})
        for runs, values in parts:
            is_new = ~np.isin(runs.rows // CHUNK, list(same))
            stack = painted(stack, self._plane, runs.at(is_new), values[is_new], work.quiet())
        return _Painting(classes, stack, digests)

    def _by_place(self, value: int, count: int) -> np.ndarray:
        if (value, count) not in self._shades:
            own = self._objects[value]
            rows, starts, ends = own.runs.flattened
            places = own.runs.zs.astype(float), rows.astype(float), (starts + ends) / 2
            centres = [own.total(own.runs.lengths * each) / own.pixels.clip(1) for each in places]
            self._shades[value, count] = apart(np.stack(centres), self.touching(value), count)
        return self._shades[value, count]


def _digests(parts: Sequence[tuple[Runs, np.ndarray]]) -> dict[int, bytes]:
    found: dict[int, bytes] = {}
    for runs, values in parts:
        bands = runs.rows // CHUNK
        for start, end in pairwise([*np.flatnonzero(np.diff(bands, prepend=-1)), len(bands)]):
            band, own = int(bands[start]), (each[start:end].tobytes() for each in (*runs, values))
            found[band] = sha1(b"".join([found.get(band, b""), *own])).digest()
    return found


def shaded_sorts(separated: Sequence[int], kinds: Kinds) -> list[tuple[int, Tag | None]]:
    """The class and the kind of each value from FIRST on."""
    sorts = _sorts(separated, kinds)
    return [each for each in sorts for _ in range(_shades_each(len(sorts)))]


def shaded_classes(separated: Sequence[int], kinds: Kinds = ()) -> np.ndarray:
    """(256,): the class of each value in a plane whose objects of these classes are shaded."""
    shades = [value for value, _ in shaded_sorts(separated, kinds)]
    return np.pad(np.r_[:FIRST, shades], (0, 256 - FIRST - len(shades))).astype(np.uint8)


def shaded_palette(
    classes: Sequence[Class], separated: Sequence[int], kinds: Kinds = ()
) -> np.ndarray:
    """(256, 3) RGB bytes. The objects of a single class get all hues, and those of several stay
    near their class's colour. Where there are kinds, an object has its kind's, or else is grey."""
    colours, sorts = palette(classes)[shaded_classes(separated, kinds)], _sorts(separated, kinds)
    count, spread = _shades_each(len(sorts)), 1 if len(separated) == 1 else 0.12
    for value in range(FIRST, FIRST + count * len(sorts)):
        (of, kind), k = sorts[(value - FIRST) // count], (value - FIRST) % count
        if any(of == each for each, _ in kinds):
            colours[value] = rgb_of(kind.colour if kind else UNSORTED)
        else:
            hue = colorsys.rgb_to_hls(*colours[value] / 255)[0]
            hue = (hue + spread * (k / count - 0.5)) % 1
            # Dark hues are lightened, but none so far as to pass for the white of an outline.
            darkness = 1 - np.dot(colorsys.hls_to_rgb(hue, 0.5, 1), LUMA)
            lightness = 0.44 + 0.22 * darkness + 0.07 * (k % 3) * (spread < 1)
            colours[value] = np.round(255 * np.array(colorsys.hls_to_rgb(hue, lightness, 1)))
    return colours


def shade_count(separated: Sequence[int], kinds: Kinds) -> int:
    """That the objects of one class and kind share."""
    return _shades_each(len(_sorts(separated, kinds)))


def hues(classes: Sequence[Class], separated: Sequence[int]) -> np.ndarray:
    """(256, shades, 3) bytes: the colours of each class's objects, if they had no kinds."""
    count, table = shade_count(separated, ()), shaded_palette(classes, separated)
    found = np.zeros((256, count, 3), np.uint8)
    found[sorted(separated)] = table[FIRST:][: count * len(separated)].reshape(-1, count, 3)
    return found


def _sorts(separated: Sequence[int], kinds: Kinds) -> list[tuple[int, Tag | None]]:
    """What has shades of its own: each class, and each kind."""
    return [*((value, None) for value in sorted(separated)), *kinds]


def _shades_each(sorts: int) -> int:
    return min(MOST_SHADES, (256 - FIRST) // max(sorts, 1))


def apart(centres: np.ndarray, pairs: np.ndarray, count: int) -> np.ndarray:
    """Shades for things at (3, n) z, y and x, of which the (2, n) pairs are to differ. They go by
    place and not by number, so that an edit leaves the other things' colours alone."""
    z, y, x = (centres * [[2], [1], [1]] // STEADY).astype(np.int64)
    luck = (z * 1299709 + y * 7919 + x * 104729 + x * y) % 1009
    one, other = np.sort(pairs[:, pairs[0] != pairs[1]], 0)
    for _ in range(ROUNDS):
        clashing = other[luck[one] % count == luck[other] % count]
        if not len(clashing):
            break
        luck[clashing] = (luck[clashing] * 31 + 7) % 1009
    return np.asarray(luck % count)
