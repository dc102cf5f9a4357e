"""Noticing damage in a JPEG, which decoders paint over."""

import re
from collections.abc import Iterator

import simplejpeg  # type: ignore[import-untyped]

from foveate_core.files.readers.limits import CUT_SHORT, DAMAGED, Unreadable

PIXELS_IN_A_BYTE = 512  # at most: each block of 8 × 8 takes a bit
HOLE = bytes(256)  # what a bad disk or an interrupted copy leaves
MOST_STRAY = 256  # bytes; cameras leave a few after the picture's data

_START, _END, _SCAN, _TABLES, _PROGRESSIVE = 0xD8, 0xD9, 0xDA, 0xC4, 0xC2
_ARITHMETIC = range(0xC9, 0xD0)
_NOTES = range(0xE0, 0xFF)
_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd7\xff]")  # but for restarts, which lie in the data
_STRAY = re.compile(r"(\d+) extraneous bytes")
_BROKEN = re.compile("corrupt|premature|inconsistent", re.IGNORECASE)


def check_jpeg(jpeg: bytes, tables: bytes | None = None) -> None:
    """`tables` are those that a TIFF keeps once for all its strips or tiles."""
    shared = [each for each in _segments(tables or b"") if each[0] != _END]
    segments = [*shared, *_segments(jpeg)]
    kinds = {kind for kind, _, _ in segments}
    scans = [data for kind, _, data in segments if kind == _SCAN]
    if _END not in kinds and jpeg.endswith(bytes(64)):  # an interrupted copy has its full size
        raise Unreadable(CUT_SHORT)
    has_hole = any(HOLE in data.rstrip(b"\0") for data in scans)
    if has_hole and kinds.isdisjoint([_PROGRESSIVE, *_ARITHMETIC]) and _zeros_are_noise(segments):
        raise Unreadable(DAMAGED)
    # The decoder stops at its first complaint, so it is spared all that is harmless.
    parts = (head + data for kind, head, data in segments if kind not in (*_NOTES, _END))
    complaint = _complaint(b"\xff\xd8" + b"".join(parts) + b"\xff\xd9")
    if stray := _STRAY.search(complaint):
        count = int(stray[1])
        is_padding = any(len(set(data[-count:])) == 1 for data in scans)
        if has_hole or not (count <= MOST_STRAY or is_padding):
            raise Unreadable(DAMAGED)
    elif _BROKEN.search(complaint):  # others are about kinds of JPEG that only this decoder lacks
        raise Unreadable(DAMAGED)


def _segments(jpeg: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Each marker's kind, its segment, and the picture's data that follow it."""
    marker = _MARKER.search(jpeg)
    while marker:
        kind, start, end = marker[0][1], marker.start(), marker.end()
        if kind == _END:
            yield kind, b"", b""
            return
        end += 0 if kind == _START else int.from_bytes(jpeg[end : end + 2])
        marker = _MARKER.search(jpeg, end)
        if kind != _START:
            data = jpeg[end : marker.start() if marker else None] if kind == _SCAN else b""
            yield kind, jpeg[start:end], data


def _zeros_are_noise(segments: list[tuple[int, bytes, bytes]]) -> bool:
    """Tables that are fitted to a picture may spell its flat parts in zeros. No others do."""
    spelled = []  # what each table of details means by zeros: 0 is "no more detail"
    for rest in (head[4:] for kind, head, _ in segments if kind == _TABLES):
        while len(rest) > 17:
            spelled += [rest[17]] * (rest[0] >> 4)
            rest = rest[17 + sum(rest[1:17]) :]
    return bool(spelled) and all(spelled)


def _complaint(jpeg: bytes) -> str:
    try:  # at an eighth of its size, which reads all the data and computes little
        simplejpeg.decode_jpeg(jpeg, "GRAY", min_height=1, min_width=1, strict=True)
    except ValueError as error:
        return str(error)
    return ""
