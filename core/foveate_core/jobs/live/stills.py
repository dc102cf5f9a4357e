"""A movie's frames, each worked out in full, so that it can be shown at once."""

from dataclasses import dataclass, replace
from functools import cached_property

from foveate_core.analysis.analyse import analyse
from foveate_core.analysis.result import Analysis
from foveate_core.jobs.live.answer import Answer, answer
from foveate_core.models.prediction import Prediction
from foveate_core.models.segmenter import Segmenter
from foveate_core.pixels.frames import Frame
from foveate_core.pixels.packed import PackedPixels
from foveate_core.project.edits import Edits
from foveate_core.project.rules import Rules
from foveate_core.viewing.shades import Shader, Tints
from foveate_core.work import Work


@dataclass(frozen=True, eq=False)
class Still:
    model: str  # its key
    predicted: PackedPixels  # the classes, before any edit
    prediction: Prediction | None  # unless the movie is too large to keep them all
    analysis: Analysis
    answer: Answer
    shader: Shader
    shades: PackedPixels

    @classmethod
    def of(
        cls,
        segmenter: Segmenter,
        frame: Frame,
        rules: Rules,
        edits: Edits,
        old: "Still | None",
        is_kept: bool,
        work: Work,
    ) -> "Still":
        """Of `old`, all is used again that still holds."""
        model = segmenter.card.key
        if old and old.shows(model, rules, edits):
            return old
        prediction = old.prediction if old and old.model == model else None
        if prediction is None:
            prediction = segmenter.predict(
                frame,
                work,
                is_kept or bool(rules.cleanup.min_confidence),
                keeps_glimpses=is_kept or bool(rules.sorters),
            )
        own = replace(analyse(frame, prediction, rules, edits, work.quiet()), memory={}).packed()
        figures = answer(own, prediction.classes, work.quiet())
        shader = shader_of(own, old.shader if old else None)
        kept, shades = prediction if is_kept else None, shaded(shader, own, {}, work)
        return cls(model, prediction.classes, kept, own, figures, shader, shades)

    def shows(self, model: str, rules: Rules, edits: Edits) -> bool:
        """Edits of other frames do not matter."""
        own = self.analysis
        is_same = model == self.model and rules == own.rules
        return is_same and (edits == own.edits or _part(edits, own.frame) == self._edits)

    def mended(self, analysis: Analysis, work: Work) -> "Still":
        """With the objects that tracking has made of its own. It is still to be tinted."""
        if analysis is self.analysis:
            return self
        figures = answer(analysis, self.predicted, work)
        shader = shader_of(analysis, self.shader)
        return replace(self, analysis=analysis, answer=figures, shader=shader)

    def tinted(self, tints: Tints, work: Work) -> "Still":
        shades = shaded(self.shader, self.analysis, tints, work)
        return self if shades is self.shades else replace(self, shades=shades)

    @cached_property
    def _edits(self) -> object:
        return _part(self.analysis.edits, self.analysis.frame)


def shader_of(analysis: Analysis, earlier: Shader | None) -> Shader:
    return Shader(analysis.classes, analysis.frame.plane, analysis.separated, earlier)


def shaded(shader: Shader, analysis: Analysis, tints: Tints, work: Work) -> PackedPixels:
    kinds, measurer = analysis.rules.kinds, analysis.measurer(work)
    return shader.shaded(kinds, {v: measurer.kinds(v) for v in dict(kinds)}, work, tints)


def _part(edits: Edits, frame: Frame) -> object:
    """A test image's labels are None, and any other's are there though empty."""
    chunks = [each.of_planes(frame.planes).chunks if each else {} for each in edits]
    return edits.labels is None, chunks
