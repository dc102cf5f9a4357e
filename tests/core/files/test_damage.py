"""Damaged pictures are refused, and the oddities of sound ones are not."""

import io
import struct
import zlib
from unittest import mock

import numpy as np
import pytest
import tifffile
from PIL import Image as Pillow
from scipy.ndimage import gaussian_filter

from foveate_core.errors import FoveateError
from foveate_core.files.images import open_image
from foveate_core.files.readers import pictures
from scenes import unpacked

NOISE = np.random.default_rng(0).normal(128, 150, (288, 360, 3))
RGB = gaussian_filter(NOISE, (1, 1, 0)).clip(0, 255).astype("u1")
JPEGS = [{}, {"optimize": True}, {"progressive": True}, {"restart_marker_rows": 1}]


def encoded(form, values=RGB, **options):
    Pillow.fromarray(values).save(file := io.BytesIO(), form, **options)
    return file.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(data, as_mask=False):
        (tmp_path / "picture").write_bytes(data)
        return unpacked(open_image(tmp_path / "picture", as_mask).pixels)

    return read


def refused(cause="damaged"):
    return pytest.raises(FoveateError, match=f'picture": .*{cause}.*Copy or export it again')


def holed(data, place, size=4096):
    return data[:place] + bytes(size) + data[place + size :]


@pytest.mark.parametrize("values", [RGB, RGB[..., 0]], ids=["colour", "grey"])
@pytest.mark.parametrize(
    ("form", "options"),
    [*(("JPEG", {"quality": 90} | each) for each in JPEGS), ("PNG", {}), ("GIF", {})],
)
def test_zeros_anywhere_inside_are_noticed(read, form, options, values):
    data = encoded(form, values, **options)
    for place in np.linspace(1000, len(data) - 4200, 20, dtype=int):
        with refused():
            read(holed(data, place))


@pytest.mark.parametrize("options", JPEGS)
def test_a_jpeg_that_lacks_a_piece_is_refused(read, options):
    data = encoded("JPEG", quality=90, **options)
    with refused():
        read(data[:9000] + data[13000:])


@pytest.mark.parametrize("options", JPEGS)
def test_the_harmless_oddities_of_jpegs(read, options):
    data = encoded("JPEG", **options)
    tables, scan = data.index(b"\xff\xdb"), data.rindex(b"\xff\xda")
    odd = [
        data[:tables] + b"stray" + data[tables:],
        data[:scan] + bytes(3) + data[scan:],
        data[:tables] + b"\xff\xff" + data[tables:],
        data[:-2] + b"some stray bytes at the end" + data[-2:],
        data[:-2] + bytes(5000) + data[-2:],
        data + bytes(5000),
        data + b"a trailer" + data[:999],
        data.replace(b"JFIF\0\1", b"JFIF\0\7"),
        encoded("JPEG", comment=bytes(999) + b"\xff\xd9", **options),
    ]
    for each in odd:
        assert np.array_equal(read(each), read(data))


@pytest.mark.parametrize("options", JPEGS)
@pytest.mark.parametrize("shape", [(1500, 2000), (1500, 2000, 3)])
def test_a_flat_jpeg_is_sound_though_its_data_may_be_zeros(read, options, shape):
    values = np.zeros(shape, "u1")
    values[-8:, -8:] = 255
    assert read(encoded("JPEG", values, **options))[..., :1400, :].max() == 0


def claiming(form, side, **options):
    data = bytearray(encoded(form, **options))
    if form == "JPEG":
        frame = data.index(b"\xff\xc2" if options.get("progressive") else b"\xff\xc0")
        struct.pack_into(">HH", data, frame + 5, side, side)
    elif form == "PNG":
        struct.pack_into(">II", data, 16, side, side)
        struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    elif form == "GIF":
        struct.pack_into("<HH", data, data.index(b",\0\0\0\0") + 5, side, side)
    else:
        struct.pack_into("<ii", data, 18, side, side)
    return data


@pytest.mark.parametrize("side", [360, 2000, 20_000, 60_000])
@pytest.mark.parametrize("form", ["JPEG", "PNG", "GIF", "BMP"])
def test_a_header_that_claims_more_than_there_is(read, form, side):
    with refused():
        read(claiming(form, side))


@pytest.mark.parametrize("options", JPEGS)
def test_a_far_too_large_jpeg_is_refused_from_its_header(tmp_path, options):
    (tmp_path / "picture").write_bytes(claiming("JPEG", 20_000, **options))
    with refused("claims more pixels"):
        open_image(tmp_path / "picture")


def png(rows, depth, kind, *chunks):
    """It claims 40 rows."""
    head = b"IHDR" + struct.pack(">IIBBBBB", 8, 40, depth, kind, 0, 0, 0)
    parts = [head, *chunks, b"IDAT" + zlib.compress(bytes((1 + depth) * rows)), b"IEND"]
    whole = (struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in parts)
    return b"\x89PNG\r\n\x1a\n" + b"".join(whole)


@pytest.mark.parametrize("as_mask", [False, True])
@pytest.mark.parametrize("form", [(1, 0), (8, 0), (16, 0), (8, 3, b"PLTE\1\2\3")])
def test_a_png_with_half_its_rows(read, form, as_mask):
    assert read(png(40, *form), as_mask).shape[2:] == (40, 8)
    with refused():
        read(png(20, *form), as_mask)


def test_the_harmless_oddities_of_pngs(read, capfd):
    sound = png(40, 8, 0)
    profile = b"iCCPa\0\0" + zlib.compress(b"no profile")
    for each in (sound + b"more", sound[:-12], png(41, 8, 0), png(40, 8, 0, profile, b"tRNS\0\0")):
        assert np.array_equal(read(each), read(sound))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("layout", [{"tile": (128, 128)}, {"rowsperstrip": 96}, None])
def test_a_jpeg_inside_a_tiff(read, layout):
    if layout:
        tifffile.imwrite(file := io.BytesIO(), RGB, compression="jpeg", **layout)
    data = file.getvalue() if layout else encoded("TIFF", compression="jpeg")  # with shared tables
    with tifffile.TiffFile(io.BytesIO(data)) as tiff:
        assert np.array_equal(read(data)[0], np.moveaxis(tiff.asarray(), 2, 0))
        start = tiff.pages.first.dataoffsets[1]
    with refused():
        read(holed(data, start + 1000, 1024))


@pytest.mark.parametrize("compression", [None, "zlib", "lzw", "packbits"])
def test_a_tiny_tiff_with_a_huge_header_is_damaged_and_not_large(read, compression):
    tifffile.imwrite(file := io.BytesIO(), RGB[:2, :2, 0], compression=compression, metadata=None)
    file.seek(0)
    with tifffile.TiffFile(file) as tiff:
        for name in ("ImageWidth", "ImageLength", "RowsPerStrip"):
            tiff.pages.first.tags[name].overwrite(80_000)
    with refused("claims more pixels"):
        read(file.getvalue())


def test_memory_is_blamed_only_for_a_file_that_could_need_it(read):
    with mock.patch.object(pictures.imagecodecs, "png_decode", side_effect=MemoryError):
        with refused():
            read(png(40, 8, 0))
        with pytest.raises(FoveateError, match="memory"):
            read(encoded("PNG"))
