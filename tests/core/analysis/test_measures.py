"""Against shapes with known answers, and against scikit-image and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage import measure
from sklearn import metrics

from foveate_core.analysis.cleanup import cleaned
from foveate_core.analysis.measures import geometry, intensities
from foveate_core.analysis.objects import Objects
from foveate_core.analysis.outcomes import Outcome, outcomes
from foveate_core.jobs.evaluate import Evaluation, Trial
from foveate_core.pixels.images import PixelSize
from foveate_core.pixels.runs import Runs
from foveate_core.project.measuring import Cleanup, Tidying, name_parts
from foveate_core.project.score import Basis
from foveate_core.work import Work
from scenes import cells, image_of, labelled, packed

AROUND = np.ones((3, 3))


def objects_of(marks):
    return Objects.of(Runs.of(np.ascontiguousarray(marks)))


def disc(y, x, radius, shape=(120, 160)):
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    return np.hypot(rows + 0.5 - y, columns + 0.5 - x) <= radius


def tidy(values, left_out=None, **wishes):
    runs = Runs.of(np.zeros(values.shape, bool) if left_out is None else left_out)
    return cleaned(packed(values.astype("u1")), 0, [Tidying(2, **wishes)], runs, Work()).read(0)[0]


@given(st.integers(0, 999))
def test_every_measure_agrees_with_regionprops_across_chunks(seed):
    pixels, truth = cells(seed, (300, 280), 2)
    objects = objects_of(truth == 2)
    found = geometry(objects, None) | intensities(objects, image_of(pixels), 0)
    regions = measure.regionprops(ndimage.label(truth == 2, AROUND)[0], pixels[1])
    known = {
        "pixels": lambda r: r.area,
        "x_px": lambda r: r.centroid[1] + 0.5,
        "y_px": lambda r: r.centroid[0] + 0.5,
        "perimeter_px": lambda r: r.perimeter_crofton,
        "length_px": lambda r: r.axis_major_length,
        "width_px": lambda r: r.axis_minor_length,
        "mean_Channel 2": lambda r: r.intensity_mean,
        "max_Channel 2": lambda r: r.intensity_max,
        "total_Channel 2": lambda r: r.intensity_mean * r.area,
    }
    for name, of in known.items():
        assert found[name] == pytest.approx([of(each) for each in regions], abs=1e-5), name


@pytest.mark.parametrize("stretch", [1, 2])
def test_a_disc_has_its_true_size_even_in_oblong_pixels(stretch):
    found = geometry(objects_of(disc(60, 80, 50)[::stretch]), PixelSize(0.5, 0.5 * stretch))
    want = {"area_um2": np.pi * 625, "perimeter_um": 50 * np.pi, "length_um": 50, "width_um": 50}
    for name, value in (want | {"x_um": 40, "circularity": 1}).items():
        assert found[name] == pytest.approx([value], rel=0.015), name


def test_nan_is_no_part_of_an_intensity():
    pixels = np.array([[[1, np.nan, 5, 0, np.nan]]], "f4")
    found = intensities(objects_of(np.array([[1, 1, 1, 0, 1]], bool)), image_of(pixels), 0)
    np.testing.assert_equal(
        [found["mean_Channel 1"], found["max_Channel 1"]], [[3, np.nan], [5, np.nan]]
    )


@given(st.integers(0, 999))
def test_holes_borders_and_specks_agree_with_scipy(seed):
    inside = np.random.default_rng(seed).random((30, 40)) < 0.3 + seed / 2500
    numbers = ndimage.label(inside, AROUND)[0]
    rim = np.isin(numbers, np.r_[numbers[0], numbers[-1], numbers[:, 0], numbers[:, -1]]) & inside
    large = inside & (np.bincount(numbers.ravel())[numbers] >= 4)
    assert (tidy(1 + inside, fills_holes=True) == 1 + ndimage.binary_fill_holes(inside)).all()
    assert (tidy(1 + inside, drops_border=True) == (1 + inside) * ~rim).all()
    assert (tidy(1 + inside, min_pixels=4) == 1 + large).all()


def test_a_speck_goes_to_the_class_around_it_and_a_left_out_hole_stays():
    values = np.where(disc(60, 80, 40), 3, 1)
    values[60, 80] = values[5, 5] = 2
    assert tidy(values, min_pixels=2)[[60, 5], [80, 5]].tolist() == [3, 1]
    ring = tidy(1 + disc(60, 80, 30), disc(60, 80, 5), fills_holes=True)
    assert ((ring == 0) == disc(60, 80, 5)).all()


@pytest.mark.parametrize("radius", [5, 10, 25])
def test_touching_discs_are_split_and_single_shapes_are_not(radius):
    pair = disc(60, 50, radius) | disc(62, 50 + 1.6 * radius, radius)
    split = tidy(1 + pair, splits=True)
    sizes = objects_of(split == 2).pixels
    assert sizes == pytest.approx([pair.sum() / 2] * 2, rel=0.15)
    assert ((split == 1) == ~pair).all()
    for single in (
        disc(60, 80, radius),
        disc(60, 80, 2 * radius)[::2],
        disc(60, 80, 2.2 * radius)[::3],
    ):
        assert (tidy(1 + single, splits=True) == 1 + single).all()


def test_a_least_size_means_the_same_area_at_any_pixel_size():
    cleanup = Cleanup(0, (Tidying(2, 100),), PixelSize(0.5, 0.5))
    assert cleanup.at(PixelSize(1, 1)).of(2).min_pixels == 25
    assert cleanup.at(None).of(2).min_pixels == 100


def test_each_region_outcome():
    def objects(text):
        return objects_of(np.array([[letter == "#" for letter in text]]))

    true = " #### ######### #### #### ###      ########  ###      "
    some = " #### #### #### ######### ######## ###            ### "
    counts = outcomes(objects(true), objects(some), 0.75)
    assert counts == dict.fromkeys(Outcome, 1) | {Outcome.MERGED: 2}
    assert outcomes(objects("####"), objects("### "), 0.75)[Outcome.CORRECT] == 1
    assert outcomes(objects("####"), objects("### "), 0.8)[Outcome.TOO_SMALL] == 1
    assert +outcomes(objects("  "), objects("# "), 0.75) == {Outcome.NOISE: 1}


@given(st.integers(0, 999))
def test_scores_agree_with_scikit_learn(seed):
    true, found = np.random.default_rng(seed).choice(np.array([0, 2, 5, 63], "u1"), (2, 270, 20))
    trial = Trial(labelled(true[None], true), packed(true), packed(found))
    score = Evaluation(Basis.TEST_IMAGES, [trial], Cleanup()).score
    pair, values = (true[true > 0], found[true > 0]), [2, 5, 63]
    assert score.values == (*values, 0)
    assert np.array_equal(score.confusion, metrics.confusion_matrix(*pair, labels=score.values))
    assert score.error == pytest.approx(100 - 100 * metrics.accuracy_score(*pair))
    scorers = metrics.recall_score, metrics.precision_score, metrics.f1_score, metrics.jaccard_score
    want = [100 * each(*pair, labels=values, average=None) for each in scorers]
    np.testing.assert_allclose([each[2:] for each in score.classes], np.transpose(want))
    assert score.mean_f1 == pytest.approx(want[2].mean())


def test_the_parts_of_a_name():
    parts = name_parts("run 4/mouse7/liver_r01c12 B-3")
    assert [parts[k, 0] for k in range(-2, 4)] == ["run 4", "mouse7", "liver", "r01c12", "B", "3"]
    assert [parts[1, 1], parts[1, 2]] == ["r01", "c12"]


def test_an_object_that_is_cut_by_what_is_left_out_is_on_the_border():
    values = np.ones((12, 20), "u1")
    values[3:8, 2:7] = values[3:8, 12:17] = 2
    left_out = Runs.of(np.ones((4, 4), bool), 6, 14)
    found = cleaned(packed(values), 0, [Tidying(2, drops_border=True)], left_out, Work()).read(0)[0]
    assert (found == 2).sum() == (found[:, :10] == 2).sum() == 25
