"""The object under the pointer, with its outline and its figures."""

from typing import NamedTuple

from PySide6.QtCore import QObject, QPointF, Signal
from PySide6.QtGui import QPainter, QPainterPath, QPolygonF, QTransform

from foveate_app.canvas.marks import draw_figures, draw_line
from foveate_app.canvas.selection import Selection
from foveate_app.canvas.viewport import Viewport
from foveate_app.document import Document
from foveate_app.tasks import Latest
from foveate_core.analysis.columns import column
from foveate_core.analysis.outlines import trace
from foveate_core.jobs.live.census import Census
from foveate_core.jobs.painting import Pixel

MOST_FIGURES = 7
MOST_RUNS = 2000  # the edge of a larger mass would be slow to draw


class Pointed(NamedTuple):
    title: str
    figures: list[tuple[str, str]]
    edge: QPainterPath


class Pointing(QObject):
    changed = Signal()

    def __init__(self, document: Document, selection: Selection) -> None:
        super().__init__(document)
        self._document, self._selection = document, selection
        self._measuring = Latest(document.tasks)
        self._target: tuple[Census, int] | None = None
        self.pointed: Pointed | None = None

    def point_at(self, pixel: Pixel | None) -> None:
        census = None if self._document.compared_model else self._selection.census
        row = census.row_at(pixel) if census and pixel else None
        if (target := None if census is None or row is None else (census, row)) != self._target:
            self._target, self.pointed = target, None
            self._measuring.drop()
            if target:  # a file that cannot be read is named above the image
                self._measuring.run("", lambda _: _measured(*target), self._show, lambda _: None)

    def draw(self, painter: QPainter, viewport: Viewport) -> None:
        if own := self.pointed:
            zoom, corner = viewport.zoom, viewport.corner
            edge = QTransform(zoom, 0, 0, zoom, corner.x(), corner.y()).map(own.edge)
            draw_line(painter, edge, "white")
            draw_figures(painter, viewport, own.title, own.figures, edge.boundingRect())

    def _show(self, pointed: Pointed) -> None:
        self.pointed = pointed
        self.changed.emit()


def _measured(census: Census, row: int) -> Pointed:
    edge, one = QPainterPath(), census.one(row)
    for polygon in next(trace(one)) if len(one.owners) <= MOST_RUNS else ():
        edge.addPolygon(QPolygonF([QPointF(x, y) for x, y in polygon[0].tolist()]))
        edge.closeSubpath()
    figures = [(column(name).title, words) for name, words in census.figures(row).items() if words]
    return Pointed(census.name_of(row), figures[:MOST_FIGURES], edge)
