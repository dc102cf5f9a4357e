"""The rows of the table of objects. They stay arrays, however many there are."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from foveate_core.analysis.columns import NAMED, Table, column
from foveate_core.jobs.live.census import Census

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
TEXT, ALIGNMENT, TIP = (
    Qt.ItemDataRole[f"{each}Role"] for each in ("Display", "TextAlignment", "ToolTip")
)
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
WORDS = "id", *(each.name for each in NAMED)


class ObjectRows(QAbstractTableModel):
    """The first column names each object, by its class and its id."""

    def __init__(self) -> None:
        super().__init__()
        self.census: Census | None = None
        self.order = np.empty(0, int)  # the census's row that each line shows
        self.names: list[str] = []
        self._columns: list[np.ndarray] = []

    def display(self, census: Census | None, table: Table, order: np.ndarray) -> None:
        self.beginResetModel()
        self.census, self.order = census, order
        self.names, self._columns = list(table), list(table.values())
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.names)

    def data(self, index: Index, role: int = TEXT) -> Any:
        if role == TEXT and self.census:
            row, at = self.order[index.row()], index.column()
            return (
                self.census.words(self.names[at], self._columns[at][row]) or "–"
                if at
                else self.census.name_of(row)
            )
        return RIGHT if role == ALIGNMENT and self.names[index.column()] not in WORDS else None

    def headerData(self, at: int, orientation: Qt.Orientation, role: int = TEXT) -> Any:
        if orientation is not Qt.Orientation.Horizontal or role not in (TEXT, TIP):
            return None
        own = column(self.names[at])
        return (own.title if at else "Object") if role == TEXT else own.meaning.replace("`", "")
