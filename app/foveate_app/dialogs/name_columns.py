"""Giving titles to the parts of file names, which makes them columns of the tables."""

import re
from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableWidget, QWidget

from foveate_app.widgets import column, fill_table, having, table
from foveate_core.files.names import bare, natural
from foveate_core.jobs.groups.samples import require_free_titles
from foveate_core.project.grouping import Address
from foveate_core.project.measuring import Measuring, parts_among
from foveate_core.words import some_of

Columns = tuple[tuple[str, Address], ...]


class NameColumns(QWidget):
    changed = Signal()

    def __init__(self, measuring: Measuring, names: Sequence[str]) -> None:
        super().__init__()
        known = {address: title for title, address in measuring.columns}
        parts: dict[Address, set[str]] = {address: set() for address in known}
        parts |= parts_among(map(bare, names), measuring.cuts_numbers)
        addresses = sorted(at for at in parts if at in known or not _is_in_a_dose(at, parts))
        self.grid = table()
        rows = [(_described(at, parts[at]), "") for at in addresses]
        fill_table(self.grid, ["Part of the names", "Column in the tables"], rows)
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.grid.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.grid.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.grid.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.fields = {
            at: QLineEdit(known.get(at, ""), placeholderText="Not used", frame=False)
            for at in addresses
        }
        for index, field in enumerate(self.fields.values()):
            having(field, accessibleName=f"Title for {rows[index][0].strip()}")
            field.textChanged.connect(lambda: self.changed.emit())
            self.grid.setCellWidget(index, 1, field)
        self.setLayout(layout := column(self.grid))
        layout.setContentsMargins(0, 0, 0, 0)

    def columns(self) -> Columns:
        """Raises if a title is taken."""
        titles = {at: " ".join(field.text().split()) for at, field in self.fields.items()}
        require_free_titles(list(filter(None, titles.values())))
        return tuple((title, at) for at, title in titles.items() if title)


def _is_in_a_dose(address: Address, parts: dict[Address, set[str]]) -> bool:
    """The 0 or the 5 of 0.5 mg, which mean nothing alone."""
    word, inner = address
    return bool(inner) and any(re.fullmatch(r"\d+\.\d+\D*", each) for each in parts[word, 0])


def _described(address: Address, parts: set[str]) -> str:
    word, inner = address
    some = some_of(sorted(parts, key=natural)) or "(not in these names)"
    return "      " * bool(inner) + some + "   (folder)" * (word < 0)
