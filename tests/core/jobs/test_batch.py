import csv
import errno
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from dataclasses import replace
from unittest import mock

import numpy as np
import openpyxl
import pytest
import tifffile
from pylibCZIrw import czi
from scipy import ndimage

from foveate_core import cli
from foveate_core.errors import Cancelled, DiskFull, FoveateError
from foveate_core.files.channel_sets import grouped
from foveate_core.files.finding import expand
from foveate_core.files.project_file import save_project
from foveate_core.jobs.batch.earlier import recalled
from foveate_core.jobs.batch.one_file import Batch
from foveate_core.jobs.batch.overview import captions
from foveate_core.jobs.batch.plan import plan_batch
from foveate_core.jobs.batch.run import run_batch
from foveate_core.jobs.evaluate import evaluate
from foveate_core.jobs.load import load_images
from foveate_core.jobs.train import train
from foveate_core.pixels.images import PixelSize
from foveate_core.project.classes import Class
from foveate_core.project.measuring import Cleanup, Measuring, Tidying
from foveate_core.project.outputs import LastBatch, Output
from foveate_core.project.sets import ImageSet
from foveate_core.work import Work
from scenes import cells, image_of, packed, project_of, strokes, write_ome_set

CALIBRATED = {"imagej": True, "resolution": (2, 2), "metadata": {"unit": "um"}}


@pytest.fixture(scope="module")
def project():
    pixels, truth = cells(0, (200, 200))
    project = project_of((image_of(pixels, pixel_size=PixelSize(0.5, 0.5)), strokes(truth)))
    project = project.with_class(Class(2, "=<b>cell", "#ff0000"))
    return project.with_model(train(project, Work()))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    for seed in range(1, 5):
        tifffile.imwrite(tmp_path / f"in/m{seed}_A0{seed}.tif", cells(seed)[0][0], **CALIBRATED)
    return tmp_path / "in"


def run(project, folder, out="out", work=None, report=False, **options):
    batch = Batch(project, folder.parent / out, **options)
    return run_batch(
        batch, plan_batch([folder], project.reading, Work()), report, lambda *_: 0, work or Work()
    )


def reused(overview):
    return [end.is_reused for end in overview.finished]


def table(path):
    with path.open(encoding="utf-8-sig") as stream:
        return list(csv.DictReader(stream))


def tables(out):
    sheet = list(openpyxl.load_workbook(out / "results.xlsx")["Images"].values)
    return [path.read_bytes() for path in sorted(out.glob("*.csv"))], sheet


def test_tables_are_kept_when_other_images_take_their_place(project, folder):
    out = run(project, folder, report=True).batch.out
    tifffile.imwrite(folder / "more.tif", cells(9)[0][0])
    assert run(project, folder).kept is None
    first, other = tables(out), folder.with_name("day 2")
    other.mkdir()
    for path in folder.iterdir():  # the same names
        tifffile.imwrite(other / path.name, cells(8)[0][0])
    kept = run(project, other).kept
    assert tables(kept) == first != tables(out) and (kept / "report.html").exists()
    assert run(project, other).kept is None


def test_results_are_kept_when_other_images_take_their_names(project, folder):
    def results(out):
        return {p.relative_to(out): p.read_bytes() for o in Output for p in out.glob(f"{o}/**/*.*")}

    out = run(project, folder, outputs=frozenset([Output.MASKS, Output.ROIS])).batch.out
    first, other = results(out), folder.with_name("day 2")
    other.mkdir()
    for path in folder.iterdir():
        tifffile.imwrite(other / path.name, cells(8)[0][0])
    kept = run(project, other).kept
    assert len(first) == 16 and results(kept) == first != results(out)
    assert results(out).keys() == first.keys()

    tifffile.imwrite(other / "m1_A01.tif", cells(7)[0][0])  # a new version is not another image
    run(project, other)
    assert not run(project, other.rename(folder.with_name("moved"))).kept  # nor is a moved one
    assert [path for path in kept.parent.iterdir() if results(path)] == [kept]


