"""Files of regions that go with a batch's inputs, for images that the project does not hold."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from foveate_core.errors import FoveateError
from foveate_core.files.finding import expand
from foveate_core.files.labels.forms import by_form, pair_forms
from foveate_core.files.labels.reading import LABEL_FILES
from foveate_core.jobs.batch.plan import Input
from foveate_core.jobs.batch.twins import Subject
from foveate_core.jobs.import_marks import Regions, with_region_names
from foveate_core.jobs.load import open_group
from foveate_core.pixels.images import Image
from foveate_core.project.counting import Tag
from foveate_core.project.project import Project
from foveate_core.project.sets import LabelledImage, Source
from foveate_core.work import Work


def with_region_files(
    project: Project, inputs: Sequence[Input], folder: Path, work: Work
) -> tuple[Project, list[Input]]:
    """Each input with the files that are named like it, and the project with their regions' names.
    A file that cannot be read fails with its image, when the batch comes to it."""
    files = expand([folder], LABEL_FILES)
    if masks := next((each for each in inputs if each.files.paths[0] in files), None):
        raise FoveateError(
            f'"{masks.name}" is among both the images and the regions. Keep regions in a folder '
            "of their own, outside that of the images."
        )
    names = [each.files.name for each in inputs]
    found, _ = pair_forms(names, by_form(files), lambda paths: [files[path] for path in paths])
    if not found:
        raise FoveateError(
            f'No file in "{folder}" is named like an image. Give each file of regions the name '
            "of its image, such as slide1.geojson for slide1.tif."
        )
    inputs = [replace(own, regions=tuple(found.get(k, {}).items())) for k, own in enumerate(inputs)]

    def named(each: Input) -> list[Tag]:
        with suppress(FoveateError):
            stored = open_group(each.files)[0]
            return list(_read(each, project.reading.corrected(stored), work).legend.values())
        return []

    regions = work.map(named, [each for each in inputs if each.regions])
    return with_region_names(project, [each for own in regions for each in own]), inputs


def with_its_regions(
    subject: Subject, each: Input, scenes: int, regions: Sequence[Tag], work: Work
) -> Subject:
    if not each.regions:
        return subject
    if scenes > 1:
        raise FoveateError(
            f'"{each.name}" holds {scenes} images, so "{each.regions[0][1]}" cannot say which its '
            "regions are for. Add them to the project, and give them their regions there."
        )
    return subject._replace(edits=_read(each, subject.image, work).over(subject.edits, regions))


def _read(each: Input, image: Image, work: Work) -> Regions:
    return Regions.read(dict(each.regions), LabelledImage.of(image, Source()), work)
