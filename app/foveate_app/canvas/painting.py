"""What each tool does to the project."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from foveate_app.canvas.tools import Tool, Tools
from foveate_app.document import Document
from foveate_core.errors import FoveateError
from foveate_core.jobs.live.preview import Preview
from foveate_core.jobs.object_edits import accepted
from foveate_core.jobs.painting import Pixel, piece_at, value_at
from foveate_core.pixels.box import Box
from foveate_core.pixels.brush import Point, sweep
from foveate_core.pixels.runs import Runs, painted
from foveate_core.pixels.shapes import inside
from foveate_core.project.classes import NO_CLASS
from foveate_core.project.project import Project
from foveate_core.project.sets import LabelledImage
from foveate_core.work import Work


@dataclass
class _Stroke:
    """A drag in progress. It reaches the project as one edit when the button is let go."""

    image: LabelledImage  # as it was before
    plane: int
    value: int
    dabs: list[tuple[Point, int]]  # each with the brush's size


class Painting:
    def __init__(self, document: Document, tools: Tools, result: Preview) -> None:
        self._document, self._tools, self._result = document, tools, result
        self._stroke: _Stroke | None = None
        document.changed.connect(self._keep_stroke)

    @property
    def value(self) -> int:
        return NO_CLASS if self._tools.tool is Tool.ERASER else self._document.class_value

    # The brush and the eraser

    def begin_stroke(self, point: Point) -> None:
        document = self._document
        if document.image:
            self._stroke = _Stroke(document.image, document.plane, self.value, [])
            document.stroke = document.image
            self.extend_stroke(point)

    def extend_stroke(self, point: Point, size: int = 0) -> None:
        stroke = self._stroke
        image = self._document.stroke
        size = size or self._tools.size
        if stroke and image:
            last, labels = stroke.dabs[-1][0] if stroke.dabs else point, image.labels
            stroke.dabs.append((point, size))
            for box, covered in sweep(last, point, size, stroke.image.image.shape):
                labels = labels.written(stroke.plane, box, stroke.value, covered)
            self._document.stroke = image.relabelled(labels)

    def finish_stroke(self) -> None:
        document, stroke, image = self._document, self._stroke, self._document.stroke
        self._stroke = document.stroke = None
        if stroke and image and image.labels.chunks != stroke.image.labels.chunks:
            document.edit(
                "Paint" if stroke.value else "Erase", document.project.with_changed([image])
            )

    def _keep_stroke(self) -> None:
        """The project changed under a drag: lay the drag over it again, or end it if it left."""
        stroke, document = self._stroke, self._document
        if stroke is None:
            return
        image = document.project.images.get(stroke.image.key)
        is_gone = (
            image is None or image.correction != stroke.image.correction or not document.stroke
        )
        if is_gone or (stroke.value and not document.project.class_of(stroke.value)):
            self._stroke = document.stroke = None
            return
        if image and image is not stroke.image:
            dabs = stroke.dabs
            stroke.dabs = []
            stroke.image = image
            document.stroke = image
            for dab in dabs:
                self.extend_stroke(*dab)
        if (stroke.image.key, stroke.plane) != (document.image_key, document.plane):
            self.finish_stroke()

    # The tools for regions

    def surround(self, points: Sequence[Point]) -> None:
        """With the lasso, or another tool that takes an outline."""
        ring = np.array(points)[:, ::-1]
        self._apply(lambda image: inside([ring], image.image.shape))

    def click(self, pixel: Pixel, is_insistent: bool) -> bool:
        """Returns whether the tool had a use for a single click there."""
        tool = self._tools.tool
        image = self._document.image
        plane = self._document.plane
        shown = self._result.values

        def enclosed(image: LabelledImage) -> Runs:
            runs = piece_at(image.labels, plane, pixel, joins_corners=False)
            is_open = runs.lengths.sum() > Box.of(image.image.shape).area / 2
            if is_open and not is_insistent and not value_at(image.labels, plane, pixel):
                raise FoveateError(
                    "That would fill most of the image. Close the stroke around the region first, "
                    "or hold Shift and click to fill it all."
                )
            return runs

        if tool is Tool.FILL:
            self._apply(enclosed)
        elif tool is Tool.ACCEPT:
            self._apply(lambda _: piece_at(shown, plane, pixel, True) if shown else Runs.joined([]))
        elif tool is Tool.EXCLUDE and image and value_at(image.excluded, plane, pixel):
            self._apply(lambda image: piece_at(image.excluded, plane, pixel, True), mark=0)
        else:
            return False
        return True

    def _apply(self, region: Callable[[LabelledImage], Runs], mark: int = 1) -> None:
        document = self._document
        tool = self._tools.tool
        value = self.value
        shown = self._result.editable
        before, plane = document.image, document.plane
        if before is None:
            return
        if tool is Tool.ACCEPT and (document.draft or not shown):
            document.said.emit("Nothing was accepted: this is a rough draft. Wait for the result.")
            return
        if tool is Tool.ACCEPT and document.compared_model:
            document.said.emit(
                "Nothing was accepted: two results are on show. Stop comparing first."
            )
            return
        predicted = document.project.model.card.classes if document.project.model else ()

        def change(project: Project, work: Work) -> Project:
            image = project.images.get(before.key)
            if image is None or image.correction != before.correction:
                return project
            if tool is Tool.EXCLUDE:
                marks = painted(image.excluded, plane, region(image), mark)
                is_same = marks.chunks == image.excluded.chunks
                return (
                    project if is_same else project.with_changed([replace(image, left_out=marks)])
                )
            if tool is Tool.ACCEPT and shown:
                values = {each.value for each in project.classes if each in predicted}
                edited = accepted(image, shown, region(image), values)
                return project if edited is image else project.with_changed([edited])
            labels = (
                painted(image.labels, plane, region(image), value)
                if project.class_of(value)
                else image.labels
            )
            return (
                project
                if labels.chunks == image.labels.chunks
                else project.with_labels({image.key: labels})
            )

        titles = {
            Tool.EXCLUDE: "Leave out" if mark else "Measure again",
            Tool.ACCEPT: "Accept result",
        }
        document.edit_slowly(titles.get(tool, tool.name.capitalize()), change)
