"""What an empty project shows."""

from collections.abc import Callable
from html import escape
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from foveate_app import theme
from foveate_app.actions import Actions

CENTRED = Qt.AlignmentFlag.AlignHCenter
RECENT_SHOWN = 5


class StartPage(QWidget):
    def __init__(self, actions: Actions, open_project: Callable[[Path], object]) -> None:
        super().__init__()
        self._open_project = open_project
        logo = QLabel()
        logo.setPixmap(theme.icon("foveate").pixmap(64))
        drop = QFrame()
        drop.setObjectName("drop")
        drop.setFixedWidth(560)
        inside, buttons = QVBoxLayout(drop), QHBoxLayout()
        inside.setContentsMargins(32, 40, 32, 40)
        inside.setSpacing(10)
        inside.addWidget(theme.text("Drop images or a folder here", "heading"), 0, CENTRED)
        formats = theme.text("TIFF, PNG, JPEG or BMP. Your files are never changed.", "hint")
        formats.setAlignment(CENTRED)
        inside.addWidget(formats)
        inside.addSpacing(10)
        inside.addLayout(buttons)
        buttons.addWidget(actions.button("add_images", primary=True))
        buttons.addWidget(folder := actions.button("add_folder"))
        buttons.addWidget(actions.button("open", "Open a project…"))
        folder.setIcon(QIcon())
        self._heading, self._recent = theme.text("Recent projects", "heading"), QVBoxLayout()
        self._recent.setSpacing(0)

        column = QVBoxLayout(self)
        column.addStretch(2)
        column.addWidget(logo, 0, CENTRED)
        column.addWidget(theme.text("Foveate", "title"), 0, CENTRED)
        column.addWidget(theme.text("Paint a few examples, and it segments the rest."), 0, CENTRED)
        column.addSpacing(20)
        column.addWidget(drop, 0, CENTRED)
        column.addSpacing(20)
        column.addWidget(self._heading, 0, CENTRED)
        column.addLayout(self._recent)
        column.addStretch(3)

    def show_recent(self, paths: list[Path]) -> None:
        while item := self._recent.takeAt(0):
            if widget := item.widget():
                widget.deleteLater()
        self._heading.setVisible(bool(paths))
        for path in paths[:RECENT_SHOWN]:
            button = QPushButton(
                f"{path.stem}  ·  {path.parent.name}".replace("&", "&&"), flat=True
            )
            button.setToolTip(f"<p>{escape(str(path))}</p>")
            button.setObjectName("recent")
            button.setCursor(Qt.CursorShape.PointingHandCursor)
            button.clicked.connect(lambda _=False, chosen=path: self._open_project(chosen))
            self._recent.addWidget(button, 0, CENTRED)
