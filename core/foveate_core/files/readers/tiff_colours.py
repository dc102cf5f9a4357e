"""From a TIFF's stored samples to the values that they stand for."""

from collections.abc import Callable

import numpy as np
from tifffile import PHOTOMETRIC, TiffPage

from foveate_core.files.readers.imagej_values import value_table
from foveate_core.files.readers.limits import Unreadable
from foveate_core.files.readers.pictures import seen_colours
from foveate_core.files.readers.scene import Purpose

_YCBCR = np.array([[1, 0, 1.402], [1, -0.344136, -0.714136], [1, 1.772, 0]], np.float32)
_GREYS = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
_AS_STORED = (*_GREYS, PHOTOMETRIC.RGB, PHOTOMETRIC.PALETTE)
_JPEGS = (6, 7, 33003, 33005, 33007, 34712, 34892)  # compressions whose decoder gives RGB

Change = Callable[[np.ndarray], np.ndarray]


def is_colour(page: TiffPage) -> bool:
    return page.photometric not in _GREYS


def as_seen(page: TiffPage, purpose: Purpose) -> Change | None:
    """None if they are the values themselves."""
    is_plain = page.samplesperpixel - len(page.extrasamples) < 3 or page.photometric in _AS_STORED
    if not is_plain and not (page.photometric == PHOTOMETRIC.YCBCR and page.compression in _JPEGS):
        return _to_rgb(page)
    if page.samplesperpixel > 1:
        return None
    file, is_mask = page.parent, purpose is Purpose.MASK
    said = {} if purpose is Purpose.FORMER else file.imagej_metadata or {}
    # A mask's numbers are shifted like any signed ones, but no curve applies to them.
    if (table := value_table(said, page)) is not None and not (is_mask and table.dtype.kind == "f"):
        return lambda values: table[values]
    # In ImageJ and OME files, a palette or an inversion only colours the display.
    is_display = (file.is_imagej or file.is_ome or file.is_lsm) and not said.get("8bitcolor")
    if is_mask or is_display:
        return None
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        shift = 8 if page.colormap.max() > 255 else 0
        colours = seen_colours((page.colormap.T >> shift).astype(np.uint8))
        return lambda values: colours.T[:, values[0].astype(np.intp)]
    is_inverted = page.photometric == PHOTOMETRIC.MINISWHITE and page.bitspersample == 1
    return np.logical_not if is_inverted else None


def _to_rgb(page: TiffPage) -> Change:
    def from_ycbcr(values: np.ndarray) -> np.ndarray:
        centred = values[:3] - np.array([0, 128, 128], np.float32)[:, None, None]
        return np.asarray(np.tensordot(_YCBCR, centred, 1).round().clip(0, 255), np.uint8)

    def from_cmyk(values: np.ndarray) -> np.ndarray:
        return np.asarray(((255 - values[:3]) * (1 - values[3] / 255)).round(), np.uint8)

    known: dict[int, Change] = {
        PHOTOMETRIC.YCBCR: from_ycbcr,
        PHOTOMETRIC.SEPARATED: from_cmyk,
    }
    if page.photometric not in known or page.dtype != np.uint8:
        name = PHOTOMETRIC(page.photometric).name
        raise Unreadable(f"its colours are stored as {name}. Save it as RGB.")
    return known[page.photometric]
