"""Segmenting a frame cell by cell: what is in view first, and then outwards."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from threading import Lock
from typing import NamedTuple

from foveate_core.analysis.analyse import by_pixel
from foveate_core.jobs.live.subject import Subject
from foveate_core.models.prediction import Gathering, Prediction
from foveate_core.models.segmenter import Segmenter
from foveate_core.pixels.box import Box, Shape
from foveate_core.pixels.frames import Frame
from foveate_core.pixels.packed import Chunks, PackedPixels
from foveate_core.project.edits import Edits
from foveate_core.work import Work


class Cell(NamedTuple):
    plane: int
    box: Box

    def chunks(self, stack: PackedPixels) -> Chunks:
        """Those that it touches, with an empty one wherever all is 0."""
        keys = ((self.plane, *each[:2]) for each in stack.cells(self.box))
        return {key: stack.chunks.get(key, b"") for key in keys}

    def part(self, stack: PackedPixels) -> PackedPixels:
        return replace(stack, chunks={}).changed(self.chunks(stack))

    def renewed(self, old: PackedPixels | None, new: PackedPixels) -> PackedPixels:
        return (old or replace(new, chunks={})).changed(self.chunks(new))


class Agenda:
    """The cells that are still to do. Workers take from it while the user moves the view."""

    def __init__(self, frame: Frame, cell: Shape) -> None:
        self.gathering = Gathering(frame.image, True, True)
        cells = Box.of(frame.image.shape).tiles(*cell)
        self._cells = {plane: list(cells) for plane in frame.planes}
        self._lock = Lock()
        self.view = Cell(frame.plane, Box(0, 0, 0, 0))
        self.wanted: Box | None = None  # of the plane in view; or else all of the frame

    @property
    def is_done(self) -> bool:
        return not self._cells

    def count(self) -> int:
        """Of the wanted cells."""
        with self._lock:
            if self.wanted is None:
                return sum(map(len, self._cells.values()))
            return len(self._next()[1])

    def serve(
        self,
        subject: Subject,
        on_cell: Callable[[Cell, PackedPixels, PackedPixels], object],
        work: Work,
    ) -> Prediction | None:
        """Until no more is wanted. `on_cell` is given each one's classes and confidence, from any
        thread. Returns the frame's prediction if that is whole."""
        segmenter, image, total = Segmenter(subject.model), subject.image.image, self.count()
        view_of = lru_cache(2 * work.threads)(partial(segmenter.view, image))

        def take_turns(_: int) -> None:
            while cell := self._take():
                view = view_of(cell.plane)
                for tile in segmenter.tiles(view, cell.box, 1):
                    for block in segmenter.blocks(view, tile, work):
                        self.gathering.add(block)
                own = self.gathering.prediction
                assert own.confidence
                confidence = cell.part(own.confidence)
                own = replace(own, classes=cell.part(own.classes))
                edits = Edits(*(each and cell.part(each) for each in subject.edits))
                values = by_pixel(Frame(image, cell.plane), own, subject.rules, edits)
                on_cell(cell, values, confidence)
                work.report(max(1 - self.count() / max(total, 1), 0))

        view_of(self.view.plane)  # or each thread would make its own
        list(work.quiet().map(take_turns, range(work.threads)))
        return self.gathering.finished(subject.frame) if self.is_done else None

    def _next(self) -> tuple[int, list[Box]]:
        """The nearest plane that is wanted, and its cells that are."""
        plane, wanted = self.view.plane, self.wanted
        if wanted is None:
            plane = min(self._cells, key=lambda each: abs(each - plane), default=plane)
        cells = self._cells.get(plane, [])
        return plane, [each for each in cells if wanted is None or each.clipped(wanted).area]

    def _take(self) -> Cell | None:
        view = self.view.box

        def distance(cell: Box) -> tuple[bool, int]:
            apart = (cell[k] + cell[k + 2] - view[k] - view[k + 2] for k in (0, 1))
            return not cell.clipped(view).area, sum(each**2 for each in apart)

        with self._lock:
            plane, cells = self._next()
            if not cells:
                return None
            self._cells[plane].remove(box := min(cells, key=distance))
            if not self._cells[plane]:
                del self._cells[plane]
            return Cell(plane, box)
