from dataclasses import replace

import numpy as np
import openpyxl
import pytest
import tifffile

from batches import CALIBRATED, entries, reused, run, table, tables
from foveate_core.files.channel_sets import grouped
from foveate_core.files.finding import expand
from foveate_core.jobs.batch.reporting.thumbnails import thumbnail
from foveate_core.jobs.load import load_images
from foveate_core.project.classes import Class, Use
from foveate_core.project.measuring import Measuring
from foveate_core.project.outputs import Output
from foveate_core.project.score import Basis, ObjectScore, Score
from foveate_core.project.sets import ImageSet, Role
from foveate_core.work import Work
from scenes import packed

ROWS, COLUMNS = np.mgrid[:96, :128]


def disc(row, column, radius=12):
    return np.hypot(ROWS - row, COLUMNS - column) <= radius


@pytest.fixture
def counting(project):
    project = project.with_class(Class(1, "Ground", "#0000ff", Use.BACKGROUND))
    return project.with_class(Class(2, "Cell", "#ff0000", Use.COUNTED))


@pytest.fixture
def cells_in(tmp_path):
    """Two cells that touch and one alone; and an empty field."""
    (folder := tmp_path / "in").mkdir()
    noise = np.random.default_rng(0).normal(60, 12, ROWS.shape)
    for name, marks in (("a", disc(30, 30) | disc(30, 52) | disc(65, 95, 16)), ("b", 0)):
        tifffile.imwrite(folder / f"{name}.tif", (noise + 70 * marks).astype("u1"), **CALIBRATED)
    return folder


def methods(out):
    return list(openpyxl.load_workbook(out / "results.xlsx")["Methods"].values)[1][0]


def test_counts_lead_ids_match_their_rows_and_the_background_is_only_in_the_summary(
    counting, cells_in
):
    out = run(counting, cells_in, report=True, has_objects=True).batch.out
    objects, ids = table(out / "objects.csv"), tifffile.imread(out / "ids/a.tif")
    sizes = np.bincount(ids.ravel())[1:]
    assert [(row["class"], int(row["id"]), int(row["pixels"])) for row in objects] == [
        ("Cell", k + 1, sizes[k]) for k in range(3)
    ]
    assert list(objects[0])[-5:] == ["model", "id", "kind", "parent", "region"]
    ground, cell, _, none = table(out / "summary.csv")
    assert list(cell)[-3:] == ["median_area_um2", "median_pixels", "per_mm2"]
    assert (cell["objects"], float(cell["median_pixels"])) == ("3", np.median(sizes))
    assert (ground["median_pixels"], none["objects"], none["median_pixels"]) == ("", "0", "")
    titles, full, empty = tables(out)[1]
    assert titles[2:5] == ("Cell: objects", "Cell: median size (µm²)", "Cell: density (per mm²)")
    assert (full[2:4], empty[2:4]) == ((3, np.median(sizes) / 4), (0, None))
    report = (out / "report.html").read_text("utf-8")
    assert "Cell: count" in report and "Ground:" not in report + "".join(titles)
    assert "For Cell, touching objects were split" in methods(out) and "8 pixels" in methods(out)


def test_a_picture_parts_touching_objects_and_leaves_the_background_grey(counting, cells_in):
    overview = run(counting, cells_in, report=True)
    red, green, blue = thumbnail(overview.batch, entries(overview)[0], 128, Work()).T.astype(int)
    assert (green == blue).all() and red[5, 90] == green[5, 90]
    tint = (red - green)[:, 30]
    assert tint[38:45].max() > 200 > 100 > tint[[30, 52]].max() > 0


@pytest.mark.parametrize(("role", "count"), [(Role.TRAINING, 4), (Role.TESTING, 3)])
def test_an_outline_holds_in_the_batch_unless_it_is_test_truth(counting, cells_in, role, count):
    run(counting, cells_in)
    (image,), _ = load_images(grouped(expand([cells_in / "a.tif"]), ()), counting, Work())
    halves = disc(65, 95, 17) * (1 + (COLUMNS > 95))
    edited = replace(
        image, labels=packed((halves > 0) * np.uint8(2)), outlines=packed(halves.astype("u4"))
    )
    overview = run(counting.with_images(ImageSet("more", role), [edited]), cells_in)
    row, is_edited = table(overview.batch.out / "summary.csv")[1], role is Role.TRAINING
    assert (int(row["objects"]), row["status"]) == (count, "ok")
    assert reused(overview) == [not is_edited, True]
    assert ("corrections" in row["message"]) == is_edited
    assert ("In 1 of 2 images" in methods(overview.batch.out)) == is_edited


def test_a_report_has_the_score_of_objects(counting, cells_in):
    objects = (ObjectScore(2, 40, 60, 30, 12.5),)
    score = Score(Basis.TEST_IMAGES, 1, (1, 2), ((5, 1), (1, 5)), counted=(2,), objects=objects)
    scored = counting.with_card(counting.model.card.key, score=score)
    report = (run(scored, cells_in, report=True).batch.out / "report.html").read_text("utf-8")
    assert "<td>30</td><td>60.0</td><td>12.5</td>" in report and "object F1 was 60.0%" in report


def test_a_projects_own_column_called_id_keeps_its_title(project, cells_in):
    project = replace(project, measuring=Measuring(columns=(("id", (0, 0)),)))
    out = run(project, cells_in, has_objects=True, outputs=frozenset([Output.IDS])).batch.out
    first = table(out / "objects.csv")[0]
    assert (first["id"], first["id (2)"]) == ("a", "1")
