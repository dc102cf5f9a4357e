"""Tidying the result. It takes the place of the training panel, so the canvas stays in view."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QComboBox, QSpinBox, QWidget

from foveate_app import theme
from foveate_app.canvas.preview import ShownPreview
from foveate_app.document import Document
from foveate_app.widgets import DecimalBox, button, column, having, row, tick, worded
from foveate_core.project.classes import Class
from foveate_core.project.measuring import Cleanup, Tidying

TICKS = {
    "fills_holes": ("Fill holes", "Whatever an object surrounds becomes part of it"),
    "splits": ("Split touching objects", "Cut clumps of round objects at their waists"),
    "drops_border": ("Drop objects on the border", "They get no class, since they are not whole"),
}


class CleanupPanel(QWidget):
    def __init__(
        self, document: Document, result: ShownPreview, on_done: Callable[[], object]
    ) -> None:
        super().__init__()
        self._document, self._result = document, result
        self._found = dict[int, tuple[int, int]]()
        self._may_choose = False  # the class, until the user has changed anything
        self.count = theme.text(kind="hint")
        self.confidence = having(
            QSpinBox(maximum=99, suffix="%", singleStep=5), keyboardTracking=False
        )
        self.confidence.setToolTip("A pixel of which the model is less sure gets no class")
        self.confidence.setAccessibleName("Least confidence")
        self.confidence.valueChanged.connect(
            lambda value: self._set(replace(self._cleanup, min_confidence=value))
        )
        self.smallest = having(DecimalBox(maximum=1e9), keyboardTracking=False)
        self.smallest.setStepType(DecimalBox.StepType.AdaptiveDecimalStepType)
        self.smallest.setToolTip("A smaller object goes to the class around it")
        self.smallest.setAccessibleName("Smallest object")
        self.smallest.valueChanged.connect(lambda area: self._tidy(min_pixels=area / self._unit))
        self._ticks = {name: tick(*words, self._switch(name)) for name, words in TICKS.items()}
        self._class = having(QComboBox(), accessibleName="Class to clean up")
        self._class.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self._class.activated.connect(
            lambda index: document.choose_class(self._classes[index].value)
        )
        self._classes: tuple[Class, ...] = ()
        for field in (self.confidence, self.smallest):
            worded(field, "Any").setFixedWidth(120)
        self.setLayout(
            column(
                theme.text("Clean up", "heading"),
                theme.text(
                    "It shows at once, and applies to every export, batch and score.", "hint"
                ),
                row(theme.text("Least confidence"), None, self.confidence),
                8,
                row(theme.text("Objects of", "heading"), self._class, stretch=self._class),
                row(theme.text("Smallest object"), None, self.smallest),
                *self._ticks.values(),
                self.count,
                None,
                button("Done", on_done, primary=True),
            )
        )
        escape = QShortcut(QKeySequence.StandardKey.Cancel, self)
        escape.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        escape.activated.connect(on_done)
        document.changed.connect(self._refresh)
        result.changed.connect(self._count)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._may_choose = True
            self.setFocus()
            self._count()

    def _count(self) -> None:
        analysis = self._result.analysis if self.isVisible() and self._result.is_settled else None
        pixels, objects = analysis.tally if analysis else ({}, {})
        self._found = {value: (pixels[value], objects[value]) for value in pixels}
        self.count.clear()
        if analysis:
            self._leave_the_background()
            self._refresh()

    def _leave_the_background(self) -> None:
        """It is often painted last, and filling its holes would wipe out every object."""
        by_area = sorted(self._found, key=self._found.__getitem__, reverse=True)
        value, may_choose = self._document.class_value, self._may_choose
        self._may_choose = False
        if (
            may_choose
            and by_area[1:]
            and value == by_area[0]
            and self._cleanup.of(value) == Tidying(value)
        ):
            self._document.choose_class(by_area[1])

    @property
    def _cleanup(self) -> Cleanup:
        return self._document.project.cleanup

    @property
    def _sized(self) -> Cleanup:
        """For the pixels of the image on show."""
        image = self._document.image
        return self._cleanup.at(image.image.metadata.pixel_size if image else None)

    @property
    def _unit(self) -> float:
        size = self._document.image.image.metadata.pixel_size if self._document.image else None
        return size.x * size.y if size else 1

    def _switch(self, name: str) -> Callable[[bool], None]:
        return lambda is_on: self._tidy(**{name: is_on or (None if name == "splits" else False)})

    def _tidy(self, **wishes: Any) -> None:
        sized = self._sized
        self._set(sized.with_class(replace(sized.of(self._document.class_value), **wishes)))

    def _set(self, cleanup: Cleanup) -> None:
        self._may_choose = False
        self._document.edit("Clean up", replace(self._document.project, cleanup=cleanup))

    def _refresh(self) -> None:
        document = self._document
        rule = self._sized.of(document.class_value)
        if document.project.classes != self._classes:
            self._classes = document.project.classes
            self._class.clear()
            for each in self._classes:
                self._class.addItem(theme.swatch(each.colour), each.name, each.value)
        self._class.setCurrentIndex(self._class.findData(document.class_value))
        if self._found:
            _, count = self._found.get(document.class_value, (0, 0))
            self.count.setText(f"{theme.counted(count, 'object')} in this picture")
        is_calibrated = bool(document.image and document.image.image.metadata.pixel_size)
        with QSignalBlocker(self.confidence), QSignalBlocker(self.smallest):
            if self.confidence.value() != self._cleanup.min_confidence:
                self.confidence.setValue(self._cleanup.min_confidence)
            if self.smallest.suffix() != (suffix := " µm²" if is_calibrated else " px"):
                self.smallest.setSuffix(suffix)
                self.smallest.setDecimals(2 * is_calibrated)
            if self.smallest.value() != (area := round(rule.min_pixels * self._unit, 2)):
                self.smallest.setValue(area)  # only then, or it would undo what is being typed
        for name, box in self._ticks.items():
            box.setChecked(bool(getattr(rule, name)))
