"""Tracing objects along the edges of their pixels, so that filling an outline gives it back."""

import numpy as np

from foveate_core.compiled import kernel
from foveate_core.measure.objects import Objects

Polygon = list[np.ndarray]  # a ring and its holes, each (n, 2) x and y


def trace(objects: Objects) -> list[list[Polygon]]:
    """For each object, its parts that touch only at corners. No ring touches itself."""
    runs, traced = objects.runs, [list[Polygon]() for _ in range(objects.count)]
    parts, size = Objects.of(runs, joins_corners=False), len(runs.rows)
    # A run has four corners: its left edge leads up, and its right edge down.
    x = np.concatenate([runs.starts, runs.starts, runs.ends, runs.ends])
    y = np.concatenate([runs.rows + 1, runs.rows, runs.rows, runs.rows + 1])
    following = _following(x, y, parts.owners)
    order, starts = _cycles(following, x)
    polygons: dict[int, Polygon] = {}
    for ring in np.split(order, starts[1:]) if size else ():
        if (
            own := int(parts.owners[ring[0] % size])
        ) not in polygons:  # the outer ring is found first
            traced[objects.owners[ring[0] % size]].append(polygons.setdefault(own, []))
        polygons[own].append(np.column_stack([x[ring], y[ring]]))
    return traced


def _following(x: np.ndarray, y: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Each corner's successor. Along a line between rows, a part's corners pair up in turn; the
    sort is stable, so left edges go first in a tie."""
    one, other = np.lexsort((x, y, np.tile(parts, 4))).astype(np.int32).reshape(-1, 2).T
    following = np.empty(len(x), np.int32)
    following[one], following[other] = other, one
    for edge in (0, 2):
        following.reshape(4, -1)[edge] = np.arange(len(parts)) + (edge + 1) * len(parts)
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
