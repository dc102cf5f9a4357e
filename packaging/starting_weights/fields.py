"""Smooth random fields, which shapes are warped and textured by."""

from functools import cache

import numpy as np
from scipy.ndimage import fourier_gaussian, gaussian_filter

SIDE = 160  # of a scene
STOCK = 768  # the side of the fields that a scene's are cut from
ROWS, COLUMNS = np.indices((SIDE, SIDE), np.float32)


class Chance(np.random.Generator):
    def __init__(self, *seed: int) -> None:
        super().__init__(np.random.PCG64(seed))

    def often(self, share: float) -> bool:
        return self.random() < share

    def between(self, low: float, high: float) -> float:
        """Evenly on a logarithmic scale."""
        return low * (high / low) ** self.random()

    def sign(self, positive: float = 0.5) -> int:
        return 1 if self.often(positive) else -1

    def field(self, grain: float, stretch: int = 1) -> np.ndarray:
        """Of unit variance, with features of about `grain` pixels."""
        top, left = self.integers(STOCK - SIDE, size=2)
        stock = _stock(round(3 * np.log2(np.clip(grain, 0.4, 48))), stretch)
        return np.rot90(stock[top : top + SIDE, left : left + SIDE], int(self.integers(4)))

    def texture(self, finest: float, coarsest: float) -> np.ndarray:
        weights = self.dirichlet(np.ones(3)).tolist()
        return np.asarray(sum(w**0.5 * self.field(self.between(finest, coarsest)) for w in weights))

    def patchy(self, grain: float, share: float, sharpness: float = 3) -> np.ndarray:
        """From 0 to 1, and high in about a `share` of the scene."""
        level = np.log(share / (1 - share)) / 1.7
        return (0.5 + sharpness * (self.field(grain) + float(level))).clip(0, 1)

    def threads(self, grain: float, width: float) -> np.ndarray:
        """Winding lines, from 0 to 1."""
        field = self.field(grain, int(self.choice((1, 4))))
        return np.exp(-((field * grain / width) ** 2))


def blurred(picture: np.ndarray, sigma: float) -> np.ndarray:
    return np.asarray(gaussian_filter(picture, sigma, output=np.float32, truncate=3))


@cache
def _stock(thirds: int, stretch: int) -> np.ndarray:
    noise = np.random.default_rng([thirds + 10, stretch]).standard_normal((STOCK, STOCK))
    sigma = 2 ** (thirds / 3)
    field = np.fft.ifft2(fourier_gaussian(np.fft.fft2(noise), (sigma, sigma * stretch))).real
    return ((field - field.mean()) / field.std()).astype(np.float32)
