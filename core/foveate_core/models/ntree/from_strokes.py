"""Training the N-tree from strokes.

Strokes are too few for one network, which would fit their accidents. So several teachers learn
them, and one small network learns what the teachers agree on for pixels that nobody painted.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from foveate_core.features.ntree import NTree, Tap
from foveate_core.learners.extra_trees import train_forest
from foveate_core.learners.network import (
    TURNS,
    UNIT,
    Course,
    Lessons,
    Network,
    Variation,
    draw,
    train_network,
)
from foveate_core.learners.tree_growing import Rules
from foveate_core.models.ntree.model import NTreeModel, tree_for
from foveate_core.models.ntree.samples import Sampler
from foveate_core.models.ntree.stage import Stage, TapScale
from foveate_core.models.training_set import TrainingSet
from foveate_core.project.settings import Settings
from foveate_core.work import Work

PAINTED, UNPAINTED = 20_000, 40_000  # samples
BALANCE = 0.5
SMOOTHING = 0.1  # of each label, shared among all classes
TEACHER = Course(350, (60, 30), decay=1.0, turned=0.5)
DRAFT = replace(TEACHER, steps=160, replicas=2)
TEACHER_NOISE = {Tap.CENTRE: 0.25, Tap.NEIGHBOUR: 1.0, Tap.DERIVED: 0.5, Tap.TEXTURE: 0.5}
# No one reach suits all images, so each network teacher goes without some of the coarsest levels.
DROPPED_LEVELS = (0, 1, 2, 3, 4)
FOREST_DROPPED_LEVELS, FOREST_TREES, FOREST_SAMPLES, FOREST_SAY = 2, 16, 12_000, 0.35
STUDENT = Course(1400, (36, 24), decay=0.05, turned=0, replicas=2)
PAINTED_SAY = 0.03  # of the student's lessons; more would bring back the accidents
PREVALENCE = 0.15  # how far the classes' odds move from their share of paint to that of the image
SHARPNESS = 1.5
# A painted pixel that the teachers still get wrong is likely a correction, and gets extra say:
# this much each, and at most that much together.
CORRECTION_SAY, ALL_CORRECTIONS_SAY = 0.002, 0.1
TEACHERS_HEED = 0.3  # of that, for the pixels that the draft gets wrong


class _Start(NamedTuple):
    """The samples, and a first network that has learned the painted ones."""

    sampler: Sampler
    scale: TapScale
    strokes: Lessons
    unpainted: np.ndarray
    draft: Network

    def model(self, network: Network) -> NTreeModel:
        return NTreeModel.empty().then(Stage(self.sampler.tree, self.scale, network))


def draft_only(data: TrainingSet, settings: Settings, work: Work) -> NTreeModel:
    start = _start(data, settings, work)
    return start.model(start.draft)


def train_from_strokes(
    data: TrainingSet, settings: Settings, work: Work, on_draft: Callable[[NTreeModel], object]
) -> NTreeModel:
    start, seed = _start(data, settings, work), settings.seed
    on_draft(start.model(start.draft))
    sampler, strokes = start.sampler, start.strokes
    wrong = _corrections(strokes, _opinion(start.draft, strokes.taps))
    weights = strokes.weights + TEACHERS_HEED * wrong
    heeded = strokes._replace(weights=weights / weights.sum())
    teachers = _Teachers(sampler.tree, heeded, sampler.variation(TEACHER_NOISE), seed)
    lessons = teachers.teach(start.unpainted, work.part(0.2, 0.65))
    still = sampler.variation(dict.fromkeys(Tap, 0.05))
    still = still._replace(contrast=0 * still.contrast)
    student = replace(STUDENT, widths=(60, 48)) if len(data.values) > 16 else STUDENT
    return start.model(train_network(lessons, still, student, seed, work.part(0.65, 1)))


def _start(data: TrainingSet, settings: Settings, work: Work) -> _Start:
    tree, seed = tree_for(settings.ntree, data.intake.channels, 0), settings.seed
    sampler = Sampler(data, NTreeModel.empty(), tree)
    picks = data.pick(PAINTED, BALANCE, seed)
    scale = sampler.fit_scale(picks, work.part(0, 0.05))

    extra = UNPAINTED // len(picks) + 1
    anywhere = np.random.default_rng(seed).random((extra, 2))
    positions, classes = [], []
    for patch, painted in zip(data.patches, picks, strict=True):
        rows, columns = (anywhere[: patch.box.area] * patch.box.shape).astype(int).T
        positions.append((np.append(painted.rows, rows), np.append(painted.columns, columns)))
        classes.append(np.pad(painted.classes, (0, len(rows)), constant_values=-1))
    taps = sampler.taps(positions, scale, work.part(0.05, 0.15))
    known = np.concatenate(classes)

    count = len(data.values)
    targets = (np.eye(count) * (1 - SMOOTHING) + SMOOTHING / count).astype(np.float32)
    weights = np.concatenate([each.weights for each in picks])
    strokes = Lessons(taps[known >= 0], targets[known[known >= 0]], weights)
    draft = train_network(
        strokes, sampler.variation(TEACHER_NOISE), DRAFT, seed, work.part(0.15, 0.2)
    )
    return _Start(sampler, scale, strokes, taps[known < 0], draft)


@dataclass(frozen=True)
class _Teachers:
    tree: NTree
    strokes: Lessons
    variation: Variation
    seed: int

    def teach(self, unpainted: np.ndarray, work: Work) -> Lessons:
        """The student's lessons."""
        turns = self.variation.turns[1:]  # turned samples are further ones that cost no reading
        turned = [unpainted[k :: len(turns)].take(order, 1) for k, order in enumerate(turns)]
        taps = np.vstack([self.strokes.taps, unpainted, *turned])

        def opinion(dropped: int | None) -> np.ndarray:
            if dropped is None:
                return FOREST_SAY * self._forest(taps, work.quiet(1))
            network = self._network(dropped, work.quiet(1))
            return (1 - FOREST_SAY) / len(DROPPED_LEVELS) * _opinion(network, taps)

        agreed = reduce(np.add, work.map(opinion, [None, *DROPPED_LEVELS]))
        return _lessons(taps, agreed, self.strokes)

    def _taps_without(self, dropped: int) -> int:
        kept = max(self.tree.settings.levels - dropped, 1)
        return sum(source.level < kept for source, _ in self.tree.taps)

    def _network(self, dropped: int, work: Work) -> Network:
        count = self._taps_without(dropped)
        lessons = self.strokes._replace(taps=np.ascontiguousarray(self.strokes.taps[:, :count]))
        return train_network(
            lessons, self.variation.first(count), TEACHER, self.seed + dropped, work
        )

    def _forest(self, asked: np.ndarray, work: Work) -> np.ndarray:
        """Unlike the networks, fully grown trees remember even the smallest stroke."""
        strokes, count = self.strokes, self._taps_without(FOREST_DROPPED_LEVELS)
        random = np.random.default_rng(self.seed)
        rows = draw(np.cumsum(strokes.weights), FOREST_SAMPLES, random)
        turns = random.integers(TURNS, size=len(rows)) * (random.random(len(rows)) < TEACHER.turned)
        taps = np.take_along_axis(strokes.taps[rows], self.variation.turns[turns, :count], 1)
        outputs = (strokes.targets[rows].argmax(1, keepdims=True) + 1).astype(np.uint8)
        rules = Rules(20, 2, 0.3, random.integers(count, size=(count, 32)))
        forest = train_forest(taps, outputs, rules, FOREST_TREES, self.seed, work)
        votes = forest.votes(asked, 1, strokes.targets.shape[1])[:, 0, 0].astype(np.float32)
        return votes / votes.sum(1, keepdims=True)


