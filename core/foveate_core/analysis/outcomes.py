"""How the objects that were found compare with the true ones."""

from collections import Counter
from enum import StrEnum

import numpy as np

from foveate_core.pixels.objects import Objects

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


def matched(true: Objects, found: Objects) -> np.ndarray:
    """Marks the found objects that share over half their union with a true one."""
    t, f, shared = true.pairs(found)
    return np.isin(np.arange(found.count), f[3 * shared > true.pixels[t] + found.pixels[f]])


def outcomes(true: Objects, found: Objects, tolerance: float) -> Counter[Outcome]:
    """`tolerance` is the share of an object that must lie in its counterpart; over a half."""
    t, f, shared = true.pairs(found)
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
