"""Training, and what to do with the result."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QComboBox, QHBoxLayout, QVBoxLayout, QWidget

from foveate_app import theme
from foveate_app.actions import Actions
from foveate_app.dialogs.advanced import ask_settings
from foveate_app.document import Document
from foveate_app.flows.training import Training
from foveate_core.project.settings import Method, Settings


class ModelPanel(QWidget):
    def __init__(self, document: Document, training: Training, actions: Actions) -> None:
        super().__init__()
        self._document, self._training = document, training
        self.method = QComboBox()
        self.method.setAccessibleName("Model")
        self.method.setToolTip("N-tree is quicker, and usually more accurate")
        self.method.addItems(["N-tree (recommended)", "SCMMO"])
        self.method.activated.connect(self._choose_method)
        self.exposure = QCheckBox("Exposure varies between my images")
        self.exposure.setToolTip("Ignore how bright each image is overall")
        self.exposure.clicked.connect(
            lambda on: self._set(replace(self._settings, exposure_varies=on))
        )
        self.state = theme.text(kind="hint")
        self.state.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self._train = actions.button("train", primary=True)
        self._stop = actions.button("stop_training")

        column, row = QVBoxLayout(self), QHBoxLayout()
        row.addWidget(self.method, 1)
        row.addWidget(actions.button("advanced"))
        column.addWidget(theme.text("2. Train", "heading"))
        column.addLayout(row)
        for widget in (self.exposure, self._train, self._stop, self.state):
            column.addWidget(widget)
        column.addSpacing(10)
        column.addWidget(theme.text("3. Get results", "heading"))
        column.addWidget(actions.button("export"))
        column.addWidget(actions.button("batch"))

    @property
    def _settings(self) -> Settings:
        return self._document.project.settings

    def advanced(self) -> None:
        if settings := ask_settings(self, self._settings):
            self._set(settings)

    def refresh(self) -> None:
        method, is_training = self._settings.method, self._training.is_running
        self.method.setItemText(1, "SCMMO" if method is Method.NTREE else method.label)
        self.method.setCurrentIndex(method is not Method.NTREE)
        self.exposure.setChecked(self._settings.exposure_varies)
        self._stop.setFixedHeight(self._train.sizeHint().height())
        self._train.setVisible(not is_training)
        self._stop.setVisible(is_training)
        self.state.setText(self._training.state())

    def _choose_method(self, index: int) -> None:
        if bool(index) == (self._settings.method is Method.NTREE):
            self._set(replace(self._settings, method=Method.SCMMO if index else Method.NTREE))

    def _set(self, settings: Settings) -> None:
        if settings != self._settings:
            self._document.edit(
                "Change settings", replace(self._document.project, settings=settings)
            )