def test_edits_to_results_are_kept_and_a_copied_folder_is_not_taken_for_one(project, folder):
    out = run(project, folder).batch.out
    fresh = tables(out)
    shutil.copytree(out, folder.with_name("copy"), copy_function=shutil.copyfile)
    assert all(reused(copy := run(project, folder, "copy"))) and copy.kept is None
    mine = (out / "summary.csv").read_bytes().replace(b",", b";")  # as Excel may save it
    (out / "summary.csv").write_bytes(mine)
    tifffile.imwrite(out / "labels/m1_A01.tif", np.zeros((9, 9), "u1"))
    again = run(project, folder)
    assert reused(again) == [False, True, True, True] and tables(out) == fresh
    assert (again.kept / "summary.csv").read_bytes() == mine
    assert not tifffile.imread(again.kept / "labels/m1_A01.tif").any()
    with pytest.raises(FoveateError, match="no images"):
        plan_batch([out], project.reading, Work())


def test_a_disk_that_fills_during_the_workbook_is_named_and_leaves_no_edit(project, folder):
    run(project, folder)
    full = OSError(errno.ENOSPC, "No space left")
    with (
        mock.patch("xlsxwriter.Workbook._store_workbook", side_effect=full),
        pytest.raises(DiskFull),
    ):
        run(replace(project, cleanup=Cleanup(90)), folder)
    assert run(project, folder).kept is None


def test_a_locked_subfolder_fails_alone(project, folder):
    (locked := folder / "locked").mkdir()

    def refusing(function):
        def call(path, *more, **options):
            if str(path) == str(locked):
                raise PermissionError(errno.EACCES, "Permission denied", str(path))
            return function(path, *more, **options)

        return call

    with mock.patch("os.scandir", refusing(os.scandir)):
        states = [end.state for end in run(project, folder).finished]
    assert states.count("failed") == 1 and len(states) == 5


def test_a_batch_is_recalled_with_its_failures_and_only_once_it_has_finished(project, folder):
    out = run(project, folder).batch.out
    project = replace(project, last_batch=LastBatch(str(folder), str(out)))
    (folder / "m1_A01.tif").write_bytes(b"damaged since")
    run(project, folder)
    assert [each.name for each in recalled(project, Work()).failures] == ["m1_A01.tif"]

    def stop(index, end):
        if index:
            raise Cancelled

    with pytest.raises(Cancelled):
        batch = Batch(replace(project, cleanup=Cleanup(90)), out)
        run_batch(batch, plan_batch([folder], project.reading, Work()), False, stop, Work(1))
    with pytest.raises(FoveateError, match="did not finish"):
        recalled(project, Work())


def test_real_times_reach_the_workbook_and_the_plots(project, tmp_path):
    (folder := tmp_path / "in").mkdir()
    about = {"axes": "TYX", "finterval": 1800}
    tifffile.imwrite(folder / "a.tif", cells(1)[0].repeat(3, 0), imagej=True, metadata=about)
    overview = run(project, folder, report=True)
    titles, *rows = openpyxl.load_workbook(overview.batch.out / "results.xlsx")["Planes"].values
    assert [row[titles.index("Time (minutes)")] for row in rows] == [0, 30, 60]
    assert captions(overview.entries(), bool) == {1: "0", 2: "30", 3: "60"}
    assert "Time (minutes)" in (overview.batch.out / "report.html").read_text("utf-8")


def test_a_change_to_any_file_of_an_ome_set_is_noticed(project, tmp_path):
    (folder := tmp_path / "in").mkdir()
    frames = np.stack([cells(seed)[0][0] for seed in range(3)])
    first, _ = write_ome_set(folder, frames[:2])
    run(project, folder)
    written = first.stat().st_mtime_ns
    write_ome_set(folder, frames[::2])
    os.utime(first, ns=(written, written))
    assert reused(run(project, folder)) + reused(run(project, folder)) == [False, True]


