"""Keeping what a model knows about kinds up with the user's examples."""

from collections.abc import Callable

from foveate_core.errors import FoveateError
from foveate_core.jobs.kinds import Collector, Shown, sorters
from foveate_core.jobs.live.preview import Preview
from foveate_core.jobs.live.runner import Runner
from foveate_core.jobs.live.training import Workbench
from foveate_core.project.model import Model, Sorter
from foveate_core.project.project import Project


class LiveSorting:
    """It is quick, and changes no outline, so it goes on whether or not training is live."""

    def __init__(
        self,
        bench: Workbench,
        preview: Preview,
        runner: Runner,
        on_fault: Callable[[Exception], object],
    ) -> None:
        self._bench, self._preview, self._runner, self._on_fault = bench, preview, runner, on_fault
        self._collector = Collector()
        self._tried: tuple[str, int] | None = None  # a model's key, and its `kind_lessons`
        self._waiting: list[Callable[[], object]] = []
        self.problem = ""  # with what was last tried

    @property
    def is_running(self) -> bool:
        return self._runner.is_active

    def follow(self) -> None:
        """Call it whenever the project or the preview changes."""
        project = self._bench.project
        if (model := project.model) is None or not project.are_kinds_behind(model):
            self._runner.drop()
            self._tried, self.problem = None, ""
            self._end()
        elif (model.card.key, project.kind_lessons(model)) != self._tried:
            shown = self._shown(project, model)
            if shown or self._waiting or not self._preview.is_busy:  # which would do it twice
                self._start(project, model, shown)

    def when_ready(self, then: Callable[[], object]) -> None:
        self._waiting.append(then)
        self._tried = self._tried if self.is_running else None
        self.follow()

    def forget(self) -> None:
        """Another project has been opened."""
        self._runner.drop()
        self._collector, self._tried, self._waiting, self.problem = Collector(), None, [], ""

    def _shown(self, project: Project, model: Model) -> Shown | None:
        if (shown := self._preview.shown_by(model)) and (image := project.images.get(shown.key)):
            is_current = shown.analysis.revised(project.rules_for(model), project.edits_of(image))
            return shown if is_current else None
        return None

    def _start(self, project: Project, model: Model, shown: Shown | None) -> None:
        bench, key, lessons = self._bench, model.card.key, project.kind_lessons(model)
        self._tried, self.problem, collector = (key, lessons), "", self._collector

        def done(found: tuple[Sorter, ...]) -> None:
            bench.set_models(bench.project.with_card(key, sorters=found, sorted_from=lessons))
            self.follow()

        def failed(error: Exception) -> None:
            self.problem = str(error) if isinstance(error, FoveateError) else "Learning failed."
            if not isinstance(error, FoveateError):
                self._on_fault(error)
            self._end()

        self._runner.run(
            "Learning kinds",
            lambda work: sorters(project, model, work, collector, shown),
            done,
            failed,
            self._end,
        )

    def _end(self) -> None:
        waiting, self._waiting = self._waiting, []
        for then in waiting:
            then()
