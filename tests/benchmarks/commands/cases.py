"""What the cases share: their form, their drawn cells and their models."""

import contextlib
import io
import tempfile
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import tifffile

from drawn_movies import Culture, balls, lit, lives
from foveate_core import cli

PATCH, CELLS = 500, 400


class Case(NamedTuple):
    size: str
    work: Callable
    floor: Callable


class Feature(NamedTuple):
    title: str
    case: Callable  # given a folder and one of the sizes
    sizes: tuple
    floor: str


def made(path, write):
    """Cases share their inputs."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write(path)
    return path


def foveate(*words):
    """In this process and on one thread, so without the start."""
    with contextlib.redirect_stdout(said := io.StringIO()), contextlib.redirect_stderr(said):
        assert cli.main([*map(str, words), "--threads", "1"]) == 0, said.getvalue()


def segment(project, source, *options):
    with tempfile.TemporaryDirectory() as out:
        foveate("segment", project, source, "--out", out, *options)


def frames(culture):
    random = np.random.default_rng(0)
    for numbers, places, radii, bright, _ in lives(culture):
        ids = balls(culture.shape, numbers, places, radii)
        yield ids, lit(ids, numbers, bright, random)


@cache
def _patch():
    ids, pixels = next(frames(Culture((PATCH, PATCH), cells=CELLS, radius=9, seed=5)))
    return np.unique(ids, return_inverse=True)[1].reshape(ids.shape).astype("u4"), pixels


def field(rows, columns):
    """The ids and the 12-bit pixels of cells that often touch, about 1,600 in a megapixel."""
    ids, pixels = _patch()
    counts = -(-rows // PATCH), -(-columns // PATCH)
    firsts = (ids.max() * np.arange(np.prod(counts), dtype="u4")).reshape(counts)
    ids, pixels = np.tile(ids, counts), np.tile(pixels, counts)
    ids = (ids > 0) * (ids + firsts.repeat(PATCH, 0).repeat(PATCH, 1))
    pixels = pixels.astype("u2") * 12 + np.random.default_rng(rows).integers(0, 12, ids.shape, "u2")
    return ids[:rows, :columns].copy(), pixels[:rows, :columns].copy()


def save(path, values, axes=None):
    about = {"imagej": True, "metadata": {"axes": axes}} if axes else {}
    return made(path, lambda _: tifffile.imwrite(path, values, **about))


def labelled(folder, ids, pixels, axes=None):
    """The options that give a command an image with all its outlines."""
    for name, values in ("images", pixels), ("labels", 1 + (ids > 0).astype("u1")), ("ids", ids):
        save(folder / name / "a.tif", values.astype("u2") if axes else values, axes)
    return [word for name in ("images", "labels", "ids") for word in (f"--{name}", folder / name)]


def trained(path, ids, pixels, *options, axes=None):
    sources = labelled(path.with_suffix(""), ids, pixels, axes)
    words = sources if "--count" in options else sources[:4]
    return made(path, lambda _: foveate("train", path, *words, "--zero", "unlabelled", *options))


def counter(folder):
    return trained(folder / "counter.foveate", *field(200, 200), "--count", 2)


def area_model(folder):
    return trained(folder / "areas.foveate", *field(200, 200))


def megapixels(*shape):
    return f"{np.prod(shape) / 1e6:.3g} Mpx"
