"""The objects that a network finds in an excerpt, and how well each bears itself out."""

from functools import cache
from typing import NamedTuple

import numpy as np

from foveate_core.learners.unet.network import Passing, UNet
from foveate_core.learners.unet.targets import DOWN, INSIDE, RIGHT, UNIT, targets_for
from foveate_core.models.learned.basins import find_basins
from foveate_core.models.learned.finder import outputs_for
from foveate_core.models.learned.pieces import PEAK
from foveate_core.models.learned.sheets import Excerpt
from foveate_core.pixels.box import Box
from foveate_resources import STARTING_WEIGHTS

SPECK = 12  # pixels of the network's plane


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
