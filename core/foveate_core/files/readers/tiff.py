"""ImageJ, OME and plain TIFF, and the vendors' formats that are TIFF inside."""

import re
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from math import prod
from pathlib import Path
from threading import Lock

import numpy as np
from tifffile import EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage, TiffPageSeries

from foveate_core.files.readers.limits import Unreadable, check_piece
from foveate_core.files.readers.ome_sets import own_description
from foveate_core.files.readers.pictures import paint_only, seen_colours
from foveate_core.files.readers.scene import Index, Scene
from foveate_core.files.readers.tiff_damage import check_description, check_whole
from foveate_core.files.readers.tiff_metadata import tiff_metadata
from foveate_core.files.readers.tiff_pieces import Pages
from foveate_core.pixels.box import Box

# tifffile's letters: emission wavelength counts as a channel; positions and mosaic tiles as scenes.
_AXES = {"T": "T", "Z": "Z", "C": "C", "E": "C", "S": "C", "P": "P", "M": "P", "R": "P"}
_ALPHAS = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
_WITH_SCENES = ("ome", "shaped", "generic", "mmstack")
_YCBCR = np.array([[1, 0, 1.402], [1, -0.344136, -0.714136], [1, 1.772, 0]], np.float32)
_AS_STORED = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.RGB, PHOTOMETRIC.PALETTE)
_JPEGS = (6, 7, 33003, 33005, 33007, 34712, 34892)  # compressions whose decoder gives RGB
_NOT_IMAGES = re.compile(r"(thumbnail|label|macro|overview)( image)?", re.IGNORECASE)
MOST_COLOURS, SMALLEST_SIDE = 8, 32


def scenes(path: Path, as_mask: bool, stack: ExitStack) -> list[Scene]:
    """A mask keeps its stored values, however they look."""
    tiff = stack.enter_context(TiffFile(path))
    check_description(tiff)
    if description := own_description(path, tiff):
        tiff = stack.enter_context(TiffFile(path, omexml=description))
    found, lock = [], Lock()
    own = [each for each in tiff.series if _begins_in(each, tiff) and not _is_aside(each)]
    ids = set(map(id, own))
    for number, series in enumerate(tiff.series):
        is_first = series is (own or tiff.series)[0]
        if is_first or (id(series) in ids and series.kind in _WITH_SCENES):
            check_whole(series, tiff)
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
    return series.keyframe.is_reduced or bool(_NOT_IMAGES.fullmatch(series.name))


def _begins_in(series: TiffPageSeries, tiff: TiffFile) -> bool:
    """Each file of an OME set describes the images of all the others too."""
    if not series.is_multifile and series.keyframe.parent is tiff:
        return True
    return series[0] is not None and series[0].parent.filename == tiff.filename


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
    if _has_channels_last(series):
        return _from_rows(series, lock)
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


def _has_channels_last(series: TiffPageSeries) -> bool:
    """Given (rows, columns, channels), tifffile writes each row as a page, unless it is RGB."""
    if series.kind != "shaped" or series.ndim != 3 or series.keyframe.samplesperpixel > 1:
        return False
    return min(series.shape[:2]) >= SMALLEST_SIDE and 1 < series.shape[2] <= MOST_COLOURS


def _from_rows(series: TiffPageSeries, lock: Lock) -> Scene:
    check_piece(series.nbytes)
    whole = cache(lambda: np.moveaxis(series.asarray(maxworkers=1), 2, 0))

    def read(_: Index, box: Box) -> np.ndarray:
        with lock:
            return whole()[:, *box.slices]

    rows, columns, channels = series.shape
    return Scene("", (), (channels, rows, columns), series.dtype, read)


def _as_seen(page: TiffPage, as_mask: bool) -> Callable[[np.ndarray], np.ndarray]:
    """From stored samples to channels."""
    is_plain = page.samplesperpixel - len(page.extrasamples) < 3 or page.photometric in _AS_STORED
    if not is_plain and not (page.photometric == PHOTOMETRIC.YCBCR and page.compression in _JPEGS):
        return _to_rgb(page)
    if len(page.extrasamples) == 1 and page.extrasamples[0] in _ALPHAS:
        return paint_only if as_mask else lambda values: values[:-1]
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
