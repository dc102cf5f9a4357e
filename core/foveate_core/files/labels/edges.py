"""Telling a mask's own values from those of its soft or JPEG-damaged edges."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from foveate_core.pixels.packed import stretches
from foveate_core.project.classes import MAX_CLASSES

COLOUR = 2**24  # added to 0xRRGGBB, so that no colour is taken for a grey
MIN_SOFT_VALUES = 4  # fewer in-between values than this may well be thin classes
MIN_RINGING_VALUES = 8
MIN_SOLID_PIXELS, MIN_EVEN_PIXELS = 16, 64
# In grey levels: how far JPEG moves a solid area, its neighbouring pixels, and those near an edge.
SHIFT, FLAT, NOISE = 6, 16, 32
MOST_BLENDED = 12
RARE = 0.001  # of all pixels
REACH = 2  # pixels that `Tally.of` needs around a box


class Tally(NamedTuple):
    """For each value, its pixels that are of some kind."""

    firm: Counter[int]  # not between a darker and a brighter neighbour, as a soft edge is
    flat: Counter[int]  # like their neighbours
    even: Counter[int]  # amid 5 × 5 equal ones
    alone: Counter[int]  # unlike those above, below and beside it

    @classmethod
    def of(cls, values: np.ndarray, indices: np.ndarray, inner: tuple[slice, slice]) -> "Tally":
        """`indices` is a picture of places among `values`."""
        colours, (own, lengths) = rgb(values), stretches(indices)

        def picture(table: np.ndarray) -> np.ndarray:
            narrow = table.astype(np.min_scalar_type(table.max()))
            return narrow[own].repeat(lengths).reshape(indices.shape)

        shades = picture(colours.sum(1))
        darkest, brightest = _extremes(shades)
        is_flat = np.ones(indices.shape, bool)
        for channel in colours.T[: 3 if values[-1] >= COLOUR else 1]:
            low, high = _extremes(picture(channel))
            is_flat &= high - low <= FLAT
        is_even = _extremes(darkest == brightest)[0]
        around = np.pad(indices, 1, "reflect")
        sides = around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:]
        is_alone = np.logical_and.reduce([each != indices for each in sides])
        kinds = (darkest == shades) | (brightest == shades), is_flat, is_even, is_alone
        return cls(*(counted(values, indices[inner][each[inner]]) for each in kinds))

    @classmethod
    def total(cls, parts: Sequence["Tally"]) -> "Tally":
        return cls(*(summed(part[k] for part in parts) for k in range(len(cls._fields))))

    def renumbered(self, new: Mapping[int, int]) -> "Tally":
        return Tally(*(renumbered(each, new) for each in self))


def counted(values: np.ndarray, indices: np.ndarray) -> Counter[int]:
    found = np.bincount(*stretches(indices), len(values)).astype(np.int64).tolist()
    return Counter({value: n for value, n in zip(values.tolist(), found, strict=True) if n})


def summed(parts: Iterable[Counter[int]]) -> Counter[int]:
    total = Counter[int]()
    for part in parts:
        total.update(part)
    return total


def renumbered(counts: Counter[int], new: Mapping[int, int]) -> Counter[int]:
    return summed(Counter({new[old]: count}) for old, count in counts.items())


def rgb(numbers: np.ndarray) -> np.ndarray:
    """(numbers, 3)"""
    column = numbers.astype(np.int64)[:, None]
    return np.where(column >= COLOUR, column >> [16, 8, 0] & 255, column)


def mended(counts: Counter[int], tally: Tally, is_jpeg: bool) -> dict[int, int] | None:
    """The nearest solid value for each, or None if all are meant as they are."""
    values = np.array(sorted(counts))
    is_lossy = is_jpeg or _rings(values, counts, tally)
    kept = _lossy_peaks(counts, tally) if is_lossy else _solid_values(counts, tally)
    if not 2 <= len(kept) <= MAX_CLASSES + 1:
        return None
    nearest = np.array(kept)[_distances(values, kept).argmin(1)]
    return dict(zip(values.tolist(), nearest.tolist(), strict=True))


def _solid_values(counts: Counter[int], tally: Tally) -> list[int]:
    firm = tally.firm
    solid = [v for v, count in counts.most_common() if firm[v] >= count / 2 or v in (0, 255)]
    kept: list[int] = []
    for value in solid if len(counts) - len(solid) >= MIN_SOFT_VALUES else ():
        # The peak of a blurred speck is firm too, and so is a rounding error.
        is_large = firm[value] >= MIN_SOLID_PIXELS or value in (0, 255)
        if is_large and (not kept or _distances([value], kept).min() > 2):
            kept.append(value)
    # So is the floor of a blurred crevice, which is a rare blend of its two sides.
    wide = [value for value in kept if tally.even[value]]
    rare = (value for value in kept if wide and counts[value] < RARE * counts.total())
    blends = {v for v in rare if v not in wide and _unexplained([v], wide)[0] <= SHIFT}
    return [value for value in kept if value not in blends]


def _rings(values: np.ndarray, counts: Counter[int], tally: Tally) -> bool:
    """Whether it was a JPEG once. The values near the commonest are then many, and lie in single
    pixels as a class's do not; some are firm, as a soft edge's are not."""
    distances = _distances(values, [counts.most_common(1)[0][0]])[:, 0]
    near = values[(distances > 0) & (distances <= NOISE)].tolist()
    every, firm, alone = (sum(each[v] for v in near) for each in (counts, tally.firm, tally.alone))
    return len(near) >= MIN_RINGING_VALUES and alone > 0.5 * every and 0.1 < firm / every < 0.9


def _lossy_peaks(counts: Counter[int], tally: Tally) -> list[int]:
    """JPEG leaves wide areas even, scatters narrow ones a little, and smears thin lines."""
    values = np.array(sorted(counts, key=lambda value: (value != 0, -tally.flat[value])))
    every, flat, even = (
        np.array([each[value] for value in values.tolist()])
        for each in (counts, tally.flat, tally.even)
    )
    peaks = list[int]()
    for value in values[even >= np.maximum(MIN_EVEN_PIXELS, 0.25 * every)].tolist():
        if not peaks or _distances([value], peaks).min() > SHIFT:
            peaks.append(value)
    is_free = _distances(values, peaks).min(1, initial=NOISE + 1) > NOISE
    while (is_free & (flat > 0)).any() and len(peaks) <= MAX_CLASSES + 1:
        peak = int(values[np.argmax(is_free & (flat > 0))])
        near = is_free & (_distances(values, [peak])[:, 0] <= NOISE)
        is_free &= ~near
        if flat[near].sum() >= max(MIN_SOLID_PIXELS, 0.15 * every[near].sum()):
            peaks.append(peak)
    while 0 < len(peaks) <= MAX_CLASSES + 1:
        misses = _unexplained(values, peaks)
        is_far = misses > (2 if len(peaks) == 1 else 3) * NOISE
        if every[is_far].sum() < max(MIN_SOLID_PIXELS, RARE * every.sum()):
            break
        peaks.append(int(values[np.argmax(every * is_far * (misses > 0.7 * misses.max()))]))
    return [0 if _distances([peak], [0]) <= SHIFT and 0 in counts else peak for peak in peaks]


def _unexplained(values: Sequence[int] | np.ndarray, peaks: Sequence[int]) -> np.ndarray:
    """How far each value lies from the peaks, and from any blend of two of the first few."""
    colours, misses = rgb(np.array(values)), _distances(values, peaks).min(1)
    for one, other in combinations(rgb(np.array(peaks[:MOST_BLENDED])), 2):
        step = other - one
        share = ((colours - one) @ step / max(step @ step, 1)).clip(0, 1)
        misses = np.minimum(misses, np.abs(colours - one - share[:, None] * step).max(1))
    return np.asarray(misses)


def _distances(values: Sequence[int] | np.ndarray, others: Sequence[int]) -> np.ndarray:
    """(values, others): the largest difference in red, green or blue."""
    return np.abs(rgb(np.array(values))[:, None] - rgb(np.array(others))).max(2)


def _extremes(picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest of the 3 × 3 pixels around each."""

    def extreme(choose: np.ufunc) -> np.ndarray:
        rows = choose(choose(padded[:-2], padded[1:-1]), padded[2:])
        return np.asarray(choose(choose(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:]))

    padded = np.pad(picture, 1, "edge")
    return extreme(np.minimum), extreme(np.maximum)
