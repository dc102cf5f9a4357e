"""Commands that run a model, against the time of its network alone on as many pixels."""

import json
from dataclasses import replace
from functools import cache, partial

import numpy as np

from costs.cases import (
    Case,
    Feature,
    counter,
    field,
    foveate,
    frames,
    labelled,
    made,
    megapixels,
    save,
    segment,
    trained,
)
from drawn_movies import Culture
from foveate_core.learners.unet.network import Planes, UNet
from labelling import feature, square

TILE = 256
SHAPES = (600, 700), (3000, 3500)
MOVIE = Culture((400, 450), cells=280, radius=9, dividing=0.01, dying=0.009)
SOLID = Culture((32, 128, 128), cells=50, radius=9)


def network(*shape):
    own, planes = UNet.random(1, np.random.default_rng(0)), Planes()
    picture = planes.new("picture", TILE, TILE, 1)
    return lambda: [own.forward(picture, planes) for _ in range(-(-np.prod(shape) // TILE**2))]


def image(folder, shape):
    return save(folder / f"field {shape}.tif", field(*shape)[1])


def counting(folder, shape):
    work = partial(segment, counter(folder), image(folder, shape), "--objects")
    return Case(megapixels(*shape), work, network(*shape))


def asking(folder, shape):
    """With spots in the cells, in a second channel."""

    def spotted(shape):
        ids, pixels = field(*shape)
        spots = np.zeros(shape, bool)
        for y, x in np.ndindex(4, 4):
            spots[y::23, x::23] = True
        spots &= ids > 0
        return np.stack([pixels, pixels // 8 + 2000 * spots.astype("u2")]), 1 + (ids > 0) + spots

    def train(path):
        pixels, labels = spotted((200, 200))
        options = "--zero", "unlabelled", "--count", 2, 3
        images = save(folder / "spots/images/a.tif", pixels, "CYX").parent
        masks = save(folder / "spots/labels/a.tif", labels.astype("u1")).parent
        foveate("train", path, "--images", images, "--labels", masks, *options)

    def write_region(path):
        path.write_text(json.dumps(feature("Polygon", [square(50, 50, shape[0] - 100)], "Core")))

    path = save(folder / f"spots {shape}.tif", spotted(shape)[0], "CYX")
    regions = made(folder / f"regions {shape}" / f"{path.stem}.geojson", write_region).parent
    kinds = "--threshold", 2, "pixels", "Small", 250, "Large"
    options = "--objects", "--parent", 3, 2, "--ring", 2, "4px", "--regions", regions, *kinds
    plain = partial(segment, made(folder / "spots.foveate", train), path)
    return Case(megapixels(*shape), partial(plain, *options), partial(plain, "--objects"))


def stacks(folder, counts):
    ids, voxels = next(frames(SOLID))
    model = trained(folder / "solids.foveate", ids[::2], voxels[::2], "--count", 2, axes="ZYX")
    voxels = np.tile(voxels[::2].astype("u2"), counts)
    path = save(folder / f"stack {counts}.tif", voxels, "ZYX")
    work = partial(segment, model, path, "--objects")
    return Case(megapixels(*voxels.shape), work, network(*voxels.shape))


@cache
def movie(folder, count):
    pixels = np.stack([own for _, own in frames(replace(MOVIE, frames=count))])
    return save(folder / f"movie {count}.tif", pixels.astype("u2") * 12 + 6, "TYX")


def tracking(folder, count):
    work = partial(segment, counter(folder), movie(folder, count), "--objects", "--track")
    return Case(f"{count} frames", work, network(count, *MOVIE.shape))


def scoring(folder, shape):
    sources = labelled(folder / f"test {shape}", *(np.flipud(own) for own in field(*shape)))
    work = partial(foveate, "evaluate", counter(folder), *sources, "--zero", "unlabelled")
    return Case(megapixels(*shape), work, network(*shape))


FEATURES = [
    Feature("Counting, with `objects.csv`", counting, SHAPES, "The network's layers"),
    Feature(
        "Kinds, children, rings and regions", asking, ((600, 700), (1500, 2000)), "Counting alone"
    ),
    Feature("Counting in a z-stack", stacks, ((1, 1, 1), (4, 3, 3)), "The network's layers"),
    Feature("Counting and tracking", tracking, (5, 60), "The network's layers"),
    Feature("`evaluate`, against outlines", scoring, SHAPES, "The network's layers"),
]
