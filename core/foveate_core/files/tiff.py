"""Reading ImageJ, OME and plain TIFF."""

import logging
from math import prod
from pathlib import Path

import numpy as np
from tifffile import EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage

from foveate_core.files.calibration import calibration
from foveate_core.files.limits import Unreadable, check_size
from foveate_core.files.pictures import expand_palette
from foveate_core.project.images import Metadata

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # its problems are raised here

_CHANNEL_AXES = "CES"  # channel, emission wavelength, sample
_ALPHAS = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)


def read_tiff(path: Path, as_mask: bool) -> tuple[np.ndarray, Metadata]:
    """(planes, channels, rows, columns). A mask keeps its stored values, however they look."""
    with TiffFile(path) as tiff:
        series = tiff.series[0]
        page, axes = series.keyframe, series.axes
        channels = prod(
            n for axis, n in zip(axes, series.shape, strict=True) if axis in _CHANNEL_AXES
        )
        check_size(series.shape, series.dtype.itemsize, channels)
        _check_whole(tiff)
        values = series.asarray(maxworkers=1).reshape(series.shape)
        if "S" in axes:
            values = _without_alpha(values, axes.index("S"), page)
        values, frames = _arranged(values, axes)
        is_rgb = page.photometric in (PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR) and values.shape[1] == 3
        # In ImageJ and OME files, a palette or an inversion only colours the display.
        if not (as_mask or tiff.is_imagej or tiff.is_ome):
            if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
                shift = 8 if page.colormap.max() > 255 else 0
                colours = (page.colormap.T >> shift).astype(np.uint8)
                values = np.moveaxis(expand_palette(values[:, 0], colours), -1, 1)
                is_rgb = values.shape[1] == 3
            elif page.photometric == PHOTOMETRIC.MINISWHITE and values.dtype == bool:
                values = ~values
        return values, Metadata(frames, is_rgb, *calibration(tiff))


def _check_whole(tiff: TiffFile) -> None:
    """tifffile gives zeros, or fewer planes, for what is missing from a file that was cut short."""
    series = tiff.series[0]
    planes = series.size // max(series.keyframe.size, 1)
    promised = (tiff.imagej_metadata or {}).get("images", 0) // series.keyframe.samplesperpixel
    if planes < promised or any(page is None for page in series.pages):
        raise Unreadable("some of its planes are missing. Copy or export it again.")
    last = tiff.pages[-1]
    ends = (
        start + size for start, size in zip(last.dataoffsets, last.databytecounts, strict=False)
    )
    tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
    following = int.from_bytes(
        tiff.filehandle.read(tiff.tiff.offsetsize), "little" if tiff.byteorder == "<" else "big"
    )
    if max(following, *ends) > tiff.filehandle.size:
        raise Unreadable("it ends too early. Copy or export it again.")


def _without_alpha(values: np.ndarray, axis: int, page: TiffPage) -> np.ndarray:
    first_extra = page.samplesperpixel - len(page.extrasamples)
    alphas = [first_extra + k for k, kind in enumerate(page.extrasamples) if kind in _ALPHAS]
    return np.delete(values, alphas[:1], axis) if len(page.extrasamples) == 1 else values


def _arranged(values: np.ndarray, axes: str) -> tuple[np.ndarray, int]:
    """Also returns the number of frames. An axis that the file does not name counts as z."""
    if "Y" not in axes or "X" not in axes:
        axes = axes[:-2].replace("Y", "Q").replace("X", "Q") + "YX"
    places = {"T": 0, "Y": 3, "X": 4} | dict.fromkeys(_CHANNEL_AXES, 2)
    groups = [
        [k for k, axis in enumerate(axes) if places.get(axis, 1) == place] for place in range(5)
    ]
    frames, slices, *rest = (prod(values.shape[k] for k in group) for group in groups)
    order = [k for group in groups for k in group]
    return values.transpose(order).reshape(frames * slices, *rest), frames
