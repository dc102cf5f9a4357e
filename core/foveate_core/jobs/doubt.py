"""Finding where a model is least sure, which is where paint teaches it most."""

from typing import NamedTuple

import numpy as np

from foveate_core.errors import FoveateError
from foveate_core.models.segmenter import Segmenter
from foveate_core.pixels.box import Box
from foveate_core.project.project import Project
from foveate_core.project.sets import LabelledImage, Role
from foveate_core.work import Work

SEARCHED = 48_000_000  # pixels; a larger project is searched at random places
TILE, SPOT = 1024, 32  # at the working resolution
OFFERED = 12


class Place(NamedTuple):
    doubt: float
    image_key: str
    plane: int
    box: Box


def doubtful_places(project: Project, segmenter: Segmenter, work: Work) -> list[Place]:
    """The most doubtful first. Test images are not for painting, nor are places that have paint."""
    shrink = segmenter.card.coarseness
    images = [i for each in project.sets if each.role is Role.TRAINING for i in each.images]
    tiles = [Box.of(each.image.shape).tiles(TILE * shrink, TILE * shrink) for each in images]
    counts = np.array(
        [len(own) * each.image.planes for own, each in zip(tiles, images, strict=True)]
    )
    random = np.random.default_rng(project.fingerprint)
    ends = counts.cumsum()
    chosen = []
    area = 0
    for draw in random.choice(int(counts.sum()), min(int(counts.sum()), 5000), replace=False):
        index = int(np.searchsorted(ends, draw, "right"))
        plane, tile = divmod(int(ends[index] - 1 - draw), len(tiles[index]))
        if area < SEARCHED:
            chosen.append((images[index], plane, tiles[index][tile]))
            area += tiles[index][tile].area // shrink
    found = work.map(lambda each: _search(segmenter, *each, SPOT * shrink, work.quiet(1)), chosen)
    return sorted((place for own in found for place in own), reverse=True)[:OFFERED]


def _search(
    segmenter: Segmenter, image: LabelledImage, plane: int, tile: Box, side: int, work: Work
) -> list[Place]:
    def by_spot(values: np.ndarray) -> np.ndarray:
        for axis in (0, 1):
            values = np.add.reduceat(
                values, np.arange(0, values.shape[axis], side), axis, np.float32
            )
        return values

    try:
        view = segmenter.view(image.image, plane)
    except FoveateError:
        return []  # an image that the model cannot take says so when it is shown
    places = []
    for block in segmenter.blocks(view, tile, work):
        doubt = by_spot(
            ((100 - block.confidence[0].astype(np.float32)) * (block.values[0] > 0)) ** 2
        )
        doubt[by_spot(image.labels.read(plane, block.box)[0] > 0) > 0] = 0
        for _ in range(3):
            y, x = map(int, np.unravel_index(doubt.argmax(), doubt.shape))
            spot = Box(0, 0, side, side).moved(block.box.top + y * side, block.box.left + x * side)
            if doubt[y, x]:
                places.append(Place(float(doubt[y, x]), image.key, plane, spot.clipped(block.box)))
            doubt[max(y - 3, 0) : y + 4, max(x - 3, 0) : x + 4] = 0
    return places
