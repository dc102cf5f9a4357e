"""ImageJ, OME and plain TIFF, and the vendors' formats that are TIFF inside."""

import logging
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from math import prod
from pathlib import Path
from threading import Lock

import numpy as np
from tifffile import EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage, TiffPageSeries

from foveate_core.files.readers.limits import CUT_SHORT, Unreadable
from foveate_core.files.readers.pictures import seen_colours
from foveate_core.files.readers.scene import Index, Scene
from foveate_core.files.readers.tiff_metadata import tiff_metadata
from foveate_core.files.readers.tiff_pieces import Pages
from foveate_core.project.box import Box

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # its problems are raised here

# tifffile's letters: emission wavelength counts as a channel; positions and mosaic tiles as scenes.
_AXES = {"T": "T", "Z": "Z", "C": "C", "E": "C", "S": "C", "P": "P", "M": "P", "R": "P"}
_ALPHAS = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
_WITH_SCENES = ("ome", "shaped", "generic", "mmstack")
_YCBCR = np.array([[1, 0, 1.402], [1, -0.344136, -0.714136], [1, 1.772, 0]], np.float32)
_AS_STORED = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.RGB, PHOTOMETRIC.PALETTE)
_JPEGS = (6, 7, 33003, 33005, 33007, 34712, 34892)  # compressions whose decoder gives RGB
_NOT_IMAGES = ("thumbnail", "label", "macro", "overview")


def scenes(path: Path, as_mask: bool, stack: ExitStack) -> list[Scene]:
    """A mask keeps its stored values, however they look."""
    tiff = stack.enter_context(TiffFile(path))
    found, lock = [], Lock()
    own = [each for each in tiff.series if _begins_in(each, tiff) and not _is_aside(each)]
    ids = set(map(id, own))
    for number, series in enumerate(tiff.series):
        is_first = series is (own or tiff.series)[0]
        if is_first or (id(series) in ids and series.kind in _WITH_SCENES):
            _check_whole(series, tiff)
            scene = replace(
                _scene(series, as_mask, lock),
                name=series.name if tiff.is_ome else "",
                levels=[_scene(level, as_mask, lock) for level in series.levels[1:]],
            )
            known = tiff_metadata(tiff, number, scene.count("C"))
            found.append(replace(scene, metadata=replace(known, is_rgb=scene.metadata.is_rgb)))
    return [each for scene in _stacked(found, tiff) for each in scene.split("P")]


def _is_aside(series: TiffPageSeries) -> bool:
    """A thumbnail, or a slide's label."""
    return series.keyframe.is_reduced or series.name.lower().startswith(_NOT_IMAGES)


def _begins_in(series: TiffPageSeries, tiff: TiffFile) -> bool:
    """Each file of an OME set describes the images of all the others too."""
    return not series.is_multifile or (series[0] is not None and series[0].parent is tiff)


def is_continuation(path: Path) -> bool:
    """Whether it only holds later planes of an OME image that begins in another file."""
    with suppress(Exception), TiffFile(path) as tiff:  # damage is reported when it is opened
        begins = any(_begins_in(each, tiff) for each in tiff.series)
        return not begins and all(each[0] is not None for each in tiff.series)
    return False


def _stacked(found: list[Scene], tiff: TiffFile) -> list[Scene]:
    """A stack that a script wrote page by page calls each page a series."""
    first = found[0]
    alike = all((s.axes, s.picture, s.dtype) == ("", first.picture, first.dtype) for s in found)
    if tiff.is_ome or len(found) == 1 or not alike:
        return found

    def read(index: Index, box: Box) -> np.ndarray:
        return found[index[0]].read((), box)

    return [replace(first, axes="Q", lengths=(len(found),), read=read, levels=())]


