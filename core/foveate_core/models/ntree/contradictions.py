"""Finding paint that says the opposite of other paint, such as a stroke that slipped.

A model gets both a slip and a correction wrong at first. But a correction lies on something that
nobody has painted, and a slip lies on what two other strokes give to another class, one of them in
the same image. A second stroke like it makes it a rule.
"""

from dataclasses import dataclass

import numpy as np

from foveate_core.features.ntree import NTree, Tap
from foveate_core.products import UNIT

LEVELS = range(1, 5)  # the finest is mostly noise, and the coarse ones tell only the place
COMPARED, LEAST_OF_A_STROKE, AT_ONCE = 2000, 6, 512  # samples
MOST_STROKES = 1000  # among more, one has no weight
USUAL = 75  # this percentile of the distances within a class still looks like it
CLEARER = 1.5  # times nearer to the other class than to its own
EASY = 0.77  # what a first model learns with this probability is explained by its surroundings
LEAST_SHARE, LEAST_SAMPLES = 0.2, 20  # of a stroke, for it to be disputed


def contradicting(
    tree: NTree,
    taps: np.ndarray,
    classes: np.ndarray,
    strokes: np.ndarray,
    images: np.ndarray,
    right: np.ndarray,
) -> np.ndarray:
    """Marks for the samples that should not be learned. They come stroke after stroke, and `right`
    is the probability that a first model gives to the class of each."""
    kinds = Tap.CENTRE, Tap.TEXTURE
    looks = taps[:, [s.level in LEVELS and not s.z and kind in kinds for s, kind in tree.taps]]
    starts, sizes = np.unique(strokes, return_index=True, return_counts=True)[1:]
    wrong = np.zeros(len(taps), bool)
    if not looks.size or len(sizes) > MOST_STROKES:
        return wrong
    steps = np.minimum(-(-len(taps) // COMPARED), np.maximum(sizes // LEAST_OF_A_STROKE, 1))
    some = np.flatnonzero((np.arange(len(taps)) - starts[strokes]) % steps[strokes] == 0)
    paint = _Paint(looks / np.float32(UNIT), strokes, classes[starts], images[starts], some)

    own, within, other = paint.distances(some)
    usual = np.zeros(other.shape[1])
    for k in np.unique(classes[some][np.isfinite(within)]):
        usual[k] = np.percentile(within[classes[some] == k], USUAL)
    is_like_other = ((other <= usual) & (CLEARER * other < own[:, None])).any(1)
    is_disputed = is_like_other & np.isfinite(own) & (own > usual[classes[some]])
    shares = np.bincount(strokes[some], is_disputed) / np.bincount(strokes[some])
    is_slip = (shares >= LEAST_SHARE) & (shares * sizes >= LEAST_SAMPLES)
    if len(asked := np.flatnonzero(is_slip[strokes])):
        own, _, other = paint.distances(asked)
        wrong[asked] = other.min(1) < own
    ease = np.bincount(strokes, right * wrong) / np.maximum(np.bincount(strokes, wrong), 1)
    wrong &= (ease < EASY)[strokes]
    is_minority = (
        np.bincount(classes, wrong) < np.bincount(classes) / 2
    )  # or it is the class itself
    return np.asarray(wrong & is_minority[classes])


@dataclass(frozen=True)
class _Paint:
    looks: np.ndarray  # (samples, traits)
    strokes: np.ndarray  # (samples,)
    classes: np.ndarray  # (strokes,)
    images: np.ndarray  # (strokes,)
    known: np.ndarray  # the samples that are compared with

    def distances(self, asked: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """From each sample to its class's nearest other stroke, and to the second nearest; and
        (samples, classes): how far it is from two strokes of each other class, one in its image."""
        parts = np.array_split(asked, len(asked) // AT_ONCE + 1)
        nearest = np.vstack([self._to_strokes(part) for part in parts])
        is_here = self.images == self.images[self.strokes[asked], None]
        first, second, here = np.full((3, len(asked), self.classes.max() + 1), np.inf)
        for k in np.unique(self.classes):
            to_class = np.pad(
                nearest[:, self.classes == k], ((0, 0), (0, 1)), constant_values=np.inf
            )
            first[:, k], second[:, k] = np.sort(to_class, 1)[:, :2].T
            here[:, k] = nearest.min(1, initial=np.inf, where=is_here & (self.classes == k))
        own, other = (
            (np.arange(len(asked)), self.classes[self.strokes[asked]]),
            np.maximum(second, here),
        )
        other[own] = np.inf
        return first[own], second[own], other

    def _to_strokes(self, asked: np.ndarray) -> np.ndarray:
        looks, known = self.looks[asked], self.looks[self.known]
        firsts = np.unique(self.strokes[self.known], return_index=True)[1]
        squares = np.minimum.reduceat((known**2).sum(1) - 2 * looks @ known.T, firsts, 1)
        nearest = np.sqrt((squares + (looks**2).sum(1)[:, None]).clip(0))
        nearest[np.arange(len(asked)), self.strokes[asked]] = np.inf
        return np.asarray(nearest)
