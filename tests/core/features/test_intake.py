import colorsys

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from foveate_core.features.colour import convert
from foveate_core.features.resampling import resample, resample_labels
from foveate_core.features.scaling import Scaling, mix
from foveate_core.pixels.box import Box
from foveate_core.pixels.gaps import fill_gaps
from foveate_core.project.settings import ColourSpace

RGB = ColourSpace.RGB
shapes = st.tuples(st.integers(8, 60), st.integers(8, 60))


def test_hsvi_matches_colorsys():
    rgb = np.random.default_rng(0).integers(0, 5, (3, 200)).astype("f4") / 4
    expected = [(*colorsys.rgb_to_hsv(*pixel), pixel.mean()) for pixel in rgb.T]
    np.testing.assert_allclose(convert(rgb, ColourSpace.HSVI).T, expected, atol=1e-6)


def test_mixing_is_a_matrix_product():
    random = np.random.default_rng(0)
    matrix, channels = random.random((2, 5), "f4"), random.random((5, 70, 71), "f4")
    np.testing.assert_allclose(mix(matrix, channels), np.tensordot(matrix, channels, 1), rtol=1e-5)


@given(
    st.sampled_from([1, 3, 5, 12]),
    st.sampled_from([(257, 0, "u2"), (1, 32768, "u2"), (1e-9, 0, "f4"), (1, 4e9, "f8")]),
)
def test_scaled_channels_do_not_depend_on_units(channels, units):
    pixels = np.random.default_rng(0).integers(0, 256, (channels, 500))
    other = (pixels * units[0] + units[1]).astype(units[2])
    one, two = (Scaling.fit(each, channels == 3, RGB).apply(each, RGB) for each in (pixels, other))
    np.testing.assert_allclose(one, two, atol=1e-4)


def test_a_flat_channel_scales_to_finite_values():
    flat = np.full((2, 50), 7, "u1")
    assert (Scaling.fit(flat, False, RGB).apply(flat, RGB) == 0).all()


@given(shapes, shapes)
def test_resampling_matches_pillow_and_has_no_seams(old, new):
    plane = np.random.default_rng(0).random((1, *old), "f4")

    def part(box):
        return resample(lambda source: plane[:, *source.slices], old, new, box)[0]

    whole = part(Box.of(new))
    expected = Image.fromarray(plane[0]).resize(new[::-1], Image.BILINEAR)
    np.testing.assert_allclose(
        whole[1:-1, 1:-1][3:-3, 3:-3], np.array(expected)[4:-4, 4:-4], atol=1e-5
    )
    assert all((part(tile) == whole[tile.slices]).all() for tile in Box.of(new).tiles(7, 5))


@given(st.integers(0, 59), shapes)
def test_a_thin_stroke_survives_any_pixel_size(row, new):
    labels = np.zeros((60, 60), "u1")
    labels[row] = 3
    found = resample_labels(lambda box: labels[box.slices], labels.shape, new, Box.of(new))
    assert found[int((row + 0.5) * new[0] / 60)].tolist() == [3] * new[1]
    assert (found > 0).any(1).sum() <= 2


def test_a_gap_is_filled_with_the_mirror_image():
    row = np.array([[[1, 2, 3, 4, np.nan, np.nan]]])
    assert fill_gaps(row, np.isnan(row[0])).tolist() == [[[1, 2, 3, 4, 3, 2]]]
