from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

import slow_ntree
from foveate_core.features.ntree import NTree
from foveate_core.features.symmetry import turned_offsets
from foveate_core.learners.network import Network, quantised
from foveate_core.models.ntree.kernels import sample_taps
from foveate_core.models.ntree.model import NTreeModel
from foveate_core.models.ntree.stage import NEVER, Stage, TapScale, read_taps
from foveate_core.models.segmenter import Segmenter
from foveate_core.pixels.box import Box
from foveate_core.products import UNIT, rounded
from foveate_core.project.settings import PUBLISHED_NTREE, Function, NTreeSettings
from foveate_core.work import Work
from scenes import cells, f1, image_of, segmented, strokes, trained

trees = st.builds(
    NTree,
    st.builds(
        NTreeSettings,
        levels=st.integers(1, 4),
        size=st.sampled_from([3, 5]),
        spacing=st.sampled_from([2, 2, 3]),
        function=st.sampled_from([Function.GAUSSIAN, *Function]),
    )
    | st.just(NTreeSettings()),
    spatial=st.integers(1, 2),
    plain=st.integers(0, 1),
    context=st.integers(0, 1),
    distances=st.sampled_from([(), (), (1,), (2, 6)]),
)
shapes = st.tuples(st.integers(1, 70), st.integers(1, 70))


def random_stage(tree, classes=5):
    random, count = np.random.default_rng(0), len(tree.taps)
    shift = [random.random() * (kind.name in ("CENTRE", "TEXTURE")) for _, kind in tree.taps]
    scale = TapScale(np.array(shift, "f4"), random.uniform(1, 9, count).astype("f4"))
    sizes = (count, 6), (6,), (6, 12), (12,), (12, classes), (classes,)
    return Stage(
        tree, scale, Network(*(random.normal(0, 0.3, size).astype("f4") for size in sizes))
    )


def noise(tree, shape):
    count = tree.spatial + tree.plain + len(tree.beside)
    return np.random.default_rng(1).random((count, *shape), np.float32)


def all_taps(stage, channels):
    rows, columns = np.indices(channels.shape[1:]).reshape(2, -1)
    taps = read_taps(stage.tree, stage.tree.build(channels), stage.scale, rows, columns)
    return taps.reshape(*channels.shape[1:], -1)


@given(trees, shapes)
def test_taps_match_the_slow_reference(tree, shape):
    stage, channels = random_stage(tree), noise(tree, shape)
    expected = slow_ntree.taps(tree, channels, stage.scale)
    np.testing.assert_allclose(all_taps(stage, channels), expected, rtol=7e-4, atol=1e-3)


def in_steps(stage, tiers, shape):
    """The network and its taps, with each tier's taps and weights rounded before they are used."""
    weights, taps = [], []
    for k, (tier, own) in enumerate(zip(tiers, stage.tree.tier_taps, strict=True)):
        grid = np.indices(np.subtract((tier.rows, tier.pitch), 2 * tier.margin))
        found = np.empty((grid[0].size, own.stop - own.start), "f4")
        scale = stage.scale.shift[own], stage.scale.gain[own]
        sample_taps(tier, 1, *scale, tuple(grid.reshape(2, -1)), found, 0)
        planes = quantised(found).T.reshape(-1, *grid[0].shape) / UNIT
        taps += [map_coordinates(each, np.indices(shape) / 2**k, order=1) for each in planes]
        pairs, steps = rounded(stage.network.first[own])
        whole = np.vstack([pairs.view("i2")[:, side::2] for side in (0, 1)])
        weights.append(whole[: len(planes)] * steps[: stage.network.width] * UNIT)
    return stage.network._replace(first=np.vstack(weights)), np.reshape(taps, (len(taps), -1)).T


@given(trees, shapes | st.just((150, 300)), st.integers(2, 9))
def test_the_fused_network_matches_plain_matrices_on_the_rounded_taps(tree, shape, classes):
    stage, tiers = random_stage(tree, classes), tree.build(noise(tree, shape))
    network, taps = in_steps(stage, tiers, shape)
    found = stage.probabilities(tiers, Box.of(shape), Work(1))
    np.testing.assert_allclose(found.reshape(classes, -1).T, network.probabilities(taps), atol=2e-4)


