"""Sizes past which a file is refused from its header, before any pixel is read."""

from math import prod

MAX_BYTES = 8 * 2**30
MAX_CHANNELS = 4096


class Unreadable(Exception):
    """A reader's reason for refusing a file, in words that follow 'Cannot read "name": '."""


def check_size(shape: tuple[int, ...], item_size: int, channels: int = 1) -> None:
    if (size := prod(shape) * item_size) > MAX_BYTES:
        raise Unreadable(
            f"it holds {size / 2**30:,.0f} GB of pixels, and the limit is {MAX_BYTES // 2**30} GB. "
            "Crop or split it."
        )
    if channels > MAX_CHANNELS:
        raise Unreadable(f"it has over {MAX_CHANNELS:,} channels. Save it with fewer.")
    if size == 0:
        raise Unreadable("it has no pixels. Export it again.")
