"""The fixed map from a camera's units to a model's channels."""

from typing import NamedTuple

import numpy as np

from foveate_core.compiled import kernel
from foveate_core.features.colour import convert
from foveate_core.project.settings import ColourSpace

MAX_SPATIAL = 8  # channels whose neighbourhoods a model reads; of the rest it reads one pixel
TAIL = 0.5  # percent of pixels at each end that do not count toward the range
LOWEST, HIGHEST = -1.0, 2.0  # in ranges; holds in a hot pixel before it is blurred around


class Scaling(NamedTuple):
    """Fitted at training, never to a tile. The pixels' units and offset make no difference."""

    low: np.ndarray  # (channels,)
    span: np.ndarray  # (channels,)
    mixing: np.ndarray  # (spatial channels, channels), or empty to leave them unmixed

    @classmethod
    def fit(cls, pixels: np.ndarray, is_rgb: bool, space: ColourSpace) -> "Scaling":
        """`pixels` is a (channels, n) sample."""
        pixels = pixels.astype(np.float64)
        pooled = pixels.reshape(1, -1) if is_rgb else pixels  # one scale for RGB keeps the hues
        low, high = np.percentile(pooled, [TAIL, 100 - TAIL], axis=1)
        span = np.where(high > low, high - low, np.ptp(pooled, axis=1))
        ones = np.ones(len(pixels))
        unmixed = cls(low * ones, np.where(span > 0, span, 1) * ones, np.empty((0, 0), np.float32))
        if len(pixels) == 1 or space is not ColourSpace.RGB:
            return unmixed
        if is_rgb:
            return unmixed._replace(mixing=OPPONENT)
        if len(pixels) <= MAX_SPATIAL:
            return unmixed
        covariance = np.cov(unmixed.apply(pixels, space), bias=True)
        return unmixed._replace(mixing=main_axes(covariance, MAX_SPATIAL))

    def for_type(self, dtype: np.dtype) -> "Scaling":
        """Foveate 0.2 read ImageJ's signed values as they are stored, 2¹⁵ too high. A range that
        ends beyond all signed values was fitted to those."""
        is_offset = dtype == np.int16 and (self.low + self.span).min() >= 2**15
        return self._replace(low=self.low - 2**15) if is_offset else self

    def channels(self, space: ColourSpace) -> int:
        """How many `apply` gives."""
        return len(self.apply(self.low[:, None], space))

    def apply(self, pixels: np.ndarray, space: ColourSpace) -> np.ndarray:
        """(channels, ...) raw values to float32 model channels, the spatial ones first."""
        exact = np.result_type(pixels.dtype, np.float32)
        scaled = np.empty(pixels.shape, np.float32)
        for channel, out, low, span in zip(pixels, scaled, self.low, self.span, strict=True):
            np.subtract(channel, exact.type(low), out=out, dtype=exact, casting="same_kind")
            _scale(out.reshape(-1), np.float32(1 / span))
        if not self.mixing.size:
            return convert(scaled, space)
        mixed = mix(self.mixing, scaled)
        return mixed if len(mixed) == len(scaled) else np.concatenate([mixed, scaled])


# Brightness, red against green, and yellow against blue. Red, green and blue mostly rise and
# fall together, which would hide the faint differences between them.
OPPONENT = np.array([[1 / 3, 1 / 3, 1 / 3], [1, -1, 0], [0.5, 0.5, -1]], np.float32)


def main_axes(covariance: np.ndarray, count: int) -> np.ndarray:
    """The (count, channels) principal axes, each of absolute sum 1."""
    axes = np.linalg.eigh(covariance)[1].T[::-1][:count]
    largest = np.take_along_axis(axes, np.abs(axes).argmax(1)[:, None], 1)
    return (axes * np.sign(largest) / np.abs(axes).sum(1, keepdims=True)).astype(np.float32)


def mix(matrix: np.ndarray, channels: np.ndarray) -> np.ndarray:
    """`matrix` times the first axis. Unlike BLAS, it rounds the same wherever a tile ends."""
    flat = channels.reshape(matrix.shape[1], channels[0].size)
    mixed = np.empty((len(matrix), flat.shape[1]), np.float32)
    _mix(matrix, flat, mixed)
    return mixed.reshape(len(matrix), *channels.shape[1:])


@kernel
def _scale(values: np.ndarray, factor: np.float32) -> None:
    lowest, highest = np.float32(LOWEST), np.float32(HIGHEST)
    for k in range(len(values)):
        value = values[k] * factor
        values[k] = lowest if value < lowest else highest if value > highest else value


@kernel
def _mix(matrix: np.ndarray, channels: np.ndarray, mixed: np.ndarray) -> None:
    for start in range(0, mixed.shape[1], 2048):  # a stretch that stays in the cache
        for row in range(len(matrix)):
            out = mixed[row, start : start + 2048]
            out[:] = 0
            for column in range(len(channels)):
                weight = matrix[row, column]
                values = channels[column, start : start + 2048]
                for x in range(len(out)):
                    out[x] += weight * values[x]