def test_files_named_like_anothers_scene_or_plane_get_results_of_their_own(project, tmp_path):
    (folder := tmp_path / "in").mkdir()
    frames = np.stack([cells(seed)[0][0] for seed in range(2)])
    tifffile.imwrite(folder / "s.tif", frames)
    for name, values in [("p", frames[0]), ("p", frames[0, 9:]), ("p #1", frames[1])]:
        tifffile.imwrite(folder / f"{name}.tif", values, append=True)
    tifffile.imwrite(folder / "s_t001_z001.tif", frames[1])
    out = run(project, folder, outputs=frozenset([Output.PNG])).batch.out
    assert [len(list((out / name).iterdir())) for name in ("labels", "png")] == [5, 6]


def test_the_part_of_a_mosaic_that_was_never_scanned_is_in_no_figure(project, tmp_path):
    (folder := tmp_path / "in").mkdir()
    pixels, truth = cells(1, (200, 200))
    with czi.create_czi(str(folder / "a.czi")) as file:
        for y, x in [(0, 0), (0, 100), (100, 0)]:
            file.write(pixels[0, y : y + 100, x : x + 100, None].copy(), (x, y))
    truth[100:, 100:] = 0
    found = tifffile.imread(run(project, folder).batch.out / "labels/a.tif")
    assert np.array_equal(found > 0, truth > 0) and (found == truth).mean() > 0.97


def test_a_score_is_quoted_only_for_the_clean_up_that_it_was_measured_with(project, folder):
    project = project.with_card(project.model.card.key, score=evaluate(project, Work()).score)
    cases = {Cleanup(0, (Tidying(2, drops_border=True),)): True, Cleanup(95): False}
    for cleanup, is_quoted in cases.items():
        out = run(replace(project, cleanup=cleanup), folder, report=True).batch.out
        report = (out / "report.html").read_text("utf-8")
        assert ("pixel error was" in report, "pixels are wrong" in report) == (is_quoted,) * 2


def test_a_size_in_micrometres_marks_an_image_that_has_no_pixel_size(project, folder):
    tifffile.imwrite(folder / "plain.tif", cells(1)[0][0])
    cleanup = Cleanup(0, (Tidying(2, 9),), PixelSize(0.5, 0.5))
    ends = run(replace(project, cleanup=cleanup), folder).finished
    assert [end.state for end in ends] == ["ok"] * 4 + ["check"] and "0.5 µm" in ends[4].message


