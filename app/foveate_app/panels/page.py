"""What the pages share that take the place of the steps, beside the image."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QComboBox, QWidget

from foveate_app import theme
from foveate_app.canvas.tools import Page, Tools
from foveate_app.dialogs.messages import show_error
from foveate_app.document import Document
from foveate_app.widgets import button, having
from foveate_core.errors import FoveateError
from foveate_core.project.classes import Class
from foveate_core.project.project import Project


class PagePanel(QWidget):
    """It follows the document only while it is on show."""

    def __init__(self, document: Document, tools: Tools) -> None:
        super().__init__()
        self._document, self._tools = document, tools
        self.done = button("Done", self._close, primary=True)
        escape = QShortcut(QKeySequence.StandardKey.Cancel, self)
        escape.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        escape.activated.connect(self._close)
        for source in (document, tools):
            source.changed.connect(self.follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def follow(self) -> None:
        if self.isVisible():
            self._refresh()

    def _refresh(self) -> None:
        raise NotImplementedError

    def _close(self) -> None:
        self._tools.set(page=Page.STEPS)

    def _edit(self, title: str, change: Callable[[Project], Project]) -> bool:
        try:
            project = change(self._document.project)
        except FoveateError as error:
            # Not while a list is still closing its editor.
            QTimer.singleShot(0, self, lambda problem=error: show_error(self, problem))
            self._refresh()
            return False
        self._document.edit(title, project)
        return True


class ClassBox(QComboBox):
    """Chooses the document's class among some."""

    def __init__(self, document: Document, name: str) -> None:
        super().__init__()
        self._document, self._classes = document, list[Class]()
        having(self, accessibleName=name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.activated.connect(lambda index: document.choose_class(self._classes[index].value))

    def display(self, classes: list[Class]) -> None:
        if classes != self._classes:
            self._classes = classes
            self.clear()
            for each in classes:
                self.addItem(theme.swatch(each.colour), each.name, each.value)
        self.setCurrentIndex(self.findData(self._document.class_value))
