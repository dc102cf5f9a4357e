"""Live training and the preview, with no window: each job runs when the test says so."""

from dataclasses import replace

import numpy as np
import pytest
import tifffile

from analysed import ids_of
from foveate_core.analysis import separation
from foveate_core.jobs.export import export_images
from foveate_core.jobs.live import preview as previews
from foveate_core.jobs.live.preview import Preview
from foveate_core.jobs.live.subject import Subject
from foveate_core.jobs.live.training import LiveTraining, lacks
from foveate_core.jobs.object_edits import deleted
from foveate_core.jobs.results import result_of
from foveate_core.jobs.train import train
from foveate_core.models.segmenter import Segmenter
from foveate_core.pixels.box import Box
from foveate_core.pixels.lines import Line
from foveate_core.project.classes import Use
from foveate_core.project.measuring import Cleanup, Tidying
from foveate_core.project.outputs import Output
from foveate_core.project.project import Project
from foveate_core.viewing.overlay import Display
from foveate_core.work import Work
from runners import Manual
from scenes import cells, packed, project_of, strokes


class Bench:
    def __init__(self, project):
        self.project, self.drafts, self.failures, self.runner = project, [], [], Manual()
        self.live = LiveTraining(self, self.runner, self.failures.append)

    def set_models(self, project):
        self.project = project
        self.live.follow(True)

    def show_draft(self, draft):
        self.drafts.append(draft)


@pytest.fixture(scope="module")
def painted():
    pixels, truth = cells(0, (200, 700), size=7)
    return project_of((pixels, strokes(truth) * (np.arange(700) < 200)))


@pytest.fixture(scope="module")
def project(painted):
    return painted.with_model(train(painted, Work()))


def test_training_follows_the_labels_and_an_undo_ends_it(painted):
    bench, ready = Bench(painted), []
    bench.live.follow(False)
    assert not bench.live.is_running
    bench.live.follow(True)
    bench.live.follow(True)
    bench.live.when_ready(lambda: ready.append(bench.project.model))
    bench.runner.finish()
    assert bench.runner.started == 1 and ready == [bench.project.model] != [None]
    assert bench.drafts[0] is not None and bench.drafts[-1] is None
    trained = bench.project
    bench.set_models(replace(trained, settings=replace(trained.settings, seed=1)))
    assert bench.live.is_running
    bench.set_models(trained)
    assert not bench.live.is_running


def test_a_cancelled_or_failed_training_is_not_tried_again_until_an_edit(painted, monkeypatch):
    bench = Bench(painted)
    bench.live.follow(True)
    bench.runner.cancel()
    bench.live.follow(True)
    assert not bench.live.is_running
    monkeypatch.setattr("foveate_core.jobs.live.training.train", lambda *_: 1 / 0)
    bench.live.start()
    bench.runner.finish()
    bench.live.follow(True)
    assert bench.live.problem and len(bench.failures) == 1 and not bench.live.is_running
    assert lacks(Project()) == "Add an image first." and not lacks(painted)


class Shown:
    def __init__(self):
        self.segmenting, self.analysing = Manual(), Manual()
        self.preview = Preview(self.segmenting, self.analysing, lambda: None, pytest.fail)

    def follow(self, project):
        (image,) = project.images.values()
        self.preview.follow(Subject(project, image, 0, project.model))

    def settle(self):
        self.segmenting.finish()
        self.analysing.finish()
        assert self.preview.is_settled
        return self.preview.values.read(0)


def in_a_batch(project):
    (image,), rules = project.images.values(), project.rules_for(project.model)
    return result_of(Segmenter(project.model), image.image, rules, image.edits, Work()).frames[0]


def counting(project):
    return project.with_class(replace(project.classes[1], use=Use.COUNTED))


def test_the_preview_settles_on_what_a_batch_gives_and_segments_only_once(project):
    shown, marks = Shown(), np.zeros((200, 700), "u1")
    marks[50:90, 480:600] = 1
    (image,) = project.images.values()
    for each in (
        project,
        replace(project, cleanup=Cleanup(90, (Tidying(2, 200, True),))),
        counting(project).with_changed([replace(image, left_out=packed(marks))]),
    ):
        shown.follow(each)
        assert (shown.settle() == in_a_batch(each).classes.read(0)).all()
        assert shown.preview.analysis.tally == in_a_batch(each).tally
    assert shown.segmenting.started == 1


