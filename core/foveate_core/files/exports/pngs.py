"""Class images and overlay pictures as PNG."""

import struct
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo, putchunk

from foveate_core.errors import FoveateError
from foveate_core.files.exports.marks import CLASSES, OTHER, legend_text, signed, writing
from foveate_core.pixels.box import Box
from foveate_core.pixels.packed import deflated
from foveate_core.pixels.stacks import Pixels
from foveate_core.project.classes import Class, palette

MAX_PIXELS = 500_000_000  # a PNG is written whole
UP, TRUE_COLOUR = 2, 2  # as PNG numbers its filters, and its kinds of picture


def write_class_png(
    path: Path, values: Pixels, plane: int, classes: Sequence[Class], model: str
) -> None:
    if Box.of(values.shape).area > MAX_PIXELS:
        raise FoveateError(
            f'"{path.name}" would have over {MAX_PIXELS // 10**6} megapixels, too many for a PNG. '
            "Export it as a TIFF."
        )
    picture = Image.fromarray(np.ascontiguousarray(values.read(plane)[0]))
    picture.putpalette(palette(classes).tobytes())  # Bio-Formats fails on fewer than 256 entries
    _write(path, picture, Software=CLASSES, Legend=signed(legend_text(classes), model))


def write_picture(path: Path, picture: Image.Image) -> None:
    _write(path, picture, Software=OTHER)


def write_overlay(path: Path, picture: Image.Image) -> None:
    """Of RGB, with each row as its difference from the one above. Pillow tries every filter, and
    takes longer than a model does for a file of the same size."""
    rows = np.asarray(picture).reshape(picture.height, -1)
    lines = np.empty((len(rows), 1 + rows.shape[1]), np.uint8)
    lines[:, 0], lines[0, 1:] = UP, rows[0]
    np.subtract(rows[1:], rows[:-1], out=lines[1:, 1:])
    with writing(path) as draft, draft.open("wb") as stream:
        stream.write(b"\x89PNG\r\n\x1a\n")
        putchunk(stream, b"IHDR", struct.pack(">IIBB3x", *picture.size, 8, TRUE_COLOUR))
        putchunk(stream, b"tEXt", b"Software\0", OTHER.encode())
        putchunk(stream, b"IDAT", deflated(lines, False))
        putchunk(stream, b"IEND")


def _write(path: Path, picture: Image.Image, **texts: str) -> None:
    info = PngInfo()
    for key, text in texts.items():
        info.add_text(key, text)
    with writing(path) as draft:
        picture.save(draft, "PNG", pnginfo=info, compress_level=2, dpi=picture.info.get("dpi"))
