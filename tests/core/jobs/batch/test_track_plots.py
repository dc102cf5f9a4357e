"""The plots of tracks, against movies whose speeds and lineages are known."""

from dataclasses import replace

import numpy as np
import openpyxl
import pytest

import dividing
from batches import run, table
from foveate_core.jobs.batch.reporting.plots import Form, Wish, forms_for, plot_of
from foveate_core.jobs.batch.reporting.study import Study
from foveate_core.jobs.track_plots import Lineages, View
from foveate_core.viewing.charts import Series
from foveate_core.viewing.drawing import svg
from foveate_core.viewing.track_charts import Tree
from foveate_core.work import Work
from studies import GROUPED, sheet, write

# The pace and the frames of each movie. The first mouse has two, of other lengths.
MOVIES = {"low_m1_a": (1, 6), "low_m1_b": (2, 3), "low_m2_a": (1, 5), "high_m3_a": (4, 6)}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("movies") / "in"
    for name, own in MOVIES.items():
        dividing.write(folder / f"{name}.tif", dividing.movie(*own).pixels)
    project = dividing.tracked(replace(dividing.counter(), measuring=GROUPED))
    return Study.of(run(project, folder, report=True, has_objects=True), Work())


def test_the_workbook_lists_objects_and_tracks_in_words_with_the_chief_figures_first(study):
    out = study.overview.batch.out
    book = openpyxl.load_workbook(out / "results.xlsx")
    titles, *rows = book["Objects"].values
    first = "Time point", "Class", "Object", "Track", "Parent track", "Id", "Area (µm²)"
    assert titles[titles.index("Time point") :][:7] == first
    assert all(any(cell is not None for cell in own) for own in zip(*rows, strict=True))
    areas = [float(each["area_um2"]) for each in table(out / "objects.csv")]
    assert [row[titles.index("Area (µm²)")] for row in rows] == pytest.approx(areas)
    titles = next(book["Tracks"].values)
    assert titles.index("Speed (µm/min)") < titles.index("Path (pixels)")
    assert "Z" not in next(book["Time points"].values)
    assert "4 files, 20 frames measured" in (out / "report.html").read_text("utf-8")


def test_a_tree_too_crowded_for_level_numbers_turns_them():
    numbers = [(x, 0, str(700 + x)) for x in range(22)]
    line = Series(
        name="", colour="#000000", x=np.arange(22.0), y=np.arange(22.0), tags=np.arange(22)
    )
    assert ">721<" in svg(Tree(upward="Time", series=[line], numbers=numbers), "")[0]


def test_speeds_are_compared_by_replicate_over_movies_of_any_length(study):
    out, speed = study.overview.batch.out, study.of_tracks[0]
    rows = table(out / "tracks.csv")
    means = {
        mouse: np.mean([float(e["speed_um_per_min"]) for e in rows if mouse in e["file"]])
        for mouse in ("m1", "m2", "m3")
    }
    assert means["m2"] == pytest.approx(4 * 0.5 / 5, abs=0.01)  # the mother stands still
    assert means["m3"] == pytest.approx((2 * 2 + 2 * 0.5) / 5, abs=0.01)
    chart = plot_of(study, Wish(forms_for(study)[0], speed), Work()).chart
    assert chart.upward == "Cell: mean track speed (µm/min)"
    groups = {name: sorted(each.y) for name, each in zip(chart.names, chart.series, strict=True)}
    assert groups["low"] == pytest.approx(sorted([means["m1"], means["m2"]]), rel=1e-3)
    found = {e["Mouse"]: e[chart.upward] for e in sheet(out, "Replicates (tracks)")}
    assert found == pytest.approx(means, rel=1e-3)
    own = [e for e in sheet(out, "Groups (tracks)") if e["Figure"] == chart.upward]
    assert {e["Dose"]: e["n (Mouse)"] for e in own} == {"low": 2, "high": 1}
    report = (out / "report.html").read_text("utf-8")
    assert chart.upward in report and report.count("each fork a division") == len(MOVIES)


