"""The pixels that drawn shapes cover. Points are (n, 2) x and y; pixel (0, 0) spans 0 to 1."""

from collections.abc import Sequence

import numpy as np

from foveate_core.pixels.box import Shape
from foveate_core.pixels.runs import Runs, counting

NUDGE = 1e-8  # settles a pixel centre that lies exactly on an edge as ImageJ does


def inside(rings: Sequence[np.ndarray], shape: Shape) -> Runs:
    """The pixels whose centres an odd number of the closed rings surround."""
    x0, y0 = np.concatenate(rings).astype(np.float64).T
    x1, y1 = np.concatenate([np.roll(ring, -1, 0) for ring in rings]).astype(np.float64).T
    first, last = (_first_after(y, shape[0]) for y in (np.minimum(y0, y1), np.maximum(y0, y1)))
    edge, step = counting(last - first)
    rows = first[edge] + step
    along = (rows + 0.5 - y0[edge]) / (y1 - y0)[edge]
    columns = _first_after(x0[edge] + along * (x1 - x0)[edge], shape[1])
    order = np.lexsort((columns, rows))
    runs = Runs(rows[order[::2]].astype(np.int32), columns[order[::2]], columns[order[1::2]])
    return runs.at(runs.lengths > 0)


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


def _first_after(positions: np.ndarray, count: int) -> np.ndarray:
    """The first pixel whose centre lies beyond each position."""
    return np.floor(positions + 0.5 + NUDGE).clip(0, count).astype(np.int32)
