"""The image sets and their images."""

from dataclasses import replace
from functools import partial
from html import escape

from PySide6.QtCore import QPoint, QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QHBoxLayout,
    QHeaderView,
    QMenu,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from foveate_app import theme
from foveate_app.actions import Actions
from foveate_app.dialogs.image_set import ROLE_WORDS, ask_image_set
from foveate_app.document import Document
from foveate_core.project.project import unused_name
from foveate_core.project.sets import ImageSet, LabelledImage

KEY = Qt.ItemDataRole.UserRole


class ImagesPanel(QWidget):
    def __init__(self, document: Document, actions: Actions) -> None:
        super().__init__()
        self._document = document
        self._items: dict[str, QTreeWidgetItem] = {}
        self._shown: object = None
        self._shown_key = ""
        self.tree = QTreeWidget(columnCount=2)
        self.tree.setHeaderHidden(True)
        self.tree.setUniformRowHeights(True)
        self.tree.setAccessibleName("Images")
        self.tree.setIndentation(14)
        self.tree.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.tree.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.tree.setExpandsOnDoubleClick(False)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.tree.currentItemChanged.connect(self._choose)
        self.tree.itemDoubleClicked.connect(lambda item: None if item.parent() else self.edit_set())
        self.tree.customContextMenuRequested.connect(self._offer)
        remove = QShortcut(QKeySequence.StandardKey.Delete, self.tree, self.remove)
        remove.setContext(Qt.ShortcutContext.WidgetShortcut)

        column, sets, adding = QVBoxLayout(self), QHBoxLayout(), QHBoxLayout()
        sets.addWidget(actions.button("new_set", "New set…"), 1)
        sets.addWidget(actions.button("edit_set", "Edit set…"), 1)
        sets.addWidget(actions.button("remove_images", ""))
        adding.addWidget(actions.button("add_images", "Images…"))
        adding.addWidget(actions.button("add_folder", "Folder…"))
        column.addWidget(theme.text("Images", "heading"))
        column.addLayout(adding)
        column.addWidget(self.tree)
        column.addLayout(sets)
        document.changed.connect(self._refresh)

    @property
    def chosen_set(self) -> ImageSet | None:
        item = self.tree.currentItem()
        key = item and (item.parent() or item).data(0, KEY)
        return next((each for each in self._document.project.sets if each.key == key), None)

    def new_set(self) -> None:
        if new := self._ask_new_set():
            self._document.edit("New set", self._document.project.with_set(new))
            self.tree.setCurrentItem(self._items[new.key])

    def edit_set(self) -> None:
        old = self.chosen_set
        if old and (new := ask_image_set(self, "Edit image set", old, self._document.project)):
            project = self._document.project  # images may have arrived while the dialog was open
            current = next(each for each in project.sets if each.key == old.key)
            self._document.edit("Edit set", project.with_set(replace(new, images=current.images)))

    def remove(self) -> None:
        """Whatever is selected. It can be undone, and the files on disk stay."""
        project, keys = self._document.project, self._selected_keys()
        for key in keys - project.images.keys():
            project = project.without_set(key)
        if keys:
            before = len(self._document.project.images)
            self._document.edit("Remove", project.without_images(keys))
            count = theme.counted(before - len(self._document.project.images), "image")
            self._document.said.emit(f"Removed {count} from the project. Undo brings them back.")

    def _ask_new_set(self) -> ImageSet | None:
        project = self._document.project
        blank = ImageSet(unused_name("New set", (each.name for each in project.sets)))
        return ask_image_set(self, "New image set", blank, project)

    def _selected_keys(self) -> set[str]:
        return {item.data(0, KEY) for item in self.tree.selectedItems()}

    def _move_to(self, target: ImageSet | None) -> None:
        if target is None:
            return
        project, keys = self._document.project, self._selected_keys()
        images = [image for key, image in project.images.items() if key in keys]
        self._document.edit("Move", project.with_images(target, images))

    def _offer(self, position: QPoint) -> None:
        item, menu = self.tree.itemAt(position), QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if item and item.parent():
            others = [each for each in self._document.project.sets if each != self.chosen_set]
            for each in others:
                title = f"Move to “{each.name}”".replace("&", "&&")
                menu.addAction(title, partial(self._move_to, each))
            menu.addAction("Move to a new set…", lambda: self._move_to(self._ask_new_set()))
        elif item:
            menu.addAction("Rename or change use…", self.edit_set)
        if item:
            menu.addAction("Remove from project", self.remove)
        else:
            menu.addAction("New set…", self.new_set)
        menu.popup(self.tree.viewport().mapToGlobal(position))

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item and item.parent() and (key := item.data(0, KEY)) != self._document.image_key:
            self._shown_key = key
            self._document.show(key)

    def _refresh(self) -> None:
        project = self._document.project
        outline = [(s.key, s.name, s.role, [i.key for i in s.images]) for s in project.sets]
        with QSignalBlocker(self.tree):
            if outline != self._shown:
                self._shown, self._shown_key = outline, ""
                self._rebuild()
            for key, image in project.images.items():
                if self._items[key].data(1, KEY) != image.has_labels:
                    self._mark(self._items[key], image)
            if self._shown_key != (key := self._document.image_key) and key:
                self._shown_key = key
                self.tree.setCurrentItem(self._items[key])

    def _rebuild(self) -> None:
        self.tree.clear()
        self._items = {}
        bold = self.font()
        bold.setBold(True)
        for each in self._document.project.sets:
            top = QTreeWidgetItem(
                self.tree, [f"{each.name} ({len(each.images)})", ROLE_WORDS[each.role][0]]
            )
            top.setFont(0, bold)
            top.setForeground(1, self.palette().placeholderText())
            top.setToolTip(1, ROLE_WORDS[each.role][1])
            top.setExpanded(True)
            self._items[each.key] = top
            for image in each.images:
                self._items[image.key] = QTreeWidgetItem(top, [image.image.name])
                self._items[image.key].setToolTip(
                    0, f"<p>{escape(', '.join(image.source.paths))}</p>"
                )
        for key, item in self._items.items():
            item.setData(0, KEY, key)

    def _mark(self, item: QTreeWidgetItem, image: LabelledImage) -> None:
        item.setData(1, KEY, image.has_labels)
        item.setText(1, "labelled" if image.has_labels else "")
        item.setForeground(1, self.palette().placeholderText())
