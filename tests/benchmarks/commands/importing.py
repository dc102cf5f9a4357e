"""From label files to a project's labels."""

import json
import zipfile
from functools import partial

import h5py
import imagecodecs
import numpy as np
import tifffile
from roifile import ImagejRoi

from commands.cases import Case, Feature, field, made, megapixels, save
from foveate_core.files.labels.masks import Meaning
from foveate_core.jobs.import_labels import LabelImport
from foveate_core.project.project import Project
from foveate_core.project.sets import ImageSet
from foveate_core.work import Work
from labelling import blank, feature
from scenes import strokes

PITCH, CORNERS = 26, 30  # pixels from one outline to the next; points of each


def taken(found, project, meaning):
    found.into(project, found.proposal(project, meaning), False, Work(1))


def imported(path, shape, meaning=Meaning.UNLABELLED):
    image = blank(*shape[-2:], planes=int(np.prod(shape[:-2])))
    project = Project().with_images(ImageSet("All"), [image])
    taken(LabelImport.read([(image, {"": path})], Work(1)), project, meaning)


def repacked(path):
    imagecodecs.deflate_encode(imagecodecs.imread(path), level=1)


def masks(folder, shape):
    def write(path):
        colours = np.array([(0, 0, 0), (255, 0, 0), (0, 200, 0), (0, 90, 255)], "u1")
        imagecodecs.imwrite(path, colours[field(*shape)[0] % 4])

    path = made(folder / f"mask {shape}.png", write)
    return Case(megapixels(*shape), partial(imported, path, shape), partial(repacked, path))


def id_masks(folder, shape):
    def write(path):
        tifffile.imwrite(path, field(*shape)[0], compression="zlib")

    path = made(folder / f"ids {shape}.tif", write)
    work = partial(imported, path, shape, Meaning.CELL_IDS)
    return Case(megapixels(*shape), work, partial(repacked, path))


def shape_for(count):
    return (PITCH * int(np.ceil(count**0.5)),) * 2


def outlines(count):
    """(count, CORNERS, 2) points of lumpy rings."""
    random, angles = np.random.default_rng(0), np.linspace(0, 2 * np.pi, CORNERS, endpoint=False)
    middles = PITCH * (np.stack(np.divmod(np.arange(count), shape_for(count)[0] // PITCH), 1) + 0.5)
    radii = random.uniform(7, 12, (count, 1)) + random.uniform(-1, 1, (count, CORNERS))
    return middles[:, None] + radii[..., None] * np.stack([np.cos(angles), np.sin(angles)], 1)


def rois(folder, count):
    def write(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for k, points in enumerate(outlines(count).round().astype("i4")):
                name = f"{k // 1000:04}-{k % 1000:04}"
                archive.writestr(f"{name}.roi", ImagejRoi.frompoints(points, name=name).tobytes())

    def floor():
        with zipfile.ZipFile(path) as archive:
            for entry in archive.infolist():
                ImagejRoi.frombytes(archive.read(entry))

    path = made(folder / f"RoiSet {count}.zip", write)
    return Case(f"{count:,}", partial(imported, path, shape_for(count)), floor)


def geojson(folder, count):
    def cell(k, ring):
        kind = {"name": ("Tumor", "Stroma", "Immune cells")[k % 3], "color": [200, k % 3, 0]}
        own = feature("Polygon", [[*ring, ring[0]]], kind)
        own["properties"] |= {"objectType": "detection", "measurements": {"Area": k / 7}}
        return own

    def write(path):
        cells = (cell(k, ring.tolist()) for k, ring in enumerate(outlines(count).round(2)))
        path.write_text(f"[{','.join(map(json.dumps, cells))}]")

    def floor():
        json.loads(path.read_bytes(), object_hook=lambda _: None)

    path = made(folder / f"cells {count}.geojson", write)
    return Case(f"{count:,}", partial(imported, path, shape_for(count)), floor)


def painted(side):
    return strokes(1 + (field(side, side)[0] > 0).astype("u1"))


def labkit(folder, side):
    def write(path):
        labels = {f"{k}": np.argwhere(k == painted(side).T).tolist() for k in (1, 2)}
        interval = {"min": [0, 0], "max": [side - 1] * 2}
        path.write_text(json.dumps({"interval": interval, "labels": labels}))

    path = made(folder / f"{side}.labeling", write)
    work = partial(imported, path, (side, side))
    return Case(megapixels(side, side), work, lambda: json.loads(path.read_bytes()))


def ilastik(folder, side):
    def write(path):
        labels, axes = painted(side), json.dumps({"axes": [{"key": key} for key in "yx"]})
        with h5py.File(path, "w") as file:
            file["PixelClassification/LabelNames"] = ["Glass", "Cell"]
            info = file.create_group("Input Data/infos/lane0000/Raw Data")
            info.update(location="FileSystem", filePath=image.name, axistags=axes)
            blocks = file.create_group("PixelClassification/LabelSets/labels000")
            for k, (y, x) in enumerate(100 * np.argwhere(labels[::100, ::100] >= 0)):
                blocks[f"block{k:04}"] = labels[y : y + 100, x : x + 100, None]
                blocks[f"block{k:04}"].attrs["blockSlice"] = f"[{y}:{y + 100},{x}:{x + 100},0:1]"

    def floor():
        repacked(image)
        with h5py.File(path) as file:
            for block in file["PixelClassification/LabelSets/labels000"].values():
                block[()], block.attrs["blockSlice"]

    def work():
        taken(LabelImport.from_ilastik(path, Work(1)), Project(), Meaning.UNLABELLED)

    image = save(folder / f"field {side}.tif", field(side, side)[1])
    path = made(folder / f"{side}.ilp", write)
    return Case(megapixels(side, side), work, floor)


SHAPES = (600, 700), (5000, 6000)
FEATURES = [
    Feature("Importing a mask in colours", masks, SHAPES, "decoding and deflating"),
    Feature("Importing a mask of ids", id_masks, SHAPES, "decoding and deflating"),
    Feature("Importing ImageJ's ROIs", rois, (500, 200_000), "zipfile and roifile"),
    Feature("Importing QuPath's cells", geojson, (500, 100_000), "`json.loads`"),
    Feature("Importing from Labkit", labkit, (300, 3000), "`json.loads`"),
    Feature("Importing from ilastik", ilastik, (300, 3000), "h5py, and deflating the image"),
]
