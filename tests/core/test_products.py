import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foveate_core import products
from foveate_core.lanes import LANES, constant
from foveate_core.products import BLOCK, LARGEST, UNIT, pair_inputs, rounded


def layer_in(form):
    add = products._weighted_sums(BLOCK, form)

    @numba.njit
    def layer(weights, steps, inputs, count):
        pairs, sums = np.empty_like(inputs), np.zeros((BLOCK, LANES), np.float32)
        pair_inputs(inputs, count, pairs)
        add(weights, steps, pairs, sums, (0, 0), constant(-np.inf))
        return sums

    return layer


FORMS = layer_in(products._add_pairs), layer_in(products._add_each_of_pairs)


def unpaired(pairs):
    return np.vstack([pairs.view("i2")[:, side::2] for side in (0, 1)]).astype(int)


@given(st.integers(1, 500), st.sampled_from([1, 30, 1000]), st.integers(0, 99))
def test_both_processors_forms_give_the_exact_sums_of_the_rounded_values(count, spread, seed):
    random = np.random.default_rng(seed)
    weights = random.standard_normal((count, BLOCK), "f4") * np.logspace(-4, 4, BLOCK, dtype="f4")
    inputs = spread * random.standard_normal((count + 1, LANES), "f4")
    inputs[:count, 0] = -100 * np.sign(weights[:, 0])  # the largest sum that there can be
    pairs, steps = rounded(weights)
    whole = np.rint(inputs[:count] * UNIT).clip(-LARGEST - 1, LARGEST)
    expected = unpaired(pairs)[:count].T @ whole * steps[:BLOCK, None]
    one, other = (layer(pairs, steps, inputs, count) for layer in FORMS)
    np.testing.assert_allclose(one, expected, rtol=2e-7)
    assert (one == other).all()


@pytest.mark.parametrize("count", [1, 2, 75, 400])
def test_weights_move_by_a_sliver_of_all_that_their_output_has(count):
    weights = np.random.default_rng(0).standard_normal((count, 18), "f4") ** 3
    weights[:, 5] = 0
    pairs, steps = rounded(weights)
    moved = abs(unpaired(pairs)[:count] * steps[:18] * UNIT - weights)
    assert (moved <= 1.6e-5 * abs(weights).sum(0)).all()
