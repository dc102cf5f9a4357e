"""Reading the label files of one image, whatever their kind."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from foveate_core.errors import FoveateError
from foveate_core.files.exports.marks import is_ours
from foveate_core.files.exports.outlines import fiji_channels, is_unturned
from foveate_core.files.formats import IMAGES
from foveate_core.files.labels import labkit, qupath
from foveate_core.files.labels.figures import Extent, Figure, mask_of
from foveate_core.files.labels.ids import beneath, crowded
from foveate_core.files.labels.masks import Mask, Meaning
from foveate_core.files.labels.meanings import MaskSet, check_class_count
from foveate_core.files.labels.turning import Turn, turn_of, turned_stack, unturned_shape
from foveate_core.files.names import plane_ending, readable
from foveate_core.files.readers.pictures import UPRIGHT
from foveate_core.files.readers.scene import blaming
from foveate_core.files.text import tidied
from foveate_core.pixels.images import Image, Metadata
from foveate_core.pixels.packed import ChunkKey, PackedPixels
from foveate_core.project.classes import Class
from foveate_core.project.sets import LabelledImage
from foveate_core.work import Work

OUTLINES = (".roi", ".zip", *qupath.SUFFIXES, ".gz", ".labeling")
# Found in folders too, so that they are refused for what they are. The first that fits holds.
_REFUSALS = {
    "_seg.npy": "Cellpose's _seg.npy is a Python pickle, which is not safe to open. In Cellpose, "
    "use File ▸ Save masks as PNG/tif, and import the _cp_masks file.",
    ".npy": "it is a NumPy array. Save the labels as a TIFF.",
    ".qpdata": "it is QuPath's own data. In QuPath, use File ▸ Export objects as GeoJSON.",
    "json.gz": "",
    ".gz": "it is compressed, and not named as GeoJSON. Unpack it, or save the labels as a TIFF.",
}
NO_IMAGES = (*OUTLINES, ".npy", ".qpdata")
LABEL_FILES = (*IMAGES, *NO_IMAGES)
OF_IDS = "/"  # with which no class that is named in a file's name begins


class Stretch(NamedTuple):
    """One of the equal runs of planes that an image is divided into, which has files of its own."""

    number: int
    of: int

    def key(self, name: str) -> str:
        """For its file of a class, or of all classes if that has no name."""
        return f"{self.number}/{self.of}/{name}"

    @classmethod
    def among(cls, files: Mapping[str, Path]) -> "dict[Stretch, dict[str, Path]]":
        parts: dict[Stretch, dict[str, Path]] = {}
        for key, path in files.items():
            if found := re.fullmatch(r"(\d+)/(\d+)/(.*)", key):
                parts.setdefault(cls(int(found[1]), int(found[2])), {})[found[3]] = path
        return parts


def refusal(path: Path) -> str:
    """Why a file of this name's form is not read; empty if it is."""
    return next((why for end, why in _REFUSALS.items() if path.name.lower().endswith(end)), "")


def read_labels(
    files: Mapping[str, Path],
    image: LabelledImage,
    work: Work,
    shown: int | None = None,
    are_places: bool = False,
) -> Mask:
    """`files` has one file for each named class or plane, or a single one with no name. Files of
    ids that go with them have the same names after `OF_IDS`.

    If one is for one plane of a stack and does not say which, it goes on the one that is `shown`.
    With `are_places`, only a file's regions are read, and not its cells, lines or points.
    """
    of_ids = {n.removeprefix(OF_IDS): path for n, path in files.items() if n.startswith(OF_IDS)}
    mask = _read(
        {n: p for n, p in files.items() if not n.startswith(OF_IDS)}, image, work, shown, are_places
    )
    if not of_ids:
        return mask
    ids = _read(of_ids, image, work, shown).objects(image.image)
    cells = crowded(mask.numbers, ids) if mask.legend else ()
    return replace(mask, ids=ids, has_ids_apart=True, cells=mask.cells.union(cells))


def _read(
    files: Mapping[str, Path],
    image: LabelledImage,
    work: Work,
    shown: int | None,
    are_places: bool = False,
) -> Mask:
    planes = {plane_ending(image.image, k) or "t001_z001": k for k in range(image.image.planes)}
    if "" not in files and files.keys() <= planes.keys():
        files = {Stretch(planes[name], len(planes)).key(""): path for name, path in files.items()}
    if parts := Stretch.among(files):
        return _stacked(parts, image, work)
    masks = {name: _fitting(path, image, work, shown, are_places) for name, path in files.items()}
    return masks[""] if "" in masks else _by_class(masks, image.image)


def _by_class(masks: Mapping[str, Mask], image: Image) -> Mask:
    """The smaller class wins. A file with several values besides 0 holds its class's objects."""
    check_class_count(len(masks), first := next(iter(masks.values())))
    legend = {value: Class(value, tidied(name), "") for value, name in enumerate(masks, 1)}
    stack, ids, cells = PackedPixels.blank(image.planes, image.shape), None, set[int]()
    parts = []
    for value, mask in enumerate(masks.values(), 1):
        own = MaskSet([mask])
        part = mask.labels({number: value * (solid > 0) for number, solid in own.solid.items()})
        has_objects = mask.is_drawn or len([*filter(None, own.values)]) > 1
        parts.append((part, mask.objects(image, own.solid) if has_objects else None))
        cells |= {value} if mask.cells or (has_objects and not mask.is_drawn) else set()
    for part, objects in sorted(parts, key=lambda each: -each[0].counts[0]):
        ids = beneath(ids, objects.outside(stack)) if objects else ids
        stack = stack.over(part)
    is_own = all(is_ours(mask.path) for mask in masks.values())
    mask = Mask.named(first.path, stack, legend, Meaning.UNLABELLED if is_own else None)
    return replace(mask, ids=ids, cells=frozenset(cells))


