"""foveate train"""

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from foveate_core.cli.progress import shown
from foveate_core.errors import FoveateError
from foveate_core.files.atomic import require_writable
from foveate_core.files.class_list import read_class_names
from foveate_core.files.images import expand
from foveate_core.files.masks import MaskSet, Meaning
from foveate_core.files.pairing import has_affix, pair_by_name
from foveate_core.files.project_file import open_project, save_project, stamp
from foveate_core.jobs.import_labels import LabelImport
from foveate_core.jobs.load import load_images
from foveate_core.jobs.train import train
from foveate_core.project.classes import MAX_CLASSES
from foveate_core.project.images import ImageSet, Role
from foveate_core.project.project import Project, unused_name
from foveate_core.project.settings import PUBLISHED_NTREE, PUBLISHED_SCMMO, Method, Settings
from foveate_core.work import Work


def run(options: Namespace) -> int:
    path: Path = options.project
    before = stamp(path)
    require_writable(path.parent, may_create=False)
    with shown("Reading", options.threads) as work:
        is_new = before is None and options.images is not None
        project = Project() if is_new else open_project(path, work.quiet())
        project = replace(project, settings=_settings(project.settings, options))
        if options.classes:
            project = _with_names(project, options.classes)
        notes: list[str] = []
        if options.images:
            project = _with_folders(project, options, notes, work)
    print(*notes, sep="\n", end="\n" * bool(notes))
    with shown("Training", options.threads) as work:
        model = train(project, work)
        save_project(project.with_model(model), path, before, work.quiet())
    count = len(project.training_images)
    print(f'Trained "{model.card.name}" on {count} image{"s" * (count > 1)}, and saved "{path}".')
    return 0


def _settings(settings: Settings, options: Namespace) -> Settings:
    if options.published:
        settings = replace(settings, ntree=PUBLISHED_NTREE, scmmo=PUBLISHED_SCMMO)
    if options.window:
        settings = replace(settings, scmmo=replace(settings.scmmo, window=options.window))
    given = {name: getattr(options, name) for name in ("seed", "exposure_varies")}
    given["method"] = options.model and Method(options.model)
    settings = replace(settings, **{name: v for name, v in given.items() if v is not None})
    if options.window and settings.method in (Method.NTREE, Method.PCM):
        print(
            f"{settings.method.label} has no window, so --window does not apply.", file=sys.stderr
        )
    return settings


def _with_names(project: Project, path: Path) -> Project:
    for value, name in enumerate(read_class_names(path), 1):
        old = project.class_of(value)
        if old and old.name not in (name, f"Class {value}"):
            raise FoveateError(
                f'"{path}" calls class {value} "{name}", but the project calls it "{old.name}". '
                "Use the project's names and order, or start a new project."
            )
        try:
            project = (
                project.with_class(replace(old, name=name))
                if old
                else project.with_new_class(name, value)
            )
        except FoveateError as error:
            raise FoveateError(f'In "{path}": {error}') from error
    return project


def _with_folders(project: Project, options: Namespace, notes: list[str], work: Work) -> Project:
    paths = _paired_files(options.images, options.labels, notes)
    root = options.images if options.images.is_dir() else options.images.parent
    names = {path: path.relative_to(root) for path in paths}
    images, failures = load_images(names, project, work.part(0, 0.5))
    if failures:
        raise FoveateError("\n".join(failures))
    found = LabelImport.read(list(zip(images, paths.values(), strict=True)), work.part(0.5, 0.8))
    classes = found.masks.classes(_meaning(found.masks, options))
    unnamed = [value for value in classes.values() if value and project.class_of(value) is None]
    if unnamed and options.classes:
        raise FoveateError(
            f'The labels in "{options.labels}" have a class {max(unnamed)}, which '
            f'"{options.classes}" does not name. Add its name, or check --zero.'
        )
    fresh = ImageSet(unused_name("Training", (each.name for each in project.sets)))
    target = next((each for each in project.sets if each.role is Role.TRAINING), fresh)
    project = project.with_images(target, [i for i in images if i.key not in project.images])
    project, conflicts = found.into(project, classes, options.replace_labels, work.part(0.8, 1))
    notes += _mapping(classes, found.masks, project)
    if conflicts:
        notes.append(f"{conflicts:,} pixels keep the project's labels; see --replace-labels.")
    return project


def _paired_files(images: Path, labels: Path, notes: list[str]) -> dict[Path, Path]:
    for folder in (images, labels):
        if not folder.exists():
            raise FoveateError(f'"{folder}" does not exist. Check its name and place.')
    image_files, label_files = expand([images]), expand([labels])
    # One folder may lie inside the other, or hold both.
    if images.resolve() in labels.resolve().parents:
        image_files = {
            p: name
            for p, name in image_files.items()
            if labels.resolve() not in p.resolve().parents
        }
    if labels.resolve() in images.resolve().parents:
        label_files = {
            p: name
            for p, name in label_files.items()
            if images.resolve() not in p.resolve().parents
        }
    if images.resolve() == labels.resolve():
        label_files = {p: name for p, name in label_files.items() if has_affix(name)}
        image_files = {p: name for p, name in image_files.items() if p not in label_files}
    indices = pair_by_name(list(image_files.values()), list(label_files.values()))
    image_paths, label_paths = list(image_files), list(label_files)
    pairs = {image_paths[k]: label_paths[indices[k]] for k in sorted(indices)}
    if not pairs:
        raise FoveateError(
            f'No label file in "{labels}" is named like an image in "{images}". '
            "Give each label file the name of its image, such as cell1.png for cell1.tif."
        )
    if left := len(image_paths) - len(pairs):
        notes.append(f"{left} of {len(image_paths)} images have no label file, and are left out.")
    for path in sorted(set(label_paths) - set(pairs.values())):
        print(f'No image is named like "{path}", so it is left out.', file=sys.stderr)
    return pairs


def _meaning(masks: MaskSet, options: Namespace) -> Meaning:
    if options.cell_ids:
        return Meaning.CELL_IDS
    if meaning := Meaning(options.zero) if options.zero else masks.evident_meaning():
        return meaning
    if masks.values[0] != 0 and len(masks.values) <= MAX_CLASSES and options.classes:
        return Meaning.UNLABELLED  # named classes are no cells, and there is no 0 to ask about
    raise FoveateError(
        f'The labels in "{options.labels}" have {len(masks.values)} values, and can be read in '
        "several ways. Add --zero unlabelled if 0 was left unpainted, --zero background if 0 is "
        "a class, or --cell-ids if each value is one cell."
    )


def _mapping(classes: dict[int, int], masks: MaskSet, project: Project) -> list[str]:
    lines = []
    for target in sorted(set(classes.values())):
        values = masks.describe([value for value in classes if classes[value] == target])
        found = project.class_of(target)
        lines.append(
            f"Label {values}: " + (f'class {target}, "{found.name}"' if found else "no class")
        )
    return lines
