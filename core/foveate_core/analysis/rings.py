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


def rings(
    objects: Objects, width: float, step: PixelSize, classes: PackedPixels, plane: int, work: Work
) -> Objects:
    """With the objects' own numbers; a ring may be empty. It has the pixels within `width` of its
    object that are nearer to no other, and have a class. `step` is a pixel in the width's unit."""
    costs = [
        (np.arange(int(width * ROUNDING / side) + 1) * side / width).astype(np.float32) ** 2
        for side in (step.y, step.x)
    ]
    margin = max(map(len, costs)) - 1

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


@kernel
def _spread(
    ids: np.ndarray, down: np.ndarray, across: np.ndarray, classes: np.ndarray, nearest: np.ndarray
) -> None:
    """An exact distance transform, along columns and then along rows. `down` and `across` are the
    squared distances of 0, 1, 2 … steps, where the ring's width is 1. `ids` has a margin."""
    rows, columns = nearest.shape
    margin, limit = (len(ids) - rows) // 2, np.float32(ROUNDING**2)
    apart, owners = np.empty(ids.shape[1], np.float32), np.empty(ids.shape[1], np.uint32)
    least = np.empty(columns, np.float32)
    for y in range(rows):
        apart[:], owners[:], least[:] = np.inf, 0, limit
        for dy in range(1 - len(down), len(down)):
            line, cost = ids[y + margin + dy], down[abs(dy)]
            for x in range(len(line)):
                is_nearer = (line[x] != 0) & (cost < apart[x])
                apart[x] = cost if is_nearer else apart[x]
                owners[x] = line[x] if is_nearer else owners[x]
        out = nearest[y]
        for dx in range(1 - len(across), len(across)):
            far, whose, cost = apart[margin + dx :], owners[margin + dx :], across[abs(dx)]
            for x in range(columns):
                distance = far[x] + cost
                out[x] = whose[x] if distance < least[x] else out[x]
                least[x] = min(distance, least[x])
        for x in range(columns):
            out[x] *= (least[x] > 0) & (classes[y, x] != 0)
