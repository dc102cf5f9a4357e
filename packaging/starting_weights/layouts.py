"""Where a scene's objects lie, and their shapes. Each layout is an array of their numbers."""

import numpy as np
from fields import COLUMNS, ROWS, SIDE, Chance
from skimage.measure import label

from foveate_core.compiled import kernel

LOBES = 6  # harmonics of an outline, from the second on


def blobs(chance: Chance, size: float) -> np.ndarray:
    """Round and oval things, from sparse to pressed together."""
    oblong = chance.between(0.15, 1.0)
    cover = chance.between(0.06, 0.5) if chance.often(0.65) else chance.uniform(0.4, 1.1)
    shapes = _shapes(chance, size, cover, chance.between(0.08, 0.45), oblong)
    shapes[:, 6:] *= chance.between(0.01, 0.09)
    return _laid(chance, shapes, size, chance.uniform(0.6, 1.05), chance.between(0.01, 0.07))


def ovals(chance: Chance, size: float) -> np.ndarray:
    """Smooth things of about one size, in twos, threes and clumps."""
    cover, oblong = chance.between(0.12, 0.6), chance.uniform(0.3, 0.7)
    shapes = _shapes(chance, size, cover, chance.between(0.08, 0.25), oblong)
    shapes[:, 5], shapes[:, 6:] = 0, shapes[:, 6:] * chance.between(0.005, 0.025)
    return _laid(chance, shapes, size, chance.uniform(0.68, 0.95), chance.between(0.005, 0.025))


def spread_cells(chance: Chance, size: float) -> np.ndarray:
    """Angular, starry and spindly things, alone and in sheets."""
    cover = chance.between(0.1, 1.8)
    shapes = _shapes(chance, size, cover, chance.uniform(0.15, 0.45), chance.between(0.3, 1.3))
    shapes[:, 6:] *= chance.between(0.05, 0.28) * chance.uniform(0.2, 1.3, (len(shapes), 1))
    return _laid(chance, shapes, size, chance.uniform(0.5, 0.85), chance.between(0.03, 0.12))


def mosaic(chance: Chance, size: float) -> np.ndarray:
    """Things that fill the space, alike or of very different sizes."""
    shapes = _shapes(chance, size, 2.5, chance.uniform(0.1, 0.8), chance.between(0.2, 1.1))
    shapes[:, 6:] *= chance.between(0.02, 0.15)
    spacing, warp = chance.uniform(0.65, 0.9), chance.between(0.02, 0.16)
    return _laid(chance, shapes, size, spacing, warp, chance.uniform(1.15, 2))


def rods(chance: Chance, size: float) -> np.ndarray:
    """Capsules of one width, scattered or side by side in colonies."""
    width, slender = max(size * chance.uniform(0.3, 0.6), 4), chance.uniform(2, 6)
    count = 2 + int(chance.between(0.05, 1.3) * SIDE**2 / (width**2 * slender))
    shapes = np.zeros((count, 6 + 2 * LOBES))
    shapes[:, 3] = width / 2 * chance.normal(1, 0.06, count)
    shapes[:, 2] = np.maximum(width / 2 * slender * chance.uniform(0.55, 1.3, count), shapes[:, 3])
    shapes[:, 5] = chance.uniform(0.7, 1)
    return _laid(chance, shapes, size, chance.uniform(0.8, 1.05), chance.between(0.01, 0.06), 1.05)


def _shapes(chance: Chance, size: float, cover: float, spread: float, oblong: float) -> np.ndarray:
    """Rows of: row, column, half length, half width, angle, how like a capsule, and lobes."""
    count = 1 + int(cover * SIDE**2 / (0.8 * size**2))
    radii = (size / 2 * np.exp(chance.normal(0, spread, count))).clip(2, 60)
    ratios = np.exp(np.abs(chance.normal(0, oblong, count)).clip(0, 1.9) / 2)
    shapes = np.zeros((count, 6 + 2 * LOBES))
    shapes[:, 2], shapes[:, 3] = radii * ratios, np.maximum(radii / ratios, 1.7)
    shapes[:, 5] = chance.random(count) * chance.often(0.3)
    shapes[:, 6:] = chance.normal(size=(count, 2 * LOBES)) / np.sqrt(
        np.arange(2, 2 + 2 * LOBES) // 2
    )
    return shapes[np.argsort(-radii * chance.uniform(0.5, 1.5, count))]


def _laid(
    chance: Chance, shapes: np.ndarray, size: float, spacing: float, warp: float, swell: float = 1
) -> np.ndarray:
    is_rod = shapes[:, 5].min() > 0.6
    social = chance.choice((0.6, 0.95, 0.99) if is_rod else (0, 0.4, 0.7, 0.95))
    disorder = chance.between(0.05, 0.4) if is_rod or chance.often(0.3) else 3.0
    placed = _place(shapes, spacing, social, disorder, int(chance.integers(2**31)))
    rows, columns = (
        each + warp * size * (chance.field(0.5 * size) + 0.25 * chance.field(0.13 * size))
        for each in (ROWS, COLUMNS)
    )
    on_top = 0.0 if swell > 1 or chance.often(0.65) else 0.6
    ids = _paint(shapes[placed], rows, columns, swell, on_top)
    pieces = label(ids, connectivity=1)
    areas, largest = np.bincount(pieces.ravel()), np.zeros(ids.max() + 1, int)
    np.maximum.at(largest, ids, areas[pieces])
    return np.where((areas[pieces] == largest[ids]) & (areas[pieces] > 9), ids, 0)


