"""A plane with its classes over it, as a picture for people."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from PIL import Image as Pillow

from foveate_core.cache import ArrayCache
from foveate_core.pixels.box import Box
from foveate_core.pixels.frames import Frame
from foveate_core.pixels.images import Image
from foveate_core.pixels.objects import Objects
from foveate_core.pixels.packed import PackedPixels
from foveate_core.pixels.stacks import Rearranged
from foveate_core.project.classes import Class, rgb_of
from foveate_core.project.counting import Tag
from foveate_core.project.rules import Rules
from foveate_core.viewing.captions import SMALLEST, Key, captioned
from foveate_core.viewing.looks import Look, coloured, sample_of, settled, usual_looks
from foveate_core.viewing.pyramid import Pyramid, level_within, reduced_classes, shape_at
from foveate_core.viewing.shades import FIRST, Shader, shaded_sorts
from foveate_core.work import Work

LARGEST = 4096  # the longer side of an exported overlay
BAND = 2**15  # pixels
Sort = tuple[tuple[str, ...], str]  # of image: its channels' titles, and its type of pixel


@dataclass(frozen=True)
class Display:
    """How the user has chosen to see results."""

    opacity: int = 35  # percent
    as_edges: bool = False
    hidden: frozenset[int] = frozenset()  # class values
    looks: Mapping[Sort, tuple[Look, ...]] = field(default_factory=dict, hash=False)

    def looks_of(self, image: Image) -> tuple[Look, ...]:
        return self.looks.get(sort_of(image)) or usual_looks(image)


def sort_of(image: Image) -> Sort:
    """Images of one sort share their looks, so that they can be compared by eye."""
    return image.channel_titles, image.pixels.dtype.name


@dataclass(frozen=True)
class Picture:
    """A plane's own pixels, in colours that are the same at any zoom, and in all of a stack."""

    pyramid: Pyramid
    looks: Sequence[Look]
    keys: Sequence[Key]  # of its channels, if they are mixed

    @classmethod
    def of(cls, image: Image, plane: int, view: Display, work: Work) -> "Picture":
        looks = view.looks_of(image)
        shown = [look for look in looks if look.is_shown] or looks[:1]
        pixels = Rearranged.of_channels(image.pixels, [look.channel for look in shown])
        own = [Look(k, look.colour, True, look.limits) for k, look in enumerate(shown)]
        sample = sample_of(pixels, Frame.at(image, plane).planes, work)
        own = settled(own, sample, image.metadata.is_rgb)
        return cls(Pyramid(pixels, plane, ArrayCache(0)), own, channel_keys(image, looks))

    def at_plane(self, plane: int) -> "Picture":
        """Another slice of the same stack."""
        return replace(self, pyramid=replace(self.pyramid, plane=plane))

    def whole(self, side: int) -> tuple[int, Box]:
        """The finest level that fits a square, and all of it."""
        level = level_within(Box.of(self.pyramid.pixels.shape).shape, side)
        return level, Box.of(shape_at(self.pyramid.pixels.shape, level))

    def colours(self, level: int, box: Box, work: Work) -> np.ndarray:
        """(rows, columns, 3) bytes"""
        values = self.pyramid.part(level, box, work)
        return np.concatenate([coloured(values[:, own], self.looks) for own in _bands(box)])


