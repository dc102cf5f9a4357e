"""The drawn files and projects that the sittings work on."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import tifffile
from measuring import THREADS

from drawn_movies import Culture, filmed
from foveate_core.files.project_file import save_project
from foveate_core.jobs.train import train
from foveate_core.work import Work
from nuclei import counting, nuclei, packed_balls
from scenes import cells, image_of, labelled, project_of, strokes
from volumes import stack_of
from zarr_files import group, write_zarr

WORK = Work(THREADS)


class Size(NamedTuple):
    name: str
    image: tuple[int, int]  # tiles of 500 × 700 pixels
    files: int
    wells: int
    fields: tuple[int, int]  # tiles of 288 × 360 pixels, with 127 nuclei each
    stack: tuple[int, int, int]  # tiles of 28 × 80 × 80 voxels
    movie: Culture


SMALL = Size("small", (1, 1), 24, 6, (1, 2), (1, 2, 2), Culture((200, 260), 12, 50, 8))
LARGE = Size("large", (9, 8), 2000, 384, (11, 13), (3, 6, 7), Culture((768, 896), 60, 1000, 8))


def draw(folder, size):
    folder.mkdir()
    for each in (_image, _files, _plate, _objects, _stack, _movie):
        each(folder, size)
    return folder


def _noisy(pixels):
    """Twelve bits, in which no two tiles are alike."""
    noise = np.random.default_rng(0).integers(0, 16, pixels.shape, np.uint16)
    return pixels * np.uint16(16) + noise


def _save(project, path, model=None):
    save_project(project.with_model(model or train(project, WORK)), path, None, WORK)


def _showing(project, image):
    """With another image before the one that it learns from."""
    (own,) = project.sets
    first = labelled(image, np.zeros((image.planes, *image.shape), "u1"))
    return project.with_set(replace(own, images=(first, *own.images)))


def _image(folder, size):
    pixels, truth = cells(1, (500, 700), 4, 11)
    pixels, about = _noisy(np.tile(pixels, size.image)), {"axes": "CYX"}
    tifffile.imwrite(folder / "image.tif", pixels, imagej=True, metadata=about)
    tifffile.imwrite(folder / "mask.tif", np.tile(truth, size.image))


def _files(folder, size):
    fields = [cells(seed, (200, 260), 2, 6) for seed in range(8)]
    (folder / "images").mkdir(), (folder / "masks").mkdir()
    for k in range(size.files):
        name = f"{('control', 'low', 'high')[k % 3]}_mouse{k // 3 % 4}_{k:x}f.tif"
        pixels, truth = fields[k % 8]
        own, about = _noisy(np.roll(pixels, k, 2)) + np.uint16(k // 260), {"axes": "CYX"}
        tifffile.imwrite(folder / "images" / name, own, imagej=True, metadata=about)
        tifffile.imwrite(folder / "masks" / name, np.roll(truth, k, 1), compression="zlib")
    painted = ((_noisy(pixels), strokes(truth, 100)) for pixels, truth in fields[:3])
    _save(project_of(*painted), folder / "areas.foveate")


def _plate(folder, size):
    wells = [f"{chr(65 + k // 24)}/{k % 24 + 1}" for k in range(size.wells)]
    group(plate := folder / "plate.zarr", 3, plate={"wells": [{"path": each} for each in wells]})
    pixels = _noisy(cells(2, (300, 400), 2)[0])
    for k, well in enumerate(wells):
        group(plate / well, 3, well={"images": [{"path": "0"}]})
        write_zarr(plate / well / "0", np.roll(pixels, k, 2), "cyx", 3)


def _objects(folder, size):
    def stained(pixels, ids):
        return np.stack([pixels[0], pixels[0] // 4 + (ids % 3 == 1) * np.uint8(90)])

    pixels, ids = nuclei(0, 18, 10)
    project = counting(_noisy(stained(pixels, ids)), 1 + (ids > 0).astype("u1"), ids)
    field = _noisy(np.tile(stained(*nuclei(1, 18, 16)), size.fields))
    _save(_showing(project, image_of(field)), folder / "objects.foveate")


def _stack(folder, size):
    voxels, ids = packed_balls(0)
    labels = np.zeros(ids.shape, "u1")
    labels[[9, 18]] = 1 + (ids[[9, 18]] > 0)
    large = stack_of(np.tile(packed_balls(1)[0], size.stack))
    areas = project_of((stack_of(voxels), labels * (np.arange(80)[:, None] % 9 == 0)))
    _save(_showing(areas, large), folder / "volumes.foveate")
    solids = counting(stack_of(voxels), labels, ids * (labels > 0))
    _save(_showing(solids, large), folder / "solids.foveate")


def _movie(folder, size):
    ids, pixels, _ = filmed(Culture((200, 200), 1, 60, 8, seed=1))
    project = counting(pixels, 1 + (ids[0] > 0).astype("u1"), ids[0])
    frames = filmed(replace(size.movie, dividing=0.01, dying=0.009)).pixels
    about = {"axes": "TYX", "finterval": 600}
    (folder / "movie").mkdir()
    tifffile.imwrite(folder / "movie" / "a.tif", frames, imagej=True, metadata=about)
    _save(project, folder / "cells.foveate")
