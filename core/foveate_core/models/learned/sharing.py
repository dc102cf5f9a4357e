"""How finders and a fixed N-tree share a pixel.

The finders say whose object it lies in, if anyone's. Where that leaves several classes, which may
be those of one finder or all that are not counted, the fixed N-tree chooses among them.
"""

from collections.abc import Sequence

import numpy as np

TINY = np.float32(1e-12)


def grouped(values: Sequence[int], taken: Sequence[Sequence[int]]) -> list[list[int]]:
    """Indices into `values`: those that each finder has taken, and then any others."""
    groups = [[values.index(value) for value in own] for own in taken]
    rest = [k for k in range(len(values)) if not any(k in group for group in groups)]
    return [*groups, rest] if rest else groups


def has_choices(groups: Sequence[Sequence[int]]) -> bool:
    return any(len(group) > 1 for group in groups)


def shared(
    groups: Sequence[list[int]], odds: Sequence[np.ndarray], fixed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each class's probability, from the finders' log `odds` and the `fixed` probabilities. And
    the same with 0 outside the likeliest group, so that an object does not lose its pixels for
    being of doubtful class."""
    scores = np.zeros((len(groups), *fixed.shape[1:]), np.float32)
    scores[: len(odds)] = odds
    for k in range(1, len(odds)):  # a smaller object lies on a larger, such as a spot on a nucleus
        np.minimum(scores[k], -scores[:k].max(0), out=scores[k])
    powers = np.exp(scores - scores.max(0))
    shares = powers / sum(powers)
    probabilities, contenders = np.zeros((2, *fixed.shape), np.float32)
    for group, share, power in zip(groups, shares, powers, strict=True):
        within = (own := fixed[group] + TINY) / sum(own) if len(group) > 1 else 1
        probabilities[group] = share * within
        contenders[group] = probabilities[group] * (power == 1)
    return probabilities, contenders
