"""Scoring a model, only ever on labels that it did not learn from."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from foveate_core.analysis.objects import Objects
from foveate_core.analysis.outcomes import Outcome, outcomes
from foveate_core.errors import FoveateError
from foveate_core.jobs.folds import by_image, by_stroke, classes_in
from foveate_core.jobs.results import result_of
from foveate_core.jobs.train import train
from foveate_core.models.segmenter import Segmenter
from foveate_core.pixels.box import Box
from foveate_core.pixels.packed import PackedPixels
from foveate_core.pixels.runs import Runs, runs_by_value
from foveate_core.project.classes import Class
from foveate_core.project.measuring import Cleanup
from foveate_core.project.model import Model
from foveate_core.project.project import Project
from foveate_core.project.score import Basis, Score
from foveate_core.project.sets import ImageSet, LabelledImage, Role
from foveate_core.work import Work

COMPLETE = 0.95  # of a plane's pixels labelled


class Trial(NamedTuple):
    """An image's labels that were held out, and the result at those pixels."""

    image: LabelledImage
    true: PackedPixels
    found: PackedPixels


class Comparison(NamedTuple):
    """Of one class, in a plane that is labelled completely."""

    trial: Trial
    plane: int
    value: int
    percent: tuple[float, float] | None  # true and found; None outside the whole
    objects: tuple[int, int]
    outcomes: Counter[Outcome]

    @property
    def title(self) -> str:
        image = self.trial.image.image
        return image.name + f", plane {self.plane + 1}" * (image.planes > 1)


class Totals(NamedTuple):
    """Of one class, over the planes that are labelled completely."""

    regions: dict[str, int]
    percent_error: float | None  # the mean difference of a plane, in points
    count_error: float


def by_class(comparisons: Sequence[Comparison]) -> dict[int, Totals]:
    def mean_difference(pairs: Sequence[tuple[float, float]]) -> float:
        return float(np.abs(np.diff(pairs)).mean())

    totals = {}
    for value in dict.fromkeys(each.value for each in comparisons):
        own = [each for each in comparisons if each.value == value]
        percents = [each.percent for each in own if each.percent]
        totals[value] = Totals(
            {kind.value: sum(each.outcomes[kind] for each in own) for kind in Outcome},
            mean_difference(percents) if percents else None,
            mean_difference([each.objects for each in own]),
        )
    return totals


@dataclass(frozen=True)
class Evaluation:
    basis: Basis
    trials: Sequence[Trial]
    cleanup: Cleanup
    classes: Sequence[Class] = ()  # that the model predicts
    notes: Sequence[str] = ()
    is_of_a_twin: bool = False  # of models trained for the purpose, on the project as it is now

    @cached_property
    def score(self) -> Score:
        table = np.zeros(64 * 64, np.int64)
        for _, true, found in self.trials:
            for plane, top, left in true.chunks:
                one, other = (
                    each.read(plane, true.cell(top, left)).ravel() for each in (true, found)
                )
                table += np.bincount(
                    64 * one[one > 0].astype(int) + other[one > 0], minlength=len(table)
                )
        square = table.reshape(64, 64)
        values = np.flatnonzero(square.any(0) | square.any(1)).tolist()
        values.sort(key=lambda value: not value)
        untested = tuple(each.name for each in self.classes if not square[each.value].any())
        confusion = tuple(map(tuple, square[np.ix_(values, values)].tolist()))
        return Score(
            self.basis,
            len({each.image.key for each in self.trials}),
            tuple(values),
            confusion,
            untested,
            self.cleanup,
        )

    def comparisons(self, outside: Sequence[int], tolerance: float, work: Work) -> list[Comparison]:
        def compare(trial: Trial) -> Iterator[Comparison]:
            for plane in sorted({key[0] for key in trial.true.chunks}):
                work.check()
                sides = [runs_by_value(each, plane) for each in (trial.true, trial.found)]
                areas = [{v: int(runs.lengths.sum()) for v, runs in each.items()} for each in sides]
                if sum(areas[0].values()) < COMPLETE * Box.of(trial.true.shape).area:
                    continue
                wholes = [
                    max(sum(n for v, n in each.items() if v not in outside), 1) for each in areas
                ]
                for value in filter(None, self.score.values):
                    true, found = (Objects.of(each.get(value, Runs.joined([]))) for each in sides)
                    one, other = (
                        100 * a.get(value, 0) / w for a, w in zip(areas, wholes, strict=True)
                    )
                    percent = None if value in outside else (one, other)
                    counted = outcomes(true, found, tolerance)
                    yield Comparison(
                        trial, plane, value, percent, (true.count, found.count), counted
                    )

        return [each for own in work.map(lambda t: list(compare(t)), self.trials) for each in own]


