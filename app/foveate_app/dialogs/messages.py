"""Message boxes. Their text is always plain, since it holds the user's names."""

import platform
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from importlib.metadata import version

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from foveate_app.fitting import breakable, unbroken
from foveate_app.places import data_folder
from foveate_core.errors import FoveateError

LISTED = 4  # problems shown at once; the rest are under "Show Details"
Role = QMessageBox.ButtonRole


def show_error(parent: QWidget, error: BaseException) -> None:
    if isinstance(error, FoveateError):
        _show(_box(parent, QMessageBox.Icon.Warning, str(error)))
        return
    system = f"Foveate {version('foveate')}, {platform.platform()}, {datetime.now():%Y-%m-%d %H:%M}"
    log = "".join([f"{system}\n", *traceback.format_exception(error)])
    with suppress(OSError):
        (path := data_folder("last error.txt")).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(log, "utf-8", "backslashreplace")
    if parent.window().findChild(QMessageBox, "unexpected"):
        return  # a fault that repeats must not bury the window in boxes
    cause = (
        "The computer ran out of memory"
        if isinstance(error, MemoryError)
        else "Something unexpected went wrong"
    )
    words = f"{cause}. Your work is still here, and it is best to save it now."
    box = _box(parent, QMessageBox.Icon.Critical, words)
    box.setObjectName("unexpected")
    box.setDetailedText(log)
    box.addButton("Copy the log", Role.ActionRole).clicked.connect(
        lambda: QApplication.clipboard().setText(log)
    )
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Ok))
    _show(box)


def show_problems(parent: QWidget, headline: str, problems: Sequence[str]) -> None:
    box = _box(parent, QMessageBox.Icon.Warning, "\n\n".join([headline, *problems[:LISTED]]))
    if len(problems) > LISTED:
        box.setDetailedText("\n".join(problems))
    _show(box)


def offer(parent: QWidget, problem: str, remedy: str, run: Callable[[], object]) -> None:
    box = _box(parent, QMessageBox.Icon.Warning, problem)
    box.setDefaultButton(button := box.addButton(remedy, Role.AcceptRole))
    box.addButton(QMessageBox.StandardButton.Cancel)
    button.clicked.connect(lambda: QTimer.singleShot(0, parent, run))  # once the box has gone
    _show(box)


def ask(
    parent: QWidget,
    question: str,
    accept: str,
    other: str = "",
    cancel: str = "Cancel",
    is_risky: bool = False,
) -> str | None:
    """The title of the button that was pressed, or None for `cancel`. If `accept` is risky,
    Enter cancels."""
    box = _box(parent, QMessageBox.Icon.Question, question)
    buttons = {box.addButton(f"&{accept}", Role.AcceptRole): accept}
    if other:
        buttons[box.addButton(f"&{other}", Role.DestructiveRole)] = other
    box.setEscapeButton(way_out := box.addButton(cancel, Role.RejectRole))
    box.setDefaultButton(way_out if is_risky else next(iter(buttons)))
    box.exec()
    box.deleteLater()
    return next((title for button, title in buttons.items() if button is box.clickedButton()), None)


class _Box(QMessageBox):
    def text(self) -> str:
        return unbroken(super().text())


def _box(parent: QWidget, icon: QMessageBox.Icon, words: str) -> QMessageBox:
    box = _Box(icon, "Foveate", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(breakable(words))
    if box.text() != words:
        box.setDetailedText(words)
    return box


def _show(box: QMessageBox) -> None:
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
