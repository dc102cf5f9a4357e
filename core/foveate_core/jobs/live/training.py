"""Keeping the model up with the labels."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Protocol

import numpy as np

from foveate_core.cache import remembered
from foveate_core.errors import FoveateError
from foveate_core.jobs.live.drafts import Drafter
from foveate_core.jobs.live.runner import Runner
from foveate_core.jobs.train import train
from foveate_core.pixels.packed import PackedPixels, chunk_counts
from foveate_core.project.model import Model
from foveate_core.project.project import Project
from foveate_core.work import Work


class Workbench(Protocol):
    """Where the project lies, and where models go."""

    @property
    def project(self) -> Project: ...

    def set_models(self, project: Project) -> None: ...

    def show_draft(self, draft: Model | None) -> None: ...


class LiveTraining:
    def __init__(
        self, bench: Workbench, runner: Runner, on_failure: Callable[[Exception], object]
    ) -> None:
        self._bench, self._runner, self._on_failure = bench, runner, on_failure
        self._tried: int | None = None  # the fingerprint of the project that was last trained on
        self._problem = ""  # with that project
        self._waiting: list[Callable[[], object]] = []
        self._drafter = Drafter(bench.project)
        self.holds_still = False  # no draft takes the place of a model that is on show

    @property
    def is_running(self) -> bool:
        return self._runner.is_active

    @property
    def problem(self) -> str:
        is_current = self._tried == self._bench.project.fingerprint and not self.is_running
        return self._problem if is_current else ""

    def follow(self, is_live: bool) -> None:
        """Call it whenever the project changes, or whether training is live."""
        project = self._bench.project
        if not (is_live or self.is_running or self._problem):
            self._tried = None  # so that turning it on tries again
        if not is_live or project.fingerprint == self._tried:
            return
        if (project.model is None or project.is_model_behind) and not lacks(project):
            self.start(is_live=True)
        elif self._tried is not None:  # an undo has made the training under way pointless
            self._tried = None
            self._runner.drop()
            self._end()

    def pass_over(self) -> None:
        """The model stays as it is for the project as it is now, unless another is on its way."""
        project = self._bench.project
        if project.is_model_behind and not self.is_running and self._tried != project.fingerprint:
            self._tried, self._problem = project.fingerprint, ""

    def start(self, is_live: bool = False) -> None:
        bench, project, drafter = self._bench, self._bench.project, self._drafter
        self._tried, self._problem = project.fingerprint, ""

        def job(work: Work) -> Model:
            post = partial(self._runner.post, work, drafted)
            if draft := drafter.draft(project, work):
                post(draft)
            return train(project, work, post)

        def drafted(draft: Model) -> None:
            if not (self.holds_still and bench.project.model):
                bench.show_draft(draft)

        def done(model: Model) -> None:
            self._tried = None
            bench.set_models(bench.project.with_model(model))
            self._end()

        def failed(error: Exception) -> None:
            self._problem = str(error) if isinstance(error, FoveateError) else "Training failed."
            if not (is_live and isinstance(error, FoveateError)):  # or each stroke would open a box
                self._on_failure(error)
            self._end()

        self._runner.run("Training", job, done, failed, self._end)

    def when_ready(self, then: Callable[[], object]) -> None:
        """After any training that is under way, so that the model is the one on show."""
        if self.is_running:
            self._waiting.append(then)
        else:
            then()

    def forget(self) -> None:
        """Another project has been opened. Its model stays until a stroke, or Train."""
        self._runner.drop()
        project = self._bench.project
        self._tried = project.fingerprint if project.model else None
        self._problem, self._waiting, self._drafter = "", [], Drafter(project)

    def _end(self) -> None:
        waiting, self._waiting = self._waiting, []
        self._bench.show_draft(None)
        for then in waiting:
            then()


def lacks(project: Project) -> str:
    """What the user must do before a model can be trained, if anything."""
    if not project.images:
        return "Add an image first."
    if len(project.classes) < 2:
        return "Add a second class: a model learns to tell classes apart."
    if not project.training_images:
        if any(image.has_labels for image in project.images.values()):
            return "Your labels are all in sets that are not for training."
        return "Paint a few strokes of each class, the background too."
    painted = _painted(project)
    if len(painted) > 1:
        return ""
    other = next(each for each in project.classes if each.value not in painted)
    return f"Now pick “{other.name}” and paint some of that. It takes two classes to train."


def _painted(project: Project) -> set[int]:
    """Two of the classes that have labels, or all if they are fewer."""
    return _two_of(map(_painted_in, (each.labels for each in project.training_images)))


@remembered
def _painted_in(labels: PackedPixels) -> set[int]:
    counts = map(chunk_counts, dict.fromkeys(labels.chunks.values()))
    return _two_of(set(np.flatnonzero(each[1:]) + 1) for each in counts)


def _two_of(parts: Iterable[set[int]]) -> set[int]:
    values: set[int] = set()
    for part in parts:
        if len(values := values | part) > 1:
            break
    return values
