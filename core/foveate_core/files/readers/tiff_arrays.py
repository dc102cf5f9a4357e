"""Arrays that scripts saved. tifffile tags any axis of 3 or 4 as colours, whatever it holds."""

import json
from typing import NamedTuple

from tifffile import PHOTOMETRIC, TiffPageSeries

from foveate_core.files.readers.axes import guessed_axes, is_open_to_doubt, own_axes
from foveate_core.files.readers.scene import Purpose
from foveate_core.files.readers.tiff_colours import is_colour

NARROW = 16  # pixels


class ArrayAxes(NamedTuple):
    letters: str  # S is for the colours of a picture, with any alpha
    is_guessed: bool = False


def array_axes(series: TiffPageSeries, purpose: Purpose) -> ArrayAxes | None:
    """None where the tags are to be believed."""
    page, shape = series.keyframe, series.shape
    is_grey, is_rgb = not is_colour(page), page.photometric == PHOTOMETRIC.RGB
    if not (is_grey or is_rgb) or page.imagedepth > 1 or len(shape) < 2:
        return None
    if purpose is Purpose.FORMER:
        is_thin = len(shape) == 3 and min(shape[:2]) >= 32 and 1 < shape[2] <= 8
        is_paged = series.kind == "shaped" and page.samplesperpixel == 1
        return ArrayAxes("YXC") if is_thin and is_paged else None
    if series.kind != "shaped" and not _is_misnamed(series):
        return None
    if axes := own_axes(_letters(page.shaped_description or ""), len(shape)):
        # Fiji shows the first of the two as rows, and labels and outlines must fit there.
        axes = axes.replace("X", "Y")[::-1].replace("Y", "X", 1)[::-1]
        is_photo = axes.endswith("C") and shape[-1] == 3 and series.dtype == "u1"
        are_colours = is_rgb and (is_photo or purpose is Purpose.MASK) and "S" not in axes
        return ArrayAxes(axes.replace("C", "S") if are_colours else axes)
    if is_grey and page.samplesperpixel > 1:  # never by default, so the script asked for it
        return None
    axes = guessed_axes(shape, purpose)
    axes = axes[:-1] + "S" if is_rgb and axes[-1] == "C" and shape[-1] in (3, 4) else axes
    return ArrayAxes(axes, is_open_to_doubt(axes, shape))


def _is_misnamed(series: TiffPageSeries) -> bool:
    """For OME and ImageJ, tifffile makes up axes that end in CYX, even if channels come last.
    With no description at all, they end in IYX."""
    if series.keyframe.software != "tifffile.py" or not series.axes.endswith(("CYX", "IYX")):
        return False
    *_, first, middle, last = series.shape
    return (
        last <= NARROW < min(first, middle) and guessed_axes(series.shape, Purpose.IMAGE)[-1] == "C"
    )


def _letters(description: str) -> object:
    return json.loads(description).get("axes", "") if description.startswith("{") else ""
