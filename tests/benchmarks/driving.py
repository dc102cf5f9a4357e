"""The real window, started as the program starts it, with a watch on its event loop."""

import os
import time

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from foveate_app.places import keep_all_in
from foveate_app.start import open_window

LEFT = Qt.MouseButton.LeftButton


class Driver:
    def __init__(self, folder):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        os.environ["QT_LOGGING_RULES"] = "default.warning=false"
        self.application = QApplication.instance() or QApplication([])
        keep_all_in(folder)
        self.window = open_window()
        self.window.resize(1366, 768)
        self.canvas, self.document = self.window.canvas, self.window.document
        self._ticks = []
        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(lambda: self._ticks.append(time.perf_counter()))
        self._timer.start()
        self.settle()

    def pause(self, milliseconds):
        loop = QEventLoop()
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()

    def until(self, is_done):
        """Returns the seconds that it took."""
        start = time.perf_counter()
        while not is_done():
            self.pause(5)
        return time.perf_counter() - start

    def settle(self):
        start = time.perf_counter()
        for _ in range(2):
            self.pause(20)
            self.until(lambda: not self.window.tasks.running)
        return time.perf_counter() - start

    def stall(self):
        """The longest wait of the event loop since the last call, in milliseconds."""
        ticks, self._ticks[:] = self._ticks[:], []
        return 1000 * np.diff(ticks).max(initial=0)

    def stroke(self, value, start, end):
        """At a mouse's pace: 30 moves, 8 ms apart."""
        self.document.choose_class(value)
        points = [self.canvas.viewport.on_screen(p).toPoint() for p in np.linspace(start, end, 30)]
        QTest.mousePress(self.canvas, LEFT, pos=points[0])
        for point in points:
            QTest.mouseMove(self.canvas, point)
            self.pause(8)
        QTest.mouseRelease(self.canvas, LEFT, pos=points[-1])

    def close(self):
        self.window.shut_down()
        self.window.tasks.wait()
        self.window.hide()
