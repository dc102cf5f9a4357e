import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from foveate_core.learners.unet import layers
from foveate_core.learners.unet.descent import Descent, evened
from foveate_core.learners.unet.network import GRID, REACH, Passing, Planes, UNet, backward
from foveate_core.learners.unet.patches import Cut, Example, Variety
from foveate_core.learners.unet.targets import (
    CLASS_WEIGHT,
    DEPTH,
    DEPTH_COST,
    DOWN,
    EDGE,
    INSIDE,
    RIGHT,
    SHAPE_WEIGHT,
    TARGETS,
    UNIT,
    VECTOR_COST,
    loss_slopes,
    targets_for,
)
from foveate_core.pixels.box import Box
from foveate_core.work import Work
from scenes import disc

quick = settings(max_examples=15, deadline=None, derandomize=True)
INNER = slice(1, -1), slice(1, -1)


def framed(values):
    return np.pad(values, ((1, 1), (1, 1), (0, 0))).astype("f4")


def noise(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype("f4")


def slow_convolution(source, weights, bias):
    side = len(weights)
    padded = np.pad(source, ((side // 2,) * 2, (side // 2,) * 2, (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, (side, side), (0, 1))
    return np.einsum("yxiab,abio->yxo", windows, weights.astype("f8"), optimize=True) + bias


def slow_halving(fine):
    return (fine[::2, ::2] + fine[1::2, ::2] + fine[::2, 1::2] + fine[1::2, 1::2]) / 4


def slow_doubling(coarse):
    return ndimage.zoom(coarse, (2, 2, 1), order=1, mode="grid-constant", grid_mode=True)


def slow_network(named, picture):
    def through(name, source):
        out = slow_convolution(source, *named[name])
        return np.maximum(out, 0) if len(named[name][0]) == 3 else out

    risen = [through("enter0", picture.astype("f8"))]
    for level in range(1, 5):
        risen.append(through(f"rise{level}", through(f"enter{level}", slow_halving(risen[-1]))))
    found = risen.pop()
    for level in (3, 2, 1, 0):
        handed = through(f"hand{level + 1}", found)
        doubled = np.dstack([slow_doubling(handed[..., [k]]) for k in range(handed.shape[2])])
        found = through(f"fall{level}", risen[level] + doubled)
    return through("out", found)


def slow_loss(outputs, targets):
    weights = targets[..., [CLASS_WEIGHT] + 4 * [SHAPE_WEIGHT]]
    said, wanted = outputs[..., :5], targets[..., :5]
    entropy = (weights * np.logaddexp(0, said) - wanted * said)[..., :2]
    squares = (weights * said**2 / 2 - wanted * said)[..., 2:]
    return entropy.sum() + (squares * (DEPTH_COST, VECTOR_COST, VECTOR_COST)).sum()


@quick
@given(st.integers(2, 9), st.integers(4, 13), st.integers(1, 19), st.sampled_from([1, 3]))
def test_a_convolution_is_the_slow_one(rows, columns, inputs, side):
    source, weights, bias = noise(rows, columns, inputs), noise(side, side, inputs, 32), noise(32)
    wanted, gate = slow_convolution(source, weights, bias), noise(rows, columns, 32)
    out = framed(0 * gate)
    for own, kept in ((layers.NO_GATE, 1), (framed(gate), gate > 0), (out, wanted > 0)):
        layers.convolve(framed(source), weights, bias, own, out)
        np.testing.assert_allclose(out, framed(wanted * kept), atol=1e-4)


@quick
@given(st.integers(1, 12), st.integers(1, 12), st.integers(1, 19), st.sampled_from([1, 3]))
def test_the_weights_slopes_are_the_slow_ones(rows, columns, inputs, side):
    source, slopes = noise(2 * rows, 2 * columns, inputs), noise(2 * rows, 2 * columns, 32)
    weights, bias = np.ones((side, side, inputs, 32), "f4"), np.ones(32, "f4")
    layers.add_weight_slopes(framed(source), framed(slopes), weights, bias)
    windows = np.lib.stride_tricks.sliding_window_view(
        framed(source) if side == 3 else source, (side, side), (0, 1)
    )
    np.testing.assert_allclose(
        weights, 1 + np.einsum("yxiab,yxo->abio", windows, slopes), atol=1e-3
    )
    np.testing.assert_allclose(bias, 1 + slopes.sum((0, 1)), atol=1e-3)


@quick
@given(st.integers(1, 6), st.integers(1, 6))
def test_halving_and_doubling_and_their_ways_back(rows, columns):
    coarse, fine = noise(rows, columns, 32), noise(2 * rows, 2 * columns, 32)
    layers.halve(framed(fine), half := framed(coarse))
    np.testing.assert_allclose(half, framed(slow_halving(fine)), atol=1e-5)
    layers.double_onto(framed(coarse), both := framed(fine), both)
    np.testing.assert_allclose(both, framed(fine + slow_doubling(coarse)), atol=1e-5)
    layers.double_back(framed(fine), back := framed(coarse))
    assert (back[INNER] * coarse).sum() == pytest.approx(
        (slow_doubling(coarse) * fine).sum(), abs=0.01
    )
    layers.halve_back(framed(coarse), framed(fine[::-1]), total := framed(fine))
    wanted = (fine + coarse.repeat(2, 0).repeat(2, 1) / 4) * (fine[::-1] > 0)
    np.testing.assert_allclose(total, framed(wanted), atol=1e-5)


def test_the_network_is_the_slow_one_and_its_slopes_are_finite_differences():
    random = np.random.default_rng(0)
    network, picture = UNet.random(2, random), noise(64, 64, 2)
    network.values[:] += random.normal(0, 0.01, network.values.shape)
    targets = random.random((64, 64, TARGETS), "f4") * (random.random((64, 64, 1)) > 0.3)
    outputs = network.forward(framed(picture), planes := Planes())
    np.testing.assert_allclose(outputs[INNER], slow_network(network.layers, picture), atol=1e-4)
    assert (network.forward(framed(picture), Passing()) == outputs).all()

    loss_slopes(outputs, targets, slopes := np.zeros_like(outputs))
    backward(network.turned(), framed(picture), planes, slopes, total := UNet.zeros(2))
    for name, own in network.layers.items():
        ways = [random.normal(0, 1e-8, each.shape) for each in own]
        ahead, behind = (
            {**network.layers, name: [a + sign * way for a, way in zip(own, ways, strict=True)]}
            for sign in (1, -1)
        )
        losses = [slow_loss(slow_network(each, picture), targets) for each in (ahead, behind)]
        wanted = sum((a * way).sum() for a, way in zip(total.layers[name], ways, strict=True))
        assert (losses[0] - losses[1]) / 2 == pytest.approx(wanted, rel=0.01), name


def test_the_outputs_that_are_wanted_are_those_of_the_whole_picture():
    random = np.random.default_rng(0)
    network, picture = UNet.random(1, random), framed(noise(192, 208, 1))
    whole = network.forward(picture, Passing())[INNER]
    for top, left, rows, columns in [
        (0, 0, 1, 1),
        (190, 207, 2, 1),
        *random.integers(1, 97, (12, 4)),
    ]:
        box = Box(top, left, top + rows, left + columns)
        own = network.forward(picture, Passing(), wanted=box)[INNER]
        assert np.array_equal(own[box.slices], whole[box.slices]) and not own.all()


def test_no_pixel_beyond_the_reach_has_any_effect():
    network = UNet.random(1, np.random.default_rng(0))
    network.values[:] = np.abs(network.values) / 8
    for layer in network.layers.values():
        layer.bias[:] = 0
    for column in range(160, 160 + GRID):
        picture = np.zeros((64, 336, 1))
        picture[32, column] = 1e20
        felt = np.flatnonzero(network.forward(framed(picture), Passing())[INNER].any((0, 2)))
        assert REACH - 2 * GRID < np.abs(felt - column).max() <= REACH


def test_targets_lead_to_each_objects_middle():
    ids = np.where(disc(40, 40, 15), 1, 3 * disc(40, 62, 10)).astype("i4")
    is_outside = (ids == 0) & (np.arange(160) < 100)
    targets = targets_for(ids, is_outside) / UNIT
    assert (targets[..., INSIDE] == (ids > 0)).all()
    assert (targets[..., SHAPE_WEIGHT] == ((ids > 0) | is_outside)).all()
    assert not targets[ids == 0, :CLASS_WEIGHT].any()
    for number in (1, 3):
        own = ids == number
        away = ndimage.distance_transform_edt(own)[own]
        assert np.abs(targets[own, DEPTH] - (away - 0.5) / (away.max() - 0.5)).max() < 0.08
        assert (targets[own, EDGE] == (away < 1.5)).all()
        inward = np.argwhere(own).mean(0) - np.argwhere(own)
        lengths = np.hypot(*inward.T)
        along = (targets[own][:, [DOWN, RIGHT]] * inward).sum(1)[lengths > 3] / lengths[lengths > 3]
        assert along.min() > 0.6 and along.mean() > 0.97


def test_a_long_bent_object_has_a_vector_everywhere():
    ids = (disc(60, 80, 50) & ~disc(60, 80, 44) & ~disc(10, 80, 12)).astype("i4")
    lengths = np.hypot(*targets_for(ids, ids == 0)[ids > 0][:, [DOWN, RIGHT]].T / UNIT)
    assert (lengths > 0.99).mean() > 0.99


@quick
@given(st.integers(0, 1000))
def test_a_patch_is_its_picture_turned_and_its_vectors_turn_with_it(seed):
    ids = disc(60.5, 20.5, 14).astype("i4")
    picture = ndimage.gaussian_filter(noise(120, 160, 2), (2, 2, 0))
    example, random = Example(picture, targets_for(ids, ids == 0)), np.random.default_rng(seed)
    cut = Cut.random(example, np.array([60, 20]), Variety(0.3, 0, 0.3, 0.2, 0.1, 0), random)
    cut.fill(own := np.zeros((66, 66, 2), "f4"), targets := np.zeros((64, 64, TARGETS), "f4"))
    offsets = np.indices((64, 64)) - 32
    places = np.einsum("ab,byx->ayx", cut.steps, offsets) + cut.middle[:, None, None]
    wanted = [
        ndimage.map_coordinates(picture[..., k], places, order=1, mode="nearest") for k in (0, 1)
    ]
    is_seen = places[1] > -0.5
    wanted = (np.dstack(wanted) * cut.tones[0] + cut.tones[1]) * is_seen[..., None]
    np.testing.assert_allclose(own[INNER], wanted, atol=1e-4)
    np.testing.assert_allclose(targets[..., CLASS_WEIGHT], is_seen, atol=1e-5)
    ring = (np.hypot(*offsets) > 4) & (targets[..., INSIDE] > 0.99)
    along = -(targets[..., DOWN] * offsets[0] + targets[..., RIGHT] * offsets[1])[ring]
    assert (along / np.hypot(*offsets)[ring]).min() > 0.9


def test_evening_brings_singular_values_together_and_keeps_their_vectors():
    left, _, right = np.linalg.svd(noise(144, 16), full_matrices=False)
    own = left.T @ evened((left * np.geomspace(1, 0.03, 16)) @ right, 0.5) @ right.T
    assert np.abs(own - np.diag(np.diag(own))).max() < 0.01
    assert 0.3 < np.diag(own).min() < np.diag(own).max() < 0.65


def test_descent_learns_and_is_the_same_with_any_threads():
    ids = (disc(30, 30, 9, (64, 64)) + 2 * disc(40, 50, 7, (64, 64))).astype("i4")
    example = Example((ids > 0)[..., None].astype("f4"), targets_for(ids, ids == 0))

    def trained(threads):
        random = np.random.default_rng(0)
        descent = Descent(UNet.random(1, random), 64)
        for _ in range(40):
            middle, variety = np.array([32, 32]), Variety(0, 0, 0, 0, 0, 0.1)
            cuts = [Cut.random(example, middle, variety, random) for _ in range(5)]
            descent.step(cuts, 0.02, 0, Work(threads))
        return descent.network

    network = trained(1)
    assert (network.values == trained(3).values).all()
    odds = network.forward(framed(example.picture), Passing())[INNER][..., INSIDE]
    assert ((odds > 0) == (ids > 0)).mean() > 0.99
