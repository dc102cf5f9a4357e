import runpy
import subprocess
import sys
from unittest import mock

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from foveate_app import start
from foveate_app.places import claim, data_folder
from foveate_core.files.project_file import open_project
from foveate_core.work import Work
from scenes import cells
from user import User

# Paints one stroke, holds the brush down in a second, and says when both have been noted.
VICTIM = """
import sys
from pathlib import Path
from foveate_app.places import keep_all_in
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from pytestqt.qtbot import QtBot
from pytestqt.qt_compat import qt_api
from user import LEFT, User

qt_api.set_qt_api("pyside6")
application = QApplication([])
keep_all_in(Path(sys.argv[1], "own"))
user = User(QtBot(None), Path(sys.argv[1]))
user.add_cells()
if sys.argv[2] == "True":
    user.will(user.folder / "work").press("Ctrl+S")
    user.wait()
user.drag((10, 10), (10, 60))
QTest.mousePress(user.window.canvas, LEFT, pos=user.on_screen(50, 50))
user.qtbot.waitUntil(lambda: user.window.safety.is_up_to_date)
print("noted", flush=True)
application.exec()
"""


@pytest.mark.parametrize("is_saved", [False, True])
def test_work_comes_back_after_a_kill(user, is_saved, request):
    command = [sys.executable, "-c", VICTIM, user.folder, str(is_saved)]
    nothing_offered = []
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, cwd=request.config.rootpath / "tests"
    ) as victim:
        try:
            assert victim.stdout.readline().strip() == b"noted"
            user.window.safety.offer(lambda: nothing_offered.append("while it lives"))
        finally:
            victim.kill()
    (user.folder / "images/0.png").unlink()
    user.will("Not now").window.safety.offer(lambda: nothing_offered.append("put off"))
    user.will("Recover").window.safety.offer(lambda: nothing_offered.append("recovered"))
    user.wait()
    assert nothing_offered == ["while it lives", "put off"]
    assert (
        user.labels()[10, 10:61].all() and user.labels()[50, 50] and user.window.isWindowModified()
    )
    assert (user.document.image.image.pixels.read(0) == cells(0, size=9)[0]).all()
    assert user.document.name == ("work" if is_saved else "Recovered")
    user.will(*[user.folder / "work"] * (not is_saved)).press("Ctrl+S")
    user.wait()
    user.qtbot.waitUntil(lambda: not list(user.folder.rglob("*.sqlite")))


def test_a_second_window_cannot_overwrite_the_first(user, qtbot):
    user.add_cells()
    user.will(user.folder / "work").press("Ctrl+S")
    user.wait()
    path, second = user.folder / "work.foveate", User(qtbot, user.folder)
    try:
        second.will(path).press("Ctrl+O")
        assert "open in another window" in second.message()
        second.drag((10, 10))
        before = path.read_bytes()
        second.will(path.with_suffix(""), "Replace").press("Ctrl+S")
        second.wait()
        assert "open in another window" in QApplication.activeModalWidget().text()
        assert path.read_bytes() == before
    finally:
        second.leave()


def test_a_first_save_that_fails_leaves_its_name_free(user):
    user.add_cells()
    path = user.folder / "work.foveate"
    with mock.patch("shutil.disk_usage", return_value=mock.Mock(free=0)):
        user.will(path).press("Ctrl+S")
        user.wait()
    assert "the disk is full" in QApplication.activeModalWidget().text()
    assert claim(path)
    user.will("Save as…", path).wait()
    assert user.document.path == path and not user.window.isWindowModified()
    assert claim(path) is None
    user.will(user.folder / "other").press("Ctrl+Shift+S")
    user.wait()
    assert claim(path) and claim(user.folder / "other.foveate") is None


@pytest.mark.parametrize("left", ["", "4242\nFoveate\nanother computer\nits id\nits boot\n"])
def test_a_lock_file_that_nobody_holds_is_no_claim(user, left):
    path, locks = user.folder / "work.foveate", data_folder("locks")
    others, held = set(locks.iterdir()), claim(path)
    [file] = set(locks.iterdir()) - others
    held.close()
    assert not file.exists()
    file.write_text(left)
    assert claim(path)


