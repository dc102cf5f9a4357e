"""The folders of images and labels that a command is given."""

import sys
from argparse import Namespace
from collections.abc import Container, Iterable
from pathlib import Path, PurePath

from foveate_core.errors import FoveateError
from foveate_core.files.channel_sets import FileGroup, grouped
from foveate_core.files.finding import expand
from foveate_core.files.labels.forms import by_form, pair_forms
from foveate_core.files.labels.masks import Meaning
from foveate_core.files.labels.meanings import MaskSet
from foveate_core.files.labels.pairing import named_like_masks
from foveate_core.files.labels.reading import LABEL_FILES, NO_IMAGES
from foveate_core.files.names import bare
from foveate_core.jobs.import_labels import LabelImport, Targets
from foveate_core.jobs.load import load_images
from foveate_core.project.classes import MAX_CLASSES
from foveate_core.project.project import Project
from foveate_core.work import Work


def read_folders(options: Namespace, project: Project, notes: list[str], work: Work) -> LabelImport:
    image_files, label_files = _files(options.images, options.labels)
    groups, forms = grouped(image_files, project.reading.joined), by_form(label_files)

    def paired(names: list[PurePath]) -> tuple[dict[int, dict[str, Path]], list[Path]]:
        return pair_forms(names, forms, lambda paths: [label_files[path] for path in paths])

    likely = _likely(groups, paired([group.name for group in groups])[0], label_files)
    loaded = load_images(likely, project, work.part(0, 0.6))
    if loaded.failures:
        raise FoveateError("\n".join(loaded.failures))
    files, strays = paired([PurePath(f"{bare(each.stored.name)}.tif") for each in loaded.images])
    pairs = [(loaded.images[k], own) for k, own in files.items()]
    if not pairs:
        raise FoveateError(
            f'No label file in "{options.labels}" is named like an image in "{options.images}". '
            "Give each label file the name of its image, such as cell1.png for cell1.tif."
        )
    if (left := len(groups) - len({image.source.paths for image, _ in pairs})) > 0:
        notes.append(f"{left} of {len(groups)} images have no label file, and are left out.")
    for path in strays:
        print(f'No image is named like "{path}", so it is left out.', file=sys.stderr)
    found = LabelImport.read(pairs, work.part(0.6, 1))
    if found.problems:
        raise FoveateError("\n".join(found.problems))
    return found


def chosen_targets(
    found: LabelImport, project: Project, options: Namespace, notes: list[str]
) -> Targets:
    """What the values become. It is noted, for the user to see."""
    masks, has_list = found.masks, bool(getattr(options, "classes", True))  # or the project's
    by_value = all(mask.is_ours for mask in masks.masks) and (has_list or bool(options.zero))
    targets = found.proposal(project, _meaning(masks, options, has_list), by_value)
    for target in sorted(set(targets.values()), key=lambda each: each.value if each else 0):
        values = masks.describe([value for value in targets if targets[value] == target])
        becomes = f'class {target.value}, "{target.name}"' if target else "no class"
        notes.append(f"Label {values}: {becomes}")
    notes += filter(None, [masks.mending])
    return targets


def _likely(
    groups: list[FileGroup], paired: Container[int], labels: Iterable[Path]
) -> list[FileGroup]:
    """The files that have labels, for themselves or for a scene, so that no other is read."""
    scenes = {path.name.split(" #")[0].casefold() for path in labels if " #" in path.name}
    return [g for k, g in enumerate(groups) if k in paired or g.name.stem.casefold() in scenes]


def _files(images: Path, labels: Path) -> tuple[dict[Path, Path], dict[Path, Path]]:
    for folder in (images, labels):
        if not folder.exists():
            raise FoveateError(f'"{folder}" does not exist. Check its name and place.')
    image_files, label_files = expand([images]), expand([labels], LABEL_FILES)

    def outside(files: dict[Path, Path], folder: Path) -> dict[Path, Path]:
        return {p: name for p, name in files.items() if folder.resolve() not in p.resolve().parents}

    # One folder may lie inside the other, or hold both.
    if images.resolve() in labels.resolve().parents:
        image_files = outside(image_files, labels)
    if labels.resolve() in images.resolve().parents:
        label_files = outside(label_files, images)
    if images.resolve() == labels.resolve():
        masks = named_like_masks(label_files)
        label_files = {
            p: name
            for p, name in label_files.items()
            if p in masks or p.suffix.lower() in NO_IMAGES
        }
        image_files = {p: name for p, name in image_files.items() if p not in label_files}
    return image_files, label_files


def _meaning(masks: MaskSet, options: Namespace, has_list: bool) -> Meaning:
    if options.cell_ids:
        return Meaning.CELL_IDS
    if meaning := Meaning(options.zero) if options.zero else masks.evident_meaning():
        return meaning
    if masks.values[0] != 0 and len(masks.values) <= MAX_CLASSES and has_list:
        return Meaning.UNLABELLED  # named classes are no cells, and there is no 0 to ask about
    if masks.legend:
        raise FoveateError(
            f'The labels in "{options.labels}" do not cover their images. Add --zero unlabelled if '
            "the rest was left unpainted, or --zero background if it is a class."
        )
    raise FoveateError(
        f'The labels in "{options.labels}" have {len(masks.values)} values, and can be read in '
        "several ways. Add --zero unlabelled if 0 was left unpainted, --zero background if 0 is "
        "a class, or --cell-ids if each value is one cell."
    )


def new_classes(targets: Targets, project: Project) -> str:
    """In words; empty if the project has them all."""
    new = sorted(
        {c for c in targets.values() if c and c not in project.classes}, key=lambda c: c.value
    )
    return " and ".join(
        f"a class {c.value}" if c.is_unnamed else f'the class "{c.name}"' for c in new[-3:]
    )
