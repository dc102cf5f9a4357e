"""How well drawn cells are linked, and a long movie's cost."""

import resource
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import tifffile
from commands.cases import frames
from measuring import command, show

from drawn_movies import Culture, filmed, scores, tracks_of, with_faults

CULTURE = Culture((1024, 1024), cells=2000, radius=7, dividing=0.01, dying=0.0093)
SHORT, LONG = 100, 1000  # frames


def run():
    lineages()
    batches()


def lineages():
    """The linker alone, on true objects or on those with 2% of each fault."""
    usual, times = Culture((400, 400), frames=24, cells=200), np.arange(24)[:, None]
    cases = {
        "plain": (usual, None, 0),
        "dense": (replace(usual, cells=750), None, 0),
        "steps of a radius": (replace(usual, step=6), None, 0),
        "dense and fast": (replace(usual, cells=600, step=3.5), None, 0),
        "a drifting stage": (usual, times * [4, -6], 0),
        "a shaking stage": (usual, np.random.default_rng(0).normal(0, 8, (24, 2)), 0),
        "faults": (usual, None, 0.02),
        "dense, with faults": (replace(usual, cells=700), None, 0.02),
        "stacks, with faults": (Culture((24, 100, 100), 14, 60, 4.5, 1), None, 0.02),
    }
    for title, (culture, stage, rate) in cases.items():
        own = filmed(culture, stage)
        found = scores(tracks_of(own, with_faults(own.ids, rate)), own)
        show(title, "F1 of links {:.1f}, of divisions {:.1f}".format(*found))


def batches():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        project = trained(folder)
        short, long = (movie(folder, frames) for frames in (SHORT, LONG))
        batch(project, movie(folder, 3), "--track")  # loads the kernels
        every = "--track", "--objects", "--also", "ids"
        (few, _), (many, memory) = (batch(project, each, *every) for each in (short, long))
        figures = f"{many:.0f} s, {many / few:.1f} times as long, {memory:.2f} GB"
        show(f"{LONG:,} frames, with objects.csv and ids", figures, f"{LONG // SHORT}, 1.5 GB")


def movie(folder, count):
    pixels = (own for _, own in frames(replace(CULTURE, frames=count)))
    about = {"imagej": True, "metadata": {"axes": "TYX", "finterval": 600}}
    path = folder / f"{count}.tif"
    tifffile.imwrite(path, pixels, shape=(count, *CULTURE.shape), dtype="u1", **about)
    return path


def trained(folder):
    ids, pixels = next(frames(replace(CULTURE, shape=(256, 256), cells=125, seed=1)))
    options = ["--count", "2", "--zero", "unlabelled"]
    for name, own in (("images", pixels), ("labels", 1 + (ids > 0)), ("ids", ids)):
        (folder / name).mkdir()
        tifffile.imwrite(folder / name / "a.tif", own.astype("u1"))
        options += [f"--{name}", folder / name]
    command("train", folder / "cells.foveate", *options)
    return folder / "cells.foveate"


def batch(project, path, *options):
    """Its processor seconds, and its peak gigabytes."""
    with tempfile.TemporaryDirectory() as out:
        start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        memory = command("segment", project, path, "--out", out, *options)[1]
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start, memory
