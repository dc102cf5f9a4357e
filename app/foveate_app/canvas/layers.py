"""All that is drawn of the plane on show, from its pixels up to its labels."""

from collections import defaultdict

from PySide6.QtCore import QObject, QRect, Signal
from PySide6.QtGui import QPainter

from foveate_app.canvas import inks
from foveate_app.canvas.class_layer import ClassLayer, Ink
from foveate_app.canvas.picture import Picture
from foveate_app.canvas.preview import ShownPreview
from foveate_app.canvas.selection import Selection
from foveate_app.canvas.signs import Signs
from foveate_app.canvas.tools import Page, Tools
from foveate_app.canvas.viewport import Viewport
from foveate_app.document import Document
from foveate_core.pixels.packed import PackedPixels


class Layers(QObject):
    changed = Signal()

    def __init__(self, document: Document, tools: Tools) -> None:
        super().__init__(document)
        self._document, self._tools = document, tools
        self.picture = Picture(document.tasks, self)
        self.result = ShownPreview(document, tools, lambda: document.shown_model)
        self.other = ShownPreview(document, tools, lambda: document.compared_model)
        self.selection = Selection(document, self.result)
        self.signs = Signs(document, tools, self.result)
        self._layers: defaultdict[str, ClassLayer] = defaultdict(ClassLayer)
        for source in (self.picture, self.result, self.other, self.selection, self.signs):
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
            name: str, stack: PackedPixels | None, ink: Ink, marks: PackedPixels | None = None
        ) -> None:
            if stack and stack.shape[2:] == viewport.shape:
                finished.append(
                    self._layers[name].draw(painter, viewport, stack, place, ink, marks)
                )

        classes = document.project.classes
        is_counting = any(each.is_counted for each in classes)
        shown = image.labels if tools.shows_labels else None
        labels = inks.of_labels(classes, tools.labels_opacity, tools.outlines_labels, is_counting)
        sorting = document.class_value * (tools.page is Page.KINDS)
        self.picture.draw(painter, viewport)
        if is_counting:  # below the objects, which they would hide
            draw("labels", shown, labels, image.outlines)
        whole = QRect(0, 0, viewport.size.width(), viewport.size.height())
        half = whole.width() // 2 if document.compared_model else 0
        left, right = whole.adjusted(0, 0, -half, 0), whole.adjusted(whole.width() - half, 0, 0, 0)
        for name, preview, model, side in (
            ("result", self.result, document.shown_model, left),
            ("other", self.other, document.compared_model, right),
        ):
            if model and self.picture.is_shown:
                painter.setClipRect(side)
                if tools.shows_result:
                    own = preview.analysis
                    objects = (tuple(own.separated), own.rules.kinds) if own else ((), ())
                    looks = tools.result_opacity, tools.outlines_result, tools.hidden, sorting
                    draw(name, preview.shades, inks.of_result(model.card.classes, *objects, *looks))
                if tools.shows_doubt:
                    draw(f"{name} doubt", preview.confidence, inks.DOUBT)
        painter.setClipping(False)
        draw("rings", self.signs.rings, inks.RINGS)
        draw("regions", image.regions, inks.of_regions(document.project.measuring.regions))
        draw("left out", image.left_out, inks.LEFT_OUT)
        if not is_counting:
            draw("labels", shown, labels)
        elif shown:
            draw("outlines", image.outlines, inks.OUTLINES)
        if tools.shows_result:
            draw("selected", self.selection.marks, inks.SELECTED)
        self.signs.draw(painter, viewport)
        return all(finished)

    def _follow(self) -> None:
        image = self._document.image
        self.picture.show(
            image, self._document.plane, self._tools.looks(image.image) if image else ()
        )
        self.changed.emit()
