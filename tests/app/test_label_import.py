import gzip
import json

import numpy as np
import tifffile
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from labelling import feature, square


def test_a_folder_of_mixed_forms_says_what_was_left_out_and_why(user):
    user.add_cells()
    (folder := user.folder / "outlines").mkdir()
    names = ["Region*", "背景", "Noyau é"]
    features = [feature("Polygon", [square(2, 2, 30 - 10 * k)], n) for k, n in enumerate(names)]
    text = json.dumps(features, ensure_ascii=False)
    (folder / "0.geojson.gz").write_bytes(gzip.compress(text.encode()))
    for name in ("0_seg.npy", "1_seg.npy", "other.png"):
        (folder / name).write_bytes(b"never opened")
    said = []

    def read(dialog):
        said.extend(label.text() for label in dialog.findChildren(QLabel))
        user.click("Import", dialog)

    user.will(folder, read).press("Ctrl+Shift+L")
    user.wait()
    words = " ".join(said)
    assert "No image is named like other.png." in words
    assert "1_seg.npy" in words and "pickle" in words and "0_seg.npy" not in words
    labels, classes = user.labels(), user.document.project.classes
    assert {c.name: (labels == c.value).sum() for c in classes} == {"背景": 300, "Noyau é": 100}


def test_cell_ids_become_counted_objects_unless_the_user_says_otherwise(user):
    user.add_cells(1)
    ids = np.zeros(user.labels().shape, "u2")
    ids[:60, :60] = np.kron(np.arange(1, 101).reshape(10, 10), np.ones((6, 6)))
    tifffile.imwrite(path := user.folder / "0_masks.tif", ids)
    before, shown = user.document.project, []

    def outcome():
        outlined = user.document.image.edits.outlined(0)
        uses = [each.use for each in user.document.project.classes]
        return uses, {value: own.count for value, own in outlined.items()}

    def make_an_area(dialog):
        shown.extend(row.use.currentText() for row in dialog.rows)
        QTest.keyClick(dialog.rows[1].use, Qt.Key.Key_Down)
        user.click("Import", dialog)

    user.will(path, "Import").press("Ctrl+L")
    user.wait()
    assert outcome() == (["background", "counted"], {2: 100})
    user.press("Ctrl+Z")
    user.wait()
    assert outcome() == ([each.use for each in before.classes], {})
    user.will(path, make_an_area).press("Ctrl+L")
    user.wait()
    assert shown == ["Background", "Counted"]
    assert outcome() == (["background", "area"], {2: 100})
