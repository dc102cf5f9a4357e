"""Correcting what a file says, or does not say, about its image."""

from itertools import permutations
from math import prod
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from foveate_app import theme
from foveate_app.dialogs.form import Form
from foveate_app.widgets import button, having, row, tick, worded
from foveate_core.errors import FoveateError
from foveate_core.project.images import PixelSize
from foveate_core.project.project import Project
from foveate_core.project.reading import Correction, Likeness
from foveate_core.project.sets import LabelledImage

NOUNS = {"T": "time points", "Z": "z slices", "C": "channels"}
ORDERS = ["".join(order) for order in permutations("TZC")]  # the slowest first


def ask_correction(
    parent: QWidget, image: LabelledImage, project: Project
) -> tuple[Correction | None, bool] | None:
    """With whether it is for all images like this one."""
    stored, total = image.stored, image.stored.planes * image.stored.channels
    form, rows = Form(parent, "Axes and pixel size"), QFormLayout()
    lengths = {axis: having(QSpinBox(minimum=1, maximum=total), objectName=axis) for axis in NOUNS}
    order = QComboBox()
    names = QLineEdit(placeholderText="Optional, such as: DAPI, GFP")
    order.addItems([", then ".join(NOUNS[axis] for axis in reversed(each)) for each in ORDERS])
    steps = [
        having(
            QDoubleSpinBox(decimals=5, maximum=1000000.0, singleStep=0.1),
            objectName=n,
        )
        for n in "xy"
    ]
    for step, words in zip(steps, ("Unknown", "The same"), strict=True):
        worded(step, words)
    is_rgb = tick("The three channels are red, green and blue")
    alike = sum(Likeness.of(each.stored) == Likeness.of(stored) for each in project.images.values())
    for_all = tick(f"Also for files like it: {alike - 1:,} in the project, and any in batches")
    for_all.setChecked(project.reading.correction_for(stored) == image.correction)

    def balance(changed: str) -> None:
        """Typing one length takes the pictures from another, so that the whole still fits."""
        for giver in sorted(set(NOUNS) - {changed}, key=lambda axis: -lengths[axis].value()):
            others = prod(lengths[axis].value() for axis in NOUNS if axis != giver)
            if total % others == 0:
                with QSignalBlocker(lengths[giver]):
                    lengths[giver].setValue(total // others)
                break
        is_rgb.setEnabled(lengths["C"].value() == 3)

    def show(known: Correction) -> None:
        for axis, length in known.sizes(stored).items():
            with QSignalBlocker(lengths[axis]):
                lengths[axis].setValue(length)
        order.setCurrentIndex(ORDERS.index("".join(dict(known.axes))))
        size = known.pixel_size
        steps[0].setValue(size.x if size else 0)
        steps[1].setValue(size.y if size and size.y != size.x else 0)
        names.setText(", ".join(known.channel_names))
        is_rgb.setChecked(known.is_rgb)
        is_rgb.setEnabled(lengths["C"].value() == 3)
        shown[:] = [known, [each.value() for each in steps], names.text()]

    def read() -> tuple[Correction | None, bool]:
        sizes = {axis: lengths[axis].value() for axis in ORDERS[order.currentIndex()]}
        known, old_steps, old_names = shown
        if prod(sizes.values()) != total:
            raise FoveateError(
                f"The three numbers must multiply to {total:,}, the file's pictures."
            )
        x, y = (each.value() for each in steps)
        size = known.pixel_size if [x, y] == old_steps else PixelSize(x, y or x) if x else None
        typed = tuple(" ".join(name.split()) for name in names.text().split(",") if name.strip())
        titles = known.channel_names if names.text() == old_names else typed
        if titles and not len(titles) == len({each.casefold() for each in titles}) == sizes["C"]:
            raise FoveateError(f"Give {theme.counted(sizes['C'], 'different name')}, or none.")
        new = Correction(
            tuple(sizes.items()), size, titles, is_rgb.isEnabled() and is_rgb.isChecked()
        )
        is_own = new == Correction.of(stored) and not stored.metadata.is_guessed
        return None if is_own else new, for_all.isChecked()

    shown: list[Any] = []  # what the fields held before the user typed, as they round it
    rows.addRow("Pixel width (µm)", steps[0])
    rows.addRow("Pixel height (µm)", steps[1])
    for axis, field in lengths.items():
        rows.addRow(NOUNS[axis].capitalize(), field)
        field.valueChanged.connect(lambda _, own=axis: balance(own))
        rows.setRowVisible(field, total > 1)
    rows.addRow("Order in the file", order)
    rows.setRowVisible(order, total > 3)
    rows.addRow("Channel names", names)
    rows.addRow("", is_rgb)
    rows.setRowVisible(is_rgb, total % 3 == 0)
    form.body.addWidget(
        theme.text(f"{stored.name} is not changed: Foveate only reads it differently.", "hint")
    )
    form.body.addLayout(rows)
    form.body.addWidget(for_all)
    form.body.addLayout(
        row(button("Use what the file says", lambda: show(Correction.of(stored))), None)
    )
    show(image.correction or Correction.of(stored))
    return form.answer(read)
