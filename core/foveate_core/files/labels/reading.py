"""Reading the label files of one image, whatever their kind."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from importlib import import_module
from itertools import takewhile
from pathlib import Path

import numpy as np

from foveate_core.errors import FoveateError
from foveate_core.files.exports.marks import is_ours, legend_in
from foveate_core.files.finding import IMAGES
from foveate_core.files.labels.figures import Extent, mask_of
from foveate_core.files.labels.masks import Mask, Meaning
from foveate_core.files.labels.meanings import MaskSet, check_class_count
from foveate_core.files.names import plane_ending
from foveate_core.files.readers.pictures import UPRIGHT, exif_turn, turned
from foveate_core.files.readers.scene import blaming
from foveate_core.pixels.images import Image
from foveate_core.pixels.packed import ChunkKey, PackedPixels
from foveate_core.pixels.stacks import ArrayPixels
from foveate_core.project.classes import Class
from foveate_core.project.sets import LabelledImage
from foveate_core.work import Work

OUTLINES = {".roi": "imagej", ".zip": "imagej", ".geojson": "qupath", ".json": "qupath"}
OUTLINES |= {".labeling": "labkit"}
LABEL_FILES = (*IMAGES, *OUTLINES)
FORMS = ".tif .png .geojson .zip"


def by_form(paths: Iterable[Path]) -> list[list[Path]]:
    """An export holds the same labels in several forms. Others' files come first, then the best."""

    def rank(path: Path) -> tuple[bool, bool, bool, int]:
        if not is_ours(path):
            return False, False, False, 0
        is_result = path.stem.endswith("_segmentation")
        return True, is_result, legend_in(path) is None, FORMS.find(path.suffix)

    groups = defaultdict[tuple[bool, bool, bool, int], list[Path]](list)
    for path in paths:
        if not ((own := rank(path))[0] and path.stem.endswith(("_overlay", "_probabilities"))):
            groups[own].append(path)
    return [groups[each] for each in sorted(groups)]


def read_labels(
    files: Mapping[str, Path], image: LabelledImage, work: Work, shown: int | None = None
) -> Mask:
    """`files` has one file for each named class or plane, or a single one with no name.

    If that is for one plane of a stack and does not say which, it goes on the one that is `shown`.
    """
    planes = {plane_ending(image.image, k) or "t001_z001": k for k in range(image.image.planes)}
    if "" not in files and files.keys() <= planes.keys():
        return _stacked({planes[name]: path for name, path in files.items()}, image, work)
    masks = {name: _fitting(path, image, work, shown) for name, path in files.items()}
    if "" in masks:
        return masks[""]
    check_class_count(len(masks), first := next(iter(masks.values())))
    legend = {value: Class(value, name, "") for value, name in enumerate(masks, 1)}
    parts = []
    for value, mask in enumerate(masks.values(), 1):
        solid = MaskSet([mask]).solid
        parts.append(mask.labels({number: value * (solid[number] > 0) for number in solid}))
    stack = PackedPixels.blank(image.image.planes, image.image.shape)
    for part in sorted(parts, key=lambda each: -each.counts[0]):  # the smaller class wins
        stack = stack.over(part)
    zero = Meaning.UNLABELLED if all(is_ours(path) for path in files.values()) else None
    return Mask.named(first.path, stack, legend, zero)


def _stacked(files: Mapping[int, Path], image: LabelledImage, work: Work) -> Mask:
    """From files for some planes, named as Foveate writes PNGs."""
    one = replace(
        image,
        stored=Image(image.image.name, PackedPixels.blank(1, image.image.shape)),
        correction=None,
    )
    masks = MaskSet.of([_fitting(path, one, work) for path in files.values()])
    first, chunks = masks.masks[0], dict[ChunkKey, bytes]()
    for plane, mask in zip(files, masks.masks, strict=True):
        chunks |= mask.numbers.moved([plane], image.image.planes).chunks
    numbers = replace(first.numbers, shape=image.labels.shape, chunks=chunks)
    return replace(
        first, numbers=numbers, counts=masks.counts, tally=masks.tally, planes=list(files)
    )


def _fitting(path: Path, image: LabelledImage, work: Work, plane: int | None = None) -> Mask:
    """ImageJ and the tools built on it ignore a JPEG's orientation, so their labels are turned."""
    shown, paths = image.image, image.source.paths
    turn = exif_turn(Path(paths[0])) if paths and not is_ours(path) else UPRIGHT
    stored = shown.shape[::-1] if turn[0] else shown.shape
    if reader := OUTLINES.get(path.suffix.lower()):
        channels = 1 if shown.metadata.is_rgb else shown.channels
        extent = Extent(shown.metadata.frames, shown.slices, channels, stored, plane)
        zero = Meaning.UNLABELLED if reader == "labkit" or is_ours(path) else None
        with blaming(path):
            figures = import_module(f"{__package__}.{reader}").figures(path, extent)
            mask = mask_of(
                path, takewhile(lambda _: not work.is_cancelled(), figures), extent, zero
            )
        work.check()
        if plane is not None and len(drawn_on := {key[0] for key in mask.numbers.chunks}) == 1:
            mask = replace(mask, planes=list(drawn_on))
    else:
        mask = Mask.read(path, work)
        if mask.numbers.shape[2:] != stored:
            turn = UPRIGHT
        elif turn != UPRIGHT and stored == shown.shape and not _is_from_imagej(path):
            raise FoveateError(
                f'"{shown.name}" is turned for showing, and "{path}" does not say whether it was '
                "drawn before or after turning. Save the image as a TIFF from the program in "
                "which you drew the labels, and use that."
            )
    if turn != UPRIGHT:
        numbers = np.ascontiguousarray(turned(mask.numbers.read(0), turn))
        mask = replace(mask, numbers=PackedPixels.pack(ArrayPixels(numbers[None])))
    if plane is not None and mask.numbers.shape[0] == 1:
        mask = replace(mask, numbers=mask.numbers.moved([plane], shown.planes), planes=[plane])
    if mask.numbers.shape != (wanted := (shown.planes, 1, *shown.shape)):
        raise FoveateError(
            f'The labels "{path}" are {_size(mask.numbers.shape)}, but their image '
            f'"{shown.name}" is {_size(wanted)}. '
            "Export the labels at the size of the image."
        )
    return mask


def _is_from_imagej(path: Path) -> bool:
    with path.open("rb") as stream:
        return b"ImageJ=" in stream.read(2048)


def _size(shape: tuple[int, ...]) -> str:
    planes, _, rows, columns = shape
    return f"{columns} × {rows} pixels" + (f" in {planes} planes" if planes > 1 else "")
