import os
import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest
import tifffile

from batches import CALIBRATED, contents, reused, run, table, tables
from foveate_core.errors import Cancelled
from foveate_core.files.images import open_image
from foveate_core.jobs.batch import assistants
from foveate_core.jobs.batch import run as running
from foveate_core.jobs.batch.assistants import Assistant, are_worthwhile, hired
from foveate_core.jobs.batch.batch import Batch
from foveate_core.jobs.batch.folder import Folder, FolderTaken
from foveate_core.jobs.batch.plan import plan_batch
from foveate_core.jobs.batch.records import EDITED
from foveate_core.project.measuring import Cleanup, Tidying
from foveate_core.project.outputs import Output
from foveate_core.project.reading import Serial
from foveate_core.viewing.looks import Look
from foveate_core.viewing.overlay import Display, sort_of
from foveate_core.work import Work
from scenes import cells


@pytest.fixture
def alone(monkeypatch):
    """The names of the files that no assistant has done, in a batch that now is long enough."""
    names, process = [], running.process

    def noted(batch, folder, each, work):
        names.append(each.name)
        return process(batch, folder, each, work)

    monkeypatch.setattr(assistants, "FEWEST", 4)
    monkeypatch.setattr(running, "process", noted)
    return names


@pytest.fixture
def started(monkeypatch):
    processes, start = [], Assistant.__init__

    def noted(self, brief):
        start(self, brief)
        processes.append(self.process)

    monkeypatch.setattr(Assistant, "__init__", noted)
    return processes


def pictures(out):
    return {name: data for name, data in contents(out).items() if "/" in name}


def test_assistants_write_what_threads_do(project, folder, alone, started, monkeypatch):
    (own,) = project.images.values()
    tifffile.imwrite(folder / "painted.tif", own.stored.pixels.read(0)[0], **CALIBRATED)
    (folder / "bad.tif").write_text("no")
    for t in (1, 2, 4):
        tifffile.imwrite(folder / f"movie_t{t}.tif", cells(t)[0][0])
    odd = os.fsdecode(b"\xb5m.tif") if sys.platform == "linux" else "µm.tif"
    shutil.copy(folder / "m1_A01.tif", folder / odd)
    noise = np.random.default_rng(0).integers(0, 255, (700, 700)).astype(own.stored.pixels.dtype)
    tifffile.imwrite(folder / "large.tif", noise)
    monkeypatch.setattr(assistants, "SMALL", 400_000)
    (folder.parent / "numpy.py").write_text("raise SystemExit")  # among the user's own scripts
    monkeypatch.chdir(folder.parent)

    project = project.with_reading(replace(project.reading, serials=(Serial("T", "t"),)))
    project = replace(project, cleanup=Cleanup(55, (Tidying(2, 30, True, True, True),)))
    looks = {sort_of(open_image(folder / "m1_A01.tif")): (Look(0, "#00ff00", True, (3, 99.5)),)}
    outputs = frozenset([Output.OVERLAYS, Output.IDS])
    options = {"has_objects": True, "outputs": outputs, "view": Display(60, looks=looks)}
    helped = run(project, folder, "helped", Work(2), **options)
    assert alone == ["large.tif"] and [each.returncode is None for each in started] == [False] * 2
    plain = run(project, folder, "plain", Work(1), **options)
    assert len(started) == 2 and helped.finished == plain.finished
    assert tables(helped.batch.out) == tables(plain.batch.out)
    assert pictures(helped.batch.out) == pictures(plain.batch.out)
    rows = table(helped.batch.out / "summary.csv")
    assert {row["file"] for row in rows if EDITED in row["message"]} == {"painted.tif"}
    assert sum(reused(run(project, folder, "helped", Work(1), **options))) == len(plain.inputs) - 1


def test_a_thread_does_the_files_of_an_assistant_that_has_died(project, folder, alone, monkeypatch):
    done = Assistant.done

    def fatal(self, each):
        if each.name == "m3_A03.tif":
            self.process.kill()
        return done(self, each)

    monkeypatch.setattr(Assistant, "done", fatal)
    helped = run(project, folder, "helped", Work(2)).batch.out
    assert "m3_A03.tif" in alone and "m1_A01.tif" not in alone
    assert tables(helped) == tables(run(project, folder, "plain", Work(1)).batch.out)


def test_a_batch_goes_on_if_no_assistant_can_be_started(project, folder, alone, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(folder / "absent"))
    assert not run(project, folder, work=Work(2)).failures and len(alone) == 4


def test_what_ends_a_batch_in_an_assistant_is_told_as_ever(project, folder, alone, monkeypatch):
    done = Assistant.done

    def robbed(self, each):
        shutil.rmtree(folder.parent / "out/.foveate/drafts", ignore_errors=True)
        return done(self, each)

    monkeypatch.setattr(Assistant, "done", robbed)
    with pytest.raises(FolderTaken, match="another batch began"):
        run(project, folder, work=Work(2))


def test_a_cancel_does_not_wait_for_an_assistant(project, folder, alone, started, monkeypatch):
    asked = []

    def endless(self, each):
        asked.append(each)
        self.process.wait(60)  # as it does for its brief

    monkeypatch.setattr(Assistant, "done", endless)
    with pytest.raises(Cancelled):
        run(project, folder, work=Work(2, is_cancelled=lambda: bool(asked)))
    assert not alone and [each.returncode is None for each in started] == [False] * 2


def test_an_assistant_does_not_outlive_its_batch(project, folder):
    batch, first = Batch(project, folder.parent), plan_batch([folder], project.reading, Work())[0]
    with Folder.begun(batch.out, "") as held, hired(1, batch, held, Work()) as (assistant,):
        assert assistant.done(first).key
        assistant.process.stdin.close()  # as a kill of the batch does
        assert assistant.process.wait(60)


def test_only_many_small_files_and_a_light_project_get_assistants(project, folder, monkeypatch):
    batch, inputs = Batch(project, folder), plan_batch([folder], project.reading, Work())
    assert are_worthwhile(batch, inputs * 100, Work(2))
    assert not are_worthwhile(batch, inputs, Work(2))
    assert not are_worthwhile(batch, inputs * 100, Work(1))
    for limit in ("SMALL", "MOST_COPIED"):
        with monkeypatch.context() as patch:
            patch.setattr(assistants, limit, 1000)
            assert not are_worthwhile(batch, inputs * 100, Work(2))
