"""Settling the borders that nobody painted, by how the two sides look nearby.

Strokes lie in the middle of things, so a network gives the halo that it has never seen to the
class that varies most. Here each class around a pixel is a Gaussian in colour, with the share of
the neighbourhood that it holds, and the pixel's odds are multiplied by how well each explains it.
Where the sides look alike, that only smooths the border.
"""

from collections.abc import Sequence

import numpy as np

from foveate_core.compiled import kernel
from foveate_core.features.filters import blurred
from foveate_core.models.choosing import winners
from foveate_core.project.classes import MAX_CLASSES

NEAR, ENOUGH_NEAR = 3, 0.3  # pixels from a border; the share of a class's paint that closes it
SAY_IF_CLOSED, SAY_IF_OPEN = 0.25, 2.0
RADIUS, ROUNDS = 7, 3
SMOOTHED = 0.7  # pixels
OWN_SPREAD = 0.8  # of a class's variance; the rest is that of all classes there
MOST_EVIDENCE = 3.0  # in log odds, before its say


def paint_near_borders(labels: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """(2, values): the painted pixels near a border between `classes`, and all of them."""
    from scipy.ndimage import morphological_gradient  # slow to import, and segmenting does without

    is_near = morphological_gradient(classes, 2 * NEAR + 1) > 0
    return np.array(
        [
            np.bincount(each, minlength=MAX_CLASSES + 1)[1:]
            for each in (labels[is_near], labels.ravel())
        ]
    )


def openness(counts: Sequence[np.ndarray]) -> float:
    """From 0 if every class has paint at its borders, to 1 if one has none there."""
    near, painted = np.sum(counts, 0)
    return max(
        0.0, 1 - float(np.min(near[painted > 0] / painted[painted > 0], initial=1)) / ENOUGH_NEAR
    )


def local_evidence(
    odds: np.ndarray, channels: np.ndarray, openness: float
) -> tuple[np.ndarray, np.ndarray]:
    """Factors for (classes, rows, columns) odds, and the classes that then win."""
    say = SAY_IF_CLOSED + openness * (SAY_IF_OPEN - SAY_IF_CLOSED)
    colours, evidence = blurred(channels, SMOOTHED), np.empty(odds.shape, np.float32)
    classes = winners(odds)
    for _ in range(ROUNDS):
        weigh(classes, colours, say, evidence)
        classes = winners(odds * evidence)
    return evidence, classes


@kernel
def weigh(classes: np.ndarray, colours: np.ndarray, say: float, out: np.ndarray) -> None:
    """A class's moments are its pixels, their sum of squares, and their sum in each channel."""
    (count, rows, columns), depth = out.shape, len(colours)
    strips = np.zeros((columns, count, 2 + depth))  # the moments of each column's nearby rows
    near, spread, cost = np.zeros((count, 2 + depth)), np.zeros(count), np.zeros(count)
    least = np.exp(-say * MOST_EVIDENCE)
    for y in range(-RADIUS, rows):
        for row, sign in ((y + RADIUS, 1), (y - RADIUS - 1, -1)):
            for x in range(columns if 0 <= row < rows else 0):
                k = classes[row, x]
                strips[x, k, 0] += sign
                for c in range(depth):
                    value = np.float64(colours[c, row, x])
                    strips[x, k, 1] += sign * value * value
                    strips[x, k, 2 + c] += sign * value
        near[:] = 0
        for x in range(-RADIUS, columns if y >= 0 else -RADIUS):
            for column, sign in ((x + RADIUS, 1), (x - RADIUS - 1, -1)):
                for k in range(count if 0 <= column < columns else 0):
                    for m in range(2 + depth):
                        near[k, m] += sign * strips[column, k, m]
            if x < 0:
                continue
            pixels = pooled = 0.0
            for k in range(count):
                if near[k, 0]:
                    spread[k], cost[k] = near[k, 1] / near[k, 0], 0
                    for c in range(depth):
                        mean = near[k, 2 + c] / near[k, 0]
                        spread[k] -= mean * mean
                        cost[k] += (colours[c, y, x] - mean) ** 2
                    pixels, pooled = pixels + near[k, 0], pooled + near[k, 0] * spread[k]
            if near[classes[y, x], 0] == pixels:
                for k in range(count):
                    out[k, y, x] = 1 if near[k, 0] else least
                continue
            best = np.inf
            for k in range(count):
                if near[k, 0]:
                    variance = OWN_SPREAD * spread[k] + (1 - OWN_SPREAD) * pooled / pixels + 1e-5
                    cost[k] = cost[k] / (2 * variance) + np.log(np.sqrt(variance) / near[k, 0])
                    best = min(best, cost[k])
            for k in range(count):
                fit = max(np.exp(say * (best - cost[k])), least) if near[k, 0] else least
                out[k, y, x] = fit
