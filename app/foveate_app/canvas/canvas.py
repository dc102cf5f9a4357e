"""The widget that shows a plane, and turns the pointer into zooming, panning and strokes."""

from dataclasses import dataclass

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QEnterEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from foveate_app import theme
from foveate_app.canvas.drawing import draw_classes, draw_picture
from foveate_app.canvas.layers import Layers
from foveate_app.canvas.tools import Tool, Tools
from foveate_app.canvas.viewport import Viewport
from foveate_app.document import Document
from foveate_core.project.brush import Point, brush_centre, sweep
from foveate_core.project.classes import NO_CLASS
from foveate_core.project.packed import PackedPixels

LABEL_OPACITY = 0.9


@dataclass
class _Stroke:
    """A drag in progress. It reaches the project as one edit when the button is let go."""

    image_key: str
    plane: int
    value: int
    points: list[Point]
    labels: PackedPixels


class Canvas(QWidget):
    pointed = Signal(object)  # (row, column) of the pixel under the pointer, or None

    def __init__(self, document: Document, tools: Tools) -> None:
        super().__init__()
        self._document, self._tools = document, tools
        self.layers, self.viewport = Layers(document), Viewport()
        self._pointer: QPointF | None = None
        self._stroke: _Stroke | None = None
        self._is_panning = self._holds_space = False
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(300, 200)
        self.setAccessibleName("Image")
        self.layers.changed.connect(self._refresh)
        tools.changed.connect(self._refresh)
        document.changed.connect(self._keep_stroke)

    def fit(self) -> None:
        self.viewport.fit()
        self.update()

    def zoom_by(self, factor: float, point: QPointF | None = None) -> None:
        self.viewport.zoom_at(point or QPointF(self.rect().center()), factor)
        self.update()

    @property
    def _moves(self) -> bool:
        return self._holds_space or self._is_panning or self._tools.tool is Tool.MOVE

    def _refresh(self) -> None:
        if self.layers.labels.size and self.layers.labels.shape != self.viewport.shape:
            self.viewport.shape = self.layers.labels.shape
            self.viewport.fit()
        hand = (
            Qt.CursorShape.ClosedHandCursor if self._is_panning else Qt.CursorShape.OpenHandCursor
        )
        self.setCursor(hand if self._moves else Qt.CursorShape.CrossCursor)
        self.update()

    # Drawing

    def paintEvent(self, event: QPaintEvent) -> None:
        layers, tools, project = self.layers, self._tools, self._document.project
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.CANVAS))
            if layers.picture is None:
                return
            draw_picture(painter, self.viewport, layers.picture)
            if tools.shows_result and layers.segmentation is not None and project.model:
                classes = project.model.card.classes
                draw_classes(
                    painter, self.viewport, layers.segmentation, classes, tools.opacity / 100
                )
            if tools.shows_labels:
                draw_classes(painter, self.viewport, layers.labels, project.classes, LABEL_OPACITY)
            if self._pointer is not None and not self._moves:
                self._draw_brush(painter, self._pointer)

    def _draw_brush(self, painter: QPainter, pointer: QPointF) -> None:
        y, x = brush_centre(self._point(pointer), self._tools.size)
        centre = self.viewport.corner + QPointF(x, y) * self.viewport.zoom
        radius = self._tools.size * self.viewport.zoom / 2
        chosen = self._document.project.class_of(self._value)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for colour, width in (("#a0000000", 3.5), (chosen.colour if chosen else "white", 1.5)):
            painter.setPen(QPen(QColor(colour), width))
            painter.drawEllipse(centre, radius, radius)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.viewport.size = self.size()
        if self.viewport.is_fitted:
            self.viewport.fit()

    # Strokes

    @property
    def _value(self) -> int:
        return NO_CLASS if self._tools.tool is Tool.ERASER else self._document.class_value

    def _point(self, position: QPointF) -> Point:
        point = self.viewport.to_image(position)
        return point.y(), point.x()

    def _extend(self, stroke: _Stroke, point: Point) -> None:
        last = stroke.points[-1] if stroke.points else point
        box, covered = sweep(last, point, self._tools.size, self.viewport.shape)
        stroke.points.append(point)
        if covered.any():
            stroke.labels = stroke.labels.written(stroke.plane, box, stroke.value, covered)
            self.layers.show_labels(stroke.labels)

    def _keep_stroke(self) -> None:
        """The project changed under a drag: lay the drag over it again, or end it if it left."""
        stroke, document = self._stroke, self._document
        if stroke is None:
            return
        image = document.project.images.get(stroke.image_key)
        if image is None or (stroke.value and not document.project.class_of(stroke.value)):
            self._stroke = None
        elif (stroke.image_key, stroke.plane) != (document.image_key, document.plane):
            self._finish_stroke()
        else:
            points, stroke.points, stroke.labels = stroke.points, [], image.labels
            for point in points:
                self._extend(stroke, point)

    def _finish_stroke(self) -> None:
        stroke, self._stroke, project = self._stroke, None, self._document.project
        if stroke and stroke.labels.chunks != project.images[stroke.image_key].labels.chunks:
            title = "Paint" if stroke.value else "Erase"
            self._document.edit(title, project.with_labels({stroke.image_key: stroke.labels}))

    # Pointer and keys

    def mousePressEvent(self, event: QMouseEvent) -> None:
        document, is_left = self._document, event.button() == Qt.MouseButton.LeftButton
        self._pointer = event.position()
        if event.button() == Qt.MouseButton.MiddleButton or (is_left and self._moves):
            self._is_panning = True
        elif (
            is_left
            and document.image
            and self.layers.picture
            and (self._value or self._tools.tool is Tool.ERASER)
        ):
            self._stroke = _Stroke(
                document.image_key, document.plane, self._value, [], document.image.labels
            )
            self._tools.set(shows_labels=True)
            self._extend(self._stroke, self._point(event.position()))
        self._refresh()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._is_panning and self._pointer is not None:
            self.viewport.pan(event.position() - self._pointer)
        elif self._stroke:
            self._extend(self._stroke, self._point(event.position()))
        self._pointer = event.position()
        (y, x), (rows, columns) = self._point(event.position()), self.layers.labels.shape
        self.pointed.emit((int(y), int(x)) if 0 <= y < rows and 0 <= x < columns else None)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._is_panning = False
        if event.button() == Qt.MouseButton.LeftButton:
            self._finish_stroke()
        self._refresh()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.25 ** (event.angleDelta().y() / 120), event.position())

    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.zoom_by(1 + event.value(), event.position())
            return True
        return super().event(event)

    def enterEvent(self, event: QEnterEvent) -> None:
        # Space must pan here, not press the last button clicked; but typing is left alone.
        if self.isActiveWindow() and not isinstance(QApplication.focusWidget(), QLineEdit):
            self.setFocus()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.pointed.emit(None)
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._note_space(event, True)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._note_space(event, False)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._holds_space = self._is_panning = False  # their releases will go elsewhere
        self._finish_stroke()
        self._refresh()

    def _note_space(self, event: QKeyEvent, is_down: bool) -> None:
        if event.key() != Qt.Key.Key_Space:
            event.ignore()
        elif not event.isAutoRepeat():
            self._holds_space = is_down
            self._refresh()