def _stacked(files: Mapping[Stretch, Mapping[str, Path]], image: LabelledImage, work: Work) -> Mask:
    """From files for some of its planes. It says nothing of the others."""
    whole, name = image.image, image.image.name
    size, rest = divmod(whole.planes, next(iter(files)).of)
    if rest or not size:
        raise FoveateError(
            f'The labels of "{name}" have a file for each slice, but it is no longer read as those '
            "slices. Take stacks in three dimensions to import them."
        )
    about = Metadata(turn=image.stored.metadata.turn)
    like = Image(name, PackedPixels.blank(size, whole.shape), about)
    one = LabelledImage.of(like, image.source)
    masks = MaskSet.of([_read(own, one, work, None) for own in files.values()])
    first, chunks, planes = masks.masks[0], dict[ChunkKey, bytes](), list[int]()
    ids = None
    for part, mask in zip(files, masks.masks, strict=True):
        planes += (own := range(part.number * size, (part.number + 1) * size))
        chunks |= mask.widened().moved(own, whole.planes).chunks
        ids = beneath(ids, mask.ids.moved(own, whole.planes)) if mask.ids else ids
    numbers = PackedPixels(image.labels.shape, np.dtype(np.uint32), chunks)
    single = fmean(each.single for each in masks.masks)
    mask = replace(first, numbers=numbers, counts=masks.counts, tally=masks.tally, single=single)
    return replace(mask, planes=planes, ids=ids, cells=frozenset(masks.cells))


def _fitting(
    path: Path, image: LabelledImage, work: Work, plane: int | None = None, are_places: bool = False
) -> Mask:
    """Turned as the image is, and on its planes."""
    if why := refusal(path):
        raise FoveateError(f'Cannot read "{readable(path)}": {why}')
    shown, turn = image.image, turn_of(image)
    if turn != UPRIGHT and is_ours(path) and not is_unturned(path):
        turn = UPRIGHT
    if path.suffix.lower() in OUTLINES:
        shape = unturned_shape(shown.shape, turn)
        extent = Extent(
            shown.metadata.frames, shown.slices, fiji_channels(shown), shape, plane, are_places
        )
        mask = _drawn(path, extent, work)
    else:
        mask = Mask.read(path, work, shown.planes)
        turn = _turn_of_mask(mask, shown, turn)
    mask = mask.placed(lambda stack: turned_stack(stack, turn))
    if plane is not None and mask.numbers.shape[0] == 1:
        mask = replace(mask.placed(lambda own: own.moved([plane], shown.planes)), planes=[plane])
    if mask.numbers.shape != (wanted := (shown.planes, 1, *shown.shape)):
        raise FoveateError(
            f'The labels "{path}" are {_size(mask.numbers.shape)}, but their image '
            f'"{shown.name}" is {_size(wanted)}. '
            "Export the labels at the size of the image."
        )
    return mask


def _drawn(path: Path, extent: Extent, work: Work) -> Mask:
    zero = Meaning.UNLABELLED if path.suffix.lower() == ".labeling" or is_ours(path) else None
    with blaming(path):
        figures = takewhile(lambda _: not work.is_cancelled(), _figures(path, extent))
        mask = mask_of(path, figures, extent, zero)
    work.check()
    drawn_on = {key[0] for key in mask.numbers.chunks}
    is_for_one = extent.shown is not None and len(drawn_on) == 1
    return replace(mask, planes=list(drawn_on)) if is_for_one else mask


def _figures(path: Path, extent: Extent) -> Iterator[Figure]:
    from foveate_core.files.labels import imagej  # seldom needed

    kind = path.suffix.lower()
    if kind in (".roi", ".zip") and (rois := imagej.rois_in(path)) is not None:
        return imagej.figures(rois, extent)
    return (labkit if kind == ".labeling" else qupath).figures(path, extent)


def _turn_of_mask(mask: Mask, image: Image, turn: Turn) -> Turn:
    """Some programs turn a photograph before it is painted on, and some do not."""
    stored = unturned_shape(image.shape, turn)
    if mask.numbers.shape[2:] != stored:
        return UPRIGHT
    if turn != UPRIGHT and stored == image.shape and not _is_from_imagej(mask.path):
        raise FoveateError(
            f'"{image.name}" is turned for showing, and "{mask.path}" does not say whether it was '
            "drawn before or after turning. Save the image as a TIFF from the program in "
            "which you drew the labels, and use that."
        )
    return turn


def _is_from_imagej(path: Path) -> bool:
    if path.is_dir():
        return False
    with path.open("rb") as stream:
        return b"ImageJ=" in stream.read(2048)


def _size(shape: tuple[int, ...]) -> str:
    planes, _, rows, columns = shape
    return f"{columns} × {rows} pixels" + (f" in {planes} planes" if planes > 1 else "")
