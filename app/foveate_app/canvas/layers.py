"""The picture, labels and segmentation of the plane on show, kept in step with the document."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from foveate_app.canvas.picture import Picture
from foveate_app.document import Document
from foveate_app.tasks import Task
from foveate_core.errors import FoveateError
from foveate_core.jobs.segment import Segmenter
from foveate_core.project.box import Box
from foveate_core.project.model import Arrays, Model
from foveate_core.project.packed import CHUNK, PackedPixels
from foveate_core.project.sets import LabelledImage
from foveate_core.work import Work


class Layers(QObject):
    """The slow layers are made in threads, and the newest request wins."""

    changed = Signal()
    notice_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.picture: Picture | None = None
        self.labels = np.zeros((0, 0), np.uint8)
        self.segmentation: np.ndarray | None = None
        self.notice = ""  # why there is no segmentation, though there is a model
        self._place = ("", 0)
        self._packed: PackedPixels | None = None
        self._model: Arrays | None = None
        self._drawing: Task | None = None
        self._segmenting: Task | None = None
        document.changed.connect(self._follow)

    def show_labels(self, packed: PackedPixels) -> None:
        """Unpack only the chunks that differ from those on show."""
        plane, old = self._place[1], self._packed.chunks if self._packed else {}
        for key in () if packed is self._packed else old.keys() | packed.chunks.keys():
            if key[0] == plane and old.get(key) is not packed.chunks.get(key):
                box = Box(0, 0, CHUNK, CHUNK).moved(*key[1:]).clipped(Box.of(packed.shape))
                self.labels[box.slices] = packed.read(plane, box)[0]
        self._packed = packed
        self.changed.emit()

    def _follow(self) -> None:
        document = self._document
        image, model = document.image, document.project.model
        place, arrays = (document.image_key, document.plane), model.arrays if model else None
        moved = place != self._place
        if moved:
            if place[0] != self._place[0]:
                self.picture = None  # between planes the old one stays, so nothing flickers
            self._place, self._packed = place, None
            self.labels = np.zeros(image.image.shape if image else (0, 0), np.uint8)
            self._draw(image, document.plane)
        if moved or arrays is not self._model:
            self._model, self.segmentation = arrays, None
            self._set_notice("")
            self._segment(image, document.plane, model)
        if image:
            self.show_labels(image.labels)
        else:
            self.changed.emit()

    def _set_notice(self, notice: str) -> None:
        self.notice = notice
        self.notice_changed.emit()

    def _draw(self, image: LabelledImage | None, plane: int) -> None:
        def done(picture: Picture) -> None:
            self.picture = picture
            self.changed.emit()

        if self._drawing:
            self._drawing.cancel()
        if image:
            self._drawing = self._document.run(
                "", lambda w: Picture.of(image.image, plane, w), done
            )

    def _segment(self, image: LabelledImage | None, plane: int, model: Model | None) -> None:
        if self._segmenting:
            self._segmenting.cancel()
        if image is None or model is None:
            return

        def job(work: Work) -> tuple[np.ndarray | None, str]:
            try:
                return Segmenter(model).segment(image.image, work).read(plane)[0], ""
            except FoveateError as error:
                return None, str(error)

        def done(outcome: tuple[np.ndarray | None, str]) -> None:
            self.segmentation = outcome[0]
            self._set_notice(outcome[1])
            self.changed.emit()

        self._segmenting = self._document.run("Segmenting", job, done)
