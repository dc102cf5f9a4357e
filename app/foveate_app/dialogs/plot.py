"""A plot of one measure, by image or over time, whose points can be chosen."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF, QResizeEvent
from PySide6.QtWidgets import QToolTip, QWidget

from foveate_app import theme
from foveate_core.analysis.figures import Figure
from foveate_core.jobs.batch.overview import Entry
from foveate_core.jobs.batch.plots import Axis, is_over_time
from foveate_core.viewing.axes import ticks

NEAR = 14  # screen pixels
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Plot(QWidget):
    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__(mouseTracking=True, accessibleName="Plot")
        self.setMinimumHeight(190)
        self._all: Sequence[Entry] = ()
        self._axis = Axis("", [], {})
        self._entries: list[Entry] = []  # those that have a point
        self._lines: list[slice] = []
        self._values = np.zeros((0, 2))
        self._colour, self._is_timed = "", False
        self._flagged = np.zeros(0, bool)
        self._chosen: Entry | None = None

    def display(self, entries: Sequence[Entry], figure: Figure) -> None:
        """A plane for which the measure is blank has no point."""
        self._entries, self._lines, values = [], [], list[tuple[float, float]]()
        self._all = entries
        self._axis = self._fitted_axis()
        for line in self._axis.lines:
            known = [(x, y, each) for x, each in line if (y := each.figure(*figure)) is not None]
            self._lines.append(slice(len(values), len(values) + len(known)))
            values += [point[:2] for point in known]
            self._entries += [point[2] for point in known]
        self._values = np.reshape(values, (-1, 2)).astype(float)
        self._flagged = np.array([bool(each.record.remarks) for each in self._entries], bool)
        self._colour, self._is_timed = (figure.kind or figure.of).colour, is_over_time(entries)
        self.update()

    def choose(self, entry: Entry) -> None:
        self._chosen = entry
        self.update()

    def points(self) -> np.ndarray:
        """(n, 2) on the screen."""
        return self._placed(self._values)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            painter.setPen(self.palette().placeholderText().color())
            if not self._entries:
                painter.drawText(
                    self.rect(),
                    Qt.AlignmentFlag.AlignCenter,
                    "This measure is blank for this class.",
                )
                return
            self._draw_axes(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            points = [QPointF(*each) for each in self.points().tolist()]
            ink = self.palette().text().color()
            for line in self._lines if self._is_timed else ():
                is_chosen = any(each is self._chosen for each in self._entries[line])
                painter.setPen(
                    QPen(QColor(self._colour), 3) if is_chosen else QPen(QColor("#8a8d92"), 1)
                )
                painter.drawPolyline(QPolygonF(points[line]))
            size = 7 if len(points) < 400 else 4
            flagged = [points[k] for k in np.flatnonzero(self._flagged)]
            for own, colour, width in (
                (flagged, ink, size + 3),
                (points, QColor(self._colour), size),
            ):
                painter.setPen(QPen(colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
                painter.drawPoints(QPolygonF(own))
            painter.setPen(QPen(self.palette().link().color(), 2))
            for point, each in zip(points, self._entries, strict=True):
                if each is self._chosen:
                    painter.drawEllipse(point, 8, 8)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._axis = self._fitted_axis()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        index = self._nearest(event)
        self.setCursor(
            Qt.CursorShape.ArrowCursor if index is None else Qt.CursorShape.PointingHandCursor
        )
        words = (
            "" if index is None else f"{self._entries[index].title}: {self._values[index, 1]:,.5g}"
        )
        QToolTip.showText(event.globalPosition().toPoint(), theme.tip(words), self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (index := self._nearest(event)) is not None:
            self.picked.emit(self._entries[index])

    def _fitted_axis(self) -> Axis:
        room, width = self._area.width(), self.fontMetrics().horizontalAdvance
        return Axis.of(self._all, lambda name, share: width(name) < share * room - 6)

    @property
    def _area(self) -> QRectF:
        widest = self.fontMetrics().horizontalAdvance(f"{self._marks[-1]:,.10g}.5")
        return QRectF(self.rect()).adjusted(
            widest + 14, 14, -14, -2 * self.fontMetrics().height() - 8
        )

    @property
    def _marks(self) -> list[float]:
        return ticks(self._values[:, 1].max(initial=0))

    def _placed(self, values: np.ndarray) -> np.ndarray:
        area = self._area
        x = area.left() + values[:, 0] * area.width()
        return np.column_stack([x, area.bottom() - values[:, 1] / self._marks[-1] * area.height()])

    def _draw_axes(self, painter: QPainter) -> None:
        area, line = self._area, self.fontMetrics().height()
        for mark in self._marks:
            y = self._placed(np.array([[0, mark]]))[0, 1]
            painter.fillRect(QRectF(area.left(), y, area.width(), 1), QColor(128, 128, 128, 60))
            painter.drawText(QRectF(0, y - line, area.left() - 6, 2 * line), RIGHT, f"{mark:,.10g}")
        for place, caption in self._axis.captions.items():
            x = self._placed(np.array([[place, 0]]))[0, 0]
            painter.drawText(
                QRectF(x - area.width() / 2, area.bottom() + 3, area.width(), line),
                Qt.AlignmentFlag.AlignCenter,
                caption,
            )
        words = (
            self._axis.title
            + ". Click a point to see it"
            + "; ringed ones are to be checked" * bool(self._flagged.any())
        )
        painter.drawText(
            QRectF(0, area.bottom() + line + 3, self.width(), line),
            Qt.AlignmentFlag.AlignCenter,
            f"{words}.",
        )

    def _nearest(self, event: QMouseEvent) -> int | None:
        apart = np.hypot(*(self.points() - (event.position().x(), event.position().y())).T)
        return int(apart.argmin()) if apart.min(initial=NEAR) < NEAR else None
