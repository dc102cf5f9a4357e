"""One image's labels as they are in a file: a number for each pixel, whatever it means."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

import numpy as np

from foveate_core.errors import FoveateError
from foveate_core.files.exports.marks import legend_in
from foveate_core.files.images import open_images
from foveate_core.files.readers.pictures import palette_in
from foveate_core.project.box import Box
from foveate_core.project.classes import Class
from foveate_core.project.images import Image
from foveate_core.project.packed import CHUNK, ChunkKey, PackedPixels, Packer
from foveate_core.work import Work

COLOUR = 2**24  # added to 0xRRGGBB, so that no colour is taken for a grey
BLOCK = 8 * CHUNK
FEW_VALUES = 6  # so few are never cell ids
TRIED = 2000  # values that are looked at to see whether each is one piece
FLAT = 16  # grey levels that JPEG leaves between the neighbours in a solid area
UNNAMED = "Outlined"  # the class of outlines that have no name
MAX_VALUES = 5_000_000


class Meaning(StrEnum):
    UNLABELLED = "unlabelled"  # 0 is "no class"
    BACKGROUND = "background"  # 0 is class 1
    CELL_IDS = "cell ids"  # 0 is class 1, and all else class 2


@dataclass(frozen=True)
class Mask:
    path: Path
    numbers: PackedPixels  # (planes, 1, rows, columns)
    counts: Counter[int]  # pixels of each number
    firm: Counter[int]  # of these, the ones that are no part of a soft or damaged edge
    single: float = 1.0  # the share of the numbers that form one connected piece
    is_colour: bool = False
    legend: Mapping[int, Class] = field(default_factory=dict)  # where the file names its classes
    zero: Meaning | None = None  # where the file says what 0 means
    palette: Sequence[int] = ()  # each index's colour, as a number
    is_ours: bool = False
    is_drawn: bool = False  # from outlines

    @classmethod
    def read(cls, path: Path, work: Work) -> "Mask":
        image = _only_image(path)
        packer = Packer(PackedPixels((image.planes, 1, *image.shape), np.dtype(np.uint32)))
        whole, counts, firm = Box.of(image.shape), Counter[int](), Counter[int]()
        pieces: list[bool] = []
        is_colour = False
        for plane in range(image.planes):
            for block in whole.tiles(BLOCK, BLOCK):
                work.check()
                wider = block.grown(1).clipped(whole)
                inner = block.within(wider).slices
                values = image.pixels.read(plane, wider)
                numbers = _numbers(values, path)
                is_colour |= len(values) == 3 and bool(numbers.max() >= COLOUR)
                distinct, indices = _distinct(numbers)
                is_firm = (
                    _is_flat(values)
                    if is_jpeg(path)
                    else _is_firm(rgb(distinct).sum(1, np.int32)[indices])
                )[inner]
                for total, own in ((counts, indices[inner]), (firm, indices[inner][is_firm])):
                    found = np.bincount(own.ravel(), minlength=len(distinct)).tolist()
                    total.update({v: n for v, n in zip(distinct.tolist(), found, strict=True) if n})
                if len(counts) > MAX_VALUES:
                    raise _no_mask(path, f"has over {MAX_VALUES:,} values")
                if len(distinct) > FEW_VALUES and len(pieces) < TRIED:
                    pieces += _are_single(indices)
                packer.add(plane, block, numbers[None, *inner])
        mask = cls(path, packer.packed, counts, firm, float(np.mean(pieces or [True])), is_colour)
        if (legend := legend_in(path)) is None:
            colours = palette_in(path)
            return (
                mask
                if colours is None
                else replace(mask, palette=_numbers(colours.T[:, None], path)[0].tolist())
            )
        named = {each.value: each for each in legend}
        return replace(mask, legend=named, zero=Meaning.UNLABELLED, is_ours=True)

    @classmethod
    def named(
        cls, path: Path, numbers: PackedPixels, legend: Mapping[int, Class], zero: Meaning | None
    ) -> "Mask":
        """From bytes that `legend` explains."""
        totals = numbers.counts
        counts = Counter({int(value): int(totals[value]) for value in np.flatnonzero(totals)})
        return cls(path, numbers, counts, counts, legend=legend, zero=zero)

    def with_numbers(self, new: Mapping[int, int]) -> "Mask":
        counts, firm = Counter[int](), Counter[int]()
        for old in self.counts:
            counts[new[old]] += self.counts[old]
            firm[new[old]] += self.firm[old]
        return replace(
            self, numbers=self.labels(new, np.uint32), counts=counts, firm=firm, palette=()
        )

    def labels(self, classes: Mapping[int, int], kind: type = np.uint8) -> PackedPixels:
        """Given the class value of each number."""
        numbers, known = self.numbers, np.array(sorted(self.counts))
        table: np.ndarray = np.array([classes[number] for number in known.tolist()], kind)
        blank = PackedPixels(numbers.shape, np.dtype(kind))
        cells = list(numbers.cells(Box.of(numbers.shape)))
        empty = {
            shape: blank.deflate(np.full((1, *shape), classes.get(0, 0), kind))
            for shape in {cell.shape for cell in cells}
        }
        chunks: dict[ChunkKey, bytes] = {}
        for plane in range(numbers.shape[0]):
            for cell in cells:
                key = plane, cell.top, cell.left
                chunks[key] = empty[cell.shape]
                if key in numbers.chunks:
                    indices = np.searchsorted(known, numbers.read(plane, cell))
                    chunks[key] = blank.deflate(table[indices])
        return blank.changed(chunks)


def is_jpeg(path: Path) -> bool:
    return path.suffix.lower() in (".jpg", ".jpeg")


def rgb(numbers: np.ndarray) -> np.ndarray:
    """(numbers, 3)"""
    column = numbers.astype(np.int64)[:, None]
    return np.where(column >= COLOUR, column >> [16, 8, 0] & 255, column)


def _no_mask(path: Path, cause: str) -> FoveateError:
    return FoveateError(
        f'"{path}" {cause}, so it is not a label image. '
        "Save it with one colour, or one whole number from 0, for each class."
    )


def _only_image(path: Path) -> Image:
    image, *others = open_images([path], as_mask=True)
    if others:
        raise _no_mask(path, f"holds {1 + len(others)} images")
    if image.channels > 1 and not image.metadata.is_rgb:
        raise _no_mask(path, f"has {image.channels} channels")
    return image


def _numbers(values: np.ndarray, path: Path) -> np.ndarray:
    """From (1 or 3, rows, columns) to (rows, columns). NaN, like 0, is no value."""
    if values.dtype.kind == "f":
        values = np.nan_to_num(values, posinf=-1, neginf=-1)
    if values.min() < 0 or (values.dtype.kind == "f" and (values % 1).any()):
        raise _no_mask(path, "has negative or fractional values")
    if int(values.max()) >= 2**32:
        raise _no_mask(path, "has values of over 4 billion")
    if (values == values[0]).all():
        return values[0].astype(np.uint32)
    red, green, blue = (values >> 8 if values.dtype == np.uint16 else values).astype(np.uint32)
    is_grey = (red == green) & (green == blue)
    return np.where(is_grey, red, COLOUR + (red << 16) + (green << 8) + blue)


def _distinct(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct numbers, and each pixel's index among them."""
    changes = numbers[:, 1:][numbers[:, 1:] != numbers[:, :-1]]  # far fewer to sort
    values = np.union1d(changes, numbers[:, 0])
    return values, np.searchsorted(values, numbers).astype(np.min_scalar_type(len(values)))


def _are_single(indices: np.ndarray) -> list[bool]:
    from scipy.ndimage import find_objects, label  # slow to import

    boxes = enumerate(find_objects(indices)[:TRIED], 1)
    return [label(indices[box] == k, np.ones((3, 3)))[1] == 1 for k, box in boxes]


def _is_flat(values: np.ndarray) -> np.ndarray:
    from scipy.ndimage import morphological_gradient  # slow to import

    return np.asarray(morphological_gradient(values, (1, 3, 3)).max(0) <= FLAT)


def _is_firm(shades: np.ndarray) -> np.ndarray:
    """A soft edge lies between a darker and a brighter neighbour, which a thin stroke does not."""
    padded = np.pad(shades, 1, "edge")
    darker, brighter = np.zeros((2, *shades.shape), bool)
    for y, x in np.ndindex(3, 3):
        neighbour = padded[y : y + shades.shape[0], x : x + shades.shape[1]]
        darker |= neighbour < shades
        brighter |= neighbour > shades
    return ~(darker & brighter)
