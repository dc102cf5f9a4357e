"""Drawn scenes, each the same whenever it is drawn."""

import numpy as np
from fields import Chance
from layouts import blobs, mosaic, ovals, rods, spread_cells
from looks import (
    Scene,
    anyhow,
    clear,
    dense_in_phase,
    fluorescent,
    parted,
    photographed,
    seamless,
    stained,
    walled,
)

from foveate_core.learners.unet.patches import Example

KINDS = (  # how often, a layout, and a look
    (20, blobs, fluorescent),
    (2, spread_cells, fluorescent),
    (2, rods, fluorescent),
    (2, mosaic, fluorescent),
    (26, blobs, stained),
    (9, rods, dense_in_phase),
    (3, blobs, dense_in_phase),
    (12, spread_cells, clear),
    (4, blobs, clear),
    (6, mosaic, clear),
    (1, rods, clear),
    (10, mosaic, walled),
    (3, blobs, walled),
    (4, blobs, anyhow),
    (1, spread_cells, anyhow),
    (2, rods, anyhow),
)
SHARES = np.array([share for share, _, _ in KINDS]) / sum(share for share, _, _ in KINDS)


def draw(number: int, seamless_share: float) -> Example:
    chance = Chance(number)
    _, layout, look = KINDS[chance.choice(len(KINDS), p=SHARES)]
    if seamless_share and chance.often(seamless_share):
        layout, look = ovals, seamless
    size = float(np.clip(20 * np.exp(chance.normal(0, 0.33)), 8, 48))
    ids = layout(chance, size)
    if look is walled and chance.often(0.6):
        ids = parted(ids, chance)
    if chance.often(0.02):
        ids[:] = 0
    scene = Scene(chance, ids, size)
    return Example(photographed(look(scene), chance)[..., None], scene.targets)