def _scene(series: TiffPageSeries, as_mask: bool, lock: Lock) -> Scene:
    page = series.keyframe
    planes, layers, rows, columns, interleaved = page.shaped
    # The series' first axes run through the pages; the rest lie within one.
    count, outer = series.size // max(page.size, 1), 0
    while prod(series.shape[:outer]) < count:
        outer += 1
    axes = "".join(_AXES.get(axis, "Q") for axis in series.axes[:outer])
    lengths = series.shape[:outer] if prod(series.shape[:outer]) == count else ()
    axes, lengths = (axes, lengths) if lengths or count == 1 else ("Q", (count,))
    pages = Pages(series, count if "C" in axes else 1, lock)
    seen = _as_seen(page, as_mask)
    sample = seen(np.zeros((planes * interleaved, 1, 1), series.dtype))

    def read(index: Index, box: Box) -> np.ndarray:
        place = int(np.ravel_multi_index(index, scene.lengths)) if index else 0
        return seen(pages.read(*divmod(place, layers), box))

    if layers > 1:
        axes, lengths = f"{axes}Z", (*lengths, layers)
    scene = Scene(axes, lengths, (len(sample), rows, columns), sample.dtype, read)
    is_colour = page.photometric not in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
    return replace(scene, metadata=replace(scene.metadata, is_rgb=is_colour and len(sample) == 3))


def _as_seen(page: TiffPage, as_mask: bool) -> Callable[[np.ndarray], np.ndarray]:
    """From stored samples to channels."""
    is_plain = page.samplesperpixel - len(page.extrasamples) < 3 or page.photometric in _AS_STORED
    if not is_plain and not (page.photometric == PHOTOMETRIC.YCBCR and page.compression in _JPEGS):
        return _to_rgb(page)
    if len(page.extrasamples) == 1 and page.extrasamples[0] in _ALPHAS:
        return lambda values: values[:-1]
    # In ImageJ and OME files, a palette or an inversion only colours the display.
    if not (as_mask or page.parent.is_imagej or page.parent.is_ome or page.parent.is_lsm):
        if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
            shift = 8 if page.colormap.max() > 255 else 0
            colours = seen_colours((page.colormap.T >> shift).astype(np.uint8))
            return lambda values: colours.T[:, values[0].astype(np.intp)]
        if page.photometric == PHOTOMETRIC.MINISWHITE and page.bitspersample == 1:
            return np.logical_not
    return lambda values: values


def _to_rgb(page: TiffPage) -> Callable[[np.ndarray], np.ndarray]:
    def from_ycbcr(values: np.ndarray) -> np.ndarray:
        centred = values[:3] - np.array([0, 128, 128], np.float32)[:, None, None]
        return np.asarray(np.tensordot(_YCBCR, centred, 1).round().clip(0, 255), np.uint8)

    def from_cmyk(values: np.ndarray) -> np.ndarray:
        return np.asarray(((255 - values[:3]) * (1 - values[3] / 255)).round(), np.uint8)

    known: dict[int, Callable[[np.ndarray], np.ndarray]] = {
        PHOTOMETRIC.YCBCR: from_ycbcr,
        PHOTOMETRIC.SEPARATED: from_cmyk,
    }
    if page.photometric not in known or page.dtype != np.uint8:
        name = PHOTOMETRIC(page.photometric).name
        raise Unreadable(f"its colours are stored as {name}. Save it as RGB.")
    return known[page.photometric]


def _check_whole(series: TiffPageSeries, tiff: TiffFile) -> None:
    """tifffile gives zeros, or fewer planes, for what is missing from a file that was cut short."""
    planes = series.size // max(series.keyframe.size, 1)
    promised = (tiff.imagej_metadata or {}).get("images", 0) // series.keyframe.samplesperpixel
    if planes < promised or (series.dataoffset is None and any(page is None for page in series)):
        raise Unreadable(
            "some of its planes are missing. Copy or export it again, with any files that "
            "belong to it."
        )
    last, handle = tiff.pages[-1], tiff.filehandle
    ends = [sum(piece) for piece in zip(last.dataoffsets, last.databytecounts, strict=False)]
    handle.seek(tiff.pages.next_page_offset or 0)
    order = "little" if tiff.byteorder == "<" else "big"
    following = int.from_bytes(handle.read(tiff.tiff.offsetsize), order)  # type: ignore[arg-type]
    stored = 0 if series.dataoffset is None else series.dataoffset + series.nbytes
    if max(following, stored, *ends) > handle.size:
        raise Unreadable(CUT_SHORT)
    if min(len(last.dataoffsets), len(last.databytecounts)) < prod(last.keyframe.chunked):  # type: ignore[union-attr]
        raise ValueError("fewer strips or tiles than its size needs")
