"""Kernels that grow one extremely randomised tree with many outputs.

Samples are rows of `taps` (int16) and `outputs` (uint8 classes from 1; 0 is unknown, and counts
for nothing). A node's samples are a range of one index array.
"""

from typing import NamedTuple

import numpy as np

from foveate_core.compiled import inlined, kernel

FIRST, SECOND, CUT, CHILD = range(4)  # a node goes to CHILD, or past CUT to the node after that
NO_TAP = -1  # as SECOND: the test is on FIRST alone, not on FIRST minus SECOND
NEVER = 2**31 - 1  # the CUT of a leaf, which is its own CHILD
SCORED_SAMPLES, SCORED_OUTPUTS = 256, 24  # a split is judged on a random part of a large node
WORDS = SCORED_SAMPLES // 64


class Rules(NamedTuple):
    candidates: int  # K
    min_samples: int  # n_min
    differences: float  # the share of tests that subtract a second tap
    partners: np.ndarray  # (taps, n): the taps that may be subtracted from each
    even_cuts: bool = False  # cut between two random samples, not the extremes: shallower trees


@kernel
def grow(
    taps: np.ndarray, outputs: np.ndarray, classes: int, rules: Rules, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the (n, 4) nodes, each node's (start, end) in the index array, and that array."""
    np.random.seed(seed)  # numba keeps a generator for each thread
    order = np.arange(len(taps))
    nodes = np.empty((2 * len(taps), 4), np.int32)
    spans = np.empty((2 * len(taps), 2), np.int64)
    spans[0, 0], spans[0, 1] = 0, len(taps)
    members = np.zeros((SCORED_OUTPUTS, classes + 1, WORDS), np.uint64)
    seen = np.empty(outputs.shape[1], np.uint8)
    waiting, count = [0], 1
    while waiting:
        node = waiting.pop()
        start, end = spans[node, 0], spans[node, 1]
        samples = order[start:end]
        first, second, cut = NO_TAP, NO_TAP, 0
        if len(samples) >= rules.min_samples and not _agree(outputs, samples, seen):
            first, second, cut = _choose(taps, outputs, samples, rules, members)
        if first == NO_TAP:
            nodes[node, FIRST], nodes[node, SECOND] = 0, NO_TAP
            nodes[node, CUT], nodes[node, CHILD] = NEVER, node
            continue
        middle = start + _partition(taps, samples, first, second, cut)
        nodes[node, FIRST], nodes[node, SECOND] = first, second
        nodes[node, CUT], nodes[node, CHILD] = cut, count
        spans[count, 0], spans[count, 1] = start, middle
        spans[count + 1, 0], spans[count + 1, 1] = middle, end
        waiting.append(count + 1)
        waiting.append(count)
        count += 2
    return nodes[:count].copy(), spans[:count].copy(), order


@inlined
def _value(taps: np.ndarray, sample: int, first: int, second: int) -> int:
    return taps[sample, first] - (taps[sample, second] if second != NO_TAP else 0)


@kernel
def _agree(outputs: np.ndarray, samples: np.ndarray, seen: np.ndarray) -> bool:
    seen[:] = 0
    for sample in samples:
        clash = False
        for k in range(len(seen)):
            known, new = seen[k], outputs[sample, k]
            clash |= (known != 0) & (new != 0) & (known != new)
            seen[k] = max(known, new)
        if clash:
            return False
    return True


@kernel
def _choose(
    taps: np.ndarray, outputs: np.ndarray, samples: np.ndarray, rules: Rules, members: np.ndarray
) -> tuple[int, int, int]:
    """The best of K random tests, or NO_TAP if all the node's taps are constant."""
    count = min(len(samples), SCORED_SAMPLES)
    if count < len(samples):
        for i in range(count):
            j = np.random.randint(i, len(samples))
            samples[i], samples[j] = samples[j], samples[i]
    groups = group_by_class(outputs, samples[:count], members)
    values, left = np.empty(count, np.int64), np.empty(WORDS, np.uint64)
    best, best_score, tried = (NO_TAP, NO_TAP, 0), -1.0, 0
    for _ in range(4 * rules.candidates):
        first, second = int(np.random.random() * taps.shape[1]), NO_TAP
        if np.random.random() < rules.differences:
            second = rules.partners[first, int(np.random.random() * rules.partners.shape[1])]
        low, high = NEVER, -NEVER
        for i in range(count):
            values[i] = _value(taps, samples[i], first, second)
            low, high = min(low, values[i]), max(high, values[i])
        if low == high:
            continue
        if rules.even_cuts:
            one = values[np.random.randint(count)]
            other = values[np.random.randint(count)]
            if one != other:
                low, high = min(one, other), max(one, other)
        cut = low + 1 + int(np.random.random() * (high - low))
        if len(samples) == 2:
            return first, second, cut  # every test parts them alike
        left[:] = 0
        for i in range(count):
            left[i >> 6] |= np.uint64(values[i] < cut) << np.uint64(i & 63)
        score = purity(members, groups, left, (count + 63) // 64)
        if score > best_score:
            best, best_score = (first, second, cut), score
        tried += 1
        if tried == rules.candidates:
            break
    return best if tried else _any_test(taps, samples)


@kernel
def _any_test(taps: np.ndarray, samples: np.ndarray) -> tuple[int, int, int]:
    """For a node in which nearly all taps are constant."""
    skip = np.random.randint(0, taps.shape[1])
    for sample in samples:
        for k in range(taps.shape[1]):
            tap = (k + skip) % taps.shape[1]
            one = _value(taps, samples[0], tap, NO_TAP)
            other = _value(taps, sample, tap, NO_TAP)
            if one != other:
                return tap, NO_TAP, min(one, other) + 1 + int(np.random.random() * abs(one - other))
    return NO_TAP, NO_TAP, 0


@kernel
def group_by_class(outputs: np.ndarray, samples: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Fill `members` with a bit for each sample, by scored output and class.

    Returns the (output, class, size) of each group in the outputs that have several.
    """
    total, (scored, classes, _) = outputs.shape[1], members.shape
    scored = min(scored, total)
    groups = np.empty((scored * classes, 3), np.int64)
    sizes = np.empty(classes, np.int64)
    found = 0
    for slot in range(scored):
        output = slot if scored == total else int((slot + np.random.random()) * total / scored)
        members[slot] = 0
        sizes[:] = 0
        for i in range(len(samples)):
            value = outputs[samples[i], output]
            members[slot, value, i >> 6] |= np.uint64(1) << np.uint64(i & 63)
            sizes[value] += 1
        before = found
        for value in range(1, classes):
            if sizes[value]:
                groups[found, 0] = slot
                groups[found, 1] = value
                groups[found, 2] = sizes[value]
                found += 1
        if found == before + 1:
            found = before
    return groups[:found]


@kernel
def purity(members: np.ndarray, groups: np.ndarray, left: np.ndarray, words: int) -> float:
    """Up to a constant of the node, the fall in Gini impurity, summed over outputs."""
    score = 0.0
    lefts = rights = left_squares = right_squares = 0
    for g in range(len(groups)):
        slot, value, size = groups[g, 0], groups[g, 1], groups[g, 2]
        inside = 0
        for word in range(words):
            inside += _bits(members[slot, value, word] & left[word])
        lefts, left_squares = lefts + inside, left_squares + inside**2
        rights += size - inside
        right_squares += (size - inside) ** 2
        if g + 1 == len(groups) or groups[g + 1, 0] != slot:
            score += left_squares / max(lefts, 1) + right_squares / max(rights, 1)
            lefts = rights = left_squares = right_squares = 0
    return score


@inlined
def _bits(word: np.uint64) -> int:
    count = 0
    while word:  # the compiler makes one instruction of this loop
        word &= word - np.uint64(1)
        count += 1
    return count


@kernel
def _partition(taps: np.ndarray, samples: np.ndarray, first: int, second: int, cut: int) -> int:
    below = 0
    for i in range(len(samples)):
        sample = samples[i]
        samples[i], samples[below] = samples[below], sample
        below += _value(taps, sample, first, second) < cut
    return below
