"""Turning label files into a project's labels."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import takewhile
from pathlib import Path, PurePath, PureWindowsPath
from typing import NamedTuple

from foveate_core.errors import FoveateError
from foveate_core.files.labels.figures import UNCLASSIFIED
from foveate_core.files.labels.forms import by_form
from foveate_core.files.labels.masks import Mask, Meaning
from foveate_core.files.labels.meanings import MaskSet
from foveate_core.files.labels.parts import pair_with_parts
from foveate_core.files.labels.reading import read_labels
from foveate_core.files.names import bare, distinct, file_safe
from foveate_core.files.readers.axes import FEW_CHANNELS
from foveate_core.jobs.label_merging import Unused, filled, merged
from foveate_core.jobs.load import taken_in
from foveate_core.project.classes import MAX_CLASSES, NO_CLASS, Class, Use
from foveate_core.project.naming import unused_name
from foveate_core.project.project import Project
from foveate_core.project.reading import Correction, Likeness, Stacks
from foveate_core.project.sets import ImageSet, LabelledImage
from foveate_core.work import Work

Pairs = Sequence[tuple[LabelledImage, Mapping[str, Path]]]
Classes = dict[int, Class | None]  # what each value in the files becomes


class Targets(NamedTuple):
    classes: Classes  # each with the use that it is to have
    are_ids: bool = False  # each value is one object as well

    def with_uses(self, uses: Mapping[int, Use]) -> "Targets":
        """By class value."""
        distinct = filter(None, set(self.classes.values()))  # cell ids are many, and share a class
        new = {each: replace(each, use=uses.get(each.value, each.use)) for each in distinct}
        return self._replace(classes={n: each and new[each] for n, each in self.classes.items()})


@dataclass(frozen=True)
class LabelImport:
    """Masks that were read and fit their images. Nothing changes until they go `into` a project."""

    images: Sequence[LabelledImage]
    masks: MaskSet
    new_set: str = ""  # for images that come with their labels
    problems: Sequence[str] = ()  # why files were left out

    @classmethod
    def read(cls, pairs: Pairs, work: Work, shown: int | None = None) -> "LabelImport":
        """A bad file fails alone, unless all do."""

        def read(index: int) -> Mask | str:
            try:
                return read_labels(pairs[index][1], pairs[index][0], work, shown)
            except FoveateError as error:
                return str(error)

        results = list(work.map(read, range(len(pairs))))
        good = {
            pair[0]: own for pair, own in zip(pairs, results, strict=True) if isinstance(own, Mask)
        }
        return cls._of(good, "", [each for each in results if isinstance(each, str)])

    @classmethod
    def from_ilastik(cls, path: Path, work: Work) -> "LabelImport":
        from foveate_core.files.labels.ilastik import read_lanes

        good, problems = {}, []
        for lane in read_lanes(path, work):
            if isinstance(lane, str):
                problems.append(lane)
            else:
                image = taken_in(lane.image, lane.source, Project(), work.quiet())
                good[image.corrected(lane.correction)] = lane.mask
        return cls._of(good, path.stem, problems or [f'"{path}" has no images.'] * (not good))

    @classmethod
    def _of(cls, good: dict[LabelledImage, Mask], name: str, problems: list[str]) -> "LabelImport":
        if not good:
            raise FoveateError("\n".join(problems[:10]))
        return cls(list(good), MaskSet.of(list(good.values())), name, problems)

    def proposal(self, project: Project, meaning: Meaning, by_value: bool = False) -> Targets:
        """Named classes go to the project's class of that name, or else to a new one. Cell ids
        make their class counted."""
        targets = Targets(self._classes(project, meaning, by_value), meaning is Meaning.CELL_IDS)
        cells = [each for number, each in targets.classes.items() if number and each]
        return targets.with_uses({each.value: Use.COUNTED for each in cells if targets.are_ids})

    def preset(self, project: Project, targets: Targets) -> Targets:
        """With the project's uses, but for areas of which the files or a new name suggest more."""
        uses: dict[int, Use] = {}

        @cache  # cell ids are many, and share a class
        def usual(each: Class) -> Use:
            old = project.class_of(each.value)
            return (
                old if old and old.name == each.name else replace(each, use=Use.AREA).preset()
            ).use

        for number, each in ((n, each) for n, each in targets.classes.items() if each):
            use = usual(each)
            if use is Use.AREA and targets.are_ids:
                use = Use.COUNTED if number else Use.BACKGROUND
            elif use is Use.AREA and number in self.masks.cells:
                use = Use.COUNTED
            if uses.get(each.value, Use.AREA) is Use.AREA:
                uses[each.value] = use
        return targets.with_uses(uses)

    def _classes(self, project: Project, meaning: Meaning, by_value: bool) -> Classes:
        masks = self.masks
        if by_value or not masks.names_classes or meaning is Meaning.CELL_IDS:
            values, earlier = masks.classes(meaning), dict(project.numbering)
            is_plain = not masks.legend and meaning is not Meaning.CELL_IDS
            # Masks that lack a class must not have the others close the gap.
            if (
                is_plain
                and values.keys() <= earlier.keys()
                and earlier.get(0, 0) == int(meaning is Meaning.BACKGROUND)
            ):
                values = {number: earlier[number] for number in values}
            project = with_classes(project, list(values.values()))
            return {number: project.class_of(value) for number, value in values.items()}
        as_files = distinct([file_safe(each.name) for each in project.classes])
        spelled = dict(zip(as_files, project.classes, strict=True))
        wanted = {n: spelled.get(each.name, each) for n, each in sorted(masks.legend.items())}
        if len(wanted) > 1:
            wanted = {n: each for n, each in wanted.items() if each.name != UNCLASSIFIED}
        if meaning is Meaning.BACKGROUND and NO_CLASS in masks.values:
            wanted[NO_CLASS] = Class(0, "Background", "")
        names = {each.name.casefold() for each in wanted.values()}
        if not project.models and not any(image.has_labels for image in project.images.values()):
            unused = [c for c in project.classes if c.is_unnamed and c.name.casefold() not in names]
            project = replace(project, classes=tuple(c for c in project.classes if c not in unused))
        targets: Classes = dict.fromkeys(masks.values)
        for number, each in wanted.items():
            if project.class_named(each.name) is None:
                is_free = 0 < each.value <= MAX_CLASSES and project.class_of(each.value) is None
                project = project.with_new_class(
                    each.name, each.value if is_free else None, each.colour
                )
            targets[number] = project.class_named(each.name)
        return targets

    def into(
        self, project: Project, targets: Targets, replaces: bool, work: Work
    ) -> tuple[Project, Unused]:
        """Unless it `replaces` them, old labels and outlines stay."""
        if self.new_set and project.reading.stacks is Stacks.PROJECTIONS:  # theirs are on slices
            project, unused = self.into(project.with_stacks(Stacks.PLANES), targets, replaces, work)
            return project.with_stacks(Stacks.PROJECTIONS), unused
        if self.new_set:
            name = unused_name(self.new_set, (each.name for each in project.sets))
            project = _with_corrections(project, self.images)
            project = project.with_images(ImageSet(name), self.images)
        for new in sorted(set(filter(None, targets.classes.values())), key=lambda c: c.value):
            if (old := project.class_of(new.value)) is None:
                project = project.with_new_class(new.name, new.value, new.colour)
                old = project.classes[-1]
            project = project.with_class(new if old.is_unnamed else replace(old, use=new.use))
        values = {n: each.value if each else NO_CLASS for n, each in targets.classes.items()}
        if (
            not self.masks.legend
            and len(values) <= MAX_CLASSES + 1
            and len(set(values.values())) == len(values)
        ):
            is_part = values.items() <= dict(project.numbering).items()
            project = project if is_part else replace(project, numbering=tuple(values.items()))
        table = {number: values[solid] for number, solid in self.masks.solid.items()}
        masks = {i.key: mask for i, mask in zip(self.images, self.masks.masks, strict=True)}
        images = [image for key, image in project.images.items() if key in masks]

        def merge(image: LabelledImage) -> tuple[LabelledImage, Unused]:
            mask, classless = masks[image.key], 0
            labels, ids = mask.labels(table), mask.ids
            if labels.shape != image.labels.shape:
                raise FoveateError(f'The axes of "{image.image.name}" have changed. Import again.')
            if targets.are_ids:
                ids = mask.objects(image.image, self.masks.solid)
            if ids and mask.has_ids_apart:
                labels, classless = filled(labels, ids, image.image)
            if replaces:
                image = replace(image, labels=replace(labels, chunks={}), outlines=None)
            image, conflicts = merged(image, labels, ids)
            return image, Unused(conflicts, classless)

        results = list(work.map(merge, images))
        unused = Unused(*map(sum, zip(*(own for _, own in results), strict=True)))
        return project.with_changed(image for image, _ in results), unused


