"""Drawing the layers. The cost depends on the screen's size, never on the image's."""

from math import log2

import numpy as np
from PySide6.QtGui import QColor, QImage, QPainter

from foveate_app.canvas.picture import Picture
from foveate_app.canvas.viewport import Viewport
from foveate_core.project.box import Box
from foveate_core.project.classes import Class


def draw_picture(painter: QPainter, viewport: Viewport, picture: Picture) -> None:
    level = min(_level(painter, viewport), len(picture.levels) - 1)
    box = viewport.visible().aligned(2**level)
    rows, columns = (slice(part.start >> level, -(-part.stop >> level)) for part in box.slices)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, viewport.zoom < 2)
    _draw(painter, viewport, box, picture.levels[level][rows, columns], [])


def draw_classes(
    painter: QPainter,
    viewport: Viewport,
    values: np.ndarray,
    classes: tuple[Class, ...],
    opacity: float,
) -> None:
    colours = [0] * 256
    for each in classes:
        colour = QColor(each.colour)
        colour.setAlphaF(opacity)
        colours[each.value] = colour.rgba()
    step = 2 ** _level(painter, viewport)
    box = viewport.visible().aligned(step)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, viewport.zoom < 1)
    _draw(painter, viewport, box, values[box.slices][::step, ::step], colours)


def _level(painter: QPainter, viewport: Viewport) -> int:
    return max(0, int(-log2(viewport.zoom * painter.device().devicePixelRatioF())))


def _draw(
    painter: QPainter, viewport: Viewport, box: Box, values: np.ndarray, colours: list[int]
) -> None:
    if not values.size:
        return
    values = np.ascontiguousarray(values)
    layout = QImage.Format.Format_Indexed8 if colours else QImage.Format.Format_RGB888
    image = QImage(values.data, values.shape[1], values.shape[0], values[0].nbytes, layout)
    image.setColorTable(colours)
    image.convertTo(QImage.Format.Format_ARGB32_Premultiplied)  # the format that Qt scales quickly
    painter.drawImage(viewport.to_screen(box), image)
