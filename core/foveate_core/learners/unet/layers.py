"""The layers, forward and backward.

Planes are (rows, columns, planes) float32, inside a frame of zeros one pixel wide that no kernel
writes to. All but the network's input have a multiple of 16 planes. Weights are (side, side,
inputs, outputs). A "slope" is the derivative of the loss by the thing of that name.
"""

import numpy as np

from foveate_core.compiled import kernel
from foveate_core.lanes import LANES, constant, load, store, where_positive
from foveate_core.learners.unet.blocks import (
    COLUMNS,
    ROWS,
    WIDTH,
    convolve_1,
    convolve_3,
    correlate_1,
    correlate_3,
)
from foveate_core.pixels.box import Box

NO_GATE = np.empty((0, 0, 0), np.float32)
BAND = 128  # pixels whose planes stay in the nearest cache while all weights pass over them


def convolve(
    source: np.ndarray,
    weights: np.ndarray,
    bias: np.ndarray,
    gate: np.ndarray,
    out: np.ndarray,
    wanted: Box | None = None,
) -> None:
    """`out` is 0 wherever `gate` is not over 0. So with `out` as its own gate this ends in a ReLU,
    and with a ReLU's result as the gate it goes back through that. At least 2 × 4 pixels.

    Pixels that are not `wanted`, which is counted from inside the frame, may be left as they are.
    """
    box: tuple[int, ...] = 1, 1, out.shape[0] - 1, out.shape[1] - 1
    if wanted:
        box = tuple(map(int, wanted.moved(1, 1).clipped(Box(*box))))
    _convolve(source, weights, bias, gate, out, box)


@kernel
def _convolve(
    source: np.ndarray,
    weights: np.ndarray,
    bias: np.ndarray,
    gate: np.ndarray,
    out: np.ndarray,
    box: tuple[int, ...],
) -> None:
    rows, columns, planes = out.shape
    for top in range(box[0], box[2], ROWS):
        for plane in range(0, planes, WIDTH):
            for left in range(box[1], box[3], COLUMNS):
                place = min(top, rows - 1 - ROWS), min(left, columns - 1 - COLUMNS), plane
                if len(weights) == 1:
                    convolve_1(source, weights, bias, gate, out, place)
                else:
                    convolve_3(source, weights, bias, gate, out, place)


@kernel
def add_weight_slopes(
    source: np.ndarray, slopes: np.ndarray, weights: np.ndarray, bias: np.ndarray
) -> None:
    """Add a convolution's slopes to `weights` and `bias`. Rows and columns are even in number."""
    rows, columns, planes = slopes.shape
    pairs = max(BAND // (2 * columns), 1)
    for top in range(1, rows - 1, 2 * pairs):
        own = min(pairs, (rows - 1 - top) // 2)
        for plane in range(0, planes, WIDTH):
            for inner in range(source.shape[2]):
                if len(weights) == 1:
                    correlate_1(source, slopes, weights, (top, own, inner, plane))
                else:
                    correlate_3(source, slopes, weights, (top, own, inner, plane))
        for plane in range(0, planes, LANES):
            total = load(bias, plane)
            for pixel in range(top * columns, (top + 2 * own) * columns, 2):
                at = pixel * planes + plane
                total = total + (load(slopes, at) + load(slopes, at + planes))
            store(bias, plane, total)


@kernel
def halve(fine: np.ndarray, coarse: np.ndarray) -> None:
    """The mean of each 2 × 2 pixels."""
    rows, columns, planes = coarse.shape
    line, quarter = fine.shape[1] * planes, constant(0.25)
    for y in range(1, rows - 1):
        for x in range(1, columns - 1):
            for plane in range(0, planes, LANES):
                at = (2 * y - 1) * line + (2 * x - 1) * planes + plane
                upper = load(fine, at) + load(fine, at + planes)
                lower = load(fine, at + line) + load(fine, at + line + planes)
                store(coarse, (y * columns + x) * planes + plane, quarter * (upper + lower))


@kernel
def halve_back(coarse: np.ndarray, gate: np.ndarray, fine: np.ndarray) -> None:
    """Add the slopes that come through `halve` to `fine`, and go back through the ReLU `gate`."""
    rows, columns, planes = fine.shape
    quarter = constant(0.25)
    for y in range(1, rows - 1):
        for x in range(1, columns - 1):
            above = ((y + 1) // 2 * coarse.shape[1] + (x + 1) // 2) * planes
            for plane in range(0, planes, LANES):
                at = (y * columns + x) * planes + plane
                total = load(fine, at) + quarter * load(coarse, above + plane)
                store(fine, at, where_positive(load(gate, at), total))


@kernel
def double_onto(coarse: np.ndarray, fine: np.ndarray, out: np.ndarray) -> None:
    """`fine` plus `coarse` at twice its size, bilinearly. `out` may be `fine`."""
    rows, columns, planes = fine.shape
    line, near, far = coarse.shape[1] * planes, constant(0.75), constant(0.25)
    for y in range(1, rows - 1):
        own, other = (y + 1) // 2 * line, ((y + 1) // 2 + 1 - y % 2 * 2) * line
        for plane in range(0, planes, LANES):
            before = constant(0)
            here = near * load(coarse, own + planes + plane) + far * load(
                coarse, other + planes + plane
            )
            for x in range(1, columns - 1, 2):
                ahead, at = (x + 3) // 2 * planes + plane, (y * columns + x) * planes + plane
                after = near * load(coarse, own + ahead) + far * load(coarse, other + ahead)
                store(out, at, load(fine, at) + (near * here + far * before))
                store(out, at + planes, load(fine, at + planes) + (near * here + far * after))
                before, here = here, after


@kernel
def double_back(fine: np.ndarray, coarse: np.ndarray) -> None:
    """The slopes of what `double_onto` doubled."""
    rows, columns, planes = coarse.shape
    line, near, far = fine.shape[1] * planes, constant(0.75), constant(0.25)
    for y in range(1, rows - 1):
        for x in range(1, columns - 1):
            for plane in range(0, planes, LANES):
                total = constant(0)
                for down in range(4):
                    at = (2 * y - 2 + down) * line + (2 * x - 2) * planes + plane
                    inner = load(fine, at + planes) + load(fine, at + 2 * planes)
                    outer = load(fine, at) + load(fine, at + 3 * planes)
                    total = total + (near if 0 < down < 3 else far) * (near * inner + far * outer)
                store(coarse, (y * columns + x) * planes + plane, total)
