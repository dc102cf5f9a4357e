"""The pixels around each object, such as the cytoplasm around a nucleus."""

import numpy as np

from foveate_core.compiled import kernel
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import PixelSize
from foveate_core.pixels.objects import Objects
from foveate_core.pixels.packed import CHUNK, PackedPixels
from foveate_core.pixels.runs import Runs
from foveate_core.work import Work

ROUNDING = 1 + 1e-5  # so that a pixel at just the ring's width is in it, in any unit
# A squared distance and the step that it is for share one integer, so that finding the nearest is
# only taking minima, which the processor does many at a time.
WIDTH, STEP_BITS = 2**20, 9
STEPS, NOTHING = 2**STEP_BITS - 1, (2 * WIDTH) << STEP_BITS
BEYOND = (round(WIDTH * ROUNDING**2) + 2) << STEP_BITS


def rings(
    objects: Objects, width: float, step: PixelSize, classes: PackedPixels, plane: int, work: Work
) -> Objects:
    """With the objects' own numbers; a ring may be empty. It has the pixels within `width` of its
    object that are nearer to no other, and have a class. `step` is a pixel in the width's unit."""
    costs = [_costs(width / side) for side in (step.y, step.x)]
    margin = max(map(len, costs)) // 2

    def of_tile(box: Box) -> tuple[Runs, np.ndarray]:
        ids = objects.ids(box.grown(margin))
        nearest = np.zeros(box.shape, np.uint32)
        if ids.any():
            _spread(ids, *costs, classes.read(plane, box)[0], nearest)
        return Runs.valued(nearest, box.top, box.left)

    parts = list(work.quiet().map(of_tile, Box.of(classes.shape).tiles(CHUNK, 32 * CHUNK)))
    runs, ids = Runs.joined([runs for runs, _ in parts]), np.concatenate([k for _, k in parts])
    order = np.argsort(runs.rows, kind="stable")
    return Objects(runs.at(order), ids[order].astype(np.int32) - 1, objects.count)


def _costs(reach: float) -> np.ndarray:
    """For each step up to `reach` pixels back and forth."""
    steps = np.arange(-(most := int(reach * ROUNDING)), most + 1)
    squares = np.rint(WIDTH * (steps / reach) ** 2).astype(np.int32)
    return np.asarray(squares << STEP_BITS | steps + most, np.int32)


@kernel
def _spread(
    ids: np.ndarray, down: np.ndarray, across: np.ndarray, classes: np.ndarray, nearest: np.ndarray
) -> None:
    """A distance transform, along columns and then along rows. `ids` has a margin."""
    rows, columns = nearest.shape
    margin = (len(ids) - rows) // 2
    top, left = margin - len(down) // 2, margin - len(across) // 2
    upright, least = np.empty(ids.shape[1], np.int32), np.empty(columns, np.int32)
    for y in range(rows):
        upright[:], least[:] = NOTHING, NOTHING
        for k in range(len(down)):
            line, cost = ids[y + top + k], down[k]
            for x in range(len(upright)):
                upright[x] = min(upright[x], np.int32(cost | np.int32(line[x] == 0) * NOTHING))
        for k in range(len(across)):
            some, cost = upright[left + k :], across[k]
            for x in range(columns):
                least[x] = min(least[x], np.int32(np.int32(some[x] & ~STEPS) + cost))
        for x in range(columns):
            if STEPS < least[x] < BEYOND and classes[y, x]:
                column = x + left + (least[x] & STEPS)
                nearest[y, x] = ids[y + top + (upright[column] & STEPS), column]
