"""Applying a model to an image, tile by tile."""

from math import ceil, sqrt

import numpy as np

from foveate_core.compiled import kernel
from foveate_core.features.gaps import find_gaps
from foveate_core.features.resampling import resample
from foveate_core.features.view import Intake, View
from foveate_core.jobs.fit import check_fit
from foveate_core.models.ntree import NTreeModel
from foveate_core.models.scmmo import ScmmoModel
from foveate_core.project.box import Box
from foveate_core.project.images import Image
from foveate_core.project.model import Model
from foveate_core.project.settings import Method
from foveate_core.work import Work

TILE_BYTES = 400 * 2**20  # of working memory for one thread, before the tile's surroundings
SMALLEST_TILE, LARGEST_TILE = 192, 2048


class Segmenter:
    """A model made ready to use, by any number of threads."""

    def __init__(self, model: Model) -> None:
        self.card = model.card
        settings = model.card.settings
        self._intake = Intake.from_arrays(settings, model.card.kind, model.arrays)
        method = NTreeModel if settings.method is Method.NTREE else ScmmoModel
        self._predictor = method.from_arrays(settings, self._intake.channels, model.arrays)
        self._values = np.array([each.value for each in model.card.classes], np.uint8)

    def view(self, image: Image, plane: int) -> View:
        check_fit(image, self.card.kind, self.card.settings, "each training image")
        return self._intake.view(image, plane)

    def probabilities(self, view: View, box: Box, work: Work) -> np.ndarray:
        """(classes, rows, columns) for `box`, in the image's own pixels; all 0 where it is NaN.

        A pixel gets the same probabilities in any box that holds it.
        """

        def predict(working: Box) -> np.ndarray:
            return self._predictor.probabilities(view, working, work)

        probabilities = resample(predict, view.shape, view.image.shape, box)
        if (gaps := find_gaps(view.image.pixels, view.plane, box)) is not None:
            probabilities[:, gaps] = 0
        return probabilities

    def segment_plane(self, image: Image, plane: int, work: Work) -> np.ndarray:
        """(rows, columns) class values."""
        view = self.view(image, plane)
        segmentation = np.empty(image.shape, np.uint8)

        def fill(tile: Box) -> None:
            probabilities = self.probabilities(view, tile, work)
            _choose(probabilities, self._values, segmentation, tile.top, tile.left)

        list(work.map(fill, self._tiles(view, work.threads)))
        return segmentation

    def segment(self, image: Image, work: Work) -> np.ndarray:
        """(planes, rows, columns) class values."""
        segmentation = np.empty((image.planes, *image.shape), np.uint8)

        def fill(plane: int, own: Work) -> None:
            segmentation[plane] = self.segment_plane(image, plane, own)

        list(work.spread(fill, range(image.planes)))
        return segmentation

    def _tiles(self, view: View, threads: int) -> list[Box]:
        """Equal tiles, as large as memory allows, and enough to keep all threads busy."""
        rows, columns = view.image.shape
        zoom = max(view.shape[0] / rows, view.shape[1] / columns, 1)
        side = sqrt(TILE_BYTES / self._predictor.bytes_per_pixel)
        side = min(max(side, SMALLEST_TILE), LARGEST_TILE) / zoom
        down, across = ceil(rows / side), ceil(columns / side)
        while (
            down * across % threads
            and rows / (down + 1) >= SMALLEST_TILE
            and down * across < 4 * threads
        ):
            down += 1
        return Box.of(view.image.shape).tiles(ceil(rows / down), ceil(columns / across))


@kernel
def _choose(
    probabilities: np.ndarray, values: np.ndarray, out: np.ndarray, top: int, left: int
) -> None:
    """Write the value of the likeliest class, or 0 where none has any probability."""
    classes, rows, columns = probabilities.shape
    best = np.empty(columns, np.float32)
    for y in range(rows):
        chosen = out[top + y, left : left + columns]
        best[:], chosen[:] = 0, 0
        for k in range(classes):
            value = values[k]
            for x in range(columns):
                probability = probabilities[k, y, x]
                chosen[x] = value if probability > best[x] else chosen[x]
                best[x] = max(best[x], probability)
