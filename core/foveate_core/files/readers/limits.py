"""Sizes past which a file is refused from its header, before any pixel is read."""

from math import prod

MAX_SIDE = 500_000
MAX_PLANES = 1_000_000
MAX_CHANNELS = 4096
MAX_SCENES = 100_000
MAX_BYTES = 2**40
MAX_PIECE_BYTES = 8 * 2**30  # of what a format can only hand over whole
MOST_PACKED = 4096  # times; beyond what deflate, LZW and run lengths can do


class Unreadable(Exception):
    """A reader's reason for refusing a file, in words that follow 'Cannot read "name": '."""


CUT_SHORT = "it ends too early. Copy or export it again."
DAMAGED = "it is damaged or was cut short. Copy or export it again."


def check_size(shape: tuple[int, ...], item_size: int) -> None:
    """`shape` is (planes, channels, rows, columns)."""
    limits = {
        "planes": (shape[0], MAX_PLANES),
        "channels": (shape[1], MAX_CHANNELS),
        "pixels along a side": (max(shape[2:]), MAX_SIDE),
        "GB of pixels": (prod(shape) * item_size // 2**30, MAX_BYTES // 2**30),
    }
    for what, (count, limit) in limits.items():
        check_count(count, limit, what)
    if min(shape) <= 0:
        raise Unreadable("it has no pixels. Export it again.")


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise Unreadable(f"it has {count:,} {what}, and the limit is {limit:,}. Crop or split it.")


def check_claim(size: int, stored: int, packing: int = MOST_PACKED) -> None:
    """A header promises `size` bytes of pixels in one piece, in a file of `stored` bytes."""
    if size > stored * packing:
        limit = f" (and the limit is {MAX_PIECE_BYTES >> 30} GB)" * (size > MAX_PIECE_BYTES)
        raise Unreadable(
            f"it is damaged: its header claims more pixels than its {stored:,} bytes can "
            f"hold{limit}. Copy or export it again."
        )


def check_piece(size: int) -> None:
    if size > MAX_PIECE_BYTES:
        raise Unreadable(
            f"it holds {size / 2**30:,.0f} GB of pixels in one piece, and the limit is "
            f"{MAX_PIECE_BYTES // 2**30} GB. Save it as a tiled TIFF."
        )
