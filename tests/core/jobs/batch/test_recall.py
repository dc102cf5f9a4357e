import shutil
from dataclasses import replace

import pytest
import tifffile

from batches import CALIBRATED, entries, retrained, run, stopped
from foveate_core.errors import FoveateError
from foveate_core.jobs.batch.folder import ASIDE
from foveate_core.jobs.batch.recall import recalled
from foveate_core.jobs.batch.reporting.thumbnails import thumbnail
from foveate_core.project.measuring import Cleanup, Measuring
from foveate_core.project.outputs import LastBatch
from foveate_core.work import Work
from scenes import cells


def batched(project, folder):
    """As the window leaves it after a batch."""
    batch = run(project, folder).batch
    last = LastBatch(str(folder), str(batch.out), signature=batch.signature)
    return replace(project.keeping(project.model), last_batch=last)


def figures(overview):
    return {
        c.name: [each.figure("percent", c) for each in entries(overview)] for c in overview.classes
    }


def test_a_batch_is_recalled_with_its_failures_and_only_once_it_has_finished(project, folder):
    (folder / "m1_A01.tif").write_bytes(b"damaged")
    project = batched(project, folder)
    ((name, message),) = recalled(project, Work()).failures
    assert name == "m1_A01.tif" and name in message
    stopped(changed := replace(project, cleanup=Cleanup(90)), folder)
    with pytest.raises(FoveateError, match="did not finish"):
        recalled(changed, Work())


@pytest.mark.parametrize("is_copy", [False, True])
def test_another_projects_results_are_never_shown_as_ones_own(project, folder, is_copy):
    mine, open_now = batched(project, folder), run(project, folder)
    before = figures(open_now)
    other = replace(project if is_copy else retrained(project), cleanup=Cleanup(99))
    assert figures(run(other, folder)) != before
    assert figures(recalled(mine, Work())) == before
    with pytest.raises(FoveateError, match="a later batch"):
        entries(open_now)
    shutil.rmtree(folder.parent / "out" / ASIDE)
    with pytest.raises(FoveateError, match="another project"):
        recalled(mine, Work())


def test_a_review_has_the_classes_of_its_batch_whatever_became_of_them(project, folder):
    project = batched(replace(project, measuring=Measuring(outside=(1,))), folder)
    before = figures(recalled(project, Work()))
    merged = project.without_class(2, heir=1).without_class(1)
    for later in (merged, merged.without_model(project.model.card.key)):
        assert figures(recalled(later, Work())) == before and "=<b>cell" in before


def test_figures_outlive_their_images_but_are_never_drawn_on_others(project, folder):
    project = batched(project, folder)
    (folder / "m1_A01.tif").unlink()
    tifffile.imwrite(folder / "m2_A02.tif", cells(8)[0][0], **CALIBRATED)
    overview = recalled(project, Work())
    pictures = [thumbnail(overview.batch, each, 64, Work()) for each in entries(overview)]
    assert [each is not None for each in pictures] == [False, False, True, True]
