from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from foveate_core.errors import FoveateError
from foveate_core.jobs.train import train
from foveate_core.pixels.brush import sweep
from foveate_core.project import history
from foveate_core.project.history import History
from foveate_core.project.project import Project
from foveate_core.project.sets import ImageSet, Role
from foveate_core.project.settings import NTreeSettings
from foveate_core.work import Work
from scenes import SCMMO, cells, project_of, strokes


@pytest.fixture(scope="module")
def project():
    pixels, truth = cells(0)
    project = project_of((pixels, strokes(truth)), settings=SCMMO)
    return project.with_model(train(project, Work()))


def test_there_are_63_classes_in_different_colours_and_no_64th():
    project = Project()
    for _ in range(63):
        project = project.with_new_class()
    assert len({each.colour for each in project.classes}) == 63
    with pytest.raises(FoveateError, match="holds 63"):
        project.with_new_class()


@pytest.mark.parametrize("name", ["", "  ", "class 2"])
def test_names_are_neither_empty_nor_shared(project, name):
    with pytest.raises(FoveateError, match="name"):
        project.with_class(replace(project.classes[0], name=name))


def test_deleting_a_class_clears_its_labels_and_does_not_hand_on_its_value(project):
    (before,), after = project.images.values(), project.without_class(1)
    old = before.labels.read(0)
    assert (after.images[before.key].labels.read(0) == old * (old == 2)).all()
    assert [each.value for each in after.with_new_class().classes] == [2, 3]


def test_a_new_name_reaches_the_model(project):
    renamed = project.with_class(replace(project.classes[1], name="nucleus"))
    assert [each.name for each in renamed.model.card.classes] == ["Class 1", "nucleus"]
    assert renamed.fingerprint == project.model.card.lessons


@pytest.mark.parametrize("role", [Role.TESTING, Role.SEGMENTING])
def test_only_training_sets_are_trained_on(project, role):
    moved = project.with_images(ImageSet("Held out", role), list(project.images.values()))
    assert [len(each.images) for each in moved.sets] == [0, 1]
    assert moved.training_images == []
    assert moved.fingerprint != project.fingerprint


def test_undo_keeps_a_model_trained_since(project):
    steps = History(replace(project, models=()))
    steps.record("Add class", steps.project.with_new_class())
    steps.project = steps.project.with_model(project.model)
    model = steps.project.model
    steps.undo()
    assert (len(steps.project.classes), steps.project.model) == (2, model)
    steps.redo()
    assert (len(steps.project.classes), steps.project.model) == (3, model)


def test_undo_is_bounded_by_bytes_but_keeps_the_last_step(project, monkeypatch):
    monkeypatch.setattr(history, "MAX_BYTES", 5000)
    steps = History(project)
    steps.record("Add class", project.with_new_class())
    steps.record("Remove", steps.project.without_images(set(project.images)))
    assert [step.title for step in steps.past] == ["Remove"]


points = st.tuples(st.floats(0, 79.9), st.floats(0, 79.9))


@given(points, points, st.integers(1, 12))
def test_a_sweep_has_no_gaps_and_covers_both_ends(start, end, size):
    ((box, covered),) = sweep(start, end, size, (80, 80))
    plane = np.zeros((80, 80), bool)
    plane[box.slices] = covered
    assert ndimage.label(plane, np.ones((3, 3)))[1] == 1
    assert plane[int(start[0]), int(start[1])] and plane[int(end[0]), int(end[1])]


@pytest.mark.parametrize("size", [1, 2, 3, 8, 15])
def test_a_dab_is_as_wide_as_the_brush(size):
    ((_, covered),) = sweep((40.3, 40.8), (40.3, 40.8), size, (80, 80))
    assert covered.any(0).sum() == covered.any(1).sum() == size


@pytest.mark.parametrize(
    ("values", "cause"),
    [({"size": 4}, "odd"), ({"spacing": 5}, "limit"), ({"levels": 0}, "levels")],
)
def test_impossible_settings_are_refused(values, cause):
    with pytest.raises(FoveateError, match=cause):
        NTreeSettings(**values)


def test_a_deleted_class_is_marked_in_the_model_and_never_takes_another_name(project):
    again = project.without_class(2).with_new_class(value=2)
    renamed = again.with_class(replace(again.classes[1], name="debris"))
    assert [each.name for each in renamed.model.card.classes] == ["Class 1", "Class 2 (deleted)"]
    assert renamed.is_model_behind and not project.is_model_behind


def test_a_model_takes_up_class_changes_made_during_its_training(project):
    meanwhile = replace(project, models=()).without_class(1)
    meanwhile = meanwhile.with_class(replace(meanwhile.classes[0], name="nucleus"))
    classes = meanwhile.with_model(project.model).model.card.classes
    assert [each.name for each in classes] == ["Class 1 (deleted)", "nucleus"]
