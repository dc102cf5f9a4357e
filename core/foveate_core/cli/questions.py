"""A project with the kinds, parents, rings and regions that the command line asks for."""

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from foveate_core.analysis.result import columns_of
from foveate_core.cli.rules import class_named
from foveate_core.errors import FoveateError
from foveate_core.files.finding import expand
from foveate_core.files.labels.class_list import read_class_names
from foveate_core.files.labels.reading import LABEL_FILES
from foveate_core.jobs.import_labels import Pairs, pair_with_images
from foveate_core.jobs.import_marks import read_regions, with_examples, with_regions
from foveate_core.pixels.images import Image
from foveate_core.project import tags
from foveate_core.project.classes import Class
from foveate_core.project.counting import Threshold
from foveate_core.project.project import Project
from foveate_core.work import Work


def with_questions(project: Project, options: Namespace) -> Project:
    """Whatever is not asked for stays as the project has it."""

    def changed(name: str, **choices: object) -> Project:
        own = project.measuring.of(_counted(project, name).value)
        return project.with_counting(replace(own, **choices))  # type: ignore[arg-type]

    for name in options.no_parent or ():
        project = changed(name, parent=0)
    for name, parent in options.parent:
        project = changed(name, parent=_counted(project, parent).value)
    for name, ring in options.ring:
        project = changed(name, ring=ring if ring.width else None)
    for name in options.no_threshold or ():
        project = changed(name, threshold=None)
    for name, threshold, kinds in options.threshold or ():
        of = _counted(project, name)
        project = _with_threshold(project, of, threshold, kinds, options.command == "train")
    return project


def require_columns(project: Project, options: Namespace, image: Image) -> None:
    """A mistyped column must not cost a night's work."""
    for name, threshold, _ in options.threshold or ():
        of = _counted(project, name)
        if threshold.column not in (known := columns_of(image, project.rules_for(None), of.value)):
            raise FoveateError(
                f'The objects of "{of.name}" in "{image.name}" have no column '
                f'"{threshold.column}". Choose from {", ".join(known)}.'
            )


def with_kind_files(project: Project, options: Namespace, notes: list[str], work: Work) -> Project:
    counted = [each for each in project.classes if each.is_counted]
    if not options.kinds_of and len(counted) != 1:
        raise FoveateError(
            "Several classes are counted. Say whose kinds these are with --kinds-of CLASS."
            if counted
            else "Only counted objects have kinds. Add --count CLASS."
        )
    of = _counted(project, options.kinds_of) if options.kinds_of else counted[0]
    names = read_class_names(options.kind_names, "kinds") if options.kind_names else []
    pairs = _pairs(project, options.kinds)
    project = with_examples(project, pairs, of.value, names, work)
    kinds = ", ".join(each.name for each in project.measuring.of(of.value).kinds)
    notes.append(f'Kinds of "{of.name}", from {len(pairs):,} images: {kinds}')
    return project


def with_region_files(project: Project, folder: Path, notes: list[str], work: Work) -> Project:
    found = read_regions(_pairs(project, folder), work)
    names = dict.fromkeys(each.name for own in found.values() for each in own.legend.values())
    notes.append(f"Regions, from {len(found):,} images: {', '.join(names) or 'none'}")
    return with_regions(project, found)


def kinds_in_words(project: Project) -> list[str]:
    """What the current model has learned."""
    rules, lines = project.rules_for(project.model), []
    for each in (each for each in rules.counted if rules.counting(each.value).is_learned):
        if sorter := rules.sorter(each.value):
            lines.append(
                f'Learned the kinds of "{each.name}" from {sum(sorter.examples):,} examples.'
            )
        else:
            lines.append(f'The kinds of "{each.name}" stay blank: fewer than two have examples.')
    return lines


def _pairs(project: Project, folder: Path) -> Pairs:
    pairs, strays = pair_with_images(
        list(project.images.values()), list(expand([folder], LABEL_FILES))
    )
    if not pairs:
        raise FoveateError(
            f'No file in "{folder}" is named like an image of the project. Give each file the '
            "name of its image, such as cell1.png for cell1.tif."
        )
    for path in strays:
        print(f'No image is named like "{path}", so it is left out.', file=sys.stderr)
    return pairs


def _with_threshold(
    project: Project, of: Class, threshold: Threshold, names: tuple[str, ...], is_kept: bool
) -> Project:
    """Kinds of the same names keep their colours and examples."""
    project = project.with_counting(replace(project.measuring.of(of.value), threshold=None))
    for name in names:
        if not tags.named(project.measuring.of(of.value).kinds, name):
            project = tags.with_new_kind(project, of.value, name)
    own = project.measuring.of(of.value)
    kinds = tuple(filter(None, (tags.named(own.kinds, name) for name in names)))
    for each in (each for each in own.kinds if is_kept and each not in kinds):
        if any(i.examples and i.examples.counts[each.value] for i in project.images.values()):
            raise FoveateError(
                f'The kind "{each.name}" has examples, which would be lost. Name it in '
                "--threshold too, or give that option to segment."
            )
    return project.with_counting(replace(own, kinds=kinds, threshold=threshold))


def _counted(project: Project, name: str) -> Class:
    if not (found := class_named(project, name)).is_counted:
        raise FoveateError(f'"{found.name}" is not counted. Add it to --count.')
    return found
