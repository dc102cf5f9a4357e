"""The frame that dialogs with OK and Cancel share."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from foveate_app import theme
from foveate_core.errors import FoveateError

Answer = TypeVar("Answer")


class Form(QDialog):
    def __init__(self, parent: QWidget, title: str, accept: str = "OK") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.body, self.problem = QVBoxLayout(), theme.text(kind="notice")
        self.problem.hide()
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.ok = self.buttons.addButton(accept, QDialogButtonBox.ButtonRole.AcceptRole)
        self.ok.setProperty("primary", True)
        self.buttons.button(QDialogButtonBox.StandardButton.Cancel).setAutoDefault(False)
        self.buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        column.setContentsMargins(16, 16, 16, 16)
        column.setSpacing(10)
        column.addLayout(self.body, 1)
        column.addWidget(self.problem)
        self._column = column

    def complain(self, words: str) -> None:
        self.problem.setText(words)
        self.problem.setVisible(bool(words))

    def answer(self, read: Callable[[], Answer]) -> Answer | None:
        """What `read` makes of the fields. While it objects, the dialog stays open and says why."""
        answers = []

        def submit() -> None:
            try:
                answers.append(read())
            except FoveateError as error:
                self.complain(str(error))
            else:
                self.accept()

        self._column.addWidget(self.buttons)  # last, so that the keyboard starts in the first field
        self.ok.setDefault(True)  # only now that it is in the dialog, or the dialog forgets
        self.buttons.accepted.connect(submit)
        self.exec()
        self.deleteLater()
        return answers[0] if answers else None


def ask_choice(parent: QWidget, title: str, question: str, choices: Sequence[str]) -> int | None:
    form, box = Form(parent, title, title), QComboBox()
    box.addItems(list(choices))
    form.body.addWidget(theme.text(question))
    form.body.addWidget(box)
    return form.answer(box.currentIndex)
