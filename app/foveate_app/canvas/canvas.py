"""The widget that shows a plane, and turns the pointer into zooming, panning and painting."""

from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QEnterEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPolygonF,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from foveate_app import theme
from foveate_app.canvas.layers import Layers
from foveate_app.canvas.marks import draw_comparison, draw_line, draw_ring, draw_scale_bar
from foveate_app.canvas.painting import Painting
from foveate_app.canvas.tools import Tool, Tools
from foveate_app.canvas.viewport import Viewport
from foveate_app.document import Document
from foveate_core.pixels.box import Box
from foveate_core.pixels.brush import Point, brush_centre

NEAR = 6  # screen pixels within which a drag is a click, and a corner closes an outline
ARROWS = {
    Qt.Key.Key_Left: (1, 0),
    Qt.Key.Key_Right: (-1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


class Canvas(QWidget):
    pointed = Signal(object)  # (row, column) of the pixel under the pointer, or None

    def __init__(self, document: Document, tools: Tools) -> None:
        super().__init__()
        self._document, self._tools = document, tools
        self.layers, self.viewport = Layers(document, tools), Viewport()
        self._painting = Painting(document, tools, self.layers.result)
        self._pointer: QPointF | None = None
        self._pressed = QPointF()
        self._outline: list[Point] = []
        self._has_corners = False  # the outline is being clicked, not dragged
        self._is_panning = self._holds_space = False
        self._place: object = None
        self._spot: Box | None = None  # that is pointed out, and its image and plane
        self._spot_place = ("", 0)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(300, 200)
        self.setAccessibleName("Image")
        self.layers.changed.connect(self._refresh)

    def fit(self) -> None:
        self.viewport.fit()
        self._refresh()

    def zoom_by(self, factor: float, point: QPointF | None = None) -> None:
        self.viewport.zoom_at(point or QPointF(self.rect().center()), factor)
        self._refresh()

    def point_out(self, spot: Box) -> None:
        self.viewport.centre_on(spot, 9 * max(spot.shape))
        self._spot = spot
        self._spot_place = (self._document.image_key, self._document.plane)
        self._refresh()

    @property
    def _moves(self) -> bool:
        return self._holds_space or self._is_panning or self._tools.tool is Tool.MOVE

    @property
    def _has_brush(self) -> bool:
        return self._tools.tool in (Tool.BRUSH, Tool.ERASER)

    def _refresh(self) -> None:
        document = self._document
        if document.image and document.image.image.shape != self.viewport.shape:
            self.viewport.shape = document.image.image.shape
            self.viewport.fit()
        if (place := (document.image_key, document.plane, self._tools.tool)) != self._place:
            self._place, self._outline = place, []
        for preview in (self.layers.result, self.layers.other):
            preview.look_at(self.viewport.visible())
        hand = (
            Qt.CursorShape.ClosedHandCursor if self._is_panning else Qt.CursorShape.OpenHandCursor
        )
        self.setCursor(hand if self._moves else Qt.CursorShape.CrossCursor)
        self.update()

    # Drawing

    def paintEvent(self, event: QPaintEvent) -> None:
        document, viewport = self._document, self.viewport
        viewport.density = self.devicePixelRatioF()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.CANVAS))
            if document.image is None:
                painter.setPen(QColor("#a8acb2"))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Drop images here")
                return
            if not self.layers.draw(painter, viewport):
                QTimer.singleShot(0, self, self.update)
            if document.shown_model and (other := document.compared_model):
                draw_comparison(
                    painter, viewport, [document.shown_model.card.name, other.card.name]
                )
            draw_scale_bar(painter, viewport, document.image.image.metadata.pixel_size)
            if self._spot and self._spot_place == (document.image_key, document.plane):
                area = viewport.to_screen(self._spot)
                draw_ring(
                    painter, area.center(), max(area.width(), area.height()) * 0.8, "white", 2.5
                )
            self._draw_tool(painter)

    def _draw_tool(self, painter: QPainter) -> None:
        chosen = self._document.project.class_of(self._painting.value)
        is_painting = chosen and self._tools.tool not in (Tool.ACCEPT, Tool.EXCLUDE)
        colour = chosen.colour if chosen and is_painting else "white"
        if self._outline:
            corners = [self.viewport.on_screen(point) for point in self._outline]
            path = QPainterPath()
            path.addPolygon(QPolygonF([*corners, self._pointer or corners[-1]]))
            path.closeSubpath()
            draw_line(painter, path, colour)
        elif self._pointer is not None and self._has_brush and not self._moves:
            centre = brush_centre(self.viewport.point(self._pointer), self._tools.size)
            radius = self._tools.size * self.viewport.zoom / 2
            draw_ring(painter, self.viewport.on_screen(centre), radius, colour)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.viewport.size = self.size()
        if self.viewport.is_fitted:
            self.viewport.fit()
        self._refresh()

    # Pointer and keys

    def _pixel(self, position: QPointF) -> tuple[int, int] | None:
        (y, x), (rows, columns) = self.viewport.point(position), self.viewport.shape
        return (int(y), int(x)) if 0 <= y < rows and 0 <= x < columns else None

    def _close_outline(self) -> None:
        points, self._outline = self._outline, []
        if len(points) > 2:
            self._painting.surround(points)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        is_left, tool = event.button() == Qt.MouseButton.LeftButton, self._tools.tool
        self._pointer = self._pressed = event.position()
        point = self.viewport.point(event.position())
        is_ready = self._document.class_value or tool in (Tool.ERASER, Tool.EXCLUDE)
        if not is_left or self._moves:
            self._is_panning = self._document.stroke is None
        elif is_ready and self.layers.picture.is_shown:
            self._spot = None
            self._tools.set(shows_labels=True)
            if self._has_brush:
                self._painting.begin_stroke(point)
            elif self._outline[2:] and _is_near(self.viewport.on_screen(self._outline[0]), event):
                self._close_outline()
            else:
                self._has_corners = bool(self._outline)
                self._outline.append(point)
        self._refresh()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self.viewport.point(event.position())
        is_down = event.buttons() & Qt.MouseButton.LeftButton
        if self._is_panning and self._pointer is not None:
            self.viewport.pan(event.position() - self._pointer)
            self._refresh()
        elif self._outline and is_down and self._tools.tool is not Tool.FILL:
            if not _is_near(self._pressed, event):
                self._outline.append(point)
        else:
            self._painting.extend_stroke(point)
        self._pointer = event.position()
        self.pointed.emit(self._pixel(event.position()))
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not self._is_panning:
            self._painting.finish_stroke()
            if self._outline[1:] and not self._has_corners:
                self._close_outline()
            elif len(self._outline) == 1:
                pixel = self._pixel(self._pressed)
                is_insistent = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
                if (
                    pixel and self._painting.click(pixel, bool(is_insistent))
                ) or self._tools.tool is Tool.FILL:
                    self._outline = []
        self._is_panning = False
        self._refresh()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._outline[2:]:
            self._close_outline()
        else:
            self.mousePressEvent(event)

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
        key = Qt.Key(event.key())
        if key == Qt.Key.Key_Space:
            self._holds_space = True
        elif key in ARROWS:
            self.viewport.pan(QPointF(*ARROWS[key]) * 80)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._close_outline()
        elif key == Qt.Key.Key_Escape:
            self._outline, self._spot = [], None
        else:
            event.ignore()
        self._refresh()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._holds_space = False
            self._refresh()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._holds_space = self._is_panning = False  # their releases will go elsewhere
        self._painting.finish_stroke()
        self._refresh()


def _is_near(point: QPointF, event: QMouseEvent) -> bool:
    return (point - event.position()).manhattanLength() <= NEAR
