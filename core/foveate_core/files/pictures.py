"""Reading PNG, JPEG, BMP and GIF."""

from pathlib import Path

import imagecodecs
import numpy as np
from PIL import Image, ImageOps

from foveate_core.files.limits import check_size
from foveate_core.project.images import Metadata

FORMATS = ("PNG", "JPEG", "BMP", "GIF")
Image.MAX_IMAGE_PIXELS = None  # check_size holds the limit


def read_picture(path: Path, as_mask: bool) -> tuple[np.ndarray, Metadata]:
    """(1, channels, rows, columns). A mask keeps its palette indices."""
    with Image.open(path, formats=FORMATS) as picture:
        check_size((*picture.size, len(picture.getbands())), 1)
        is_deep = picture.format == "PNG" and ";16" in str(picture.tile[0].args)
        if is_deep:  # Pillow would cut 16-bit colour to 8 bits
            values = np.atleast_3d(imagecodecs.png_decode(path.read_bytes()))
        else:
            ImageOps.exif_transpose(picture, in_place=True)
            plain = picture.convert("RGB") if picture.mode == "CMYK" else picture
            values = np.atleast_3d(np.asarray(plain))
        if picture.mode in ("P", "PA") and not as_mask:
            colours = np.zeros((256, 3), np.uint8)
            listed = picture.getpalette() or []
            colours.flat[: len(listed)] = listed
            values = expand_palette(values[..., 0], colours)
    values = values[..., : 3 if values.shape[2] >= 3 else 1]  # alpha is not a channel
    return np.moveaxis(values, 2, 0)[None], Metadata(is_rgb=values.shape[2] == 3)


def expand_palette(indices: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """Adds a last axis of 3 channels, or of 1 if all the (n, 3) colours are grey."""
    is_grey = (colours == colours[:, :1]).all()
    return colours[:, : 1 if is_grey else 3][indices.astype(np.intp)]
