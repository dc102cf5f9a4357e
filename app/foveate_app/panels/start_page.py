"""What an empty project shows."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QImageReader, QPixmap
from PySide6.QtWidgets import QFrame, QLabel, QToolButton, QVBoxLayout, QWidget

from foveate_app import theme
from foveate_app.actions import Actions
from foveate_app.flows.projects import Projects
from foveate_app.widgets import button, column, having, holder, row
from foveate_core.jobs.examples import Example, examples

RECENT_SHOWN = 6
WIDTH, PREVIEW = 720, 116


class StartPage(QWidget):
    def __init__(self, actions: Actions, projects: Projects) -> None:
        super().__init__()
        self._projects, self._recent = projects, QVBoxLayout()
        self._recent.setSpacing(0)
        self._none = theme.text("Projects that you save appear here.", "hint")
        logo = QLabel()
        logo.setPixmap(theme.icon("foveate").pixmap(56))
        motto = theme.text("Paint a few examples, and it segments the rest.", "aside")
        drop = having(QFrame(), objectName="drop")
        formats = "TIFF, CZI, ND2, LIF, SVS, PNG, JPEG and more. Your files are never changed."
        choices = row(
            None,
            actions.button("add_images", primary=True),
            actions.button("add_folder", has_icon=False),
            actions.button("open", "Open a project…"),
            actions.button("import_ilastik", "Import from ilastik…"),
            None,
        )
        words = theme.text("Drop images or a folder here", "heading"), theme.text(formats, "aside")
        drop.setLayout(column(24, *(row(None, each, None) for each in words), 12, choices, 24))
        tries = row(*map(self._example, examples()), None)
        below = row(
            column(theme.text("Try an example", "heading"), tries, None),
            40,
            recent := column(
                theme.text("Recent projects", "heading"), self._none, self._recent, None
            ),
            stretch=recent,
        )
        title = row(logo, 8, column(theme.text("Foveate", "title"), motto), None)
        page = holder(column(title, 16, drop, 20, below))
        page.setFixedWidth(WIDTH)
        self.setLayout(column(None, row(None, page, None), None))

    def show_recent(self, paths: list[Path]) -> None:
        while item := self._recent.takeAt(0):
            if widget := item.widget():
                widget.deleteLater()
        self._none.setVisible(not paths)
        for path in paths[:RECENT_SHOWN]:
            name = f"{path.stem}  ·  {path.parent.name}"
            short = self.fontMetrics().elidedText(
                name, Qt.TextElideMode.ElideRight, WIDTH // 2 - 30
            )
            link = button(theme.caption(short), partial(self._projects.open, path))
            link.setToolTip(theme.tip(str(path)))
            link.setObjectName("recent")
            link.setCursor(Qt.CursorShape.PointingHandCursor)
            self._recent.addWidget(link)

    def _example(self, example: Example) -> QToolButton:
        reader = QImageReader(str(example.path))
        reader.setScaledSize(QSize(PREVIEW, PREVIEW) * 2)
        made = having(QToolButton(autoRaise=True), text=example.title)
        made.setIcon(QIcon(QPixmap.fromImage(reader.read())))
        made.setIconSize(QSize(PREVIEW, PREVIEW))
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        made.setToolTip(theme.tip(f"{example.credit} The strokes are model-labelled."))
        made.clicked.connect(lambda: self._projects.open_example(example))
        return made
