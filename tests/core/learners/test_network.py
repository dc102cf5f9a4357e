from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits
from sklearn.neural_network import MLPClassifier

from foveate_core.learners.network import (
    TURNS,
    Course,
    Lessons,
    Network,
    Variation,
    _preparation,
    quantised,
    train_network,
)
from foveate_core.learners.network_kernels import (
    Batches,
    _prepare,
    backpropagate,
    layers_in,
    padded,
    places_in,
    room_for,
)
from foveate_core.products import UNIT
from foveate_core.work import Work


def unvaried(taps, turns=None):
    turns = np.tile(np.arange(taps), (8, 1)) if turns is None else turns
    return Variation(turns.astype("i4"), np.zeros(taps, "f4"), np.zeros(taps, "f4"))


@pytest.mark.parametrize("sizes", [(5, 6, 12, 3), (32, 18, 6, 17)])
def test_the_gradient_matches_finite_differences(sizes):
    random, room = np.random.default_rng(0), room_for(sizes, 32)
    stored = np.zeros((2, 16, padded(sizes[0])), "i2")
    stored[..., : sizes[0]] = quantised(random.normal(size=(2, 16, sizes[0])))
    stored[..., sizes[0]] = UNIT
    inputs, pairs = np.vstack(stored)[:, : sizes[0]] / UNIT, np.dstack(stored).view("f4")[..., 0]
    wanted = random.dirichlet([1] * sizes[3], 32).astype("f4")
    count = sum(padded(a) * padded(b) for a, b in pairwise(sizes))
    parameters, gradient = np.zeros((2, count), "f4")

    def unpadded(flat):
        pairs = zip(layers_in(flat, sizes), pairwise(sizes), strict=True)
        return [layer.T[: a + 1, :b] for layer, (a, b) in pairs]

    def loss(layers):
        network = Network(*(part for layer in layers for part in (layer[:-1], layer[-1])))
        return -(wanted * np.log(network.probabilities(inputs))).sum(1).mean()

    for layer in unpadded(parameters):
        layer[:] = random.normal(0, 0.4, layer.shape)
    backpropagate(parameters, sizes, room, pairs.copy(), wanted.T.copy(), gradient)
    exact = [each.astype(float) for each in unpadded(parameters)]
    for layer, found in zip(exact, unpadded(gradient), strict=True):
        for at in np.ndindex(layer.shape):
            before = loss(exact)
            layer[at] += 1e-7
            assert found[at] == pytest.approx((loss(exact) - before) / 1e-7, abs=1e-4)


@pytest.mark.parametrize("replicas", [1, 2])
def test_as_accurate_as_scikit_learn(replicas):
    taps, digits = load_digits(return_X_y=True)
    lessons = Lessons(
        quantised(taps[:1000] / 8), np.eye(10, dtype="f4")[digits[:1000]], np.ones(1000)
    )
    network = train_network(
        lessons, unvaried(64), Course(400, (60, 30), 0.5, 0, replicas), 0, Work(2)
    )
    ours = (network.probabilities(taps[1000:] / 8).argmax(1) == digits[1000:]).mean()
    reference = MLPClassifier((60, 30), max_iter=400, random_state=0).fit(
        taps[:1000], digits[:1000]
    )
    assert ours > reference.score(taps[1000:], digits[1000:]) - 0.02


def test_a_direction_is_learned_in_spite_of_turning():
    taps = np.random.default_rng(0).normal(size=(2000, 2))
    classes = (taps[:, 0] > taps[:, 1]).astype(int)
    lessons = Lessons(quantised(taps), np.eye(2, dtype="f4")[classes], np.ones(2000))
    variation = unvaried(2, np.array([[0, 1], [1, 0]] * 4))
    network = train_network(lessons, variation, Course(300, (60, 30), 0.1, turned=1), 0, Work(1))
    assert (network.probabilities(taps).argmax(1) == classes).mean() > 0.95


@given(st.integers(0, 3000), st.integers(0, 300), st.integers(0, 99))
def test_ascending_values_get_the_places_that_numpy_finds(length, count, seed):
    random = np.random.default_rng(seed)
    cumulative, values = (np.sort(random.random(each).round(3)) for each in (length, count))
    assert (places_in(cumulative, values) == np.searchsorted(cumulative, values)).all()


@pytest.mark.parametrize("count", [1, 8, 39])
def test_a_batch_holds_its_samples_turned_scaled_and_noisy(count):
    random, width = np.random.default_rng(0), padded(count + TURNS)
    taps, targets = quantised(random.normal(size=(50, 40))), random.random((50, 3), "f4")
    turns = np.array([np.arange(count), *(random.permutation(count) for _ in range(7))], "i4")
    contrast, noise, mean, scale = random.random((4, count), "f4")
    own = _preparation(Variation(turns, contrast, noise), mean, scale / UNIT, random)
    rows, turn, starts = (random.integers(most, size=32) for most in (50, TURNS, 1000))
    gains = random.standard_normal(32, "f4")
    batches = Batches(*np.zeros((2, 1)), rows[None], turn[None], gains[None], starts[None])
    pairs, wanted = np.empty((16, width), "f4"), np.empty((3, 32), "f4")
    spare = np.zeros(width, "i2"), np.zeros((2, width), "f4")
    _prepare(taps, targets, own, batches, 0, spare, pairs, wanted)

    values = np.take_along_axis(taps[rows], turns[turn], 1) * (1 + gains[:, None] * contrast)
    noises = own.noise_table[starts[:, None] + np.arange(count)] * noise
    parts = (values - mean) * scale / UNIT + noises, np.eye(TURNS)[turn], np.ones((32, 1))
    expected = np.pad(np.hstack(parts), ((0, 0), (0, width - count - TURNS - 1)))
    found = np.vstack([pairs.view("i2")[:, side::2] for side in (0, 1)])
    np.testing.assert_allclose(found, expected * UNIT, atol=0.51)
    assert (targets[rows] == wanted.T).all()
