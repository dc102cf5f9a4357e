"""Drawn images with known answers, and short ways to train and segment them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tifffile
from scipy import ndimage

from foveate_core.jobs.import_labels import with_classes
from foveate_core.jobs.train import train
from foveate_core.models.segmenter import Segmenter
from foveate_core.pixels.box import Box
from foveate_core.pixels.frames import Frame
from foveate_core.pixels.images import Image, Metadata
from foveate_core.pixels.packed import PackedPixels
from foveate_core.pixels.stacks import ArrayPixels
from foveate_core.project.project import Project
from foveate_core.project.sets import ImageSet, LabelledImage
from foveate_core.project.settings import Method, ScmmoSettings, Settings
from foveate_core.work import Work

SHARED = Path(__file__).resolve().parents[2] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the measuring data are absent")

NTREE = Settings()
SCMMO = Settings(Method.SCMMO, scmmo=ScmmoSettings(window=6, windows=8000))
both_models = pytest.mark.parametrize("settings", [NTREE, SCMMO], ids=["ntree", "scmmo"])


def cells(seed, shape=(96, 128), channels=1, size=5):
    """Bright blobs (class 2) on dark ground (class 1): (channels, rows, columns), and truth."""
    random = np.random.default_rng(seed)
    field = ndimage.gaussian_filter(random.normal(size=shape), size)
    inside = field > np.quantile(field, 0.65)
    pixels = 60 + 70 * inside + random.normal(0, 12, (channels, *shape))
    return pixels.clip(0, 255).astype(np.uint8), (1 + inside).astype(np.uint8)


def disc(y, x, radius, shape=(120, 160)):
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    return np.hypot(rows + 0.5 - y, columns + 0.5 - x) <= radius


def discs(seed, looks=((2, 120),), count=16, radius=11, halo=0.0, side=200):
    """Round cells on dark ground, which take turns at the `looks`: a class and a brightness."""
    random, shape = np.random.default_rng(seed), (side, side)
    truth, light = np.ones(shape, np.uint8), np.zeros(shape)
    for index in range(count):
        value, brightness = looks[index % len(looks)]
        own = disc(*random.uniform(10, side - 10, 2), radius * random.uniform(0.8, 1.2), shape)
        truth[own], light[own] = value, brightness * random.uniform(0.93, 1.07)
    light = ndimage.gaussian_filter(light, 0.8) + halo * ndimage.gaussian_filter(light, 5)
    return (light + random.normal(30, 4, shape)).clip(1, 255).astype(np.uint8)[None], truth


def dabs(truth):
    """As a beginner paints: in the middle of the cells, and far from them."""
    inside, outside = (ndimage.distance_transform_edt(own) for own in (truth > 1, truth == 1))
    rows = np.arange(len(truth))[:, None] % 30 < 3
    return truth * (((inside > 7) & (rows | np.roll(rows, 15))) | ((outside > 20) & rows))


def vessels(seed, side=256):
    """Faint dark lines, 1 to 5 pixels wide, in colour and under uneven light."""
    random = np.random.default_rng(seed)
    depth, truth = np.zeros((side, side)), np.ones((side, side), np.uint8)
    for _ in range(side // 14):
        angles = random.uniform(0, 7) + random.normal(0, 0.07, side).cumsum()
        path = random.uniform(0, side, (2, 1)) + np.cumsum([np.sin(angles), np.cos(angles)], 1)
        away = np.ones((side, side), bool)
        away[*path[:, ((path >= 0) & (path < side)).all(0)].astype(int)] = False
        distance = ndimage.distance_transform_edt(away)
        radius = random.choice([0.7, 1, 1.5, 2.2])
        if not away.all():
            truth[distance <= radius] = 2
            depth = np.maximum(
                depth, (0.07 + 0.05 * radius) * np.exp(-((distance / radius) ** 2) / 2)
            )
    light = np.exp(
        40 * ndimage.gaussian_filter(random.normal(size=depth.shape), 40) + random.normal(0, 0.2)
    )
    tint = np.array([150, 90, 45])[:, None, None] * np.exp(random.normal(0, 0.1, (3, 1, 1)))
    pixels = tint * light * (1 - depth * np.array([0.3, 1, 0.5])[:, None, None])
    return (pixels + random.normal(0, 2, pixels.shape)).clip(0, 255).astype(np.uint8), truth


def strokes(truth, every=24):
    """Two rows in `every`, kept a little away from the borders between classes."""
    labels = np.zeros_like(truth)
    for row in (every // 2, every // 2 + 1):
        labels[row::every] = truth[row::every]
    return labels * (ndimage.maximum_filter(truth, 3) == ndimage.minimum_filter(truth, 3))


def image_of(pixels, name="image.tif", **metadata):
    metadata.setdefault("is_rgb", len(pixels) == 3)
    return Image(name, ArrayPixels(pixels[None]), Metadata(**metadata))


def labelled(image, labels):
    image = image if isinstance(image, Image) else image_of(image)
    return LabelledImage(replace(image, pixels=PackedPixels.pack(image.pixels)), packed(labels))


def project_of(*pairs, settings=NTREE):
    """A project from (image, labels) pairs."""
    values = np.unique(np.concatenate([labels.ravel() for _, labels in pairs])).tolist()
    images = ImageSet("Training", images=tuple(labelled(*pair) for pair in pairs))
    return with_classes(Project(settings=settings), values).with_set(images)


def trained(*pairs, settings=NTREE, threads=2):
    return train(project_of(*pairs, settings=settings), Work(threads))


def segmented(model, image, threads=2):
    image = image if isinstance(image, Image) else image_of(image)
    return Segmenter(model).predict(Frame(image, 0), Work(threads)).classes.read(0)[0]


def agreement(one, other):
    return (one == other).mean()


def f1(found, truth, value):
    return (
        2
        * ((found == value) & (truth == value)).sum()
        / ((found == value).sum() + (truth == value).sum())
    )


def probabilities(segmenter, image, box=None):
    view = segmenter.view(image, 0)
    box = box or Box.of(image.shape)
    whole = np.empty((len(segmenter.card.classes), *box.shape), "f4")
    for block in segmenter.blocks(view, box, Work(1)):
        whole[:, *block.box.within(box).slices] = block.probabilities
    return whole


def packed(values):
    """From (rows, columns) or (planes, rows, columns) class values."""
    return PackedPixels.pack(ArrayPixels(values.reshape(-1, 1, *values.shape[-2:])))


def unpacked(stack):
    return np.stack([stack.read(plane) for plane in range(stack.shape[0])])


def write_ome_set(folder, frames, suffix=".ome.tif", has_companion=False):
    """A time-lapse with a file for each frame. Returns their paths."""
    paths = [folder / f"t{k}{suffix}" for k in range(len(frames))]
    data = "".join(
        f'<TiffData FirstT="{k}" IFD="0" PlaneCount="1">'
        f'<UUID FileName="{path.name}">urn:uuid:{k}</UUID></TiffData>'
        for k, path in enumerate(paths)
    )
    image = (
        '<Image ID="Image:0"><Pixels SizeT="{}" SizeY="{}" SizeX="{}" SizeC="1" SizeZ="1" '
        'Type="{}" DimensionOrder="XYCZT">{}</Pixels></Image>'
    ).format(*frames.shape, frames.dtype, data)
    whole = '<?xml version="1.0"?><OME UUID="urn:uuid:{}">{}</OME>'.format
    if has_companion:
        (folder / "t.companion.ome").write_text(whole("all", image))
        image = '<BinaryOnly MetadataFile="t.companion.ome" UUID="urn:uuid:all"/>'
    for k, path in enumerate(paths):
        tifffile.imwrite(path, frames[k], description=whole(k, image), metadata=None)
    return paths


def stained(seed, shape=(160, 192), pitch=32):
    """Nuclei (class 2) in a first channel, of which a third are bright in a second. Returns the
    pixels, the classes, and an image of their kinds: 1 for dim and 2 for bright."""
    random, kinds = np.random.default_rng(seed), np.zeros(shape, np.uint8)
    places = [(y, x) for y in range(0, shape[0], pitch) for x in range(0, shape[1], pitch)]
    for turn, corner in zip(random.permutation(len(places)), places, strict=True):
        middle = corner + pitch * random.uniform(0.42, 0.58, 2)
        kinds[disc(*middle, pitch * random.uniform(0.22, 0.32), shape)] = 1 + (turn % 3 == 0)
    pixels = np.stack([40 + 100 * (kinds > 0), np.array([30, 45, 130])[kinds]])
    noisy = (pixels + random.normal(0, 8, pixels.shape)).clip(0, 255)
    return noisy.astype(np.uint8), 1 + (kinds > 0).astype(np.uint8), kinds
