"""Reading an N-tree's taps at chosen pixels of the training images."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from foveate_core.features.ntree import NTree, Tap, Tier
from foveate_core.learners.network import Variation, quantised
from foveate_core.models.ntree.model import NTreeModel
from foveate_core.models.ntree.stage import TapScale, read_taps
from foveate_core.models.patches import SURVEYED, spread_over
from foveate_core.models.training_set import Picks, TrainingSet
from foveate_core.pixels.box import Box
from foveate_core.work import Work

Positions = tuple[np.ndarray, np.ndarray]  # rows and columns, from a patch's corner
AT_ONCE = 4096  # positions read before their taps are shrunk to 16 bits
KEPT_BYTES = 300 * 2**20  # of trees grown for fitting the scale, to be read again
FAINT = 2.0**-24  # a gain at which squashing changes nothing


@dataclass(frozen=True)
class Sampler:
    """For a stage with this `tree` that follows the stages of `earlier`."""

    data: TrainingSet
    earlier: NTreeModel
    tree: NTree
    _kept: dict[int, tuple[list[Tier], Box]] = field(default_factory=dict)  # by patch

    def fit_scale(self, picks: Sequence[Picks], work: Work) -> TapScale:
        """Centre each brightness on its median, and divide each kind of tap by its usual size."""
        count = len(self.tree.taps)
        unscaled = TapScale(np.zeros(count, np.float32), np.full(count, FAINT, np.float32))
        surveyed = spread_over(len(picks), SURVEYED)

        def read(index: int) -> np.ndarray:
            some = spread_over(len(picks[index].rows), 3000 // len(surveyed))
            positions = picks[index].rows[some], picks[index].columns[some]
            return np.vstack(list(self._read(index, positions, unscaled, work, keep=True))) / FAINT

        raw = np.vstack(list(work.map(read, surveyed)))
        is_centre = np.array([kind is Tap.CENTRE for _, kind in self.tree.taps])
        shift = np.where(is_centre, np.median(raw, 0), 0)
        sizes = np.abs(raw - shift).mean(0)[self.tree.turned_taps()].mean(0)
        gain = (sizes > 1e-7) / (sizes + 1e-4)  # a tap that never varied has taught nothing
        return TapScale(shift.astype(np.float32), gain.astype(np.float32))

    def taps(self, positions: Sequence[Positions], scale: TapScale, work: Work) -> np.ndarray:
        """(n, taps) int16 for the positions in each patch, one patch after the other."""
        starts = np.cumsum([0, *(len(rows) for rows, _ in positions)])
        taps = np.empty((starts[-1], len(self.tree.taps)), np.int16)

        def fill(index: int) -> None:
            for k, some in enumerate(self._read(index, positions[index], scale, work)):
                taps[starts[index] + k * AT_ONCE :][: len(some)] = quantised(some)

        list(work.map(fill, range(len(positions))))
        return taps

    def variation(self, noise: dict[Tap, float], gain: float, growth: float = 1) -> Variation:
        """`gain` is the spread of a random one on each sample.

        `noise` is multiplied by `growth` at each level past the third.
        """
        context = len(self.earlier.context) if self.earlier.stages else 0
        taps = self.tree.taps
        contrast = [
            gain * self.data.leeway.contrast * (source.channel >= context) for source, _ in taps
        ]
        noises = [noise[kind] * growth ** max(source.level - 2, 0) for source, kind in taps]
        return Variation(self.tree.turned_taps(), *np.array([contrast, noises], np.float32))

    def _read(
        self, index: int, positions: Positions, scale: TapScale, work: Work, keep: bool = False
    ) -> Iterator[np.ndarray]:
        patch = self.data.patches[index]
        kept = self._kept.pop(index, None)
        tiers, region = kept or self.earlier.grow(self.tree, self.data.view(patch), patch.box, work)
        size = sum(tier.values.nbytes for tier in tiers)
        if keep and size * (len(self._kept) + 1) <= KEPT_BYTES:
            self._kept[index] = tiers, region
        top, left, _, _ = patch.box.within(region)
        for start in range(0, len(positions[0]), AT_ONCE):
            work.check()
            rows, columns = (axis[start : start + AT_ONCE] for axis in positions)
            yield read_taps(self.tree, tiers, scale, rows + top, columns + left)
