import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from foveate_core.features.filters import blurred
from foveate_core.models.ntree.borders import (
    MOST_EVIDENCE,
    OWN_SPREAD,
    RADIUS,
    local_evidence,
    weigh,
)
from foveate_core.models.ntree.by_colour import doubt_blends
from foveate_core.models.open_borders import _eroded
from scenes import disc


def slow_evidence(classes, colours, say, count, y, x):
    near = np.s_[max(y - RADIUS, 0) : y + RADIUS + 1, max(x - RADIUS, 0) : x + RADIUS + 1]
    groups = {k: colours[near][classes[near] == k] for k in np.unique(classes[near])}
    pooled = sum(len(own) * own.var(0).sum() for own in groups.values()) / classes[near].size
    costs = np.full(count, np.inf)
    for k, own in groups.items():
        variance = OWN_SPREAD * own.var(0).sum() + (1 - OWN_SPREAD) * pooled + 1e-5
        away = ((colours[y, x] - own.mean(0)) ** 2).sum()
        costs[k] = away / (2 * variance) + np.log(np.sqrt(variance) / len(own))
    return np.exp(-say * np.minimum(costs - costs.min(), MOST_EVIDENCE))


@given(st.integers(1, 20), st.integers(1, 20), st.integers(1, 3), st.integers(0, 99))
def test_the_running_sums_give_the_evidence_of_each_neighbourhood(rows, columns, channels, seed):
    random = np.random.default_rng(seed)
    classes = random.integers(3, size=(rows, columns), dtype="u1") * (np.arange(columns) < 8)
    colours = random.random((channels, rows, columns), "f4")
    found = np.empty((4, rows, columns), "f4")
    weigh(classes, colours, 0.7, found)
    for y, x in random.integers((rows, columns), size=(5, 2)):
        wanted = slow_evidence(classes, np.dstack(colours).astype(float), 0.7, 4, y, x)
        np.testing.assert_allclose(found[:, y, x], wanted, rtol=1e-3)


def test_a_halo_goes_back_to_the_side_that_it_looks_like():
    thing = disc(60, 80, 20)
    taken = 0.1 + 0.8 * ndimage.binary_dilation(thing, iterations=3)
    pixels = np.random.default_rng(0).normal(thing, 0.1).astype("f4")[None]
    _, classes = local_evidence(np.stack([1 - taken, taken]).astype("f4"), pixels, 1.0)
    assert (classes != thing).sum() < 0.05 * thing.sum()


def test_only_a_sliver_between_two_other_classes_is_doubted():
    classes = np.tile(np.repeat([0, 1, 0, 1, 2], [8, 1, 8, 1, 8]), (9, 1))
    odds = np.ascontiguousarray(np.eye(3, dtype="f4")[classes].transpose(2, 0, 1))
    wanted = odds.copy()
    wanted[:, :, 17] = np.array([0.5, 0, 0.5])[:, None]
    doubt_blends(odds, classes)
    np.testing.assert_allclose(odds, wanted)


@given(st.integers(1, 40), st.integers(1, 40), st.sampled_from([0.7, 1.5, 2.6]))
def test_blurring_and_eroding_are_as_in_scipy(rows, columns, sigma):
    planes = np.random.default_rng(0).random((2, rows, columns), "f4")
    expected = ndimage.gaussian_filter(planes, (0, sigma, sigma))
    np.testing.assert_allclose(blurred(planes, sigma), expected, atol=1e-6)
    marks = planes[0] > 0.1
    assert (_eroded(marks) == ndimage.binary_erosion(marks, border_value=1)).all()
