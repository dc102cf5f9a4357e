"""Exporting a project's own images into one folder."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from pathlib import Path

from foveate_core.errors import FoveateError
from foveate_core.files.atomic import hidden_beside, remove_drafts
from foveate_core.files.exports.marks import is_ours
from foveate_core.files.exports.tables import is_saved_as, is_table
from foveate_core.files.labels.turning import with_turn
from foveate_core.files.locks import in_turn
from foveate_core.files.names import bare, distinct, file_safe
from foveate_core.jobs.outputs import LEGEND, legend_rows, parts_of, write_legend, write_outputs
from foveate_core.jobs.results import labels_of, result_of
from foveate_core.jobs.track_tables import PLACES, TRACKS, write_object_table, write_track_table
from foveate_core.models.prediction import Prediction
from foveate_core.models.segmenter import Segmenter
from foveate_core.pixels.frames import Frame
from foveate_core.project.outputs import Output
from foveate_core.project.project import Project
from foveate_core.project.rules import Rules
from foveate_core.project.sets import FrameKey, LabelledImage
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
        if output is Output.CTC:
            return self._folder / f"{self._stems[image.key]}_RES" / part
        kind = {Output.PROBABILITIES: "probabilities", Output.OVERLAYS: f"{self._word}_overlay"}
        kind[Output.IDS] = f"{self._word}_ids"
        words = filter(None, (self._stems[image.key], part, kind.get(output, self._word)))
        return self._folder / ("_".join(words) + output.suffix)

    def paths(
        self, images: Sequence[LabelledImage], outputs: Collection[Output], rules: Rules
    ) -> list[Path]:
        return [
            self.path(each, output, part)
            for each in images
            for output in sorted(outputs)
            for part in parts_of(output, each.image, rules)
        ]

    def tables(self, image: LabelledImage) -> list[Path]:
        """Of a movie's tracks, and of its objects."""
        return [
            self._folder / f"{self._stems[image.key]}_{each}.csv" for each in ("tracks", "objects")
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
    rules = _rules(project, are_labels)
    is_other = names.legend.exists() and not is_saved_as(
        names.legend, [LEGEND, *legend_rows(rules.classes)]
    )
    tables = (
        path
        for each in images
        for path, columns in zip(names.tables(each), (TRACKS, PLACES), strict=True)
        if rules.follows(each.image) and is_table(path, columns)
    )
    files = filter(is_ours, names.paths(images, outputs, rules))
    return [*files, *tables, *[names.legend] * is_other]


def _rules(project: Project, are_labels: bool) -> Rules:
    """Labels are written as they stand."""
    is_predicted = project.model and not are_labels
    return project.rules_for(project.model) if is_predicted else Rules(project.classes)


def export_images(
    project: Project,
    images: Sequence[LabelledImage],
    are_labels: bool,
    outputs: Collection[Output],
    folder: Path,
    view: Display,
    work: Work,
    known: Mapping[FrameKey, Prediction] | None = None,
) -> list[str]:
    """A project's images into one folder: their labels, or else the model's segmentations.

    Returns why any failed. Each fails alone. `known` has what the model has already made of some
    frames, with their confidence and glimpses.
    """
    names, failures = _Names(project, are_labels, folder), []
    segmenter = None if are_labels or project.model is None else Segmenter(project.model)
    rules = _rules(project, are_labels)

    def export(each: LabelledImage, own: Work) -> None:
        each = with_turn(each)
        spill = folder if Output.PROBABILITIES in outputs else None

        def recall(frame: Frame, predict: Callable[[bool], Prediction]) -> Prediction:
            return (known or {}).get(each.key_of(frame)) or predict(bool(rules.sorters))

        try:
            if segmenter:
                edits, part = project.edits_of(each), own.part(0, 0.8)
                result = result_of(
                    segmenter,
                    each.image,
                    rules,
                    edits,
                    part,
                    spill,
                    fates=each.fates,
                    recall=recall,
                )
            else:
                result = labels_of(each, rules.classes)
            write_outputs(result, outputs, partial(names.place, each), view, own.part(0.8, 1))
            if result.tracks:
                write_track_table(names.tables(each)[0], result.tracks)
                write_object_table(names.tables(each)[1], result.tracks, own.quiet())
        except FoveateError as error:
            failures.append(str(error))

    with in_turn(hidden_beside(names.legend, "lock"), work):
        remove_drafts(names.legend, *names.paths(images, outputs, rules))
        write_legend(names.legend, rules.classes)
        list(work.spread(export, images))
    return failures
