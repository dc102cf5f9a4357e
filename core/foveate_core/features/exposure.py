"""Taking each plane's overall brightness out, for images whose exposure varies."""

from typing import NamedTuple

import numpy as np

from foveate_core.pixels.box import Box
from foveate_core.pixels.gaps import find_gaps
from foveate_core.pixels.images import Image

SURVEY_SIDE = 1024  # a plane's levels come from at most about this many pixels squared
EMPTY = 0.7  # a plane this much flatter than any in training is short of objects, not of light


class Levels(NamedTuple):
    """Of one plane; each is (channels,). All scale with the exposure."""

    dark: np.ndarray
    middle: np.ndarray
    bright: np.ndarray
    grain: np.ndarray  # the usual difference between adjacent pixels

    @classmethod
    def of(cls, image: Image, plane: int) -> "Levels":
        step = max(1, round(np.sqrt(Box.of(image.shape).area) / SURVEY_SIDE))
        strips = Box.of(image.shape).tiles(64 * step, image.shape[1])
        pairs = []
        for strip in strips:
            values = image.pixels.read(plane, strip)
            rows = values[:, ::step]
            if (gaps := find_gaps(image, plane, strip, values)) is not None:
                rows = np.where(gaps[::step], np.float32("nan"), rows)
            pairs.append(np.stack([rows[..., ::step], np.roll(rows, 1, 2)[..., ::step]]))
        groups = 1 if image.metadata.is_rgb else image.channels  # one gain for RGB keeps the hues
        here, beside = np.concatenate(pairs, 2).reshape(2, groups, -1).astype(np.float64)
        levels = np.zeros((4, groups))
        for group, (values, others) in enumerate(zip(here, beside, strict=True)):
            if (known := np.isfinite(values) & np.isfinite(others)).any():
                steps = np.abs(values[known] - others[known])
                levels[:3, group] = np.percentile(values[known], [1, 50, 99])
                levels[3, group] = steps[steps <= np.percentile(steps, 90)].mean()
        return cls(*levels * np.ones(image.channels))


class Exposure(NamedTuple):
    """Maps a plane's background to 0 and its range to 1; each is (channels,)."""

    bright_background: np.ndarray
    least_contrast: np.ndarray  # range over grain: keeps an empty field's noise from being raised

    @classmethod
    def fit(cls, planes: list[Levels]) -> "Exposure":
        dark, middle, bright, grain = np.moveaxis(np.array(planes), 1, 0)
        contrast = np.divide(bright - dark, grain, out=np.zeros_like(grain), where=grain > 0)
        is_bright = (bright - middle < middle - dark).mean(0) > 0.5
        return cls(is_bright, EMPTY * np.median(contrast, 0))

    def correction(self, levels: Levels) -> tuple[np.ndarray, np.ndarray]:
        """The plane's (background, range)."""
        span = np.maximum(levels.bright - levels.dark, self.least_contrast * levels.grain)
        background = np.where(self.bright_background, levels.bright, levels.dark)
        return background, np.where(span > 0, span, 1)
