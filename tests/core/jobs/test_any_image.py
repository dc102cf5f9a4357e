"""What both models promise, whatever the images."""

from dataclasses import replace

import numpy as np
import pytest

from foveate_core.errors import Cancelled, FoveateError
from foveate_core.jobs.train import train
from foveate_core.models.segmenter import Segmenter
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import PixelSize
from foveate_core.project.project import Project
from foveate_core.project.settings import (
    PUBLISHED_NTREE,
    PUBLISHED_SCMMO,
    ColourSpace,
    Function,
    Method,
    NTreeSettings,
    Settings,
)
from foveate_core.work import Work
from scenes import (
    NTREE,
    SCMMO,
    agreement,
    both_models,
    cells,
    image_of,
    probabilities,
    project_of,
    segmented,
    strokes,
    trained,
)


@pytest.fixture(scope="module", params=["strokes", "masks", "scmmo"])
def float_model(request):
    pixels, truth = cells(0, (240, 260))
    labels = truth if request.param == "masks" else strokes(truth)
    image = image_of(pixels.astype("f4"), pixel_size=PixelSize(0.5, 0.5))
    return trained((image, labels), settings=SCMMO if request.param == "scmmo" else NTREE)


@both_models
@pytest.mark.parametrize(
    ("channels", "dtype"), [(1, "u1"), (2, "u2"), (3, "f4"), (5, "i2"), (204, "u2")]
)
def test_learns_any_channels_and_pixel_type_from_images_of_different_sizes(
    settings, channels, dtype
):
    one, two, test = (cells(k, (60 + 9 * k, 90 - 7 * k), channels) for k in range(3))
    pairs = [(one[0].astype(dtype), strokes(one[1], 12)), (two[0].astype(dtype), two[1])]
    assert (
        agreement(segmented(trained(*pairs, settings=settings), test[0].astype(dtype)), test[1])
        > 0.95
    )


@pytest.mark.parametrize(
    "settings",
    [
        Settings(ntree=PUBLISHED_NTREE),
        Settings(ntree=NTreeSettings(levels=1)),
        Settings(ntree=NTreeSettings(3, 5, 2, Function.MEDIAN, ColourSpace.GREY)),
        *(
            Settings(method, scmmo=replace(PUBLISHED_SCMMO, window=3))
            for method in Method
            if method != "ntree"
        ),
    ],
)
@pytest.mark.parametrize("channels", [1, 3])
def test_advanced_settings_work(settings, channels):
    pixels, truth = cells(1, channels=channels)
    model = trained(cells(0, channels=channels), settings=settings)
    assert agreement(segmented(model, pixels), truth) > 0.95


@both_models
def test_63_classes(settings):
    truth = np.kron(np.arange(1, 64).reshape(7, 9), np.ones((16, 16))).astype("u1")
    colours = np.stack([truth % 4, truth // 4 % 4, truth // 16]) * 60 + 20
    pixels = (colours + np.random.default_rng(0).normal(0, 3, colours.shape)).astype("u1")
    found = segmented(trained((pixels, truth), settings=settings), pixels)
    assert set(found.ravel()) == set(range(1, 64))
    assert agreement(found, truth) > 0.95


@both_models
def test_class_values_are_kept_and_a_class_with_no_labels_is_never_predicted(settings):
    pixels, truth = cells(0)
    values = np.array([0, 63, 7], "u1")
    project = project_of((pixels, values[strokes(truth)]), settings=settings).with_new_class()
    found = segmented(train(project, Work()), pixels)
    assert set(found.ravel()) == {7, 63}
    assert agreement(found, values[truth]) > 0.95


@both_models
def test_trains_on_two_pixels(settings):
    pixels, labels = np.array([[[10, 200]]], "u1"), np.array([[1, 2]], "u1")
    assert segmented(trained((pixels, labels), settings=settings), pixels).tolist() == [[1, 2]]


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (3, 2), (50, 1)])
def test_images_smaller_than_the_reach_get_probabilities_everywhere(float_model, shape):
    segmenter = Segmenter(float_model)
    image = image_of(cells(2)[0][:, : shape[0], : shape[1]].astype("f4"))
    found = probabilities(segmenter, image)
    assert found.shape == (2, *shape)
    assert found.min() >= 0
    np.testing.assert_allclose(found.sum(0), 1, atol=1e-5)


def test_the_border_is_as_right_as_the_middle(float_model):
    pixels, truth = cells(3, (200, 200))
    right = segmented(float_model, pixels.astype("f4")) == truth
    assert np.mean([right[0], right[-1], right[:, 0], right[:, -1]]) > right.mean() - 0.02 > 0.94


