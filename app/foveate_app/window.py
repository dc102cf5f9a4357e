"""The main window: puts the parts together."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QSplitter, QStackedWidget, QVBoxLayout, QWidget

from foveate_app.actions import Actions
from foveate_app.canvas.canvas import Canvas
from foveate_app.canvas.tools import Tools
from foveate_app.commands import MENUS, commands
from foveate_app.dialogs.batch import BatchDialog
from foveate_app.dialogs.messages import ask, show_error
from foveate_app.document import Document
from foveate_app.flows.imports import Imports
from foveate_app.flows.projects import Projects, recent_projects
from foveate_app.flows.training import Training
from foveate_app.panels.classes import ClassesPanel
from foveate_app.panels.images import ImagesPanel
from foveate_app.panels.model import ModelPanel
from foveate_app.panels.start_page import StartPage
from foveate_app.panels.status import Status
from foveate_app.panels.viewer import Viewer
from foveate_app.tasks import Tasks
from foveate_core.files.project_file import SUFFIX

ASKED_ABOUT = ("Training", "Exporting", "Segmenting a folder")  # tasks that closing would cut short


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.tasks, self.tools = Tasks(self), Tools(self)
        self.document = document = Document(self.tasks, self)
        self.canvas = Canvas(document, self.tools)
        self.status = Status(document, self.tasks, self.canvas)
        self.projects = Projects(self, document)
        self.imports = Imports(self, document, lambda: self.images.chosen_set)
        self.training = Training(self, document, self.tasks, self.tools)
        self.commands = Actions(self, commands(self))
        self.images: ImagesPanel = ImagesPanel(document, self.commands)
        self.viewer = Viewer(document, self.tools, self.canvas, self.commands)
        self.classes = ClassesPanel(document, self.tools, self.commands)
        self.model = ModelPanel(document, self.training, self.commands)
        self.start_page = StartPage(self.commands, self.projects.open)
        self.batch = BatchDialog(self, document, self.tasks)
        self._pages, self._recent = QStackedWidget(), QMenu("Open &recent", self)
        self._shown_recent: list[Path] | None = None
        self._may_close = False
        self._lay_out()
        self._build_menus()
        for source in (document, self.tasks, self.tools):
            source.changed.connect(self._refresh)
        self.canvas.layers.notice_changed.connect(self._refresh)
        self.tasks.failed.connect(lambda error: show_error(self, error))
        document.changed.emit()

    def show_batch(self) -> None:
        self.batch.show()
        self.batch.raise_()
        self.batch.activateWindow()

    def _lay_out(self) -> None:
        right, workbench = QWidget(), QSplitter()
        column = QVBoxLayout(right)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.classes, 1)
        column.addWidget(self.model)
        for widget in (self.images, self.viewer, right):
            workbench.addWidget(widget)
        workbench.setChildrenCollapsible(False)
        workbench.setStretchFactor(1, 1)
        workbench.setSizes([260, 720, 290])
        self._pages.addWidget(self.start_page)
        self._pages.addWidget(workbench)
        self.setCentralWidget(self._pages)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().boundedTo(QSize(1500, 920)) - QSize(40, 60))

    def _build_menus(self) -> None:
        for title, groups in MENUS.items():
            menu = self.menuBar().addMenu(title)
            for group in groups:
                menu.addSeparator()
                for name in group.split():
                    menu.addAction(
                        self._recent.menuAction() if name == "recent" else self.commands[name]
                    )

    def _refresh(self) -> None:
        document = self.document
        self.setWindowTitle(f"{document.name}[*] – Foveate")
        self.setWindowModified(document.is_modified)
        self._pages.setCurrentIndex(bool(document.project.sets or document.project.models))
        for name, steps in (("undo", document.history.past), ("redo", document.history.future)):
            self.commands[name].setText(
                f"&{name.title()} {steps[-1].title.lower() if steps else ''}"
            )
        self.commands.refresh()
        self.model.refresh()
        if (recent := recent_projects()) != self._shown_recent:
            self._shown_recent = recent
            self.start_page.show_recent(recent)
            self._recent.clear()
            self._recent.setEnabled(bool(recent))
            for path in recent:
                self._recent.addAction(
                    str(path).replace("&", "&&"), partial(self.projects.open, path)
                )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if paths[0].suffix.lower() == SUFFIX:
            self.tasks.post(self.projects.open, paths[0])  # a question must not hold up the drop
        else:
            self.imports.add_images(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._may_close:
            self.batch.hide()
            self.tasks.cancel_all()
            return
        event.ignore()
        busy = [t.title for t in self.tasks.running if t.title in ASKED_ABOUT and t.is_active]
        if not busy or ask(self, f"{busy[0]} has not finished. Stop it and quit?", "Stop and quit"):
            self.projects.leave(self._close_for_good)

    def _close_for_good(self) -> None:
        self._may_close = True
        self.tasks.post(self.close)
