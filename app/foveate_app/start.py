"""Opening the window."""

import sys
from pathlib import Path

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from foveate_app import theme
from foveate_app.dialogs.messages import show_error
from foveate_app.garbage import keep_collections_short
from foveate_app.window import Window
from foveate_core.allocator import share_freed_memory
from foveate_core.files.formats import IMAGES
from foveate_core.jobs.warm_up import warm_up

# Seconds that each call into Qt may wait for a worker to hand back the GIL. Windows waits in whole
# milliseconds, and with none a waiting thread would spin.
SWITCH = 0.001 if sys.platform == "win32" else 0.0005


class _Application(QApplication):
    window: Window | None = None

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and self.window:  # how macOS passes a double-click
            self.window.tasks.post(self.window.take, [Path(event.file())])
        return super().event(event)


def open_window() -> Window:
    sys.setswitchinterval(SWITCH)
    share_freed_memory()
    QApplication.setOrganizationName("Foveate")
    QApplication.setApplicationName("Foveate")
    QApplication.setDesktopFileName("foveate")
    theme.apply()
    window = Window()
    QApplication.styleHints().colorSchemeChanged.connect(lambda: window.set_theme())
    window.show()
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    keep_collections_short(application)
    window.tasks.run("", warm_up)
    return window


def start(paths: list[Path]) -> int:
    application = _Application(sys.argv[:1])
    application.window = window = open_window()
    sys.excepthook = lambda kind, error, trace: show_error(window, error)

    def open_given() -> None:
        if paths[1:] or any(p.is_dir() or p.suffix.lower() in (*IMAGES, ".ilp") for p in paths):
            window.take(paths)
        elif paths:
            window.projects.open(paths[0])  # the command line lets a project have any name

    QTimer.singleShot(0, lambda: window.safety.offer(open_given))
    status = application.exec()
    window.tasks.cancel_all()
    window.tasks.wait()
    return status
