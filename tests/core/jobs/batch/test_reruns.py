import os
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
import tifffile

from batches import aside, contents, retrained, reused, run, stopped, table, tables
from foveate_core.errors import Cancelled
from foveate_core.files.fingerprints import fingerprint
from foveate_core.jobs.batch.records import record_paths
from foveate_core.jobs.load import open_group
from foveate_core.project.measuring import Cleanup
from foveate_core.project.outputs import Output
from foveate_core.work import Work
from scenes import cells, write_ome_set


def test_only_what_has_changed_is_done_again_and_the_tables_come_out_the_same(project, folder):
    out = run(project, folder, has_objects=True).batch.out
    before = tables(out)
    assert reused(run(project, folder)) == [True] * 4
    (out / "labels/m2_A02.tif").unlink()
    os.utime(folder / "m3_A03.tif", (1, 1))
    assert reused(run(project, folder)) == [True, False, True, True]
    assert tables(out) == before and not aside(out)
    other = replace(project.model, card=replace(project.model.card, key="other"))
    for changed in (replace(project, cleanup=Cleanup(90)), project.with_model(other), project):
        assert reused(run(changed, folder)) == [False] * 4
    assert tables(out) == before


def test_a_cancelled_batch_resumes_and_results_are_never_inputs(project, folder):
    stop = Work(1, is_cancelled=lambda: len(list(folder.glob(".foveate/" + "?" * 32))) >= 2)
    with pytest.raises(Cancelled):
        run(project, folder, "in", stop, outputs=frozenset(Output))
    assert reused(run(project, folder, "in", outputs=frozenset(Output))) == [
        True,
        True,
        False,
        False,
    ]
    assert reused(run(project, folder, "in")) == [True] * 4


def test_a_change_to_any_file_of_an_ome_set_is_noticed(project, tmp_path):
    (folder := tmp_path / "in").mkdir()
    frames = np.stack([cells(seed)[0][0] for seed in range(3)])
    first, _ = write_ome_set(folder, frames[:2])
    run(project, folder)
    written = first.stat().st_mtime_ns
    write_ome_set(folder, frames[::2])
    os.utime(first, ns=(written, written))
    assert reused(run(project, folder)) + reused(run(project, folder)) == [False, True]


def test_a_change_to_the_file_that_describes_a_set_is_noticed(project, tmp_path):
    (folder := tmp_path / "in").mkdir()
    write_ome_set(folder, np.stack([cells(seed)[0][0] for seed in range(2)]), has_companion=True)
    run(project, folder)
    path, size = folder / "t.companion.ome", 'PhysicalSizeX="0.5" PhysicalSizeY="0.5" SizeC'
    path.write_text(path.read_text().replace("SizeC", size))
    row = table(run(project, folder).batch.out / "summary.csv")[0]
    assert float(row["area_um2"]) == int(row["pixels"]) / 4


def test_a_tiff_is_parsed_once_to_plan_and_once_to_be_read(project, folder):
    opened, start = [], tifffile.TiffFile.__init__

    def counting(tiff, file, **options):
        opened.append(file)
        start(tiff, file, **options)

    with mock.patch.object(tifffile.TiffFile, "__init__", counting):
        run(project, folder)
    assert opened.count(folder / "m2_A02.tif") == 2


def test_one_changed_byte_of_an_input_is_noticed_though_its_size_and_time_are_not(project, folder):
    pixels = cells(1, (1200, 1200))[0][0]
    tifffile.imwrite(path := folder / "z.tif", pixels)
    run(project, folder)
    before, glance = path.stat(), fingerprint([path])
    pixels[62, 0] ^= 128
    tifffile.imwrite(path, pixels)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert fingerprint([path]) == glance
    assert reused(run(project, folder)) == [True] * 4 + [False]


def test_a_rerun_opens_one_image_and_sets_nothing_aside(project, folder):
    out = run(project, folder, report=True).batch.out
    assert run(project, folder, outputs=frozenset([Output.ROIS])).kept is None
    assert run(project, folder, outputs=frozenset(Output), has_objects=True).kept is None
    with mock.patch("foveate_core.jobs.batch.one_file.open_group", wraps=open_group) as opening:
        assert all(reused(run(project, folder)))
    assert opening.call_count == 1  # to see that the project suits any
    assert all(reused(run(project, folder.rename(folder.with_name("moved"))))) and not aside(out)


def test_what_a_finished_run_wrote_is_renewed_but_not_what_a_stopped_one_began(project, folder):
    out = run(project, folder, report=True, outputs=frozenset([Output.ROIS])).batch.out
    names = contents(out).keys()
    stopped(retrained(project), folder, outputs=frozenset([Output.PROBABILITIES]))
    run(retrained(project), folder)
    assert contents(out).keys() == names and not (out / "probabilities").exists()


def test_every_result_is_on_the_disk_before_the_sign_goes(project, folder):
    flushed, signs = set(), []

    def fsync(descriptor):
        flushed.add(os.fstat(descriptor).st_ino)
        signs.append(any(folder.parent.rglob("BATCH NOT FINISHED.txt")))

    with mock.patch("os.fsync", fsync):
        out = run(project, folder, report=True, outputs=frozenset([Output.ROIS])).batch.out
    assert {(out / name).stat().st_ino for name in contents(out)} <= flushed and all(signs)


@pytest.mark.parametrize("length", [0, 5000])
def test_results_that_a_loss_of_power_left_blank_are_made_again(project, folder, length):
    out = run(project, folder).batch.out
    before = contents(out)
    for path in [*(out / "labels").rglob("*.tif"), *record_paths(out)]:
        path.write_bytes(bytes(length))
    assert not run(project, folder).failures
    assert all(contents(out)[name] == own for name, own in before.items() if ".tif" in str(name))
