"""A plane's pixels as colours for the screen. The data never change."""

from dataclasses import dataclass

import numpy as np
from PIL import Image as Pillow

from foveate_core.project.box import Box
from foveate_core.project.images import Image
from foveate_core.work import Work

# Green and magenta come first, since colour-blind people can tell them apart.
TINTS = np.array([(0, 1, 0), (1, 0, 1), (0, 0.5, 1), (1, 0.8, 0), (0, 1, 1), (1, 0.2, 0)], "f4")
SATURATED = 0.1  # percent of pixels at each end


@dataclass(frozen=True)
class Picture:
    levels: list[np.ndarray]  # (rows, columns, 3) bytes, each half the size of the one before

    @classmethod
    def of(cls, image: Image, plane: int, work: Work) -> "Picture":
        strips = Box.of(image.shape).tiles(256, image.shape[1])
        channels, tints = _shown_channels(image)
        step = max(1, round((Box.of(image.shape).area / 250_000) ** 0.5))

        def read(strip: Box) -> np.ndarray:
            return image.pixels.read(plane, strip)[channels]

        samples = work.part(0, 0.4).map(lambda strip: read(strip)[:, ::step, ::step].copy(), strips)
        low, high = _limits(np.hstack(list(samples)), image.metadata.is_rgb)
        colours = np.empty((*image.shape, 3), np.uint8)

        def draw(strip: Box) -> None:
            light = ((np.moveaxis(read(strip), 0, 2) - low) * (255 / (high - low))).astype("f4")
            light = np.nan_to_num(light, copy=False).clip(0, 255)
            colours[strip.slices] = (light @ tints + 0.5).clip(0, 255)

        list(work.part(0.4, 1).map(draw, strips))
        levels = [colours]
        while max(levels[-1].shape) > 512:
            levels.append(np.asarray(Pillow.fromarray(levels[-1]).reduce(2)))
        return cls(levels)


def _shown_channels(image: Image) -> tuple[list[int], np.ndarray]:
    """Which channels are shown, and the (channels, 3) colour of each."""
    count = image.channels
    if count == 1:
        return [0], np.ones((1, 3), np.float32)
    if image.metadata.is_rgb:
        return [0, 1, 2], np.eye(3, dtype=np.float32)
    if count > len(TINTS):  # a spectrum: three of its bands, as red, green and blue
        return [count * 3 // 4, count // 2, count // 4], np.eye(3, dtype=np.float32)
    return list(range(count)), TINTS[:count]


def _limits(sample: np.ndarray, is_rgb: bool) -> tuple[np.ndarray, np.ndarray]:
    """The values shown as black and as full colour. A photograph is shown as it is."""
    if is_rgb and sample.dtype == np.uint8:
        return np.zeros(1, np.float32), np.full(1, 255, np.float32)
    limits = []
    for values in sample.reshape(1 if is_rgb else len(sample), -1).astype(np.float64):
        values = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
        low, high = np.percentile(values, [SATURATED, 100 - SATURATED])
        limits.append((low, high if high > low else low + (np.ptp(values) or 1)))
    low, high = np.transpose(limits)
    return low, high
