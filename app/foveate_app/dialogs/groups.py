"""Saying which images belong together: their treatment, and their replicate."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QGridLayout, QHeaderView, QWidget

from foveate_app import theme
from foveate_app.dialogs.choosers import choose_file
from foveate_app.dialogs.form import Form
from foveate_app.dialogs.name_columns import NameColumns
from foveate_app.tasks import Latest, Tasks
from foveate_app.widgets import button, fill_table, having, row, table
from foveate_core.errors import FoveateError
from foveate_core.files.names import natural
from foveate_core.files.sample_sheets import SUFFIXES
from foveate_core.jobs.groups.samples import (
    Samples,
    doubts_about,
    likely_roles,
    require_sound,
    with_sheet,
)
from foveate_core.project.grouping import EACH_IMAGE, Grouping
from foveate_core.project.measuring import Measuring
from foveate_core.viewing.names import shortened
from foveate_core.words import some_of

SHEETS = f"Tables ({' '.join(f'*{each}' for each in SUFFIXES)});;All files (*)"
NO_SHEET = "Or take columns from a table with a row for each image, mouse or well."


class GroupsForm(Form):
    def __init__(self, parent: QWidget, tasks: Tasks, old: Measuring, names: Sequence[str]) -> None:
        super().__init__(parent, "Groups")
        self._old, self._names, self._sheet = old, names, old.grouping.sheet
        self._columns, self._reader, self._summing = old.columns, Latest(tasks), Latest(tasks)
        self._is_chosen = bool(old.grouping.replicate)  # until then, roles follow the titles
        self.parts = NameColumns(old, names)
        self.about_sheet, self.doubts = theme.text(NO_SHEET, "hint"), theme.text(kind="notice")
        self.doubts.hide()
        self._load = button("Sample sheet…", self._choose_sheet)
        self._remove = button("Remove", lambda: self._use(replace(old, grouping=Grouping())))
        self.treatment, self.replicate = (
            [having(QComboBox(), accessibleName=name, minimumWidth=130) for _ in range(2)]
            for name in ("Treatment", "Replicate")
        )
        self._ands = [theme.text("and") for _ in range(2)]
        self.preview = having(table(), accessibleName="Groups")
        self.preview.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self._lay_out()
        self.parts.changed.connect(self._rename)
        for box in (*self.treatment, *self.replicate):
            box.activated.connect(self._chose)
        for each in (self._reader, self._summing):
            self.finished.connect(each.drop)
        self._offer(old.grouping)

    def _lay_out(self) -> None:
        roles, hints = QGridLayout(), ("What is compared", "What n counts, such as mice or wells")
        for k, boxes in enumerate((self.treatment, self.replicate)):
            parts = theme.text(boxes[0].accessibleName(), "heading"), boxes[0], self._ands[k]
            for place, part in enumerate((*parts, boxes[1], theme.text(hints[k], "hint"))):
                roles.addWidget(part, k, place)
        roles.setColumnStretch(4, 1)
        words = "Give a title, such as Mouse or Dose, to each part of the names that matters."
        self.body.addWidget(theme.text("What is each image of?", "heading"))
        self.body.addWidget(theme.text(words, "hint"))
        self.body.addWidget(self.parts, 1)
        self.body.addLayout(
            row(self.about_sheet, self._remove, self._load, stretch=self.about_sheet)
        )
        self.body.addSpacing(10)
        self.body.addLayout(roles)
        self.body.addWidget(self.preview, 1)
        self.body.addWidget(self.doubts)
        self.resize(680, 600)

    def read(self) -> Measuring:
        if self._reader.is_active:
            raise FoveateError("The sample sheet is still being read.")
        self.parts.columns()
        require_sound(self._measuring.grouping)
        return self._measuring

    @property
    def _measuring(self) -> Measuring:
        treatment, replicate = (
            tuple(dict.fromkeys(filter(None, (box.currentData() for box in boxes))))
            for boxes in (self.treatment, self.replicate)
        )
        grouping = Grouping(treatment, replicate, self._sheet)
        return replace(self._old, columns=self._columns, grouping=grouping)

    def _rename(self) -> None:
        try:
            new = self._measuring.with_columns(self.parts.columns())
        except FoveateError:  # perhaps only half typed; OK will say what is wrong
            return
        self._columns = new.columns
        self._offer(new.grouping)

    def _chose(self) -> None:
        self._is_chosen = True
        self._offer(self._measuring.grouping)

    def _choose_sheet(self) -> None:
        if path := choose_file(self, "Choose a sample sheet", SHEETS):
            self.read_sheet(path)

    def read_sheet(self, path: Path) -> None:
        def failed(error: Exception) -> None:
            if not isinstance(error, FoveateError):
                raise error
            self.complain(str(error))

        measuring, names = self._measuring, self._names
        self._reader.run("", lambda _: with_sheet(measuring, path, names), self._use, failed)

    def _use(self, new: Measuring) -> None:
        self._sheet = new.grouping.sheet
        self._offer(self._measuring.grouping)

    def _offer(self, grouping: Grouping) -> None:
        titles = Samples(self._measuring).titles
        grouping = grouping if self._is_chosen else likely_roles(titles)
        roles = (self.treatment, grouping.treatment), (self.replicate, grouping.replicate)
        for (boxes, chosen), word in zip(roles, self._ands, strict=True):
            options = {"": "–"} | {each: shortened(each, 30) for each in titles}
            options |= {EACH_IMAGE: "Each image"} if boxes is self.replicate else {}
            chosen = (*(each for each in chosen if each in options), "", "")
            for box, title in zip(boxes, chosen, strict=False):
                with QSignalBlocker(box):
                    box.clear()
                    for data, words in options.items():
                        box.addItem(words, data)
                    box.setCurrentIndex(box.findData(title))
            for each in (word, boxes[1]):
                each.setVisible(len(titles) > 2 and chosen[0] not in ("", EACH_IMAGE))
        self._show()

    def _show(self) -> None:
        measuring, names = self._measuring, self._names

        def done(found: _Summary) -> None:
            fill_table(self.preview, ["Group", "n", "Images", "Replicates"], found.rows[:200])
            self.preview.horizontalHeader().setSectionResizeMode(3, QHeaderView.ResizeMode.Stretch)
            self.doubts.setText(" ".join(found.doubts))
            self.doubts.setVisible(bool(found.doubts))
            self.about_sheet.setText(found.about_sheet)

        self._summing.run("", lambda _: _summary(Samples(measuring), names), done)
        self._remove.setVisible(self._sheet is not None)
        self.complain("")


class _Summary(NamedTuple):
    rows: list[tuple[str, ...]]  # one for each group
    doubts: list[str]
    about_sheet: str


def _summary(samples: Samples, names: Sequence[str]) -> _Summary:
    groups: dict[str, list[str]] = {}
    for sample in filter(None, map(samples.of, names)):
        groups.setdefault(sample.treatment, []).append(sample.replicate)
    own = {name: sorted(set(groups[name]), key=natural) for name in samples.ordered(groups)}
    return _Summary(
        [(n, f"{len(each):,}", f"{len(groups[n]):,}", some_of(each, 6)) for n, each in own.items()],
        doubts_about(samples, names) if samples.is_grouped else [],
        _about_sheet(samples, names),
    )


def _about_sheet(samples: Samples, names: Sequence[str]) -> str:
    if (sheet := samples.grouping.sheet) is None:
        return NO_SHEET
    keys = " and ".join(sheet.titles[k] for k, _ in sheet.keys)
    found = f"{sum(map(samples.has_row, names)):,} of {len(names):,}"
    return f"“{sheet.name}” has a row for {found} images, found by its {keys}."


def ask_groups(
    parent: QWidget, tasks: Tasks, old: Measuring, names: Sequence[str]
) -> Measuring | None:
    """`names` are those of the images."""
    form = GroupsForm(parent, tasks, old, names)
    return form.answer(form.read)
