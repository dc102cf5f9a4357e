"""The middle of the window: the canvas, with its tools above and its planes below."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QHBoxLayout,
    QSizePolicy,
    QSlider,
    QSpinBox,
    QToolBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from foveate_app import theme
from foveate_app.actions import Actions
from foveate_app.canvas.canvas import Canvas
from foveate_app.canvas.tools import MAX_BRUSH, Tools
from foveate_app.document import Document


class _Axis(QWidget):
    """A slider through time or z, seen only when there is more than one step."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.slider, self._position = QSlider(Qt.Orientation.Horizontal), theme.text()
        self.slider.setAccessibleName(title)
        self.slider.setPageStep(1)
        name = theme.text(title)
        name.setMinimumWidth(40)
        self._position.setMinimumWidth(70)
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 4, 8, 2)
        for widget in (name, self.slider, self._position):
            row.addWidget(widget)

    def display(self, index: int, count: int) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(count - 1)
            self.slider.setValue(index)
        self._position.setText(f"{index + 1} of {count}")
        self.setVisible(count > 1)


class Viewer(QWidget):
    def __init__(self, document: Document, tools: Tools, canvas: Canvas, actions: Actions) -> None:
        super().__init__()
        self._document, self._tools, self._canvas = document, tools, canvas
        self._size = QSpinBox(minimum=1, maximum=MAX_BRUSH, suffix=" px")
        self._size.setToolTip("Brush size ([ and ])")
        self._size.valueChanged.connect(lambda size: tools.set(size=size))
        self._labels, self._result = QCheckBox("Labels"), QCheckBox("Result")
        self._labels.setToolTip("Show what you painted or imported (A)")
        self._result.setToolTip("Show the model's segmentation (S)")
        self._labels.clicked.connect(actions["show_labels"].trigger)
        self._result.clicked.connect(actions["show_result"].trigger)
        self._opacity = QSlider(Qt.Orientation.Horizontal)
        self._opacity.setRange(10, 100)
        self._opacity.setToolTip("Opacity of the result")
        self._opacity.setFixedWidth(80)
        self._opacity.valueChanged.connect(lambda opacity: tools.set(opacity=opacity))
        self.notice, self.time, self.z = theme.text(kind="notice"), _Axis("Time"), _Axis("Z")

        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for widget in (self._toolbar(actions), self.notice, canvas, self.time, self.z):
            column.addWidget(widget, stretch=widget is canvas)
        for axis in (self.time, self.z):
            axis.slider.valueChanged.connect(self._show_plane)
        canvas.layers.changed.connect(self._refresh)
        tools.changed.connect(self._refresh)

    def _toolbar(self, actions: Actions) -> QToolBar:
        bar, gap = QToolBar(), QWidget()
        bar.setIconSize(QSize(20, 20))
        for name in ("brush", "eraser", "move"):
            button = QToolButton()
            button.setObjectName(name)
            button.setDefaultAction(actions[name])
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            bar.addWidget(button)
        bar.addWidget(self._size)
        bar.addSeparator()
        bar.addActions([actions["undo"], actions["redo"], actions["fit"]])
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        for widget in (gap, self._labels, self._result, self._opacity):
            bar.addWidget(widget)
        return bar

    def _show_plane(self) -> None:
        if image := self._document.image:
            plane = self.time.slider.value() * image.image.slices + self.z.slider.value()
            self._document.show(image.key, plane)

    def _refresh(self) -> None:
        tools, document = self._tools, self._document
        with QSignalBlocker(self._size), QSignalBlocker(self._opacity):
            self._size.setValue(tools.size)
            self._opacity.setValue(tools.opacity)
        self._labels.setChecked(tools.shows_labels)
        self._result.setChecked(tools.shows_result)
        for widget in (self._result, self._opacity):
            widget.setEnabled(document.project.model is not None)
        self.notice.setText(self._canvas.layers.notice)
        self.notice.setVisible(bool(self._canvas.layers.notice))
        if document.image:
            image = document.image.image
            self.time.display(document.plane // image.slices, image.metadata.frames)
            self.z.display(document.plane % image.slices, image.slices)
