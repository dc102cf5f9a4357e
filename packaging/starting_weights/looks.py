"""How a scene's objects look, after the ways of microscopy. Objects tend to be the brighter part,
since training turns every image that way."""

from functools import cached_property

import numpy as np
from fields import SIDE, Chance, blurred
from layouts import blobs, mosaic
from scipy.ndimage import distance_transform_edt, grey_dilation
from skimage.segmentation import find_boundaries

from foveate_core.learners.unet.targets import DEPTH, UNIT, targets_for


class Scene:
    def __init__(self, chance: Chance, ids: np.ndarray, size: float) -> None:
        self.chance, self.ids, self.size = chance, ids, size
        self.inside = (ids > 0).astype(np.float32)

    @cached_property
    def targets(self) -> np.ndarray:
        return targets_for(self.ids, self.ids == 0)

    @cached_property
    def depth(self) -> np.ndarray:
        return self.targets[..., DEPTH] / np.float32(UNIT)

    @cached_property
    def to_edge(self) -> np.ndarray:
        edges = find_boundaries(self.ids, mode="thick")
        return np.asarray(distance_transform_edt(~edges) + 0.5, np.float32)

    def each(self, spread: float) -> np.ndarray:
        """A factor near 1 for each object."""
        factors = np.exp(self.chance.normal(0, spread, self.ids.max() + 1))
        return factors.astype(np.float32)[self.ids]

    def some(self, share: float) -> np.ndarray:
        return (self.chance.random(self.ids.max() + 1) < share)[self.ids] * self.inside

    def dome(self) -> np.ndarray:
        """A thickness, from flat to round."""
        flat = self.chance.random()
        return flat * self.inside + (1 - flat) * np.sqrt(self.depth * (2 - self.depth))

    def rim(self, width: float, broken: float) -> np.ndarray:
        fading = np.exp(broken * self.chance.field(self.chance.between(2, 10))).clip(0, 2)
        return np.exp(-((self.to_edge / width) ** 2)) * fading

    def spots(self, low: float, high: float) -> np.ndarray:
        chance = self.chance
        return chance.patchy(chance.between(low, high), chance.between(0.02, 0.25), 2)

    def core(self) -> np.ndarray:
        """A nucleus within each cell."""
        depth = blurred(self.depth, 1.5) + 0.1 * self.chance.field(self.size / 4)
        return (8 * (depth - self.chance.uniform(0.4, 0.65))).clip(0, 1) * self.inside

    def around(self) -> np.ndarray:
        """A glow, or a body around each nucleus."""
        glow = blurred(self.inside, min(self.chance.between(0.1, 0.5) * self.size, 8))
        if self.chance.often(0.5):
            return glow
        return (12 * (glow * (1 + 0.3 * self.chance.field(6)) - 0.12)).clip(0, 1)

    def debris(self) -> np.ndarray:
        """Specks, scratches and masses, none of which is an object."""
        chance, found = self.chance, np.zeros((SIDE, SIDE), np.float32)
        if chance.often(0.4):
            specks = chance.patchy(
                chance.between(0.7, 0.9 + self.size / 25), chance.between(2e-3, 0.02)
            )
            found += chance.sign(0.7) * chance.between(0.3, 1.2) * specks
        if chance.often(0.1):
            line = chance.threads(chance.between(20, 48), chance.between(0.7, 5))
            found += chance.sign() * chance.between(0.2, 1) * line * (1 - self.inside)
        if chance.often(0.15):
            mass = chance.patchy(chance.between(15, 40), 0.2, chance.between(1, 20))
            found += chance.sign() * chance.between(0.15, 0.7) * mass
        return found


def fluorescent(scene: Scene) -> np.ndarray:
    chance, size = scene.chance, scene.size
    body = scene.dome() * np.exp(chance.between(0.03, 0.35) * chance.texture(0.7, size / 5))
    if chance.often(0.5):
        body *= 1 + chance.uniform(-0.7, 1) * scene.spots(0.8, 1 + size / 10) * scene.some(0.8)
    if chance.often(0.2):
        body *= 1 + chance.uniform(-0.8, 1) * scene.core()
    body *= 1 + chance.uniform(-0.6, 0.4) * scene.rim(chance.between(0.8, 2.5), 0.4)
    body *= scene.each(chance.between(0.08, 0.55))
    if chance.often(0.4):  # a few that outshine the rest, as dividing cells do
        body *= 1 + chance.between(1, 5) * scene.some(chance.between(0.03, 0.2)) * scene.each(0.3)
    if chance.often(0.35):
        soft = scene.some(chance.choice((0.35, 1)))
        body = body * (1 - soft) + blurred(body * soft, chance.uniform(0.8, 1 + size / 14))
    glow = chance.between(0.03, 0.5) * blurred(body, chance.between(2, 10))
    ground = chance.between(0.01, 0.3) * scene.around() * (1 + 0.3 * chance.texture(1, 8))
    ground += chance.between(0.005, 0.08) * chance.texture(2, 40)
    return body + glow + ground + 0.4 * scene.debris()


