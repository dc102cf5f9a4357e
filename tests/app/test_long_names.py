"""No name that a user can give makes a window larger than a laptop's screen."""

from dataclasses import replace

import pytest
from PIL import Image
from PySide6.QtCore import QSize, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QMenu

from foveate_app import theme
from foveate_app.dialogs.messages import show_problems
from foveate_core.project.counting import Threshold
from foveate_core.project.tags import with_new_kind, with_new_region
from scenes import cells

SCREEN = QSize(1366, 720)
DIALOGS = (
    "export settings measuring models correct edit_set merge_class contrast accuracy "
    "groups review new"
)


@pytest.mark.parametrize("typed", ["WM" * 1000, "Wide words " * 200], ids=["word", "words"])
def test_every_window_fits_the_screen(user, typed):
    window, document, name, sizes = user.window, user.document, typed[:200], {}

    def measure(title, widget):
        user.qtbot.wait(30)
        sizes[title] = widget.minimumSizeHint() if widget is window else widget.size()

    def look_at(title):
        def look(dialog):
            measure(title, dialog)
            dialog.reject()

        return look

    for kind in ("images", "masks"):
        (user.folder / name / kind).mkdir(parents=True)
    for index in range(2):
        pixels, truth = cells(index, size=9)
        Image.fromarray(pixels[0]).save(user.folder / name / f"images/{name}{index}.png")
        Image.fromarray(truth).save(user.folder / name / f"masks/{name}{index}.png")
    window.take([user.folder / name / "images"])
    user.wait()
    project = document.project.with_new_class(f"{typed}0")
    for each in project.classes:
        project = project.with_class(replace(each, name=f"{typed}{each.value}"))
    document.edit("Rename", project.with_set(replace(project.sets[0], name=typed)))
    user.teach(cells(0, size=9)[1])
    window.projects.save_to(user.folder / f"{name}.foveate")
    user.wait()
    document.set_models(document.project.keeping(document.project.model, name=typed))
    user.wait()
    measure("window", window)
    user.choose("use_counted")
    user.wait()
    user.choose("table")
    measure("counting", window)
    named = with_new_kind(
        with_new_kind(document.project, document.class_value, "a"), document.class_value, typed
    )
    own = replace(named.measuring.of(document.class_value), threshold=Threshold("pixels", (9,)))
    document.edit("Name", with_new_region(named.with_counting(own), typed))
    for page in ("kind", "relate", "region"):
        user.choose(page)
        user.wait()
        measure(page, window)
    user.choose("cleanup")
    measure("cleanup", window)

    user.will(user.folder / name / "masks", look_at("import")).press("Ctrl+Shift+L")
    user.wait()
    window.commands["batch"].trigger()
    batch = window.dialogs.batch_dialog
    user.type(str(user.folder / name / "images"), batch.source.field)
    user.wait()
    batch.model.showPopup()
    measure("choices", batch.model.view().window())
    batch.model.hidePopup()
    look_at("batch")(batch)

    for title in DIALOGS.split():

        def find(title=title):
            shown = [each for each in window.findChildren(QDialog) if each.isVisible()]
            if shown and not window.tasks.running:
                timer.stop()
                look_at(title)(shown[0])

        (timer := QTimer(interval=20)).timeout.connect(find)
        timer.start()
        window.commands[title].trigger()
        user.qtbot.waitUntil(lambda title=title: title in sizes, timeout=30_000)

    show_problems(window, "Some files were left out.", [f'"{typed}" is damaged.'] * 4)
    look_at("message")(QApplication.activeModalWidget())
    for menu in window.findChildren(QMenu):
        sizes[menu.title()] = menu.sizeHint()
    too_large = {k: size for k, size in sizes.items() if size.boundedTo(SCREEN) != size}
    assert not too_large


def test_a_label_keeps_its_words_and_wraps_a_long_path_whole(themed):
    words = 'Cannot open "C:\\' + "plate_e\u0301_" * 20 + '.tif". Check its name.'
    label = theme.text(words, "hint")
    assert label.text() == words and label.minimumSizeHint().width() < 250
    assert "\u200b\u0301" not in label.property("text")  # an accent stays on its letter
