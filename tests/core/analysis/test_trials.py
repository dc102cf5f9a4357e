"""Scores, against scikit-learn and against cases with known answers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from analysed import analysed, rules
from foveate_core.analysis.outcomes import Outcome
from foveate_core.analysis.trials import Trial
from foveate_core.jobs.evaluate import Evaluation
from foveate_core.project.score import Basis, ObjectScore
from foveate_core.work import Work
from scenes import packed


def evaluation(true, found, own, ids=None, told=None):
    outlines = None if ids is None else packed(ids.astype("u4"))
    trial = Trial("", packed(true.astype("u1")), outlines, analysed(found, own, told=told))
    return Evaluation(Basis.TEST_IMAGES, [trial], own)


@given(st.integers(0, 999))
def test_scores_agree_with_scikit_learn(seed):
    true, found = np.random.default_rng(seed).choice(np.array([0, 2, 5, 63], "u1"), (2, 270, 20))
    score = evaluation(true, found, rules(())).score
    pair, values = (true[true > 0], found[true > 0]), [2, 5, 63]
    assert score.values == (*values, 0)
    assert np.array_equal(score.confusion, metrics.confusion_matrix(*pair, labels=score.values))
    assert score.error == pytest.approx(100 - 100 * metrics.accuracy_score(*pair))
    scorers = metrics.recall_score, metrics.precision_score, metrics.f1_score, metrics.jaccard_score
    want = [100 * each(*pair, labels=values, average=None) for each in scorers]
    np.testing.assert_allclose([each[2:] for each in score.classes], np.transpose(want))
    assert score.mean_f1 == pytest.approx(want[2].mean())


def ids(text):
    return np.array([[int(letter) for letter in text]]).repeat(10, 0).repeat(5, 1)


TRUE, TOLD = ids("011223344055000"), ids("011222222000660")


def test_objects_are_scored_against_true_ids_though_they_touch():
    found = evaluation(1 + (TRUE > 0), 1 + (TOLD > 0), rules(), TRUE, TOLD)
    assert found.score.objects == (ObjectScore(2, 5, 3, 1, 40),)
    assert found.score.objects[0].f1 == 25
    (own,) = [each for each in found.comparisons(0.75, Work()) if each.value == 2]
    assert own.objects == (5, 3)
    assert +own.outcomes == {
        Outcome.CORRECT: 1,
        Outcome.MERGED: 3,
        Outcome.MISSED: 1,
        Outcome.NOISE: 1,
    }


def test_with_few_outlines_only_what_they_can_judge_counts():
    few = TRUE * np.isin(TRUE, (1, 5))
    labels = 2 * (few > 0) + ids("000000000000110")
    labels[5, 20:30] = 2  # a stroke says nothing about edges
    score = evaluation(labels, 1 + (TOLD > 0), rules(), few, TOLD).score
    assert score.objects == (ObjectScore(2, 2, 2, 1, None),)
    assert evaluation(1 + (TRUE > 0), 1 + (TOLD > 0), rules(), None, TOLD).score.objects == ()
