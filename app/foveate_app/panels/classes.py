"""The classes: choosing one to paint with, and editing them."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, QSize, Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QColorDialog,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QVBoxLayout,
    QWidget,
)

from foveate_app import theme
from foveate_app.actions import Actions
from foveate_app.canvas.tools import Tool, Tools
from foveate_app.dialogs.messages import show_error
from foveate_app.document import Document
from foveate_core.errors import FoveateError
from foveate_core.project.classes import Class


class ClassesPanel(QWidget):
    def __init__(self, document: Document, tools: Tools, actions: Actions) -> None:
        super().__init__()
        self._document, self._tools = document, tools
        self._shown: tuple[Class, ...] = ()
        self.list = QListWidget()
        self.list.setAccessibleName("Classes")
        self.list.setIconSize(QSize(18, 18))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentRowChanged.connect(self.choose)
        self.list.itemClicked.connect(lambda item: self.choose(self.list.row(item)))
        self.list.itemChanged.connect(self._renamed)

        column, row = QVBoxLayout(self), QHBoxLayout()
        row.addWidget(actions.button("add_class", "Add"), 1)
        row.addWidget(actions.button("recolour_class", "Colour…"), 1)
        row.addWidget(actions.button("delete_class", ""))
        column.addWidget(theme.text("1. Paint examples", "heading"))
        column.addWidget(
            theme.text(
                "Pick a class, then paint on the image. Double-click a class to rename it.", "hint"
            )
        )
        column.addWidget(self.list)
        column.addLayout(row)
        column.addWidget(actions.button("import_labels"))
        document.changed.connect(self._refresh)

    @property
    def _chosen(self) -> Class | None:
        return self._document.project.class_of(self._document.class_value)

    def choose(self, row: int) -> None:
        if 0 <= row < len(self._shown):
            self._document.choose_class(self._shown[row].value)
            self._tools.set(tool=Tool.BRUSH)

    def add(self) -> None:
        self._document.edit("Add class", self._document.project.with_new_class())
        self.choose(len(self._shown) - 1)
        self.rename()

    def rename(self) -> None:
        self.list.setFocus()
        self.list.editItem(self.list.currentItem())

    def recolour(self) -> None:
        if chosen := self._chosen:
            colour = QColorDialog.getColor(QColor(chosen.colour), self, "Class colour")
            if colour.isValid():
                new = replace(chosen, colour=colour.name())
                self._document.edit("Recolour class", self._document.project.with_class(new))

    def delete(self) -> None:
        value = self._document.class_value
        remark = "Deleted the class and its labels. Undo brings them back."
        self._document.edit_slowly("Delete class", lambda now, _: now.without_class(value), remark)

    def _renamed(self, item: QListWidgetItem) -> None:
        old = self._shown[self.list.row(item)]
        try:
            project = self._document.project.with_class(replace(old, name=item.text()))
        except FoveateError as error:
            # Not while the list is still closing its editor.
            QTimer.singleShot(0, self, lambda problem=error: show_error(self, problem))
        else:
            self._document.edit("Rename class", project)
        self._refresh()

    def _refresh(self) -> None:
        self._shown = self._document.project.classes
        with QSignalBlocker(self.list):
            while self.list.count() > len(self._shown):
                self.list.takeItem(self.list.count() - 1)
            for row, each in enumerate(self._shown):
                if row == self.list.count():
                    self.list.addItem("")
                item = self.list.item(row)
                if (item.text(), item.data(Qt.ItemDataRole.UserRole)) != (each.name, each.colour):
                    item.setText(each.name)
                    item.setData(Qt.ItemDataRole.UserRole, each.colour)
                    item.setIcon(theme.swatch(each.colour))
                    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                    item.setToolTip(f"Key {(row + 1) % 10}" if row < 10 else "")
                if each.value == self._document.class_value:
                    self.list.setCurrentRow(row)
