"""The sliders through time and z."""

from collections.abc import Collection

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSlider, QStyle, QWidget

from foveate_app import theme
from foveate_app.document import Document
from foveate_app.widgets import column, row
from foveate_core.pixels.frames import t_and_z


class _MarkedSlider(QSlider):
    """With a dot under each step that has labels."""

    marked: Collection[int] = ()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        handle = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength)
        with QPainter(self) as painter:
            for step in self.marked:
                x = QStyle.sliderPositionFromValue(0, self.maximum(), step, self.width() - handle)
                painter.fillRect(
                    x + handle // 2 - 2, self.height() - 4, 4, 4, self.palette().link()
                )


class _Axis(QWidget):
    """A slider through time or z, seen only when there is more than one step."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.slider = _MarkedSlider(Qt.Orientation.Horizontal)
        self._position = theme.text()
        self.slider.setAccessibleName(title)
        self.slider.setPageStep(1)
        self.slider.setMinimumHeight(24)
        self.slider.setToolTip("Dots mark the planes that have labels")
        name = theme.text(title)
        name.setMinimumWidth(40)
        self._position.setMinimumWidth(70)
        self.setLayout(layout := row(name, self.slider, self._position))
        layout.setContentsMargins(6, 6, 6, 0)

    def display(self, index: int, count: int, marked: Collection[int]) -> None:
        self.slider.marked = marked
        self.slider.update()
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(count - 1)
            self.slider.setValue(index)
        self._position.setText(f"{index + 1} of {count}")
        self.setVisible(count > 1)


class Planes(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.time, self.z = _Axis("Time"), _Axis("Z")
        self.setLayout(layout := column(self.time, self.z))
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        for axis in (self.time, self.z):
            axis.slider.valueChanged.connect(self._show_plane)
        document.changed.connect(self._refresh)

    def step(self, direction: int, is_in_z: bool = False) -> None:
        """Through time, or through z if there is only that."""
        slider = (self.z if is_in_z or not self.time.slider.maximum() else self.time).slider
        slider.setValue(slider.value() + direction)

    def _show_plane(self) -> None:
        if image := self._document.image:
            plane = self.time.slider.value() * image.image.slices + self.z.slider.value()
            self._document.show(image.key, plane)

    def _refresh(self) -> None:
        image = self._document.image
        sizes = image.image.sizes if image else {"T": 1, "Z": 1}
        frame, z = t_and_z(self._document.plane, sizes["Z"])
        labelled = {t_and_z(key[0], sizes["Z"]) for key in (image.labels.chunks if image else ())}
        self.time.display(frame, sizes["T"], {t for t, _ in labelled})
        self.z.display(z, sizes["Z"], {own for t, own in labelled if t == frame})
