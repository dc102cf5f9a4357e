"""Opening the larger dialogs. Each is built when it is first wanted."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from PySide6.QtCore import QPoint, QTimer
from PySide6.QtWidgets import QDialog, QWidget

from foveate_app.canvas.canvas import Canvas
from foveate_app.canvas.tools import Tool, Tools
from foveate_app.dialogs.accuracy import AccuracyDialog
from foveate_app.dialogs.batch import BatchDialog, may_group
from foveate_app.dialogs.contrast import ContrastDialog
from foveate_app.dialogs.manual import ManualDialog
from foveate_app.dialogs.models import ModelsDialog
from foveate_app.dialogs.review import ReviewDialog, ready_study
from foveate_app.dialogs.settings import ask_settings
from foveate_app.dialogs.spot_check import SpotCheckDialog
from foveate_app.document import Document
from foveate_app.flows.exports import Exports
from foveate_app.flows.imports import Imports
from foveate_app.flows.training import Training
from foveate_core.errors import FoveateError
from foveate_core.jobs.batch.overview import Entry, Overview
from foveate_core.jobs.batch.recall import recalled
from foveate_core.jobs.batch.reporting.study import Study
from foveate_core.work import Work


class Dialogs:
    def __init__(
        self,
        window: QWidget,
        document: Document,
        tools: Tools,
        canvas: Canvas,
        training: Training,
        imports: Imports,
        exports: Exports,
    ) -> None:
        self._window, self._document, self._tools, self._canvas = window, document, tools, canvas
        self._training, self._imports, self._exports = training, imports, exports

    @cached_property
    def batch_dialog(self) -> BatchDialog:
        dialog = BatchDialog(self._window, self._document, self._tools, self._training)
        dialog.reviewed.connect(self.review)
        return dialog

    @cached_property
    def accuracy_dialog(self) -> AccuracyDialog:
        dialog = AccuracyDialog(self._window, self._document)
        dialog.spot_check_wanted.connect(self.spot_check)
        return dialog

    @cached_property
    def spot_check_dialog(self) -> SpotCheckDialog:
        window = self._window
        dialog = SpotCheckDialog(window, self._document, self._tools, self._canvas)
        dialog.move(window.mapToGlobal(QPoint(8, window.height() * 2 // 3)))  # off the image
        return dialog

    @cached_property
    def contrast_dialog(self) -> ContrastDialog:
        window = self._window
        dialog = ContrastDialog(window, self._document, self._tools, self._canvas.layers.picture)
        dialog.move(window.mapToGlobal(QPoint(8, window.height() // 3)))  # off the image
        return dialog

    @cached_property
    def manual_dialog(self) -> ManualDialog:
        return ManualDialog(self._window)

    def batch(self) -> None:
        _bring_up(self.batch_dialog)

    def measuring(self) -> None:
        self.batch_dialog.ask_measuring()

    def contrast(self) -> None:
        _bring_up(self.contrast_dialog)

    def manual(self, page: str = "README.md") -> None:
        self.manual_dialog.show_page(page)
        _bring_up(self.manual_dialog)

    def accuracy(self) -> None:
        def check() -> None:
            _bring_up(self.accuracy_dialog)
            self.accuracy_dialog.check()

        self._training.when_ready(check)

    def spot_check(self) -> None:
        def start() -> None:
            self.accuracy_dialog.reject()
            _bring_up(self.spot_check_dialog)
            self.spot_check_dialog.start()

        self._training.when_ready(start)

    def settings(self) -> None:
        settings = ask_settings(self._window, self._document.project)
        if settings and settings != self._document.project.settings:
            self._document.edit(
                "Change settings", replace(self._document.project, settings=settings)
            )

    def models(self) -> None:
        window = self._window
        dialog = ModelsDialog(
            window, self._document, self._tools, self._exports.export_model, self._training.stop
        )
        dialog.exec()
        dialog.deleteLater()

    def review(self) -> None:
        """The last batch, which may have run before the project was opened."""
        project, known = self._document.project, self._overview

        def job(work: Work) -> Study:
            with suppress(FoveateError):  # another project's batch may have set it aside since
                if known:
                    return ready_study(known, work)
            return ready_study(recalled(project, work), work)

        self._document.run("Reading the results", job, self._review)

    def groups(self) -> None:
        self.batch_dialog.ask_groups()

    @property
    def can_group(self) -> bool:
        return may_group(self._document.project)

    @property
    def can_review(self) -> bool:
        project = self._document.project
        return bool(self._overview or (project.last_batch.source and project.model))

    @property
    def _overview(self) -> Overview | None:
        overview = self.batch_dialog.overview if "batch_dialog" in vars(self) else None
        return overview if overview and overview.has_results else None

    def _review(self, study: Study) -> None:
        window = self._window

        def paint(entry: Entry, plane: int) -> None:
            self._imports.add_for_painting(entry.source.files, entry.image.scene, plane)
            self._tools.set(tool=Tool.BRUSH)
            self._canvas.fit()
            dialog.close()
            window.activateWindow()

        def regrouped(new: Overview) -> None:
            if self._overview and self._overview.finished is new.finished:
                self.batch_dialog.overview = new

        dialog = ReviewDialog(window, self._document, study, self._tools.view, paint, regrouped)
        self._document.replaced.connect(dialog.reject)
        if "batch_dialog" in vars(self):  # a new one would list all the batch's files
            self.batch_dialog.hide()
        QTimer.singleShot(1, dialog, lambda: _bring_up(dialog))  # showing takes as long again


def _bring_up(dialog: QDialog) -> None:
    dialog.show()
    dialog.raise_()
    dialog.activateWindow()
