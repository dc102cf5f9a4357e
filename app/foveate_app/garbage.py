"""Keeping Python's garbage collections short, since each stops all threads.

A full one walks every object: for 0.1 s among thousands of images. So what has outlived one is
left out of later ones, until the user turns to another program and will not notice.
"""

import gc

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

FULL = 2  # the oldest generation


def keep_collections_short(application: QGuiApplication) -> None:
    gc.freeze()
    gc.enable()
    gc.callbacks.append(_set_survivors_aside)
    application.applicationStateChanged.connect(_collect_all)


def _set_survivors_aside(phase: str, facts: dict[str, int]) -> None:
    if phase == "stop" and facts["generation"] == FULL:
        gc.freeze()


def _collect_all(state: Qt.ApplicationState) -> None:
    if state != Qt.ApplicationState.ApplicationActive:
        gc.unfreeze()
        gc.collect()
