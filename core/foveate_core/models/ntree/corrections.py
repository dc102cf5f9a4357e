"""Strokes on what a first model takes for another class, which the user means more than others."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from foveate_core.models.patches import Patch
from foveate_core.models.training_set import Picks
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


class Correction(NamedTuple):
    patch: Patch
    rows: np.ndarray  # in the patch's plane
    columns: np.ndarray
    class_index: int

    def spot(self, channels: np.ndarray, box: Box) -> np.ndarray | None:
        """Marks in `box` for the small thing that it lies on, if that stands out by its colour."""
        from scipy.ndimage import gaussian_filter, label  # slow to import

        own = Box(self.rows.min(), self.columns.min(), self.rows.max() + 1, self.columns.max() + 1)
        near = own.grown(REACH).clipped(box)
        rows, columns = self.rows - near.top, self.columns - near.left
        inside = (rows >= 0) & (rows < near.shape[0]) & (columns >= 0) & (columns < near.shape[1])
        if not inside.any():
            return None
        painted = rows[inside], columns[inside]
        colours = gaussian_filter(channels[:, *near.within(box).slices], (0, SMOOTHED, SMOOTHED))
        from_paint, from_rest = (
            np.linalg.norm(colours - np.median(some, 1)[:, None, None], axis=0)
            for some in (colours[:, *painted], colours.reshape(len(colours), -1))
        )
        apart = np.median(from_rest[painted])
        if apart <= DISTINCT * np.median(from_rest):
            return None
        pieces = label(from_paint < apart / 2)[0]
        marks = np.zeros(box.shape, bool)
        marks[near.within(box).slices] = np.isin(pieces, pieces[painted]) & (pieces > 0)
        return marks if marks.sum() <= MOST_GROWTH * len(self.rows) else None


def corrections(
    patches: Sequence[Patch], picks: Sequence[Picks], right: Sequence[np.ndarray]
) -> Iterator[Correction]:
    for patch, own, found in zip(patches, picks, right, strict=True):
        means = np.bincount(own.pieces, found) / np.bincount(own.pieces)
        for piece in np.argsort(means, kind="stable")[: min((means < UNSURE).sum(), MOST)]:
            rows, columns, classes = (each[own.pieces == piece] for each in own[:3])
            yield Correction(patch, rows + patch.box.top, columns + patch.box.left, classes[0])
