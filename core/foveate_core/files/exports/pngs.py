"""Class images and overlay pictures as PNG."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from foveate_core.errors import FoveateError
from foveate_core.files.exports.marks import CLASSES, OTHER, legend_text, signed, writing
from foveate_core.pixels.box import Box
from foveate_core.pixels.stacks import Pixels
from foveate_core.project.classes import Class, palette

MAX_PIXELS = 500_000_000  # a PNG is written whole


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


def _write(path: Path, picture: Image.Image, **texts: str) -> None:
    info = PngInfo()
    for key, text in texts.items():
        info.add_text(key, text)
    with writing(path) as draft:
        picture.save(draft, "PNG", pnginfo=info, compress_level=2, dpi=picture.info.get("dpi"))
