"""Whether a pixel's own colour is enough to tell the classes apart.

If it is, all else that a network could learn from the labels is an accident of the training images.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from foveate_core.compiled import kernel
from foveate_core.features.ntree import NTree, Tap
from foveate_core.learners.network import TURNS, Course, Lessons, Network, Variation, train_network
from foveate_core.work import Work

COURSE, MORE_STEPS = Course(300, (36, 24), decay=0.1, turned=0), 10  # the latter for each class
NOISE = 0.05
TOLERATED = 0.01  # of each class's labels may be wrong; at twice that, colour counts for nothing
# Levels that tell an inside from an edge, and that from a halo. With many classes, the last of
# them would only learn which happened to be neighbours: one goes above each of these counts.
NEAR_LEVELS, MANY = 4, (2, 8)
STAINED, DROWNING = (0.2, 0.33), 3.0  # errors between which texture comes to be needed; a noise
SLIVER = 3  # pixels to each side


class ByColour(NamedTuple):
    network: Network  # takes all the taps, and heeds only the pixel's own
    error: float  # the share of a class's labels that it gets wrong, on average
    sufficiency: float  # from 0 to 1
    has_hue: bool  # more than one of a pixel's values varies

    def staining(self, is_rgb: bool) -> float:
        """1 if a stain gets most labels right, falling to 0."""
        return float(np.interp(self.error, STAINED, [1, 0])) if is_rgb and self.has_hue else 0

    def noise(self, usual: float, is_rgb: bool) -> dict[Tap, float]:
        """For each kind of tap. Beside a stain, the grain tells less of the sample than of the
        scanner and its compression, and is drowned."""
        texture = usual + self.staining(is_rgb) * (DROWNING - usual)
        return dict.fromkeys(Tap, usual) | {Tap.TEXTURE: texture}


def by_colour(tree: NTree, lessons: Lessons, pieces: np.ndarray, seed: int, work: Work) -> ByColour:
    """Colour is not enough if it gets any of the numbered `pieces` mostly wrong, however small."""
    own = np.array([each.level == each.z == 0 and kind is Tap.CENTRE for each, kind in tree.taps])
    count, classes, weights = own.sum(), lessons.targets.argmax(1), lessons.weights
    turns = np.tile(np.arange(count, dtype=np.int32), (TURNS, 1))
    variation = Variation(turns, np.zeros(count, np.float32), np.full(count, NOISE, np.float32))
    colours = np.ascontiguousarray(lessons.taps[:, own])
    course = replace(COURSE, steps=COURSE.steps + MORE_STEPS * lessons.targets.shape[1])
    found = train_network(lessons._replace(taps=colours), variation, course, seed, work)
    wrong = weights * (found.opinion(colours).argmax(1) != classes)
    error = np.mean(np.bincount(classes, wrong) / np.bincount(classes, weights))
    is_missed = (np.bincount(pieces, wrong) > np.bincount(pieces, weights) / 2).any()
    first = np.zeros((len(own), found.width), np.float32)
    first[own] = found.first
    sufficiency = 0.0 if is_missed else float(np.clip(2 - error / TOLERATED, 0, 1))
    has_hue = bool(colours.any(0).sum() > 1)
    return ByColour(found._replace(first=first), float(error), sufficiency, has_hue)


def taps_needed(tree: NTree, sufficiency: float, classes: int) -> int:
    """The more that colour explains, the less of the surroundings a network may rely on."""
    far = max(tree.settings.levels - NEAR_LEVELS + sum(classes > n for n in MANY), 0)
    return tree.taps_without(int(sufficiency * far))


@kernel
def doubt_blends(probabilities: np.ndarray, classes: np.ndarray) -> None:
    """Where two classes blend, their colour may be a third one's. Such a sliver gets their odds."""
    count, rows, columns = probabilities.shape
    near = np.zeros(count, np.int32)
    for y in range(rows if count > 2 else 0):
        for x in range(columns):
            near[:] = 0
            for row in range(max(y - SLIVER, 0), min(y + SLIVER + 1, rows)):
                for column in range(max(x - SLIVER, 0), min(x + SLIVER + 1, columns)):
                    near[classes[row, column]] += 1
            own, total = near[classes[y, x]], near.sum()
            near[classes[y, x]] = 0
            if 3 * own < total and (5 * near > total).sum() > 1:
                for k in range(count):
                    probabilities[k, y, x] = near[k] / (total - own)