def _lessons(taps: np.ndarray, agreed: np.ndarray, strokes: Lessons) -> Lessons:
    """`taps` and the teachers' `agreed` probabilities start with those of the strokes."""
    on_paint, elsewhere = np.split(agreed, [len(strokes.taps)])
    painted, count = strokes.targets.argmax(1), agreed.shape[1]
    in_image = np.bincount(elsewhere.argmax(1), minlength=count) / len(elsewhere) + 0.0005
    in_paint = np.bincount(painted, strokes.weights)
    elsewhere = (elsewhere * (in_image / in_paint) ** PREVALENCE) ** SHARPNESS
    elsewhere /= elsewhere.sum(1, keepdims=True)
    weights = (in_image[elsewhere.argmax(1)] + 0.01) ** -BALANCE
    corrections = _corrections(strokes, on_paint)
    return Lessons(
        taps,
        np.vstack([strokes.targets, elsewhere], dtype=np.float32),
        np.append(PAINTED_SAY * strokes.weights + corrections, weights / weights.sum()),
    )


def _corrections(strokes: Lessons, found: np.ndarray) -> np.ndarray:
    """Extra weight for the painted pixels that the `found` probabilities contradict."""
    right = np.take_along_axis(found, strokes.targets.argmax(1, keepdims=True), 1)[:, 0]
    extra = CORRECTION_SAY * (1 - right) ** 6
    return extra * ALL_CORRECTIONS_SAY / max(extra.sum(), ALL_CORRECTIONS_SAY)


def _opinion(network: Network, taps: np.ndarray) -> np.ndarray:
    parts = np.array_split(taps[:, : len(network.first)], len(taps) // 1024 + 1)
    return np.vstack([network.probabilities(part / np.float32(UNIT)) for part in parts])
