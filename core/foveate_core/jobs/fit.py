"""Whether an image is of the kind that a model is trained on."""

from foveate_core.errors import FoveateError
from foveate_core.project.images import Image
from foveate_core.project.model import ImageKind
from foveate_core.project.settings import Settings

MAX_ZOOM = 10  # between pixel sizes; any further apart, and one of them is most likely wrong


def check_fit(image: Image, kind: ImageKind, settings: Settings, other: str) -> None:
    """`other` names what `kind` came from, for the message."""
    own, wanted = image.metadata.pixel_size, kind.pixel_size
    if image.channels != kind.channels:
        cause = f"has {_channels(image.channels)}, but {other} has {_channels(kind.channels)}"
        remedy = "Use images with the same channels"
    elif image.depth != kind.depth and not settings.exposure_varies:
        cause = f"is {image.depth}, but {other} is {kind.depth}, so their values cannot be compared"
        remedy = (
            'Use the original files, all of the same bit depth, or train with "exposure varies"'
        )
    elif (
        own
        and wanted
        and not all(1 / MAX_ZOOM <= z <= MAX_ZOOM for z in (own.x / wanted.x, own.y / wanted.y))
    ):
        cause = f"has {own.x:.3g} µm pixels, too far from the {wanted.x:.3g} µm used for training"
        remedy = "Check its calibration, or train a model for this magnification"
    else:
        return
    raise FoveateError(f'"{image.name}" {cause}. {remedy}.')


def _channels(count: int) -> str:
    return "1 channel" if count == 1 else f"{count} channels"