@pytest.mark.parametrize(
    ("step", "has_gaps"), [(0.5, False), (0.5, True), (0.37, False), (0.8, False)]
)
def test_tiles_have_no_seams(float_model, step, has_gaps):
    pixels = cells(4, (701, 650))[0].astype("f4")
    if has_gaps:
        pixels[:, 100:420, 250:300] = pixels[:, 500:, 400:] = np.nan
    segmenter = Segmenter(float_model)
    image = image_of(pixels, pixel_size=PixelSize(step, step))
    whole = probabilities(segmenter, image)
    for tile in Box.of(pixels.shape).tiles(301, 277):
        assert (probabilities(segmenter, image, tile) == whole[:, *tile.slices]).all()


def test_nan_becomes_no_class_and_spoils_nothing(float_model):
    pixels, truth = cells(5, (150, 150))
    pixels = pixels.astype("f4")
    pixels[0, 40:90, 30:100] = np.nan
    pixels[0, 120, 7] = np.inf
    pixels[0, 9, 9] = np.nan
    found, gaps = segmented(float_model, pixels), ~np.isfinite(pixels[0])
    assert ((found == 0) == gaps).all()
    assert (found == truth)[34:96, 24:106][~gaps[34:96, 24:106]].mean() > 0.96
    assert not segmented(float_model, pixels * np.nan).any()


@both_models
def test_labels_on_nan_teach_nothing(settings):
    pixels, truth = cells(0)
    pixels, labels = pixels.astype("f4"), strokes(truth, 12)
    pixels[:, :30], labels[:30] = np.nan, 3
    model = trained((pixels, labels), settings=settings)
    assert [each.value for each in model.card.classes] == [1, 2]
    assert agreement(segmented(model, cells(1)[0].astype("f4")), cells(1)[1]) > 0.95


@pytest.mark.parametrize(
    ("settings", "shape"), [(NTREE, (96, 128)), (NTREE, (230, 230)), (SCMMO, (96, 128))]
)
def test_the_seed_decides_the_result_and_the_threads_do_not(settings, shape):
    pair, test = cells(0, shape), cells(1, (600, 300))[0]
    one, three = (trained(pair, settings=settings, threads=threads) for threads in (1, 3))
    assert all(np.array_equal(one.arrays[name], three.arrays[name]) for name in one.arrays)
    assert (segmented(one, test, 1) == segmented(three, test, 3)).all()
    other = trained(pair, settings=replace(settings, seed=1))
    assert not all(np.array_equal(one.arrays[name], other.arrays[name]) for name in one.arrays)


def discs(step, shift):
    """Discs of 4 and of 8 µm radius, alike but for their size."""
    y, x = np.indices((round(120 / step),) * 2) * step + step / 2 + shift
    is_large = (y // 24 + x // 24) % 2
    truth = 1 + (np.hypot(y % 24 - 12, x % 24 - 12) < 4 + 4 * is_large) * (1 + is_large)
    pixels = 50 + 100 * (truth > 1) + np.random.default_rng(0).normal(0, 2, (1, *truth.shape))
    return image_of(pixels.astype("u1"), pixel_size=PixelSize(step, step)), truth.astype("u1")


@pytest.mark.parametrize("settings", [NTREE, Settings(Method.SCMMO)])
def test_pixel_sizes_are_brought_to_one(settings):
    model = trained(discs(0.5, 0), discs(1, 1), discs(1, 2), settings=settings)
    assert model.card.kind.pixel_size == PixelSize(1, 1)
    image, truth = discs(0.5, 3)
    found = segmented(model, image)
    assert (found[truth == 2] == 2).mean() > 0.85
    assert (found[truth == 3] == 3).mean() > 0.85


@both_models
def test_training_reports_rising_progress_and_can_be_cancelled(settings):
    project, seen = project_of(cells(0), settings=settings), []
    train(project, Work(2, seen.append))
    assert len(seen) > 8
    assert np.diff(seen).min() > -1e-9 and seen[-1] > 0.9
    seen.clear()
    with pytest.raises(Cancelled):
        train(project, Work(2, seen.append, lambda: bool(seen) and seen[-1] > 0.3))


def test_bad_training_sets_are_refused_with_their_cause():
    pixels, truth = cells(0)
    grey = image_of(pixels, "grey.tif"), truth
    cases = {
        "No training image has labels": Project(),
        'Only "Class 2" has labels': project_of((pixels, truth * (truth == 2))),
        '"rgb.tif" has 3 channels, but "grey.tif" has 1': project_of(
            grey, (image_of(cells(0, channels=3)[0], "rgb.tif"), truth)
        ),
        '"deep.tif" is 16-bit, but "grey.tif" is 8-bit': project_of(
            grey, (image_of(pixels.astype("u2"), "deep.tif"), truth)
        ),
        "Check its calibration": project_of(
            discs(1, 0), (image_of(pixels, pixel_size=PixelSize(50, 50)), truth)
        ),
    }
    for cause, project in cases.items():
        with pytest.raises(FoveateError, match=cause):
            train(project, Work())
