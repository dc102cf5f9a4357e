"""Turning label files into a project's labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from foveate_core.errors import FoveateError
from foveate_core.files.masks import Mask, MaskSet
from foveate_core.project.images import LabelledImage
from foveate_core.project.pixels import ArrayPixels, PackedPixels
from foveate_core.project.project import Project
from foveate_core.work import Work


@dataclass(frozen=True)
class LabelImport:
    """Masks that were read and fit their images. Nothing changes until they go `into` a project."""

    images: Sequence[LabelledImage]
    masks: MaskSet

    @classmethod
    def read(cls, pairs: Sequence[tuple[LabelledImage, Path]], work: Work) -> "LabelImport":
        masks = list(work.map(lambda pair: _fitting_mask(*pair), pairs))
        return cls([image for image, _ in pairs], MaskSet(masks))

    def into(
        self, project: Project, classes: dict[int, int], replace: bool, work: Work
    ) -> tuple[Project, int]:
        """`classes` has a class value for each mask value. Unless `replace`, old labels stay.

        Also returns the number of pixels at which they overruled a mask.
        """
        table = {value: classes[solid] for value, solid in self.masks.solid.items()}
        masks = {i.key: m for i, m in zip(self.images, self.masks.masks, strict=True)}
        images = [image for key, image in project.images.items() if key in masks]

        def merge(image: LabelledImage) -> tuple[PackedPixels, int]:
            labels, conflicts = masks[image.key].labels(table), 0
            for plane, new in enumerate(labels if image.has_labels and not replace else ()):
                old = image.labels.read(plane)
                conflicts += int(np.count_nonzero((old != new) & (old > 0) & (new > 0)))
                np.copyto(new, old, where=old > 0)
            return PackedPixels.pack(ArrayPixels(labels)), conflicts

        merged = list(work.map(merge, images))
        labels = {image.key: each[0] for image, each in zip(images, merged, strict=True)}
        project = with_classes(project, list(classes.values())).with_labels(labels)
        return project, sum(conflicts for _, conflicts in merged)


def with_classes(project: Project, values: Sequence[int]) -> Project:
    """Add whichever of these class values the project lacks."""
    for value in sorted(set(values) - {0}):
        if project.class_of(value) is None:
            project = project.with_new_class(value=value)
    return project


def _fitting_mask(image: LabelledImage, path: Path) -> Mask:
    mask = Mask.read(path)
    if mask.indices.shape != image.labels.shape:
        raise FoveateError(
            f'The labels "{path}" are {_size(mask.indices.shape)}, but their image '
            f'"{image.image.name}" is {_size(image.labels.shape)}. '
            "Export the labels at the size of the image."
        )
    return mask


def _size(shape: tuple[int, ...]) -> str:
    planes, _, rows, columns = shape
    return f"{columns} × {rows} pixels" + (f" in {planes} planes" if planes > 1 else "")
