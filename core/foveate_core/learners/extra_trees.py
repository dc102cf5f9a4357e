"""Extremely randomised trees that predict a square window of classes."""

from math import isqrt
from typing import NamedTuple

import numpy as np

from foveate_core.learners.tree_growing import CHILD, CUT, NEVER, Rules, grow
from foveate_core.learners.tree_voting import cast_votes, find_leaves, make_leaves
from foveate_core.work import Work


class Forest(NamedTuple):
    nodes: np.ndarray  # (n, 4) int32, of all trees
    roots: np.ndarray  # (trees,)
    leaves: np.ndarray  # (n, 2) int32: each node's range of corners
    corners: np.ndarray  # int32; equal leaves share theirs

    def vote(
        self,
        values: np.ndarray,
        starts: np.ndarray,
        offsets: np.ndarray,
        places: np.ndarray,
        tally: np.ndarray,
    ) -> None:
        """Add every tree's corners for the samples at `starts` to `tally`; see the kernels."""
        for root in self.roots:
            cast_votes(self, find_leaves(self.nodes, root, values, starts, offsets), places, tally)

    def votes(self, taps: np.ndarray, side: int, classes: int) -> np.ndarray:
        """(n, side, side, classes) for (n, taps) samples."""
        count, width = taps.shape
        tally = np.zeros((count * (side + 1), side + 1, classes), np.int32)
        for some in np.array_split(np.arange(count), count // 512 + 1):  # to stay in the cache
            self.vote(taps.ravel(), some * width, np.arange(width), some * (side + 1) ** 2, tally)
        return summed(tally).reshape(count, side + 1, side + 1, classes)[:, :side, :side]


def summed(tally: np.ndarray) -> np.ndarray:
    """Turn corners into votes, in place."""
    return np.cumsum(np.cumsum(tally, 0, out=tally), 1, out=tally)


def train_forest(
    taps: np.ndarray, outputs: np.ndarray, rules: Rules, trees: int, seed: int, work: Work
) -> Forest:
    """`taps` is (n, taps) int16; `outputs` is (n, side²) uint8, with classes from 1."""
    classes, side = int(outputs.max()), isqrt(outputs.shape[1])

    def one_tree(tree_seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        nodes, spans, order = grow(taps, outputs, classes, rules, tree_seed)
        leaf_spans = spans[nodes[:, CUT] == NEVER]
        return nodes, *make_leaves(outputs, classes, side, leaf_spans, order)

    all_nodes: list[np.ndarray] = []
    all_leaves = []
    starts: dict[bytes, int] = {}
    kept = 0
    seeds = np.random.default_rng(seed).integers(2**31, size=trees).tolist()
    for nodes, corners, ends in work.map(one_tree, seeds):
        packed, ranges = corners.tobytes(), []
        for start, end in zip([0, *ends.tolist()], ends.tolist(), strict=False):
            first = starts.setdefault(packed[4 * start : 4 * end], kept)
            ranges.append((first, first + end - start))
            kept = max(kept, first + end - start)
        all_leaves.append(np.zeros((len(nodes), 2), np.int32))
        all_leaves[-1][nodes[:, CUT] == NEVER] = ranges
        nodes[:, CHILD] += sum(map(len, all_nodes))
        all_nodes.append(nodes)
    roots = np.cumsum([0, *map(len, all_nodes[:-1])])
    corners = np.frombuffer(bytearray().join(starts), np.int32)
    return Forest(np.vstack(all_nodes), roots, np.vstack(all_leaves), corners)
