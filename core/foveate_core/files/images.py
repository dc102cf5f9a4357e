"""Finding image files, and reading one whatever its format."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import UnidentifiedImageError

from foveate_core.errors import FoveateError
from foveate_core.files.limits import Unreadable
from foveate_core.files.pictures import read_picture
from foveate_core.files.tiff import read_tiff
from foveate_core.project.images import Image
from foveate_core.project.pixels import ArrayPixels

SUFFIXES = (".tif", ".tiff", ".png", ".jpg", ".jpeg", ".bmp", ".gif", ".lsm", ".svs", ".stk")
# Found in folders too, so that each gets a message and none is passed over in silence.
UNSUPPORTED = (".czi", ".nd2", ".lif", ".oib", ".oir", ".vsi", ".ims", ".webp", ".heic")
_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def read_image(path: Path, as_mask: bool = False) -> Image:
    """The contents decide the format, since extensions are often wrong."""
    try:
        with path.open("rb") as stream:
            start = stream.read(4)
        if not start:
            raise Unreadable("it is empty. Copy or export it again.")
        values, metadata = (read_tiff if start in _TIFF_STARTS else read_picture)(path, as_mask)
        if values.dtype.kind not in "buif":
            raise Unreadable("its pixels are not plain numbers. Save it as an ordinary TIFF.")
    except Exception as error:  # decoders report damage under many names
        raise FoveateError(f'Cannot read "{readable(path)}": {_reason(error)}') from error
    if values.dtype == bool:
        values = (values.view(np.uint8) > 0) * np.uint8(255)
    native = values.astype(values.dtype.newbyteorder("="), copy=False)
    return Image(readable(path.name), ArrayPixels(native), metadata)


def _reason(error: Exception) -> str:
    if isinstance(error, Unreadable):
        return str(error)
    if isinstance(error, UnidentifiedImageError):
        return "it is not a TIFF, PNG, JPEG, BMP or GIF image. Export it as a TIFF."
    if isinstance(error, MemoryError):
        return "it does not fit in this computer's memory. Crop or split it."
    if isinstance(error, OSError) and error.filename:
        return f"{str(error.strerror).lower()}. Check its name and place."
    return "it is damaged or was cut short. Copy or export it again."


def readable(path: Path | str) -> str:
    """A path as text that can be shown and stored, even if its bytes are in no known encoding."""
    return os.fsencode(path).decode(errors="replace")


def images_in(folder: Path) -> list[Path]:
    """Through all subfolders, leaving out hidden files and whatever is not an image."""

    def refuse(error: OSError) -> None:
        cause = str(error.strerror).lower()
        raise FoveateError(f'Cannot look in "{error.filename}": {cause}. Choose another folder.')

    found = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX", "$"))]
        visible = (Path(parent, name) for name in names if not name.startswith("."))
        found += [path for path in visible if path.suffix.lower() in SUFFIXES + UNSUPPORTED]
    return sorted(found)


def expand(inputs: Iterable[Path]) -> dict[Path, Path]:
    """Each image among files and folders, once, with its path relative to its folder."""
    found: dict[Path, tuple[Path, Path]] = {}
    for given in inputs:
        root, paths = (given, images_in(given)) if given.is_dir() else (given.parent, [given])
        for path in paths:
            found.setdefault(
                Path(os.path.normpath(path.absolute())), (path, path.relative_to(root))
            )
    return dict(found.values())
