"""How the user paints and what is shown. None of it is part of the project."""

from enum import Enum

from PySide6.QtCore import QObject, Signal

MAX_BRUSH = 200


class Tool(Enum):
    BRUSH = "Paint"
    ERASER = "Erase"
    MOVE = "Move"


class Tools(QObject):
    changed = Signal()

    tool = Tool.BRUSH
    size = 5  # image pixels
    shows_labels = True
    shows_result = True
    opacity = 40  # of the result, in percent

    def set(self, **values: object) -> None:
        for name, value in values.items():
            setattr(self, name, value)
        self.changed.emit()

    def resize(self, direction: int) -> None:
        self.set(size=min(max(self.size + direction * max(1, self.size // 5), 1), MAX_BRUSH))
