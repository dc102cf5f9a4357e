"""What the axes of an array are, by the letters that came with it or else by their lengths."""

from math import prod

from foveate_core.files.readers.scene import Purpose

FEW_CHANNELS = 4
THIN = 8  # pixels; no picture is this narrow and longer both other ways


def own_axes(letters: object, dimensions: int) -> str | None:
    """If the letters give each axis one, and tell the rows and the columns."""
    axes = (letters.decode("latin-1") if isinstance(letters, bytes) else str(letters)).upper()
    axes = axes if "X" in axes else axes.replace("H", "Y").replace("W", "X")
    return axes if len(axes) == dimensions and axes.count("X") == axes.count("Y") == 1 else None


def guessed_axes(shape: tuple[int, ...], purpose: Purpose) -> str:
    """In ImageJ's order, TZCYX, unless the channels come last. A lone further axis is z."""
    if len(shape) > 2 and _ends_in_channels(shape, purpose):
        axes = "TZYXC"
    elif len(shape) > 3 and purpose is not Purpose.MASK:
        axes = "TZCYX" if len(shape) > 4 or shape[-3] <= FEW_CHANNELS else "TZYX"
    else:
        axes = "TZYX"
    return axes.rjust(len(shape), "Q")[-len(shape) :]


def is_open_to_doubt(axes: str, shape: tuple[int, ...]) -> bool:
    """A single picture, or a single colour picture, leaves nothing to guess."""
    return prod(n for axis, n in zip(axes, shape, strict=True) if axis not in "YXS") > 1


def _ends_in_channels(shape: tuple[int, ...], purpose: Purpose) -> bool:
    """The rows and the columns are the two neighbours that are clearly the more alike."""
    *_, first, middle, last = shape
    if last <= FEW_CHANNELS or last <= THIN < min(first, middle):
        return True
    if purpose is Purpose.MASK or last == middle:
        return False
    spread = max(first / middle, middle / first)
    clearly = 1.5 if last <= 64 else 2  # a movie of narrow frames is likelier than many channels
    return first == middle or (last < first and middle / last > clearly * spread)
