"""The image sets and their images."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QTreeWidget, QTreeWidgetItem, QWidget

from foveate_app import theme
from foveate_app.actions import Actions
from foveate_app.dialogs.image_set import ROLE_WORDS, ask_image_set
from foveate_app.document import Document
from foveate_app.panels.image_rows import KEY, ImageRows
from foveate_app.widgets import column, having, row
from foveate_core.project.naming import unused_name
from foveate_core.project.sets import ImageSet, Role
from foveate_core.viewing.names import Names
from foveate_core.words import number_of


class ImagesPanel(QWidget):
    def __init__(self, document: Document, actions: Actions) -> None:
        super().__init__()
        self._document, self._actions = document, actions
        self._items: dict[str, QTreeWidgetItem] = {}
        self._shown: object = None
        self._shown_key = ""
        self.tree = having(QTreeWidget(), headerHidden=True, accessibleName="Images", indentation=0)
        self._rows = ImageRows(document, self.tree)
        self.tree.setItemDelegate(self._rows)
        self.tree.setVerticalScrollMode(QTreeWidget.ScrollMode.ScrollPerPixel)
        self.tree.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.tree.setItemsExpandable(False)
        self.tree.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tree.currentItemChanged.connect(self._choose)
        self.tree.itemDoubleClicked.connect(lambda item: None if item.parent() else self.edit_set())
        self.tree.customContextMenuRequested.connect(self._offer)
        remove = QShortcut(QKeySequence.StandardKey.Delete, self.tree, self.remove)
        remove.setContext(Qt.ShortcutContext.WidgetShortcut)

        adding = row(
            actions.button("add_images", "Images…"), actions.button("add_folder", "Folder…")
        )
        sets = row(
            actions.button("new_set"),
            actions.button("edit_set"),
            actions.button("remove_images", ""),
        )
        sets.setStretch(0, 1)
        sets.setStretch(1, 1)
        self.setLayout(column(theme.text("Images", "heading"), adding, self.tree, sets))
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
            count = number_of(before - len(self._document.project.images), "image")
            self._document.said.emit(f"Removed {count} from the project. You can undo that.")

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
                title = theme.caption(f"Move to “{each.name}”")
                menu.addAction(title, partial(self._move_to, each))
            if not any(each.role is Role.TESTING for each in self._document.project.sets):
                name = unused_name(
                    "Test images", (each.name for each in self._document.project.sets)
                )
                menu.addAction(
                    "Keep for testing", partial(self._move_to, ImageSet(name, Role.TESTING))
                )
            menu.addAction("Move to a new set…", lambda: self._move_to(self._ask_new_set()))
            menu.addAction(self._actions["correct"])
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
        outline = [(s.key, s.name, s.role, len(s.images)) for s in project.sets], [*project.images]
        with QSignalBlocker(self.tree):
            if outline != self._shown:
                self._shown, self._shown_key = outline, ""
                self._rebuild()
            if self._shown_key != (key := self._document.image_key) and key:
                self._shown_key = key
                self.tree.setCurrentItem(self._items[key])
        self.tree.viewport().update()

    def _rebuild(self) -> None:
        self.tree.clear()
        self._items = {}
        self._rows.names = Names(
            each.stored.name for each in self._document.project.images.values()
        )
        bold = self.font()
        bold.setBold(True)
        of_set, of_image = self._rows.sizes()
        for each in self._document.project.sets:
            title = f"{each.name} ({len(each.images)}) · {ROLE_WORDS[each.role][0]}"
            top = self._items[each.key] = QTreeWidgetItem(self.tree, [title])
            top.setFont(0, bold)
            top.setSizeHint(0, of_set)
            top.setToolTip(0, ROLE_WORDS[each.role][1])
            top.setExpanded(True)
            for image in each.images:
                item = self._items[image.key] = QTreeWidgetItem(top, [image.image.name])
                item.setSizeHint(0, of_image)
        for key, item in self._items.items():
            item.setData(0, KEY, key)
