"""How the classes stand out from the commonest one, in a plane as against the training images.

A model can be sure and wrong about a faint slide, whose every part looks like some part of a
strong one. How much of each class a plane holds plays no part here.
"""

from math import isfinite, log
from typing import NamedTuple

import numpy as np

from foveate_core.compiled import kernel

LEAST_PIXELS = 100  # of a class, for it to be judged


@kernel
def contrasts(colours: np.ndarray, classes: np.ndarray, ground: int) -> np.ndarray:
    """From (channels, n) colours and their (n,) class values. For each value up to 63, the usual
    distance of its pixels from the ground's colour; for the ground, its brightness. NaN if rare."""
    counts, squares, found = np.zeros(64), np.zeros(64), np.full(64, np.nan)
    for value in classes:
        counts[value] += 1
    for channel in range(len(colours) - 1 if counts[ground] >= LEAST_PIXELS else -1, -1, -1):
        own, total = colours[channel], 0.0
        for k in range(len(own)):
            total += own[k] * (classes[k] == ground)
        found[ground] = total / counts[ground]
        for k in range(len(own)):
            squares[classes[k]] += (own[k] - found[ground]) ** 2
    for value in range(1, 64):
        if value != ground and min(counts[value], counts[ground]) >= LEAST_PIXELS:
            found[value] = np.sqrt(squares[value] / counts[value])
    return found


class Drift(NamedTuple):
    gain: float = 1  # times the nearest contrast in training, for the class that is least changed
    shift: float = 0  # of the ground's brightness, in the strongest class's contrasts


class UsualContrast(NamedTuple):
    ground: np.ndarray  # (1,): the commonest class's value
    limits: np.ndarray  # (2, 64): the lowest and highest `contrasts` in training, if it had any

    @classmethod
    def fit(cls, windows: list[tuple[np.ndarray, np.ndarray]]) -> "UsualContrast":
        counts = sum(np.bincount(classes, minlength=64) for _, classes in windows)
        ground = int(np.argmax(np.asarray(counts)[1:])) + 1
        found = np.array([contrasts(*each, ground) for each in windows])
        lowest, highest = np.fmin.reduce(found), np.fmax.reduce(found)
        limits = np.where(np.isnan(lowest), [[np.inf], [-np.inf]], [lowest, highest])
        return cls(np.array([ground]), limits)

    def drift(self, colours: np.ndarray, classes: np.ndarray) -> Drift:
        ground = int(self.ground[0]) % 64  # the kernel checks no bounds
        own, (lowest, highest) = contrasts(colours, classes, ground).tolist(), self.limits.tolist()
        judged = (k for k in range(64) if isfinite(lowest[k]) and isfinite(own[k]))
        nearest = {k: min(max(own[k], lowest[k]), highest[k]) for k in judged}
        strongest = max(highest[:ground] + highest[ground + 1 :])
        shift = abs(own[ground] - nearest.pop(ground)) if ground in nearest else 0
        gains = [own[k] / usual for k, usual in nearest.items() if usual > 0 and own[k] > 0]
        gain = min(gains, key=lambda each: abs(log(each)), default=1)
        return Drift(gain, shift / strongest if strongest > 0 else 0)
