"""The eight flips and turns of a square about its centre pixel."""

import numpy as np


def turned_offsets(side: int, pitch: int) -> np.ndarray:
    """(8, side²) flat offsets from the centre to each cell, in an array `pitch` columns wide.

    The first is upright and the second its mirror image; the other six move the top.
    The centre of an even side lies before its middle.
    """
    y, x = np.indices((side, side)).reshape(2, -1) - (side - 1) // 2
    turns = ((y, x), (x, -y), (-y, -x), (-x, y))
    return np.array([rows * pitch + sign * columns for rows, columns in turns for sign in (1, -1)])