@pytest.mark.parametrize("channels", [1, 204])
def test_rounding_changes_the_class_of_under_one_pixel_in_a_thousand(channels):
    pixels, truth = cells(0, channels=channels)
    model, box = trained((pixels, strokes(truth))), Box.of(truth.shape)
    other = image_of(cells(1, channels=channels)[0])
    planes = Segmenter(model).view(other, 0).around(box, 0)[0]
    (stage,) = NTreeModel.from_arrays(model.card.settings, len(planes), model.arrays).stages
    expected = stage.network.probabilities(all_taps(stage, planes).reshape(box.area, -1))
    found = replace(stage, sure=NEVER).probabilities(stage.tree.build(planes), box, Work(1))
    assert (found.argmax(0).ravel() != expected.argmax(1)).mean() < 0.001


@given(shapes | st.just((140, 530)), st.integers(2, 4), st.sampled_from([0.6, 0.8]))
def test_pixels_between_sure_neighbours_get_their_mean(shape, classes, sure):
    tree = NTree(NTreeSettings(levels=3), 1)
    stage, tiers = random_stage(tree, classes), tree.build(noise(tree, shape))
    each = stage.probabilities(tiers, Box.of(shape), Work(1))
    grid = np.pad(each[:, ::2, ::2], [(0, 0), (0, 1), (0, 1)])
    ys, xs = (np.arange(side) for side in shape)
    means = sum(grid[:, *np.ix_((ys + j) // 2, (xs + k) // 2)] for j in (0, 1) for k in (0, 1)) / 4
    found = replace(stage, sure=sure).probabilities(tiers, Box.of(shape), Work(1))
    is_clear = abs(means.max(0) - sure) > 1e-5
    expected = np.where(means.max(0) >= sure, means, each)
    np.testing.assert_allclose(found[:, is_clear], expected[:, is_clear], atol=1e-6)


@pytest.mark.parametrize("is_thin", [False, True])
def test_a_model_passes_over_pixels_unless_its_things_are_one_pixel_wide(is_thin):
    pixels, truth = cells(0, (200, 200))
    if is_thin:
        truth = 1 + (np.random.default_rng(0).random(truth.shape) < 0.01).astype("u1")
        pixels = pixels // 8 + 100 * truth
    model = trained((pixels, truth if is_thin else strokes(truth)))
    assert (model.arrays["stage0.sure"] > 1) == is_thin
    assert f1(segmented(model, pixels), truth, 2) > (0.99 if is_thin else 0.9)


@pytest.mark.parametrize(
    "settings", [NTreeSettings(levels=5), PUBLISHED_NTREE, NTreeSettings(4, 5)]
)
def test_nothing_beyond_the_reach_matters(settings):
    tree = NTree(settings, 1)
    stage = replace(random_stage(tree, 2), sure=0.6)
    channels = noise(tree, (200, 200))
    box = Box(97, 90, 111, 103)
    changed = channels + 5
    changed[:, *box.grown(tree.reach).slices] = channels[:, *box.grown(tree.reach).slices]
    one, other = (stage.probabilities(tree.build(c), box, Work(1)) for c in (channels, changed))
    assert (one == other).all()


def test_the_published_form_has_neighbours_1_3_and_9_apart_at_full_size():
    tree = NTree(PUBLISHED_NTREE, 4)
    assert [(tree.step(level), tree.stride(level)) for level in range(3)] == [
        (1, 1),
        (3, 1),
        (9, 1),
    ]


@pytest.mark.parametrize("size", [3, 5])
def test_reordering_taps_equals_turning_the_image(size):
    tree = NTree(NTreeSettings(levels=4, size=size), 2)
    ones = np.ones(len(tree.taps), "f4")
    stage, channels = Stage(tree, TapScale(0 * ones, ones), None), noise(tree, (65, 65))
    upright = all_taps(stage, channels)[32, 32]
    for grid, order in zip(turned_offsets(65, 65) + 65**2 // 2, tree.turned_taps(), strict=True):
        turned = channels.reshape(2, -1)[:, grid].reshape(channels.shape)
        np.testing.assert_allclose(all_taps(stage, turned)[32, 32], upright[order], atol=1e-5)
