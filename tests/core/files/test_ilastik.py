"""ilastik's projects."""

import json

import h5py
import numpy as np
import pytest
import tifffile

from foveate_core.errors import FoveateError
from foveate_core.files.images import open_image
from foveate_core.files.labels.masks import Meaning
from foveate_core.jobs.import_labels import LabelImport
from foveate_core.project.classes import Class
from foveate_core.project.project import Project
from foveate_core.work import Work
from labelling import photograph
from scenes import unpacked


def tags(keys):
    return json.dumps({"axes": [{"key": key} for key in keys]})


def taken_over(folder, path, keys, marks, **more):
    """A project with one image, whose array is painted with class 1 at `marks`."""
    with h5py.File(folder / "p.ilp", "w") as file:
        file["PixelClassification/LabelNames"] = ["bright", "dark"]
        info = file.create_group("Input Data/infos/lane0000/Raw Data")
        info.update(location="FileSystem", filePath=path, axistags=tags(keys), **more)
        file.create_group("Input Data/infos/lane0001/Raw Data")
        marks = marks.any(keys.index("c"), keepdims=True) if "c" in keys else marks[..., None] > 0
        name = "PixelClassification/LabelSets/labels000/block0000"
        file[name] = marks.astype("u1")
        file[name].attrs["blockSlice"] = f"[{','.join(f'0:{n}' for n in marks.shape)}]"
        file[name].attrs["axistags"] = tags(keys + "c" * ("c" not in keys))
    found = LabelImport.from_ilastik(folder / "p.ilp", Work())
    assert not found.problems
    project, _ = found.into(Project(), found.proposal(Project(), Meaning.UNLABELLED), False, Work())
    (image,) = project.images.values()
    bright = (unpacked(image.image.pixels) > 128).any(1, keepdims=True)
    assert bright.any() and (unpacked(image.labels) == bright).all()
    return project, image.image


def spotted(*shape):
    return (np.random.default_rng(0).random(shape) < 0.05) * np.uint8(255)


def test_an_ilastik_project_with_embedded_linked_and_lost_images(tmp_path):
    pixels = np.arange(2 * 6 * 5, dtype="u1").reshape(2, 6, 5)
    tifffile.imwrite(tmp_path / "moved.tif", pixels[0])
    with h5py.File(tmp_path / "p.ilp", "w") as file:
        file["PixelClassification/LabelNames"] = ["céll", "gap"]
        file["PixelClassification/LabelColors"] = [[255, 0, 0], [0, 0, 255]]
        file["Input Data/local_data/id"] = pixels
        lanes = [("ProjectInternal", "id", "txy"), ("FileSystem", "C:\\old\\moved.tif", "yx")]
        for k, (location, path, keys) in enumerate([*lanes, ("FileSystem", "lost.png", "yx")]):
            info = file.create_group(f"Input Data/infos/lane{k:04}/Raw Data")
            info.update(
                location=location, filePath=path, datasetId="id", nickname="n", axistags=tags(keys)
            )
        for name, block, where in (
            ("labels000", (1, 2, 1, 1), "[1:2,3:5,0:1,0:1]"),
            ("labels001", (1, 2, 1), "[5:6,1:3,0:1]"),
        ):
            file[f"PixelClassification/LabelSets/{name}/block0000"] = np.full(block, 2, "u1")
            file[f"PixelClassification/LabelSets/{name}/block0000"].attrs["blockSlice"] = where
    found = LabelImport.from_ilastik(tmp_path / "p.ilp", Work())
    project, _ = found.into(Project(), found.proposal(Project(), Meaning.UNLABELLED), False, Work())
    painted = [
        unpacked(i.image.pixels)[unpacked(i.labels) == 2].tolist() for i in project.images.values()
    ]
    assert painted == [pixels[1, 3:5, 0].tolist(), pixels[0, 5, 1:3].tolist()]
    assert project.classes == (Class(1, "céll", "#ff0000"), Class(2, "gap", "#0000ff"))
    assert "lost.png" in found.problems[0]


@pytest.mark.parametrize(
    ("shape", "written", "keys", "sizes"),
    [
        ((2, 40, 50), {"metadata": None}, "cyx", (1, 1, 2)),
        ((5, 40, 50), {"metadata": None}, "tyx", (5, 1, 1)),
        ((5, 40, 50), {"imagej": True}, "zyx", (1, 5, 1)),
        ((2, 5, 40, 50), {}, "czyx", (1, 5, 2)),
        ((2, 2, 40, 50), {"imagej": True, "metadata": {"axes": "ZCYX"}}, "czyx", (1, 2, 2)),
        ((2, 5, 40, 50), {"ome": True, "metadata": {"axes": "CZYX"}}, "ctyx", (5, 1, 2)),
        ((3, 40, 50), {"photometric": "rgb", "planarconfig": "separate"}, "zyx", (1, 3, 1)),
        ((40, 50, 3), {"photometric": "rgb"}, "yxc", (1, 1, 3)),
        ((40, 50), {}, "xy", (1, 1, 1)),
    ],
)
def test_ilastiks_axes_hold_and_batches_follow_them(tmp_path, shape, written, keys, sizes):
    tifffile.imwrite(tmp_path / "a.tif", pixels := spotted(*shape), **written)
    project, image = taken_over(tmp_path, "a.tif", keys, pixels, shape=shape)
    assert tuple(image.sizes.values()) == sizes
    assert project.reading.corrected(open_image(tmp_path / "a.tif")).sizes == image.sizes


def test_early_versions_read_x_first(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", pixels := spotted(40, 40, 3), photometric="rgb")
    taken_over(tmp_path, "a.tif", "xyc", pixels.swapaxes(0, 1))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_ilastik_does_not_turn_a_photograph(tmp_path, orientation):
    stored = np.zeros((16, 32), "u1")
    stored[:8, :8] = 255
    photograph(tmp_path / "a.jpg", stored, orientation)
    taken_over(tmp_path, "a.jpg", "yx", stored)


@pytest.mark.parametrize(
    "path", [r"raw\a.H5\in\data", r"D:\old\raw\a.H5/in/data", "/gone/raw/a.H5/in/data"]
)
def test_paths_of_any_system_lead_to_files_that_moved_with_the_project(tmp_path, path):
    (tmp_path / "raw").mkdir()
    with h5py.File(tmp_path / "raw" / "a.H5", "w") as file:
        file["in/data"] = pixels = spotted(40, 50)
    taken_over(tmp_path, path, "yx", pixels)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("a.h5/other", 'no array "/other"'),
        (r"C:\z1.tif;C:\z2.tif", "joins several files"),
        ("a.h5/z1:a.h5/z2", "joins several files"),
        ("z*.tif", "joins several files"),
    ],
)
def test_an_image_that_cannot_be_had_is_named_with_the_cause(tmp_path, path, cause):
    h5py.File(tmp_path / "a.h5", "w").close()
    with pytest.raises(FoveateError, match=cause):
        taken_over(tmp_path, path, "yx", spotted(9, 9))
