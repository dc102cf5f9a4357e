"""Extremely randomised trees that sort rows of numbers into a few sorts. They learn from a handful
of examples, in any units, and few of the numbers need matter."""

from math import isqrt
from typing import NamedTuple

import numpy as np

from foveate_core.learners.tree_growing import CHILD, CUT, FIRST, NEVER, NO_TAP, SECOND, Rules, grow
from foveate_core.learners.tree_voting import find_leaves
from foveate_core.work import Work

TREES = 64
MOST_ROWS = 1500  # that a tree learns from
LEAST_SHARE = 1 / 50  # of a tree's rows; a node with fewer is a leaf
# A tree takes at most this many times the rarest sort's rows of each sort, or else ENOUGH. Fewer
# would find the rare sort too often, and more too seldom.
REPEATS, ENOUGH = 3, 20
STEPS = 16_000  # between the least and the greatest example
BLOCK = 4096  # rows that stay in the cache while all trees vote


class Trees(NamedTuple):
    low: np.ndarray  # (numbers,) float32, as is `scale`
    scale: np.ndarray
    nodes: np.ndarray  # (n, 4) int32, of all trees
    roots: np.ndarray  # (trees,) int32
    votes: np.ndarray  # (n, sorts) uint8

    def shares(self, rows: np.ndarray, work: Work) -> np.ndarray:
        """(n, sorts): the votes for each row."""

        def of_block(first: int) -> np.ndarray:
            taps = _quantised(rows[first : first + BLOCK], self.low, self.scale)
            starts, offsets = np.arange(len(taps)) * taps.shape[1], np.arange(taps.shape[1])
            total = np.zeros((len(taps), self.votes.shape[1]), np.uint16)
            for root in self.roots.tolist():
                total += self.votes.take(
                    find_leaves(self.nodes, root, taps.ravel(), starts, offsets), 0
                )
            return total

        return np.vstack(list(work.quiet().map(of_block, range(0, max(len(rows), 1), BLOCK))))

    def to_bytes(self) -> tuple[bytes, ...]:
        return tuple(each.astype(kind).tobytes() for each, kind in zip(self, _TYPES, strict=True))

    @classmethod
    def from_bytes(cls, parts: tuple[bytes, ...], sorts: int) -> "Trees":
        """Raises ValueError unless a kernel can trust them."""
        pairs = zip(parts, _TYPES, strict=True)
        low, scale, flat, roots, votes = (np.frombuffer(*pair).copy() for pair in pairs)
        nodes = flat.reshape(-1, 4)
        own, child, size = np.arange(len(nodes)), nodes[:, CHILD], len(nodes)
        rules = (
            np.array(len(low) == len(scale) and 0 < len(roots) < 256),
            (roots >= 0) & (roots < size),
            (nodes[:, FIRST] >= 0) & (nodes[:, FIRST] < len(low)) & (nodes[:, SECOND] == NO_TAP),
            np.where(nodes[:, CUT] == NEVER, child == own, (child > own) & (child < size - 1)),
        )
        if not all(rule.all() for rule in rules):
            raise ValueError("the trees do not hold together")
        return cls(low, scale, nodes, roots, votes.reshape(size, sorts))


_TYPES = "<f4", "<f4", "<i4", "<i4", "u1"


def train_trees(rows: np.ndarray, sorts: np.ndarray, work: Work) -> Trees:
    """`sorts` counts from 0, and has each. Every sort weighs the same, however few its rows: how
    often the user clicked one says nothing of how common it is."""
    low, span = rows.min(0), np.ptp(rows, axis=0)
    scale = np.divide(STEPS, span, out=np.zeros_like(span), where=span > 1e-30)
    taps, members = (
        _quantised(rows, low, scale),
        [np.flatnonzero(sorts == k) for k in np.unique(sorts)],
    )
    sizes = sorted(map(len, members))
    each = min(sizes[-1], MOST_ROWS // len(members), max(REPEATS * sizes[0], ENOUGH))
    outputs = np.repeat(np.arange(1, len(members) + 1, dtype=np.uint8), each)[:, None]
    least = max(2, int(LEAST_SHARE * len(outputs)))
    rules = Rules(2 * isqrt(rows.shape[1]), least, 0.0, np.zeros((rows.shape[1], 1), np.int64))

    def tree(seed: int) -> tuple[np.ndarray, np.ndarray]:
        random = np.random.default_rng(seed)
        chosen = np.concatenate([np.resize(random.permutation(own), each) for own in members])
        nodes, spans, order = grow(taps[chosen], outputs, len(members), rules, seed)
        before = np.cumsum(outputs[order] == np.arange(1, len(members) + 1), 0)
        counts = np.diff(np.pad(before, ((1, 0), (0, 0)))[spans], axis=1)[:, 0]
        return nodes, np.rint(255 * counts / counts.sum(1, keepdims=True)).astype(np.uint8)

    nodes, votes = zip(*work.quiet().map(tree, range(TREES)), strict=True)
    roots = np.cumsum([0, *map(len, nodes[:-1])]).astype(np.int32)
    for own, root in zip(nodes, roots, strict=True):
        own[:, CHILD] += root
    return Trees(low, scale, np.vstack(nodes), roots, np.vstack(votes))


def _quantised(rows: np.ndarray, low: np.ndarray, scale: np.ndarray) -> np.ndarray:
    return np.asarray(((rows - low) * scale).clip(-1, STEPS + 1).astype(np.int16))
