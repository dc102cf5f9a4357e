import json
import struct

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

from foveate_core.errors import FoveateError
from foveate_core.files.exports.tiffs import write_classes
from foveate_core.files.finding import files_in
from foveate_core.files.images import open_image
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import PixelSize
from foveate_core.project.classes import Class
from foveate_core.work import Work
from scenes import SHARED, image_of, needs_shared, packed, unpacked

RGB = np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8)
DEEP = RGB.astype("u2") * 250 + 3


def first_plane(path):
    return np.moveaxis(open_image(path).pixels.read(0), 0, 2)


@pytest.mark.parametrize(
    ("name", "write", "expected"),
    [
        ("a.png", lambda p: Image.fromarray(RGB).save(p), RGB),
        ("a.BMP", lambda p: Image.fromarray(RGB).save(p), RGB),
        ("alpha.png", lambda p: Image.fromarray(RGB).convert("RGBA").save(p), RGB),
        (
            "grey alpha.png",
            lambda p: Image.fromarray(RGB[..., 0]).convert("LA").save(p),
            RGB[..., :1],
        ),
        (
            "grey palette.png",
            lambda p: Image.fromarray(RGB[..., 0]).convert("P").save(p),
            RGB[..., :1],
        ),
        ("deep.png", lambda p: p.write_bytes(imagecodecs.png_encode(DEEP)), DEEP),
        ("png in disguise.tif", lambda p: Image.fromarray(RGB).save(p, "PNG"), RGB),
        (
            "žluť 細胞.tif",
            lambda p: tifffile.imwrite(p, DEEP, byteorder=">", compression="lzw"),
            DEEP,
        ),
        ("alpha.tif", lambda p: Image.fromarray(RGB).convert("RGBA").save(p), RGB),
        (
            "planar.tif",
            lambda p: tifffile.imwrite(p, np.moveaxis(RGB, 2, 0), photometric="rgb", metadata=None),
            RGB,
        ),
        ("column.tif", lambda p: tifffile.imwrite(p, RGB[:, :1, 0]), RGB[:, :1, :1]),
        (
            "bits.png",
            lambda p: Image.fromarray(RGB[..., 0] > 99).save(p),
            255 * (RGB[..., :1] > 99),
        ),
    ],
)
def test_pixels_are_read_unchanged(tmp_path, name, write, expected):
    write(tmp_path / name)
    assert np.array_equal(first_plane(tmp_path / name), expected)


def test_exif_orientation_is_applied(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(RGB).save(tmp_path / "a.jpg", exif=exif)
    assert open_image(tmp_path / "a.jpg").shape == (30, 20)


@pytest.mark.parametrize(
    ("axes", "expected"), [("ZYX", (1, 3, 1)), ("TYX", (3, 1, 1)), ("CYX", (1, 1, 3))]
)
def test_axes_come_from_metadata_and_three_is_not_rgb(tmp_path, axes, expected):
    tifffile.imwrite(
        tmp_path / "a.tif", np.moveaxis(RGB, 2, 0), imagej=True, metadata={"axes": axes}
    )
    image = open_image(tmp_path / "a.tif")
    assert (image.metadata.frames, image.slices, image.channels) == expected
    assert not image.metadata.is_rgb


@pytest.mark.parametrize("share", [0, 0.01, 0.4, 0.7])
@pytest.mark.parametrize(
    "write",
    [
        lambda p: Image.fromarray(RGB).save(p, "PNG"),
        lambda p: Image.fromarray(RGB).save(p, "JPEG"),
        lambda p: Image.fromarray(RGB).save(p, "BMP"),
        lambda p: tifffile.imwrite(p, RGB),
        lambda p: tifffile.imwrite(p, RGB, compression="zlib", rowsperstrip=4),
        lambda p: tifffile.imwrite(p, DEEP.T, imagej=True, metadata={"axes": "ZYX"}),
        lambda p: tifffile.imwrite(
            p, DEEP.T, photometric="minisblack", compression="zlib", metadata=None
        ),
    ],
)
def test_a_file_that_was_cut_short_is_refused_by_name(tmp_path, write, share):
    write(path := tmp_path / "cut.tif")
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(FoveateError, match=r'Cannot read ".*cut\.tif": '):
        unpacked(open_image(path).pixels)


def test_a_header_past_the_limit_is_refused_without_reading(tmp_path):
    Image.fromarray(RGB).save(path := tmp_path / "huge.bmp")
    data = bytearray(path.read_bytes())
    data[18:26] = struct.pack("<ii", 200_000, 200_000)
    path.write_bytes(data)
    with pytest.raises(FoveateError, match="the limit is 8 GB"):
        open_image(path)


def test_a_folder_gives_only_its_visible_images(tmp_path):
    for name in ("a.TIF", "sub/b.png", "._a.TIF", "Thumbs.db", "notes.txt", ".cache/c.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert files_in(tmp_path) == [tmp_path / "a.TIF", tmp_path / "sub/b.png"]


def test_the_export_is_a_coloured_calibrated_imagej_tiff(tmp_path):
    values = RGB[None, ..., 0] % 3
    classes = (Class(1, "gläss", "#102030"), Class(2, "細胞", "#ff0080"))
    image = image_of(values, pixel_size=PixelSize(0.25, 0.5))
    write_classes(path := tmp_path / "a.tif", packed(values), image, classes, Work())
    with tifffile.TiffFile(path) as tiff:
        page = tiff.pages.first
        assert np.array_equal(tiff.asarray(), values[0])
        assert (page.colormap.T[:3] // 257).tolist() == [[0, 0, 0], [16, 32, 48], [255, 0, 128]]
        assert (page.colormap.shape, page.is_tiled, page.compression) == ((3, 256), False, 8)
        assert tiff.imagej_metadata["unit"] == "um"
        assert "2 = 細胞" in tiff.imagej_metadata["Info"]
    assert open_image(path).metadata.pixel_size == PixelSize(0.25, 0.5)


@needs_shared
def test_real_files_match_their_known_answers():
    entries = json.loads((SHARED / "formats/manifest.json").read_text())["files"]
    for entry in (each for each in entries if each["kind"] != "annotation"):
        image = open_image(SHARED / "formats" / entry["file"], entry["kind"] == "mask")
        want, name = entry["expected"], entry["file"]
        assert [*image.sizes.values(), *image.shape] == [want[axis] for axis in "TZCYX"], name
        quarter = Box(0, 0, max(1, want["Y"] // 2), want["X"] // 2)
        planes = {
            "first_plane_mean": image.pixels.read(0)[None],
            "first_plane_top_left_quarter_mean": image.pixels.read(0, quarter)[None],
            "last_plane_mean": image.pixels.read(image.planes - 1)[None],
            "all_planes_mean": unpacked(image.pixels),
        }
        for key, values in planes.items():
            means = values.mean((0, 2, 3), "f8") / (255 if want["dtype"] == "bool" else 1)
            assert means == pytest.approx(want[key], abs=want["mean_tolerance"]), (name, key)
        size, z = image.metadata.pixel_size, image.metadata.z_step
        steps = size and vars(size) | ({"z": z} if z else {})
        assert steps == (
            want["pixel_size_um"] and pytest.approx(want["pixel_size_um"], rel=1e-3)
        ), name
        assert (
            list(image.metadata.channel_names) == (want["channel_names"] or []) or "sweep" in name
        )
        assert image.pixels.dtype == want["dtype"].replace("bool", "uint8"), name
