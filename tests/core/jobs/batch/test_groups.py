from dataclasses import replace
from pathlib import Path
from statistics import mean, stdev

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from batches import aside, table
from foveate_core.errors import Cancelled, FoveateError
from foveate_core.files.channel_sets import FileGroup
from foveate_core.jobs.batch.earlier import news_of
from foveate_core.jobs.batch.folder import SIGN
from foveate_core.jobs.batch.recall import recalled
from foveate_core.jobs.batch.reporting.replicates import Spread
from foveate_core.jobs.batch.run import regrouped
from foveate_core.jobs.load import load_images
from foveate_core.project.classes import Use
from foveate_core.project.counting import Counting, Tag, Threshold
from foveate_core.project.grouping import Grouping
from foveate_core.project.measuring import Cleanup, Measuring
from foveate_core.project.outputs import LastBatch
from foveate_core.project.sets import ImageSet
from foveate_core.project.tags import with_new_region
from foveate_core.work import Work
from scenes import packed
from studies import GROUPED, field, sheet, slide, stained, studied, write


@pytest.fixture
def mice(tmp_path):
    """Mouse 1 of the controls has a large slide with 10% and a small one with 50%."""
    slides = {"ctrl_1_a": (36, 4), "ctrl_1_b": (5, 5), "ctrl_2_odd": (21, 9), "ctrl_3_a": (8, 2)}
    for name, widths in (slides | {"5mg_1_a": (10, 30), "stray": (1, 49)}).items():
        write(tmp_path / "in", f"{name}.tif", slide(*widths))
    for name in ("ctrl_3_b", "5mg_2_a"):
        (tmp_path / f"in/{name}.tif").write_bytes(b"damaged")
    return tmp_path / "in"


def groups(out, figure):
    return [row for row in sheet(out, "Groups") if row["Figure"] == figure]


def test_replicates_are_n_and_their_percentages_pool_their_areas(mice):
    overview = studied(stained(), mice, report=True).overview
    out, figure = overview.batch.out, "Stain (% of Tissue + Stain)"
    *replicates, stray = sheet(out, "Replicates")
    assert [(r["Dose"], r["Mouse"], r[figure], r["Message"]) for r in replicates] == [
        ("ctrl", "1", 18, None),
        ("ctrl", "2", 30, "To check: ctrl_2_odd.tif."),
        ("ctrl", "3", 20, "Failed: ctrl_3_b.tif."),
        ("5mg", "1", 75, None),
        ("5mg", "2", None, "Failed: 5mg_2_a.tif."),
    ]
    assert (stray["Dose"], stray[figure], stray["Message"]) == (
        "No group",
        None,
        "Left out: stray.tif.",
    )
    control, treated = (list(row.values())[1:] for row in groups(out, figure))
    sd = stdev([18, 30, 20])
    assert control == pytest.approx(["ctrl", 3, mean([18, 30, 20]), sd, sd / 3**0.5, 4, 1, 1])
    assert treated == ["5mg", 1, 75, None, None, 1, 0, 1]
    assert replicates[0]["Stain: area (µm²) per image"] == 4.5 * 40 / 4
    report = (out / "report.html").read_text("utf-8")
    said = "n = 3 for ctrl and 1 for 5mg", "Of 8 images, 2 could not be", "n = 3<", "22.7"
    assert all(words in report for words in said)
    assert "1 of 8 images (stray.tif)" in " ".join(news_of(overview))


def test_areas_are_pooled_in_micrometres(tmp_path):
    write(tmp_path / "in", "ctrl_1_a.tif", slide(10, 0), size=1)
    write(tmp_path / "in", "ctrl_1_b.tif", slide(0, 10), size=0.5)
    overview = studied(stained(), tmp_path / "in").overview
    assert sheet(overview.batch.out, "Replicates")[0]["Stain (% of Tissue + Stain)"] == 20
    assert "differ in pixel size" in overview.warnings[0]


def test_kinds_pool_their_counts_and_means_are_of_all_objects(tmp_path):
    fields = {"ctrl_1_a": [170] * 9 + [230], "ctrl_1_b": [230, 250], "ctrl_1_c": []}
    for name, values in fields.items():
        write(tmp_path / "in", f"{name}.tif", field(*values))
    kinds = Tag(1, "Negative", "#0000ff"), Tag(2, "Positive", "#ff0000")
    measuring = GROUPED.with_class(Counting(3, kinds, Threshold("mean_Channel 1", (200,))))
    study = studied(stained(measuring, Use.COUNTED), tmp_path / "in")
    (row,) = sheet(study.overview.batch.out, "Replicates")
    assert list(row.items())[2] == ("Positive (% of Stain)", 25)
    assert row["Stain: count per image"] == 4
    assert row["Stain: mean Channel 1"] == pytest.approx((170 * 9 + 230 * 2 + 250) / 12)
    images = sheet(study.overview.batch.out, "Images")
    assert [(r["Stain: mean area (µm²)"], r["Stain: mean Channel 1"]) for r in images] == [
        (4, 176),
        (4, 240),
        (None, None),
    ]


