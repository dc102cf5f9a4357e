"""Applying a model to an image, tile by tile."""

from collections.abc import Callable, Iterator
from math import ceil, sqrt

import numpy as np

from foveate_core.compiled import kernel
from foveate_core.errors import FoveateError
from foveate_core.features.resampling import resample, source_box
from foveate_core.features.view import Intake, View
from foveate_core.models.matching import fitted
from foveate_core.models.ntree.model import NTreeModel
from foveate_core.models.prediction import Block, Gathering, Prediction
from foveate_core.models.scmmo.model import ScmmoModel
from foveate_core.models.soundness import is_sound
from foveate_core.pixels.box import Box
from foveate_core.pixels.frames import Frame
from foveate_core.pixels.gaps import find_gaps
from foveate_core.pixels.images import Image
from foveate_core.pixels.packed import CHUNK
from foveate_core.project.model import Model
from foveate_core.project.settings import Method
from foveate_core.work import Work

TILE_BYTES = 240 * 2**20  # of working memory for all threads, before the tiles' surroundings
SMALLEST_TILE, LARGEST_TILE = 192, 2048
BLOCK = 4 * CHUNK  # the side in which probabilities return to the image's own pixel size


class Segmenter:
    """A model made ready to use, by any number of threads."""

    def __init__(self, model: Model) -> None:
        self.card = model.card
        settings = model.card.settings
        method = NTreeModel if settings.method is Method.NTREE else ScmmoModel
        try:
            self._intake = Intake.from_arrays(settings, model.card.kind, model.arrays)
            self._predictor = method.from_arrays(settings, self._intake.channels, model.arrays)
            if not (
                self._intake.fits(model.card) and is_sound(self._predictor, len(self.card.classes))
            ):
                raise ValueError("its arrays do not fit together")
        except (KeyError, TypeError, ValueError, IndexError) as error:
            raise FoveateError(
                f'The model "{self.card.name}" is damaged. Train it again, or copy its file again.'
            ) from error
        self._values = np.array([each.value for each in model.card.classes], np.uint8)

    def fitted(self, image: Image) -> Image:
        return fitted(image, self.card.kind, self.card.settings, "each training image")

    def view(self, image: Image, plane: int) -> View:
        return self._intake.view(self.fitted(image), plane)

    def blocks(self, view: View, tile: Box, work: Work) -> Iterator[Block]:
        """A pixel gets the same probabilities in any tile that holds it."""
        shape = view.image.shape
        assert tile.clipped(Box.of(shape)) == tile  # the kernels check no bounds
        working = source_box(view.shape, shape, tile)
        found = view.throughout(
            working, lambda box: self._predictor.probabilities(view, box, work), len(self._values)
        )
        for box in [tile] if view.shape == shape else tile.tiles(BLOCK, BLOCK):
            work.check()
            own = resample(lambda at: found[:, *at.within(working).slices], view.shape, shape, box)
            if (gaps := find_gaps(view.image, view.plane, box)) is not None:
                own[:, gaps] = 0
            values, confidence = np.empty((2, 1, *box.shape), np.uint8)
            _choose(np.ascontiguousarray(own), self._values, values[0], confidence[0])
            yield Block(view.plane, box, own, values, confidence)

    def predict(
        self,
        frame: Frame,
        work: Work,
        keeps_confidence: bool = False,
        on_block: Callable[[Block], object] = lambda _: None,
        wanted: Callable[[int, Box], bool] = lambda plane, box: True,
    ) -> Prediction:
        """`on_block` is called from any thread. A tile that is not `wanted` gets no class."""
        gathering, whole = Gathering(frame.image, keeps_confidence), Box.of(frame.image.shape)

        def fill(tile: Box) -> None:
            if not wanted(frame.plane, tile):
                gathering.skip(frame.plane, tile)
                return
            for block in self.blocks(view, tile, work):
                on_block(block)
                gathering.add(block)

        if wanted(frame.plane, whole):
            view = self.view(*frame)
            list(work.map(fill, self.tiles(view, whole, work.threads)))
        return gathering.prediction

    def tiles(self, view: View, box: Box, threads: int) -> list[Box]:
        """Equal tiles, as large as memory allows, and enough to keep all threads busy."""
        rows, columns = box.shape
        zoom = max(view.shape[0] / view.image.shape[0], view.shape[1] / view.image.shape[1])
        side = sqrt(TILE_BYTES / min(max(threads, 2), 4) / self._predictor.bytes_per_pixel)
        side = min(max(side, SMALLEST_TILE), LARGEST_TILE) / zoom
        down, across = ceil(rows / side), ceil(columns / side)
        while (
            down * across % threads
            and zoom * rows / (down + 1) >= SMALLEST_TILE
            and down * across < 4 * threads
        ):
            down += 1
        return box.tiles(ceil(rows / down), ceil(columns / across))


@kernel
def _choose(
    probabilities: np.ndarray, values: np.ndarray, chosen: np.ndarray, confidence: np.ndarray
) -> None:
    classes, rows, columns = probabilities.shape
    # Rows of equal width, in loops without branches, are what the compiler turns into vectors.
    best, winner = np.empty(columns, np.float32), np.empty(columns, np.int32)
    for y in range(rows):
        for x in range(columns):
            best[x], winner[x] = 0, 0
        for k in range(classes):
            value, row = np.int32(values[k]), probabilities[k, y]
            for x in range(columns):
                new, old, earlier = row[x], best[x], winner[x]
                winner[x] = earlier + (value - earlier) * np.int32(new > old)
                best[x] = max(old, new)
        for x in range(columns):
            chosen[y, x] = winner[x]
        for x in range(columns):
            confidence[y, x] = np.int32(np.float32(100) * best[x])
