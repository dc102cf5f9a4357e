"""The classes: choosing one to paint with, editing them, and how much of each is painted."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint, QSignalBlocker, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QColorDialog,
    QHeaderView,
    QMenu,
    QSizePolicy,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from foveate_app import theme
from foveate_app.actions import Actions
from foveate_app.canvas.tools import Tool, Tools
from foveate_app.dialogs.form import ask_choice
from foveate_app.dialogs.messages import show_error
from foveate_app.document import Document
from foveate_app.tasks import Latest
from foveate_app.widgets import column, having, row
from foveate_core.errors import FoveateError
from foveate_core.project.classes import NO_CLASS, Class
from foveate_core.work import Work

NAME, PAINTED, EYE = range(3)
MENU = (
    "rename_class",
    "recolour_class",
    "hide_class",
    "raise_class",
    "lower_class",
    "merge_class",
    "delete_class",
)


class ClassesPanel(QWidget):
    counted = Signal()

    def __init__(self, document: Document, tools: Tools, actions: Actions) -> None:
        super().__init__()
        self._document, self._tools, self._actions = document, tools, actions
        self._shown: tuple[Class, ...] = ()
        self._rows: object = None
        self._counter, self._counts = Latest(document.tasks), np.zeros(256, np.int64)
        self._counted: object = None
        self.list = having(
            QTreeWidget(columnCount=3),
            headerHidden=True,
            rootIsDecorated=False,
            uniformRowHeights=True,
        )
        self.list.setAccessibleName("Classes")
        # In a low window the list gives way, and not the buttons.
        self.list.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.list.setMinimumHeight(3 * self.fontMetrics().lineSpacing() + 6)
        self.list.setIconSize(QSize(18, 18))
        self.list.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.header().setStretchLastSection(False)
        self.list.header().setMinimumSectionSize(20)
        self.list.header().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.list.header().resizeSection(
            PAINTED, self.fontMetrics().horizontalAdvance("999,999 px") + 12
        )
        self.list.header().resizeSection(EYE, 28)
        self.list.currentItemChanged.connect(
            lambda item: self.choose(self.list.indexOfTopLevelItem(item))
        )
        self.list.itemClicked.connect(self._clicked)
        self.list.itemDoubleClicked.connect(
            lambda _, at: self.toggle() if at == EYE else self.rename()
        )
        self.list.itemChanged.connect(self._renamed)
        self.list.customContextMenuRequested.connect(self._offer)
        words = "Pick a class, then paint on the image. Double-click a class to rename it."
        hint = theme.text(words, "hint")
        hint.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        add = actions.button("add_class", "Add class")
        others = (
            actions.button(name, "") for name in ("recolour_class", "merge_class", "delete_class")
        )
        self.setLayout(
            column(
                theme.text("1. Paint examples", "heading"),
                hint,
                self.list,
                row(add, *others, stretch=add),
                actions.button("import_labels"),
                stretch=self.list,
            )
        )
        for source in (document, tools):
            source.changed.connect(self._refresh)

    @property
    def _chosen(self) -> Class | None:
        return self._document.project.class_of(self._document.class_value)

    def choose(self, index: int) -> None:
        if 0 <= index < len(self._shown):
            self._document.choose_class(self._shown[index].value)
            if self._tools.tool not in (Tool.LASSO, Tool.FILL):
                self._tools.set(tool=Tool.BRUSH)

    def add(self) -> None:
        self._document.edit("Add class", self._document.project.with_new_class())
        self.choose(len(self._shown) - 1)
        self.rename()

    def rename(self) -> None:
        self.list.setFocus()
        if item := self.list.currentItem():
            self.list.editItem(item, NAME)

    def recolour(self) -> None:
        if chosen := self._chosen:
            colour = QColorDialog.getColor(QColor(chosen.colour), self, "Class colour")
            if colour.isValid():
                new = replace(chosen, colour=colour.name())
                self._document.edit("Recolour class", self._document.project.with_class(new))

    def toggle(self) -> None:
        self._tools.set(hidden=self._tools.hidden ^ {self._document.class_value})

    def move_by(self, step: int) -> None:
        """Its value stays, so only the list and the keys change."""
        if chosen := self._chosen:
            classes = [each for each in self._shown if each != chosen]
            classes.insert(max(self._shown.index(chosen) + step, 0), chosen)
            self._document.edit(
                "Reorder classes", replace(self._document.project, classes=tuple(classes))
            )

    def merge(self) -> None:
        if chosen := self._chosen:
            others = [each for each in self._shown if each != chosen]
            question = f"Give all labels of “{chosen.name}” to:"
            if (index := ask_choice(self, "Merge", question, [c.name for c in others])) is not None:
                self._remove(
                    "Merge classes",
                    others[index].value,
                    "Merged the classes. Undo parts them again.",
                )

    def delete(self) -> None:
        self._remove(
            "Delete class", NO_CLASS, "Deleted the class and its labels. Undo brings them back."
        )

    def _remove(self, title: str, heir: int, remark: str) -> None:
        document, value = self._document, self._document.class_value
        document.edit_slowly(
            title, lambda now, _: now.without_class(value, heir), lambda: document.said.emit(remark)
        )

    def _clicked(self, item: QTreeWidgetItem, at: int) -> None:
        self.choose(self.list.indexOfTopLevelItem(item))
        if at == EYE:
            self.toggle()

    def _offer(self, position: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions([self._actions[name] for name in MENU])
        menu.popup(self.list.viewport().mapToGlobal(position))

    def _renamed(self, item: QTreeWidgetItem) -> None:
        old, self._rows = self._shown[self.list.indexOfTopLevelItem(item)], None
        try:
            project = self._document.project.with_class(replace(old, name=item.text(NAME)))
        except FoveateError as error:
            # Not while the list is still closing its editor.
            QTimer.singleShot(0, self, lambda problem=error: show_error(self, problem))
        else:
            self._document.edit("Rename class", project)
        self._refresh()

    def _count(self) -> None:
        project = self._document.project

        def job(work: Work) -> np.ndarray:
            list(
                work.quiet(1).map(lambda image: image.labels.counts, list(project.images.values()))
            )
            return np.asarray(
                sum((each.labels.counts for each in project.training_images), 0 * self._counts)
            )

        def done(counts: np.ndarray) -> None:
            self._counts = counts
            self._refresh()
            self.counted.emit()

        if project.sets is not self._counted:
            self._counted = project.sets
            self._counter.run("", job, done)

    def _refresh(self) -> None:
        self._shown, hidden = self._document.project.classes, self._tools.hidden
        self._count()
        rows = (
            self._shown,
            hidden,
            self._counts.tobytes(),
            self._document.class_value,
            theme.icon("eye").cacheKey(),
        )
        if rows == self._rows:
            return
        self._rows = rows
        with QSignalBlocker(self.list):
            while self.list.topLevelItemCount() > len(self._shown):
                self.list.takeTopLevelItem(len(self._shown))
            for index, each in enumerate(self._shown):
                item = self.list.topLevelItem(index) or QTreeWidgetItem(self.list)
                if (item.text(NAME), item.data(NAME, Qt.ItemDataRole.UserRole)) != (
                    each.name,
                    each.colour,
                ):
                    item.setText(NAME, each.name)  # only then, as it resets a name being typed
                    item.setData(NAME, Qt.ItemDataRole.UserRole, each.colour)
                    item.setIcon(NAME, theme.swatch(each.colour))
                    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                    item.setToolTip(
                        NAME, theme.tip(each.name + f" (key {(index + 1) % 10})" * (index < 10))
                    )
                    item.setToolTip(PAINTED, "Pixels painted in the training images")
                    item.setToolTip(EYE, "Show or hide this class in the result (H)")
                    item.setTextAlignment(
                        PAINTED, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                    )
                item.setText(PAINTED, _amount(int(self._counts[each.value])))
                item.setForeground(PAINTED, self.palette().placeholderText())
                item.setIcon(EYE, theme.icon("eye_shut" if each.value in hidden else "eye"))
                if each.value == self._document.class_value and item is not self.list.currentItem():
                    self.list.setCurrentItem(item)


def _amount(pixels: int) -> str:
    return (
        f"{pixels / 1e6:,.1f} Mpx"
        if pixels >= 10**6
        else f"{pixels:,} px"
        if pixels
        else "none yet"
    )
