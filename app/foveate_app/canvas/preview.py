"""What a model makes of the plane on show, worked out from the middle of the view outwards.

Once it has settled, it is exactly what an export or a batch gives.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from foveate_app.canvas.picture import appearance
from foveate_app.document import Document
from foveate_app.tasks import Latest
from foveate_core.errors import FoveateError
from foveate_core.features.view import View
from foveate_core.jobs.results import drop_doubtful, tidied
from foveate_core.models.segmenter import Segmenter
from foveate_core.pixels.box import Box
from foveate_core.pixels.packed import Chunks, PackedPixels, Packer
from foveate_core.project.measuring import Cleanup
from foveate_core.project.model import Model
from foveate_core.project.sets import LabelledImage
from foveate_core.work import Work

SMALL, LARGE = 2048**2, 6000**2  # pixels; of a large plane, only what is in view is done


class _Order(NamedTuple):
    image: LabelledImage
    plane: int
    model: Model
    cleanup: Cleanup


@dataclass
class _Queue:
    """The cells that are still to do. Workers take from it while the user moves the view."""

    view: Box
    order: _Order | None = None
    cells: list[Box] = field(default_factory=list)
    is_all_wanted: bool = False
    lock: Lock = field(default_factory=Lock)

    def wanted(self) -> list[Box]:
        return [each for each in self.cells if self.is_all_wanted or each.clipped(self.view).area]

    def take(self) -> Box | None:
        def distance(cell: Box) -> tuple[bool, int]:
            apart = (cell[k] + cell[k + 2] - self.view[k] - self.view[k + 2] for k in (0, 1))
            return not cell.clipped(self.view).area, sum(each**2 for each in apart)

        with self.lock:
            if cell := min(self.wanted(), key=distance, default=None):
                self.cells.remove(cell)
            return cell


class Preview(QObject):
    changed = Signal()

    def __init__(self, document: Document, model: Callable[[], Model | None]) -> None:
        super().__init__(document)
        self._document, self._model = document, model
        self._segmenting, self._tidying = Latest(document.tasks), Latest(document.tasks)
        self._place: object = None
        self._cause: object = None  # all that the model's own result depends on
        self._rules: object = None
        self._queue = _Queue(Box(0, 0, 0, 0))
        self._raw: PackedPixels | None = None
        self.values: PackedPixels | None = None
        self.confidence: PackedPixels | None = None
        self.problem: FoveateError | None = None  # why there is none, though there is a model
        document.changed.connect(self._follow)

    @property
    def is_settled(self) -> bool:
        return self.values is not None and not (
            self._segmenting.is_active or self._tidying.is_active
        )

    @property
    def is_whole(self) -> bool:
        return self.is_settled and self._queue.is_all_wanted

    def look_at(self, view: Box) -> None:
        self._queue.view = view
        self._go_on()

    def _follow(self) -> None:
        document, model = self._document, self._model()
        image, cleanup = document.image, document.project.cleanup
        place = image and model and (appearance(image), document.plane)
        if place != self._place:
            self._place = place
            self._clear()
        if image is None or model is None:
            self._cause = None
            return
        cause = (place, model.card.key, cleanup.min_confidence)
        rules = (cleanup, image.left_out)
        area = Box.of(image.image.shape).area
        if cause != self._cause:
            side = (512 if area <= SMALL else 1024) * model.card.settings.shrink
            self._segmenting.drop()
            order = _Order(image, document.plane, model, cleanup)
            cells = Box.of(image.image.shape).tiles(side, side)
            self._queue = _Queue(self._queue.view, order, cells)
            self.problem = None
            if area > LARGE:
                self._forget_all_but(self._queue.view)
        if (cause, rules) != (self._cause, self._rules):
            self._cause, self._rules = cause, rules
            self._queue.is_all_wanted = area <= LARGE or bool(cleanup.classes)
            self._tidying.drop()
            self._go_on()
            self._tidy()

    def _clear(self, problem: FoveateError | None = None) -> None:
        """An earlier model's result must not pass for this one's."""
        self._segmenting.drop()
        self._tidying.drop()
        self._queue = _Queue(self._queue.view)
        self._raw = self.values = self.confidence = None
        self.problem = problem
        self.changed.emit()

    def _forget_all_but(self, view: Box) -> None:
        if self._raw and self.confidence:
            gone = {
                k: b"" for k in self._raw.chunks if not self._raw.cell(*k[1:]).clipped(view).area
            }
            self._raw = self._raw.changed(gone)
            self.confidence = self.confidence.changed(gone)

    def _go_on(self) -> None:
        queue = self._queue
        if self._segmenting.is_active or not (queue.order and (total := len(queue.wanted()))):
            return
        image, plane, model, cleanup = queue.order

        def job(work: Work) -> None:
            segmenter = Segmenter(model)
            view = segmenter.view(image.image, plane)

            def serve(_: int) -> None:
                while cell := queue.take():
                    found = _segmented(segmenter, view, cell, cleanup, work)
                    self._segmenting.post(work, self._arrived, image, *found)
                    work.report(max(1 - len(queue.wanted()) / total, 0))

            list(work.quiet().map(serve, range(work.threads)))

        def done(_: None) -> None:
            self._go_on()
            self._tidy()

        self._segmenting.run("Segmenting", job, done, self._fail, self._stopped)

    def _arrived(self, image: LabelledImage, values: Chunks, confidence: Chunks) -> None:
        blank = PackedPixels.blank(image.image.planes, image.image.shape)
        self._raw = (self._raw or blank).changed(values)
        self.confidence = (self.confidence or blank).changed(confidence)
        is_quick = self.values is not None and Box.of(blank.shape).area <= SMALL
        if not (is_quick and self._document.project.cleanup.classes):  # or specks would flash up
            self.values = self._raw.outside(self._excluded())
        self.changed.emit()

    def _excluded(self) -> PackedPixels:
        assert self._document.image
        return self._document.image.excluded

    def _tidy(self) -> None:
        document, raw = self._document, self._raw
        image, plane, cleanup = document.image, document.plane, document.project.cleanup
        if image is None or raw is None or self._segmenting.is_active:
            return

        def job(work: Work) -> PackedPixels:
            return tidied(raw, image.image, plane, cleanup, image.left_out, work)

        def done(values: PackedPixels) -> None:
            self.values = values
            self.changed.emit()

        if cleanup.classes:
            self._tidying.run("Cleaning up", job, done, self._fail, self._stopped)
        else:
            done(raw.outside(image.excluded))

    def _stopped(self) -> None:
        self._clear(
            FoveateError(
                "Segmenting was cancelled. It starts again with the next image or training."
            )
        )

    def _fail(self, error: Exception) -> None:
        self._clear(error if isinstance(error, FoveateError) else None)
        if not isinstance(error, FoveateError):
            self._document.tasks.failed.emit(error)


def _segmented(
    segmenter: Segmenter, view: View, cell: Box, cleanup: Cleanup, work: Work
) -> list[Chunks]:
    """The class values and the confidence, with an empty chunk wherever they are 0."""
    blank = PackedPixels.blank(view.image.planes, view.image.shape)
    empty = {(view.plane, *each[:2]): b"" for each in blank.cells(cell)}
    values, confidence = Packer(blank, dict(empty)), Packer(blank, dict(empty))
    for tile in segmenter.tiles(view, cell, 1):
        for block in segmenter.blocks(view, tile, work):
            drop_doubtful(block.values, block.confidence, cleanup)
            values.add(view.plane, block.box, block.values)
            confidence.add(view.plane, block.box, block.confidence)
    return [values.packed.chunks, confidence.packed.chunks]
