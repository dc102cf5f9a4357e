"""Parts of the training images as another day's sample might show them.

A model that learns only the images it was given also learns their staining, their light, their
focus, their noise and how crowded they are. The unaltered pixels outweigh any one alteration, and
the palette's leeway holds those of colour back, so whatever tells the user's classes apart goes on
doing so.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from foveate_core.features.filters import blurred
from foveate_core.features.resampling import resample
from foveate_core.features.scaling import MAX_SPATIAL, Scaling
from foveate_core.features.view import View
from foveate_core.models.excerpts import Excerpt
from foveate_core.models.palette import Leeway
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import Image
from foveate_core.pixels.stacks import ArrayPixels, Rearranged
from foveate_core.project.settings import ColourSpace

PALEST, DEEPEST = 0.25, 2.1  # of the contrast, or of a stain's optical density
TINT = 0.11  # the spread of that between red, green and blue
COUNTERSTAIN, SOFTNESS = 0.4, 1.5  # the log of the ground's most extra density; pixels at its edge
# A network would give faint things less area, and would take pasted ones for a sign that things
# are common. So they weigh more by this power of their fading, and less by that of their increase.
REDRESS = 0.6
MERGING = 0.5  # how far the stains' hues may move toward each other
CAST = 0.04  # the spread of the lamp's colour
UNEVEN = 150  # pixels over which the light changes by about its spread
GRAINY, MOST_GRAIN = 1 / 3, 0.08  # the share of alterations that get noise; and that, in ranges
DARK_FIELD = 0.25  # of white; a colour image whose median is darker shines, and is not stained
LEAST_BLUR, MOST_BLUR = 1.2, 2.6  # pixels
LEAST_ZOOM, MOST_ZOOM = 1.3, 5.0
LEAST_COVER, MOST_COVER, PASTINGS = 0.4, 0.95, 12
THICK, RIM = 5, 3  # pixels from its edge: to the middle of a thing that can swell; to its inside
MOST, MOST_TURNS = 144, 3  # alterations in one training; and of each kind, for one excerpt
GOLDEN, SILVER = 0.618034, 0.414214  # steps of these spread any number of strengths evenly


class Altered(NamedTuple):
    view: View
    origins: np.ndarray  # (rows, columns): the flat index of the original's pixel that each shows
    weights: np.ndarray  # (rows, columns): how much more each pixel should count


Change = tuple[np.ndarray, np.ndarray]  # pixels, and their origins


@dataclass(frozen=True, eq=False)
class Original:
    view: View
    box: Box
    things: np.ndarray  # (rows, columns) marks for all but the commonest class
    leeway: Leeway
    distances: tuple[int, ...] = ()  # to the slices above and below that are altered with it

    def altered(self, number: int) -> Altered:
        """Successive numbers go through all the kinds and strengths of change."""
        turn, kind = divmod(number, len(KINDS))
        strength = (0.5 + SILVER * turn + kind / len(KINDS)) % 1
        random = np.random.default_rng(number)
        pixels, origins = KINDS[kind](self, strength, random)
        fading = (0.5 + GOLDEN * (turn + len(KINDS) * kind)) % 1
        gain = (PALEST * (DEEPEST / PALEST) ** fading) ** self.leeway.contrast
        # Blur itself takes contrast away, and a model that expected less still would add a halo.
        gain = 1 if KINDS[kind] is _blurred else gain
        slices = pixels.reshape(len(self._slices), -1, *self.box.shape)
        things = self.things.ravel()[origins]
        if (grain := MOST_GRAIN * self.leeway.contrast * (1 - random.random() / GRAINY)) > 0:
            slices = slices + grain * random.standard_normal(slices.shape, np.float32)
        own = self._faded(slices, origins, gain, random)
        low, span, mixing = self.view.scaling
        middle = max(self._slices)
        layout = np.zeros((2 * middle + 1, len(low)), int)  # the slices between are never read
        layout[np.add(self._slices, middle)] = np.arange(len(pixels)).reshape(len(own), -1)
        image = Image("", Rearranged(ArrayPixels(own), layout))
        scaling = Scaling(np.zeros_like(low), np.ones_like(span), mixing)
        view = View(image, middle, self.box.shape, self.view.space, scaling, z_scale=bool(middle))
        more = max((things.mean() + 0.01) / (self.things.mean() + 0.01), 1)
        return Altered(view, origins, np.where(things, (gain * more) ** -REDRESS, 1))

    @property
    def _slices(self) -> list[int]:
        return [0, *self.distances, *(-each for each in self.distances)]

    def _faded(
        self, pixels: np.ndarray, origins: np.ndarray, gain: float, random: np.random.Generator
    ) -> np.ndarray:
        image, scaling = self.view.image, self.view.scaling
        middle = np.median(self.pixels[: image.channels, ::4, ::4], (1, 2), keepdims=True)
        if image.metadata.is_rgb:
            low, span = float(scaling.low[0]), float(scaling.span[0])
            white = max(low + span, 255 * (image.pixels.dtype == np.uint8))
            if middle.mean() * span + low > DARK_FIELD * white > 0:
                tint = TINT * self.leeway.hue * random.standard_normal((3, 1, 1), np.float32)
                extra = COUNTERSTAIN * self.leeway.contrast * random.random()
                tint = tint + extra * self._ground.ravel()[origins]
                density = -np.log(((pixels * span + low) / white).clip(1e-3))
                usual = density.mean((0, 2, 3), keepdims=True) + np.float32(1e-3)
                one_stain = density.mean(1, keepdims=True) * (usual / usual.mean())
                density += MERGING * self.leeway.hue**2 * random.random() * (one_stain - density)
                cast = CAST * self.leeway.hue * random.standard_normal((3, 1, 1), np.float32)
                light = np.exp(cast - gain * np.exp(tint) * density)
                return np.asarray((light * white - low) / span)
        return np.asarray(middle + self._light(len(middle), random) + gain * (pixels - middle))

    def _light(self, channels: int, random: np.random.Generator) -> np.ndarray:
        """(channels, rows, columns): a level for each channel, and one long wave across them."""
        rows, columns = np.indices(self.box.shape, np.float32, sparse=True)
        down, across = random.standard_normal(2, np.float32) / UNEVEN
        wave = np.sin(down * rows + across * columns + 2 * np.pi * random.random())
        levels = 3 * random.random((channels, 1, 1), np.float32) - 1.5
        return np.asarray(self.leeway.level * (levels + wave))

    @cached_property
    def pixels(self) -> np.ndarray:
        """Scaled, but still in the image's own channels. Slice follows slice."""
        unmixed = self.view.scaling._replace(mixing=np.empty((0, 0), np.float32))
        view = replace(self.view, space=ColourSpace.RGB, scaling=unmixed)
        return np.concatenate([view.around(self.box, 0, z=z)[0] for z in self._slices])

    @cached_property
    def _ground(self) -> np.ndarray:
        return blurred(1 - self.things[None].astype(np.float32), SOFTNESS)

    @cached_property
    def islands(self) -> np.ndarray:
        """The things that there could be more of: not a network or a layer, which spans it all."""
        from scipy.ndimage import label  # slow to import, and segmenting does without

        pieces = label(self.things)[0]
        spanning = [np.intersect1d(own[0], own[-1]) for own in (pieces, pieces.T)]
        return np.asarray(self.things & ~np.isin(pieces, np.concatenate(spanning)))

    @property
    def places(self) -> np.ndarray:
        return np.arange(self.box.area).reshape(self.box.shape)


