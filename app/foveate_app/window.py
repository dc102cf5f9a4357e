"""The main window: puts the parts together."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QMainWindow, QMenu, QSplitter, QStackedWidget

from foveate_app import theme
from foveate_app.actions import Actions
from foveate_app.canvas.canvas import Canvas
from foveate_app.canvas.tools import Page, Tools
from foveate_app.commands.classes import for_classes
from foveate_app.commands.files import for_files
from foveate_app.commands.images import for_images
from foveate_app.commands.menus import MENUS
from foveate_app.commands.models import for_models
from foveate_app.commands.movies import for_movies
from foveate_app.commands.needs import Needs
from foveate_app.commands.tools import for_tools
from foveate_app.commands.view import for_the_view
from foveate_app.dialogs.messages import show_error
from foveate_app.document import Document
from foveate_app.flows.classes import Classes
from foveate_app.flows.corrections import Corrections
from foveate_app.flows.dialogs import Dialogs
from foveate_app.flows.exports import Exports
from foveate_app.flows.imports import Imports
from foveate_app.flows.projects import Projects, recent_projects
from foveate_app.flows.safety import Safety
from foveate_app.flows.training import Training
from foveate_app.panels.answer import AnswerCard
from foveate_app.panels.classes import ClassesPanel
from foveate_app.panels.cleanup import CleanupPanel
from foveate_app.panels.images import ImagesPanel
from foveate_app.panels.kinds import KindsPanel
from foveate_app.panels.links import LinksPanel
from foveate_app.panels.model import ModelPanel
from foveate_app.panels.regions import RegionsPanel
from foveate_app.panels.relate import RelatePanel
from foveate_app.panels.side import SidePanel
from foveate_app.panels.start_page import StartPage
from foveate_app.panels.status import Status
from foveate_app.panels.tracking import TrackingLines
from foveate_app.panels.viewer import Viewer
from foveate_app.tasks import Tasks
from foveate_core.files.project_file import SUFFIX
from foveate_core.viewing.names import shortened


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.tasks, self.tools, self.commands = Tasks(self), Tools(self), Actions(self)
        self.document = Document(self.tasks, self)
        document, tools, actions = self.document, self.tools, self.commands
        self.canvas = Canvas(document, tools)
        picture, result = self.canvas.layers.picture, self.canvas.layers.result
        self.images = ImagesPanel(document, actions)
        self.projects = Projects(self, document)
        self.safety = Safety(self, document, self.projects)
        self.imports = Imports(self, document, lambda: self.images.chosen_set)
        self.training = Training(document, tools, self.canvas)
        self.exports = Exports(self, document, tools, self.training, self.canvas.layers)
        self.dialogs = Dialogs(
            self, document, tools, self.canvas, self.training, self.imports, self.exports
        )
        classes = Classes(self, document, tools, picture)
        self.status = Status(document, self.canvas)
        self.viewer = Viewer(document, tools, self.canvas, actions)
        self.classes = ClassesPanel(document, tools, classes, actions)
        self.model = ModelPanel(self.training, actions)
        self.tracking = TrackingLines(document, self.canvas.layers.movie, actions)
        self.answer = AnswerCard(document, tools, result, self.training, self.tracking)
        self.cleanup = CleanupPanel(document, tools, result)
        self.kinds = KindsPanel(document, tools, result, self.training)
        self.relate = RelatePanel(document, tools)
        self.regions = RegionsPanel(document, tools, actions)
        self.links = LinksPanel(document, tools, self.canvas.layers.trail)
        self.start_page = StartPage(document, actions, self.projects)
        pages = {
            Page.CLEANUP: self.cleanup,
            Page.KINDS: self.kinds,
            Page.RELATE: self.relate,
            Page.REGIONS: self.regions,
            Page.TRACKS: self.links,
        }
        self._side = SidePanel(tools, self.classes, self.model, self.answer, pages, actions)
        self._pages = QStackedWidget()
        self._recent = QMenu("Open &recent", self)
        self._shown_recent: list[Path] | None = None
        self._may_close = False
        self._lay_out()
        self._build_menus(classes)
        for source in (document, self.tasks, self.tools):
            source.changed.connect(self._refresh)
        self.classes.counted.connect(self.images.tree.viewport().update)
        self.classes.counted.connect(self.viewer.keep_image_in_sight)
        self.tasks.failed.connect(lambda error: show_error(self, error))
        document.changed.emit()

    def take(self, paths: list[Path]) -> None:
        """Files that were dropped on the window, or opened with Foveate."""
        if paths[0].suffix.lower() == SUFFIX:
            self.projects.open(paths[0])
        else:
            self.imports.take(paths)

    def set_theme(self, name: str | None = None) -> None:
        theme.apply(name)
        QTimer.singleShot(1, self, self.document.changed.emit)  # its icons take as long again

    def _lay_out(self) -> None:
        workbench = QSplitter(childrenCollapsible=False)
        for widget in (self.images, self.viewer, self._side):
            workbench.addWidget(widget)
        workbench.setStretchFactor(1, 1)
        workbench.setSizes([220, 740, 340])
        self._pages.addWidget(self.start_page)
        self._pages.addWidget(workbench)
        self.setCentralWidget(self._pages)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().boundedTo(QSize(1600, 1000)) - QSize(30, 50))

    def _build_menus(self, classes: Classes) -> None:
        document, tools, dialogs = self.document, self.tools, self.dialogs
        needs = Needs(document)
        self.commands.define(
            for_files(needs, self, self.canvas, self.projects, self.exports, dialogs)
            | for_tools(needs, document, tools, classes)
            | for_images(
                needs,
                document,
                self.imports,
                Corrections(self, document),
                self.images,
                self.viewer.planes,
            )
            | for_movies(needs, document, tools)
            | for_classes(needs, document, classes)
            | for_models(needs, document, tools, self.training, dialogs)
            | for_the_view(needs, self.canvas, tools, dialogs, self.set_theme)
        )
        self.commands["recent"] = self._recent.menuAction()
        for title, groups in MENUS.items():
            self.commands.fill(self.menuBar().addMenu(title), groups)

    def _refresh(self) -> None:
        document = self.document
        self.setWindowTitle(f"{shortened(document.name)}[*] – Foveate")
        self.setWindowModified(document.is_modified)
        self._pages.setCurrentIndex(bool(document.project.sets or document.project.models))
        for name, steps in (("undo", document.history.past), ("redo", document.history.future)):
            self.commands[name].setText(
                f"&{name.title()} {steps[-1].title.lower() if steps else ''}"
            )
            self.commands[name].setIconText(name.title())
        self.commands.refresh()
        self.model.refresh()
        if (recent := recent_projects()) != self._shown_recent:
            self._shown_recent = recent
            self.start_page.show_recent(recent)
            self._recent.clear()
            self._recent.setEnabled(bool(recent))
            for path in recent:
                self._recent.addAction(theme.caption(str(path)), partial(self.projects.open, path))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        self.tasks.post(self.take, paths)  # a question must not hold up the drop

    def closeEvent(self, event: QCloseEvent) -> None:
        """Refusing it also cancels a logout, so that is only for work that must be kept first."""
        if not self._may_close:
            self.projects.leave(self._close_for_good, is_quitting=True)
        event.setAccepted(self._may_close)
        if self._may_close:
            self.shut_down()

    def shut_down(self) -> None:
        """With no questions asked."""
        for each in (*self.findChildren(QDialog), self):
            each.hide()
        self.safety.finish()
        self.tasks.cancel_all()

    def _close_for_good(self) -> None:
        self._may_close = True
        self.tasks.post(self.close)  # after a save, the request has already been refused
