from dataclasses import replace

import numpy as np
import pytest
import tifffile
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit
from scipy import ndimage

from foveate_core.viewing.overlay import Display, Picture
from foveate_core.work import Work
from scenes import cells, image_of
from user import LEFT


def test_paint_erase_undo_and_redo(user):
    user.add_cells()
    for key in "2[[":
        user.press(key)
    user.drag((20, 10), (20, 100))
    expected = np.zeros((96, 128), "u1")
    expected[19:22, 9:102] = 2
    assert (user.labels() == expected).all()
    user.press("E")
    user.drag((5, 50), (40, 50))
    assert (user.labels() > 0).sum() == (expected > 0).sum() - 9
    user.press("Ctrl+Z")
    assert (user.labels() == expected).all()
    assert user.colour_at(20, 50).red() > user.colour_at(20, 50).blue() + 150
    user.press("Ctrl+Z")
    assert not user.document.image.has_labels
    user.press("Ctrl+Shift+Z")
    assert (user.labels() == expected).all()


def test_the_wheel_zooms_at_the_pointer_and_panning_does_not_paint(user):
    user.add_cells()
    canvas, point = user.window.canvas, QPointF(user.on_screen(30, 40))
    zoom, plain = canvas.viewport.zoom, Qt.KeyboardModifier.NoModifier
    wheel = QWheelEvent(
        point,
        point,
        QPoint(),
        QPoint(0, 360),
        Qt.MouseButton.NoButton,
        plain,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(canvas, wheel)
    assert canvas.viewport.zoom > 1.5 * zoom
    assert (QPointF(user.on_screen(30, 40)) - point).manhattanLength() <= 2
    user.drag((30, 40), (33, 45), button=Qt.MouseButton.MiddleButton)
    QTest.keyPress(canvas, Qt.Key.Key_Space)
    user.drag((30, 40), (33, 45))
    QTest.keyRelease(canvas, Qt.Key.Key_Space)
    assert (QPointF(user.on_screen(24, 30)) - point).manhattanLength() <= 4
    assert not user.document.image.has_labels
    user.drag((30, 40))
    assert user.labels()[30, 40] == 1
    user.press("F")
    assert canvas.viewport.zoom == pytest.approx(zoom)


def test_a_stroke_survives_what_happens_during_it(user):
    user.add_cells()
    canvas, first = user.window.canvas, user.document.image_key
    QTest.mousePress(canvas, LEFT, pos=user.on_screen(10, 10))
    user.document.edit("Add class", user.document.project.with_new_class())
    QTest.mouseMove(canvas, user.on_screen(10, 60))
    user.press("PgDown")
    QTest.mouseRelease(canvas, LEFT, pos=user.on_screen(10, 60))
    assert len(user.document.project.classes) == 3
    assert user.document.project.images[first].labels.read(0)[0, 10, 10:61].all()
    assert not user.document.image.has_labels
    assert user.colour_at(10, 30).saturation() == 0


def test_paint_stays_on_its_plane(user):
    movie = np.random.default_rng(0).integers(0, 999, (3, 40, 50), "u2")
    tifffile.imwrite(user.folder / "movie.tif", movie, imagej=True, metadata={"axes": "TYX"})
    user.will(user.folder / "movie.tif").click("add_images")
    user.wait()
    QTest.keyClick(user.window.viewer.planes.time.slider, Qt.Key.Key_Right)
    user.drag((10, 10))
    assert [user.document.image.labels.read(plane).any() for plane in range(3)] == [
        False,
        True,
        False,
    ]


def test_contrast_comes_from_the_data_and_ignores_hot_pixels_and_nan():
    ramp = np.tile(np.linspace(33_000, 37_000, 200, dtype="f4"), (1, 100, 1))
    ramp[0, 0, :2] = 1e9, np.nan
    picture = Picture.of(image_of(ramp), 0, Display(), Work())
    assert picture.colours(*picture.whole(512), Work())[50, [0, 100, -1], 0].tolist() == [
        0,
        128,
        255,
    ]


def test_channels_are_hidden_and_stretched_without_changing_the_data(user):
    pixels = np.tile(np.linspace(0, 1000, 100).astype("u2"), (2, 50, 1))
    tifffile.imwrite(user.folder / "a.tif", pixels, imagej=True, metadata={"axes": "CYX"})
    user.add_file(user.folder / "a.tif")
    before = user.document.project
    assert user.colour_at(10, 50).getRgb()[:3] == pytest.approx([128] * 3, abs=3)
    user.press("C")
    dialog = user.window.dialogs.contrast_dialog
    user.type("505", dialog.fields[1])
    assert user.colour_at(10, 50).getRgb()[:3] == pytest.approx([128, 255, 128], abs=3)
    dialog.list.item(1).setCheckState(Qt.CheckState.Unchecked)
    assert user.colour_at(10, 50).getRgb()[:3] == (0, 255, 0)
    assert user.document.project is before


def test_the_lasso_takes_a_drag_or_corners(user):
    user.add_cells()
    corners, want = [(10, 10), (10, 40), (30, 40), (30, 10)], np.zeros((96, 128), "u1")
    user.press("P")
    user.drag(*corners)
    user.wait()
    user.press("2")
    for y, x in corners:
        user.drag((y + 40, x))
    assert not (user.labels() == 2).any()
    QTest.keyClick(user.window.canvas, Qt.Key.Key_Return)
    user.wait()
    want[11:30, 11:40], want[51:70, 11:40] = 1, 2
    assert (user.labels() == want)[want > 0].all() and (user.labels() > 0).sum() <= 2 * 21 * 31
    user.drag((80, 80))
    QTest.keyClick(user.window.canvas, Qt.Key.Key_Escape)
    user.press("Ctrl+Z")
    assert np.unique(user.labels()).tolist() == [0, 1]


def test_fill_needs_a_closed_stroke(user):
    user.add_cells()
    user.drag((10, 10), (10, 40), (30, 40), (30, 10))
    user.press("G")
    user.drag((20, 25))
    assert "Close the stroke" in user.message()
    user.press("B")
    user.drag((30, 10), (10, 10))
    user.press("G")
    user.drag((20, 25))
    user.wait()
    assert user.labels()[10:31, 10:41].all() and not user.labels()[40:].any()
    user.press("Ctrl+Z")
    assert user.labels()[20, 25] == 0


def test_the_result_is_accepted_by_object_or_by_region(user):
    user.with_model()
    user.press("L")
    shown, before = user.result(), user.labels()
    numbers = ndimage.label(shown == 2, np.ones((3, 3)))[0]
    pixel = tuple(np.argwhere(ndimage.binary_erosion(shown == 2) & (before == 0))[0])
    user.press("K")
    user.drag(pixel)
    user.wait()
    assert (user.labels() == np.where(before, before, 2 * (numbers == numbers[pixel]))).all()
    user.press("Ctrl+Z")
    user.drag((10, 10), (10, 100), (80, 100), (80, 10))
    user.wait()
    assert (user.labels() == np.where(before, before, shown))[11:80, 11:100].all()
    assert (user.labels() == before)[82:].all()


def test_a_region_is_left_out_of_the_result_and_never_trained_on(user):
    user.with_model()
    model, labels = user.document.project.model, user.labels()
    user.press("X")
    user.drag((10, 10), (10, 60), (50, 60), (50, 10))
    assert not user.result()[11:50, 11:60].any() and user.result()[52:].all()
    assert user.document.project.model is model and (user.labels() == labels).all()
    user.drag((30, 30))
    assert user.result().all()


def test_the_result_as_fill_outline_or_doubt_and_the_facts_under_the_pointer(user):
    user.with_model()
    user.press("A")
    deep = np.unravel_index(
        ndimage.distance_transform_edt(np.pad(user.result() == 2, 1))[1:-1, 1:-1].argmax(),
        (96, 128),
    )
    assert user.colour_at(*deep).saturation() > 40
    for key in ("O", "2H"):
        for each in key:
            user.press(each)
        assert user.colour_at(*deep).saturation() == 0
        user.press(key[-1])
    confidence = user.window.canvas.layers.result.confidence.read(0)[0]
    user.press("S")
    user.press("D")
    doubted = user.colour_at(*np.unravel_index(confidence.argmin(), confidence.shape))
    assert doubted.red() > doubted.green() + 80
    QTest.mouseMove(user.window.canvas, user.on_screen(*deep))
    facts = f"x {deep[1]}, y {deep[0]}   ·   value {cells(0, size=9)[0][0][deep]}"
    user.qtbot.waitUntil(lambda: facts in user.window.status.facts.text())
    assert f"result Class 2, {confidence[deep]}% sure" in user.window.status.facts.text()


def test_a_large_linked_image_is_drawn_painted_and_segmented_only_where_it_is_seen(
    user, monkeypatch
):
    monkeypatch.setattr("foveate_core.jobs.load.MOST_HELD", 0)
    monkeypatch.setattr("foveate_core.jobs.live.preview.LARGE", 0)
    whole = np.full((3000, 5000), 40, "u1")
    whole[:, 2500:] = 200
    tifffile.imwrite(path := user.folder / "a.tif", whole, tile=(256, 256), compression="zlib")
    user.add_file(path)
    assert [user.colour_at(1000, x).red() for x in (100, 4900)] == [0, 255]
    user.drag((500, 2000), (2500, 2000))
    assert user.colour_at(1500, 2000).saturation() > 0  # though it is under a screen pixel wide
    user.window.canvas.zoom_by(20)
    user.press("2")
    user.drag((1500, 2520), (1500, 2580))
    assert user.result()[1500, [2450, 2550]].tolist() == [1, 2] and user.result()[0, 0] == 0
    user.press("F")
    assert user.result().all()

    user.will(user.folder / "p").press("Ctrl+S")
    user.wait()
    monkeypatch.setattr("foveate_core.files.linked._open_files", {})
    path.rename(moved := user.folder / "b.tif")
    user.press("Ctrl+N")
    user.will(user.folder / "p.foveate").press("Ctrl+O")
    user.wait()
    assert "no longer there" in user.window.viewer.notice.words.text()
    user.will(moved).click("Find moved file…")
    assert user.colour_at(100, 4900).lightness() > 150


def test_an_earlier_models_result_is_never_left_as_the_new_ones(user):
    user.with_model()
    project = user.document.project
    newer = replace(project.model, card=replace(project.model.card, key="newer"))
    user.document.set_models(project.with_model(newer))
    user.window.tasks.cancel_all()
    assert user.result() is None


def test_a_draft_cannot_be_accepted(user):
    user.with_model()
    before = user.labels()
    user.document.show_draft(user.document.project.model)
    user.press("K")
    user.drag((10, 10), (10, 100), (80, 100))
    user.wait()
    assert (user.labels() == before).all()


def test_typing_replaces_the_word_in_a_number_box(user):
    user.with_model()
    user.click("cleanup")
    box = user.window.cleanup.smallest
    QTest.mouseClick(box.findChild(QLineEdit), LEFT)
    QTest.keyClicks(box, "50")
    QTest.keyClick(box, Qt.Key.Key_Return)
    assert user.document.project.cleanup.of(2).min_pixels == 50
