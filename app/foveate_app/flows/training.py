"""Training, live or on request, and asking the model where it needs paint."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QObject

from foveate_app.canvas.canvas import Canvas
from foveate_app.canvas.tools import Tool, Tools
from foveate_app.document import Document
from foveate_app.tasks import Latest
from foveate_app.theme import counted
from foveate_core.errors import FoveateError
from foveate_core.jobs.doubt import Place, doubtful_places
from foveate_core.jobs.train import train
from foveate_core.models.segmenter import Segmenter
from foveate_core.pixels.packed import chunk_counts
from foveate_core.project.model import Model
from foveate_core.work import Work


class Training(QObject):
    def __init__(self, document: Document, tools: Tools, canvas: Canvas) -> None:
        super().__init__(document)
        self._document, self._tools, self._canvas = document, tools, canvas
        self._training, self._searching = Latest(document.tasks), Latest(document.tasks)
        self._tried: int | None = None  # the fingerprint of the project that was last trained on
        self._problem = ""  # with that project
        self._waiting: list[Callable[[], object]] = []
        self._places: tuple[object, list[Place]] = None, []
        document.replaced.connect(self._forget)
        for source in (document, tools):
            source.changed.connect(self._keep_live)

    @property
    def is_running(self) -> bool:
        return self._training.is_active

    def lacks(self) -> str:
        project = self._document.project
        if not project.images:
            return "Add an image first."
        if len(project.classes) < 2:
            return "Add a second class: a model learns to tell classes apart."
        if not project.training_images:
            if any(image.has_labels for image in project.images.values()):
                return "Your labels are all in sets that are not for training."
            return "Paint a few strokes of each class, the background too."
        painted = self._painted(2)
        if len(painted) > 1:
            return ""
        other = next(each for each in project.classes if each.value not in painted)
        return f"Now pick “{other.name}” and paint some of that. It takes two classes to train."

    @property
    def problem(self) -> str:
        is_current = self._tried == self._document.project.fingerprint and not self.is_running
        return self._problem if is_current else ""

    def state(self) -> str:
        project = self._document.project
        if self.is_running:
            remark = " What you see is a rough draft." * bool(self._document.draft)
            return f"Learning from {counted(len(project.training_images), 'image')}…{remark}"
        if self.problem:
            return self.problem
        if project.model is None:
            return self.lacks() or "Ready to train."
        name = f"“{project.model.card.name}”"
        if not project.training_images:
            return f"Using {name}. There are no labels here to train another on."
        if project.chosen and project.is_model_behind:
            return f"Using {name}. Train makes a new model, from this project’s labels alone."
        if project.is_model_behind:
            advice = self.lacks() or "Train to use them."
            return f"Your labels or settings are newer than {name}. {advice}"
        then = "" if self._tools.is_live else " and train again"
        return f"{name} is up to date. Where it is wrong, paint the right class{then}."

    def start(self, is_live: bool = False) -> None:
        document, project = self._document, self._document.project
        self._tried, self._problem = project.fingerprint, ""

        def job(work: Work) -> Model:
            return train(
                project, work, lambda draft: self._training.post(work, document.show_draft, draft)
            )

        def done(model: Model) -> None:
            self._tried, document.draft = None, None
            self._tools.set(shows_result=self._tools.shows_result or not is_live)
            document.set_models(document.project.with_model(model))
            self._end()

        def failed(error: Exception) -> None:
            self._problem = str(error) if isinstance(error, FoveateError) else "Training failed."
            if not (is_live and isinstance(error, FoveateError)):  # or each stroke would open a box
                document.tasks.failed.emit(error)
            self._end()

        task = self._training.run("Training", job, done, failed, self._end)
        if not is_live:
            document.own(task).is_precious = True

    def stop(self) -> None:
        self._document.tasks.cancel(self._training.task)

    def when_ready(self, then: Callable[[], object]) -> None:
        """After any training that is under way, so that the model is the one on screen."""
        if self.is_running:
            self._waiting.append(then)
            self._document.said.emit("Waiting for the model to finish…")
        else:
            then()

    def show_where_to_paint(self) -> None:
        """Asked again of the same model, it goes on to the next place."""
        document, project = self._document, self._document.project
        if (model := project.model) is None:
            return
        cause = model.card.key, project.sets

        def visit(places: list[Place]) -> None:
            self._places = cause, [*places[1:], *places[:1]]
            if not places or places[0].image_key not in document.project.images:
                document.said.emit("No unpainted place in the training images is in doubt.")
                return
            document.show(places[0].image_key, places[0].plane)
            self._canvas.point_out(places[0].box)
            self._tools.set(tool=Tool.BRUSH)
            document.said.emit(
                "The model is unsure inside the ring. Paint the right classes there."
            )

        if self._places[0] == cause:
            visit(self._places[1])
        else:
            self._searching.run(
                "Looking for doubt", lambda w: doubtful_places(project, Segmenter(model), w), visit
            )

    def _painted(self, enough: int) -> set[int]:
        values: set[int] = set()
        for image in self._document.project.training_images:
            for chunk in image.labels.chunks.values():
                values.update(np.flatnonzero(chunk_counts(chunk)[1:]) + 1)
                if len(values) >= enough:
                    return values
        return values

    def _keep_live(self) -> None:
        project = self._document.project
        if not (self._tools.is_live or self.is_running or self._problem):
            self._tried = None  # so that turning it on tries again
        if not self._tools.is_live or project.fingerprint == self._tried:
            return
        if (project.model is None or project.is_model_behind) and not self.lacks():
            self.start(is_live=True)
        elif self._tried is not None:  # an undo has made the training under way pointless
            self._tried = None
            self._training.drop()
            self._end()

    def _end(self) -> None:
        waiting, self._waiting = self._waiting, []
        if self._document.draft:
            self._document.show_draft(None)
        for then in waiting:
            then()

    def _forget(self) -> None:
        self._training.drop()
        self._searching.drop()
        project = self._document.project
        # Opening a project does not change its model: that takes a stroke, or Train.
        self._tried = project.fingerprint if project.model else None
        self._problem = ""
        self._waiting = []
        self._tools.forget_project(is_live=not project.chosen)
