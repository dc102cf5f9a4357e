"""A small ReLU network with two hidden layers, and how it is trained."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from foveate_core.learners.network_kernels import (
    Batches,
    Preparation,
    descend,
    layers_in,
    padded,
    places_in,
)
from foveate_core.products import LARGEST, UNIT
from foveate_core.work import Work

TURNS = 8
BATCH, RATE = 256, 0.004
ROUND = 40  # steps between two averagings of the replicas, and between checks for a cancel
NOISE_STARTS = 16_384  # each sample's noise is a stretch of one table


class Network(NamedTuple):
    """Weights are (inputs, outputs). Hidden widths are multiples of 6."""

    first: np.ndarray
    first_bias: np.ndarray
    second: np.ndarray
    second_bias: np.ndarray
    last: np.ndarray
    last_bias: np.ndarray

    @property
    def width(self) -> int:
        return len(self.first_bias)

    @property
    def classes(self) -> int:
        return len(self.last_bias)

    def probabilities(self, inputs: np.ndarray) -> np.ndarray:
        """(n, classes) for (n, taps) inputs."""
        hidden = np.maximum(inputs @ self.first + self.first_bias, 0)
        hidden = np.maximum(hidden @ self.second + self.second_bias, 0)
        scores = hidden @ self.last + self.last_bias
        powers = np.exp(scores - scores.max(1, keepdims=True))
        return powers / powers.sum(1, keepdims=True)

    def opinion(self, taps: np.ndarray) -> np.ndarray:
        """The same for any number of stored samples."""
        parts = np.array_split(taps, len(taps) // 1024 + 1)
        return np.vstack([self.probabilities(part / np.float32(UNIT)) for part in parts])

    def favouring(self, factors: np.ndarray) -> "Network":
        """With each class's probability multiplied by its factor."""
        return self._replace(last_bias=self.last_bias + np.log(factors).astype(np.float32))


class Lessons(NamedTuple):
    """Samples to learn from."""

    taps: np.ndarray  # (n, taps), from `quantised`
    targets: np.ndarray  # (n, classes) float32 probabilities
    weights: np.ndarray  # (n,): how often each is drawn


Group = tuple[Sequence[Lessons], float]  # some lessons, and how much they weigh together


def mixed(*groups: Group) -> Lessons:
    parts = []
    for group, say in groups:
        total = sum(each.weights.sum() for each in group) or 1
        parts += [each._replace(weights=each.weights * (say / total)) for each in group]
    return Lessons(*(np.concatenate(each) for each in zip(*parts, strict=True)))


class Variation(NamedTuple):
    """How a sample may be changed and still show the same class."""

    turns: np.ndarray  # (8, taps): the taps' order in each flip and turn
    contrast: np.ndarray  # (taps,): how much each follows a gain drawn for the whole sample
    noise: np.ndarray  # (taps,), in standard deviations of the tap

    def first(self, taps: int) -> "Variation":
        return Variation(*(np.ascontiguousarray(each[..., :taps]) for each in self))


@dataclass(frozen=True)
class Course:
    steps: int
    widths: tuple[int, int]
    decay: float
    turned: float  # the share of samples that are flipped or turned at random
    replicas: int = 1  # copies that train side by side and are averaged; fixed, unlike threads


def quantised(taps: np.ndarray) -> np.ndarray:
    steps = taps * np.float32(UNIT)
    return np.rint(steps, out=steps).clip(-LARGEST, LARGEST, out=steps).astype(np.int16)


