"""Colour spaces."""

import numpy as np

from foveate_core.project.settings import ColourSpace


def convert(rgb: np.ndarray, space: ColourSpace) -> np.ndarray:
    """Turn (3, ...) values from about 0 to 1 into the channels of `space`."""
    if space is ColourSpace.RGB:
        return rgb
    intensity = rgb.mean(0)
    if space is ColourSpace.GREY:
        return intensity[None]
    rgb = np.maximum(rgb, 0)
    red, green, blue = rgb
    value = rgb.max(0)
    chroma = value - rgb.min(0)
    safe = np.where(chroma > 0, chroma, 1)
    sixths = np.select(
        [value == red, value == green],
        [(green - blue) / safe, 2 + (blue - red) / safe],
        4 + (red - green) / safe,
    )
    hsv = [sixths / 6 % 1, chroma / np.where(value > 0, value, 1), value]
    return np.stack([*hsv, intensity] if space is ColourSpace.HSVI else hsv)
