"""The N-tree: ever coarser levels of each channel, and the taps that a model reads from them."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from foveate_core.features.filters import SCRATCH, Action, Step, planned, take_steps
from foveate_core.features.symmetry import turned_offsets
from foveate_core.features.view import View
from foveate_core.pixels.box import Box
from foveate_core.project.settings import Function, NTreeSettings

SLACK = 64  # floats after a tier's last plane, which a kernel's last packet of pixels may read
DERIVED = 3  # taps after each neighbourhood: the gradient's size and the Hessian's eigenvalues
FAR_LEVELS = range(2, 5)  # of all slices but the nearest two; these cost next to nothing


class Tap(Enum):
    CENTRE = auto()
    NEIGHBOUR = auto()  # minus the centre
    DERIVED = auto()
    TEXTURE = auto()


class TreePlane(NamedTuple):
    """One plane of the tree."""

    level: int
    channel: int
    step: int  # between neighbours, in its tier's pixels; 0 if only the centre is tapped
    texture_of: int | None = None  # a texture plane pools the detail that this finer level lost
    z: int = 0  # how many of the model's slices away its channel is read


class Tier(NamedTuple):
    """The planes of all levels that are kept at one resolution."""

    values: np.ndarray  # flat: (planes, rows, pitch) with margins, then SLACK
    steps: np.ndarray  # (planes,)
    rows: int
    pitch: int
    margin: int
    size: int

    @property
    def planes(self) -> np.ndarray:
        return self.values[:-SLACK].reshape(-1, self.rows, self.pitch)


@dataclass(frozen=True)
class NTree:
    """Smooth levels are kept at every 2nd, 4th, 8th … pixel, and their taps are interpolated.

    That makes a wide reach almost free. Each such resolution is a tier.
    """

    settings: NTreeSettings
    spatial: int  # channels that get every level
    plain: int = 0  # further channels, tapped at the pixel itself
    context: int = 0  # the first spatial channels, which an earlier stage gives
    distances: tuple[int, ...] = ()  # to the slices that are read above and below, nearest first

    @cached_property
    def beside(self) -> list[int]:
        """The z of each channel after the plain ones: the image's spatial ones in other slices."""
        slices = [sign * distance for distance in self.distances for sign in (-1, 1)]
        return [z for z in slices for _ in range(self.context, self.spatial)]

    def read(self, view: View, box: Box) -> tuple[list[np.ndarray], Box]:
        """All channels but the context, as far around `box` as they matter, and where that is.

        Slices are not interpolated, as that would take away some of their texture.
        """
        own, region = view.around(box, self.reach, self.grid)
        channels, count = list(own), self.spatial - self.context
        for z in dict.fromkeys(self.beside):
            channels += list(view.around(box, self.reach, self.grid, view.nearest(z))[0][:count])
        return channels, region

    def stride(self, level: int) -> int:
        halves = self.settings.function is Function.GAUSSIAN and self.settings.spacing == 2
        return 2 ** max(level - 1, 0) if halves else 1

    def step(self, level: int) -> int:
        return self.settings.spacing**level // self.stride(level)

    @property
    def grid(self) -> int:
        """Regions start on multiples of this, so that all tiles keep the same pixels."""
        return self.stride(self.settings.levels - 1)

    @property
    def reach(self) -> int:
        """No pixel farther away than this changes a tap."""
        spacings = [self.settings.spacing**level for level in range(self.settings.levels)]
        return self.settings.size // 2 * sum(spacings) + self.grid

    @cached_property
    def sources(self) -> list[list[TreePlane]]:
        """The planes of each tier, finest tier first, in the order of their taps."""
        sources = []
        for level in range(self.settings.levels):
            for channel in range(self.spatial):
                sources.append(TreePlane(level, channel, self.step(level)))
                sources += [TreePlane(level, channel, 0, finer) for finer in range(level)]
            if level == 0:
                sources += [TreePlane(0, self.spatial + extra, 0) for extra in range(self.plain)]
            for channel, z in enumerate(self.beside, self.spatial + self.plain):
                if abs(z) == self.distances[0]:
                    kept = None, *range(1, level)  # the finest texture costs most, and says least
                    sources += [TreePlane(level, channel, 0, finer, z) for finer in kept]
                elif level in FAR_LEVELS:
                    sources.append(TreePlane(level, channel, 0, None, z))
        return [list(tier) for _, tier in groupby(sources, lambda each: self.stride(each.level))]

    def kinds_of(self, source: TreePlane) -> list[Tap]:
        if source.step:
            neighbours = self.settings.size**2 - 1
            return [Tap.CENTRE, *[Tap.NEIGHBOUR] * neighbours, *[Tap.DERIVED] * DERIVED]
        return [Tap.CENTRE if source.texture_of is None else Tap.TEXTURE]

    @cached_property
    def taps(self) -> list[tuple[TreePlane, Tap]]:
        sources = [source for tier in self.sources for source in tier]
        return [(source, kind) for source in sources for kind in self.kinds_of(source)]

    @cached_property
    def tier_taps(self) -> list[slice]:
        ends = np.cumsum([sum(len(self.kinds_of(each)) for each in tier) for tier in self.sources])
        return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]

    def taps_without(self, levels: int) -> int:
        """How many taps come before those of so many of the coarsest levels. The finest stays."""
        return sum(source.level < max(self.settings.levels - levels, 1) for source, _ in self.taps)

    def turned_taps(self) -> np.ndarray:
        """(8, taps): the order that the taps would have in each flip and turn of the image."""
        centre = self.settings.size**2 // 2
        offsets = np.delete(turned_offsets(self.settings.size, self.settings.size), centre, 1)
        order = np.tile(np.arange(len(self.taps), dtype=np.int32), (8, 1))
        neighbours = np.flatnonzero([kind is Tap.NEIGHBOUR for _, kind in self.taps])
        for ring in neighbours.reshape(-1, 2 * centre):
            order[:, ring] = ring[centre + offsets - (offsets > 0)]
        # Mirror images are upside down too. Slices above and below have their taps in one order.
        zs = np.array([source.z for source, _ in self.taps])
        for z in set(self.beside):
            order[1::2, zs == z] = np.flatnonzero(zs == -z)
        return order

    def build(self, channels: np.ndarray | list[np.ndarray]) -> list[Tier]:
        """The tiers of (channels, rows, columns): the context, and then what `read` gives."""
        (rows, columns), margin, size = channels[0].shape, self._margin, self.settings.size
        layout, ends = [], [0]
        for steps in self._spacings:
            layout.append((ends[-1], rows + 2 * margin, columns + 2 * margin))
            ends.append(ends[-1] + len(steps) * layout[-1][1] * layout[-1][2] + SLACK)
            rows, columns = rows // 2 + 1, columns // 2 + 1
        values, tiers = np.empty(ends[-1], np.float32), []
        for steps, (start, height, pitch), end in zip(
            self._spacings, layout, ends[1:], strict=True
        ):
            values[end - SLACK : end] = 0
            tiers.append(Tier(values[start:end], steps, height, pitch, margin, size))
        for channel, (tier, number) in self._entries.items():
            inner = tiers[tier].planes[number, margin:-margin, margin:-margin]
            some = channels[channel][:: 2**tier, :: 2**tier]
            inner[: len(some), : some.shape[1]] = some
            if tier:
                inner[-1], inner[:, -1] = inner[len(some) - 1], inner[:, some.shape[1] - 1]
        take_steps(self._plan, self.settings.function, size, margin, values, layout)
        return tiers

    @cached_property
    def _margin(self) -> int:
        return self.settings.size // 2 * max(map(self.step, range(self.settings.levels)))

    @cached_property
    def _spacings(self) -> list[np.ndarray]:
        return [np.array([source.step for source in tier]) for tier in self.sources]

    @cached_property
    def _places(self) -> dict[tuple[int, int, int | None], tuple[int, int]]:
        """By level, channel and any texture's level: a plane's tier, and its number there."""
        return {
            (each.level, each.channel, each.texture_of): (tier, number)
            for tier, sources in enumerate(self.sources)
            for number, each in enumerate(sources)
        }

    @cached_property
    def _entries(self) -> dict[int, tuple[int, int]]:
        """Each channel's first plane. A far slice's takes only the pixels that its tier keeps."""
        return {channel: place for (_, channel, _), place in reversed(self._places.items())}

    @cached_property
    def _plan(self) -> np.ndarray:
        """Fills every level from the one before."""
        places, steps = self._places, []
        for channel, plane in self._entries.items():
            steps.append(Step(Action.MIRROR, plane, plane))
            if (0, channel, None) not in places:
                kept = plane[0], SCRATCH
                steps += [Step(Action.COPY, plane, kept), Step(Action.SMOOTH, kept, plane, 1)]
        for (level, channel, finer), plane in places.items():
            if finer is not None or not (above := places.get((level + 1, channel, None))):
                continue
            spacing, spare = self.step(level), (plane[0], SCRATCH)
            steps.append(Step(Action.APPLY, plane, above, spacing))
            if (level + 1, channel, level) in places:  # other slices have no finest texture
                for own in range(0 if channel < self.spatial else 1, level + 1):
                    source = places.get((level, channel, own), spare)
                    steps.append(
                        Step(Action.SMOOTH, source, places[level + 1, channel, own], spacing)
                    )
        return planned(steps)
