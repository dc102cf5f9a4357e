"""Writing a result in the forms that the user asks for."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from foveate_core.errors import FoveateError
from foveate_core.files.exports.outlines import Outline, write_geojson, write_rois
from foveate_core.files.exports.pngs import write_class_png, write_picture
from foveate_core.files.exports.tables import Table
from foveate_core.files.exports.tiffs import write_classes, write_mask, write_probabilities
from foveate_core.files.names import bare, distinct, file_safe, plane_ending
from foveate_core.jobs.results import Result, result_of
from foveate_core.jobs.segment import Segmenter
from foveate_core.measure.outlines import trace
from foveate_core.project.classes import Class
from foveate_core.project.outputs import Output
from foveate_core.project.project import Project
from foveate_core.project.sets import LabelledImage
from foveate_core.viewing.looks import Look
from foveate_core.viewing.overlay import LARGEST, captioned, overlaid, picture
from foveate_core.work import Work

LEGEND = ("value", "class", "colour")
Place = Callable[[Output, str], Path]  # also given the name of a mask's class, or of a plane


def write_outputs(
    result: Result,
    outputs: Collection[Output],
    place: Place,
    looks: Sequence[Look],
    unlisted: Collection[int],
    work: Work,
) -> list[Path]:
    image, values, classes = result.image, result.values, result.classes
    planes = {plane_ending(image, plane): plane for plane in range(image.planes)}
    names = distinct([file_safe(each.name) for each in classes])

    def outlines() -> Iterator[Outline]:
        for plane in range(image.planes):
            for kind, objects in result.objects(plane, unlisted).items():
                work.check()
                yield from (Outline(plane, kind, n, own) for n, own in enumerate(trace(objects), 1))

    def overlay(path: Path, plane: int) -> None:
        colours = picture(image, plane, LARGEST, looks, work.quiet())
        write_picture(path, captioned(overlaid(colours, values, plane, classes), image, classes))

    writers: dict[Output, dict[str, Callable[[Path], None]]] = {
        Output.LABELS: {"": lambda path: write_classes(path, values, image, classes, work)},
        Output.PNG: {
            name: partial(write_class_png, values=values, plane=plane, classes=classes)
            for name, plane in planes.items()
        },
        Output.MASKS: {
            name: partial(write_mask, values=values, image=image, chosen=each, work=work)
            for name, each in zip(names, classes, strict=True)
        },
        Output.PROBABILITIES: {
            "": lambda path: write_probabilities(path, result.probabilities, image, classes, work)
        },
        Output.OVERLAYS: {name: partial(overlay, plane=plane) for name, plane in planes.items()},
        Output.ROIS: {"": lambda path: write_rois(path, outlines(), image)},
        Output.GEOJSON: {"": lambda path: write_geojson(path, outlines(), image)},
    }
    files = {
        place(o, part): write for o in Output if o in outputs for part, write in writers[o].items()
    }
    for done, (path, write) in enumerate(files.items()):
        work.report(done / len(files))
        write(path)
    return list(files)


def write_legend(path: Path, classes: Sequence[Class]) -> None:
    with closing(Table(path, LEGEND)) as table:
        table.add([(0, "no class", "#000000"), *((c.value, c.name, c.colour) for c in classes)])
        table.save()


def export_images(
    project: Project,
    images: Sequence[LabelledImage],
    are_labels: bool,
    outputs: Collection[Output],
    folder: Path,
    looks: Sequence[Look],
    work: Work,
) -> list[str]:
    """A project's images into one folder: their labels, or else the model's segmentations.

    Returns why any failed. Each fails alone.
    """
    word, failures = "labels" if are_labels else "segmentation", []
    segmenter = None if are_labels or project.model is None else Segmenter(project.model)
    classes = segmenter.card.classes if segmenter else project.classes
    unlisted = () if are_labels else project.measuring.unlisted
    write_legend(folder / f"{word}_legend.csv", classes)
    inputs = {
        Path(path).resolve() for each in project.images.values() for path in each.source.paths
    }
    parts = (bare(each.stored.name).split("/") for each in project.images.values())
    stems = ["/".join(file_safe(part, 180) for part in each) for each in parts]
    names = dict(zip(project.images, distinct(stems), strict=True))

    def place(name: str, output: Output, part: str) -> Path:
        kind = {Output.PROBABILITIES: "probabilities", Output.OVERLAYS: f"{word}_overlay"}
        words = filter(None, (name, part, kind.get(output, word)))
        path = folder / ("_".join(words) + output.suffix)
        if path.resolve() in inputs:
            raise FoveateError(f'"{path}" is one of the project\'s images. Choose another folder.')
        return path

    def export(each: LabelledImage, own: Work) -> None:
        spill = folder if Output.PROBABILITIES in outputs else None
        try:
            result = Result(each.image, each.labels, classes)
            if segmenter:
                result = result_of(
                    segmenter, each.image, project.cleanup, each.left_out, own.part(0, 0.8), spill
                )
            write_outputs(
                result, outputs, partial(place, names[each.key]), looks, unlisted, own.part(0.8, 1)
            )
        except FoveateError as error:
            failures.append(str(error))

    list(work.spread(export, images))
    return failures
