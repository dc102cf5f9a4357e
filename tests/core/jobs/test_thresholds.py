"""The threshold that a user starts from."""

import numpy as np
import pytest

from analysed import analysed, rules, tags
from foveate_core.analysis.kinds import by_threshold
from foveate_core.jobs.thresholds import even_cuts, is_stained, with_likely_threshold
from foveate_core.project.counting import Counting
from foveate_core.work import Work
from scenes import image_of, stained

OWN = Counting(2, tags("Negative", "Positive"))


@pytest.mark.parametrize("is_brightfield", [False, True])
def test_positive_is_bright_in_fluorescence_and_dark_in_a_stain_unless_examples_differ(
    is_brightfield,
):
    pixels, classes, _ = stained(0)
    found = analysed(
        classes,
        rules(),
        image=image_of(255 - pixels[[0, 0, 1]] if is_brightfield else pixels[[0, 0, 1]]),
    )
    table = found.tables()[2]

    def kinds(said):
        own = with_likely_threshold(OWN, table, said, is_stained(found.frame, table, Work(1)))
        return by_threshold(table[own.threshold.column], own)

    usual = kinds(np.zeros(30))
    assert np.bincount(usual).tolist() == [0, 20, 10]
    assert (kinds(3 - usual) == 3 - usual).all()


@pytest.mark.parametrize(
    ("values", "cuts"),
    [([], (1,)), ([np.nan, 4, 4], (5,)), ([0, 0, 1, 8, 9], (5,)), ([0.1, 0.5, 0.9], (0.3, 0.7))],
)
def test_cuts_lie_between_the_groups(values, cuts):
    assert even_cuts(np.array(values, float), len(cuts)) == pytest.approx(cuts, abs=0.01)
