"""Sorting a counted class's objects into kinds, by examples or by a threshold."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from math import floor, log10
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QRadioButton

from foveate_app import theme
from foveate_app.canvas.preview import ShownPreview
from foveate_app.canvas.tools import Tool, Tools
from foveate_app.document import Document
from foveate_app.flows.training import Training
from foveate_app.panels.histogram import Histogram
from foveate_app.panels.page import ClassBox, PagePanel
from foveate_app.panels.tag_list import TagList
from foveate_app.tasks import Latest
from foveate_app.widgets import DecimalBox, button, column, having, holder, offer_choices, row
from foveate_core.analysis.columns import Table, chief_names
from foveate_core.analysis.columns import column as column_named
from foveate_core.errors import FoveateError
from foveate_core.jobs.thresholds import even_cuts, is_stained, with_likely_threshold
from foveate_core.project import tags
from foveate_core.project.counting import Counting, Tag, Threshold
from foveate_core.project.naming import unused_name
from foveate_core.project.project import Project
from foveate_core.words import number_of
from foveate_core.work import Work

CLICKING = (
    "Pick a kind and click a few of its objects; all others follow. Click those that are wrong."
)


class _Found(NamedTuple):
    """About the class in the image on show."""

    table: Table
    said: np.ndarray
    is_stained: bool


NOTHING = _Found({}, np.empty(0), False)


class KindsPanel(PagePanel):
    def __init__(
        self, document: Document, tools: Tools, result: ShownPreview, training: Training
    ) -> None:
        super().__init__(document, tools)
        self._result, self._training = result, training
        self._measuring = Latest(document.tasks)
        self._asked: tuple[object, int] = None, 0
        self._found = NOTHING
        self._dragged: tuple[int, int | None] = 0, None  # a cut, and the edit that moves it
        self._class = ClassBox(document, "Class to sort")
        self.by_examples, self.by_threshold = (
            QRadioButton("By examples"),
            QRadioButton("By a threshold"),
        )
        self.by_examples.clicked.connect(lambda: self._set_threshold(None))
        self.by_threshold.clicked.connect(self._begin_threshold)
        self.list = TagList("kind")
        self.list.chosen.connect(lambda index: tools.set(kind=index, tool=Tool.KIND))
        self.list.edited.connect(lambda new: self._change("Change kind", tags.with_kind, new))
        self.list.deleted.connect(self._delete)
        self.column = having(QComboBox(), accessibleName="Column", maxVisibleItems=20)
        self.column.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.column.activated.connect(self._choose_column)
        self.histogram = Histogram()
        self.histogram.grabbed.connect(self._grab)
        self.histogram.dragged.connect(self._drag)
        self.cut = having(
            DecimalBox(minimum=-1e15, maximum=1e15),
            keyboardTracking=False,
            accessibleName="Threshold",
        )
        self.cut.setFixedWidth(100)
        self.cut.valueChanged.connect(self._type)
        self._cut_title, self.remark = theme.text(), theme.text(kind="hint")
        swap = having(button("Swap", self._swap), toolTip="Turn the order of the kinds round")
        self._threshold = holder(
            column(self.column, self.histogram, row(self._cut_title, self.cut, None, swap))
        )
        add = button("Add kind", self._add)
        self.setLayout(
            column(
                row(theme.text("Kinds of", "heading"), self._class, stretch=self._class),
                row(self.by_examples, self.by_threshold, None),
                self.list,
                row(add, self.list.more, stretch=add),
                self._threshold,
                self.remark,
                None,
            )
        )
        for source in (result, document.tasks):
            source.changed.connect(self.follow)

    @property
    def _own(self) -> Counting:
        """With the usual kinds, which the project gets only once they are used."""
        value = self._document.class_value
        return tags.with_usual_kinds(self._document.project, value).measuring.of(value)

    def _change(self, title: str, change: Callable[..., Project], argument: object) -> bool:
        value = self._document.class_value
        return self._edit(
            title, lambda now: change(tags.with_usual_kinds(now, value), value, argument)
        )

    def _add(self) -> None:
        names = [each.name for each in self._own.kinds]
        if self._change(
            "Add kind", tags.with_new_kind, unused_name(f"Kind {len(names) + 1}", names)
        ):
            self._tools.set(kind=len(names), tool=Tool.KIND)
            self.list.rename()

    def _delete(self, kind: Tag) -> None:
        if self._change("Delete kind", tags.without_kind, kind):
            self._document.said.emit("Deleted the kind and its examples. Undo brings them back.")

    # The threshold

    def _with_threshold(self, threshold: Threshold | None) -> Project:
        return self._document.project.with_counting(replace(self._own, threshold=threshold))

    def _set_threshold(self, threshold: Threshold | None) -> None:
        if threshold != self._own.threshold:
            self._document.edit("Change threshold", self._with_threshold(threshold))

    def _begin_threshold(self) -> None:
        if self._own.threshold is None:
            own = with_likely_threshold(self._own, *self._found)
            self._edit("Change threshold", lambda project: project.with_counting(own))

    def _swap(self) -> None:
        own = replace(self._own, kinds=self._own.kinds[::-1])
        self._edit("Swap kinds", lambda project: project.with_counting(own))

    def _choose_column(self, index: int) -> None:
        name, old = self.column.itemData(index), self._own.threshold
        if old and name != old.column and name in self._found.table:
            self._set_threshold(Threshold(name, even_cuts(self._found.table[name], len(old.cuts))))

    def _moved(self, index: int, value: float) -> Threshold | None:
        """A cut stops at its neighbours."""
        if (old := self._own.threshold) is None:
            return None
        below, above = old.cuts[:index], old.cuts[index + 1 :]
        return replace(old, cuts=(*below, min([max([value, *below]), *above]), *above))

    def _type(self, value: float) -> None:
        self._set_threshold(self._moved(max(self._chosen - 1, 0), value))

    def _grab(self, index: int) -> None:
        self._dragged = index, None
        self._tools.set(kind=index + 1)

    def _drag(self, value: float) -> None:
        """A whole drag is one step to undo."""
        (index, edit), document = self._dragged, self._document
        if (new := self._moved(index, value)) != self._own.threshold:
            is_same_step = edit == document.history.edits
            document.edit("Change threshold", self._with_threshold(new), is_same_step)
            self._dragged = index, document.history.edits

    # Showing

    @property
    def _chosen(self) -> int:
        return min(self._tools.kind, len(self._own.kinds) - 1)

    def _measure(self) -> None:
        """What the histogram needs, and what makes the first click quick."""
        analysis, value, model = (
            self._result.analysis,
            self._document.class_value,
            self._document.shown_model,
        )
        if (analysis, value) == self._asked:
            return
        if not (analysis and self._asked[1] == value):
            self._found = NOTHING
        self._asked, is_learned = (analysis, value), self._own.is_learned
        if not (analysis and model and value in analysis.separated):
            self._measuring.drop()
            self._found = NOTHING
            return

        def job(work: Work) -> _Found:
            measurer = analysis.measurer(work)
            if is_learned and analysis.separated[value].count:
                with suppress(FoveateError):
                    measurer.traits(value, model.card.kind)
            table = measurer.figures(value)
            return _Found(table, measurer.examples(value), is_stained(analysis.frame, table, work))

        def done(found: _Found) -> None:
            self._found = found
            self.follow()

        self._measuring.run("", job, done, lambda _: None)  # the note above the image says why

    def _refresh(self) -> None:
        project, value = self._document.project, self._document.class_value
        self._class.display(counted := [each for each in project.classes if each.is_counted])
        if all(each.value != value for each in counted):
            return
        self._measure()
        own = self._own
        (self.by_threshold if own.threshold else self.by_examples).setChecked(True)
        self.by_threshold.setEnabled(bool(own.threshold or (self._found.table and own.kinds[1:])))
        self._threshold.setVisible(own.threshold is not None)
        if own.threshold:
            self._show_threshold(own, own.threshold)
            cuts = [f"{each:,.10g}" for each in own.threshold.cuts]
            details = [f"below {cuts[0]}", *(f"from {each}" for each in cuts)]
        else:
            sorters = project.model.card.sorters if project.model else ()
            counts = {
                k: n for each in sorters for k, n in zip(each.kinds, each.examples, strict=True)
            }
            details = [number_of(counts.get(each.value, 0), "example") for each in own.kinds]
        self.list.display(own.kinds, details, self._chosen)
        self.remark.setText(self._remark(own))
        self.remark.setVisible(bool(self.remark.text()))

    def _show_threshold(self, own: Counting, threshold: Threshold) -> None:
        names = list(dict.fromkeys([*chief_names(self._found.table), threshold.column]))
        offer_choices(self.column, [(column_named(name).title, name) for name in names])
        self.column.setCurrentIndex(names.index(threshold.column))
        values, colours = (
            self._found.table.get(threshold.column),
            [each.colour for each in own.kinds],
        )
        self.histogram.display(values, threshold.cuts, colours)
        index, step = max(self._chosen - 1, 0), self.histogram.step
        name = self.fontMetrics().elidedText(
            own.kinds[index + 1].name, Qt.TextElideMode.ElideRight, 90
        )
        self._cut_title.setText(f"{name} from")
        cut = threshold.cuts[index]
        decimals = max(-floor(log10(step)), len(f"{cut:.10f}".rstrip("0").partition(".")[2]))
        if (self.cut.value(), self.cut.decimals()) != (cut, decimals):  # or it would undo typing
            with QSignalBlocker(self.cut):
                self.cut.setDecimals(decimals)
                self.cut.setValue(cut)
        self.cut.setSingleStep(step)

    def _remark(self, own: Counting) -> str:
        model, image = self._document.project.model, self._document.image
        if own.threshold:
            return ""
        if problem := self._training.sorting.problem:
            return problem
        if model and model.card.sorted_from is None:
            return "These kinds came with the model. A click changes only that object."
        if image and self._document.project.edits_of(image).labels is None:
            return "This is a test image: your clicks here only score the kinds."
        return CLICKING
