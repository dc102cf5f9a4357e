"""Training a model on a project's labels."""

from collections.abc import Callable
from datetime import datetime

from foveate_core.compiled import hold_blas_to_one_thread
from foveate_core.errors import FoveateError
from foveate_core.jobs.fit import fitted, is_grey
from foveate_core.models.ntree_masks import train_from_masks
from foveate_core.models.ntree_strokes import train_from_strokes
from foveate_core.models.patches import Patch, find_patches
from foveate_core.models.scmmo_training import train_scmmo
from foveate_core.models.training_set import TrainingSet
from foveate_core.project.images import Image
from foveate_core.project.model import Arrays, ImageKind, Model, ModelCard
from foveate_core.project.project import Project, unused_name
from foveate_core.project.sets import LabelledImage
from foveate_core.project.settings import Method
from foveate_core.work import Work


def train(
    project: Project, work: Work, on_draft: Callable[[Model], object] = lambda _: None
) -> Model:
    """From strokes, the N-tree first hands a quick and rougher model to `on_draft`."""
    images, settings = project.training_images, project.settings
    if not images:
        raise FoveateError(
            "No training image has labels. Paint or import labels of at least two classes "
            "on an image in a training set."
        )
    kind = _common_kind([each.image for each in images])

    def patches_of(each: LabelledImage) -> list[Patch]:
        own = fitted(each.image, kind, settings, f'"{images[0].image.name}"')
        return find_patches(LabelledImage(own, each.labels), kind.pixel_size, settings.shrink)

    found = work.part(0, 0.03).map(patches_of, images)
    patches = [patch for each in found for patch in each]
    classes = sorted(
        (each for each in project.classes if any(patch.counts[each.value] for patch in patches)),
        key=lambda each: each.value,
    )
    if len(classes) < 2:
        cause = (
            f'Only "{classes[0].name}" has labels' if classes else "All labels are on NaN pixels"
        )
        raise FoveateError(
            f"{cause}. A model learns to tell classes apart, so label at least two, "
            "such as the objects and their background."
        )
    hold_blas_to_one_thread()
    data = TrainingSet.of(patches, settings, kind, work.part(0.03, 0.05))
    taken = [model.card.name for model in project.models]
    label = settings.method.label
    name = unused_name(f"{label} {sum(name.startswith(f'{label} ') for name in taken) + 1}", taken)
    now = datetime.now().astimezone()
    card = ModelCard(name, now, settings, tuple(classes), kind, project.fingerprint)

    def model(arrays: Arrays) -> Model:
        return Model(card, {**data.intake.to_arrays(), **arrays})

    rest = work.part(0.05, 1)
    if settings.method is not Method.NTREE:
        return model(train_scmmo(data, settings, rest).to_arrays())
    if data.mask_area:
        return model(train_from_masks(data, settings, rest).to_arrays())
    final = train_from_strokes(data, settings, rest, lambda d: on_draft(model(d.to_arrays())))
    return model(final.to_arrays())


def _common_kind(images: list[Image]) -> ImageKind:
    """That of the first image, at the middle one of all their pixel sizes."""
    sizes = sorted(size for each in images if (size := each.metadata.pixel_size))
    first, size = images[0], sizes[len(sizes) // 2] if sizes else None
    known = first.metadata
    return ImageKind(
        first.channels,
        first.depth,
        known.is_rgb,
        size,
        known.channel_names,
        all(map(is_grey, images)),
    )
