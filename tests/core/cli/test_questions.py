"""Kinds, parents, rings and regions, from files and options to the tables."""

import json
import shutil

import numpy as np
import openpyxl
import pytest
import roifile
import tifffile
from scipy import ndimage

from batches import table
from foveate_core.cli import main
from foveate_core.files.project_file import open_project, save_project
from foveate_core.work import Work
from scenes import stained, strokes

SEGMENT = "segment p.foveate new --out out --objects"
CALIBRATED = {"imagej": True, "resolution": (2, 2), "metadata": {"unit": "um", "axes": "CYX"}}


def annotation(left, right, **properties):
    ring = [[left, 0], [right, 0], [right, 160], [left, 160], [left, 0]]
    geometry = {"type": "Polygon", "coordinates": [ring]}
    return {
        "type": "Feature",
        "geometry": geometry,
        "properties": {"objectType": "annotation"} | properties,
    }


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    root = tmp_path_factory.mktemp("questions")
    for name in ("images", "labels", "kinds", "new", "regions"):
        (root / name).mkdir()
    for seed in range(4):
        pixels, classes, kinds = stained(seed)
        tifffile.imwrite(
            root / ("images" if seed < 2 else "new") / f"{seed}.tif", pixels, **CALIBRATED
        )
        tifffile.imwrite(root / f"labels/{seed}.tif", strokes(classes, 8))
        tifffile.imwrite(root / f"kinds/{seed}.tif", kinds)
    (root / "classes.txt").write_text("Glass\nNucleus\n")
    (root / "kinds.txt").write_text("Negative\n=Positive\n", "utf-16")
    features = [
        annotation(0, 96, classification={"name": "Tumour"}),
        annotation(96, 128, name="Stroma"),
        annotation(160, 192, classification={"name": "Ignore*"}),
        annotation(0, 9, objectType="cell", classification={"name": "Cell"}),
    ]
    (root / "regions/2.geojson").write_text(json.dumps(features))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        train = "train p.foveate --images images --labels labels --classes classes.txt --channels 1"
        more = "--zero unlabelled --count Nucleus --kinds kinds --kind-names kinds.txt"
        more += " --model scmmo --window 3"
        assert main(f"{train} {more}".split()) == 0
    return root


@pytest.fixture
def here(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(trained, tmp_path / "here"))
    return tmp_path / "here"


def positives(seed, columns=slice(None)):
    return ndimage.label(stained(seed)[2][:, columns] == 2)[1]


