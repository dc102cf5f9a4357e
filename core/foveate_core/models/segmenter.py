"""Applying a model to an image, tile by tile."""

from collections.abc import Callable, Iterator
from functools import partial
from math import ceil, sqrt

import numpy as np

from foveate_core.errors import FoveateError
from foveate_core.features.resampling import resample, source_box
from foveate_core.features.view import Intake, View
from foveate_core.models.choosing import likeliest
from foveate_core.models.learned.finder import BYTES_PER_PIXEL, Finder, Sight
from foveate_core.models.learned.sharing import TINY, grouped, has_choices, shared
from foveate_core.models.matching import fitted
from foveate_core.models.ntree.model import NTreeModel
from foveate_core.models.prediction import Block, Gathering, Prediction
from foveate_core.models.scmmo.model import ScmmoModel
from foveate_core.models.soundness import are_sound, is_sound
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
        settings, values = model.card.settings, [each.value for each in model.card.classes]
        method = NTreeModel if settings.method is Method.NTREE else ScmmoModel
        try:
            self._intake = Intake.from_arrays(settings, model.card.kind, model.arrays)
            channels, self.finders = self._intake.channels, Finder.all_in(model.arrays)
            self._groups = grouped(values, [each.values for each in self.finders])
            self._predictor = None
            if has_choices(self._groups) or not self.finders:
                self._predictor = method.from_arrays(settings, channels, model.arrays)
            if not (
                self._intake.fits(model.card)
                and are_sound(self.finders, channels)
                and (self._predictor is None or is_sound(self._predictor, len(values)))
            ):
                raise ValueError("its arrays do not fit together")
        except (KeyError, TypeError, ValueError, IndexError) as error:
            raise FoveateError(
                f'The model "{self.card.name}" is damaged. Train it again, or copy its file again.'
            ) from error
        self._values = np.array(values, np.uint8)

    def fitted(self, image: Image) -> Image:
        return fitted(image, self.card.kind, self.card.settings, "each training image")

    def view(self, image: Image, plane: int) -> View:
        return self._intake.view(self.fitted(image), plane)

    def blocks(self, view: View, tile: Box, work: Work) -> Iterator[Block]:
        """A pixel gets the same probabilities in any tile that holds it."""
        shape = view.image.shape
        assert tile.clipped(Box.of(shape)) == tile  # the kernels check no bounds
        working = source_box(view.shape, shape, tile)
        found = self._fixed(view, working, work)
        sights = [each.look(view, tile, work.check) for each in self.finders]
        for box in [tile] if view.shape == shape and not sights else tile.tiles(BLOCK, BLOCK):
            work.check()
            if found is None:
                own = np.broadcast_to(np.float32(1), (len(self._values), *box.shape))
            else:
                own = resample(
                    lambda at: found[:, *at.within(working).slices], view.shape, shape, box
                )
            yield self._block(view, box, own, sights)

    def _fixed(self, view: View, box: Box, work: Work) -> np.ndarray | None:
        if (own := self._predictor) is None:
            return None
        return view.throughout(box, lambda at: own.probabilities(view, at, work), len(self._values))

    def _block(self, view: View, box: Box, fixed: np.ndarray, sights: list[Sight]) -> Block:
        own = contenders = fixed
        if odds := [each.odds(box) for each in sights]:
            own, contenders = shared(self._groups, odds, fixed)
        if (gaps := find_gaps(view.image, view.plane, box)) is not None:
            own[:, gaps] = contenders[:, gaps] = 0
        values, confidence = likeliest(contenders, self._values)
        otherwise = values
        if sights and len(self._groups) > len(sights):
            rest = self._groups[-1]
            otherwise = likeliest(fixed[rest] + TINY, self._values[rest])[0]
        pieces = []
        for k, each in enumerate(sights, 1):  # what is no spot is part of its nucleus
            beneath = (
                likeliest(shared(self._groups[k:], odds[k:], fixed)[1], self._values)[0]
                if odds[k:]
                else otherwise
            )
            pieces.append(each.pieces(box, values[0], beneath[0]))
        return Block(view.plane, box, own, values, confidence, pieces, sights)

    def predict(
        self,
        frame: Frame,
        work: Work,
        keeps_confidence: bool = False,
        on_block: Callable[[Block], object] = lambda _: None,
        wanted: Callable[[int, Box], bool] = lambda plane, box: True,
        keeps_glimpses: bool = False,
    ) -> Prediction:
        """`on_block` is called from any thread. A tile that is not `wanted` gets no class."""
        gathering = Gathering(frame.image, keeps_confidence, keeps_glimpses)
        whole = Box.of(frame.image.shape)

        def fill(view: View, tile: Box) -> None:
            if not wanted(view.plane, tile):
                gathering.skip(view.plane, tile)
                return
            for block in self.blocks(view, tile, work):
                on_block(block)
                gathering.add(block)

        def fill_plane(plane: int, own: Work) -> None:
            view = self.view(frame.image, plane)
            list(own.map(partial(fill, view), self.tiles(view, whole, own.threads)))

        list(work.spread(fill_plane, [each for each in frame.planes if wanted(each, whole)]))
        return gathering.finished(frame)

    def tiles(self, view: View, box: Box, threads: int) -> list[Box]:
        """Equal tiles, as large as memory allows, and enough to keep all threads busy."""
        rows, columns = box.shape
        zoom = max(view.shape[0] / view.image.shape[0], view.shape[1] / view.image.shape[1])
        costs = [(self._predictor.bytes_per_pixel, 1.0)] if self._predictor else []
        costs += [(BYTES_PER_PIXEL, each.lens.zoom) for each in self.finders]
        finest = max(own for _, own in costs)
        zoom, cost = zoom * finest, sum(size * (own / finest) ** 2 for size, own in costs)
        side = sqrt(TILE_BYTES / min(max(threads, 2), 4) / cost)
        side = min(max(side, SMALLEST_TILE), LARGEST_TILE) / zoom
        down, across = ceil(rows / side), ceil(columns / side)
        while (
            down * across % threads
            and zoom * rows / (down + 1) >= SMALLEST_TILE
            and down * across < 4 * threads
        ):
            down += 1
        return box.tiles(ceil(rows / down), ceil(columns / across))