def seamless(scene: Scene) -> np.ndarray:
    """Things that run into each other with no line between, so that only their shape parts them."""
    chance, size = scene.chance, scene.size
    body = scene.inside * scene.each(chance.between(0.02, 0.25))
    if chance.often(0.3):
        body *= 1 + chance.between(1, 4) * scene.some(0.06)
    body *= 1 - chance.uniform(0, 0.9) * (
        1 - blurred(scene.inside, size * chance.uniform(0.1, 0.25))
    )
    body *= 1 + chance.uniform(-0.2, 0.1) * scene.rim(chance.between(1, 2.5), 0.6)
    body *= np.exp(chance.between(0.02, 0.15) * chance.texture(0.7, size / 4))
    glow = chance.between(0.03, 0.4) * blurred(body, chance.between(2, 10))
    return blurred(body, chance.between(0.4, 1 + size / 25)) + glow


def stained(scene: Scene) -> np.ndarray:
    """Nuclei in tissue, from dense to hollow."""
    chance, size = scene.chance, scene.size
    ground = _tissue(scene)
    hollow = (
        scene.some(chance.uniform(0, 1.3)) * chance.uniform(0.2, 1) * scene.each(0.2).clip(0, 1.2)
    )
    rim = scene.rim(chance.between(1, 2.8), chance.uniform(0.1, 0.6)).clip(0, 1)
    body = (1 - hollow * (1 - chance.uniform(0.4, 0.9) * rim)) * (0.7 + 0.3 * scene.dome())
    body += chance.between(0.04, 0.18) * (0.3 + hollow) * chance.texture(0.7, 2.2)
    body += chance.uniform(0.1, 0.8) * hollow * scene.spots(0.8, 1 + size / 12)
    body *= 1 + chance.uniform(0, 1) * scene.some(0.15) * chance.often(0.4)
    body *= chance.between(0.45, 1.1) * scene.each(chance.between(0.08, 0.35))
    body *= 1 - chance.uniform(0, 0.5) * scene.rim(1, 0.5).clip(0, 1) * chance.often(0.4)
    cover = blurred(scene.inside, chance.between(0.3, 1.2))
    return ground + blurred(scene.inside * body, 0.5) - 0.75 * cover * ground + 0.5 * scene.debris()


def _tissue(scene: Scene) -> np.ndarray:
    """What lies between nuclei: fibres, vacuoles, and paler cells with their walls."""
    chance, size = scene.chance, scene.size
    ground = chance.between(0.03, 0.12) * chance.texture(0.8, 10)
    if chance.often(0.6):
        fibres = chance.field(chance.between(0.8, 2.5), 4) + 0.5 * chance.field(4, 4)
        ground += chance.between(0.04, 0.15) * fibres * chance.patchy(20, 0.6, 1)
    for _ in range(chance.integers(3)):
        threads = chance.threads(chance.between(2, 12), chance.between(0.6, 2.5))
        ground += chance.uniform(-0.35, 0.35) * threads * chance.patchy(15, 0.5, 1)
    if chance.often(0.45):
        cells = Scene(chance, mosaic(chance, size * chance.between(0.8, 2.2)), size)
        walls = chance.uniform(-0.35, 0.45) * cells.rim(chance.between(0.8, 2.5), 0.5)
        pale = 0.15 * np.log(cells.each(0.6)) - chance.uniform(0, 0.3)
        ground += (walls + pale) * chance.patchy(25, 0.7, 2)
    if chance.often(0.7):
        holes = chance.patchy(
            chance.between(2, 20), chance.uniform(0.05, 0.5), chance.between(0.5, 5)
        )
        ground += (-chance.uniform(0.15, 0.55) - 0.8 * ground) * holes
    if chance.often(0.3):
        ground += chance.uniform(-0.5, 0.1) * (blobs(chance, size * chance.between(0.5, 2)) > 0)
    return blurred(ground + chance.uniform(-0.25, 0.35) * scene.around(), chance.between(0.4, 1.2))


def dense_in_phase(scene: Scene) -> np.ndarray:
    """Small, even things with a halo, as bacteria and yeast are in phase contrast."""
    chance = scene.chance
    body = scene.dome() * scene.each(chance.between(0.02, 0.15))
    body *= 1 - chance.uniform(0.1, 0.8) * scene.rim(chance.between(0.7, 1.8), 0.2)
    body *= 1 + chance.between(0.02, 0.15) * chance.texture(1, 4)
    body += scene.debris()
    halo = chance.uniform(0.3, 1.2) * blurred(body, chance.between(2, 9))
    return 1.5 * (blurred(body, chance.uniform(0.4, 1.2)) - halo) + 0.03 * chance.texture(4, 40)


