"""Arrays as scripts save them: their axes, and a last sample that is tagged as alpha."""

import imagecodecs
import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image as Pillow

from foveate_core.files.images import open_image, open_images
from foveate_core.files.readers import alpha
from foveate_core.pixels.box import Box
from image_files import noise, save_h5
from scenes import unpacked

pytestmark = pytest.mark.filterwarnings("ignore:.*tifffile.TiffWriter.write")  # on its defaults


def planes_of(array, axes):
    """(planes, channels, rows, columns)"""
    whole = axes + "".join(axis for axis in "TZCYX" if axis not in axes)
    array = array.reshape(array.shape + (1,) * (5 - array.ndim))
    array = array.transpose([whole.index(axis) for axis in "TZCYX"])
    return array.reshape(-1, *array.shape[2:])


def save_as_skimage(path, array):
    """It asks for RGB whenever the first axis is 3 or 4 long, whatever follows."""
    is_rgb = array.shape[0] in (3, 4)
    options = {"photometric": "rgb", "planarconfig": "separate"} if is_rgb else {}
    tifffile.imwrite(path, array, **options)


WRITERS = {
    "tifffile": tifffile.imwrite,
    "deflated": lambda path, array: tifffile.imwrite(path, array, compression="zlib"),
    "h5py": save_h5,
}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize(
    ("shape", "axes"),
    [
        *(((slices, 40, 50), "ZYX") for slices in (2, 3, 4, 5, 45)),
        *(((40, 50, channels), "YXC") for channels in (2, 4, 6, 12)),
        ((12, 14, 5), "YXC"),
        ((16, 16, 12), "YXC"),
        ((43, 43, 204), "YXC"),
        ((5, 20, 30, 2), "ZYXC"),
        ((3, 20, 20, 9), "ZYXC"),
        ((2, 3, 20, 30), "ZCYX"),
        ((2, 4, 20, 30), "ZCYX"),
        ((5, 2, 20, 30), "ZCYX"),
        ((1, 3, 20, 30), "ZCYX"),
        ((2, 9, 20, 30), "TZYX"),
        ((3, 20, 30, 1), "ZYXC"),
        ((2, 5, 3, 20, 30), "TZCYX"),
        ((2, 3, 20, 30, 2), "TZYXC"),
        ((300, 256, 128), "ZYX"),
        ((200, 40, 16), "ZYX"),
    ],
)
def test_unnamed_axes_are_guessed_and_said_to_be(tmp_path, writer, shape, axes):
    WRITERS[writer](tmp_path / "a.tif", array := noise(shape, "u1"))
    image = open_image(tmp_path / "a.tif")
    assert np.array_equal(unpacked(image.pixels), planes_of(array, axes))
    assert image.metadata.frames == dict(zip(axes, shape, strict=True)).get("T", 1)
    assert (image.metadata.is_guessed, image.metadata.is_rgb) == (True, False)


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("shape", [(20, 30), (1, 20, 30), (20, 30, 1), (1, 1, 20, 30)])
def test_one_picture_is_no_guess(tmp_path, writer, shape):
    WRITERS[writer](tmp_path / "a.tif", noise(shape))
    image = open_image(tmp_path / "a.tif")
    assert (image.pixels.shape, image.metadata.is_guessed) == ((1, 1, 20, 30), False)


@pytest.mark.parametrize("form", [{"ome": True}, {"imagej": True}, {"metadata": None}])
def test_channels_last_under_the_names_that_tifffile_made_up(tmp_path, form):
    tifffile.imwrite(tmp_path / "a.tif", array := noise((40, 50, 6)), **form)
    image = open_image(tmp_path / "a.tif")
    assert np.array_equal(unpacked(image.pixels), planes_of(array, "YXC"))
    assert image.metadata.is_guessed


@pytest.mark.parametrize("is_hdf5", [False, True])
@settings(max_examples=60)
@given(st.permutations("TZCYX"), st.tuples(*[st.integers(1, 5)] * 3), st.integers(0, 3), st.data())
def test_a_files_own_axes_win(tmp_path_factory, is_hdf5, order, lengths, count, data):
    sizes = dict(zip("TZC"[3 - count :], lengths, strict=False)) | {"Y": 7, "X": 9}
    axes = "".join(axis for axis in order if axis in sizes)
    array, path = noise([sizes[axis] for axis in axes]), tmp_path_factory.mktemp("axes") / "a"
    if is_hdf5:
        save_h5(path, array, axes.lower())
    else:
        tifffile.imwrite(path, array, metadata={"axes": axes})
    want = planes_of(array, axes)
    if not is_hdf5 and axes.index("X") < axes.index("Y"):  # as Fiji shows it
        want = want.swapaxes(2, 3)
    image = open_image(path)
    assert np.array_equal(unpacked(image.pixels), want)
    assert image.metadata.frames == sizes.get("T", 1)
    assert not (image.metadata.is_guessed or image.metadata.is_rgb)
    box = Box(data.draw(st.integers(0, 4)), data.draw(st.integers(0, 4)), 5, 6)
    assert np.array_equal(image.pixels.read(len(want) - 1, box), want[-1, :, *box.slices])


