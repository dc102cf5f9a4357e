"""Training the N-tree from strokes.

Strokes are too few for one network, which would fit their accidents. So several teachers learn
them, and one small network learns what the teachers agree on for pixels that nobody painted.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from foveate_core.learners.network import (
    Course,
    Lessons,
    Network,
    mixed,
    train_network,
)
from foveate_core.models.alterations import GOLDEN
from foveate_core.models.disputes import noted
from foveate_core.models.excerpts import excerpts
from foveate_core.models.ntree.by_colour import taps_needed
from foveate_core.models.ntree.contradictions import contradicting
from foveate_core.models.ntree.corrections import corrected_spots, extra_weights
from foveate_core.models.ntree.model import NTreeModel, tree_for
from foveate_core.models.ntree.practice import Practice
from foveate_core.models.ntree.samples import Positions, Sampler
from foveate_core.models.ntree.shortcut import SURE, with_shortcut
from foveate_core.models.ntree.stage import Stage, TapScale
from foveate_core.models.ntree.teachers import GAIN, NOISE, TEACHER, Teachers
from foveate_core.models.patches import Patch
from foveate_core.models.training_set import Picks, TrainingSet
from foveate_core.pixels.box import Shape
from foveate_core.project.settings import Settings
from foveate_core.work import Work

PAINTED, ANYWHERE = 20_000, 5000  # samples
SURVEYED = 750_000  # pixels that the teachers label
MOST_VALUES = 16_000_000  # those pixels times their classes or their channels
BALANCE = 0.5
SMOOTHING = 0.1  # of each label, shared among all classes
DRAFT = replace(TEACHER, steps=160, replicas=2)
TEACHERS_NOISE = 0.5  # of the draft's, since their mean smooths too
STUDENT = Course(1600, (36, 12), decay=0.7, turned=0.5, replicas=2)
STAINED_DECAY = 1.3  # more; a stain needs few weights, and others would learn each slide's quirks
WIDER = {16: (60, 48), 2: (36, 24)}  # for more than so many classes
STUDENT_NOISE, NOISE_GROWTH = 0.08, 1.35  # coarse levels would tell it which image it is in
PAINTED_SAY = 0.03  # of the student's lessons; more would bring back the accidents
# Times other paint's weight, for that on a corrected spot, in choosing where the teachers look.
# Doubted strokes get none: they differ from seed to seed, and areas would follow the choice.
HEED = 30


class _Start(NamedTuple):
    """The painted samples, and a first network that has learned them."""

    sampler: Sampler
    scale: TapScale
    picks: list[Picks]
    strokes: Lessons
    anywhere: np.ndarray  # the taps of pixels from all over the patches
    draft: Network

    def by_patch(self, values: np.ndarray) -> list[np.ndarray]:
        return np.split(values, np.cumsum([len(each.rows) for each in self.picks])[:-1])


def draft_only(data: TrainingSet, settings: Settings, work: Work) -> NTreeModel:
    sampler, scale, *_, draft = _start(data, settings, work)
    return sampler.earlier.then(Stage(sampler.tree, scale, draft, SURE[1]))


def train_from_strokes(data: TrainingSet, settings: Settings, work: Work) -> NTreeModel:
    start, seed = _start(data, settings, work), settings.seed
    sampler, scale, picks, strokes, anywhere, draft = start
    tree, classes = sampler.tree, strokes.targets.argmax(1)
    images = np.repeat(np.arange(len(picks)), [len(each.rows) for each in picks])
    keys = np.concatenate([each.pieces for each in picks]) + (images << 32)
    pieces, own = np.unique(keys, return_inverse=True)[1], (np.arange(len(classes)), classes)

    drafted = draft.opinion(strokes.taps)[own]
    is_disputed = contradicting(tree, strokes.taps, classes, pieces, images, drafted)
    strokes = strokes._replace(weights=strokes.weights * ~is_disputed)

    def right(probabilities: np.ndarray) -> np.ndarray:
        """Disputed paint is no correction, however wrong a model has it."""
        return np.where(is_disputed, 1, probabilities)

    noise = sampler.variation({kind: TEACHERS_NOISE * own for kind, own in NOISE.items()}, GAIN)
    teachers = Teachers.of(
        tree, scale, strokes, pieces, anywhere, noise, seed, work.part(0.1, 0.35)
    )
    taught, nearby = (
        np.mean([each.network.opinion(strokes.taps) for each in networks], 0)
        for networks in (teachers.far, teachers.near)
    )
    doubted = start.by_patch(right(np.minimum(drafted, nearby[own])))
    spots = list(corrected_spots(data, picks, doubted))

    def heeded(patch: Patch, own: Picks) -> Picks:
        is_on = np.isin(own.pieces, [each.piece for each in spots if each.patch is patch])
        return own._replace(weights=own.weights * np.where(is_on, HEED, 1))

    weighed = list(map(heeded, data.patches, picks))
    unpainted = Practice(tree, scale, teachers, spots, data.leeway, seed).lessons(
        excerpts(
            data, weighed, min(SURVEYED, MOST_VALUES // max(len(data.values), data.intake.channels))
        ),
        np.bincount(classes, strokes.weights),
        work.part(0.35, 0.75),
    )
    missed = extra_weights(right(teachers.agreed(strokes.taps, taught)[own]))
    painted = strokes._replace(weights=PAINTED_SAY * strokes.weights + missed)
    lessons = mixed(*unpainted, ([painted], painted.weights.sum()))

    noise = sampler.variation(teachers.by_colour.noise(STUDENT_NOISE, data.is_rgb), 0, NOISE_GROWTH)
    widths = (own for classes, own in WIDER.items() if len(data.values) > classes)
    decay = STUDENT.decay + STAINED_DECAY * teachers.by_colour.staining(data.is_rgb)
    course = replace(STUDENT, widths=next(widths, STUDENT.widths), decay=decay)
    taps = taps_needed(tree, teachers.by_colour.sufficiency, len(data.values))
    student = train_network(lessons, noise.first(taps), course, seed, work.part(0.75, 1))
    stage = with_shortcut(sampler.earlier, Stage(tree, scale, student), data, picks, work)
    notes = noted(data, picks, start.by_patch(is_disputed))
    return replace(sampler.earlier.then(stage), notes=notes)


def _start(data: TrainingSet, settings: Settings, work: Work) -> _Start:
    tree, seed = tree_for(settings.ntree, data.intake.channels, 0, data.distances), settings.seed
    sampler = Sampler(data, NTreeModel.empty(), tree)
    picks = data.pick(PAINTED, BALANCE, seed)
    scale = sampler.fit_scale(picks, work.part(0, 0.03))
    each = -(-ANYWHERE // len(picks))
    positions = [
        _with_scattered(own, patch.box.shape, each)
        for patch, own in zip(data.patches, picks, strict=True)
    ]
    taps = sampler.taps(positions, scale, work.part(0.03, 0.06))
    is_paint = np.concatenate([np.arange(len(p.rows) + each) < len(p.rows) for p in picks])
    taps, anywhere = taps[is_paint], taps[~is_paint]
    count = len(data.values)
    targets = (np.eye(count) * (1 - SMOOTHING) + SMOOTHING / count).astype(np.float32)
    classes = np.concatenate([each.classes for each in picks])
    strokes = Lessons(taps, targets[classes], np.concatenate([each.weights for each in picks]))
    draft = train_network(
        strokes, sampler.variation(NOISE, GAIN), DRAFT, seed, work.part(0.06, 0.1)
    )
    return _Start(sampler, scale, picks, strokes, anywhere, draft)


def _with_scattered(picks: Picks, shape: Shape, count: int) -> Positions:
    """The painted places, and after them so many that are spread evenly over the patch."""
    steps = np.arange(count) + 0.5
    rows, columns = steps / count * shape[0], steps * GOLDEN % 1 * shape[1]
    return np.append(picks.rows, rows.astype(int)), np.append(picks.columns, columns.astype(int))
