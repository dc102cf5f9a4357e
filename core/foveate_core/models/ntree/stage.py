"""One network on the taps of one N-tree, run over whole regions."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from foveate_core.features.ntree import NTree, Tier
from foveate_core.lanes import LANES
from foveate_core.learners.network import Network
from foveate_core.models.ntree.kernels import BLOCK, add_tier, classify, sample_taps
from foveate_core.pixels.box import Box
from foveate_core.work import Work

PIECE = 64, 256  # rows and columns done at once; their coarse sums stay in the cache


class TapScale(NamedTuple):
    """Brings each tap to about 1 before it is squashed; both are (taps,)."""

    shift: np.ndarray
    gain: np.ndarray


def read_taps(
    tree: NTree, tiers: list[Tier], scale: TapScale, rows: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """The (n, taps) inputs of the network at some pixels."""
    parts = []
    for index, (tier, taps) in enumerate(zip(tiers, tree.tier_taps, strict=True)):
        parts.append(np.empty((len(rows), taps.stop - taps.start), np.float32))
        sample_taps(tier, 2**index, scale.shift[taps], scale.gain[taps], rows, columns, parts[-1])
    return np.hstack(parts)


@dataclass(frozen=True)
class Stage:
    tree: NTree
    scale: TapScale
    network: Network

    def probabilities(self, tiers: list[Tier], box: Box, work: Work) -> np.ndarray:
        """(classes, rows, columns) for `box` of the region that the tiers were built from."""
        whole = box.aligned(self.tree.grid)
        rows, columns = (max(side, self.tree.grid) for side in PIECE)
        out = np.empty((self.network.classes, whole.shape[0], _padded(whole.shape[1])), np.float32)
        sums = [
            np.zeros(
                (rows // 2**k + 2, self.network.width, _padded(columns // 2**k + 2 + LANES // 2)),
                "f4",
            )
            for k in range(1, len(tiers) + 1)
        ]
        sums[-1][:] = self.network.first_bias[:, None]
        for piece in whole.tiles(rows, columns):
            work.check()
            boxes = [(piece.top, piece.left, *piece.shape)]
            for _ in tiers[1:]:
                top, left, height, width = boxes[-1]
                boxes.append((top // 2, left // 2, height // 2 + 1, width // 2 + 1))
            for k in range(len(tiers) - 1, 0, -1):
                add_tier(tiers[k], self._layers[k], boxes[k], sums[k], sums[k - 1])
            at = (piece.top - whole.top) * out.shape[2] + piece.left - whole.left
            classify(tiers[0], self._layers[0], boxes[0], sums[0], self._head, out, at)
        return out[:, *box.within(whole).slices]

    @cached_property
    def _layers(self) -> list[tuple[np.ndarray, ...]]:
        return [
            (self.scale.shift[taps], self.scale.gain[taps], _blocked(self.network.first[taps]))
            for taps in self.tree.tier_taps
        ]

    @cached_property
    def _head(self) -> tuple[np.ndarray, ...]:
        network, spare = self.network, -self.network.classes % BLOCK
        last = _blocked(np.pad(network.last, ((0, 0), (0, spare))))
        last_bias = np.pad(network.last_bias, (0, spare))
        return _blocked(network.second), network.second_bias, last, last_bias


def _padded(columns: int) -> int:
    return -(-columns // LANES) * LANES


def _blocked(weights: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(weights.reshape(len(weights), -1, BLOCK).swapaxes(0, 1))
