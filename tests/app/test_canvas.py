from dataclasses import replace

import numpy as np
import pytest
import tifffile
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from foveate_app.canvas.picture import Picture
from foveate_core.work import Work
from scenes import image_of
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
    assert (user.labels() == expected).all() and (
        user.window.canvas.layers.labels == expected
    ).all()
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
    assert not user.document.image.has_labels and not canvas.layers.labels.any()


def test_paint_stays_on_its_plane(user):
    movie = np.random.default_rng(0).integers(0, 999, (3, 40, 50), "u2")
    tifffile.imwrite(user.folder / "movie.tif", movie, imagej=True, metadata={"axes": "TYX"})
    user.will(user.folder / "movie.tif").click("add_images")
    user.wait()
    QTest.keyClick(user.window.viewer.time.slider, Qt.Key.Key_Right)
    user.drag((10, 10))
    assert [user.document.image.labels.read(plane).any() for plane in range(3)] == [
        False,
        True,
        False,
    ]


def test_contrast_comes_from_the_data_and_ignores_hot_pixels_and_nan():
    ramp = np.tile(np.linspace(33_000, 37_000, 200, dtype="f4"), (1, 100, 1))
    ramp[0, 0, :2] = 1e9, np.nan
    assert Picture.of(image_of(ramp), 0, Work()).levels[0][50, [0, 100, -1], 0].tolist() == [
        0,
        128,
        255,
    ]


def test_an_earlier_models_result_is_never_shown_as_the_new_ones(user):
    user.add_cells()
    user.will(user.folder / "masks", "Import").press("Ctrl+Shift+L")
    user.wait()
    user.click("train")
    user.wait()
    layers, model = user.window.canvas.layers, user.document.project.model
    assert layers.segmentation is not None
    user.document.add_model(replace(model, arrays=dict(model.arrays)))
    user.window.tasks.cancel_all()
    user.wait()
    assert layers.segmentation is None