def test_a_movie_with_no_clock_is_not_left_out_of_the_speeds(tmp_path):
    pixels = dividing.movie().pixels
    dividing.write(tmp_path / "in/low_m1.tif", pixels)
    write(tmp_path / "in", "low_m2.tif", pixels)
    project = dividing.tracked(replace(dividing.counter(), measuring=GROUPED))
    study = Study.of(run(project, tmp_path / "in"), Work())
    chart = plot_of(study, Wish(Form.BY_GROUP, study.of_tracks[0]), Work()).chart
    assert "pixels/frame" in chart.upward and chart.series[0].y == pytest.approx([1.2, 1.2], 0.02)
    assert "1 of 2 movies have no time" in study.replicates.doubts[-1]


def test_each_mark_leads_to_its_own_cell(study):
    rows = table(study.overview.batch.out / "objects.csv")
    known = {(e["file"], int(e["t"]), int(e["id"])): e for e in rows}
    bright = next(each for each in study.measures if each.name.startswith("mean_"))
    wishes = [Wish(view, bright, frame=study.movies[3][2], track=3) for view in View]
    for wish in [*wishes, Wish(Form.SCATTER, study.of_tracks[0], study.of_tracks[3])]:
        plot = plot_of(study, wish, Work())
        marks = [(t, y) for s in plot.chart.series for t, y in zip(s.tags, s.y, strict=True)]
        assert len(marks) > 10
        for tag, y in (each for each in marks if np.isfinite(each[1])):
            entry = study.entries[(target := plot.target(tag)).frame]
            row = known[entry.image.name, entry.t_and_z[0], target.id]
            assert int(row["track"]) == target.track
            if wish.form is not Form.SCATTER:
                name = {View.TRACES: bright.name, View.TREE: "time_s", View.PATHS: "y_um"}
                scale = 60 if wish.form is View.TREE else 1
                assert entry.image.name == "low_m2_a.tif"
                assert y * scale == pytest.approx(float(row[name[wish.form]]), rel=1e-3)


def lineages(mothers, frames=2):
    """Each track has two frames, and follows its mother."""
    starts = {}
    for track, mother in mothers.items():
        starts[track] = starts[mother] + frames if mother else 0
    rows = sorted(
        (starts[k] + t, k, m or np.nan) for k, m in mothers.items() for t in range(frames)
    )
    t, track, parent = np.array(rows, float).reshape(-1, 3).T
    own = {"t": t, "frame": t, "id": track, "track": track, "parent_track": parent, "pixels": t}
    return Lineages.of([own | {"x_px": t, "y_px": t}] * bool(rows), np.arange(8), "", 8)


def test_a_mother_lies_between_her_daughters_and_no_branches_cross():
    own = lineages({1: 0, 2: 0, 3: 0, 4: 1, 5: 1, 6: 3, 7: 3, 8: 4, 9: 4})
    plot = own.plot(View.TREE, "pixels")
    places = {int(words): x for x, _, words in plot.chart.numbers}
    assert places == {8: 0, 9: 1, 5: 2, 6: 3, 7: 4, 4: 0.5, 1: 1.25, 3: 3.5}
    assert plot.caption.endswith("with no division: 1.")
    alone = own.plot(View.TRACES, "pixels", 6, is_alone=True).chart
    assert [each.name for each in alone.series] == ["Track 3", "Track 6", "Track 7"]


def test_many_tracks_are_cut_short_with_a_word_but_the_median_is_of_all(monkeypatch):
    monkeypatch.setattr("foveate_core.jobs.track_plots.MOST_POINTS", 100)
    own = lineages(dict.fromkeys(range(1, 401), 0))
    plot = own.plot(View.TRACES, "id")
    assert "longest 50 of 400" in plot.caption and list(plot.chart.median.y) == [200.5] * 2
    tree = own.plot(View.TREE, "id", 400)
    assert "150 of 400" in tree.caption and 400 in own.table["track"][svg(tree.chart, "")[1].tags]
    assert all(lineages({}).plot(view, "pixels").chart.is_empty for view in View)
