"""A list of kinds or of regions, with what adds to it and changes it."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QPoint, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QColorDialog,
    QHeaderView,
    QMenu,
    QPushButton,
    QSizePolicy,
    QTreeWidget,
    QTreeWidgetItem,
)

from foveate_app import theme
from foveate_app.widgets import button, having
from foveate_core.project.counting import Tag
from foveate_core.project.tags import LEFT_OUT

NAME, DETAIL = range(2)


class TagList(QTreeWidget):
    chosen = Signal(int)  # a row
    edited = Signal(object)  # a tag, with its new name or colour
    deleted = Signal(object)

    def __init__(self, noun: str) -> None:
        super().__init__(columnCount=2)
        self._tags: Sequence[Tag] = ()
        self.setAccessibleName(f"{noun.title()}s")
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setIconSize(QSize(18, 18))
        self.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(DETAIL, QHeaderView.ResizeMode.ResizeToContents)
        self._menu = menu = QMenu(self)
        menu.addAction("&Rename", self.rename)
        menu.addAction("Change &colour…", self._recolour)
        menu.addAction(f"&Delete the {noun}", lambda: self.deleted.emit(self._current))
        self.more: QPushButton = having(
            button("", lambda: menu.popup(self.more.mapToGlobal(QPoint(0, self.more.height())))),
            accessibleName=f"More for this {noun}",
            toolTip=f"Rename, recolour or delete the {noun}",
        )
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._offer)
        self.currentItemChanged.connect(self._choose)
        self.itemClicked.connect(self._choose)
        self.itemDoubleClicked.connect(self.rename)
        self.itemChanged.connect(self._renamed)

    def display(self, tags: Sequence[Tag], details: Sequence[str], chosen: int) -> None:
        self._tags = tags
        typed_in = self.currentItem() if self.state() is QTreeWidget.State.EditingState else None
        with QSignalBlocker(self):
            while self.topLevelItemCount() > len(tags):
                self.takeTopLevelItem(len(tags))
            for index, (each, detail) in enumerate(zip(tags, details, strict=True)):
                item = self.topLevelItem(index) or QTreeWidgetItem(self)
                if item is not typed_in:  # or it would reset what is typed
                    item.setText(NAME, each.name)
                    item.setIcon(NAME, theme.swatch(each.colour))
                    item.setToolTip(
                        NAME, theme.tip(each.name + f" (key {index + 1})" * (index < 9))
                    )
                    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                    item.setText(DETAIL, detail)
                    item.setTextAlignment(
                        DETAIL, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                    )
                if index == chosen and item is not self.currentItem():
                    self.setCurrentItem(item)
        self.updateGeometry()
        self.more.setIcon(theme.icon("more"))
        self.more.setEnabled(self._current is not None)

    def sizeHint(self) -> QSize:
        """Room for one row more than it has."""
        return QSize(0, (len(self._tags) + 1) * max(self.sizeHintForRow(0), 24) + 4)

    def rename(self) -> None:
        if self._current and (item := self.currentItem()):
            self.setFocus()
            self.editItem(item, NAME)

    @property
    def _current(self) -> Tag | None:
        """If it is the user's to change."""
        index = self.currentIndex().row()
        return (
            self._tags[index]
            if 0 <= index < len(self._tags) and self._tags[index] != LEFT_OUT
            else None
        )

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self.chosen.emit(self.indexOfTopLevelItem(item))

    def _offer(self, position: QPoint) -> None:
        if self._current:
            self._menu.popup(self.viewport().mapToGlobal(position))

    def _renamed(self, item: QTreeWidgetItem) -> None:
        if 0 <= (index := self.indexOfTopLevelItem(item)) < len(self._tags):
            old, name = self._tags[index], item.text(NAME)
            with QSignalBlocker(self):
                item.setText(NAME, old.name)  # until the project has taken the new one
            if name != old.name:
                self.edited.emit(replace(old, name=name))

    def _recolour(self) -> None:
        if (old := self._current) and (
            new := QColorDialog.getColor(QColor(old.colour), self)
        ).isValid():
            self.edited.emit(replace(old, colour=new.name()))
