"""Showing what the values in label files will become, before anything is imported."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHeaderView,
    QRadioButton,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from foveate_app import theme
from foveate_app.dialogs.form import Form
from foveate_app.widgets import table
from foveate_core.errors import FoveateError
from foveate_core.files.labels.masks import Meaning
from foveate_core.jobs.import_labels import Classes, LabelImport, Targets
from foveate_core.pixels.frames import t_and_z
from foveate_core.pixels.images import Image
from foveate_core.project.classes import NO_CLASS, Class, Use
from foveate_core.project.project import Project
from foveate_core.words import number_of, some_of

MEANINGS = {
    Meaning.UNLABELLED: "Each value is a class, and 0 was left unlabelled",
    Meaning.BACKGROUND: "Each value is a class, and 0 is the background",
    Meaning.CELL_IDS: "Each value is one cell, and 0 is the background",
}


NAMED_MEANINGS = {
    Meaning.UNLABELLED: "It was left unlabelled",
    Meaning.BACKGROUND: "It is the background",
}
USES = {Use.COUNTED: "Counted", Use.AREA: "An area", Use.BACKGROUND: "Background"}


class Row(NamedTuple):
    values: list[int]
    target: QComboBox
    use: QComboBox


class Mapping(NamedTuple):
    targets: Targets
    replaces: bool


class LabelMappingDialog(Form):
    def __init__(
        self, parent: QWidget, found: LabelImport, unpaired: Sequence[str], project: Project
    ) -> None:
        super().__init__(parent, "Import labels", "Import")
        self._found, self._masks, self._project = found, found.masks, project
        self.rows: list[Row] = []
        self._uses: dict[int, Use] = {}  # those that the user has chosen, by class value
        self._are_ids = False
        meanings = NAMED_MEANINGS if found.masks.legend else MEANINGS
        self.choices = {meaning: QRadioButton(words) for meaning, words in meanings.items()}
        self.table = table()
        self.table.setColumnCount(4)
        self.table.setHorizontalHeaderLabels(
            ["In the files", "Share of pixels", "Becomes", "Which is"]
        )
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        labelled = sum(image.has_labels for image in found.images)
        self.replaces = QCheckBox(f"Replace the labels already on {number_of(labelled, 'image')}")
        self.replaces.setToolTip("Otherwise they stay, and the files fill in around them")

        count, first = len(found.images), found.images[0].image.name
        summary = f"These labels will go on {f'{count:,} images' if count > 1 else first}."
        if (
            count == 1
            and (planes := found.masks.masks[0].planes)
            and (where := _where(found.images[0].image, planes))
        ):
            summary = f"These labels will go on {where} of {first}."
        if found.new_set:
            summary = f"This adds {number_of(count, 'image')} with these classes and strokes."
        if unpaired:
            summary += f" No image is named like {some_of(unpaired)}."
        self.body.addWidget(theme.text(summary, "paragraph"))
        if found.problems:
            left = f"Left out: {number_of(len(found.problems), 'image')}."
            self.body.addWidget(theme.text(" ".join([left, *found.problems[:2]]), "notice"))
        question = (
            "What about the rest of each image?"
            if found.masks.legend
            else "What do the values in these files mean?"
        )
        self.body.addWidget(theme.text(question, "heading"))
        for meaning, choice in self.choices.items():
            self.body.addWidget(choice)
            choice.clicked.connect(lambda _=False, chosen=meaning: self._propose(chosen))
        self.body.addWidget(self.table)
        self.kept = theme.text(
            "Each outline stays one object, even where it touches others.", "hint"
        )
        self.body.addWidget(self.kept)
        self.kept.hide()
        if mending := found.masks.mending:
            self.body.addWidget(theme.text(mending, "hint"))
        self.body.addWidget(self.replaces)
        self.replaces.setVisible(labelled > 0)
        self.resize(620, 460)
        evident = self._masks.evident_meaning()
        if evident or 0 not in self._masks.values:
            self.choices[evident or Meaning.UNLABELLED].click()
        else:
            self._fill([[value] for value in self._masks.values[:64]], {})
            self.complain("The files do not say, so choose an answer above.")

    def ask(self) -> Mapping | None:
        return self.answer(lambda: Mapping(self._targets(), self.replaces.isChecked()))

    def _propose(self, meaning: Meaning) -> None:
        try:
            classes, self._are_ids = self._found.proposal(self._project, meaning)
        except FoveateError as error:
            self.complain(str(error))
            self._fill([], {})
            return
        self.complain("")
        if meaning is not Meaning.UNLABELLED:
            classes = _with_named_background(classes, self._project)
        has_outlines = any(mask.ids and mask.ids.chunks for mask in self._masks.masks)
        self.kept.setVisible(self._are_ids or has_outlines)
        groups: dict[Class | None, list[int]] = {}
        for value, target in classes.items():
            groups.setdefault(target, []).append(value)
        self._fill(list(groups.values()), classes)

    def _fill(self, groups: list[list[int]], classes: Classes) -> None:
        """A row for each group of values. With no `classes`, the user has yet to choose."""
        masks, self.rows = self._masks, []
        offered = {c.value: c for c in (*self._project.classes, *filter(None, classes.values()))}
        self._offered = [None, *offered.values()]
        self._uses = {}
        names = {(each.value, each.name) for each in self._project.classes}
        self.table.setRowCount(0)
        self.table.setRowCount(len(groups))
        self.ok.setEnabled(bool(classes))
        for row, values in enumerate(groups):
            share = masks.share(values)
            self.table.setItem(row, 0, QTableWidgetItem(masks.describe(values)))
            self.table.setItem(
                row, 1, QTableWidgetItem(f"{share:.1%}" if share >= 0.001 else "under 0.1%")
            )
            if classes:
                box = QComboBox()
                if self.rows:
                    box.setModel(self.rows[0].target.model())
                else:
                    box.addItem("No class", NO_CLASS)
                    for each in offered.values():
                        note = "" if (each.value, each.name) in names else " (new)"
                        box.addItem(theme.swatch(each.colour), each.name + note, each.value)
                box.setCurrentIndex(self._offered.index(classes[values[0]]))
                self.table.setCellWidget(row, 2, box)
                own = Row(values, box, QComboBox())
                own.use.addItems(list(USES.values()))
                own.use.activated.connect(lambda _, chosen=own: self._set_use(chosen))
                box.currentIndexChanged.connect(lambda _: self._show_uses())
                self.table.setCellWidget(row, 3, own.use)
                self.rows.append(own)
        self._show_uses()

    def _chosen(self, row: Row) -> Class | None:
        return self._offered[row.target.currentIndex()]

    def _targets(self) -> Targets:
        classes = {value: self._chosen(row) for row in self.rows for value in row.values}
        preset = self._found.preset(self._project, Targets(classes, self._are_ids))
        return preset.with_uses(self._uses)

    def _set_use(self, row: Row) -> None:
        if each := self._chosen(row):
            self._uses[each.value] = list(USES)[row.use.currentIndex()]
        self._show_uses()

    def _show_uses(self) -> None:
        classes = self._targets().classes
        for row in self.rows:
            each = classes[row.values[0]]
            row.use.setEnabled(each is not None)
            row.use.setCurrentIndex(list(USES).index(each.use) if each else -1)


def _with_named_background(classes: Classes, project: Project) -> Classes:
    """It goes to the class that is called so, which changes places with the first."""
    named, first = project.class_named("background"), classes.get(0)
    swapped: dict[Class | None, Class] = {first: named, named: first} if named and first else {}
    return {value: swapped.get(each, each) for value, each in classes.items()}


def _where(image: Image, planes: Sequence[int]) -> str:
    if len(planes) > 1:
        return number_of(len(planes), "plane")
    places = zip(
        ("time", "z"), t_and_z(planes[0], image.slices), image.sizes.values(), strict=False
    )
    return ", ".join(f"{axis} {place + 1}" for axis, place, length in places if length > 1)