def test_a_mixed_folder_gives_the_right_rows(project, folder):
    pixels, truth = cells(1)
    empty = np.random.default_rng(0).normal(60, 12, (96, 128)).astype("u1")
    others = {
        "empty": empty,
        "deep": pixels[0].astype("u2"),
        "colour": np.dstack(cells(1, channels=3)[0]),
    }
    for name, values in (others | {"@pale": pixels[0] // 2 + 120}).items():
        tifffile.imwrite(folder / f"{name}.tif", values)
    (folder / "cut.tif").write_bytes((folder / "empty.tif").read_bytes()[:5000])
    (folder / "nothing.tif").touch()
    project = replace(
        project,
        cleanup=Cleanup(0, (Tidying(2, 9),)),
        measuring=Measuring(unlisted=(1,), columns=(("well", (1, 0)),)),
    )
    out = run(project, folder, report=True, has_objects=True).batch.out
    rows = {row["file"]: row for row in table(out / "summary.csv")}
    states = {
        name.removesuffix(".tif"): row["status"] for name, row in rows.items() if "_" not in name
    }
    assert states == {"'@pale": "check", "empty": "ok"} | dict.fromkeys(
        ["colour", "cut", "deep", "nothing"], "failed"
    )
    assert [rows["empty.tif"][k] for k in ("pixels", "percent", "objects", "area_um2")] == [
        "0",
        "0",
        "0",
        "",
    ]
    assert [rows["cut.tif"][k] for k in ("pixels", "percent", "objects")] == ["", "", ""]
    assert "16-bit" in rows["deep.tif"]["message"] and "unlike" in rows["'@pale.tif"]["message"]

    found, row = tifffile.imread(out / "labels/m1_A01.tif") == 2, rows["m1_A01.tif"]
    numbers, count = ndimage.label(found, np.ones((3, 3)))
    assert (found == (truth == 2)).mean() > 0.96
    assert (row["status"], row["class"], row["well"]) == ("ok", "'=<b>cell", "A01")
    figures = [float(row[k]) for k in ("pixels", "percent", "area_um2", "objects")]
    assert figures == pytest.approx([found.sum(), 100 * found.mean(), found.sum() / 4, count])
    objects = [each for each in table(out / "objects.csv") if each["well"] == "A01"]
    means = ndimage.mean(pixels[0], numbers, range(1, count + 1))
    assert [float(each["mean_Channel 1"]) for each in objects] == pytest.approx(means)

    sheet = openpyxl.load_workbook(out / "results.xlsx")["Images"]
    assert not [cell for line in sheet for cell in line if cell.data_type == "f"]
    titles, *lines = sheet.values
    counts = {line[0]: line[titles.index("=<b>cell: objects")] for line in lines}
    assert (len(counts), counts["m1_A01.tif"], counts["empty.tif"], counts["cut.tif"]) == (
        10,
        count,
        0,
        None,
    )
    assert sheet.parent["Objects"].max_row == len(table(out / "objects.csv")) + 1
    report = (out / "report.html").read_text("utf-8")
    assert "=<b>cell" not in report and not re.search(r'(src|href)="(?!data:)', report)
    assert all(
        words in report
        for words in ("cut.tif", "Kharma", "Dumont", "under 9 pixels", "<svg", "7 levels")
    )


def test_percent_is_of_the_whole_and_left_out_regions_are_not_measured(project, folder):
    (image,), _ = load_images(grouped(expand([folder / "m1_A01.tif"]), ()), project, Work())
    marks = np.zeros((96, 128), "u1")
    marks[:, :64] = 1
    drawn = project.with_images(ImageSet("more"), [replace(image, left_out=packed(marks))])
    assert drawn.fingerprint == project.fingerprint
    run(project, folder)
    overview = run(replace(drawn, measuring=Measuring(outside=(1,))), folder)
    assert reused(overview) == [False, True, True, True]
    assert ((tifffile.imread(folder.parent / "out/labels/m1_A01.tif") == 0) == marks).all()
    rows = table(folder.parent / "out/summary.csv")
    assert [row["percent"] for row in rows[:2]] == ["", "100"]
    assert sum(int(row["pixels"]) for row in rows[:2]) == 96 * 64


def test_only_what_has_changed_is_done_again_and_the_tables_come_out_the_same(project, folder):
    out = run(project, folder, has_objects=True).batch.out
    before = tables(out)
    assert reused(run(project, folder)) == [True] * 4
    (out / "labels/m2_A02.tif").unlink()
    os.utime(folder / "m3_A03.tif", (1, 1))
    assert reused(run(project, folder)) == [True, False, False, True]
    assert tables(out) == before
    other = replace(project.model, card=replace(project.model.card, key="other"))
    for changed in (replace(project, cleanup=Cleanup(90)), project.with_model(other), project):
        assert reused(run(changed, folder)) == [False] * 4
    assert tables(out) == before


def test_a_cancelled_batch_resumes_and_results_are_never_inputs(project, folder):
    stop = Work(1, is_cancelled=lambda: len(list(folder.glob(".foveate/*"))) >= 2)
    with pytest.raises(Cancelled):
        run(project, folder, "in", stop, outputs=frozenset(Output))
    assert reused(run(project, folder, "in", outputs=frozenset(Output))) == [
        True,
        True,
        False,
        False,
    ]
    assert reused(run(project, folder, "in")) == [True] * 4


def test_a_workbook_that_the_user_has_worked_in_is_kept(project, folder):
    path = run(project, folder).batch.out / "results.xlsx"
    book = openpyxl.load_workbook(path)
    book.properties.lastModifiedBy = "someone"
    book.save(path)
    mine = path.read_bytes()
    run(project, folder)
    assert path.read_bytes() == mine and path.with_name("results (2).xlsx").exists()


@pytest.fixture
def saved(project, folder):
    save_project(project, folder.parent / "p.foveate", None, Work())
    return ["segment", str(folder.parent / "p.foveate"), str(folder), "--objects", "--out"]


def many(folder):
    for seed in range(5, 40):
        tifffile.imwrite(folder / f"x{seed}.tif", cells(seed, (400, 400))[0][0])


def wait_for_results(out, count):
    for _ in range(6000):
        if len(list(out.glob("labels/*.tif"))) >= count:
            return
        time.sleep(0.01)
    raise TimeoutError


@pytest.mark.skipif(os.name == "nt", reason="needs a file-size limit")
def test_neither_a_kill_nor_a_full_disk_leaves_half_a_result(saved, folder):
    many(folder)
    out, whole = folder.parent / "out", folder.parent / "whole"
    assert cli.main([*saved, str(whole)]) == 0
    command = [sys.executable, "-m", "foveate_app", *saved, out]
    full = subprocess.run(
        ["sh", "-c", 'ulimit -f 8; exec "$@"', "sh", *command], capture_output=True, text=True
    )
    assert (full.returncode, full.stderr.count("the disk is full"), "Traceback" in full.stderr) == (
        1,
        1,
        False,
    )
    with subprocess.Popen(command) as process:
        wait_for_results(out, 10)
        process.kill()
    for path in out.glob("labels/*.tif"):
        assert path.read_bytes() == (whole / "labels" / path.name).read_bytes()
    assert cli.main([*saved, str(out)]) == 0
    assert tables(out) == tables(whole) and not list(out.rglob("labels/*.part"))


def test_a_cluster_that_loses_a_worker_gives_the_tables_of_a_local_run(saved, folder):
    from distributed import LocalCluster

    many(folder)
    (folder / "bad.tif").write_text("no")
    out, local = folder.parent / "out", folder.parent / "local"
    assert cli.main([*saved, str(local)]) == 1
    with LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, processes=True
    ) as scheduler:
        address = scheduler.scheduler_address
        start = [
            sys.executable,
            "-m",
            "distributed.cli.dask_worker",
            address,
            "--host",
            "127.0.0.1",
        ]
        options = ["--no-nanny", "--no-dashboard", "--nthreads", "1"]
        workers = [
            subprocess.Popen([*start, *options], stderr=subprocess.DEVNULL) for _ in range(2)
        ]
        try:
            scheduler.wait_for_workers(2, timeout=60)
            command = [sys.executable, "-m", "foveate_app", *saved, out, "--cluster", address]
            with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
                wait_for_results(out, 6)
                workers[0].kill()
                assert len(list(out.glob("labels/*.tif"))) < 39
                assert "bad.tif" in process.communicate(timeout=120)[1]
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert process.returncode == 1
    assert tables(out) == tables(local)


def test_a_cluster_that_is_not_there_is_named(saved, folder, capsys, monkeypatch):
    from foveate_core.jobs.batch import cluster

    monkeypatch.setattr(cluster, "PATIENCE", 0.2)
    with socket.socket() as own:  # bound but not listening, so that nothing else is reached
        own.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{own.getsockname()[1]}"
        assert cli.main([*saved, str(folder.parent / "out"), "--cluster", address]) == 1
    assert f'Cannot reach a Dask scheduler at "{address}"' in capsys.readouterr().err


def test_a_scene_with_other_channels_fails_alone_and_linked_folders_are_searched(project, folder):
    (other := folder.parent / "other").mkdir()
    with tifffile.TiffWriter(other / "two.ome.tif") as file:
        file.write(cells(1, channels=2)[0], metadata={"axes": "CYX", "Name": "a"})
        file.write(cells(1)[0][0], metadata={"Name": "b"})
    (folder / "linked").symlink_to(other)
    (other / "back").symlink_to(folder)
    rows = table(run(project, folder).batch.out / "summary.csv")
    states = {
        row["file"]: row["status"] for row in rows if "m1" in row["file"] or "two" in row["file"]
    }
    assert states == {
        "linked/two.ome.tif #1 a": "failed",
        "linked/two.ome.tif #2 b": "ok",
        "m1_A01.tif": "ok",
    }
