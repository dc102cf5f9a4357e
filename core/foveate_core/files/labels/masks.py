"""One image's labels as they are in a file: a number for each pixel, whatever it means."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

import numpy as np
from tifffile import COMPRESSION, PHOTOMETRIC, TiffFile

from foveate_core.errors import FoveateError
from foveate_core.files.exports.marks import holds_ids, is_ours, legend_in
from foveate_core.files.images import open_images
from foveate_core.files.labels.edges import COLOUR, REACH, Tally, counted, renumbered
from foveate_core.files.labels.ids import one_for_each
from foveate_core.files.readers.pictures import clear_indices, palette_in
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import Image
from foveate_core.pixels.packed import CHUNK, ChunkKey, PackedPixels, Packer, stretches
from foveate_core.pixels.stacks import Rearranged
from foveate_core.project.classes import Class
from foveate_core.work import Work

BLOCK = 8 * CHUNK
FEW_VALUES = 6  # so few are never cell ids
TRIED = 2000  # values that are looked at to see whether each is one piece
UNNAMED = "Outlined"  # the class of outlines that have no name
MAX_VALUES = 5_000_000


class Meaning(StrEnum):
    UNLABELLED = "unlabelled"  # 0 is "no class"
    BACKGROUND = "background"  # 0 is class 1
    CELL_IDS = "cell ids"  # 0 is class 1, and each other value an object of class 2


@dataclass(frozen=True)
class Mask:
    path: Path
    numbers: PackedPixels  # (planes, 1, rows, columns)
    counts: Counter[int]  # pixels of each number
    tally: Tally | None = None  # if it is a picture, whose edges may be soft
    single: float = 1.0  # the share of the numbers that form one connected piece
    is_colour: bool = False
    legend: Mapping[int, Class] = field(default_factory=dict)  # where the file names its classes
    zero: Meaning | None = None  # where the file says what 0 means
    palette: Sequence[int] = ()  # each index's colour, as a number
    is_ours: bool = False
    is_drawn: bool = False  # from outlines
    planes: Sequence[int] = ()  # if it says nothing of the others
    ids: PackedPixels | None = None  # uint32: its objects, unless `numbers` are their ids
    has_ids_apart: bool = False  # they come from another file, and may be labelled only in part
    cells: frozenset[int] = frozenset()  # the numbers whose objects are evidently to be counted

    @classmethod
    def read(cls, path: Path, work: Work, planes: int = 1) -> "Mask":
        """`planes` is what its image has."""
        image = _only_image(path, planes)
        kind = np.uint8 if image.pixels.dtype == np.uint8 and image.channels == 1 else np.uint32
        packer = Packer(PackedPixels.blank(image.planes, image.shape, kind))
        whole, counts, tally = Box.of(image.shape), Counter[int](), Tally.total([])
        pieces: list[bool] = []
        is_colour = False
        for plane in range(image.planes):
            for block in whole.tiles(BLOCK, BLOCK):
                work.check()
                wider = block.grown(REACH).clipped(whole)
                inner = block.within(wider).slices
                values = image.pixels.read(plane, wider)
                numbers = _numbers(values, path)
                is_colour |= len(values) == 3 and bool(numbers.max() >= COLOUR)
                distinct, indices = _distinct(numbers)
                counts.update(counted(distinct, indices[inner]))
                if is_colour or distinct[-1] <= 255:
                    for total, own in zip(tally, Tally.of(distinct, indices, inner), strict=True):
                        total.update(own)
                if len(counts) > MAX_VALUES:
                    raise _no_mask(path, f"has over {MAX_VALUES:,} values")
                if len(distinct) > FEW_VALUES and len(pieces) < TRIED:
                    pieces += _are_single(indices)
                packer.add(plane, block, numbers[None, *inner])
        mask = cls(path, packer.packed, counts, tally, float(np.mean(pieces or [True])), is_colour)
        if not is_ours(path):
            return mask._with_palette()
        if holds_ids(path):
            return replace(mask, zero=Meaning.CELL_IDS, is_ours=True)
        if (legend := legend_in(path)) is None:
            return mask._with_palette()
        named = {each.value: each for each in legend}
        return replace(mask, legend=named, zero=Meaning.UNLABELLED, is_ours=True)

    @classmethod
    def named(
        cls, path: Path, numbers: PackedPixels, legend: Mapping[int, Class], zero: Meaning | None
    ) -> "Mask":
        """From bytes that `legend` explains."""
        totals = numbers.counts
        counts = Counter({int(value): int(totals[value]) for value in np.flatnonzero(totals)})
        return cls(path, numbers, counts, legend=legend, zero=zero)

    @property
    def is_jpeg(self) -> bool:
        with suppress(Exception), TiffFile(self.path) as tiff:
            return tiff.pages.first.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG)
        return self.path.suffix.lower() in (".jpg", ".jpeg", ".jfif")

    def objects(self, image: Image, solid: Mapping[int, int] | None = None) -> PackedPixels:
        """Its ids, or else its numbers as ids. `solid` mends soft edges."""
        if self.ids:
            return self.ids
        ids = self.labels(solid or {number: number for number in self.counts}, np.uint32)
        return ids if self.is_ours else one_for_each(ids, image)

    def widened(self) -> PackedPixels:
        """Its numbers, in chunks that can lie beside those of any other mask."""
        return self.labels({number: number for number in self.counts}, np.uint32)

    def placed(self, move: Callable[[PackedPixels], PackedPixels]) -> "Mask":
        return replace(self, numbers=move(self.numbers), ids=self.ids and move(self.ids))

    def with_numbers(self, new: Mapping[int, int]) -> "Mask":
        return replace(
            self,
            numbers=self.labels(new, np.uint32),
            counts=renumbered(self.counts, new),
            tally=self.tally and self.tally.renumbered(new),
            palette=(),
        )

    def by_colour(self) -> "Mask":
        if not self.palette:
            return self
        return replace(self.with_numbers(dict(enumerate(self.palette))), is_colour=True)

    def _with_palette(self) -> "Mask":
        """Indices are the classes, unless a program has put the background at another than 0."""
        if (colours := _palette(self.path)) is None:
            return self
        palette = _numbers(colours.T[:, None], self.path)[0].tolist()
        clear = clear_indices(self.path) & self.counts.keys()
        if clear - {0}:
            palette = [0 if k in clear else each or 1 for k, each in enumerate(palette)]
        ((commonest, _),) = self.counts.most_common(1)
        is_inverted = commonest == palette[0] == 255  # as ImageJ may show a mask
        has_moved = len(self.counts) == 2 and commonest and not (palette[commonest] or is_inverted)
        mask = replace(self, palette=palette)
        return mask.by_colour() if 0 in self.counts and (clear - {0} or has_moved) else mask

    def labels(self, classes: Mapping[int, int], kind: type = np.uint8) -> PackedPixels:
        """Given the class value of each number."""
        numbers, known = self.numbers, np.array(sorted(self.counts))
        table: np.ndarray = np.array([classes[number] for number in known.tolist()], kind)
        if table.dtype == numbers.dtype and np.array_equal(table, known):
            return numbers
        blank = PackedPixels.blank(numbers.shape[0], Box.of(numbers.shape).shape, kind)
        cells = list(numbers.cells(Box.of(numbers.shape)))
        empty = {
            shape: blank.deflate(np.full((1, *shape), classes.get(0, 0), kind))
            for shape in {cell.shape for cell in cells}
        }
        chunks: dict[ChunkKey, bytes] = {}
        for plane in self.planes or range(numbers.shape[0]):
            for cell in cells:
                key = plane, cell.top, cell.left
                chunks[key] = empty[cell.shape]
                if key in numbers.chunks:
                    own, lengths = stretches(numbers.read(plane, cell))
                    values = table[np.searchsorted(known, own)].repeat(lengths)
                    chunks[key] = blank.deflate(values.reshape(1, *cell.shape))
        return blank.changed(chunks)


def _no_mask(path: Path, cause: str) -> FoveateError:
    return FoveateError(
        f'"{path}" {cause}, so it is not a label image. '
        "Save it with one colour, or one whole number from 0, for each class."
    )


def _only_image(path: Path, planes: int) -> Image:
    image, *others = open_images([path], as_mask=True)
    if others:
        raise _no_mask(path, f"holds {1 + len(others)} images")
    if image.channels == 1 or image.metadata.is_rgb:
        return image
    if image.planes * image.channels != planes:
        raise _no_mask(path, f"has {image.channels} channels")
    # Scripts and ImageJ often call a stack's planes channels.
    return Image(image.name, Rearranged(image.pixels, np.arange(planes)[:, None]))


def _palette(path: Path) -> np.ndarray | None:
    """(n, 3) bytes. In ImageJ and OME files it only colours the display, unless it was made up
    for the picture by ImageJ's "8-bit Color"."""
    with suppress(Exception), TiffFile(path) as tiff:
        page, is_made_up = tiff.pages.first, (tiff.imagej_metadata or {}).get("8bitcolor")
        is_picture = is_made_up or not (tiff.is_imagej or tiff.is_ome)
        colours = page.colormap if page.photometric == PHOTOMETRIC.PALETTE else None
        if colours is None or not is_picture or page.bitspersample > 8:
            return None
        return (colours.T >> (8 if colours.max() > 255 else 0)).astype(np.uint8)
    return palette_in(path)


