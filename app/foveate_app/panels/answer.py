"""The figures of the image on show, as they stand."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QMenu, QScrollArea, QSizePolicy, QToolButton, QWidget

from foveate_app import theme
from foveate_app.canvas.preview import ShownPreview
from foveate_app.document import Document
from foveate_app.flows.training import Training
from foveate_app.widgets import column, having, holder, row
from foveate_core.jobs.class_edits import with_whole
from foveate_core.jobs.live.answer import Line, in_order

MOST_LINES = 3  # more are scrolled to
PARTIAL = "Only the part in view of this large image is segmented. Press F to measure it all."


class AnswerCard(QFrame):
    def __init__(self, document: Document, result: ShownPreview, training: Training) -> None:
        super().__init__()
        self.setObjectName("answer")
        self._document, self._result, self._training = document, result, training
        self.lines: tuple[Line, ...] = ()
        self._list = having(QScrollArea(widgetResizable=True), frameShape=QFrame.Shape.NoFrame)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._list.hide()
        self.whole = having(QToolButton(), objectName="whole", toolTip="Choose what 100% is")
        self.whole.setMenu(menu := QMenu(self))
        self.whole.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.whole.setCursor(Qt.CursorShape.PointingHandCursor)
        menu.aboutToShow.connect(partial(self._offer, menu))
        self._of = holder(row(theme.text("Percent of", "aside"), self.whole, None))
        self.remark = theme.text(kind="hint")
        self.remark.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.remark.setMinimumHeight(2 * self.fontMetrics().lineSpacing())  # so that nothing jumps
        self.setLayout(layout := column(self._list, self._of, self.remark))
        layout.setContentsMargins(10, 7, 10, 5)
        layout.setSpacing(2)
        for source in (result, document, document.tasks):
            source.changed.connect(self._refresh)

    def _refresh(self) -> None:
        answer, model = self._result.answer, self._document.shown_model
        # The classes keep their places while their figures are on the way.
        rules = self._document.project.rules_for(model)
        waiting = tuple(Line(each, "–", "") for each in in_order(rules)) if model else ()
        if (lines := answer.lines if answer else waiting) != self.lines:
            self.lines = lines
            self._list.setWidget(rows := holder(column(*map(_line, lines))))
            if layout := rows.layout():
                layout.setSpacing(0)
            height = rows.sizeHint().height() * min(len(lines), MOST_LINES + 0.5)
            self._list.setFixedHeight(round(height / max(len(lines), 1)))
            self._list.setVisible(bool(lines))
        self._list.setEnabled(not self._document.draft)
        self._of.setVisible(bool(model) and len(rules.shown) > len(rules.counted))
        words = self.fontMetrics().elidedText(
            answer.whole if answer else "", Qt.TextElideMode.ElideRight, 190
        )
        self.whole.setText(f"{theme.caption(words)} ▾")
        self.remark.setText(self._remark())

    def _remark(self) -> str:
        document, result = self._document, self._result
        image, model, answer = document.image, document.shown_model, result.answer
        if image is None or model is None:
            return "The figures of the image on show appear here once there is a model."
        if answer is None:
            if result.problem:
                return "There are no figures: the note above the image says why."
            return PARTIAL if result.is_partial else "Measuring…"
        known = {each.value for each in model.card.classes}
        unknown = [c for c in document.project.classes if not (c.value in known or c.is_background)]
        if document.draft:
            return "A rough draft, while the model is still learning."
        if self._training.is_running or result.is_behind:
            return "This may change: a newer model is on its way."
        if image.has_labels and document.project.edits_of(image).labels is None:
            return "A test image: this is the model’s result alone, without your labels."
        remarks = [
            f"By “{model.card.name}”." * bool(document.compared_model),
            answer.own_part,
            f"The model has not learned “{unknown[0].name}” yet." if unknown else "",
        ]
        return " ".join(filter(None, remarks)) or "For the image on show."

    def _offer(self, menu: QMenu) -> None:
        menu.clear()
        rules = self._document.project.rules_for(self._document.shown_model)
        for each in rules.classes:
            action = menu.addAction(theme.caption(each.name))
            action.setCheckable(True)
            action.setChecked(each in rules.whole)
            action.setEnabled(rules.whole != (each,))
            action.triggered.connect(partial(self._choose, set(rules.outside) ^ {each.value}))

    def _choose(self, outside: set[int]) -> None:
        self._document.edit("Change measurements", with_whole(self._document.project, outside))


def _line(line: Line) -> QWidget:
    swatch, name = QLabel(), theme.text(f"{line.of.name}:")
    swatch.setPixmap(theme.swatch(line.of.colour).pixmap(12))
    name.setMinimumWidth(min(40, name.sizeHint().width()))
    name.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
    figures = theme.text(line.headline, "figure"), theme.text(line.detail, "aside")
    return having(holder(row(swatch, name, *figures, None)), toolTip=theme.tip(str(line)))
