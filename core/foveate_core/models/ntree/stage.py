"""One network on the taps of one N-tree, run over whole regions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from foveate_core.features.ntree import NTree, Tier
from foveate_core.lanes import LANES
from foveate_core.learners.network import Network
from foveate_core.models.ntree.kernels import classify, sample_taps
from foveate_core.pixels.box import Box
from foveate_core.products import BLOCK, rounded
from foveate_core.work import Work

# Rows and columns done at once, so that their coarse sums stay in the cache. Classifying each pixel
# keeps those of one more tier.
PIECE, PIECE_OF_EACH = (128, 512), (32, 256)
AT_ONCE = 2**20  # pixels in a call. Between calls, threads queue for Python
MOST_TIERS = 9
NEVER = 2.0  # a probability that none reaches
Item = TypeVar("Item")


class TapScale(NamedTuple):
    """Brings each tap to about 1 before it is squashed; both are (taps,)."""

    shift: np.ndarray
    gain: np.ndarray


def read_taps(
    tree: NTree, tiers: list[Tier], scale: TapScale, rows: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """The (n, taps) inputs of the network at some pixels."""
    out = np.empty((len(rows), len(tree.taps)), np.float32)
    for index, (tier, taps) in enumerate(zip(tiers, tree.tier_taps, strict=True)):
        own = scale.shift[taps], scale.gain[taps]
        sample_taps(tier, 2**index, *own, (rows, columns), out, taps.start)
    return out


@dataclass(frozen=True)
class Stage:
    tree: NTree
    scale: TapScale
    network: Network
    sure: float = NEVER  # a pixel between neighbours that are this sure is not classified itself

    def probabilities(self, tiers: list[Tier], box: Box, work: Work) -> np.ndarray:
        """(classes, rows, columns) for `box` of the region that the tiers were built from."""
        grid = self.tree.grid
        # Which pixels are passed over must not depend on the box, so it takes a grid to align to.
        tiers, sure = tiers[: self._tiers_used], self.sure if grid > 1 else NEVER
        piece = tuple(max(side, grid) for side in (PIECE_OF_EACH if sure > 1 else PIECE))
        whole = box.aligned(grid)
        pitch = -(-whole.shape[1] // LANES) * LANES
        out = np.empty((self.network.classes, whole.shape[0] * pitch), np.float32)
        tree = _filled(tiers), self._layers, len(tiers)
        for band in whole.tiles(piece[0] * max(AT_ONCE // (piece[0] * pitch), 1), whole.right):
            work.check()
            target = out, (band.top - whole.top) * pitch, pitch
            own = band.top, band.left, *band.shape
            classify(tree, self.network.first_bias.copy(), self._head, sure, own, piece, target)
        return out.reshape(len(out), -1, pitch)[:, *box.within(whole).slices]

    @cached_property
    def _tiers_used(self) -> int:
        """A network that was trained without the coarsest levels has no weights for them."""
        used = (k for k, taps in enumerate(self.tree.tier_taps) if self.network.first[taps].any())
        return max(*used, 1, 1) + 1

    @cached_property
    def _layers(self) -> tuple[tuple[np.ndarray, ...], ...]:
        (shift, gain), first = self.scale, self.network.first
        spans = self.tree.tier_taps
        return _filled([(shift[s].copy(), gain[s].copy(), *rounded(first[s])) for s in spans])

    @cached_property
    def _head(self) -> tuple[np.ndarray, ...]:
        network, spare = self.network, -self.network.classes % BLOCK
        last = np.pad(network.last, ((0, 0), (0, spare))), np.pad(network.last_bias, (0, spare))
        return tuple(np.array(a, order="C") for a in (network.second, network.second_bias, *last))


def _filled(own: Sequence[Item]) -> tuple[Item, ...]:
    """To one length, so that one compiled kernel serves all trees."""
    return *own, *[own[0]] * (MOST_TIERS - len(own))
