"""Each format is written here with known pixels, in the ways that its users save it."""

from pathlib import Path
from unittest import mock

import h5py
import liffile
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image as Pillow
from PIL import ImageOps
from pylibCZIrw import czi

from foveate_core.cache import ArrayCache
from foveate_core.errors import FoveateError
from foveate_core.files.channel_sets import common_marks, grouped
from foveate_core.files.finding import expand
from foveate_core.files.images import open_image, open_images
from foveate_core.files.names import bare
from foveate_core.files.readers import tiff_pieces
from foveate_core.pixels.box import Box
from foveate_core.pixels.gaps import find_gaps
from foveate_core.viewing.pyramid import Pyramid
from foveate_core.work import Work
from scenes import SHARED, needs_shared, unpacked, write_ome_set

STACK = np.random.default_rng(0).integers(0, 60000, (2, 3, 2, 70, 90), "u2")  # TZCYX
PLANES = STACK.reshape(6, 2, 70, 90)
RGB = (STACK[0, :, 0] >> 8).astype("u1")


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"byteorder": ">"},
        {"tile": (32, 48)},
        {"tile": (16, 16), "compression": "zstd", "bigtiff": True},
        {"rowsperstrip": 9, "compression": "lzw", "predictor": True},
        {"tile": (32, 32), "compression": "jpeg2000", "compressionargs": {"reversible": True}},
    ],
)
@pytest.mark.parametrize("layout", ["pages", "contig", "separate"])
def test_any_box_of_a_tiff_is_that_part_of_the_whole(tmp_path, monkeypatch, options, layout):
    monkeypatch.setattr(tiff_pieces, "SMALL_PAGE", 0)
    if layout == "pages":
        want = PLANES
        tifffile.imwrite(tmp_path / "a.tif", STACK, ome=True, metadata={"axes": "TZCYX"}, **options)
    else:
        want, stored = RGB[None], np.moveaxis(RGB, 0, 2) if layout == "contig" else RGB
        tifffile.imwrite(
            tmp_path / "a.tif",
            stored,
            photometric="rgb",
            planarconfig=layout,
            metadata=None,
            **options,
        )
    pixels = open_image(tmp_path / "a.tif").pixels
    assert np.array_equal(unpacked(pixels), want)

    @given(st.integers(0, 69), st.integers(0, 89), st.integers(1, 70), st.integers(1, 90))
    def check(top, left, rows, columns):
        box = Box(top, left, top + rows, left + columns).clipped(Box.of(want.shape))
        assert np.array_equal(pixels.read(len(want) - 1, box), want[-1, :, *box.slices])

    check()


