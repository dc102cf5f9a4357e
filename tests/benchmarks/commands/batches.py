"""Commands that run a model, against the time of its network alone on as many pixels."""

import json
from dataclasses import replace
from functools import cache, partial

import numpy as np
from scipy.ndimage import gaussian_filter

import scenes
from commands.cases import (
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
from foveate_core.jobs.folds import twins_among
from foveate_core.learners.unet.network import Planes, UNet
from foveate_core.work import Work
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

    def train(*more):
        pixels, labels = spotted((200, 200))
        images = save(folder / "spots/images/a.tif", pixels, "CYX").parent
        masks = save(folder / "spots/labels/a.tif", labels.astype("u1")).parent
        options = "--images", images, "--labels", masks, "--zero", "unlabelled", "--count", 2, 3
        return lambda path: foveate("train", path, *options, *more)

    def write_region(path):
        path.write_text(json.dumps(feature("Polygon", [square(50, 50, shape[0] - 100)], "Core")))

    path = save(folder / f"spots {shape}.tif", spotted(shape)[0], "CYX")
    regions = made(folder / f"regions {shape}" / f"{path.stem}.geojson", write_region).parent
    ids, light = field(200, 200)
    kinds = save(folder / "spots/kinds/a.tif", (ids > 0) * (1 + (light > 1800)).astype("u1")).parent
    plain = made(folder / "spots.foveate", train())
    asked = made(folder / "kinds.foveate", train("--kinds", kinds, "--kinds-of", 2))
    options = "--objects", "--parent", 3, 2, "--ring", 2, "4px", "--regions", regions
    work = partial(segment, asked, path, *options)
    return Case(megapixels(*shape), work, partial(segment, plain, path, "--objects"))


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


def copied(folder, count):
    pictures = [scenes.cells(seed, (400, 400)) for seed in range(count)]
    images = [scenes.labelled(*each) for each in pictures]

    def floor():
        for pixels, _ in pictures:
            gaussian_filter(pixels[0], 2, output="f4")

    return Case(f"{count} images", lambda: twins_among(images, Work(1)), floor)


FEATURES = [
    Feature("Counting, with `objects.csv`", counting, SHAPES, "the network's layers"),
    Feature(
        "Kinds, children, rings and regions", asking, ((600, 700), (1500, 2000)), "counting alone"
    ),
    Feature("Counting in a z-stack", stacks, ((1, 1, 1), (4, 3, 3)), "the network's layers"),
    Feature("Counting and tracking", tracking, (5, 60), "the network's layers"),
    Feature("`evaluate`, against outlines", scoring, SHAPES, "the network's layers"),
    Feature("Finding copies, before scoring", copied, (10, 300), "blurring each image"),
]