@kernel
def _extent(shape: np.ndarray, down: float, right: float) -> float:
    """How far out a point lies, seen from the shape's middle. Its outline is at 1."""
    along = down * np.sin(shape[4]) + right * np.cos(shape[4])
    across = down * np.cos(shape[4]) - right * np.sin(shape[4])
    straight = shape[5] * (shape[2] - shape[3])
    along = np.sign(along) * max(abs(along) - straight, 0) / (shape[2] - straight)
    point = complex(along, across / shape[3])
    away = np.sqrt(point.real**2 + point.imag**2)
    if not 0 < away < 3:
        return away
    turn = power = point / away
    bulge = 0.0
    for k in range(LOBES):
        power *= turn
        bulge += shape[6 + 2 * k] * power.real + shape[7 + 2 * k] * power.imag
    return away * np.exp(-bulge)


@kernel
def _place(
    shapes: np.ndarray, spacing: float, social: float, disorder: float, seed: int
) -> np.ndarray:
    """Give places and angles, anywhere or beside an earlier shape. Marks those that found room."""
    np.random.seed(seed)
    placed, taken = np.zeros(len(shapes), np.bool_), np.zeros((SIDE, SIDE), np.bool_)
    usual = np.random.uniform(0, np.pi)
    for k, shape in enumerate(shapes):
        for _ in range(40):
            other = shapes[np.random.randint(k)] if k else shape
            shape[0], shape[1] = np.random.uniform(0, SIDE), np.random.uniform(0, SIDE)
            shape[4] = usual + np.random.normal(0, 3 * disorder)
            if k and np.random.random() < social ** (1 / 4):
                shape[4] = other[4] + np.random.normal(0, disorder)
                turn = np.random.uniform(0, 2 * np.pi)
                along, across = np.cos(turn), np.sin(turn)
                if shape[5] > 0.6:
                    longest = max(abs(along), abs(across))
                    along, across = along / longest, across / longest * (abs(along) < 0.8)
                gap = spacing * np.random.uniform(1, 1.12)
                along *= gap * (shape[2] + other[2])
                across *= gap * (shape[3] + other[3])
                shape[0] = other[0] + along * np.sin(other[4]) + across * np.cos(other[4])
                shape[1] = other[1] + along * np.cos(other[4]) - across * np.sin(other[4])
            if 0 <= shape[0] < SIDE and 0 <= shape[1] < SIDE and _claim(shape, spacing, taken):
                placed[k] = True
                break
        if not placed[k]:
            shape[:] = shapes[0]
    return placed


@kernel
def _claim(shape: np.ndarray, spacing: float, taken: np.ndarray) -> bool:
    """Take the shape's core, if that is free."""
    if taken[int(shape[0]), int(shape[1])]:
        return False
    reach, sine, cosine = int(shape[2]) + 1, np.sin(shape[4]), np.cos(shape[4])
    straight = shape[5] * (shape[2] - shape[3])
    for is_taking in (False, True):
        for y in range(max(int(shape[0]) - reach, 0), min(int(shape[0]) + reach + 1, SIDE)):
            for x in range(max(int(shape[1]) - reach, 0), min(int(shape[1]) + reach + 1, SIDE)):
                if is_taking or taken[y, x]:
                    down, right = y - shape[0], x - shape[1]
                    along = max(abs(down * sine + right * cosine) - straight, 0)
                    across = (down * cosine - right * sine) / shape[3]
                    if (along / (shape[2] - straight)) ** 2 + across**2 < (0.88 * spacing) ** 2:
                        if not is_taking:
                            return False
                        taken[y, x] = True
    return True


@kernel
def _paint(
    shapes: np.ndarray, rows: np.ndarray, columns: np.ndarray, swell: float, on_top: float
) -> np.ndarray:
    """A pixel goes to the shape that it lies deepest in, later ones being favoured by `on_top`."""
    ids, least = np.zeros((SIDE, SIDE), np.int32), np.full((SIDE, SIDE), np.inf)
    for k, shape in enumerate(shapes):
        reach = int(1.5 * swell * shape[2]) + 5
        for y in range(max(int(shape[0]) - reach, 0), min(int(shape[0]) + reach, SIDE)):
            for x in range(max(int(shape[1]) - reach, 0), min(int(shape[1]) + reach, SIDE)):
                extent = _extent(shape, rows[y, x] - shape[0], columns[y, x] - shape[1])
                outward = (extent - 1) * np.sqrt(shape[3])
                if extent < swell and outward < least[y, x] + on_top:
                    ids[y, x], least[y, x] = k + 1, outward
    return ids
