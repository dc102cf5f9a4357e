"""Opening the window."""

import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication

from foveate_app import theme
from foveate_app.dialogs.messages import show_error
from foveate_app.window import Window
from foveate_core.jobs.warm_up import warm_up


def start(project: Path | None) -> int:
    application = QApplication(sys.argv[:1])
    application.setOrganizationName("Foveate")
    application.setApplicationName("Foveate")
    theme.apply(application)
    window = Window()
    sys.excepthook = lambda kind, error, trace: show_error(window, error)
    window.show()
    if project:
        window.projects.open(project)
    window.tasks.run("", warm_up)
    status = application.exec()
    window.tasks.wait()
    return status
