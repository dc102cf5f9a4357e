"""Named, coloured class values."""

import colorsys
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

NO_CLASS = 0
MAX_CLASSES = 63

# Okabe and Ito's colours, which colour-blind people can tell apart.
_FIRST_COLOURS = ("#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#f0e442", "#0072b2", "#d55e00")


@dataclass(frozen=True)
class Class:
    value: int
    name: str
    colour: str  # "#rrggbb"

    @property
    def is_unnamed(self) -> bool:
        return self.name == f"Class {self.value}"


def usual_colour(value: int) -> str:
    if value <= len(_FIRST_COLOURS):
        return _FIRST_COLOURS[value - 1]
    hue = value * 0.618034 % 1  # golden-ratio steps keep successive hues far apart
    rgb = colorsys.hls_to_rgb(hue, (0.4, 0.55, 0.7)[value % 3], 0.75)
    return "#" + bytes(round(255 * part) for part in rgb).hex()


def palette(classes: Sequence[Class]) -> np.ndarray:
    """(256, 3) RGB bytes by class value; black for "no class"."""
    colours = np.zeros((256, 3), np.uint8)
    for each in classes:
        colours[each.value] = list(bytes.fromhex(each.colour[1:]))
    return colours
