"""From (classes, rows, columns) probabilities to classes."""

import numpy as np

from foveate_core.compiled import kernel


def winners(odds: np.ndarray) -> np.ndarray:
    """`odds.argmax(0)` as bytes, and many times quicker."""
    return np.asarray(likeliest(odds, np.arange(len(odds), dtype=np.uint8))[0][0])


def likeliest(probabilities: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's class and its percentage, both (1, rows, columns)."""
    chosen, confidence = np.empty((2, 1, *probabilities.shape[1:]), np.uint8)
    _choose(np.ascontiguousarray(probabilities), values, chosen[0], confidence[0])
    return chosen, confidence


@kernel
def _choose(
    probabilities: np.ndarray, values: np.ndarray, chosen: np.ndarray, confidence: np.ndarray
) -> None:
    classes, rows, columns = probabilities.shape
    # Rows of equal width, in loops without branches, are what the compiler turns into vectors.
    best, winner = np.empty(columns, np.float32), np.empty(columns, np.int32)
    for y in range(rows):
        for x in range(columns):
            best[x], winner[x] = 0, 0
        for k in range(classes):
            value, row = np.int32(values[k]), probabilities[k, y]
            for x in range(columns):
                new, old, earlier = row[x], best[x], winner[x]
                winner[x] = earlier + (value - earlier) * np.int32(new > old)
                best[x] = max(old, new)
        for x in range(columns):
            chosen[y, x] = winner[x]
        for x in range(columns):
            confidence[y, x] = np.int32(np.float32(100) * best[x])
