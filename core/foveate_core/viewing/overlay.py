"""A plane with its classes over it, as a picture for people."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache

import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from foveate_core.cache import ArrayCache
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import Image
from foveate_core.pixels.objects import Objects
from foveate_core.pixels.packed import PackedPixels
from foveate_core.pixels.stacks import ArrayPixels, Rearranged
from foveate_core.pixels.survey import survey
from foveate_core.project.classes import Class, palette
from foveate_core.viewing.axes import scale_bar
from foveate_core.viewing.looks import Look, coloured, settled, usual_looks
from foveate_core.viewing.pyramid import Pyramid, level_within, reduced_classes, shape_at
from foveate_core.viewing.shades import shaded, shaded_classes
from foveate_core.work import Work

LARGEST, SMALLEST = 4096, 512  # the longer side of an exported overlay
TINT = 0.3
# Pillow brings only Latin letters, so names are set in the first of these that has theirs.
FONTS = ("DejaVuSans.ttf", "arial.ttf", "Arial Unicode.ttf", "msyh.ttc", "malgun.ttf")
FONTS += ("NotoSansCJK-Regular.ttc", "LiberationSans-Regular.ttf")  # type: ignore[assignment]

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


def picture(image: Image, plane: int, side: int, looks: Sequence[Look], work: Work) -> np.ndarray:
    """(rows, columns, 3) bytes, at the finest level that fits `side`. `looks` may be empty."""
    looks = looks if len(looks) == image.channels else usual_looks(image)
    shown = [look for look in looks if look.is_shown] or looks[:1]
    pixels = Rearranged.of_channels(image.pixels, [look.channel for look in shown])
    values = Pyramid(pixels, plane, ArrayCache(0)).whole(level_within(image.shape, side), work)
    own = [Look(k, look.colour, True, look.limits) for k, look in enumerate(shown)]
    sample = survey(ArrayPixels(values[None]), 0, work)
    return coloured(values, settled(own, sample, image.metadata.is_rgb))


def overlaid(
    colours: np.ndarray,
    values: PackedPixels,
    plane: int,
    classes: Sequence[Class],
    objects: Mapping[int, Objects] | None = None,
) -> np.ndarray:
    """A `picture` with each class tinted, and its edges and those between `objects` in full."""
    level = level_within((values.shape[2], values.shape[3]), max(colours.shape[:2]))
    shades = shaded(values, plane, objects or {})
    shown = reduced_classes(shades, plane, level, Box.of(colours.shape[:2]))
    own = shaded_classes(list(objects or ()))[shown]
    is_listed = np.isin(np.arange(256), [each.value for each in classes])
    strength = (is_listed[own] * np.where(edges(shown), 0.9, TINT).astype(np.float32))[..., None]
    return np.asarray(colours * (1 - strength) + palette(classes)[own] * strength).astype(np.uint8)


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


def captioned(colours: np.ndarray, image: Image, classes: Sequence[Class]) -> Pillow.Image:
    """With a scale bar and a legend below it, where they hide nothing."""
    zoom = -(-SMALLEST // max(colours.shape[:2]))
    shown = Pillow.fromarray(colours.repeat(zoom, 0).repeat(zoom, 1))
    width, em = max(shown.width, SMALLEST), max(14, shown.width // 60)
    size = image.metadata.pixel_size
    length, words = scale_bar(size.x if size else None, image.shape[1] / 5)
    bar = round(length * shown.width / image.shape[1])
    font = _font("".join(each.name for each in classes) + words, em)
    places = []
    x = em
    y = 0
    entries = [(bar, "black", words), *((em, each.colour, each.name) for each in classes)]
    for mark, _, name in entries:
        extent = mark + em // 2 + round(font.getlength(name))
        x, y = (em, y + 3 * em // 2) if x > em and x + extent > width - em else (x, y)
        places.append((x, shown.height + em + y))
        x += extent + 2 * em
    page = Pillow.new("RGB", (width, places[-1][1] + em), "white")
    page.paste(shown)
    pen = ImageDraw.Draw(page)
    for index, ((mark, colour, name), (x, y)) in enumerate(zip(entries, places, strict=True)):
        half = em // 2 if index else em // 6
        pen.rectangle((x, y - half, x + max(mark, 1) - 1, y + half), colour)
        pen.text((x + mark + em // 2, y), name, "black", font, "lm")
    return page


@cache
def _font(text: str, size: int) -> Font:
    def lacking(font: Font) -> int:
        unknown = bytes(font.getmask("\U0010fffd"))
        return sum(bytes(font.getmask(letter)) == unknown for letter in set(text) - {" "})

    found: list[Font] = []
    for name in FONTS:
        with suppress(OSError):
            found.append(ImageFont.truetype(name, size))
    return min([*found, ImageFont.load_default(size)], key=lacking)
