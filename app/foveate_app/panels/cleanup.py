"""Tidying the result. It takes the place of the training panel, so the canvas stays in view."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QSpinBox, QWidget

from foveate_app import theme
from foveate_app.document import Document
from foveate_app.widgets import button, column, having, row, tick, worded
from foveate_core.project.classes import Class
from foveate_core.project.measuring import Cleanup

TICKS = {
    "fills_holes": ("Fill holes", "Whatever an object surrounds becomes part of it"),
    "splits": ("Split touching objects", "Cut clumps of round objects at their waists"),
    "drops_border": ("Drop objects on the border", "They get no class, since they are not whole"),
}


class CleanupPanel(QWidget):
    def __init__(self, document: Document, on_done: Callable[[], object]) -> None:
        super().__init__()
        self._document = document
        self.confidence = having(
            QSpinBox(maximum=99, suffix="%", singleStep=5), keyboardTracking=False
        )
        self.confidence.setToolTip("A pixel of which the model is less sure gets no class")
        self.confidence.setAccessibleName("Least confidence")
        self.confidence.valueChanged.connect(
            lambda value: self._set(replace(self._cleanup, min_confidence=value))
        )
        self.smallest = having(QDoubleSpinBox(maximum=1000000000.0), keyboardTracking=False)
        self.smallest.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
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
                None,
                button("Done", on_done, primary=True),
            )
        )
        document.changed.connect(self._refresh)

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
        return lambda is_on: self._tidy(**{name: is_on})

    def _tidy(self, **wishes: Any) -> None:
        sized = self._sized
        self._set(sized.with_class(replace(sized.of(self._document.class_value), **wishes)))

    def _set(self, cleanup: Cleanup) -> None:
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
            box.setChecked(getattr(rule, name))