def test_an_unexpected_error_keeps_the_work_and_offers_its_log(user):
    user.add_cells()
    user.drag((10, 10))
    for _ in range(2):
        user.window.tasks.run("", lambda work: 1 / 0)
    user.wait()
    user.click("Copy the log", QApplication.activeModalWidget())
    user.wait()
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    assert QApplication.activeModalWidget() is None and user.labels()[10, 10] == 1


def forever(work):
    while True:
        work.check()


def test_a_new_project_asks_about_the_jobs_that_it_would_stop_and_no_others(user):
    user.add_cells()
    loading = user.document.run("Loading images", forever, lambda _: None)
    exporting = user.window.tasks.run("Exporting", forever)
    loading.is_precious = exporting.is_precious = True
    user.will("Cancel").press("Ctrl+N")
    assert loading.is_active and user.document.project.images
    user.return_to_window()
    user.will("Stop and go on", "Don’t save").press("Ctrl+N")
    assert loading.is_cancelled and not user.document.project.images
    user.return_to_window()
    user.press("Ctrl+N")
    assert exporting.is_active


def test_closing_asks_about_a_running_job(user):
    user.add_cells()
    user.window.tasks.run("Exporting", forever).is_precious = True
    user.will("Cancel").window.close()
    assert user.window.isVisible()
    user.will("Stop and quit", "Don’t save").window.close()
    user.wait()
    assert not user.window.isVisible() and not list(user.folder.rglob("*.sqlite"))


def test_closing_with_nothing_to_keep_does_not_cancel_a_logout(user):
    assert user.window.close()


def test_closing_is_refused_only_until_the_work_is_safe(user):
    user.add_cells()
    assert not user.will("Cancel").window.close()
    assert user.will("Don’t save").window.close()


def test_threads_on_windows_wait_a_whole_millisecond():
    with mock.patch("sys.platform", "win32"):
        seconds = runpy.run_path(start.__file__)["SWITCH"]
    assert int(seconds * 1e6) // 1000 == 1  # as CPython's condvar.h rounds it


def test_icons_and_text_follow_the_theme(user):
    lightness = []
    for name in ("dark", "light"):
        user.window.commands[f"theme_{name}"].trigger()
        user.wait()
        icon = user.window.commands["brush"].icon().pixmap(40).toImage()
        ink = max((icon.pixelColor(x, 12) for x in range(40)), key=lambda each: each.alpha())
        lightness.append(
            (user.window.grab().toImage().pixelColor(5, 400).lightness(), ink.lightness())
        )
    assert np.array_equal(np.array(lightness) > 128, [[False, True], [True, False]])


def test_closing_asks_about_unsaved_work_and_a_failed_save_keeps_it(user):
    user.add_cells()
    user.drag((10, 10))
    user.will("Cancel").window.close()
    user.wait()
    assert user.window.isVisible()
    (gone := user.folder / "drive").mkdir()
    user.will(gone / "p").press("Ctrl+S")
    user.wait()
    (gone / "p.foveate").unlink()
    gone.rmdir()
    user.drag((20, 20))
    user.will("Save").window.close()
    user.wait()
    box = QApplication.activeModalWidget()
    assert "Cannot write" in box.text()
    assert user.window.isVisible() and user.window.isWindowModified()
    user.click("Save as…", box)
    user.will(user.folder / "p")
    user.wait()
    assert not user.window.isVisible()
    assert (
        open_project(user.folder / "p.foveate", Work()).training_images[0].labels.read(0)[0, 20, 20]
        == 1
    )


def test_a_damaged_project_leaves_the_open_one_alone(user):
    user.add_cells()
    (user.folder / "bad.foveate").write_text("no")
    user.will(user.folder / "bad.foveate", "Don’t save").press("Ctrl+O")
    assert "not a Foveate project" in user.message()
    assert len(user.document.project.images) == 2