def evaluate(project: Project, work: Work, model: Model | None = None) -> Evaluation:
    """On the test images if any has labels, with `model` or else a new one. Otherwise new models
    are trained with the project's settings, each without the labels that it is scored on."""
    tests = [i for s in project.sets if s.role is Role.TESTING for i in s.images if i.has_labels]
    taught = {mark for each in project.training_images for mark in each.identity}
    if tests := [each for each in tests if taught.isdisjoint(each.identity)]:
        if model and not any(model.card.knows(each) for each in tests):
            return evaluate_on(project, model, tests, work)
        found = evaluate_on(project, train(project, work.part(0, 0.6)), tests, work.part(0.6, 1))
        return replace(found, is_of_a_twin=True)
    images = project.training_images
    if not images:
        raise FoveateError("There are no labels to check against. Paint or import some first.")
    basis, folds = Basis.IMAGES_IN_TURN, by_image(images)
    scored = (held_out for kept, held_out in folds if len(classes_in(kept)) > 1)
    if len(classes_in([each for own in scored for each in own])) < 2:  # all hangs on one image
        basis = Basis.STROKES
        folds = by_stroke(max(images, key=lambda each: len(classes_in([each]))))
    trials, notes, cleanup = list[Trial](), list[str](), project.cleanup.as_scored
    for number, (kept, held_out) in enumerate(folds):
        own = work.part(number / len(folds), (number + 1) / len(folds))
        if len(classes_in(kept)) < 2:
            notes.append(
                f'"{held_out[0].image.name}" was not scored: the other labels have one class.'
            )
            continue
        twin = train(replace(project, sets=(ImageSet("", images=tuple(kept)),)), own.part(0, 0.8))
        trials += _trials(cleanup, twin, held_out, own.part(0.8, 1))
    if not trials:
        raise FoveateError(
            "There are too few labels to leave some out. Paint at least two separate strokes of "
            "each class, or better, paint each class on a second image."
        )
    return Evaluation(
        basis,
        trials,
        cleanup,
        [c for c in project.classes if c.value in classes_in(images)],
        notes,
        is_of_a_twin=True,
    )


def evaluate_on(
    project: Project, model: Model, images: Sequence[LabelledImage], work: Work
) -> Evaluation:
    unseen = [each for each in images if each.has_labels and not model.card.knows(each)]
    if not unseen:
        raise FoveateError(
            f'"{model.card.name}" learned from all of these images, or they have no labels, so '
            "they cannot show how accurate it is. Give labelled images that it has not seen."
        )
    seen, cleanup = sum(map(model.card.knows, images)), project.cleanup.as_scored
    notes = [f"{seen} of {len(images)} images are left out, as the model learned from them."]
    return Evaluation(
        Basis.TEST_IMAGES,
        _trials(cleanup, model, unseen, work),
        cleanup,
        model.card.classes,
        notes * bool(seen),
    )


def _trials(
    cleanup: Cleanup, model: Model, images: Sequence[LabelledImage], work: Work
) -> list[Trial]:
    segmenter = Segmenter(model)

    def trial(image: LabelledImage, own: Work) -> Trial:
        true = image.labels.outside(image.excluded)
        planes = {key[0] for key in true.chunks}

        def is_wanted(plane: int, box: Box) -> bool:
            cells = ((plane, *cell[:2]) for cell in true.cells(box))
            return plane in planes and (
                bool(cleanup.classes) or any(c in true.chunks for c in cells)
            )

        found = result_of(
            segmenter, image.image, cleanup, image.excluded, own, None, is_wanted
        ).values
        return Trial(image, true, found.outside(found.outside(true)))

    return [each for each in work.spread(trial, images) if each.true.chunks]