def test_percent_positive_in_a_region_from_an_exported_model(here):
    model = open_project(here / "p.foveate", Work()).only_model()
    save_project(model, here / "m.foveate", None, Work())
    (here / "new/bad.tif").write_text("no")
    command = "segment m.foveate new --out out --objects --report --regions regions"
    assert main(command.split()) == 1
    rows = table(here / "out/kinds.csv")
    found = {(r["file"], r["region"]): r for r in rows if r["kind"] == "'=Positive"}
    assert list(found) == [("2.tif", ""), ("2.tif", "Tumour"), ("2.tif", "Stroma"), ("3.tif", "")]
    tumour, count = found["2.tif", "Tumour"], positives(2, slice(96))
    assert int(tumour["objects"]) == count and found["3.tif", ""]["objects"] == "10"
    assert float(tumour["percent_objects"]) == pytest.approx(100 * count / 15)
    assert float(tumour["per_mm2"]) == pytest.approx(count / (96 * 160 / 4e6))
    assert (rows[-1]["file"], rows[-1]["status"], rows[-1]["objects"]) == ("bad.tif", "failed", "")
    regions = [r for r in table(here / "out/regions.csv") if r["class"] == "Nucleus"]
    assert [(r["objects"], r["measured_um2"]) for r in regions] == [("15", "3840"), ("5", "1280")]
    objects = [r for r in table(here / "out/objects.csv") if r["file"] == "2.tif"]
    wanted = [["Tumour", "Stroma", ""][max(int(float(r["x_px"])) // 32 - 2, 0)] for r in objects]
    assert [r["region"] for r in objects] == wanted and len(objects) == 25
    assert {r["parent"] for r in objects} == {""}
    assert "No region is marked" in table(here / "out/summary.csv")[2]["message"]
    book = openpyxl.load_workbook(here / "out/results.xlsx")
    titles, first, _ = book["Regions"].values
    assert first[titles.index("Nucleus, =Positive: objects")] == count
    methods = book["Methods"]["A2"].value
    assert "Negative (40) and =Positive (20)" in methods and "Tumour (in 1 of 2)" in methods


def test_a_changed_region_file_is_measured_again_and_a_bad_one_fails_alone(here):
    assert main(f"{SEGMENT} --regions regions".split()) == 0
    moved = [annotation(0, 32, name="Tumour"), annotation(96, 128, name="Stroma")]
    (here / "regions/2.geojson").write_text(json.dumps(moved))
    (here / "regions/3.geojson").write_text("{")
    assert main(f"{SEGMENT} --regions regions".split()) == 1
    rows = table(here / "out/regions.csv")
    assert (rows[1]["objects"], rows[-1]["status"]) == ("5", "failed")


def test_regions_from_rois_and_masks_stay_in_the_project_and_reach_the_batch(here):
    corners = [[0, 0], [64, 0], [64, 160], [0, 160]]
    roi = roifile.ImagejRoi.frompoints(corners, name="Cortex")
    roifile.roiwrite(here / "regions/0.zip", [roi])
    tifffile.imwrite(
        here / "regions/1.tif", np.tile(255 * (np.arange(192) < 32), (160, 1)).astype("u1")
    )
    assert main(["train", "p.foveate", "--regions", "regions"]) == 0
    assert main(["segment", "p.foveate", "images", "--out", "out"]) == 0
    rows = [r for r in table(here / "out/regions.csv") if r["class"] == "Nucleus"]
    assert [(r["region"], r["objects"]) for r in rows] == [("Cortex", "10"), ("Region", "5")]


def test_a_threshold_and_a_ring_hold_for_one_run(here):
    options = ["--ring", "Nucleus", "1.5um", "--threshold", "Nucleus", "mean_Channel 2"]
    assert main([*SEGMENT.split(), *options, "Low", "-1", "Mid", "90", "High"]) == 0
    counts = [(r["kind"], r["objects"]) for r in table(here / "out/kinds.csv")[:3]]
    assert counts == [("Low", "0"), ("Mid", "20"), ("High", "10")]
    for row in table(here / "out/objects.csv"):
        assert float(row["ring_ratio_Channel 1"]) == pytest.approx(40 / 140, abs=0.05)
    methods = openpyxl.load_workbook(here / "out/results.xlsx")["Methods"]["A2"].value
    assert "Mid from -1 and High from 90" in methods and "within 1.5 µm" in methods


def test_kinds_are_scored_on_files_that_were_not_learned_from(here, capsys):
    tifffile.imwrite(here / "kinds/3.tif", np.sign(stained(3)[2]))  # says that all are negative
    shutil.copy(here / "images/0.tif", here / "new")
    command = "evaluate p.foveate --images new --labels labels --zero unlabelled --kinds kinds"
    assert main([*command.split(), "--json"]) == 0
    kinds = json.loads(capsys.readouterr().out)["classes"][1]["kinds"]
    assert kinds["confusion"]["examples"] == [[40, 10], [0, 10]]
    assert main(command.split()) == 0 and "Kinds of Nucleus" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (f"{SEGMENT} --threshold Nucleus mean_GFP a 1 b", "Choose from pixels, area_um2"),
        (f"{SEGMENT} --ring Glass 2px", "not counted"),
        (f"{SEGMENT} --parent Nucleus Nucleus", "lie in itself"),
        (f"{SEGMENT} --regions images", "is named like an image"),
        (f"{SEGMENT} --regions new", "both the images and the regions"),
        (f"{SEGMENT} --regions nowhere", "nowhere"),
        ("train p.foveate --threshold Nucleus pixels a 1 b", "would be lost"),
        ("train p.foveate --kinds labels --kind-names one.txt", "only 1 kinds are named"),
        ("train p.foveate --kinds kinds --count Glass Nucleus", "--kinds-of"),
    ],
)
def test_a_mistake_is_named_before_any_work(here, capsys, command, words):
    (here / "one.txt").write_text("Dead")
    before = (here / "p.foveate").read_bytes()
    assert main(command.split()) == 1 and words in capsys.readouterr().err
    assert (here / "p.foveate").read_bytes() == before and not (here / "out").exists()


@pytest.mark.parametrize("words", ["a", "a 1", "a x b", "a 2 b 1 c", "a nan b", "a 1 A"])
def test_a_threshold_needs_kinds_with_rising_cuts_between(words):
    with pytest.raises(SystemExit):
        main(f"{SEGMENT} --threshold Nucleus pixels {words}".split())
