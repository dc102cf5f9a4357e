"""Label images: their values, and what those mean."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path

import numpy as np

from foveate_core.errors import FoveateError
from foveate_core.files.exports import is_segmentation
from foveate_core.files.images import read_image
from foveate_core.project.classes import MAX_CLASSES
from foveate_core.project.pixels import ArrayPixels, PackedPixels

COLOUR = 2**24  # added to 0xRRGGBB, so that no colour is taken for a grey
MIN_SOFT_VALUES = 4  # fewer in-between values than this may well be thin classes
MIN_SOLID_PIXELS = 16
JPEG_NOISE = 24  # grey levels


class Meaning(StrEnum):
    UNLABELLED = "unlabelled"  # 0 is "no class"
    BACKGROUND = "background"  # 0 is class 1
    CELL_IDS = "cell ids"  # 0 is class 1, and all else class 2


@dataclass(frozen=True)
class Mask:
    path: Path
    values: np.ndarray  # the distinct ones, rising
    indices: PackedPixels  # (planes, 1, rows, columns) into `values`
    counts: np.ndarray  # pixels of each value
    firm: np.ndarray  # of these, the ones that are no part of a soft or damaged edge
    single: int  # how many values form one connected piece; only counted among many values
    is_colour: bool

    @classmethod
    def read(cls, path: Path) -> "Mask":
        image = read_image(path, as_mask=True)
        planes = np.stack([image.pixels.read(plane) for plane in range(image.planes)])
        if image.channels > 1 and not image.metadata.is_rgb:
            raise FoveateError(
                f'"{path}" has {image.channels} channels, so it is not a label image. '
                "Labels have one value or colour for each class."
            )
        planes = _whole_numbers(planes, path)
        is_colour = bool((planes != planes[:, :1]).any())
        numbers = _packed_colours(planes) if is_colour else planes[:, 0]
        values, indices = _distinct(numbers)
        counts = np.bincount(indices.ravel(), minlength=len(values))
        shades = _rgb(values).sum(1, np.int32)[indices]
        firm = np.bincount(indices[_is_firm(shades, _is_jpeg(path))], minlength=len(values))
        single = _single_pieces(indices) if len(values) > 2 + MIN_SOFT_VALUES else len(values)
        packed = PackedPixels.pack(ArrayPixels(indices[:, None]))
        return cls(path, values, packed, counts, firm, single, is_colour)

    def labels(self, classes: dict[int, int]) -> np.ndarray:
        """(planes, 1, rows, columns) class values, given the class of each mask value."""
        table = np.array([classes[value] for value in self.values.tolist()], np.uint8)
        return np.stack([table[self.indices.read(k)] for k in range(self.indices.shape[0])])


@dataclass(frozen=True)
class MaskSet:
    """What values mean is decided for all masks together, as one may lack a class."""

    masks: Sequence[Mask]

    @cached_property
    def counts(self) -> Counter[int]:
        return self._total("counts")

    @cached_property
    def has_cell_ids(self) -> bool:
        single, total = (
            sum(each) for each in zip(*((m.single, len(m.values)) for m in self.masks), strict=True)
        )
        return len(self.counts) > MAX_CLASSES and single >= 0.9 * total

    @cached_property
    def solid(self) -> dict[int, int]:
        """For each value, the one it stands for: soft and JPEG-damaged edges go to the nearest."""
        values, firm = np.array(sorted(self.counts)), self._total("firm")
        unchanged = {value: value for value in self.counts}
        is_picture = all(m.is_colour or m.values[-1] <= 255 for m in self.masks)
        if not is_picture or values[-1] <= MAX_CLASSES or self.has_cell_ids:
            return unchanged
        is_jpeg = any(_is_jpeg(mask.path) for mask in self.masks)
        solid = [
            value
            for value, count in self.counts.most_common()
            if firm[value] >= count / 2 or value in (0, 255)
        ]
        if len(values) - len(solid) < MIN_SOFT_VALUES and not is_jpeg:
            return unchanged
        kept: list[int] = []
        for value in solid:  # the peak of a blurred speck is firm too, and so is a rounding error
            is_apart = not kept or _distances([value], kept).min() > (JPEG_NOISE if is_jpeg else 2)
            if is_apart and (firm[value] >= MIN_SOLID_PIXELS or value in (0, 255)):
                kept.append(value)
        if len(kept) < 2:
            return unchanged
        nearest = np.array(kept)[_distances(values, kept).argmin(1)]
        return dict(zip(values.tolist(), nearest.tolist(), strict=True))

    @property
    def values(self) -> list[int]:
        return sorted(set(self.solid.values()))

    def evident_meaning(self) -> Meaning | None:
        if self.values == [0] or all(is_segmentation(mask.path) for mask in self.masks):
            return Meaning.UNLABELLED
        if len(self.values) == 2 and self.values[0] == 0:
            return Meaning.BACKGROUND
        return Meaning.CELL_IDS if self.has_cell_ids else None

    def classes(self, meaning: Meaning) -> dict[int, int]:
        """The class value for each of `values`."""
        others = [value for value in self.values if value]
        if meaning is Meaning.CELL_IDS:
            return {value: 2 if value else 1 for value in self.values}
        first = 2 if meaning is Meaning.BACKGROUND else 1
        if (needed := len(others) + first - 1) > MAX_CLASSES:
            raise FoveateError(
                f'The label files, such as "{self.masks[0].path}", hold {needed:,} classes, and '
                f"the limit is {MAX_CLASSES}. Merge some, or import them as cell ids if each "
                "value is one cell."
            )
        if meaning is Meaning.UNLABELLED and self.values[-1] <= MAX_CLASSES:
            return {value: value for value in self.values}
        numbered = {0: first - 1} | {value: first + k for k, value in enumerate(others)}
        return {value: numbered[value] for value in self.values}

    def describe(self, values: Sequence[int]) -> str:
        has_colours = any(mask.is_colour for mask in self.masks)
        ends = values if len(values) < 3 else (values[0], values[-1])
        words = [f"#{v - COLOUR:06x}" if has_colours and v >= COLOUR else str(v) for v in ends]
        return (", " if len(values) < 3 else " to ").join(words)

    def share(self, values: Sequence[int]) -> float:
        """Of all pixels, those that stand for one of `values`."""
        wanted = set(values)
        own = sum(count for value, count in self.counts.items() if self.solid[value] in wanted)
        return own / self.counts.total()

    def _total(self, field: str) -> Counter[int]:
        total: Counter[int] = Counter()
        for mask in self.masks:
            total.update(
                dict(zip(mask.values.tolist(), getattr(mask, field).tolist(), strict=True))
            )
        return total


def _whole_numbers(values: np.ndarray, path: Path) -> np.ndarray:
    """NaN, like 0, is no value."""
    values = np.nan_to_num(values, posinf=-1, neginf=-1) if values.dtype.kind == "f" else values
    if values.min() < 0 or (values.dtype.kind == "f" and (values % 1).any()):
        raise FoveateError(
            f'"{path}" has negative or fractional values, so it is not a label image. '
            "Save it with one whole number from 0 for each class."
        )
    return values if values.dtype.kind == "u" else values.astype(np.int64)


def _packed_colours(planes: np.ndarray) -> np.ndarray:
    red, green, blue = (
        (planes >> 8 if planes.dtype == np.uint16 else planes).astype(np.int32).swapaxes(0, 1)
    )
    is_grey = (red == green) & (green == blue)
    return np.where(is_grey, red, COLOUR + (red << 16) + (green << 8) + blue)


def _distinct(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values, and each pixel's index among them."""
    changes = numbers[..., 1:][numbers[..., 1:] != numbers[..., :-1]]  # far fewer to sort
    values = np.union1d(changes, numbers[..., 0])
    indices = np.stack(
        [
            np.searchsorted(values, plane).astype(np.min_scalar_type(len(values)))
            for plane in numbers
        ]
    )
    return values.astype(np.int64), indices


