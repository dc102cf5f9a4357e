import gzip
import json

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