def clear(scene: Scene) -> np.ndarray:
    """Cells that show only by their edges and grain: phase contrast, DIC and bright field."""
    chance, size = scene.chance, scene.size
    round_ones = scene.some(chance.between(0.02, 0.3))
    thickness = chance.between(0.08, 0.7) * scene.dome() + scene.depth * chance.between(0.05, 1)
    thickness *= scene.each(0.4) + 2 * round_ones
    grain = chance.between(0.04, 0.25) * chance.texture(0.5, 1.8)
    grain += chance.sign(0.7) * chance.uniform(0, 0.6) * scene.spots(0.5, 1.2)
    core = scene.core() * chance.often(0.8)
    thickness += grain * (chance.uniform(0.1, 0.8) * scene.inside + scene.depth) * (1 - 0.7 * core)
    nucleoli = chance.patchy(chance.between(0.9, 1 + size / 20), 0.12, 2)
    thickness += core * (chance.uniform(-0.25, 0.15) + chance.uniform(0, 0.9) * nucleoli)
    edge = scene.rim(chance.between(0.7, 1.8), 0.7) * scene.inside
    thickness += chance.uniform(-0.5, 0.15) * edge
    thickness = blurred(thickness + scene.debris(), chance.between(0.3, 0.7))
    if chance.often(0.25):
        down, right = np.gradient(thickness)
        angle = chance.uniform(0, 2 * np.pi)
        return np.asarray(3 * (np.sin(angle) * down + np.cos(angle) * right) + 0.1 * thickness)
    halo = chance.uniform(0.85, 1) * blurred(thickness, chance.between(0.9, 2 + size / 6))
    return 3 * chance.sign(0.6) * (thickness - halo)


def walled(scene: Scene) -> np.ndarray:
    """Things known by their walls: stained membranes, plant cells and electron micrographs."""
    chance, size = scene.chance, scene.size
    width = chance.between(0.7, 1.2 + size / 15)
    wall = scene.rim(width, chance.uniform(0.1, 0.6)).clip(0, 1.2)
    body = 0.15 * np.log(scene.each(chance.between(0.2, 1.2))) * scene.inside
    body += chance.between(0.04, 0.2) * chance.texture(0.5, 2.5)
    body += chance.uniform(0, 0.6) * scene.spots(0.7, 1.8) * scene.some(chance.random())
    if chance.often(0.6):
        organelles = blobs(chance, max(size * chance.uniform(0.25, 0.7), 5))
        crossing = np.bincount(organelles.ravel(), (scene.to_edge < 2).ravel()) > 0
        kept = ((organelles > 0) & ~crossing[organelles]).astype(np.float32)
        fill = chance.uniform(0.1, 0.7) + 0.15 * chance.field(0.8)
        body += kept * fill + chance.uniform(0, 1) * kept * (1 - blurred(kept, 1))
    elif chance.often(0.4):
        body += chance.uniform(-0.3, 0.6) * scene.core()
    between = chance.uniform(-0.2, 0.9) + 0.15 * chance.texture(0.7, 4)
    picture = np.maximum(wall, between * (1 - scene.inside)) + body * (1 - wall).clip(0)
    return chance.sign(0.2) * (picture + 0.4 * scene.debris())


def anyhow(scene: Scene) -> np.ndarray:
    """Any mixture of the signs that the other looks use."""
    chance = scene.chance
    signs = (
        scene.depth,
        2 * scene.rim(chance.between(0.7, 3), 0.4),
        scene.core(),
        scene.around(),
        scene.spots(0.7, 3) * scene.inside,
        0.4 * chance.texture(0.5, 4) * scene.inside,
        0.4 * chance.texture(0.5, 8) * (1 - scene.inside),
        scene.debris(),
    )
    body = chance.uniform(0.3, 1) * scene.inside * scene.each(0.25)
    return body + sum(chance.normal(0, 0.35) * sign for sign in signs if chance.often(0.6))


def parted(ids: np.ndarray, chance: Chance) -> np.ndarray:
    """With a gap of varying width between the objects, and a few left out."""
    edges = grey_dilation(ids, 2) != -grey_dilation(-ids, 2)
    gap = chance.between(0.3, 1.6) * np.exp(0.6 * chance.field(8))
    kept = chance.random(ids.max() + 1) > chance.uniform(0, 0.1)
    return ids * (distance_transform_edt(~edges) > gap - 0.7) * kept[ids]


def photographed(picture: np.ndarray, chance: Chance) -> np.ndarray:
    """Blurred, unevenly lit, noisy, and with a range of about 2 around 0."""
    picture = blurred(picture, chance.between(0.3, 1.2))
    picture = picture * np.exp(chance.between(0.02, 0.3) * chance.field(40))
    picture += chance.between(0.01, 0.15) * chance.field(48)
    if chance.often(0.2):
        picture = np.tanh(picture * chance.uniform(0.6, 1.5))
    shot = np.sqrt(1 + chance.uniform(0, 3) * picture.clip(0)) if chance.often(0.4) else 1
    picture += chance.between(0.004, 0.11) * shot * chance.field(chance.between(0.4, 0.9))
    low, high = np.percentile(picture, (0.5, 99.5))
    middle = chance.uniform(0.3, 1) * (picture.mean() - (low + high) / 2) + (low + high) / 2
    picture = (picture - middle) * (2 / max(high - low, 0.7))
    if chance.often(0.2):  # as one dim image among bright ones
        picture = picture * chance.between(0.2, 0.7) + chance.uniform(-0.7, 0.5)
    return picture.astype(np.float32)
