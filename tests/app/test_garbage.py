"""Short garbage collections that leak nothing."""

import gc
import weakref

from PySide6.QtCore import QObject, Qt, Signal

from foveate_app.garbage import keep_collections_short


class Application(QObject):
    applicationStateChanged = Signal(Qt.ApplicationState)


class Cycle:
    def __init__(self):
        self.itself = self


def test_what_outlives_a_collection_is_walked_again_only_when_the_user_is_away():
    keep_collections_short(application := Application())
    try:
        old = weakref.ref(cycle := Cycle())
        gc.collect()
        young = weakref.ref(cycle := Cycle())
        del cycle
        gc.collect()
        application.applicationStateChanged.emit(Qt.ApplicationState.ApplicationActive)
        assert old() and not young()
        application.applicationStateChanged.emit(Qt.ApplicationState.ApplicationInactive)
        assert not old()
    finally:
        gc.callbacks.pop()
        gc.unfreeze()