def test_going_back_to_an_image_or_exporting_it_needs_no_model(project, tmp_path, monkeypatch):
    shown, project = Shown(), counting(project)
    (image,), outputs = project.images.values(), [Output.LABELS, Output.IDS]
    other = replace(project, sets=()).with_images(project.sets[0], [replace(image, key="other")])
    other = other.without_images({image.key})
    for each in (project, other, project):
        shown.follow(each)
        values = shown.settle()
    assert shown.segmenting.started == 2 and (values == in_a_batch(project).classes.read(0)).all()
    assert shown.preview.confidence.chunks

    def exported(name, known):
        (folder := tmp_path / name).mkdir()
        assert not export_images(project, [image], False, outputs, folder, Display(), Work(), known)
        return [tifffile.imread(path).tobytes() for path in sorted(folder.glob("*.tif"))]

    plain = exported("plain", None)
    monkeypatch.delattr(Segmenter, "blocks")
    assert exported("quick", shown.preview.recent.of(project.model)) == plain and len(plain) == 2
    newer = replace(project.model, card=replace(project.model.card, key="new"))
    assert not shown.preview.recent.of(newer)


def test_an_edit_shows_while_a_newer_model_is_still_segmenting(project):
    shown, project = Shown(), counting(project)
    shown.follow(project)
    shown.settle()
    before = shown.preview.analysis
    newer = project.with_model(replace(project.model, card=replace(project.model.card, key="new")))
    shown.follow(newer)
    runs = before.separated[2].runs
    point = np.array([[runs.starts[-1] + 0.5, runs.rows[-1] + 0.5]])
    shown.follow(newer.with_changed([deleted(*project.images.values(), before, Line(point))]))
    shown.analysing.finish()
    assert shown.segmenting.is_active
    assert shown.preview.analysis.tally.objects[2] == before.tally.objects[2] - 1


def test_of_a_large_plane_only_the_view_is_done_until_objects_are_wanted(project, monkeypatch):
    monkeypatch.setattr(previews, "LARGE", 1000)
    shown = Shown()
    shown.preview.look_at(Box(0, 0, 100, 100))
    shown.follow(project)
    values = shown.settle()
    assert values[..., :512].all() and not values[..., 512:].any() and not shown.preview.analysis
    shown.follow(counting(project))
    assert shown.settle().all() and shown.preview.analysis


def test_a_cancelled_preview_shows_nothing_and_says_so(project):
    shown = Shown()
    shown.follow(project)
    shown.segmenting.cancel()
    shown.follow(project)
    assert shown.preview.values is None and "cancelled" in str(shown.preview.problem)
    assert not shown.segmenting.is_active


def test_an_edit_splits_only_the_clumps_that_it_has_changed(project, monkeypatch):
    shown, project, calls, lobes = Shown(), counting(project), [], separation._lobes
    shown.follow(project)
    shown.settle()
    monkeypatch.setattr(separation, "_lobes", lambda *own: calls.append(1) or lobes(*own))
    (image,), sight = project.images.values(), shown.preview.editable
    runs = sight.analysis.separated[2].runs
    image = deleted(
        image, sight.analysis, Line(np.array([[runs.starts[-1] + 0.5, runs.rows[-1] + 0.5]]))
    )
    after = sight.after(image.edits, Work())
    assert len(calls) <= 2 < after.tally.objects[2]
    batch = in_a_batch(project.with_changed([image]))
    assert (ids_of(after) == ids_of(batch)).all() and after.tally != sight.analysis.tally


@pytest.mark.parametrize("holds_still", [False, True])
def test_objects_of_a_large_plane_stay_for_one_who_works_on_them(project, monkeypatch, holds_still):
    monkeypatch.setattr(previews, "SMALL", 0)
    monkeypatch.setattr(previews, "LARGE", 0)
    shown, project = Shown(), counting(project)
    shown.preview.holds_still = holds_still
    shown.follow(project)
    shown.settle()
    card = replace(project.model.card, key="new")
    shown.follow(project.with_model(replace(project.model, card=card)))
    shown.segmenting.finish()
    assert (shown.preview.editable is not None) == holds_still


def test_no_draft_replaces_a_model_that_is_to_hold_still(project):
    bench = Bench(project)
    bench.live.holds_still = True
    bench.live.start()
    bench.runner.finish()
    assert bench.drafts == [None]
