"""The student's lessons: unpainted pixels as the teachers see them, as they are and altered."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from foveate_core.features.ntree import NTree
from foveate_core.learners.network import Group, Lessons, draw, quantised
from foveate_core.models.alterations import Original, schedule
from foveate_core.models.choosing import winners
from foveate_core.models.excerpts import Excerpt
from foveate_core.models.ntree.borders import local_evidence, openness, paint_near_borders
from foveate_core.models.ntree.corrections import Spot
from foveate_core.models.ntree.stage import TapScale, read_taps
from foveate_core.models.ntree.teachers import Survey, Teachers
from foveate_core.models.palette import Leeway
from foveate_core.pixels.box import Box
from foveate_core.work import Work

UNALTERED, ALTERED = 60_000, 40_000  # samples
ALTERED_PIXELS, ALTERED_SAY = 4_000_000, 0.5
# How far the classes' odds move from their share of paint to that of the image, if their borders
# are painted. Open ones are settled more firmly instead.
PREVALENCE = 0.4
BALANCE, RARE = 0.5, 0.1  # a class that is rarer is weighted by its share to minus this power
SHARPNESS = 1.5
DOUBT = 0.01  # added to each probability, so that evidence can overturn it
SPOT_SAY = 5  # times that of other pixels, for the spot that a correction lies on
# The student reads other coarse grids than its teachers did, or it would learn their steps.
GRID_SHIFT = 11


class _Sheet(NamedTuple):
    """An excerpt that the teachers have been through."""

    excerpt: Excerpt
    channels: np.ndarray
    survey: Survey
    classes: np.ndarray  # (rows, columns), before their borders are settled
    places: np.ndarray  # flat indices of its samples
    taps: np.ndarray
    areas: np.ndarray  # how many pixels each sample stands for
    corrected: np.ndarray  # the class of the correction whose spot each lies on, or -1


@dataclass(frozen=True)
class Practice:
    tree: NTree
    scale: TapScale
    teachers: Teachers
    spots: Sequence[Spot]
    leeway: Leeway
    seed: int

    def lessons(self, excerpts: Sequence[Excerpt], in_paint: np.ndarray, work: Work) -> list[Group]:
        """They weigh 1 together. `in_paint` is each class's share of the strokes' weight."""
        pixels = sum(each.box.area for each in excerpts)
        density, alone = min(UNALTERED / pixels, 1), work.quiet(1)
        sheets = list(work.part(0, 0.5).map(lambda e: self._sheet(e, density, alone), excerpts))
        found = sum(np.bincount(each.classes.ravel(), minlength=len(in_paint)) for each in sheets)
        in_image = np.asarray(found) / pixels
        how_open = openness([paint_near_borders(s.excerpt.labels, s.classes) for s in sheets])
        prevalence = PREVALENCE * (1 - how_open)
        odds = (((in_image + 0.01) / in_paint) ** prevalence).astype(np.float32)

        def marked(sheet: _Sheet) -> tuple[Lessons, Original]:
            targets, classes = self._targets(sheet, odds, how_open)
            weights = sheet.areas * np.minimum(in_image + 0.01, RARE)[targets.argmax(1)] ** -BALANCE
            _, view, box = sheet.excerpt
            things = classes != in_image.argmax()
            original = Original(view, box, things, self.leeway, self.tree.distances)
            return Lessons(sheet.taps, targets, weights), original

        plain, originals = zip(*work.part(0.5, 0.7).map(marked, sheets), strict=True)
        plan = schedule(excerpts, ALTERED_PIXELS)

        def altered(number: int) -> Lessons:
            k = plan[number]
            return self._altered(originals[k], number, sheets[k], plain[k], ALTERED // len(plan))

        changed = list(work.part(0.7, 1).map(altered, range(len(plan))))
        return [(plain, 1 - ALTERED_SAY), (changed, ALTERED_SAY)]

    def _sheet(self, excerpt: Excerpt, density: float, work: Work) -> _Sheet:
        patch, view, box = excerpt
        channels, region = self.tree.read(view, box)
        inner = box.within(region)
        survey = self.teachers.survey(self.tree.build(channels), inner, work)
        classes = winners(survey.far)
        spatial = np.array([each[inner.slices] for each in channels[: self.tree.spatial]])
        corrected = np.full(box.area, -1, np.int8)
        for each in (each for each in self.spots if each.patch is patch):
            corrected[each.places_in(box)] = each.class_index

        rarity = ((np.bincount(classes.ravel()) / box.area + 0.01) ** -0.5)[classes.ravel()]
        chances = np.cumsum(rarity * np.where(corrected < 0, 1, SPOT_SAY))
        count, random = round(density * box.area) + 1, np.random.default_rng([self.seed, *box])
        places, times = np.unique(draw(chances / chances[-1], count, random), return_counts=True)
        areas = times * chances[-1] / count / rarity[places]

        tiers = self.tree.build(np.pad(channels, [(0, 0), *[(GRID_SHIFT, 0)] * 2], "reflect"))
        rows, columns = np.add(np.divmod(places, box.shape[1]), GRID_SHIFT)
        taps = read_taps(self.tree, tiers, self.scale, rows + inner.top, columns + inner.left)
        samples = places, quantised(taps), areas, corrected[places]
        return _Sheet(excerpt, spatial, survey, classes, *samples)

    def _targets(
        self, sheet: _Sheet, odds: np.ndarray, how_open: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """(samples, classes) probabilities, and the (rows, columns) classes around them."""
        surveyed = sheet.survey.blended(how_open, self.teachers.unfamiliar.pull)
        favoured = (surveyed + DOUBT) * odds[:, None, None]
        evidence, classes = local_evidence(favoured, sheet.channels, how_open)
        at = np.divmod(sheet.places, classes.shape[1])
        agreed = self.teachers.agreed(sheet.taps, surveyed[:, *at].T)
        targets = ((agreed + DOUBT) * odds * evidence[:, *at].T) ** SHARPNESS
        targets[sheet.corrected >= 0] = np.eye(len(odds))[sheet.corrected[sheet.corrected >= 0]]
        return targets / targets.sum(1, keepdims=True), classes

    def _altered(
        self, original: Original, number: int, sheet: _Sheet, plain: Lessons, count: int
    ) -> Lessons:
        """The same samples with the same targets, wherever the alteration has put them."""
        view, origins, tilts = original.altered(number)
        samples = np.full(origins.size, -1)
        samples[sheet.places] = np.arange(len(sheet.places))
        shown, random = samples[origins.ravel()], np.random.default_rng([self.seed, number])
        places = np.sort(random.permutation(np.flatnonzero(shown >= 0))[:count])
        tiers = self.tree.build(self.tree.read(view, Box.of(view.shape))[0])
        taps = read_taps(self.tree, tiers, self.scale, *np.divmod(places, view.shape[1]))
        weights = plain.weights[shown[places]]
        weights = weights / weights.sum() * tilts.ravel()[places]
        return Lessons(quantised(taps), plain.targets[shown[places]], weights)
