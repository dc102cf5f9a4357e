"""Arrays of (channels, rows, columns) that do not name their axes, as scripts save them."""

import csv
from pathlib import Path

import numpy as np
import pytest
import tifffile

from foveate_core.cli import main
from foveate_core.files.project_file import open_project
from foveate_core.work import Work
from scenes import cells

pytestmark = pytest.mark.filterwarnings("ignore:.*tifffile.TiffWriter.write")  # on its defaults
TRAIN = "train p.foveate --model scmmo --window 3 --images images --labels labels --zero unlabelled"


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("images", "labels", "new"):
        Path(name).mkdir()


def array(seed, count):
    return np.stack([cells(seed)[0][0] // k for k in range(1, count + 1)])


def sizes():
    return [each.image.sizes for each in open_project(Path("p.foveate"), Work()).images.values()]


def assert_new_ones_are_channels(count):
    tifffile.imwrite("new/b.tif", array(1, count))
    assert main(["segment", "p.foveate", "new", "--out", "out", "--objects"]) == 0
    assert (tifffile.imread("out/labels/b.tif") == cells(1)[1]).mean() > 0.9
    with Path("out/summary.csv").open(encoding="utf-8-sig") as table:
        assert f"guessed to be {count} channels" in next(csv.DictReader(table))["message"]


@pytest.mark.parametrize("count", [2, 3, 4])
def test_labels_of_one_plane_make_them_channels(count, capsys):
    tifffile.imwrite("images/a.tif", array(0, count))
    tifffile.imwrite("labels/a.tif", cells(0)[1])
    assert main(TRAIN.split()) == 0 and "is read as channels" in capsys.readouterr().out
    assert main(TRAIN.split()) == 0 and sizes() == [{"T": 1, "Z": 1, "C": count}]
    assert_new_ones_are_channels(count)


def test_they_suit_a_project_that_took_their_like_for_colours():
    tifffile.imwrite("images/a.tif", np.moveaxis(array(0, 3), 0, 2))
    tifffile.imwrite("labels/a.tif", cells(0)[1])
    assert main(TRAIN.split()) == 0
    assert_new_ones_are_channels(3)
    assert "mean_Red" in Path("out/objects.csv").read_text()
    assert main(["evaluate", "p.foveate", *new_with_labels()]) == 0


def new_with_labels():
    Path("labels/a.tif").unlink()
    tifffile.imwrite("labels/b.tif", cells(1)[1])
    return ["--images", "new", "--labels", "labels", "--zero", "unlabelled"]


def test_slices_stay_slices_if_the_labels_or_the_file_say_so():
    tifffile.imwrite("images/a.tif", array(0, 3))
    tifffile.imwrite("labels/a.tif", np.stack([cells(0)[1]] * 3))
    assert main(TRAIN.split()) == 0 and sizes() == [{"T": 1, "Z": 3, "C": 1}]
    Path("p.foveate").unlink()
    tifffile.imwrite("images/a.tif", array(0, 3), metadata={"axes": "ZYX"})
    tifffile.imwrite("labels/a.tif", cells(0)[1])
    assert main(TRAIN.split()) == 1
