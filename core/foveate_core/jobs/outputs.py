"""Writing a result in the forms that the user asks for."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from functools import lru_cache
from pathlib import Path

import numpy as np

from foveate_core.analysis.outlines import Polygon, trace
from foveate_core.analysis.result import Analysis, ids_in
from foveate_core.analysis.tracking.stretches import Stretches
from foveate_core.files.exports.challenge import challenge_names, write_track_list, write_track_mask
from foveate_core.files.exports.outlines import Outline, write_geojson, write_rois
from foveate_core.files.exports.pngs import write_class_png, write_overlay
from foveate_core.files.exports.tables import Table
from foveate_core.files.exports.tiffs import (
    write_classes,
    write_ids,
    write_mask,
    write_probabilities,
)
from foveate_core.files.exports.zarrs import write_zarr
from foveate_core.files.names import distinct, file_safe, plane_ending
from foveate_core.jobs.results import Result
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import Image
from foveate_core.pixels.objects import Objects
from foveate_core.pixels.runs import Runs
from foveate_core.project.classes import Class
from foveate_core.project.outputs import Output
from foveate_core.project.rules import Rules
from foveate_core.viewing.overlay import Display, Overlay, Picture, figure_of
from foveate_core.work import Work

LEGEND = ("value", "class", "colour")
Place = Callable[[Output, str], Path]  # also given the name of a mask's class, a plane or a file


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
        for k, analysis in enumerate(result.frames):
            strokes = result.strokes[k] if result.strokes else {}
            for kind, objects in analysis.outlined(rules.outlined):
                painted = Objects.of(strokes.get(kind.value) or Runs.joined())
                for z, plane in enumerate(analysis.frame.planes):
                    work.check()
                    for n, own in _traced(objects.in_slice(z)):
                        yield Outline(plane, kind, n + 1, own, is_section=analysis.frame.slices > 1)
                    for n, own in _traced(painted.in_slice(z)):
                        yield Outline(plane, kind, objects.count + n + 1, own, is_stroke=True)

    listed = lru_cache(1)(Analysis.listed)
    stretches = lru_cache(1)(Stretches.of)

    def ids_at(plane: int, box: Box) -> np.ndarray:
        return ids_in(listed(own := result.at(plane)), box, plane - own.frame.plane)

    def ids(path: Path, _: int) -> None:
        write_ids(path, ids_at, max(each.next_id for each in result.frames) - 1, image, work, model)

    def challenge(path: Path, part: int) -> None:
        assert result.tracks
        (labels, rows), t = stretches(result.tracks), part - 1
        if not part:
            return write_track_list(path, rows)
        own = np.append(0, labels[result.tracks.nodes_at(t)])
        return write_track_mask(
            path,
            lambda z, box: own[ids_at(t * image.slices + z, box)],
            len(rows),
            image,
            work,
            model,
        )

    @lru_cache(1)
    def kinds_in(analysis: Analysis) -> dict[int, np.ndarray]:
        measurer = analysis.measurer(work.quiet())
        sorted_ = (each.value for each in rules.counted if measurer.is_sorted(each.value))
        return {value: measurer.kinds(value) for value in sorted_}

    @lru_cache(1)
    def picture_of(first: int) -> Picture:
        return Picture.of(image, first, view, work.quiet())

    def overlay(path: Path, plane: int) -> None:
        own = result.at(plane)
        objects = {v: each.in_slice(plane - own.frame.plane) for v, each in own.separated.items()}
        tints = Overlay.of(values, plane, rules, objects, kinds_in(own), view)
        tints = tints.with_regions(own.edits.regions, plane, rules)
        picture = picture_of(own.frame.plane).at_plane(plane)
        write_overlay(path, figure_of(image, picture, tints, work.quiet()))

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
        Output.ZARR: lambda path, _: write_zarr(
            path, values, ids_at if rules.counted else None, image, classes, work, model
        ),
        Output.CTC: challenge,
    }
    files = {
        place(output, part): (writers[output], number)
        for output in Output
        if output in outputs
        for number, part in enumerate(parts_of(output, image, rules))
    }
    for done, (path, (write, number)) in enumerate(files.items()):
        work.report(done / len(files))
        write(path, number)
    return list(files)


def _traced(sections: Objects) -> Iterator[tuple[int, list[Polygon]]]:
    """With its number, each object that has pixels."""
    return zip(np.unique(sections.owners).tolist(), trace(sections), strict=True)


def parts_of(output: Output, image: Image, rules: Rules) -> list[str]:
    """What tells an image's files of one form apart."""
    if output is Output.MASKS:
        return distinct([file_safe(each.name) for each in rules.classes])
    if output is Output.CTC:
        return challenge_names(image) * rules.follows(image)
    if output in (Output.PNG, Output.OVERLAYS):
        return [plane_ending(image, plane) for plane in range(image.planes)]
    return [""]


def write_legend(path: Path, classes: Sequence[Class]) -> None:
    with closing(Table(path, LEGEND)) as table:
        table.add(legend_rows(classes))
        table.save()


def legend_rows(classes: Sequence[Class]) -> list[tuple[int, str, str]]:
    return [(0, "no class", "#000000"), *((c.value, c.name, c.colour) for c in classes)]
