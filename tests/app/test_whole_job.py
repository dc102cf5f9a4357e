import csv

import numpy as np
import tifffile
from PySide6.QtGui import QColor
from scipy import ndimage

from scenes import agreement, cells


def test_from_an_empty_window_to_exported_files(user):
    window, truth = user.window, cells(0, size=9)[1]
    user.add_cells(3)
    user.click("add_class")
    user.type("nucleus")
    user.return_to_window()
    for key, value in (("1", 1), ("3", 2)):
        user.press(key)
        inner = np.argwhere(ndimage.distance_transform_edt(truth == value) > 5)
        for row, column in inner[:: len(inner) // 12]:
            user.drag((row, column), (row, min(column + 2, 127)))
    user.click("train")
    user.wait()
    expected = np.where(truth == 2, 3, 1)
    shown = window.canvas.layers.segmentation
    assert agreement(shown, expected) > 0.95

    spot = user.on_screen(*np.argwhere((shown == 3) & (user.labels() == 0))[5])
    tinted = QColor(window.canvas.grab().toImage().pixel(spot))
    user.press("S")
    plain = QColor(window.canvas.grab().toImage().pixel(spot))
    assert plain.red() == plain.green() and tinted.green() > tinted.red() + 40

    user.will(user.folder / "one").click("export")
    user.wait()
    assert (tifffile.imread(user.folder / "one.tif") == shown).all()

    (user.folder / "images/broken.png").write_text("oops")
    user.click("batch")
    user.type(str(user.folder / "images"), window.batch.source)
    user.wait()
    results = user.folder / "images results"
    assert (tifffile.imread(results / "labels/0.tif") == shown).all()
    with (results / "summary.csv").open() as stream:
        rows = list(csv.DictReader(stream))
    assert (rows[1]["class"], int(rows[1]["pixels"])) == ("nucleus", (shown == 3).sum())
    assert window.batch.state.text() == "Done: 3 images segmented. 1 failed:"
    assert "broken.png" in window.batch.failures.item(0).text()
    user.click("Close", window.batch)

    user.return_to_window()
    painted = user.labels()
    user.will(user.folder / "work").press("Ctrl+S")
    user.wait()
    user.press("Ctrl+N")
    assert window.start_page.isVisible()
    user.qtbot.wait(20)
    user.click(f"work  ·  {user.folder.name}")
    user.wait()
    assert (user.labels() == painted).all()
    assert (window.canvas.layers.segmentation == shown).all()
    assert not window.isWindowModified()
