"""Training a model on a project's labels."""

from collections.abc import Callable
from datetime import datetime

from foveate_core.compiled import hold_blas_to_one_thread
from foveate_core.errors import FoveateError
from foveate_core.models.habits import with_habits
from foveate_core.models.matching import fitted, is_grey
from foveate_core.models.ntree.from_masks import train_from_masks
from foveate_core.models.ntree.from_strokes import draft_only, train_from_strokes
from foveate_core.models.ntree.model import NTreeModel
from foveate_core.models.patches import Patch, find_patches
from foveate_core.models.scmmo.model import ScmmoModel
from foveate_core.models.scmmo.training import train_scmmo
from foveate_core.models.training_set import TrainingSet
from foveate_core.pixels.images import Image
from foveate_core.project.classes import Class
from foveate_core.project.model import ImageKind, Model, ModelCard
from foveate_core.project.project import Project, unused_name
from foveate_core.project.sets import LabelledImage
from foveate_core.project.settings import Method
from foveate_core.work import Work


def train(project: Project, work: Work, on_draft: Callable[[Model], object] | None = None) -> Model:
    """The N-tree first hands a quick and rougher model to `on_draft`."""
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

    def model(own: NTreeModel | ScmmoModel) -> Model:
        return Model(_card(project, classes, kind), {**data.intake.to_arrays(), **own.to_arrays()})

    def drafted(own: NTreeModel) -> None:
        if on_draft:
            on_draft(model(own))

    rest = work.part(0.05, 0.95)
    if settings.method is not Method.NTREE:
        final = model(train_scmmo(data, settings, rest))
    elif not data.mask_area:
        final = model(train_from_strokes(data, settings, rest, drafted))
    else:
        if on_draft:
            drafted(draft_only(data, settings, work.quiet()))
        final = model(train_from_masks(data, settings, rest))
    return with_habits(final, data, work.part(0.95, 1))


def _card(project: Project, classes: list[Class], kind: ImageKind) -> ModelCard:
    kept = [model.card for model in project.models if model.card.is_kept]
    method, images = project.settings.method, project.training_images
    number = 1 + sum(card.settings.method is method for card in kept)
    return ModelCard(
        unused_name(f"{method.label} {number}", (card.name for card in kept)),
        datetime.now().astimezone(),
        project.settings,
        tuple(classes),
        kind,
        project.fingerprint,
        taught=tuple(mark for each in images for mark in each.identity),
        images=len(images),
        labelled=sum(int(each.labels.counts[1:].sum()) for each in images),
    )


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
