"""Writing a result in the forms that the user asks for."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from functools import lru_cache
from pathlib import Path

from foveate_core.analysis.outlines import trace
from foveate_core.analysis.result import ids_in
from foveate_core.files.exports.outlines import Outline, write_geojson, write_rois
from foveate_core.files.exports.pngs import write_class_png, write_picture
from foveate_core.files.exports.tables import Table
from foveate_core.files.exports.tiffs import (
    write_classes,
    write_ids,
    write_mask,
    write_probabilities,
)
from foveate_core.files.names import distinct, file_safe, plane_ending
from foveate_core.jobs.results import Result
from foveate_core.pixels.images import Image
from foveate_core.pixels.objects import Objects
from foveate_core.project.classes import Class
from foveate_core.project.outputs import Output
from foveate_core.viewing.overlay import Display, Overlay, Picture, figure_of
from foveate_core.work import Work

LEGEND = ("value", "class", "colour")
Place = Callable[[Output, str], Path]  # also given the name of a mask's class, or of a plane


def write_outputs(
    result: Result,
    outputs: Collection[Output],
    place: Place,
    view: Display,
    work: Work,
) -> list[Path]:
    image, rules, model = result.image, result.rules, result.model
    values, classes = result.classes, rules.classes

    def outlines() -> Iterator[Outline]:
        for plane, analysis in enumerate(result.planes):
            for kind, objects in analysis.outlined(rules.outlined):
                work.check()
                yield from (Outline(plane, kind, n, own) for n, own in enumerate(trace(objects), 1))
                if result.strokes and kind.value in result.strokes[plane]:
                    pieces = trace(Objects.of(result.strokes[plane][kind.value]))
                    for n, own in enumerate(pieces, objects.count + 1):
                        yield Outline(plane, kind, n, own, is_stroke=True)

    def ids(path: Path, _: int) -> None:
        listed = lru_cache(1)(lambda plane: result.planes[plane].listed())
        most = max(each.next_id for each in result.planes) - 1
        write_ids(path, lambda plane, box: ids_in(listed(plane), box), most, image, work, model)

    def overlay(path: Path, plane: int) -> None:
        own, measurer = result.planes[plane], result.planes[plane].measurer(work.quiet())
        sorted_ = (each.value for each in rules.counted if measurer.is_sorted(each.value))
        kinds = {value: measurer.kinds(value) for value in sorted_}
        tints = Overlay.of(values, plane, rules, own.separated, kinds, view)
        tints = tints.with_regions(own.edits.regions, plane, rules)
        picture = Picture.of(image, plane, view, work.quiet())
        write_picture(path, figure_of(image, picture, tints, work.quiet()))

    writers: dict[Output, Callable[[Path, int], None]] = {  # also given the part's number
        Output.LABELS: lambda path, _: write_classes(path, values, image, classes, work, model),
        Output.PNG: lambda path, plane: write_class_png(path, values, plane, classes, model),
        Output.IDS: ids,
        Output.MASKS: lambda path, k: write_mask(path, values, image, classes[k], work, model),
        Output.PROBABILITIES: lambda path, _: write_probabilities(
            path, result.probabilities, image, classes, work, model
        ),
        Output.OVERLAYS: overlay,
        Output.ROIS: lambda path, _: write_rois(path, outlines(), image),
        Output.GEOJSON: lambda path, _: write_geojson(path, outlines(), image),
    }
    files = {
        place(output, part): (writers[output], number)
        for output in Output
        if output in outputs
        for number, part in enumerate(parts_of(output, image, classes))
    }
    for done, (path, (write, number)) in enumerate(files.items()):
        work.report(done / len(files))
        write(path, number)
    return list(files)


def parts_of(output: Output, image: Image, classes: Sequence[Class]) -> list[str]:
    """What tells an image's files of one form apart."""
    if output is Output.MASKS:
        return distinct([file_safe(each.name) for each in classes])
    if output in (Output.PNG, Output.OVERLAYS):
        return [plane_ending(image, plane) for plane in range(image.planes)]
    return [""]


def write_legend(path: Path, classes: Sequence[Class]) -> None:
    with closing(Table(path, LEGEND)) as table:
        table.add(legend_rows(classes))
        table.save()


def legend_rows(classes: Sequence[Class]) -> list[tuple[int, str, str]]:
    return [(0, "no class", "#000000"), *((c.value, c.name, c.colour) for c in classes)]
