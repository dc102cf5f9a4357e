"""How much of a plane each class and each object covers."""

import numpy as np

from foveate_core.compiled import kernel


@kernel
def class_pixels(plane: np.ndarray) -> np.ndarray:
    """The number of pixels of each class value, for (rows, columns) uint8."""
    counts = np.zeros((4, 256), np.int64)  # in turn, so that a run of one class need not wait
    for y in range(plane.shape[0]):
        for x in range(plane.shape[1]):
            counts[x & 3, plane[y, x]] += 1
    return counts[0] + counts[1] + counts[2] + counts[3]


def object_pixels(plane: np.ndarray, value: int) -> np.ndarray:
    """The size of each object of a class. Pixels that touch at a corner are joined, as in Fiji."""
    from scipy.ndimage import label  # slow to import

    numbers, count = label(plane == value, np.ones((3, 3)))
    return np.bincount(numbers[numbers > 0], minlength=count + 1)[1:]