def test_ome_series_are_scenes_with_their_own_names_and_sizes(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.ome.tif") as file:
        for name, step in (("A/1", 0.5), ("B2", 0.25), ("label image", 9)):
            channels = {"Name": ["DAPI", "GFP"]}
            about = {"axes": "CZYX", "Name": name, "PhysicalSizeX": step, "Channel": channels}
            file.write(STACK[0].swapaxes(0, 1), photometric="minisblack", metadata=about)
    scenes = open_images([tmp_path / "a.ome.tif"])
    assert [bare(each.name) for each in scenes] == ["a.ome #1 A_1", "a.ome #2 B2"]
    assert [each.metadata.pixel_size.x for each in scenes] == [0.5, 0.25]
    assert scenes[1].metadata.channel_names == ("DAPI", "GFP")
    assert np.array_equal(unpacked(scenes[1].pixels), STACK[0])


@pytest.mark.parametrize(("suffix", "has_companion"), [(".ome.tif", 0), (".tif", 0), (".tif", 1)])
def test_an_ome_image_in_several_files_is_found_once_and_whole(tmp_path, suffix, has_companion):
    first, second = write_ome_set(tmp_path, PLANES[:2, 0], suffix, has_companion)
    assert list(expand([tmp_path])) == list(expand([second, first])) == [first]
    assert list(expand([second])) == [second]
    image = open_image(second)
    assert np.array_equal(unpacked(image.pixels), PLANES[:2, :1]) and image.metadata.frames == 2
    second.unlink()
    with pytest.raises(FoveateError, match="planes are missing"):
        open_image(first)


def test_only_a_slides_own_label_is_passed_over(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.ome.tif") as file:
        for name in ("Control", "Labelled cells", "Macrophages", "macro image"):
            file.write(RGB[0], metadata={"Name": name})
    names = [each.name.split(" ", 2)[2] for each in open_images([tmp_path / "a.ome.tif"])]
    assert names == ["Control", "Labelled cells", "Macrophages"]


@pytest.mark.parametrize("is_padded", [False, True])
@pytest.mark.parametrize(("name", "lost"), [("a.ome.tif", 100), ("a.jpg", 1000)])
def test_a_file_that_lacks_only_its_end_is_refused(tmp_path, name, lost, is_padded):
    path = tmp_path / name
    Pillow.fromarray(RGB[0]).save(path) if name == "a.jpg" else tifffile.imwrite(path, STACK)
    path.write_bytes(path.read_bytes()[:-lost] + bytes(lost * is_padded))
    with pytest.raises(FoveateError, match="Copy or export it again"):
        unpacked(open_image(path).pixels)


def test_a_stack_written_page_by_page_is_one_image_with_guessed_axes(tmp_path):
    for plane in PLANES[:, 0]:
        tifffile.imwrite(tmp_path / "a.tif", plane, append=True)
    (image,) = open_images([tmp_path / "a.tif"])
    assert np.array_equal(unpacked(image.pixels), PLANES[:, :1])
    assert image.metadata.is_guessed


@pytest.mark.parametrize(
    ("labels", "names"),
    [(["DAPI", "GFP"] * 6, ("DAPI", "GFP")), ([f"c:{k % 2}/2 - a" for k in range(12)], ())],
)
def test_imagej_slice_labels_name_channels_only_where_they_mean_to(tmp_path, labels, names):
    about = {"axes": "TZCYX", "Labels": labels}
    tifffile.imwrite(tmp_path / "a.tif", STACK, imagej=True, truncate=True, metadata=about)
    image = open_image(tmp_path / "a.tif")
    assert image.metadata.channel_names == names
    assert np.array_equal(unpacked(image.pixels), PLANES)


def test_a_pyramid_is_viewed_from_its_own_levels_and_other_files_are_averaged(tmp_path):
    whole = np.kron(RGB[0], np.ones((16, 16), "u1"))
    with tifffile.TiffWriter(tmp_path / "a.ome.tif") as file:
        file.write(whole, tile=(256, 256), subifds=1)
        file.write(255 - whole[::4, ::4], tile=(256, 256), subfiletype=1)
    tifffile.imwrite(tmp_path / "b.tif", whole, tile=(256, 256))
    for name, want in (("a.ome.tif", 255 - RGB[0]), ("b.tif", RGB[0])):
        pyramid = Pyramid(open_image(tmp_path / name).pixels, 0, ArrayCache(2**20))
        assert np.array_equal(pyramid.part(4, Box.of(want.shape), Work())[0], want)


def test_czi_scenes_mosaics_and_colour(tmp_path):
    with czi.create_czi(str(tmp_path / "é 細胞.czi")) as file:
        for scene, z, c in np.ndindex(2, 3, 2):
            for left in (0, 45):
                part = STACK[scene, z, c, :, left : left + 45, None].copy()
                file.write(part, (500 * scene + left, -9), {"Z": z, "C": c}, scene=scene)
        file.write_metadata(channel_names={0: "DAPI", 1: "GFP"}, scale_x=2e-7, scale_y=2e-7)
    scenes = open_images([tmp_path / "é 細胞.czi"])
    assert np.array_equal([unpacked(each.pixels) for each in scenes], STACK)
    assert scenes[0].metadata.channel_names == ("DAPI", "GFP")
    assert scenes[0].metadata.pixel_size.x == pytest.approx(0.2)
    large = np.kron(RGB, np.ones((1, 32, 32), "u1"))
    with czi.create_czi(str(tmp_path / "b.czi")) as file:
        file.write(np.moveaxis(large[::-1], 0, 2).copy())
    pixels = open_image(tmp_path / "b.czi").pixels
    assert np.array_equal(pixels.read(0), large)
    assert np.array_equal(Pyramid(pixels, 0, ArrayCache(0)).part(5, Box.of(RGB.shape), Work()), RGB)


@pytest.mark.parametrize(
    ("stored", "labels", "want", "is_guessed"),
    [
        (PLANES[0, 0], "", PLANES[:1, :1], False),
        (PLANES[:, 0], "", PLANES[:, :1], True),
        (np.moveaxis(STACK, 2, 4), "", PLANES, True),
        (STACK.transpose(2, 0, 4, 3, 1), "ctxyz", PLANES, False),
    ],
)
def test_hdf5_arrays(tmp_path, stored, labels, want, is_guessed):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["table"] = np.zeros((50, 2))
        file["words"] = "text"
        file["deep/data"] = stored
        for axis, label in zip(file["deep/data"].dims, labels, strict=False):
            axis.label = label
    (image,) = open_images([tmp_path / "a.h5"])
    assert np.array_equal(unpacked(image.pixels), want)
    assert (image.metadata.is_guessed, image.metadata.is_rgb) == (is_guessed, False)


@pytest.mark.parametrize("shape", [(600_000, 10), (2_000_000, 10, 10), (9000, 400_000, 400_000)])
def test_a_header_past_a_limit_is_refused(tmp_path, shape):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("data", shape, "u1", chunks=True)
    with pytest.raises(FoveateError, match=r"a\.h5.*the limit is"):
        open_image(tmp_path / "a.h5")


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_exif_orientation(tmp_path, orientation):
    exif = Pillow.Exif()
    exif[0x0112] = orientation
    Pillow.fromarray(RGB[0]).save(tmp_path / "a.jpg", exif=exif)
    with Pillow.open(tmp_path / "a.jpg") as picture:
        want = np.asarray(ImageOps.exif_transpose(picture))
    assert np.array_equal(open_image(tmp_path / "a.jpg").pixels.read(0)[0], want)


@pytest.mark.parametrize("suffix", [".png", ".gif", ".bmp", ".tif"])
def test_a_pictures_palette_is_expanded(tmp_path, suffix):
    picture = Pillow.fromarray(np.moveaxis(RGB, 0, 2)).quantize(20)
    picture.save(tmp_path / f"a{suffix}")
    want = np.moveaxis(np.asarray(picture.convert("RGB")), 2, 0)
    assert np.array_equal(open_image(tmp_path / f"a{suffix}").pixels.read(0), want)


@needs_shared
@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("zeiss_two_scenes.czi", 2),
        ("leica_tiles_tzc.lif", 4),
        ("leica_wavelength_sweep.lif", 3),
        ("nikon_cluster.nd2", 1),
        ("zeiss_spectral.lsm", 1),
        ("slide_aperio.svs", 1),
        ("2d_cells_apoptotic_1channel.h5", 1),
    ],
)
def test_real_scenes_and_the_same_files_cut_short(tmp_path, name, count):
    scenes = open_images([SHARED / "formats" / name])
    assert len(scenes) == count
    if "tiles" in name:
        tiles = liffile.imread(SHARED / "formats" / name).swapaxes(0, 1).reshape(4, 6, 2, 64, 64)
        assert np.array_equal([unpacked(each.pixels) for each in scenes], tiles)
    whole = (SHARED / "formats" / name).read_bytes()
    for share in (0.0001, 0.3, 0.7):
        (cut := tmp_path / f"{share}{name}").write_bytes(whole[: int(share * len(whole))])
        with pytest.raises(FoveateError, match=f'Cannot read ".*{name}"'):
            [unpacked(each.pixels) for each in open_images([cut])]


