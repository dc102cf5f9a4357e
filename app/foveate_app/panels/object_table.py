"""The counted objects of the image on show. Its rows and the image select each other."""

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, Qt
from PySide6.QtGui import QShortcut, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from foveate_app.canvas.canvas import Canvas
from foveate_app.panels.object_rows import WORDS, ObjectRows
from foveate_app.tasks import Latest, Tasks
from foveate_core.analysis.columns import Table
from foveate_core.jobs.live.census import Census
from foveate_core.work import Work

MOST_RANGES = 500  # of selected rows; Qt would take seconds over many more


class ObjectTable(QTableView):
    def __init__(self, canvas: Canvas, tasks: Tasks) -> None:
        super().__init__()
        self._selection, self._listing = canvas.layers.selection, Latest(tasks)
        self._asked: Census | None = None
        self._table: Table = {}
        self._is_following = False  # the selection is being set from the image
        self.rows = ObjectRows()
        self.rows.setParent(self)
        self.setModel(self.rows)
        self.setAccessibleName("Objects")
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().lineSpacing() + 6)
        header = self.horizontalHeader()
        # With the table's own, it would ask every selected row whether its column is selected.
        header.setSelectionModel(QItemSelectionModel(self.rows, header))
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.sortIndicatorChanged.connect(self._list)
        self.selectionModel().selectionChanged.connect(self._choose)
        self.selectionModel().currentRowChanged.connect(self._seek)
        for key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            QShortcut(key, self, canvas.delete_selected).setContext(
                Qt.ShortcutContext.WidgetShortcut
            )
        self._selection.changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        if self.isVisible() and self._selection.census is not self._asked:
            self._list()
        elif self.isVisible():
            self._show_selection(scrolls=True)

    def _list(self) -> None:
        """The last rows stay until the new ones are measured and sorted."""
        self._asked = census = self._selection.census
        known = self._table if census is self.rows.census else None
        header = self.horizontalHeader()
        at, is_rising = header.sortIndicatorSection(), not header.sortIndicatorOrder().value

        def job(work: Work) -> tuple[Table, np.ndarray]:
            table = known or (census.table(work) if census else {})
            keys = list(table.values())[at if at < len(table) else 0] if table else np.empty(0)
            return table, np.argsort(keys if is_rising else -keys, kind="stable")

        def done(found: tuple[Table, np.ndarray]) -> None:
            names, top = self.rows.names, self.verticalScrollBar().value()
            self._table = found[0]
            self.rows.display(census, *found)
            if names != self.rows.names:
                for index in range(len(self.rows.names)):
                    header.resizeSection(
                        index,
                        max(header.sectionSizeHint(index), 110 * (self.rows.names[index] in WORDS)),
                    )
            self.updateGeometries()
            self.verticalScrollBar().setValue(0 if known else top)
            self._show_selection(scrolls=not names)

        if census is None:
            self._listing.drop()
            done(({}, np.empty(0, int)))
        else:  # a file that cannot be read is named above the image
            self._listing.run("Measuring objects", job, done, lambda _: None)

    def _selected(self) -> np.ndarray:
        selection = self.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        parts = (self.rows.order[each.top() : each.bottom() + 1] for each in spans)
        return np.sort(np.concatenate([np.empty(0, int), *parts]))

    def _choose(self) -> None:
        if self.rows.census and not self._is_following:
            self._is_following = True
            self._selection.choose(self.rows.census, self._selected())
            self._is_following = False

    def _seek(self, index: QModelIndex) -> None:
        if self.rows.census and index.isValid() and not self._is_following:
            self._selection.seek(self.rows.census, int(self.rows.order[index.row()]))

    def _show_selection(self, scrolls: bool) -> None:
        chosen, model = self._selection.chosen, self.selectionModel()
        if self._is_following or (chosen and chosen.census is not self.rows.census):
            return
        rows = chosen.rows if chosen else np.empty(0, int)
        if np.array_equal(rows, self._selected()):
            return
        marks = np.isin(self.rows.order, rows)
        spans = np.flatnonzero(np.diff(marks, prepend=False, append=False)).reshape(-1, 2)
        if len(spans) > MOST_RANGES:
            self._selection.clear()
            return
        selection, last = QItemSelection(), len(self.rows.names) - 1
        for top, end in spans.tolist():
            selection.select(self.rows.index(top, 0), self.rows.index(end - 1, last))
        self._is_following = True
        model.select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        if len(spans):
            self.setAutoScroll(scrolls)
            first = self.rows.index(int(spans[0, 0]), max(self.columnAt(0), 0))
            model.setCurrentIndex(first, QItemSelectionModel.SelectionFlag.NoUpdate)
            self.setAutoScroll(True)
        self._is_following = False
