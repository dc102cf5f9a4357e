"""Exporting the project's own images, and its model."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image as Pillow
from PySide6.QtWidgets import QApplication, QWidget

from foveate_app.canvas.layers import Layers
from foveate_app.canvas.tools import Tools
from foveate_app.dialogs.choosers import PROJECTS, choose_new_file
from foveate_app.dialogs.export import Wish, ask_export
from foveate_app.dialogs.messages import ask, show_problems
from foveate_app.document import Document
from foveate_app.flows.training import Training
from foveate_app.theme import as_image
from foveate_core.errors import FoveateError
from foveate_core.files.exports.pngs import write_picture
from foveate_core.files.names import bare, file_safe
from foveate_core.files.project_file import SUFFIX, open_quickly, save_project, stamp
from foveate_core.jobs.export import export_images, replaced_by_export
from foveate_core.jobs.kinds import with_kinds
from foveate_core.project.model import Model
from foveate_core.words import number_of
from foveate_core.work import Work


class Exports:
    def __init__(
        self, window: QWidget, document: Document, tools: Tools, training: Training, layers: Layers
    ) -> None:
        self._window = window
        self._document = document
        self._tools = tools
        self._training = training
        self._layers = layers

    def export_images(self) -> None:
        if wish := ask_export(self._window, self._document, self._training.is_running):
            self._training.when_ready(lambda: self._confirm(wish))

    def save_view(self, figure: Callable[[], Pillow.Image]) -> None:
        assert self._document.image
        picture, name = figure(), bare(self._document.image.image.name).rpartition("/")[2]
        suggestion, said = Path(f"{file_safe(name, 180)} view.png"), self._document.said
        if path := choose_new_file(self._window, "Save the view", "PNG (*.png)", suggestion):
            self._document.tasks.run(
                "Saving the view",
                lambda _: write_picture(path, picture),
                lambda _: said.emit(f"Saved {path}"),
            )

    def copy_view(self, figure: Callable[[], Pillow.Image]) -> None:
        QApplication.clipboard().setImage(as_image(np.asarray(figure())))
        self._document.said.emit("Copied the view, with its scale bar and legend")

    def export_model(self, model: Model) -> None:
        """As a project with no images, which a colleague opens like any other."""
        suggestion = Path(f"{file_safe(model.card.name)} model{SUFFIX}")
        if (
            path := choose_new_file(self._window, "Export the model", PROJECTS, suggestion)
        ) is None:
            return
        self._document.set_models(project := self._document.project.keeping(model))
        alone = replace(project, chosen=model.card.key, reading=project.reading.for_others())
        known = stamp(path)

        def job(work: Work) -> None:
            if known and open_quickly(path, work).images:
                raise FoveateError(f'"{path}" is a project with images. Choose another name.')
            save_project(with_kinds(alone, work.quiet()).only_model(), path, known, work)

        sheet = alone.measuring.grouping.sheet
        words = f"Exported {path}" + (f", with the sample sheet “{sheet.name}”" if sheet else "")
        task = self._document.tasks.run("Exporting", job, lambda _: self._document.said.emit(words))
        task.is_precious = True

    def _confirm(self, wish: Wish) -> None:
        project = self._document.project
        images = [project.images[key] for key in wish.keys if key in project.images]

        def job(_: Work) -> list[Path]:
            return replaced_by_export(project, images, wish.are_labels, wish.outputs, wish.folder)

        def done(paths: list[Path]) -> None:
            if paths:
                more = f" and {number_of(len(paths) - 1, 'other file')}" * (len(paths) > 1)
                question = f"That folder has “{paths[0].name}”{more} from an earlier export."
                if not ask(self._window, question, "Replace", is_risky=True):
                    return
            self._training.when_ready(lambda: self.export(wish))

        self._document.run("Exporting", job, done)

    def export(self, wish: Wish) -> None:
        document, model = self._document, self._document.project.model
        if not wish.are_labels:
            if model is None:
                return
            document.set_models(document.project.keeping(model))
        project, view = document.project, self._tools.view
        images = [project.images[key] for key in wish.keys if key in project.images]
        movie, result = self._layers.movie, self._layers.result
        known = movie.predictions(model) | result.recent.of(model) if model else None
        if wish.are_labels:
            view = replace(view, as_edges=self._tools.outlines_labels, hidden=frozenset())

        def job(work: Work) -> list[str]:
            return export_images(
                project, images, wish.are_labels, wish.outputs, wish.folder, view, work, known
            )

        def done(failures: list[str]) -> None:
            words = f"Exported {number_of(len(images) - len(failures), 'image')} to {wish.folder}"
            document.said.emit(words)
            if failures:
                show_problems(self._window, f"{words}. {len(failures):,} failed.", failures)

        task = document.tasks.run("Exporting", job, done)
        task.is_precious = True
        task.on_cancelled = lambda: document.said.emit(
            f"The export was cancelled, so {wish.folder} has only some of its files."
        )
