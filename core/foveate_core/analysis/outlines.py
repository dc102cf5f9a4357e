"""Tracing objects along the edges of their pixels, so that filling an outline gives it back."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from foveate_core.compiled import kernel
from foveate_core.pixels.objects import Objects
from foveate_core.pixels.runs import Runs

Polygon = list[np.ndarray]  # a ring and its holes, each (n, 2) x and y

BAND = 256  # lines whose corners are sorted at once
LOWER = np.array(
    [1, 0, 0, 1], np.int32
)  # of a run's corners: its left edge leads up, its right down


def trace(objects: Objects) -> Iterator[list[Polygon]]:
    """For each object, its parts that touch only at corners. No ring touches itself."""
    runs, size = objects.runs, len(objects.owners)
    parts = objects.pieces(joins_corners=False).owners
    x = np.concatenate([runs.starts, runs.starts, runs.ends, runs.ends])
    order, starts = _cycles(_following(runs, x, parts), x)
    first, bounds = order[starts] % size, [*starts.tolist(), len(order)]
    corner, run = np.divmod(order, size)
    points = np.column_stack([x[order], runs.rows[run] + LOWER[corner]])
    del x, order, corner, run
    owners, parts = objects.owners[first], parts[first]
    rings = np.lexsort((parts, owners)).tolist()  # outer rings stay first
    part_of = parts.tolist().__getitem__
    for _, own in groupby(rings, owners.tolist().__getitem__):
        yield [[points[bounds[k] : bounds[k + 1]] for k in of] for _, of in groupby(own, part_of)]


def _following(runs: Runs, x: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Each corner's successor. Along a line between rows, a part's corners pair up in turn; the
    sort is stable, so left edges go first in a tie."""
    following, size = np.empty(len(x), np.int32), len(parts)
    for top in range(0, runs.rows.max(initial=0) + 2, BAND):
        spans = np.searchsorted(runs.rows, np.array([top, top + BAND], np.int32) - LOWER[:, None])
        corners = np.concatenate([np.arange(*span) + k * size for k, span in enumerate(spans)])
        corner, run = np.divmod(corners, size)
        order = np.lexsort((x[corners], runs.rows[run] + LOWER[corner], parts[run]))
        one, other = corners[order].reshape(-1, 2).T
        following[one], following[other] = other, one
    for edge in (0, 2):
        following.reshape(4, -1)[edge] = np.arange(size) + (edge + 1) * size
    return following


@kernel
def _cycles(following: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The corners at which the outline turns, ring after ring, and where each ring starts."""
    order, starts = np.empty(len(x), np.int32), np.empty(len(x) // 4, np.int32)
    seen, count, rings = np.zeros(len(x), np.bool_), 0, 0
    for at in range(len(x)):
        if not seen[at]:
            starts[rings], rings = count, rings + 1
        while not seen[at]:
            seen[at], then = True, following[at]
            if x[then] != x[at]:
                order[count], order[count + 1], count = at, then, count + 2
            at = then
    return order[:count], starts[:rings]
