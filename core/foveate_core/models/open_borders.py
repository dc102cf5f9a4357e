"""How far each class's area could move, given how near its borders the paint comes.

Strokes in the middle of things fit any border between them, and no score on strokes can tell.
"""

from typing import NamedTuple

import numpy as np

from foveate_core.features.resampling import stretched
from foveate_core.models.excerpts import Excerpt, excerpts
from foveate_core.models.segmenter import Segmenter
from foveate_core.models.training_set import TrainingSet
from foveate_core.project.model import Arrays, Model
from foveate_core.work import Work

SURVEYED, PICKED = 400_000, 4000  # pixels; and painted ones that choose them
FARTHEST = 4  # pixels that a border is taken to move at most
PINNING = 0.04  # of the paint on one side of a border holds it
MATTERS = 15  # percent of an area


class Play(NamedTuple):
    value: int
    smaller: float  # percent of the class's area
    larger: float
    is_open: bool  # on one side of its borders, no paint comes near

    @property
    def matters(self) -> bool:
        return self.is_open and max(self.smaller, self.larger) >= MATTERS


def plays_of(model: Model) -> list[Play]:
    """None for a model from masks, or from Foveate 0.2."""
    rows = model.arrays["play"].tolist() if "play" in model.arrays else []
    return [Play(int(value), less, more, bool(is_open)) for value, less, more, is_open in rows]


def measure_play(segmenter: Segmenter, data: TrainingSet, work: Work) -> Arrays:
    if data.mask_area:
        return {}
    chosen = excerpts(data, data.pick(PICKED, 0.5, 0), SURVEYED)
    found = work.map(lambda each: _rings(segmenter, each, data.values, work.quiet(1)), chosen)
    plays = []
    for value, sides in zip(
        data.values, np.asarray(sum(found)).reshape(len(data.values), 2, 2, -1), strict=True
    ):
        (areas, paint), inside = sides.swapaxes(0, 1), sides[0, 0, -1]
        if inside:
            is_held = paint[:, :-1] > PINNING * paint[:, -1:]
            steps = np.where(is_held.any(1), is_held.argmax(1), FARTHEST - 1)
            plays.append((value, *100 * areas[[0, 1], steps] / inside, not is_held.any(1).all()))
    return {"play": np.array(plays, np.float32)} if plays else {}


def _rings(segmenter: Segmenter, excerpt: Excerpt, values: np.ndarray, work: Work) -> np.ndarray:
    """(classes, inside or outside, pixels or painted ones, within 1 to FARTHEST pixels or all)"""
    patch, view, box = excerpt
    counts = np.zeros((len(values), 2, 2, FARTHEST + 1))
    for block in segmenter.blocks(view, stretched(box, view.shape, view.image.shape), work):
        classes, labels = block.values[0], patch.source.labels.read(patch.plane, block.box)[0]
        is_paint = (labels == classes) & (labels > 0)
        step = max(1, round(view.image.shape[0] / view.shape[0]))
        for k in np.flatnonzero(np.isin(values, classes)):
            for own, side in zip(
                counts[k], (classes == values[k], classes != values[k]), strict=True
            ):
                core = side
                for distance in range(FARTHEST):
                    for _ in range(step):
                        core = _eroded(core)
                    own[:, distance] += _sizes(side & ~core, is_paint)
                own[:, -1] += _sizes(side, is_paint)
    return counts


def _sizes(marks: np.ndarray, is_paint: np.ndarray) -> tuple[int, int]:
    return int(np.count_nonzero(marks)), int(np.count_nonzero(marks & is_paint))


def _eroded(marks: np.ndarray) -> np.ndarray:
    """By one pixel, but not from the edge."""
    core = marks.copy()
    for own, whole in ((core, marks), (core.T, marks.T)):
        own[1:] &= whole[:-1]
        own[:-1] &= whole[1:]
    return core
