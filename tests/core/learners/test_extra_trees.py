import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits
from sklearn.ensemble import ExtraTreesClassifier

from foveate_core.learners import tree_growing as growing
from foveate_core.learners.extra_trees import train_forest
from foveate_core.learners.tree_growing import Rules
from foveate_core.learners.tree_voting import VOTE
from foveate_core.work import Work


def rules(taps, candidates=3, min_samples=2, differences=0.0):
    return Rules(candidates, min_samples, differences, np.tile(np.arange(taps), (taps, 1)))


def slow_leaf(nodes, node, taps):
    while nodes[node, growing.CUT] != growing.NEVER:
        first, second, cut, child = nodes[node].tolist()
        node = child + (int(taps[first]) - (int(taps[second]) if second >= 0 else 0) >= cut)
    return node


@given(st.integers(2, 256), st.integers(1, 9), st.integers(0, 99))
def test_splits_are_ranked_as_by_brute_force_gini(count, width, seed):
    random = np.random.default_rng(seed)
    outputs = random.integers(0, 4, (count, width), np.uint8)
    members = np.zeros((growing.SCORED_OUTPUTS, 4, growing.WORDS), np.uint64)
    groups = growing.group_by_class(outputs, np.arange(count), members)

    def impurity(part):
        counts = np.array([np.bincount(column, minlength=4)[1:] for column in part.T])
        return (counts.sum(1) - (counts**2).sum(1) / np.maximum(counts.sum(1), 1)).sum()

    totals = []
    for left in random.random((3, count)) < 0.5:
        bits = np.packbits(np.pad(left, (0, 256 - count)), bitorder="little").view(np.uint64)
        score = growing.purity(members, groups, bits, growing.WORDS)
        totals.append(score + impurity(outputs[left]) + impurity(outputs[~left]))
    assert np.ptp(totals) < 1e-6


@given(
    st.integers(1, 5),
    st.sampled_from([2, 7, 63]),
    st.sampled_from([2, 9]),
    st.sampled_from([0.0, 0.5]),
)
def test_votes_are_the_known_classes_of_the_samples_in_the_leaf(side, classes, least, differences):
    random = np.random.default_rng(side)
    taps = random.integers(-32767, 32767, (80, 4), np.int16)
    outputs = random.integers(0, classes + 1, (80, side * side), np.uint8)
    outputs[0, 0] = classes
    forest = train_forest(taps, outputs, rules(4, 3, least, differences), 1, 0, Work(1))
    leaves = np.array([slow_leaf(forest.nodes, 0, row) for row in taps])
    for leaf, votes in zip(leaves, forest.votes(taps, side, classes), strict=True):
        counts = (outputs[leaves == leaf, :, None] == np.arange(1, classes + 1)).sum(0)
        expected = VOTE * counts / np.maximum(counts.sum(1, keepdims=True), 1)
        np.testing.assert_allclose(votes.reshape(expected.shape), expected, atol=0.501)
        assert (leaves == leaf).sum() < least or (counts > 0).sum(1).max() <= 1


def test_one_telling_tap_among_constant_ones_is_found():
    taps, outputs = np.zeros((600, 500), np.int16), np.ones((600, 1), np.uint8)
    taps[17, 321], outputs[17] = 1, 2
    votes = train_forest(taps, outputs, rules(500, 1), 1, 0, Work(1)).votes(taps, 1, 2)
    assert (votes[:, 0, 0].argmax(1) + 1 == outputs[:, 0]).all()


def test_a_window_of_one_class_costs_four_corners_whatever_its_size():
    taps = np.arange(63, dtype=np.int16)[:, None]
    outputs = np.repeat(np.arange(1, 64, dtype=np.uint8)[:, None], 400, 1)
    assert len(train_forest(taps, outputs, rules(1), 10, 0, Work(1)).corners) == 4 * 63


def test_as_accurate_as_scikit_learn():
    taps, digits = load_digits(return_X_y=True)
    taps = (100 * taps).astype(np.int16)
    outputs = (digits[:, None] + 1).astype(np.uint8)
    forest = train_forest(taps[:1000], outputs[:1000], rules(64, 8), 100, 0, Work(2))
    ours = (forest.votes(taps[1000:], 1, 10)[:, 0, 0].argmax(1) == digits[1000:]).mean()
    reference = ExtraTreesClassifier(random_state=0).fit(taps[:1000], digits[:1000])
    assert ours > reference.score(taps[1000:], digits[1000:]) - 0.015
