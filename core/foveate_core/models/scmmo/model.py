"""SCMMO and its variants: extra-trees on a square window of the channels."""

from dataclasses import dataclass

import numpy as np

from foveate_core.features.scaling import MAX_SPATIAL
from foveate_core.features.symmetry import turned_offsets
from foveate_core.features.view import View
from foveate_core.learners.extra_trees import Forest, summed
from foveate_core.pixels.box import Box
from foveate_core.project.model import Arrays, part, under
from foveate_core.project.settings import Method, Settings
from foveate_core.work import Work

UNIT = 5000  # of a channel's range, in 16-bit taps
AT_ONCE = 32_768  # windows that go through one tree before the next, while it is in the cache


@dataclass(frozen=True)
class Window:
    """The pixels that are read and predicted."""

    side: int
    outputs: int  # the side of the predicted window
    channels: int

    @classmethod
    def of(cls, settings: Settings, channels: int) -> "Window":
        side = 1 if settings.method is Method.PCM else settings.scmmo.window
        return cls(side, side if settings.method is Method.SCMMO else 1, channels)

    @property
    def margin(self) -> int:
        return self.side // 2

    @property
    def spatial(self) -> int:
        """Channels read in the whole window; the rest are read at its centre."""
        return min(self.channels, MAX_SPATIAL)

    @property
    def taps(self) -> int:
        return self.spatial * self.side**2 + self.channels - self.spatial

    def read(self, view: View, box: Box) -> np.ndarray:
        """(channels, rows, columns) int16 for `box` and a margin, mirrored past the border."""
        channels, region = view.around(box, self.margin)
        top, left, bottom, right = np.abs(np.subtract(region, box.grown(self.margin)))
        values = np.rint(channels * UNIT).clip(-32767, 32767).astype(np.int16)
        return np.pad(values, ((0, 0), (top, bottom), (left, right)), "reflect")

    def tap_offsets(self, shape: tuple[int, ...]) -> np.ndarray:
        """(8, taps): from a centre to its taps in what `read` returns, for each flip and turn."""
        planes = np.arange(self.channels) * shape[-2] * shape[-1]
        cells = turned_offsets(self.side, shape[-1])[:, None] + planes[: self.spatial, None]
        return np.hstack([cells.reshape(8, -1), np.tile(planes[self.spatial :], (8, 1))])


@dataclass(frozen=True)
class ScmmoModel:
    window: Window
    forest: Forest
    boosts: np.ndarray  # (classes,): multiplies each class's votes
    # A tree reads the windows that lie this far apart, each tree others. They overlap so much that
    # the rest would add little.
    stride: int = 1

    @classmethod
    def from_arrays(cls, settings: Settings, channels: int, arrays: Arrays) -> "ScmmoModel":
        window, stride = Window.of(settings, channels), int(arrays.get("stride", [1])[0])
        return cls(window, Forest(**part("forest", arrays)), arrays["boosts"], stride)

    def to_arrays(self) -> Arrays:
        own = {"boosts": self.boosts, "stride": np.array([self.stride])}
        return under("forest", self.forest._asdict()) | own

    @property
    def bytes_per_pixel(self) -> int:
        """At least so many that a tile stays in the cache. Its surroundings cost little."""
        return max(16 * self.window.channels + 12 * len(self.boosts), 200)

    def corner(self, tree: int) -> tuple[int, int]:
        """Where its first window lies. The first few trees differ in both row and column."""
        return tree % self.stride, (tree + tree // self.stride) % self.stride

    def probabilities(self, view: View, box: Box, work: Work) -> np.ndarray:
        """(classes, rows, columns): the mean vote of the windows that cover each pixel."""
        side, margin = self.window.outputs, self.window.margin
        centres = box.grown(side // 2).clipped(view.extent)
        values = self.window.read(view, centres)
        offsets = self.window.tap_offsets(values.shape)[0]
        rows, columns = centres.shape
        tally = np.zeros((rows + side, columns + side, len(self.boosts)), np.int32)
        stride, (top, left, _, _) = self.stride, centres.within(view.extent)
        for phase in range(min(stride**2, len(self.forest.roots))):
            trees = self.forest._replace(roots=self.forest.roots[phase :: stride**2].copy())
            down, right = self.corner(phase)
            ys = np.arange((down - top) % stride, rows, stride)[:, None]
            xs = np.arange((right - left) % stride, columns, stride)
            for y in np.array_split(ys, ys.size * xs.size // AT_ONCE + 1):
                work.check()
                starts = (y + margin) * values.shape[2] + xs + margin
                places = y * tally.shape[1] + xs
                trees.vote(values.ravel(), starts.ravel(), offsets, places.ravel(), tally)
        own = box.within(centres).moved((side - 1) // 2, (side - 1) // 2)
        votes = np.moveaxis(summed(tally)[own.slices], 2, 0).astype(np.float32, order="C")
        votes *= self.boosts[:, None, None]
        votes /= sum(votes)
        return votes
