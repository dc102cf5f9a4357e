"""--ids, --cell-ids and --count."""

import json

import numpy as np
import pytest
import tifffile
from scipy import ndimage

from foveate_core.cli import main
from foveate_core.files.project_file import open_project
from foveate_core.work import Work
from scenes import cells

TRAIN = "train p.foveate --model scmmo --window 3 --images images"
NAMED = "--labels labels --classes classes.txt"


@pytest.fixture
def count(tmp_path, monkeypatch):
    """Of the objects in the training image."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "classes.txt").write_text("Glass\ncell\n")
    for seed, place in ((1, tmp_path / "test"), (0, tmp_path)):
        pixels, truth = cells(seed)
        ids, found = ndimage.label(truth == 2, np.ones((3, 3)))
        for name, values in {"images/a": pixels[0], "labels/a": truth, "ids/a_ids": ids}.items():
            (place / name).parent.mkdir(parents=True, exist_ok=True)
            tifffile.imwrite(place / f"{name}.tif", values)
    return found


@pytest.mark.parametrize(
    ("options", "uses", "has_outlines"),
    [
        (NAMED, "area area", False),
        (f"{NAMED} --count cell", "background counted", False),
        (f"{NAMED} --ids ids", "background counted", True),
        (f"{NAMED} --ids ids --count 2 --area glass", "area counted", True),
        ("--labels labels --zero unlabelled --ids ids", "area counted", True),
        ("--labels ids --cell-ids", "area counted", True),
        ("--labels ids --cell-ids --classes classes.txt --area cell", "background area", True),
    ],
)
def test_what_is_counted(tmp_path, count, options, uses, has_outlines):
    assert main(f"{TRAIN} {options}".split()) == 0
    project = open_project(tmp_path / "p.foveate", Work())
    assert [each.use for each in project.model.card.classes] == uses.split()
    (image,) = project.images.values()
    found = {value: own.count for value, own in image.edits.outlined(0).items()}
    assert found == ({2: count} if has_outlines else {})


def test_ids_may_lie_among_the_labels(tmp_path, count, capsys):
    (tmp_path / "ids/a_ids.tif").rename(tmp_path / "labels/a_ids.tif")
    assert main(f"{TRAIN} {NAMED} --ids labels".split()) == 0
    (image,) = open_project(tmp_path / "p.foveate", Work()).images.values()
    assert image.edits.outlined(0)[2].count == count and not capsys.readouterr().err


def test_objects_are_scored_against_ids_of_either_kind(tmp_path, count, capsys):
    assert main(f"{TRAIN} {NAMED} --count cell".split()) == 0
    scores = []
    for labels in ("test/labels --ids test/ids", "test/ids --cell-ids"):
        capsys.readouterr()
        assert (
            main(f"evaluate p.foveate --json --images test/images --labels {labels}".split()) == 0
        )
        scores.append(json.loads(capsys.readouterr().out)["classes"][1]["objects"])
    assert scores[0] == scores[1] and scores[0]["matched"] > 0
    assert scores[0]["true"] == tifffile.imread("test/ids/a_ids.tif").max()


def test_ids_that_do_not_fit_are_refused(tmp_path, count, capsys):
    def refusal(options):
        assert main(f"{TRAIN} {NAMED} {options}".split()) == 1
        assert not (tmp_path / "p.foveate").exists()
        return capsys.readouterr().err

    assert '"gone" does not exist' in refusal("--ids gone")
    assert 'no class "nucleus"' in refusal("--ids ids --count nucleus")
    tifffile.imwrite("ids/a_ids.tif", np.ones((5, 5), "u1"))
    assert "5 × 5 pixels" in refusal("--ids ids")
    (tmp_path / "ids/a_ids.tif").rename(tmp_path / "ids/b.tif")
    assert 'No id file in "ids"' in refusal("--ids ids")
    with pytest.raises(SystemExit, match="2"):
        main(["train", "p.foveate", "--ids", "ids"])
