"""PNG, JPEG, BMP and GIF, which can only be decoded whole."""

from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from threading import Lock

import imagecodecs
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from foveate_core.files.readers.limits import CUT_SHORT, Unreadable, check_piece
from foveate_core.files.readers.scene import Index, Scene
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import Metadata

FORMATS = ("PNG", "JPEG", "BMP", "GIF")
Image.MAX_IMAGE_PIXELS = None  # check_piece holds the limit

# What each EXIF orientation did to (rows, columns): whether it swapped them, and then the steps.
UPRIGHT = (0, 1, 1)
_TURNS = {2: (0, 1, -1), 3: (0, -1, -1), 4: (0, -1, 1), 5: (1, 1, 1)}
_TURNS |= {6: (1, 1, -1), 7: (1, -1, -1), 8: (1, -1, 1)}


def scenes(path: Path, as_mask: bool, stack: ExitStack) -> list[Scene]:
    """A mask keeps its palette indices."""
    try:
        picture = stack.enter_context(Image.open(path, formats=FORMATS))
    except UnidentifiedImageError:
        raise Unreadable(
            "it is not an image of a kind that Foveate reads. Export it as a TIFF or an OME-TIFF."
        ) from None
    check_piece(picture.width * picture.height * len(picture.getbands()))
    if picture.format == "JPEG":
        _check_ended(path.read_bytes())
    is_deep = picture.format == "PNG" and ";16" in str(picture.tile[0].args)
    colours = None if as_mask or (listed := _palette(picture)) is None else seen_colours(listed)
    is_rgb = len(picture.getbands()) >= 3 and not (is_deep and "LA" in str(picture.tile[0].args))
    samples = colours.shape[1] if colours is not None else 3 if is_rgb else 1
    rows, columns = picture.size[:: 1 if _turn(picture)[0] else -1]
    lock = Lock()

    @cache
    def decoded() -> np.ndarray:
        if is_deep:  # Pillow would cut 16-bit colour to 8 bits
            values = np.atleast_3d(imagecodecs.png_decode(path.read_bytes()))
        else:
            plain = picture.convert("RGB") if picture.mode == "CMYK" else picture
            values = np.atleast_3d(np.asarray(plain))
        if as_mask and picture.mode in ("RGBA", "LA"):
            values = paint_only(values.T).T
        values = values if colours is None else colours[values[..., 0]]
        return turned(np.moveaxis(values[..., :samples], 2, 0), turn)  # alpha is not a channel

    def read(_: Index, box: Box) -> np.ndarray:
        with lock:
            return decoded()[:, *box.slices]

    turn = _turn(picture)
    dtype = np.dtype(np.uint16 if is_deep else np.uint8)
    return [
        Scene(
            "", (), (samples, rows, columns), dtype, read, Metadata(is_rgb=samples == 3, turn=turn)
        )
    ]


def seen_colours(colours: np.ndarray) -> np.ndarray:
    """A palette's (n, 3) colours, or (n, 1) if they are all grey."""
    return colours[:, :1] if (colours == colours[:, :1]).all() else colours


def palette_in(path: Path) -> np.ndarray | None:
    with suppress(OSError), Image.open(path, formats=FORMATS) as picture:
        return _palette(picture)
    return None


def clear_indices(path: Path) -> set[int]:
    """Those of a palette that are see-through."""
    with suppress(OSError), Image.open(path, formats=FORMATS) as picture:
        alphas = picture.info.get("transparency", b"")
        return {alphas} if isinstance(alphas, int) else {k for k, a in enumerate(alphas) if not a}
    return set()


def exif_turn(path: Path) -> tuple[int, int, int]:
    """How a JPEG is turned for showing. ImageJ does not turn it."""
    try:
        with Image.open(path, formats=["JPEG"]) as picture:
            return _turn(picture)
    except OSError:
        return UPRIGHT


def turned(values: np.ndarray, turn: tuple[int, int, int]) -> np.ndarray:
    swaps, down, across = turn
    return (values.swapaxes(-1, -2) if swaps else values)[..., ::down, ::across]


def _turn(picture: Image.Image) -> tuple[int, int, int]:
    exif = picture.getexif() if "exif" in picture.info else {}  # else a PNG is decoded to look
    return _TURNS.get(exif.get(ExifTags.Base.Orientation, 1), UPRIGHT)


def _palette(picture: Image.Image) -> np.ndarray | None:
    """(256, 3), from the header alone."""
    if picture.mode not in ("P", "PA") or picture.palette is None:
        return None
    width = len(picture.palette.rawmode or "RGB")
    listed = bytes(picture.palette.palette)
    colours = np.frombuffer(listed.ljust(256 * width, b"\0"), np.uint8).reshape(-1, width)[:, :3]
    return colours[:, ::-1] if picture.format == "BMP" else colours


def paint_only(values: np.ndarray) -> np.ndarray:
    """A mask on a layer, with alpha as its last sample: the see-through is 0, and black is not."""
    from scipy.ndimage import maximum_filter  # slow to import

    paint, alpha = values[:-1], values[-1]
    # A soft edge is cut halfway; one class may be painted fainter than another.
    is_opaque = alpha > np.maximum(maximum_filter(alpha, 5) // 2, alpha.max() // 4)
    return paint if is_opaque.all() else np.where(paint.any(0), paint, 1) * is_opaque


def _check_ended(jpeg: bytes) -> None:
    """An interrupted copy may have its full size, and the zeros in it decode without complaint."""
    if jpeg.endswith(bytes(64)) and jpeg.rfind(b"\xff\xd9") < jpeg.rfind(b"\xff\xda"):
        raise Unreadable(CUT_SHORT)
