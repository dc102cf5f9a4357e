"""The middle of the window: the canvas, with its tools above and its planes and layers below."""

from collections.abc import Collection
from math import prod

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSlider, QSpinBox, QStyle, QWidget

from foveate_app import theme
from foveate_app.actions import Actions
from foveate_app.canvas.canvas import Canvas
from foveate_app.canvas.tools import MAX_BRUSH, Tool, Tools
from foveate_app.document import Document
from foveate_app.panels.notice import Notice
from foveate_app.widgets import column, holder, row

TOOLS = ("brush", "eraser", "lasso", "fill", "accept", "exclude", "move")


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


class Viewer(QWidget):
    def __init__(self, document: Document, tools: Tools, canvas: Canvas, actions: Actions) -> None:
        super().__init__()
        self._document, self._tools = document, tools
        self._is_covered = False
        self._size = QSpinBox(minimum=1, maximum=MAX_BRUSH, suffix=" px")
        self._size.setToolTip("Brush size ([ and ])")
        self._size.setAccessibleName("Brush size")
        self._size.valueChanged.connect(lambda size: tools.set(size=size))
        self._size.lineEdit().returnPressed.connect(canvas.setFocus)  # or it would take the keys
        self._opacities = {layer: self._opacity(layer) for layer in ("labels", "result")}
        self.notice = Notice(document, canvas.layers, actions)
        self.time, self.z = _Axis("Time"), _Axis("Z")
        buttons = {name: actions.tool_button(name) for name in (*TOOLS, "undo", "redo", "fit")}
        for each in buttons.values():
            each.setIconSize(QSize(20, 20))
            each.setMinimumWidth(50)
        above = row(
            *(buttons[name] for name in TOOLS),
            8,
            self._size,
            None,
            *list(buttons.values())[len(TOOLS) :],
        )
        above.setSpacing(1)
        layers = [
            row(
                actions.tick(f"show_{name}", name.title()),
                slider,
                actions.tick(f"outline_{name}", "Outline"),
                14,
            )
            for name, slider in self._opacities.items()
        ]
        below = row(
            *layers,
            actions.tick("show_doubt", "Doubt"),
            None,
            actions.button("contrast", "Contrast…"),
        )
        whole = column(
            holder(above, 3),
            self.notice,
            canvas,
            self.time,
            self.z,
            holder(below, 6),
            stretch=canvas,
        )
        whole.setContentsMargins(0, 0, 0, 0)
        whole.setSpacing(0)
        self.setLayout(whole)
        for axis in (self.time, self.z):
            axis.slider.valueChanged.connect(self._show_plane)
        for source in (document, tools):
            source.changed.connect(self._refresh)
        document.changed.connect(self.keep_image_in_sight)

    def step(self, direction: int, is_in_z: bool = False) -> None:
        """Through time, or through z if there is only that."""
        slider = (self.z if is_in_z or not self.time.slider.maximum() else self.time).slider
        slider.setValue(slider.value() + direction)

    def keep_image_in_sight(self) -> None:
        """Labels that cover an image, as masks do, turn into outlines."""
        image = self._document.image
        if image and (counts := image.labels.known_counts) is not None:
            was_covered = self._is_covered
            planes = len({key[0] for key in image.labels.chunks})
            self._is_covered = counts[1:].sum() > planes * prod(image.image.shape) / 2
            if self._is_covered != was_covered:
                self._tools.set(outlines_labels=bool(self._is_covered))

    def _opacity(self, layer: str) -> QSlider:
        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setRange(10, 100)
        slider.setToolTip(f"Opacity of the {layer}")
        slider.setAccessibleName(f"Opacity of the {layer}")
        slider.setFixedWidth(70)
        slider.valueChanged.connect(lambda value: self._tools.set(**{f"{layer}_opacity": value}))
        return slider

    def _show_plane(self) -> None:
        if image := self._document.image:
            plane = self.time.slider.value() * image.image.slices + self.z.slider.value()
            self._document.show(image.key, plane)

    def _refresh(self) -> None:
        tools, document = self._tools, self._document
        fields: list[tuple[QSpinBox | QSlider, int]] = [
            (self._size, tools.size),
            *((s, getattr(tools, f"{n}_opacity")) for n, s in self._opacities.items()),
        ]
        for field, value in fields:
            if field.value() != value:
                with QSignalBlocker(field):
                    field.setValue(value)
        self._size.setEnabled(tools.tool in (Tool.BRUSH, Tool.ERASER))
        self._opacities["result"].setEnabled(document.shown_model is not None)
        sizes = document.image.image.sizes if document.image else {"T": 1, "Z": 1}
        frame, z = divmod(document.plane, sizes["Z"])
        labelled = (
            {divmod(key[0], sizes["Z"]) for key in document.image.labels.chunks}
            if document.image
            else set()
        )
        self.time.display(frame, sizes["T"], {t for t, _ in labelled})
        self.z.display(z, sizes["Z"], {own for t, own in labelled if t == frame})
