import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage

from foveate_core.pixels.box import Box
from foveate_core.pixels.gaps import find_gaps, tiles_of
from foveate_core.pixels.margins import without_margin
from scenes import cells, disc, image_of

PICTURE = cells(0, (150, 200))[0].clip(1)


def margin(pixels):
    image = without_margin(image_of(pixels), 0)
    gaps = find_gaps(image, 0, Box.of(image.shape))
    return np.zeros(image.shape, bool) if gaps is None else gaps


@given(arrays(bool, (7, 9)))
def test_tiles_cover_each_mark_once(marks):
    covered = np.zeros(marks.shape, int)
    for tile in tiles_of(marks):
        covered[tile.slices] += 1
    assert (covered == marks).all()


@given(st.tuples(*[st.sampled_from([0, 1, 10, 64, 300])] * 4))
def test_padding_is_a_margin(widths):
    padded = np.pad(PICTURE, ((0, 0), widths[:2], widths[2:]))
    assert (margin(padded) == (padded[0] == 0)).all()


@pytest.mark.parametrize(
    "pixels",
    [
        ndimage.rotate(PICTURE, 20, (1, 2), order=0),
        ndimage.rotate(PICTURE, 3, (1, 2), order=1, reshape=False),
        PICTURE * ~((np.arange(150) > 90)[:, None] & (np.arange(200) > 120)),
        PICTURE[..., :150] * disc(75, 75, 75, (150, 150)),
    ],
    ids=["turned", "registered", "a missing tile", "an eyepiece"],
)
def test_so_is_black_around_a_picture_of_another_shape(pixels):
    assert (margin(pixels) == (pixels[0] == 0)).all()


@pytest.mark.parametrize(
    "pixels",
    [
        *((PICTURE.astype(int) - level).clip(0) for level in (45, 60, 80, 110)),
        (ndimage.gaussian_filter(255.0 * ~disc(0, 0, 60)[None], 6) - 30).clip(0),
        200 * disc(60, 80, 50)[None],
        200 * disc(60, 80, 1)[None],
        0 * PICTURE,
    ],
)
def test_a_clipped_background_is_not(pixels):
    assert not margin(pixels.astype("u1")).any()
