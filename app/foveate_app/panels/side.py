"""The right side of the window: the three steps. Clean-up takes the place of all but the classes
and the figures."""

from PySide6.QtWidgets import QWidget

from foveate_app import theme
from foveate_app.actions import Actions
from foveate_app.widgets import column, holder, row


class SidePanel(QWidget):
    def __init__(
        self, classes: QWidget, model: QWidget, answer: QWidget, cleanup: QWidget, actions: Actions
    ) -> None:
        super().__init__()
        self._cleanup = cleanup
        further = column(
            row(actions.button("cleanup"), actions.button("accuracy", "Accuracy…")),
            row(actions.button("export"), actions.button("batch")),
        )
        self._usual = model, theme.text("3. Get results", "heading"), holder(further)
        self.setLayout(
            column(classes, 10, *self._usual[:2], answer, self._usual[2], cleanup, stretch=classes)
        )
        for each in (classes, model, cleanup):
            if layout := each.layout():
                layout.setContentsMargins(0, 0, 0, 0)
        self.show_cleanup(False)

    def show_cleanup(self, is_shown: bool) -> None:
        for each in self._usual if is_shown else (self._cleanup,):
            each.hide()  # first, or the window would grow to hold both
        for each in (self._cleanup,) if is_shown else self._usual:
            each.show()
