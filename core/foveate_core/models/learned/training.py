"""Teaching the starting network a project's objects."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from foveate_core.learners.unet.descent import Descent, falling
from foveate_core.learners.unet.network import UNet
from foveate_core.learners.unet.patches import Cut, Variety
from foveate_core.models.learned.finder import Finder
from foveate_core.models.learned.guesses import starting_network
from foveate_core.models.learned.lenses import Aim, likeness
from foveate_core.models.learned.lessons import lesson, middles
from foveate_core.models.learned.sheets import Excerpt, Sheet, labelled_boxes
from foveate_core.work import Work

SIDE, MARGIN, MOST_AREA = 640, 64, 8_000_000  # of excerpts, in the network's pixels
PATCH, BATCH = 64, 8
VARIETY = Variety(zoom=0.35, stretch=0.1, gain=0.4, offset=0.2, tint=0.1, noise=0.1)
RATE, STEPS, MOST_STEPS, DECAY = 0.005, 250, 2000, 0.0
FEW = 60  # outlines, which get STEPS
FORCE = None
DRAFT_STEPS = (50, 300, 1000)  # after which a draft is shown


class Stage(NamedTuple):
    steps: int
    rate: float
    is_guessing: bool = False


def course(outlines: int) -> list[Stage]:
    if FORCE:
        return [Stage(*each) for each in FORCE]
    if not outlines:
        return [Stage(30, 0.001)]
    steps = min(round(STEPS * (outlines / FEW) ** 0.7), MOST_STEPS)
    return [Stage(max(steps, 30), RATE * min(outlines / FEW, 1) ** 0.4)]


def train_finders(
    sheets: Sequence[Sheet],
    aims: Sequence[Aim],
    seed: int,
    work: Work,
    on_draft: Callable[[Sequence[Finder]], object] | None = None,
    earlier: Sequence[Finder] = (),
) -> list[Finder]:
    """The `earlier` finders serve only for drafts, so the result does not depend on them."""
    pupils = [_Pupil(sheets, aim, seed, work.quiet()) for aim in aims]
    known = [next((f.network for f in earlier if _suits(f, aim)), None) for aim in aims]
    finders = [
        pupil.finder(pupil.refreshed(own, work.quiet()) if own else pupil.start())
        for pupil, own in zip(pupils, known, strict=True)
    ]
    if on_draft:
        on_draft(finders)
    for k, pupil in enumerate(pupils):
        network, own = pupil.start(), work.part(k / len(aims), (k + 1) / len(aims))
        finders[k], stages = pupil.finder(network), course(pupil.aim.outlines)
        steps = sum(stage.steps for stage in stages)
        for step, _ in enumerate(pupil.learning(network, stages, own.quiet()), 1):
            own.report(step / steps)
            if on_draft and not known[k] and step in DRAFT_STEPS and 2 * step < steps:
                on_draft(finders)
    return finders


def _suits(finder: Finder, aim: Aim) -> bool:
    """Whether it has learned much the same task."""
    return (
        (finder.values, finder.lens.mixing.shape) == (aim.values, aim.lens.mixing.shape)
        and likeness(finder.lens, aim.lens) > 0.9
        and 0.75 < finder.lens.zoom / aim.lens.zoom < 1 / 0.75
    )


class _Pupil:
    """One finder's labels, as its network sees them."""

    def __init__(self, sheets: Sequence[Sheet], aim: Aim, seed: int, work: Work) -> None:
        self.aim, self._seed = aim, seed
        self._excerpts = _excerpts(sheets, aim, np.random.default_rng(seed), work)
        areas = np.concatenate([sheet.areas(aim.values) for sheet in sheets])
        self._smallest = _smallest(areas, aim.across) * aim.lens.zoom**2

    def start(self) -> UNet:
        return starting_network(len(self.aim.lens.mixing))

    def finder(self, network: UNet) -> Finder:
        return Finder(self.aim.values, self.aim.lens, network, self._smallest)

    def refreshed(self, earlier: UNet, work: Work) -> UNet:
        """An earlier network, after a glance at the labels as they are now."""
        network, last = earlier.copy(), course(self.aim.outlines)[-1]
        glance = last._replace(steps=min(last.steps // 4, DRAFT_STEPS[0]), rate=last.rate / 3)
        list(self.learning(network, [glance], work))
        return network

    def learning(self, network: UNet, stages: Sequence[Stage], work: Work) -> Iterator[None]:
        """Changes the network, and yields after each step."""
        descent, random = Descent(network, PATCH), np.random.default_rng(self._seed)
        for steps, rate, is_guessing in stages:
            lessons = work.map(partial(lesson, network if is_guessing else None), self._excerpts)
            places = middles(list(lessons), steps * BATCH, random)
            for step in range(steps):
                cuts = [
                    Cut.random(own, middle + PATCH * random.uniform(-0.2, 0.2, 2), VARIETY, random)
                    for own, middle in places[step::steps]
                ]
                descent.step(cuts, rate * falling(step, steps), DECAY, work)
                yield


def _smallest(areas: np.ndarray, across: float) -> float:
    """Half of what few outlines are under. A handful may have missed the small ones."""
    usual = across**2 / 12
    least = float(np.percentile(areas, 5)) / 2 if len(areas) else usual
    return least if len(areas) >= FEW // 2 else min(least, usual)


def _excerpts(
    sheets: Sequence[Sheet], aim: Aim, random: np.random.Generator, work: Work
) -> list[Excerpt]:
    """Of too many, a random choice. Those with outlines come first, but for a few of the rest."""
    places = [(s, box) for s in sheets for box in labelled_boxes(s, aim.lens, SIDE, MARGIN)]
    is_rich = [any(value in sheet.outlined for value in aim.values) for sheet, _ in places]
    order = np.argsort(random.random(len(places)) / np.where(is_rich, 10, 1))
    order = order[np.cumsum([places[k][1].area for k in order]) <= MOST_AREA]
    chosen = [places[k] for k in sorted(order)]
    return list(work.map(lambda each: each[0].excerpt(aim.lens, each[1], aim.values), chosen))
