"""Strokes on what a first model takes for another class, which the user means more than others."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from foveate_core.features.filters import blurred
from foveate_core.features.scaling import MAX_SPATIAL
from foveate_core.features.view import View
from foveate_core.models.patches import Patch
from foveate_core.models.training_set import Picks, TrainingSet
from foveate_core.pixels.box import Box

EACH_SAY, ALL_SAY = 0.002, 0.1  # of the lessons: for a pixel that is got wrong, and for all of them
UNSURE = 0.6  # a stroke whose class gets less than this on average is a correction
MOST = 64  # in one patch
REACH, SMOOTHED = 32, 2.0  # pixels
MOST_GROWTH = 25  # times the stroke's own pixels
DISTINCT = 3  # times as far from the surroundings' colour as their own pixels usually are


def extra_weights(right: np.ndarray) -> np.ndarray:
    """`right` is the probability that each sample's own class was given."""
    extra = EACH_SAY * (1 - right) ** 6
    return np.asarray(extra * ALL_SAY / max(extra.sum(), ALL_SAY))


class Spot(NamedTuple):
    """A small thing that a correction lies on, and that stands out by its colour."""

    patch: Patch
    piece: int  # of the patch's picks
    class_index: int
    rows: np.ndarray  # in the patch's plane
    columns: np.ndarray

    def places_in(self, box: Box) -> np.ndarray:
        """Flat indices."""
        rows, columns, (height, width) = self.rows - box.top, self.columns - box.left, box.shape
        inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        return np.asarray(rows * width + columns)[inside]


def corrected_spots(
    data: TrainingSet, picks: Sequence[Picks], right: Sequence[np.ndarray]
) -> Iterator[Spot]:
    for patch, own, found in zip(data.patches, picks, right, strict=True):
        means = np.bincount(own.pieces, found) / np.bincount(own.pieces)
        for piece in np.argsort(means, kind="stable")[: min((means < UNSURE).sum(), MOST)]:
            rows, columns, classes = (each[own.pieces == piece] for each in own[:3])
            if spot := _under(data.view(patch), rows + patch.box.top, columns + patch.box.left):
                yield Spot(patch, piece, classes[0], *spot)


def _under(view: View, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, ...] | None:
    from scipy.ndimage import label  # slow to import

    own = Box(*map(int, (rows.min(), columns.min(), rows.max() + 1, columns.max() + 1)))
    channels, near = view.around(own, REACH)
    painted = rows - near.top, columns - near.left
    colours = blurred(channels[:MAX_SPATIAL], SMOOTHED)
    from_paint, from_rest = (
        np.linalg.norm(colours - np.median(some, 1)[:, None, None], axis=0)
        for some in (colours[:, *painted], colours.reshape(len(colours), -1))
    )
    apart = np.median(from_rest[painted])
    if apart <= DISTINCT * np.median(from_rest):
        return None
    pieces = label(from_paint < apart / 2)[0]
    ys, xs = np.nonzero(np.isin(pieces, pieces[painted]) & (pieces > 0))
    return (ys + near.top, xs + near.left) if len(ys) <= MOST_GROWTH * len(rows) else None
