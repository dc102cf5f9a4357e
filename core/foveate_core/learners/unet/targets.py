"""What the network is to say at each pixel, and what it costs to say something else."""

import numpy as np

from foveate_core.compiled import kernel

# Outputs: the odds of lying in an object, and on its edge; the distance to that edge, from 0 to 1
# in each object; and a unit vector toward its middle. Targets have these, each multiplied by its
# weight, and then the weights: that of INSIDE, and that of the others.
INSIDE, EDGE, DEPTH, DOWN, RIGHT, CLASS_WEIGHT, SHAPE_WEIGHT = range(7)
TARGETS = 7
UNIT = 512  # targets are kept in 16 bits, in steps of 1 / UNIT
DEPTH_COST, VECTOR_COST = 4.0, 3.0
MOST_SPREADS = 400  # of heat; in more, its front would be too faint for a float


def targets_for(ids: np.ndarray, is_outside: np.ndarray) -> np.ndarray:
    """(rows, columns, TARGETS) for whole objects, numbered from 1, and marks for known background.
    An object's edge is not where the picture ends."""
    from scipy.ndimage import find_objects  # slow to import, and segmenting does without

    targets = np.zeros((*ids.shape, TARGETS), np.int16)
    targets[..., CLASS_WEIGHT] = targets[..., SHAPE_WEIGHT] = UNIT * (is_outside | (ids > 0))
    boxes = [
        (number, box[0].start, box[1].start, box[0].stop, box[1].stop)
        for number, box in enumerate(find_objects(ids), 1)
        if box
    ]
    _describe(np.ascontiguousarray(ids, np.int32), np.array(boxes, int).reshape(-1, 5), targets)
    return targets


@kernel
def _describe(ids: np.ndarray, boxes: np.ndarray, targets: np.ndarray) -> None:
    for k in range(len(boxes)):
        top, left = boxes[k, 1] - 1, boxes[k, 2] - 1
        rows, columns = boxes[k, 3] + 1 - top, boxes[k, 4] + 1 - left
        own, depth = np.zeros((rows, columns)), np.zeros((rows, columns))
        for y in range(rows):
            for x in range(columns):
                if not (0 <= top + y < ids.shape[0] and 0 <= left + x < ids.shape[1]):
                    depth[y, x] = min(rows, columns) / 2
                elif ids[top + y, left + x] == boxes[k, 0]:
                    own[y, x], depth[y, x] = 1, rows + columns
        deepest = _deepen(own, depth)
        heat = _heat(own, depth, deepest)
        for y in range(1, rows - 1):
            for x in range(1, columns - 1):
                if own[y, x]:
                    down, right = heat[y + 1, x] - heat[y - 1, x], heat[y, x + 1] - heat[y, x - 1]
                    length = max(np.hypot(down, right), 1e-300)
                    at = top + y, left + x
                    targets[(*at, INSIDE)] = UNIT
                    targets[(*at, EDGE)] = UNIT * (depth[y, x] < 1.5)
                    targets[(*at, DEPTH)] = UNIT * (depth[y, x] - 0.5) / (deepest - 0.5)
                    targets[(*at, DOWN)] = UNIT * (down / length)
                    targets[(*at, RIGHT)] = UNIT * (right / length)


@kernel
def _deepen(own: np.ndarray, depth: np.ndarray) -> float:
    """Lower `depth` to the length of the shortest walk out of the object. Returns the largest."""
    rows, columns = own.shape
    deepest = 0.0
    for step in (1, -1):
        deepest = 0.0
        for row in range(1, rows - 1):
            for column in range(1, columns - 1):
                y, x = (row, column) if step > 0 else (rows - 1 - row, columns - 1 - column)
                if own[y, x]:
                    straight = min(depth[y - step, x], depth[y, x - step]) + 1
                    slanted = min(depth[y - step, x - 1], depth[y - step, x + 1]) + np.sqrt(2)
                    depth[y, x] = min(depth[y, x], straight, slanted)
                    deepest = max(deepest, depth[y, x])
    return deepest


@kernel
def _heat(own: np.ndarray, depth: np.ndarray, deepest: float) -> np.ndarray:
    """Spread from the deep pixel nearest the centroid, and lost at the edge (Stringer et al.)."""
    rows, columns = own.shape
    area = middle_y = middle_x = 0.0
    for y in range(rows):
        for x in range(columns):
            area += own[y, x]
            middle_y += own[y, x] * y
            middle_x += own[y, x] * x
    source, nearest = (0, 0), np.inf
    for y in range(rows):
        for x in range(columns):
            away = (y - middle_y / area) ** 2 + (x - middle_x / area) ** 2
            if own[y, x] and depth[y, x] >= 0.6 * deepest and away < nearest:
                source, nearest = (y, x), away
    heat, sums = np.zeros((rows, columns)), np.zeros((rows, columns))
    for _ in range(min(3 * (rows + columns) // 2, MOST_SPREADS)):
        heat[source] += 1
        for y in range(rows - 2):
            for x in range(columns - 2):
                sums[y + 1, x + 1] = heat[y + 1, x] + heat[y + 1, x + 1] + heat[y + 1, x + 2]
        for y in range(rows - 2):
            for x in range(columns):
                heat[y + 1, x] = (sums[y, x] + sums[y + 1, x] + sums[y + 2, x]) * (
                    own[y + 1, x] * (1 / 9)
                )
    return heat


@kernel
def loss_slopes(outputs: np.ndarray, targets: np.ndarray, slopes: np.ndarray) -> None:
    """Of the cross-entropy for the odds, and half the squared error times its cost for the rest.
    `targets` is float32, in whole units, and has no frame."""
    for y in range(targets.shape[0]):
        for x in range(targets.shape[1]):
            for k in range(RIGHT + 1):
                said = outputs[y + 1, x + 1, k]
                weight = targets[y, x, CLASS_WEIGHT if k == INSIDE else SHAPE_WEIGHT]
                if k <= EDGE and weight > 0:
                    said = np.float32(1) / (np.float32(1) + np.exp(-max(said, np.float32(-20))))
                cost = 1.0 if k <= EDGE else DEPTH_COST if k == DEPTH else VECTOR_COST
                slopes[y + 1, x + 1, k] = np.float32(cost) * (weight * said - targets[y, x, k])
