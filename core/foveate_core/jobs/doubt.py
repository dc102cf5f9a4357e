"""Finding where paint teaches a model most: where it is least sure, and at its open borders."""

from itertools import chain, zip_longest

import numpy as np

from foveate_core.jobs.places import Place, Reason, random_tiles
from foveate_core.models.disputes import disputed_in
from foveate_core.models.open_borders import Play, plays_of
from foveate_core.models.segmenter import Segmenter
from foveate_core.pixels.box import Box
from foveate_core.project.model import Model
from foveate_core.project.project import Project
from foveate_core.work import Work

SEARCHED = 48_000_000  # pixels; a larger project is searched at random places
TILE, SPOT = 1024, 32  # at the working resolution
OFFERED = 12


def disputed_places(project: Project, model: Model) -> list[Place]:
    return [
        Place(image.key, plane, box.grown(SPOT // 8), Reason.DISPUTE)
        for image in project.training_images
        for plane, box in disputed_in(image, model)
    ]


def area_plays(project: Project, model: Model) -> list[Play]:
    """Of the classes whose figure is an area, the most uncertain first."""
    areas = {each.value for each in project.rules_for(model).shown if not each.is_counted}
    plays = (each for each in plays_of(model) if each.value in areas)
    return sorted(plays, key=lambda each: -max(each.smaller, each.larger))


def places_to_paint(project: Project, model: Model, work: Work) -> list[Place]:
    """Disputed strokes, and then unpainted places: at open borders and in doubt, by turns."""
    segmenter, shrink = Segmenter(model), model.card.settings.shrink
    unsettled = [each.value for each in area_plays(project, model) if each.matters][:1]
    tiles, area = [], 0
    for tile in random_tiles(project, segmenter, TILE * shrink):
        if area >= SEARCHED:
            break
        tiles.append(tile)
        area += tile.box.area // shrink

    def search(tile: Place) -> list[tuple[float, Place]]:
        image, side, found = project.images[tile.image_key], SPOT * shrink, []
        view = segmenter.view(image.image, tile.plane)
        for block in segmenter.blocks(view, tile.box, work.quiet(1)):
            classes, confidence = block.values[0], block.confidence[0].astype(np.float32)
            needs = {Reason.DOUBT: ((100 - confidence) * (classes > 0)) ** 2}
            for value in unsettled:
                needs[Reason.BORDER] = np.diff(classes == value, append=classes[:, -1:] == value)
            is_free = _by_spot(image.labels.read(tile.plane, block.box)[0] > 0, side) == 0
            for reason, need in needs.items():
                best = _best_spots(_by_spot(need, side) * is_free, block.box, side)
                found += [(score, tile._replace(box=box, reason=reason)) for score, box in best]
        return found

    ranked = sorted(chain(*work.map(search, tiles)), key=lambda each: -each[0])
    kinds = ([p for _, p in ranked if p.reason is own] for own in (Reason.BORDER, Reason.DOUBT))
    by_turns = filter(None, chain(*zip_longest(*kinds)))
    return [*disputed_places(project, model), *by_turns][:OFFERED]


def _by_spot(values: np.ndarray, side: int) -> np.ndarray:
    for axis in (0, 1):
        values = np.add.reduceat(values, np.arange(0, values.shape[axis], side), axis, np.float32)
    return values


def _best_spots(scores: np.ndarray, box: Box, side: int) -> list[tuple[float, Box]]:
    """A few that lie well apart."""
    found = []
    for _ in range(3):
        y, x = map(int, np.unravel_index(scores.argmax(), scores.shape))
        spot = Box(0, 0, side, side).moved(box.top + y * side, box.left + x * side)
        if scores[y, x]:
            found.append((float(scores[y, x]), spot.clipped(box)))
        scores[max(y - 3, 0) : y + 4, max(x - 3, 0) : x + 4] = 0
    return found