@pytest.mark.parametrize(
    ("shape", "axes", "is_rgb"),
    [((3, 20, 30, 3), "ZYXC", True), ((4, 20, 30, 2), "ZYXC", False), ((3, 20, 30), "ZYX", False)],
)
def test_a_short_stack_from_skimage(tmp_path, shape, axes, is_rgb):
    save_as_skimage(tmp_path / "a.tif", array := noise(shape))
    image = open_image(tmp_path / "a.tif")
    assert np.array_equal(unpacked(image.pixels), planes_of(array, axes))
    assert (image.metadata.is_guessed, image.metadata.is_rgb) == (True, is_rgb)


@pytest.mark.parametrize(
    ("shape", "about"),
    [((20, 30, 3), {}), ((20, 30, 3), {"axes": "YXC"}), ((3, 20, 30), {"axes": "SYX"})],
)
def test_a_colour_picture_stays_one(tmp_path, shape, about):
    tifffile.imwrite(tmp_path / "a.tif", noise(shape, "u1"), metadata=about)
    for as_mask in (False, True):
        known = (image := open_image(tmp_path / "a.tif", as_mask)).metadata
        assert (image.pixels.shape, known.is_rgb, known.is_guessed) == ((1, 3, 20, 30), True, False)


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("shape", [(3, 20, 30), (4, 20, 30), (2, 4, 20, 30), (20, 20, 30)])
def test_a_label_stack_keeps_each_slice(tmp_path, writer, shape):
    WRITERS[writer](tmp_path / "a.tif", labels := noise(shape, "u1") % 3)
    mask = open_image(tmp_path / "a.tif", as_mask=True)
    assert np.array_equal(unpacked(mask.pixels), labels.reshape(-1, 1, 20, 30))


def disc(edge):
    distance = np.hypot(*np.mgrid[-20:20, -25:25])
    return (255 * np.clip((15 - distance) / edge, 0, 1)).astype("u1")


SPARSE = noise((40, 50), "u1") * (disc(1) > 0)
SPARSE[20, 20:30] = 255
ALPHAS = {
    "opaque": (np.full((40, 50), 255), 3),
    "even": (np.full((40, 50), 128), 3),
    "cut out": (disc(0.01), 3),
    "feathered": (disc(4), 3),
    "noisy": (noise((40, 50)), 4),
    "dim": (noise((40, 50)) % 4, 4),
    "sparse, and saturated in places": (SPARSE, 4),
}
PICTURES = {
    "a.tif": tifffile.imwrite,
    "a.ome.tif": tifffile.imwrite,
    "pillow.tif": lambda path, array: Pillow.fromarray(array).save(path),
    "a.png": lambda path, array: Pillow.fromarray(array).save(path),
    "deep.png": lambda path, array: path.write_bytes(
        imagecodecs.png_encode(array * np.uint16(257))
    ),
}


@pytest.mark.parametrize("name", PICTURES)
@pytest.mark.parametrize("kind", ALPHAS)
def test_alpha_is_a_channel_if_it_holds_data(tmp_path, name, kind):
    last, channels = ALPHAS[kind]
    array = np.dstack([noise((40, 50, 3)), last]).astype("u1")
    PICTURES[name](tmp_path / name, array)
    image = open_image(tmp_path / name)
    values = image.pixels.read(0) // (257 if name == "deep.png" else 1)
    assert np.array_equal(values, np.moveaxis(array, 2, 0)[:channels])
    assert image.metadata.is_rgb == (channels == 3)


RING = np.minimum(disc(1), 200 - np.minimum(disc(3), 200))  # a thin line with soft edges


@pytest.mark.parametrize("last", [np.zeros((40, 50)), np.tile(np.arange(50) * 5, (40, 1)), RING])
def test_an_empty_or_smooth_sample_is_a_channel_of_an_array_but_not_of_a_picture(tmp_path, last):
    array = np.dstack([noise((40, 50, 3)), last]).astype("u1")
    for name, channels in (("a.tif", 4), ("a.png", 3)):
        PICTURES[name](tmp_path / name, array)
        assert open_image(tmp_path / name).channels == channels


def test_a_large_pictures_alpha_is_judged_from_samples(tmp_path, monkeypatch):
    monkeypatch.setattr(alpha, "SURVEYED", 0)
    tifffile.imwrite(tmp_path / "a.tif", noise((40, 50, 4)), tile=(16, 16))
    assert open_image(tmp_path / "a.tif").channels == 4


def test_four_planes_whose_last_is_opaque_are_a_picture(tmp_path):
    array = noise((4, 20, 30), "u1")
    array[3] = 255
    tifffile.imwrite(tmp_path / "a.tif", array)
    image = open_image(tmp_path / "a.tif")
    assert image.metadata.is_rgb and np.array_equal(image.pixels.read(0), array[:3])


def test_joined_files_are_a_guess_if_any_is(tmp_path):
    tifffile.imwrite(tmp_path / "a_w1.tif", noise((3, 20, 30)), metadata={"axes": "ZYX"})
    tifffile.imwrite(tmp_path / "a_w2.tif", noise((3, 20, 30)))
    (image,) = open_images(sorted(tmp_path.iterdir()))
    assert (image.pixels.shape, image.metadata.is_guessed) == ((3, 2, 20, 30), True)
