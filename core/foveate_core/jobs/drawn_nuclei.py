"""Stained nuclei as a microscope would see them, for the examples that are drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import cos, pi, sin
from typing import NamedTuple

import numpy as np

from foveate_core.pixels.images import Metadata, PixelSize

# Its numbers are the same in every version of NumPy, so the strokes stay on their nuclei.
Random = np.random.RandomState


class Drawing(NamedTuple):
    pixels: np.ndarray  # (frames, slices, rows, columns)
    ids: np.ndarray  # the truth: a nucleus keeps its id until it divides
    metadata: Metadata
    mothers: dict[int, int]


@dataclass(frozen=True)
class _Nucleus:
    id: int
    centre: np.ndarray  # z, y and x, in pixels
    radius: float
    stretch: float  # of its long axis
    angle: float
    light: float  # photons from a voxel

    @classmethod
    def at(cls, id_: int, centre: np.ndarray, radius: float, random: Random) -> "_Nucleus":
        size, stretch, angle, light = random.uniform((0.87, 1.05, 0, 110), (1.13, 1.25, pi, 230))
        return cls(id_, centre, radius * size, stretch, angle, light)


def embryo() -> Drawing:
    """A flattened ball of 32 nuclei, in slices that are twice as far apart as its pixels."""
    random, shape, nuclei = Random(1), (36, 160, 160), list[_Nucleus]()
    while len(nuclei) < 32:
        place = random.uniform(-1, 1, 3)
        new = _Nucleus.at(len(nuclei) + 1, (35, 80, 80) + place * (21, 62, 62), 10, random)
        if np.linalg.norm(place) < 1 and all(_overlap(new, each) < 0 for each in nuclei):
            nuclei.append(new)
    pixels, ids = _seen(nuclei, shape, 2, random)
    return Drawing(pixels[None], ids[None], Metadata(1, False, PixelSize(0.5, 0.5), 1), {})


def movie() -> Drawing:
    """Twelve cells wander and jostle for five hours, and six of them divide."""
    random, side, frames, mothers = Random(2), 240, [], dict[int, int]()
    places = 45 + np.argwhere(np.ones((3, 4))) * (75, 50) + random.uniform(-14, 14, (12, 2))
    nuclei = [_Nucleus.at(k, np.r_[0, at], 11, random) for k, at in enumerate(places, 1)]
    grown = {each.id: each for each in nuclei}
    divides = dict(zip(random.permutation(list(grown)), range(5, 27, 4), strict=False))
    speeds = {each: np.zeros(3) for each in grown}
    for t in range(31):
        for old in [each for each in nuclei if divides.get(each.id) == t]:
            nuclei.remove(old)
            for way in (-1, 1):
                apart = way * np.array([0, sin(old.angle), cos(old.angle)])
                new = replace(old, id=len(grown) + 1, centre=old.centre + 10 * apart, radius=7.5)
                nuclei.append(new)
                grown[new.id] = replace(grown[old.id], radius=0.9 * grown[old.id].radius)
                mothers[new.id], speeds[new.id] = old.id, 2 * apart
        frames.append(_seen(nuclei, (1, side, side), 1, random))
        for k, old in enumerate(nuclei):
            inwards = (old.centre.clip((0, 40, 40), side - 40) - old.centre) / 8
            speeds[old.id] = 0.8 * speeds[old.id] + random.normal(inwards, (0, 1.3, 1.3))
            pushes = (
                (old.centre - other.centre) * max(_overlap(old, other) + 4, 0) / 30
                for other in nuclei
            )
            own = grown[old.id]
            if 0 < divides.get(old.id, 0) - t <= 3:  # its chromosomes condense
                own = replace(own, radius=0.75 * own.radius, light=1.8 * own.light)
            nuclei[k] = replace(
                old,
                centre=old.centre + speeds[old.id] + sum(pushes),
                radius=old.radius + 0.4 * (own.radius - old.radius),
                light=old.light + 0.4 * (own.light - old.light),
                angle=old.angle + random.normal(0, 0.15),
            )
    pixels, ids = (np.stack(each) for each in zip(*frames, strict=True))
    known = Metadata(len(frames), pixel_size=PixelSize(0.65, 0.65), time_step=600)
    return Drawing(pixels, ids, known, mothers)


def _overlap(one: _Nucleus, other: _Nucleus) -> float:
    return one.radius + other.radius - float(np.linalg.norm(one.centre - other.centre))


def _seen(
    nuclei: Sequence[_Nucleus], shape: tuple[int, ...], z_ratio: int, random: Random
) -> tuple[np.ndarray, np.ndarray]:
    """Mottled, blurred, dimmer in the depth and to one side, and noisy. With the true ids."""
    from scipy import ndimage  # slow to import

    ids, nearest, light = np.zeros(shape, np.uint16), np.ones(shape), np.zeros(shape)
    z, y, x = np.ogrid[: shape[0], : shape[1], : shape[2]]
    for each in nuclei:
        middle, reach = each.centre.astype(int), int(1.4 * each.radius) + 1
        rows, columns = (slice(max(at - reach, 0), at + reach + 1) for at in middle[1:])
        dy, dx = y[:, rows] - each.centre[1], x[..., columns] - each.centre[2]
        along = (dy * sin(each.angle) + dx * cos(each.angle)) / each.stretch
        across = (dy * cos(each.angle) - dx * sin(each.angle)) * each.stretch
        far = (along**2 + across**2 + (z * z_ratio - each.centre[0]) ** 2) / each.radius**2
        is_own = far < nearest[:, rows, columns]
        for target, value in (ids, each.id), (nearest, far), (light, each.light * (1 - far**4 / 4)):
            target[:, rows, columns] = np.where(is_own, value, target[:, rows, columns])
    grain = ndimage.gaussian_filter(random.normal(size=shape), (1.5 / z_ratio, 1.5, 1.5))
    light *= (1 + 0.16 * grain / grain.std()).clip(0.2)
    light = ndimage.gaussian_filter(light, (1.4 / z_ratio, 0.9, 0.9))
    light += 12 + 0.15 * ndimage.gaussian_filter(light, (8 / z_ratio, 8, 8))
    light *= (1 - 0.3 * z / shape[0]) * (1 - 0.25 * x / shape[2])
    return (100 + 4 * random.poisson(light) + random.normal(0, 6, shape)).astype(np.uint16), ids
