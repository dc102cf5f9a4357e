import numpy as np
import tifffile
from PySide6.QtWidgets import QDoubleSpinBox


def test_frames_keep_their_own_times_until_an_interval_is_typed(user):
    about = {"axes": "TYX", "Plane": {"DeltaT": [0, 30, 600]}}
    tifffile.imwrite(user.folder / "a.ome.tif", np.zeros((3, 20, 30), "u1"), metadata=about)
    user.add_file(user.folder / "a.ome.tif")
    shown = []

    def last_time_after_typing(field, words):
        def answer(dialog):
            shown.append(dialog.findChild(QDoubleSpinBox, "interval").text())
            user.type(words, dialog.findChild(QDoubleSpinBox, field))

        user.will(answer).press("Ctrl+P")
        user.wait()
        return user.document.image.image.metadata.seconds(2)

    assert last_time_after_typing("x", "0.5") == 600
    assert last_time_after_typing("interval", "4") == 8
    assert shown == ["Each frame's own time"] * 2