def train_network(
    lessons: Lessons,
    variation: Variation,
    course: Course,
    seed: int,
    work: Work,
    earlier: Network | None = None,
) -> Network:
    """AdamW on the cross-entropy, at a rate that falls to 0, from random weights or `earlier` ones.

    The network is told how each sample was turned, and is only ever used upright. So it learns
    from all eight views, yet can still rely on a direction of light or gravity where there is one.
    It takes all the lessons' taps, but heeds only as many as the variation is for.
    """
    random = np.random.default_rng(seed)
    taps = len(variation.noise)
    cumulative = np.cumsum(lessons.weights / lessons.weights.sum())
    usual = lessons.taps[draw(cumulative, 2048, random), :taps]
    mean = usual.mean(0)[variation.turns].mean(0)
    spread = np.sqrt(((usual - mean) ** 2).mean(0)[variation.turns].mean(0)) + 0.05 * UNIT
    mean, scale = mean.astype(np.float32), (1 / spread).astype(np.float32)
    preparation = _preparation(variation, mean, scale, random)

    sizes = (taps + TURNS, *course.widths, lessons.targets.shape[1])
    count = sum(padded(inputs) * padded(outputs) for inputs, outputs in pairwise(sizes))
    states = np.zeros((course.replicas, 3, count), np.float32)  # weights and Adam's moments
    pairs = zip(layers_in(states[0, 0], sizes), pairwise(sizes), strict=True)
    one, two, three = (layer.T[: inputs + 1, :outputs] for layer, (inputs, outputs) in pairs)
    if earlier:
        weights = earlier.first[:taps] / UNIT
        one[:taps], one[-1] = weights / scale[:, None], earlier.first_bias + mean @ weights
        two[:-1], two[-1], three[:-1], three[-1] = earlier[2:]
    else:
        for weights in (one[:-1], two[:-1], three[:-1]):
            weights[:] = random.standard_normal(weights.shape) / np.sqrt(2 * len(weights))
    states[1:] = states[0]

    def advance(steps: np.ndarray, replica: int) -> None:
        shape, own = (len(steps), BATCH), np.random.default_rng([seed, replica, steps[0] + 1])
        batches = Batches(
            steps=steps,
            rates=RATE * np.minimum((steps + 1) / 10, 1) * (1 - steps / course.steps),
            rows=draw(cumulative, len(steps) * BATCH, own).reshape(shape),
            turns=own.integers(0, TURNS, shape) * (own.random(shape) < course.turned),
            gains=own.standard_normal(shape, np.float32),
            noise_starts=own.integers(0, NOISE_STARTS, shape),
        )
        state = states[replica]
        descend(state, sizes, *lessons[:2], preparation, batches, course.decay)

    with work.quiet().lasting() as own:
        for done in range(0, course.steps, ROUND):
            steps = np.arange(done, min(done + ROUND, course.steps))
            list(own.map(partial(advance, steps), range(course.replicas)))
            states[:, 0] = states[:, 0].mean(0)
            work.report((steps[-1] + 1) / course.steps)

    weights = one[:taps] * scale[:, None]
    upright_bias = one[-1] + one[taps] - mean @ weights
    first = np.pad(weights * UNIT, ((0, lessons.taps.shape[1] - taps), (0, 0)))
    found = first, upright_bias, two[:-1], two[-1], three[:-1], three[-1]
    return Network(*(np.array(each, order="C") for each in found))


def _preparation(
    variation: Variation, mean: np.ndarray, scale: np.ndarray, random: np.random.Generator
) -> Preparation:
    """The inputs are the standardised taps, a mark for the turn, and a 1 for the bias."""
    (turns, contrast, noise), taps = variation, len(mean)
    width = padded(taps + TURNS)
    rows = np.zeros((3 + TURNS, width), np.float32)
    rows[:3, :taps], offsets = (scale, contrast * scale, noise), rows[3:]
    offsets[:, :taps], offsets[:, taps + TURNS] = -mean * scale, 1
    offsets[:, taps : taps + TURNS] = np.eye(TURNS)
    table = np.pad(random.standard_normal(NOISE_STARTS + taps, np.float32), (0, width - taps))
    return Preparation(turns, rows[0], rows[1], offsets, rows[2], table)


def draw(cumulative: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Indices by weight. Going evenly through the weights is quick, and a small change to them
    changes few draws."""
    places = (np.arange(count) + random.random(count)) / count
    return random.permutation(places_in(cumulative[:-1], places))