def schedule(excerpts: Sequence[Excerpt], pixels: int) -> list[int]:
    """Which excerpt each numbered alteration is of. Every kind goes evenly through them all."""
    pixels //= max(excerpts[0].view.image.channels // MAX_SPATIAL, 1)
    turns = pixels * len(excerpts) // sum(each.box.area for each in excerpts) // len(KINDS)
    turns = int(np.clip(turns, 1, min(MOST // len(KINDS), MOST_TURNS * len(excerpts))))
    count = turns * len(KINDS)
    return [number * len(excerpts) // count for number in range(count)]


def _as_it_is(original: Original, strength: float, _: np.random.Generator) -> Change:
    return original.pixels, original.places


def _emptied(original: Original, strength: float, random: np.random.Generator) -> Change:
    return _pasted(original, ~original.things, 1, random)


def _blurred(original: Original, strength: float, _: np.random.Generator) -> Change:
    sigma = LEAST_BLUR + strength * (MOST_BLUR - LEAST_BLUR)
    return blurred(original.pixels, sigma), original.places


def _crowded(original: Original, strength: float, random: np.random.Generator) -> Change:
    """Its things are pasted over it again and again."""
    cover = LEAST_COVER + strength * (MOST_COVER - LEAST_COVER)
    return _pasted(original, original.islands, cover, random)


def _pasted(
    original: Original, marks: np.ndarray, cover: float, random: np.random.Generator
) -> Change:
    things, origins = marks.ravel(), original.places
    for _ in range(PASTINGS):
        if things[origins].mean() >= cover:
            break
        moved = np.roll(origins, random.integers(origins.shape), (0, 1))
        origins = np.where(things[moved], moved, origins)
    return original.pixels.reshape(-1, origins.size)[:, origins], origins


def _enlarged(original: Original, strength: float, random: np.random.Generator) -> Change:
    """The surroundings of one of its things fill it."""
    shape, things = original.box.shape, np.argwhere(original.things)
    size = np.ceil(np.divide(shape, LEAST_ZOOM * (MOST_ZOOM / LEAST_ZOOM) ** strength)).astype(int)
    middle = random.choice(things) if len(things) else size // 2
    part = Box(0, 0, *size.tolist()).moved(*(middle - size // 2).clip(0, shape - size).tolist())
    small = original.pixels[:, *part.slices]
    pixels = resample(lambda box: small[:, *box.slices], part.shape, shape, Box.of(shape))
    nearest = (
        (2 * np.arange(new) + 1) * old // (2 * new) for old, new in zip(size, shape, strict=True)
    )
    return pixels, original.places[part.slices][np.ix_(*nearest)]


def _swollen(original: Original, strength: float, random: np.random.Generator) -> Change:
    """One huge thing, made of mirror images of the inside of an ordinary one."""
    from scipy.ndimage import distance_transform_cdt

    depths = distance_transform_cdt(np.pad(original.islands, 1))[1:-1, 1:-1]
    origins, shape = original.places, original.box.shape
    if depths.max() >= THICK:
        y, x = random.choice(np.argwhere(depths >= THICK))
        half = depths[y, x] - RIM
        inside = origins[y - half : y + half + 1, x - half : x + half + 1]
        tiled = np.pad(inside, ((0, shape[0]), (0, shape[1])), "reflect")[: shape[0], : shape[1]]
        away = np.hypot(*(np.indices(shape) - random.integers(shape)[:, None, None]))
        origins = np.where(away < (0.15 + 0.6 * strength) * max(shape), tiled, origins)
    return original.pixels.reshape(-1, origins.size)[:, origins], origins


KINDS: tuple[Callable[[Original, float, np.random.Generator], Change], ...] = (
    *(_as_it_is, _blurred, _as_it_is, _crowded, _blurred, _emptied),
    *(_as_it_is, _enlarged, _swollen, _blurred, _enlarged, _as_it_is),
)
