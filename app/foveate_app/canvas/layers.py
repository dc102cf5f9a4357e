"""All that is drawn of the plane on show, from its pixels up to its labels."""

from collections import defaultdict
from functools import lru_cache

from PySide6.QtCore import QObject, QRect, Signal
from PySide6.QtGui import QColor, QPainter, qRgba

from foveate_app.canvas.class_layer import ClassLayer
from foveate_app.canvas.picture import Picture
from foveate_app.canvas.preview import ShownPreview
from foveate_app.canvas.tools import Tools
from foveate_app.canvas.viewport import Viewport
from foveate_app.document import Document
from foveate_core.pixels.packed import PackedPixels
from foveate_core.project.classes import Class

# By percent of confidence: from clear at 85 to a strong magenta at 50. 0 is NaN.
DOUBT = (0, *(qRgba(255, 0, 160, min(max(85 - percent, 0) * 6, 210)) for percent in range(1, 256)))
LEFT_OUT = (0, qRgba(110, 110, 110, 190))


class Layers(QObject):
    changed = Signal()

    def __init__(self, document: Document, tools: Tools) -> None:
        super().__init__(document)
        self._document, self._tools = document, tools
        self.picture = Picture(document.tasks, self)
        self.result = ShownPreview(document, lambda: document.shown_model)
        self.other = ShownPreview(document, lambda: document.compared_model)
        self._layers: defaultdict[str, ClassLayer] = defaultdict(ClassLayer)
        for source in (self.picture, self.result, self.other):
            source.changed.connect(self.changed)
        for model in (document, tools):
            model.changed.connect(self._follow)

    def draw(self, painter: QPainter, viewport: Viewport) -> bool:
        """Returns whether all is drawn; if not, the next frame draws more."""
        document, tools, finished = self._document, self._tools, [True]
        if (image := document.stroke or document.image) is None:
            return True
        place = image.key, document.plane

        def draw(
            name: str,
            stack: PackedPixels | None,
            colours: tuple[int, ...],
            is_outline: bool = False,
        ) -> None:
            if stack and stack.shape[2:] == viewport.shape:
                finished.append(
                    self._layers[name].draw(painter, viewport, stack, place, colours, is_outline)
                )

        self.picture.draw(painter, viewport)
        whole = QRect(0, 0, viewport.size.width(), viewport.size.height())
        half = whole.width() // 2 if document.compared_model else 0
        sides = (
            ("result", self.result, document.shown_model, whole.adjusted(0, 0, -half, 0)),
            (
                "other",
                self.other,
                document.compared_model,
                whole.adjusted(whole.width() - half, 0, 0, 0),
            ),
        )
        for name, preview, model, side in sides:
            if model and self.picture.is_shown:
                painter.setClipRect(side)
                if tools.shows_result:
                    classes = model.card.classes
                    strength = min(tools.result_opacity * (3 if tools.outlines_result else 1), 100)
                    draw(
                        name,
                        preview.values,
                        _colours(classes, strength, tools.hidden),
                        tools.outlines_result,
                    )
                if tools.shows_doubt:
                    draw(f"{name} doubt", preview.confidence, DOUBT)
        painter.setClipping(False)
        draw("left out", image.left_out, LEFT_OUT)
        if tools.shows_labels:
            colours = _colours(document.project.classes, tools.labels_opacity, frozenset())
            draw("labels", image.labels, colours, tools.outlines_labels)
        return all(finished)

    def _follow(self) -> None:
        image = self._document.image
        self.picture.show(
            image, self._document.plane, self._tools.looks(image.image) if image else ()
        )
        self.changed.emit()


@lru_cache(8)
def _colours(classes: tuple[Class, ...], opacity: int, hidden: frozenset[int]) -> tuple[int, ...]:
    colours = [0] * 256
    for each in classes:
        colour = QColor(each.colour)
        colour.setAlphaF(0 if each.value in hidden else opacity / 100)
        colours[each.value] = colour.rgba()
    return tuple(colours)
