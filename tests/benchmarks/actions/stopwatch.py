"""Timing what is done in the real window, and the stalls of its event loop meanwhile."""

import time

from driving import LEFT, Driver
from PySide6.QtCore import QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from actions import floors
from foveate_app.dialogs.form import Form

SKIPPED = ("new", "save", "undo", "redo", "quit")  # other rows time these


LAUNCH = """
import os
from PySide6.QtWidgets import QApplication
from foveate_app.__main__ import main
QApplication.exec = lambda application: (application.processEvents(), os._exit(0))
main()
"""


class Stopwatch(Driver):
    def __init__(self, folder):
        self.rows, self._accepts, self._seen = [], True, None
        super().__init__(folder)
        self.result = self.canvas.layers.result
        self.window.tasks.failed.connect(self._fail)
        self._answering = QTimer(interval=10)
        self._answering.timeout.connect(self._answer)
        self._answering.start()

    @property
    def is_idle(self):
        """The recovery file is kept up unseen, so nobody waits for it."""
        tasks = set(self.window.tasks.running) - {self.window.safety._task}
        return not (tasks or self.canvas.layers.movie.is_coming or self._seen)

    def time(self, title, deed, floor=floors.screen, until=None):
        """From `deed` to the last of its work, or until something holds. `floor` is called once
        the sitting is over, since it loads kernels."""
        self.rest()
        self.stall()
        self.pause(5)
        start = time.perf_counter()
        deed()
        self.pause(0)
        if until:
            self.until(until)
        seconds = (time.perf_counter() if until else self.rest()) - start
        self.rest()
        self.rows.append(
            {"title": title, "seconds": seconds, "stall": self.stall(), "floor": floor}
        )

    def time_start(self, title):
        """Of another process, to its window. The stall is this one's, as it loaded its kernels."""
        stall, seconds = self.stall(), floors.launch(LAUNCH)
        row = {"title": title, "seconds": seconds, "stall": stall, "floor": floors.importing}
        self.rows.append(row)

    def rest(self):
        """Returns when the last work ended."""
        while True:
            self.until(lambda: self.is_idle)
            end = time.perf_counter()
            self.pause(15)
            if self.is_idle:
                return end

    def worst(self, title, deeds, floor=floors.screen):
        """One row for the slowest of several deeds, with the longest stall of any."""
        first = len(self.rows)
        for name, deed in deeds:
            self.time(name, deed, floor)
        own = self.rows[first:]
        most = {name: max(each[name] for each in own) for name in ("seconds", "stall")}
        self.rows[first:] = [own[0] | most | {"title": title}]

    def every_command(self, title, but="", floor=floors.screen):
        """Each that is enabled. Its dialog is closed, its switch put back, and its edit undone."""

        def deeds():
            for name, action in self.window.commands.items():
                if action.isEnabled() and name not in (*SKIPPED, *but.split()):
                    steps, was_on = len(self.document.history.past), action.isChecked()
                    yield name, action.trigger
                    for each in self.window.findChildren(QDialog):
                        each.reject()
                    while len(self.document.history.past) > steps:
                        self.document.undo()
                    if action.isChecked() != was_on:
                        action.trigger()
                    self.document.show(*place)

        place, self._accepts = (self.document.image_key, self.document.plane), False
        self.worst(title, deeds(), floor)
        self._accepts = True

    def open(self, path, is_live=False):
        self.document.reset()
        self.window.take([path])
        self.until(lambda: self.document.image)
        self.window.tools.set(is_live=is_live)

    def choose(self, name):
        assert self.window.commands[name].isEnabled(), name
        self.window.commands[name].trigger()

    def drag(self, *pixels):
        points = [self.canvas.viewport.on_screen(each).toPoint() for each in pixels]
        QTest.mousePress(self.canvas, LEFT, pos=points[0])
        for point in points[1:]:
            QTest.mouseMove(self.canvas, point)
        QTest.mouseRelease(self.canvas, LEFT, pos=points[-1])

    def finished(self):
        self.close()
        return [each | {"floor": each["floor"]()} for each in self.rows]

    def _answer(self):
        """A dialog is drawn before it is answered."""
        dialog, seen = QApplication.activeModalWidget(), self._seen
        self._seen = dialog
        if dialog and dialog is seen:
            dialog.ok.click() if self._accepts and isinstance(dialog, Form) else dialog.reject()

    def _fail(self, error):
        self.rows = None  # so that no figure of a failed job is printed
        raise error
