"""The parts of the training images that are worth a look at every pixel."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from foveate_core.features.view import View
from foveate_core.models.patches import Patch
from foveate_core.models.training_set import Picks, TrainingSet
from foveate_core.pixels.box import Box

SIDE = 256


class Excerpt(NamedTuple):
    patch: Patch
    view: View
    box: Box

    @property
    def labels(self) -> np.ndarray:
        return self.patch.labels(self.box)


def excerpts(data: TrainingSet, picks: Sequence[Picks], pixels: int) -> list[Excerpt]:
    """About so many pixels, where the picks weigh most, and preferably of several classes."""
    places, masses = [], []
    for patch, own in zip(data.patches, picks, strict=True):
        rows, columns = (-(-side // -(-side // SIDE)) for side in patch.box.shape)  # equal parts
        boxes = patch.box.tiles(rows, columns)
        tiles = own.rows // rows * -(-patch.box.shape[1] // columns) + own.columns // columns
        masses.append(np.zeros((len(boxes), len(data.values))))
        np.add.at(masses[-1], (tiles, own.classes), own.weights)
        places += [(patch, box) for box in boxes]
    mass = np.vstack(masses)
    order = np.argsort(-np.sqrt(mass / mass.sum(0)).sum(1), kind="stable")
    areas = np.cumsum([places[k][1].area for k in order])
    chosen = [places[k] for k in sorted(order[: np.searchsorted(areas, pixels) + 1])]
    views = {patch: data.view(patch) for patch in dict(chosen)}
    found = (Excerpt(p, views[p], box.clipped(views[p].extent)) for p, box in chosen)
    return [each for each in found if each.box.area]