def _numbers(values: np.ndarray, path: Path) -> np.ndarray:
    """From (1 or 3, rows, columns) to (rows, columns). NaN, like 0, is no value."""
    values = np.ascontiguousarray(values)
    if values.dtype.kind == "f":
        values = np.nan_to_num(values, posinf=-1, neginf=-1)
    if values.min() < 0 or (values.dtype.kind == "f" and (values % 1).any()):
        raise _no_mask(path, "has negative or fractional values")
    if int(values.max()) >= 2**32:
        raise _no_mask(path, "has values of over 4 billion")
    if (values[1:] == values[0]).all():
        return values[0].astype(np.uint8 if values.dtype == np.uint8 else np.uint32)
    red, green, blue = values >> 8 if values.dtype == np.uint16 else values
    numbers = red.astype(np.uint32)
    for channel in green, blue:  # in place, as fresh memory would take most of the time
        numbers <<= 8
        np.add(numbers, channel, out=numbers, dtype=np.uint32, casting="unsafe")
    numbers += COLOUR
    np.copyto(numbers, red, "unsafe", (red == green) & (green == blue))
    return numbers


def _distinct(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct numbers, and each pixel's index among them."""
    own, lengths = stretches(numbers)  # far fewer to sort
    values = np.unique(own)
    indices = np.searchsorted(values, own).astype(np.min_scalar_type(len(values)))
    return values, indices.repeat(lengths).reshape(numbers.shape)


def _are_single(indices: np.ndarray) -> list[bool]:
    from scipy.ndimage import find_objects, label  # slow to import

    boxes = enumerate(find_objects(indices)[:TRIED], 1)
    return [label(indices[box] == k, np.ones((3, 3)))[1] == 1 for k, box in boxes]