@dataclass(frozen=True)
class Overlay:
    """Each class, or kind of object, is tinted, with its edges stronger."""

    shades: PackedPixels
    plane: int
    owners: Sequence[Class | Tag | None]  # of each of the 256 shades, if it is shown
    view: Display
    keys: Sequence[Key]
    regions: tuple[PackedPixels, int, Sequence[Tag]] | None = None  # and their plane

    @classmethod
    def of(
        cls,
        values: PackedPixels,
        plane: int,
        rules: Rules,
        objects: Mapping[int, Objects],
        kinds: Mapping[int, np.ndarray],
        view: Display,
    ) -> "Overlay":
        """Objects, and the kind of each, are by class value."""
        shown = {each.value: each for each in rules.shown if each.value not in view.hidden}
        tags = [(value, tag) for value, tag in rules.kinds if value in kinds]
        shades = Shader(values, plane, objects).shaded(tags, kinds, Work(1))
        owners: list[Class | Tag | None] = list(map(shown.get, range(256)))
        for k, (value, tag) in enumerate(shaded_sorts(list(objects), tags), FIRST):
            owners[k] = (tag or shown[value]) if value in shown else None
        named: list[Class | Tag] = []
        for value, of in shown.items():
            named += [tag for own, tag in tags if own == value]
            named += [of] * (value not in kinds or not kinds[value].all())
        return cls(shades, plane, owners, view, [Key(each.name, [each.colour]) for each in named])

    def with_regions(self, stack: PackedPixels | None, plane: int, rules: Rules) -> "Overlay":
        if not stack:
            return self
        tags = [
            each for each in rules.measuring.regions if stack.of_planes(plane).counts[each.value]
        ]
        keys = [*self.keys, *(Key(each.name, [each.colour], is_line=True) for each in tags)]
        return replace(self, keys=keys, regions=(stack, plane, tags))

    def over(self, colours: np.ndarray, level: int, box: Box) -> np.ndarray:
        shades, tint = reduced_classes(self.shades, self.plane, level, box), self.view.opacity / 100
        strengths = np.array([0 if self.view.as_edges else tint, min(3 * tint, 1)], np.float32)
        is_shown = np.array([each is not None for each in self.owners])
        weights = is_shown[:, None] * strengths  # by shade, and inside or on an edge
        table = np.array([rgb_of(each.colour if each else "#000000") for each in self.owners], "u1")
        weights = weights.reshape(-1, 1).repeat(3, 1)
        keeps, adds = 1 - weights, table.repeat(2, 0) * weights
        sorts, mixed = 2 * shades.astype(np.uint16) + edges(shades), np.empty_like(colours)
        for own in _bands(box):
            mixed[own] = colours[own] * keeps.take(sorts[own], 0) + adds.take(sorts[own], 0)
        if self.regions:
            stack, plane, tags = self.regions
            values = reduced_classes(stack, plane, level, box)
            lines = edges(values) | edges(edges(values))
            for each in tags:
                mixed[lines & (values == each.value)] = rgb_of(each.colour)
        return mixed


def _bands(box: Box) -> list[slice]:
    """Of its rows, so few that their floats stay in the processor's cache."""
    rows, step = box.shape[0], max(BAND // max(box.shape[1], 1), 1)
    return [slice(top, top + step) for top in range(0, rows or 1, step)]


def figure_of(image: Image, picture: Picture, overlay: Overlay, work: Work) -> Pillow.Image:
    """A whole plane, with a scale bar and a legend."""
    level, box = picture.whole(LARGEST)
    colours = overlay.over(picture.colours(level, box, work), level, box)
    zoom = -(-SMALLEST // max(box.shape))
    enlarged = colours.repeat(zoom, 0).repeat(zoom, 1) if zoom > 1 else colours
    keys = [*overlay.keys, *picture.keys]
    return captioned(enlarged, zoom / 2**level, image.metadata.pixel_size, keys)


def channel_keys(image: Image, looks: Sequence[Look]) -> list[Key]:
    if image.channels == 1 or image.metadata.is_rgb:
        return []
    return [Key(image.channel_titles[k.channel], [k.colour]) for k in looks if k.is_shown]


def agreement_picture(
    true: PackedPixels, found: PackedPixels, plane: int, value: int
) -> np.ndarray:
    """One class: the truth in yellow and the result in blue, so white where both are."""
    level = level_within((true.shape[2], true.shape[3]), 1024)
    box = Box.of(shape_at(true.shape, level))
    is_true, is_found = (
        reduced_classes(each, plane, level, box) == value for each in (true, found)
    )
    colours = np.array([(110, 110, 110), (255, 214, 0), (30, 90, 255), (255, 255, 255)], np.uint8)
    return np.asarray(colours[is_true + 2 * is_found])


def edges(values: np.ndarray) -> np.ndarray:
    """Marks the pixels that have a neighbour of another value."""
    marks = np.zeros(values.shape, bool)
    for own, out in ((values, marks), (values.T, marks.T)):
        differs = own[1:] != own[:-1]
        out[1:] |= differs
        out[:-1] |= differs
    return marks
