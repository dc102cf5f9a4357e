import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from foveate_core.models.choosing import winners


@given(st.integers(1, 63), st.integers(1, 9), st.integers(1, 70))
def test_the_winner_is_the_first_of_the_likeliest(classes, rows, columns):
    odds = np.random.default_rng(0).integers(9, size=(classes, rows, columns)).astype("f4") / 8
    assert (winners(odds) == odds.argmax(0)).all()
