"""Message boxes. Their text is always plain, since it holds the user's names."""

import traceback
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from foveate_core.errors import FoveateError

LISTED = 4  # problems shown at once; the rest are under "Show Details"


def _box(parent: QWidget, icon: QMessageBox.Icon, words: str) -> QMessageBox:
    box = QMessageBox(icon, "Foveate", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(words)
    return box


def _show(box: QMessageBox) -> None:
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def show_error(parent: QWidget, error: BaseException) -> None:
    if isinstance(error, FoveateError):
        _show(_box(parent, QMessageBox.Icon.Warning, str(error)))
        return
    cause = (
        "The computer ran out of memory"
        if isinstance(error, MemoryError)
        else "Something unexpected went wrong"
    )
    box = _box(
        parent,
        QMessageBox.Icon.Critical,
        f"{cause}. Your project is still open: save it before you go on.",
    )
    box.setDetailedText("".join(traceback.format_exception(error)))
    _show(box)


def show_problems(parent: QWidget, headline: str, problems: Sequence[str]) -> None:
    box = _box(parent, QMessageBox.Icon.Warning, "\n\n".join([headline, *problems[:LISTED]]))
    if len(problems) > LISTED:
        box.setDetailedText("\n".join(problems))
    _show(box)


def ask(parent: QWidget, question: str, accept: str, discard: str = "") -> str | None:
    """The title of the button that was pressed, or None for Cancel."""
    box = _box(parent, QMessageBox.Icon.Question, question)
    buttons = {box.addButton(accept, QMessageBox.ButtonRole.AcceptRole): accept}
    box.setDefaultButton(next(iter(buttons)))
    if discard:
        buttons[box.addButton(discard, QMessageBox.ButtonRole.DestructiveRole)] = discard
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.exec()
    box.deleteLater()
    return next((title for button, title in buttons.items() if button is box.clickedButton()), None)
