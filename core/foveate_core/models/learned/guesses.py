"""The objects that a network finds in an excerpt, and how well each bears itself out."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from foveate_core.learners.unet.network import Passing, UNet
from foveate_core.learners.unet.targets import DEPTH, DOWN, INSIDE, RIGHT, UNIT, targets_for
from foveate_core.models.learned.basins import find_basins
from foveate_core.models.learned.finder import outputs_for
from foveate_core.models.learned.pieces import PEAK
from foveate_core.models.learned.sheets import Excerpt
from foveate_core.models.patches import spread_over
from foveate_core.pixels.box import Box
from foveate_core.work import Work
from foveate_resources import STARTING_WEIGHTS

SPECK = 12  # pixels of the network's plane
DEEP_ENOUGH = 0.75


@cache
def _starting_arrays() -> dict[str, np.ndarray]:
    return UNet(1, np.load(STARTING_WEIGHTS).astype(np.float32)).to_arrays()


def starting_network(inputs: int) -> UNet:
    """Trained on drawn scenes. It reads only the first input."""
    return UNet.from_arrays(inputs, _starting_arrays())


class Guess(NamedTuple):
    outputs: np.ndarray  # (rows, columns, outputs)
    ids: np.ndarray
    targets: np.ndarray  # as if these were the true objects
    areas: np.ndarray  # by id
    merits: np.ndarray  # by id, up to 1: how far the vectors are those that its shape should have

    @classmethod
    def of(cls, network: UNet, excerpt: Excerpt) -> "Guess":
        box = Box.of(excerpt.seen.shape).moved(1, 1)
        framed = outputs_for(network, excerpt.picture, Passing())
        basins, depths = find_basins(framed, box, box)
        outputs = framed[*box.slices, : RIGHT + 1].copy()
        basins *= outputs[..., INSIDE] > 0
        is_kept = (depths > PEAK) & (np.bincount(basins.ravel(), minlength=len(depths)) >= SPECK)
        ids = (np.cumsum(is_kept, dtype=np.int32) * is_kept)[basins]
        targets = targets_for(ids, ids == 0)
        agreement = sum(outputs[..., k] * targets[..., k] for k in (DOWN, RIGHT)) / UNIT
        areas = np.bincount(ids.ravel())
        merits = np.bincount(ids.ravel(), np.ravel(agreement)) / np.maximum(areas, 1)
        return cls(outputs, ids, targets, areas, merits)


def deepen(network: UNet, excerpts: Sequence[Excerpt], work: Work) -> None:
    """Raise the network's depths until most labelled objects are deep.

    Labels that contradict each other make it hedge in every object, which would then be too
    shallow to count.
    """
    from scipy.ndimage import label  # slow to import, and segmenting does without

    def peaks(excerpt: Excerpt) -> np.ndarray:
        paint, count = label(excerpt.inside & (excerpt.ids == 0))
        owners = np.where(excerpt.ids, excerpt.ids + count, paint)[excerpt.inside]
        box, found = Box.of(paint.shape).moved(1, 1), np.zeros(owners.max() + 1, np.float32)
        depths = outputs_for(network, excerpt.picture, Passing())[*box.slices, DEPTH]
        np.maximum.at(found, owners, depths[excerpt.inside])
        return found[np.unique(owners)]

    labelled = [each for each in excerpts if each.inside.any()]
    if chosen := [labelled[k] for k in spread_over(len(labelled), 4)]:
        usual = np.percentile(np.concatenate(list(work.map(peaks, chosen))), 75)
        for own in network.layers["out"]:
            own[..., DEPTH] *= DEEP_ENOUGH / np.clip(usual, DEEP_ENOUGH / 2, DEEP_ENOUGH)