@pytest.mark.parametrize(
    ("interval", "times", "counts"),
    [(61, [0, 1.0083, 2.0167, 3.025], [2] * 4), (120, [0, 1, 2, 3, 4, 6], [2, 1, 2, 1, 1, 1])],
)
def test_movies_are_compared_at_the_same_times(tmp_path, interval, times, counts):
    movie = np.stack([slide(40 - k, k) for k in range(4)])
    write(tmp_path / "in", "ctrl_1.tif", movie, interval=60)
    write(tmp_path / "in", "ctrl_2.tif", movie, interval=interval)
    out = studied(stained(), tmp_path / "in").overview.batch.out
    rows = groups(out, "Stain (% of Tissue + Stain)")
    assert [row["Time (minutes)"] for row in rows] == pytest.approx(times, abs=1e-3)
    assert [row["n (Mouse)"] for row in rows] == counts


@settings(max_examples=40, derandomize=True)
@given(st.lists(st.none() | st.floats(-1e6, 1e6), max_size=6))
def test_a_spread_is_that_of_the_replicates_that_have_a_figure(values):
    known = [each for each in values if each is not None]
    spread = Spread.of(np.array(values, float).reshape(-1, 1))
    true = len(known), mean(known) if known else np.nan, stdev(known) if known[1:] else np.nan
    assert np.ravel(spread) == pytest.approx(true, nan_ok=True, abs=1e-6)


def test_a_finished_batch_is_grouped_anew_whatever_has_become_of_its_project(mice):
    project = stained(Measuring())
    batch = studied(project, mice, report=True).overview.batch
    last = LastBatch(str(mice), str(batch.out), signature=batch.signature)
    project = replace(project, last_batch=last, cleanup=Cleanup(90))
    with pytest.raises(Cancelled):
        regrouped(recalled(project, Work()), GROUPED, Work(is_cancelled=lambda: True))
    assert not (batch.out / SIGN).exists()

    regrouped(recalled(project, Work()), GROUPED, Work())
    assert len(groups(batch.out, "Stain (% of Tissue + Stain)")) == 2 and not aside(batch.out)
    assert table(batch.out / "summary.csv")[0]["Dose"] == "5mg"
    report = (batch.out / "report.html").read_text("utf-8")
    assert "grouped by Dose" in report and "confidence below" not in report

    as_one = replace(GROUPED, grouping=Grouping((), ("file",)))
    overview = regrouped(recalled(project, Work()), as_one, Work())
    assert groups(batch.out, "Stain (% of Tissue + Stain)")[0]["n (Image)"] == 6
    assert aside(batch.out)[0]["report.html"].decode() == report
    studied(project, mice)
    with pytest.raises(FoveateError, match="Another batch"):
        regrouped(overview, GROUPED, Work())


@pytest.mark.parametrize("name", ["ctrl_1.tif", "stray.tif"])
def test_groups_with_nothing_in_them_still_give_their_tables(tmp_path, name):
    write(tmp_path / "in", name, slide(0, 0))
    if name != "stray.tif":
        (tmp_path / "in" / name).write_bytes(b"damaged")
    out = studied(stained(), tmp_path / "in", report=True).overview.batch.out
    (row,) = sheet(out, "Replicates")
    assert name in row["Message"] and not sheet(out, "Groups")


def test_an_image_without_a_region_is_named_and_not_counted_for_its_figures(tmp_path):
    for name, widths in {"ctrl_1_a": (36, 4), "ctrl_1_b": (5, 5)}.items():
        write(tmp_path / "in", f"{name}.tif", slide(*widths))
    project = with_new_region(stained(), "Tumour")
    files = FileGroup((tmp_path / "in/ctrl_1_a.tif",), Path("ctrl_1_a.tif"))
    (image,) = load_images([files], project, Work()).images
    drawn = replace(image, regions=packed(np.ones((40, 50), "u1")))
    project = project.with_images(ImageSet("Drawn"), [drawn])
    out = studied(project, tmp_path / "in", report=True).overview.batch.out
    assert {("Tumour" in r["Figure"], r["Images"]) for r in sheet(out, "Groups")} == {
        (True, 1),
        (False, 2),
    }
    assert sheet(out, "Replicates")[0]["Message"] == "Without Tumour: ctrl_1_b.tif."
    assert "left out of its figures: 1 (ctrl_1_b.tif)" in (out / "report.html").read_text("utf-8")
