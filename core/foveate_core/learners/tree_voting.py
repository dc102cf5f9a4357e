"""Kernels that make a tree's leaves and gather their votes.

A leaf holds votes for each class in each cell of a square window. It is stored as corners: the
few cells where the votes change, as differences along both rows and columns. A window of one
class has four corners whatever its size, and no leaf grows with the number of classes. Voting
adds up corners, and one cumulative sum at the end turns them back into votes.
"""

from typing import Any

import numpy as np

from foveate_core.compiled import kernel
from foveate_core.learners.tree_growing import CHILD, CUT, FIRST, NEVER, NO_TAP, SECOND

VOTE = 60  # what a leaf shares among the classes in one cell; 4 × VOTE fits a corner's bits
ROW, COLUMN, CLASS, AMOUNT = 6, 0, 12, 18  # bit positions in a corner; the amount is signed
ABREAST = 256  # windows that walk a tree together, so that their memory reads overlap
STEPS = 4  # between two sortings-out of those that have arrived


@kernel
def make_leaves(
    outputs: np.ndarray, classes: int, side: int, spans: np.ndarray, order: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """All corners, and where those of each leaf in `spans` end. Unknown cells get no votes."""
    corners, ends, count = np.empty(1024, np.int32), np.empty(len(spans), np.int64), 0
    counts = np.zeros((classes + 1, side * side), np.int32)
    votes = np.zeros((side + 2, side + 2), np.int32)
    for leaf in range(len(spans)):
        size, present = spans[leaf, 1] - spans[leaf, 0], 0
        for sample in order[spans[leaf, 0] : spans[leaf, 1]]:
            for cell in range(side * side):
                counts[outputs[sample, cell], cell] += 1
                present |= 1 << outputs[sample, cell]
        for value in range(1, classes + 1):
            if not present >> value & 1:
                continue
            for y in range(side):
                for x in range(side):
                    cell = y * side + x
                    known = max(size - counts[0, cell], 1)
                    votes[y + 1, x + 1] = int(np.float32(VOTE) * counts[value, cell] / known + 0.5)
            if count + votes.size > len(corners):
                corners = np.concatenate((corners, np.empty(count + votes.size, np.int32)))
            for y in range(side + 1):
                for x in range(side + 1):
                    amount = votes[y + 1, x + 1] - votes[y, x + 1] - votes[y + 1, x] + votes[y, x]
                    if amount:
                        place = y << ROW | x << COLUMN | (value - 1) << CLASS
                        corners[count] = amount << AMOUNT | place
                        count += 1
            counts[value] = 0
        counts[0] = 0
        ends[leaf] = count
    return corners[:count].copy(), ends


@kernel
def find_leaves(
    nodes: np.ndarray, root: int, values: np.ndarray, starts: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    """The node that each sample ends in. Its tap `t` is `values[starts[sample] + offsets[t]]`.

    Indices are unsigned, which spares numba's check for negative ones.
    """
    ends, flat = np.empty(len(starts), np.uint32), nodes.reshape(-1)
    samples, places = np.empty((2, ABREAST), np.int64)
    reached = np.empty(ABREAST, np.uint32)
    for group in range(0, len(starts), ABREAST):
        count = min(ABREAST, len(starts) - group)
        for i in range(count):
            samples[i], places[i], reached[i] = group + i, starts[group + i], root
        steps = 3 * STEPS
        while count:
            for _ in range(steps):  # without a branch: a leaf leads to itself
                for i in range(count):
                    node = 4 * np.int64(reached[i])
                    first = flat[np.uint64(node + FIRST)]
                    second = flat[np.uint64(node + SECOND)]
                    value = values[np.uint64(places[i] + offsets[np.uint32(first)])]
                    other = values[np.uint64(places[i] + offsets[np.uint32(max(second, 0))])]
                    is_past = value - other * (second != NO_TAP) >= flat[np.uint64(node + CUT)]
                    reached[i] = flat[np.uint64(node + CHILD)] + is_past
            still = 0
            for i in range(count):
                ends[np.uint64(samples[i])] = reached[i]
                slot = np.uint32(still)
                still += nodes[reached[i], CUT] != NEVER
                samples[slot] = samples[i]
                places[slot] = places[i]
                reached[slot] = reached[i]
            count, steps = still, STEPS
    return ends


@kernel
def cast_votes(forest: Any, ends: np.ndarray, places: np.ndarray, tally: np.ndarray) -> None:
    """Add the corners of the leaves in `ends` to (rows, columns, classes) `tally`.

    `places` has each window's first cell, counted along the rows.
    """
    _, columns, classes = tally.shape
    flat, corners, leaves = tally.reshape(-1), forest.corners, forest.leaves
    firsts, lasts = np.empty((2, len(ends)), np.uint32)
    for i in range(len(ends)):  # in a loop of its own, so that reads from memory overlap
        firsts[i], lasts[i] = leaves[ends[i], 0], leaves[ends[i], 1]
    for i in range(len(ends)):
        for k in range(firsts[i], lasts[i]):
            corner = corners[np.uint32(k)]
            cell = places[i] + (corner >> ROW & 63) * columns + (corner >> COLUMN & 63)
            flat[np.uint64(cell * classes + (corner >> CLASS & 63))] += corner >> AMOUNT
