"""Exporting a project's own images into one folder."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from foveate_core.errors import FoveateError
from foveate_core.files.atomic import hidden_beside, remove_drafts
from foveate_core.files.exports.marks import is_ours
from foveate_core.files.exports.tables import is_saved_as
from foveate_core.files.labels.turning import with_turn
from foveate_core.files.locks import in_turn
from foveate_core.files.names import bare, distinct, file_safe
from foveate_core.jobs.outputs import LEGEND, legend_rows, parts_of, write_legend, write_outputs
from foveate_core.jobs.results import labels_of, result_of
from foveate_core.models.segmenter import Segmenter
from foveate_core.project.classes import Class
from foveate_core.project.outputs import Output
from foveate_core.project.project import Project
from foveate_core.project.sets import LabelledImage
from foveate_core.viewing.overlay import Display
from foveate_core.work import Work


class _Names:
    """Of the files that an export writes."""

    def __init__(self, project: Project, are_labels: bool, folder: Path) -> None:
        self._word, self._folder = "labels" if are_labels else "segmentation", folder
        self.legend = folder / f"{self._word}_legend.csv"
        images = project.images.values()
        self._inputs = {Path(path).resolve() for each in images for path in each.source.paths}
        parts = (bare(each.stored.name).split("/") for each in images)
        stems = ["/".join(file_safe(part, 180) for part in each) for each in parts]
        self._stems = dict(zip(project.images, distinct(stems), strict=True))

    def path(self, image: LabelledImage, output: Output, part: str) -> Path:
        kind = {Output.PROBABILITIES: "probabilities", Output.OVERLAYS: f"{self._word}_overlay"}
        kind[Output.IDS] = f"{self._word}_ids"
        words = filter(None, (self._stems[image.key], part, kind.get(output, self._word)))
        return self._folder / ("_".join(words) + output.suffix)

    def paths(
        self, images: Sequence[LabelledImage], outputs: Collection[Output], classes: Sequence[Class]
    ) -> list[Path]:
        return [
            self.path(each, output, part)
            for each in images
            for output in sorted(outputs)
            for part in parts_of(output, each.image, classes)
        ]

    def place(self, image: LabelledImage, output: Output, part: str) -> Path:
        if (path := self.path(image, output, part)).resolve() in self._inputs:
            raise FoveateError(f'"{path}" is one of the project\'s images. Choose another folder.')
        return path


def replaced_by_export(
    project: Project,
    images: Sequence[LabelledImage],
    are_labels: bool,
    outputs: Collection[Output],
    folder: Path,
) -> list[Path]:
    """Earlier exports in its way, and their legend if it names other classes."""
    names = _Names(project, are_labels, folder)
    classes = project.model.card.classes if project.model and not are_labels else project.classes
    is_other = names.legend.exists() and not is_saved_as(
        names.legend, [LEGEND, *legend_rows(classes)]
    )
    return [*filter(is_ours, names.paths(images, outputs, classes)), *[names.legend] * is_other]


def export_images(
    project: Project,
    images: Sequence[LabelledImage],
    are_labels: bool,
    outputs: Collection[Output],
    folder: Path,
    view: Display,
    work: Work,
) -> list[str]:
    """A project's images into one folder: their labels, or else the model's segmentations.

    Returns why any failed. Each fails alone.
    """
    names, failures = _Names(project, are_labels, folder), []
    segmenter = None if are_labels or project.model is None else Segmenter(project.model)
    classes = segmenter.card.classes if segmenter else project.classes

    def export(each: LabelledImage, own: Work) -> None:
        each = with_turn(each)
        spill = folder if Output.PROBABILITIES in outputs else None
        try:
            if segmenter:
                rules, edits = project.rules_for(project.model), project.edits_of(each)
                result = result_of(segmenter, each.image, rules, edits, own.part(0, 0.8), spill)
            else:
                result = labels_of(each, classes)
            write_outputs(result, outputs, partial(names.place, each), view, own.part(0.8, 1))
        except FoveateError as error:
            failures.append(str(error))

    with in_turn(hidden_beside(names.legend, "lock"), work):
        remove_drafts(names.legend, *names.paths(images, outputs, classes))
        write_legend(names.legend, classes)
        list(work.spread(export, images))
    return failures
