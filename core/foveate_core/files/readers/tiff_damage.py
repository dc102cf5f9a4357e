"""Noticing that a TIFF was cut short, which tifffile passes over."""

import struct
from math import prod

from tifffile import COMPRESSION, TiffFile, TiffPageSeries

from foveate_core.files.readers.limits import CUT_SHORT, Unreadable, check_claim

DESCRIPTIONS = (270, 50839)  # tags: the usual one, and ImageJ's further one
_BOUNDED = ("NONE", "LZW", "JPEG", "ADOBE_DEFLATE", "DEFLATE", "PACKBITS")  # in how far they pack


def check_description(tiff: TiffFile) -> None:
    """It is often written last. Without it, channels and frames would be taken for z."""
    handle, form = tiff.filehandle, tiff.tiff
    handle.seek(tiff.pages.first.offset)
    (count,) = struct.unpack(form.tagnoformat, handle.read(form.tagnosize))
    entries = struct.iter_unpack(form.tagheaderformat, handle.read(count * form.tagsize))
    for code, _, length, value in entries:
        if code in DESCRIPTIONS and length > 64:
            end = struct.unpack(form.offsetformat, value)[0] + length
            handle.seek(end - 64)
            # An interrupted copy may have its full size, with zeros for the rest.
            if end > handle.size or (end > handle.size - 16 and not any(handle.read(64))):
                raise Unreadable(CUT_SHORT)


def check_whole(series: TiffPageSeries, tiff: TiffFile) -> None:
    """What is missing would be read as zeros, or as fewer planes."""
    page = series.keyframe
    if page.compression in [COMPRESSION[name] for name in _BOUNDED]:
        check_claim(min(prod(page.chunks), page.size) // 8, page.parent.filehandle.size)
    planes = series.size // max(page.size, 1)
    promised = (tiff.imagej_metadata or {}).get("images", 0) // page.samplesperpixel
    if planes < promised or (series.dataoffset is None and any(each is None for each in series)):
        raise Unreadable(
            "some of its planes are missing. Copy or export it again, with any files that "
            "belong to it."
        )
    last, handle = tiff.pages[-1], tiff.filehandle
    ends = [sum(piece) for piece in zip(last.dataoffsets, last.databytecounts, strict=False)]
    handle.seek(tiff.pages.next_page_offset or 0)
    order = "little" if tiff.byteorder == "<" else "big"
    following = int.from_bytes(handle.read(tiff.tiff.offsetsize), order)  # type: ignore[arg-type]
    stored = 0 if series.dataoffset is None else series.dataoffset + series.nbytes
    if max(following, stored, *ends) > handle.size:
        raise Unreadable(CUT_SHORT)
    if min(len(last.dataoffsets), len(last.databytecounts)) < prod(last.keyframe.chunked):  # type: ignore[union-attr]
        raise ValueError("fewer strips or tiles than its size needs")
