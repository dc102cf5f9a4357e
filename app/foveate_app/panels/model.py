"""The second step: training."""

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
        self.state.setMinimumHeight(2 * self.fontMetrics().lineSpacing())  # so that nothing jumps
        self.state.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._train = actions.button("train", primary=True)
        self._stop = actions.button("stop_training", "Cancel", has_icon=False)
        for each in (self._train, self._stop):
            each.setFixedSize(100, self._train.sizeHint().height())
        where = actions.button("where_to_paint", "Where to paint")
        self.setLayout(
            column(
                row(
                    theme.text("2. Train", "heading"),
                    None,
                    actions.tick("live", "Live"),
                    self._train,
                    self._stop,
                ),
                self.state,
                row(
                    where,
                    actions.button("settings", has_icon=False),
                    actions.button("models", has_icon=False),
                    stretch=where,
                ),
                10,
            )
        )

    def refresh(self) -> None:
        self._train.setVisible(not self._training.is_running)
        self._stop.setVisible(self._training.is_running)
        theme.set_kind(self.state, "notice" if self._training.problem else "hint")
        self.state.setText(self._training.state())