def _single_pieces(indices: np.ndarray) -> int:
    from scipy.ndimage import find_objects, label  # slow to import

    boxes = find_objects(indices)[:2000]
    single = sum(
        label(indices[box] == k, np.ones((3, 3, 3)))[1] == 1 for k, box in enumerate(boxes, 1)
    )
    return round((int(indices.max()) + 1) * single / len(boxes))


def _is_jpeg(path: Path) -> bool:
    return path.suffix.lower() in (".jpg", ".jpeg")


def _is_firm(shades: np.ndarray, is_noisy: bool) -> np.ndarray:
    """A soft edge lies between a darker and a brighter neighbour, which a thin stroke does not.
    JPEG's noise is any difference from the neighbours."""
    padded = np.pad(shades, ((0, 0), (1, 1), (1, 1)), "edge")
    darker, brighter = np.zeros((2, *shades.shape), bool)
    for y, x in np.ndindex(3, 3):
        neighbour = padded[:, y : y + shades.shape[1], x : x + shades.shape[2]]
        darker |= neighbour < shades
        brighter |= neighbour > shades
    return ~(darker | brighter) if is_noisy else ~(darker & brighter)


def _rgb(values: Sequence[int] | np.ndarray) -> np.ndarray:
    """(values, 3)"""
    column = np.array(values)[:, None]
    return np.where(column >= COLOUR, column >> [16, 8, 0] & 255, column)


def _distances(values: Sequence[int] | np.ndarray, others: Sequence[int]) -> np.ndarray:
    """(values, others): the largest difference in red, green or blue."""
    return np.abs(_rgb(values)[:, None] - _rgb(others)).max(2)