def fitting_its_labels(
    image: LabelledImage, files: Mapping[str, Path], work: Work
) -> LabelledImage:
    """For one that is new to a project. A few slices that were only guessed to be slices are its
    channels, if its labels fit nothing else."""

    def fits(each: LabelledImage) -> bool:
        with suppress(FoveateError):
            return bool(read_labels(files, each, work))
        work.check()
        return False

    flat = Correction.to_channels(image.stored, min(image.stored.slices, FEW_CHANNELS))
    if image.correction or not flat or fits(image) or not fits(other := image.corrected(flat)):
        return image
    return other


def pair_with_images(
    images: Sequence[LabelledImage], files: Sequence[Path]
) -> tuple[Pairs, list[Path]]:
    """For images that a project holds. Also returns the files that none is named like."""

    def place(image: LabelledImage) -> PurePath:
        folder = PureWindowsPath(*image.source.paths[:1]).parent  # reads any system's paths
        return folder / f"{PurePath(bare(image.stored.name)).name}.tif"

    places = _relative([place(each) for each in images])
    sources = [each.source for each in images]
    found, strays = pair_with_parts(places, sources, by_form(files), _relative)
    return [(images[k], own) for k, own in found.items()], strays


def with_classes(project: Project, values: Sequence[int]) -> Project:
    """Add whichever of these class values the project lacks."""
    for value in sorted(set(values) - {NO_CLASS}):
        if project.class_of(value) is None:
            project = project.with_new_class(value=value)
    return project


def _with_corrections(project: Project, images: Sequence[LabelledImage]) -> Project:
    """Batches are to read files like these as they were read, unless the project has its own."""
    reading, known = project.reading, {Likeness.of(each.stored) for each in project.images.values()}
    for image in images:
        if image.correction and Likeness.of(image.stored) not in known:
            reading = reading.with_correction(image.stored, image.correction)
    return replace(project, reading=reading)


def _relative(paths: Sequence[PurePath]) -> list[PurePath]:
    """From the deepest folder that holds them all."""
    levels = zip(*(path.parent.parts for path in paths), strict=False)
    shared = len(list(takewhile(lambda parts: len(set(parts)) == 1, levels)))
    return [PurePath(*path.parts[shared:]) for path in paths]
