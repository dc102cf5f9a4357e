"""Training, and what to do with the result."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from foveate_app import theme
from foveate_app.actions import Actions
from foveate_app.flows.training import Training
from foveate_app.widgets import column, row


class ModelPanel(QWidget):
    def __init__(self, training: Training, actions: Actions) -> None:
        super().__init__()
        self._training = training
        self.state = theme.text(kind="hint")
        self.state.setMinimumHeight(3 * self.fontMetrics().lineSpacing())  # so that nothing jumps
        self.state.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._train = actions.button("train", primary=True)
        self._stop = actions.button("stop_training", "Cancel", has_icon=False)
        for each in (self._train, self._stop):
            each.setFixedSize(100, self._train.sizeHint().height())
        self.setLayout(
            column(
                theme.text("2. Train", "heading"),
                row(actions.tick("live", "Live, as you paint"), None, self._train, self._stop),
                self.state,
                actions.button("where_to_paint"),
                row(actions.button("settings"), actions.button("models")),
                8,
                theme.text("3. Get results", "heading"),
                row(actions.button("cleanup"), actions.button("accuracy", "Accuracy…")),
                actions.button("export"),
                actions.button("batch"),
            )
        )

    def refresh(self) -> None:
        self._train.setVisible(not self._training.is_running)
        self._stop.setVisible(self._training.is_running)
        theme.set_kind(self.state, "notice" if self._training.problem else "hint")
        self.state.setText(self._training.state())
