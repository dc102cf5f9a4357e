import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from foveate_app.dialogs.review import ReviewDialog
from foveate_core.files.project_file import open_project, save_project
from foveate_core.project.classes import Use
from foveate_core.project.grouping import Grouping
from foveate_core.project.measuring import Measuring
from foveate_core.work import Work
from studies import field, pretending, sheet, stained, write
from user import LEFT

FIELDS = {"m1_a": [170], "m1_b": [170] * 3, "m2_a": [170] * 4, "m3_a": [170] * 7 + [250]}


def opened(user, use):
    save_project(stained(Measuring(), use), path := user.folder / "a.foveate", None, Work())
    user.will(path).choose("open")
    user.wait()


@pytest.fixture
def review(user):
    for name, values in FIELDS.items():
        write(user.folder / "in", f"{name}.tif", field(*values))
    opened(user, Use.COUNTED)
    user.click("batch")
    dialog = user.window.dialogs.batch_dialog
    with pretending():
        user.type(str(user.folder / "in"), dialog.source.field)
        user.wait()
    user.click("Review the results", dialog)
    user.wait()
    return user.window.findChild(ReviewDialog)


def click_highest(user, review):
    user.wait()
    points = review.plots.view.points()
    QTest.mouseClick(review.plots.view, LEFT, pos=QPointF(*points[points[:, 1].argmin()]).toPoint())
    user.wait()


def test_groups_wait_until_there_is_something_to_compare(user):
    opened(user, Use.AREA)
    assert not user.window.commands["groups"].isEnabled()


def test_a_sample_sheet_groups_a_finished_batch_and_stays_with_the_project(user, review):
    (path := user.folder / "mice.csv").write_text("Mouse;Treatment\nM1;Sham\nM2;Sham\nM3;Drug")

    def choose(form):
        form.read_sheet(path)
        user.qtbot.waitUntil(lambda: form.preview.rowCount() == 2)
        user.click("OK", form)

    user.will(choose).click("Groups…", review)
    click_highest(user, review)
    assert (review.plots.form.currentText(), review.title.text()) == ("By group", "m3_a.tif")
    assert [review.tables.groups.item(0, k).text() for k in range(3)] == ["Sham", "2", "3.00"]
    assert sheet(user.folder / "in results", "Groups")[0]["Mean"] == 3

    user.will(user.folder / "plot.svg")
    review.plots.save.menu().actions()[0].trigger()
    user.wait()
    assert "n = 2" in (user.folder / "plot.svg").read_text("utf-8")
    review.close()
    user.will("OK").choose("measuring")
    user.will(user.folder / "model.foveate")
    user.window.exports.export_model(user.document.project.model)
    user.wait()
    kept = open_project(user.folder / "model.foveate", Work()).measuring.grouping
    assert kept == Grouping(("Treatment",), ("Mouse",), kept.sheet) and len(kept.sheet.rows) == 3


def test_a_point_opens_its_object_and_s_hides_the_result(user, review):
    for box, words in (
        (review.plots.form, "Scatter plot"),
        (review.plots.measure, "Mean Channel 1"),
    ):
        box.setCurrentText(words)
    click_highest(user, review)
    picture = review.picture
    assert (review.title.text(), picture.spot) == ("m3_a.tif", (2, 44, 6, 48))

    def is_grey():
        at = picture.viewport.on_screen((4, 46)).toPoint()
        return picture.grab().toImage().pixelColor(at).saturation() == 0

    review.activateWindow()
    user.qtbot.waitUntil(review.isActiveWindow)
    zoom = picture.viewport.zoom
    assert not is_grey()
    QTest.keyClick(review.list, Qt.Key.Key_S)
    QTest.keyClick(review.list, Qt.Key.Key_Plus)
    assert is_grey() and picture.viewport.zoom == pytest.approx(1.5 * zoom)


def test_the_view_is_saved_and_copied_as_it_is_shown(user):
    user.add_cells(1)
    user.drag((40, 60), (40, 70))
    user.press("+")
    shown = user.colour_at(40, 65).getRgb()[:3]
    user.will(user.folder / "view.png").choose("save_view")
    user.wait()
    saved, viewport = np.asarray(Image.open(user.folder / "view.png")), user.window.canvas.viewport
    x, y = user.on_screen(40, 65).toTuple() - np.maximum(viewport.corner.toPoint().toTuple(), 0)
    assert tuple(saved[y, x]) == shown
    below = saved[viewport.size.height() :]
    bar = (below == 0).all(2).sum(1).max()
    assert min(abs(bar - pixels * viewport.zoom) for pixels in (10, 20)) < 20
    assert (below == list(bytes.fromhex(user.document.project.classes[0].colour[1:]))).all(2).any()
    user.choose("copy_view")
    assert QApplication.clipboard().image().size().toTuple() == saved.shape[1::-1]
    QApplication.clipboard().clear()