@pytest.mark.parametrize(
    ("names", "joined", "marks"),
    [
        ("A01_w1.tif A01_w2.tif", "A01.tif", "w1 w2"),
        ("e_w1DAPI_s2.TIF e_w2GFP_s2.TIF", "e_s2.TIF", "w1 w2"),
        ("C1-cell.tif C2-cell.tif", "cell.tif", "c1 c2"),
        ("r01c02f01-ch1sk1.tiff r01c02f01-ch2sk1.tiff", "r01c02f01sk1.tiff", "ch1 ch2"),
        ("m3_DAPI.png m3_GFP.png", "m3.png", "dapi gfp"),
        ("plate_C01.tif plate_C02.tif plate_D01.tif plate_D02.tif", "", ""),
        ("WT_GFP_1_DAPI.tif WT_GFP_1_GFP.tif", "WT_GFP_1.tif", "dapi gfp"),
        ("cell1.tif cell2.tif", "", ""),
    ],
)
def test_channel_sets_are_told_by_their_names(names, joined, marks):
    paths = [Path(name) for name in names.split()]
    assert common_marks(paths) == tuple(marks.split())
    groups = grouped({path: path for path in paths}, common_marks(paths))
    assert [str(each.name) for each in groups] == (joined or names).split()


def test_a_thumbnail_is_no_image_even_if_it_comes_first(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        file.write(RGB[:, ::7, ::6], photometric="rgb", subfiletype=1, metadata=None)
        file.write(PLANES[0, 0], metadata=None)
    assert [each.shape for each in open_images([tmp_path / "a.tif"])] == [(70, 90)]


def test_other_colour_spaces_become_rgb_or_are_named(tmp_path):
    picture = Pillow.fromarray(np.moveaxis(RGB, 0, 2))
    for mode in ("YCbCr", "CMYK"):
        picture.convert(mode).save(tmp_path / "a.tif")
        image = open_image(tmp_path / "a.tif")
        assert image.metadata.is_rgb and np.abs(image.pixels.read(0) - RGB.astype(int)).max() <= 3
    tifffile.imwrite(tmp_path / "a.tif", np.asarray(picture), photometric="cielab")
    with pytest.raises(FoveateError, match="CIELAB"):
        open_image(tmp_path / "a.tif")


def test_a_czi_that_counts_from_1(tmp_path):
    with czi.create_czi(str(tmp_path / "a.czi")) as file:
        for t in (1, 2):
            file.write(PLANES[t, 0, ..., None].copy(), plane={"T": t, "C": 0, "Z": 0})
    assert np.array_equal(unpacked(open_image(tmp_path / "a.czi").pixels), PLANES[1:3, :1])


def test_what_a_czi_never_imaged_is_a_gap(tmp_path):
    with czi.create_czi(str(tmp_path / "a.czi")) as file:
        for z, y, x in [(0, 0, 0), (0, 20, 40), (1, 0, 0), (2, 20, 40)]:
            file.write(RGB[0, :30, :50, None].copy(), (x - 7, y), {"Z": z}, scene=0)
        file.write(RGB[0, ..., None].copy(), (500, 0), {"Z": 0}, scene=1)
    mosaic, plain = open_images([tmp_path / "a.czi"])
    assert (mosaic.planes, plain.planes, plain.metadata.imaged) == (3, 1, ())
    want = np.ones((3, 50, 90), bool)
    want[:2, :30, :50] = want[::2, 20:, 40:] = False
    box = Box(5, 9, 50, 80)
    assert np.array_equal([find_gaps(mosaic, z, box) for z in range(3)], want[:, *box.slices])


def test_previews_are_skipped_and_in_cell_files_are_joined(tmp_path):
    names = [f"$1/A - 1(fld 1 wv {dye} - {dye}).tif" for dye in ("DAPI", "FITC")]
    (tmp_path / "$1").mkdir()
    for name in [*names, "P_A01_w1_thumb.tif", "P_A01_thumb0a1b2c3d-1111.tif", "left_thumb.tif"]:
        (tmp_path / name).touch()
    groups = grouped(found := expand([tmp_path]), common_marks(found))
    assert [each.name.as_posix() for each in groups] == ["$1/A - 1(fld 1).tif", "left_thumb.tif"]


def test_a_well_is_read_without_the_files_of_the_others(tmp_path):
    wells = "".join(
        f'<Image ID="Image:{k}"><Pixels SizeX="90" SizeY="70" SizeC="1" SizeZ="1" SizeT="1" '
        f'PhysicalSizeX="{k + 1}" Type="uint16" DimensionOrder="XYCZT"><TiffData IFD="0">'
        f'<UUID FileName="{k}.tif">urn:uuid:{k}</UUID></TiffData></Pixels></Image>'
        for k in range(3)
    )
    for k in range(3):
        xml = f'<?xml version="1.0"?><OME UUID="urn:uuid:{k}">{wells}</OME>'
        tifffile.imwrite(tmp_path / f"{k}.tif", PLANES[k, 0], description=xml, metadata=None)
    with mock.patch.object(
        tifffile.TiffFile, "__init__", autospec=True, side_effect=tifffile.TiffFile.__init__
    ) as opening:
        (image,) = open_images([tmp_path / "1.tif"])
    assert {Path(call.args[1]).name for call in opening.call_args_list} == {"1.tif"}
    assert np.array_equal(image.pixels.read(0), PLANES[1, :1]) and image.metadata.pixel_size.x == 2
