"""What tiles show of objects, and joining that into the objects of a plane."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from foveate_core.models.learned.basins import merged
from foveate_core.pixels.objects import Objects, strongest
from foveate_core.pixels.runs import Runs

PEAK = 0.5  # the depth that an object must reach somewhere


class Pieces(NamedTuple):
    """One finder's pixels in one box. Basins are numbered within the box, and 0 is none."""

    runs: Runs  # in the image's pixels
    basins: np.ndarray  # of each run
    values: np.ndarray  # each run's class
    otherwise: np.ndarray  # and its class if it turns out to be part of no object
    depths: np.ndarray  # of each basin
    rim: Runs  # in the network's pixels, where other boxes overlap this one
    rim_basins: np.ndarray
    classes: tuple[int, ...]  # the finder's
    smallest: float  # pixels of the image that an object must have


class Assembly(NamedTuple):
    objects: dict[int, Objects]  # by the class of most of their pixels
    changed: Runs  # what must get another class for the classes to agree with the objects
    new_values: np.ndarray


def assembled(parts: Sequence[Pieces]) -> Assembly:
    """The same however the plane was cut into boxes, and in whatever order they come."""
    firsts = np.cumsum([0, *(len(each.depths) for each in parts)])
    pairs = list(zip(parts, firsts, strict=False))
    rim_basins = np.concatenate([each.rim_basins + first for each, first in pairs])
    ones, twos = _overlapping(Runs.joined([each.rim for each in parts]))
    whole = merged(firsts[-1], rim_basins[ones], rim_basins[twos])
    is_deep = np.bincount(whole, np.concatenate([each.depths > PEAK for each in parts])) > 0

    runs = Runs.joined([each.runs for each in parts])
    order = np.argsort(runs.places(runs.starts))
    runs, basins = runs.at(order), whole[np.concatenate([p.basins + k for p, k in pairs])[order]]
    values = np.concatenate([each.values for each in parts])[order]
    found = Objects.keyed(runs.at(is_deep[basins]), basins[is_deep[basins]]).pieces()
    objects = found.only(found.pixels >= parts[0].smallest)
    classes = Objects(runs, values.astype(np.int32), 256)
    own_values = strongest(*objects.pairs(classes), objects.count)

    new_values = np.concatenate([each.otherwise for each in parts])[order]
    starts = runs.places(runs.starts)
    holders = np.searchsorted(objects.runs.places(objects.runs.starts), starts, "right")
    is_held = starts < np.append(0, objects.runs.places(objects.runs.ends))[holders]
    new_values[is_held] = own_values[objects.owners[holders[is_held] - 1]]
    differs = new_values != values
    by_class = {value: objects.only(own_values == value) for value in parts[0].classes}
    return Assembly(by_class, runs.at(differs), new_values[differs])


def _overlapping(runs: Runs) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of indices that link all runs which share a pixel."""
    order = np.argsort(runs.places(runs.starts))
    reach = np.maximum.accumulate(runs.places(runs.ends)[order])
    goes_on = runs.places(runs.starts)[order[1:]] < reach[:-1]
    return order[:-1][goes_on], order[1:][goes_on]
