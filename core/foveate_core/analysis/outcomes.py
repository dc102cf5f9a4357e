"""How the objects that were found compare with the true ones."""

from collections import Counter
from enum import StrEnum

import numpy as np

from foveate_core.analysis.objects import Objects
from foveate_core.pixels.runs import overlaps

TOLERANCE = 0.75


class Outcome(StrEnum):
    """Each true object has one outcome, the first that applies. Noise counts found objects."""

    CORRECT = "correct"
    SPLIT = "split"  # found in pieces
    MERGED = "merged"  # found as one with others
    TOO_LARGE = "too large"
    TOO_SMALL = "too small"
    MISSED = "missed"
    NOISE = "noise"


def outcomes(true: Objects, found: Objects, tolerance: float) -> Counter[Outcome]:
    """`tolerance` is the share of an object that must lie in its counterpart; over a half."""
    true_runs, found_runs, common = overlaps(true.runs, found.runs)
    keys = true.owners[true_runs].astype(np.int64) * max(found.count, 1) + found.owners[found_runs]
    pairs, index = np.unique(keys, return_inverse=True)
    shared = np.bincount(index, common.lengths)
    t, f = np.divmod(pairs, max(found.count, 1))
    covered = shared >= tolerance * true.pixels[t]
    inside = shared >= tolerance * found.pixels[f]

    def made_up(own: np.ndarray, parts: np.ndarray, objects: Objects) -> np.ndarray:
        """The pairs in which several parts together make up an object."""
        count, area = (np.bincount(own, w, objects.count) for w in (parts, parts * shared))
        return np.asarray(parts & ((count > 1) & (area >= tolerance * objects.pixels))[own])

    rules = {
        Outcome.CORRECT: covered & inside,
        Outcome.SPLIT: made_up(t, inside, true),
        Outcome.MERGED: made_up(f, covered, found),
        Outcome.TOO_LARGE: covered,
        Outcome.TOO_SMALL: inside,
    }
    counts = Counter[Outcome]()
    is_open, is_noise = np.ones(true.count, bool), np.ones(found.count, bool)
    for outcome, applies in rules.items():
        own = applies & is_open[t]
        counts[outcome] = len(np.unique(t[own]))
        is_open[t[own]] = is_noise[f[own]] = False
    counts.update({Outcome.MISSED: int(is_open.sum()), Outcome.NOISE: int(is_noise.sum())})
    return counts
