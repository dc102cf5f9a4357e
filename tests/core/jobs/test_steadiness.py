"""Figures follow the sample, not the painting, the staining or the border."""

from dataclasses import replace

import numpy as np
import pytest
import tifffile
from PIL import Image as Pillow
from scipy import ndimage

from foveate_core.files.images import open_image
from scenes import agreement, both_models, cells, segmented, strokes, trained

FRAME = (0, 0), (10, 3), (21, 70)


@both_models
def test_a_black_margin_has_no_class_and_changes_nothing_inside(settings):
    (pixels, truth), test = cells(0), cells(1, (420, 200))[0]
    model = trained((pixels, strokes(truth)), settings=settings)
    expected = np.pad(segmented(model, test), FRAME[1:])
    for threads in (1, 2):
        assert (segmented(model, np.pad(test, FRAME), threads) == expected).all()


def test_a_mask_that_covers_a_margin_teaches_nothing_there():
    (pixels, truth), (test, answer) = cells(0, (260, 260)), cells(1)
    model = trained((np.pad(pixels, FRAME), np.pad(truth, FRAME[1:], constant_values=1)))
    assert agreement(segmented(model, np.pad(test, FRAME)), np.pad(answer, FRAME[1:])) > 0.98


def test_black_that_was_painted_as_a_class_is_no_margin():
    pixels, truth = cells(0)
    model = trained((pixels * (truth == 2), strokes(truth)))
    test = np.pad(np.full((1, 50, 50), 130, "u1"), FRAME)
    found = segmented(model, test)
    assert found.all()
    assert (found[:, -60:] == 1).all()


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_what_is_transparent_has_no_class_whatever_its_colour(tmp_path, name):
    (pixels, truth), (test, answer) = cells(0, channels=3), cells(1, channels=3)
    shown = np.add(*np.indices(answer.shape)) > 50
    picture = np.dstack([*np.where(shown, test, 255), 255 * shown]).astype("u1")
    Pillow.fromarray(picture).save(tmp_path / "a.png")
    tifffile.imwrite(tmp_path / "a.tif", picture, photometric="rgb", extrasamples=["unassalpha"])
    found = segmented(trained((pixels, strokes(truth))), open_image(tmp_path / name))
    assert ((found > 0) == shown).all()
    assert agreement(found, answer * shown) > 0.97


@both_models
@pytest.mark.parametrize("exposure_varies", [False, True])
def test_an_empty_field_of_middle_grey_stays_empty(settings, exposure_varies):
    """As in DIC, where cells are only rougher than their background."""
    random, truth = np.random.default_rng(0), cells(0, (200, 200), size=12)[1]
    rough = 70 * ndimage.gaussian_filter(random.normal(size=truth.shape), 1) * (truth == 2)
    empty, other = random.normal(120, 4, (2, 1, *truth.shape))
    settings = replace(settings, exposure_varies=exposure_varies)
    model = trained(((other + rough).astype("u1"), strokes(truth)), settings=settings)
    assert (segmented(model, empty.astype("u1")) == 2).mean() < 0.005
