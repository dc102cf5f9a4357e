"""The pixels that drawn shapes cover. Points are (n, 2) x and y; pixel (0, 0) spans 0 to 1."""

from collections.abc import Sequence

import numpy as np

from foveate_core.pixels.box import Shape
from foveate_core.pixels.runs import Runs, counting

NUDGE = 1e-8  # settles a pixel centre that lies exactly on an edge as ImageJ does


def inside(rings: Sequence[np.ndarray], shape: Shape) -> Runs:
    """The pixels whose centres an odd number of the closed rings surround."""
    ends = np.concatenate([np.roll(ring, -1, 0) for ring in rings])
    rows, columns, _ = _crossings(np.concatenate(rings), ends, shape)
    runs = Runs(rows[::2], columns[::2], columns[1::2])
    return runs.at(runs.lengths > 0)


def band(points: np.ndarray, width: float, shape: Shape) -> Runs:
    """The pixels under a wide line, as ImageJ's Line to Area has them: the ends are square and
    reach half a pixel beyond their points, and the corners are bevelled."""
    points = points[np.append(True, np.diff(points, axis=0).any(1))].astype(np.float64)
    moves = np.diff(points, axis=0)
    if not len(moves):
        return under(points, shape)
    ahead = moves / np.hypot(*moves.T)[:, None]
    points[[0, -1]] += -ahead[0] / 2, ahead[-1] / 2
    aside = ahead[:, ::-1] * (width / 2, -width / 2)
    starts, ends, joints = points[:-1], points[1:], points[1:-1]
    legs = [starts + aside, ends + aside, ends - aside, starts - aside]
    # The rectangle between two legs' ends, both of which cross at their joint.
    corners = [joints + aside[:-1], joints + aside[1:], joints - aside[:-1], joints - aside[1:]]
    return _covered(np.concatenate([np.stack(legs, 1), np.stack(corners, 1)]), shape)


def along(points: np.ndarray, shape: Shape) -> Runs:
    """The pixels under a thin line through the points."""
    points = np.clip(points, -1, np.array(shape[::-1]) + 1)
    moves = np.diff(points, axis=0, append=points[-1:])
    steps = np.ceil(np.abs(moves).max(1)).astype(int) + 1
    leg, step = counting(steps)
    return under(points[leg] + moves[leg] * (step / steps[leg])[:, None], shape)


def under(points: np.ndarray, shape: Shape) -> Runs:
    """The pixels under the points themselves."""
    x, y = np.floor(points[((points >= 0) & (points < shape[::-1])).all(1)]).astype(np.int32).T
    return Runs(y, x, x + 1)


def _covered(polygons: np.ndarray, shape: Shape) -> Runs:
    """The pixels in any of (n, corners, 2) convex polygons."""
    following = np.roll(polygons, -1, 1)
    areas = (polygons[..., 0] * following[..., 1] - polygons[..., 1] * following[..., 0]).sum(1)
    polygons = np.where((areas < 0)[:, None, None], polygons[:, ::-1], polygons)  # all one way
    starts, ends = (each.reshape(-1, 2) for each in (polygons, np.roll(polygons, -1, 1)))
    rows, columns, is_down = _crossings(starts, ends, shape)
    is_last = np.append((np.diff(rows) != 0) | (np.diff(columns) != 0), True)[: len(rows)]
    is_inside = np.where(is_down, 1, -1).cumsum()[is_last] != 0
    changes = np.flatnonzero(is_last)[np.diff(is_inside, prepend=False)]
    return Runs(rows[changes[::2]], columns[changes[::2]], columns[changes[1::2]])


def _crossings(
    starts: np.ndarray, ends: np.ndarray, shape: Shape
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where edges cross the middle of a row, in reading order: the row, the first column beyond,
    and whether the edge leads down."""
    (x0, y0), (x1, y1) = starts.astype(np.float64).T, ends.astype(np.float64).T
    first, last = (_first_after(y, shape[0]) for y in (np.minimum(y0, y1), np.maximum(y0, y1)))
    edge, step = counting(last - first)
    rows = first[edge] + step
    along = (rows + 0.5 - y0[edge]) / (y1 - y0)[edge]
    columns = _first_after(x0[edge] + along * (x1 - x0)[edge], shape[1])
    order = np.lexsort((columns, rows))
    return rows[order].astype(np.int32), columns[order], (y1 > y0)[edge[order]]


def _first_after(positions: np.ndarray, count: int) -> np.ndarray:
    """The first pixel whose centre lies beyond each position."""
    return np.floor(positions + 0.5 + NUDGE).clip(0, count).astype(np.int32)
