"""What commands share."""

from functools import partial
from typing import Any

from foveate_app.actions import Command
from foveate_app.canvas.tools import Tools
from foveate_app.document import Document

Commands = dict[str, Command]


class Needs:
    """What a command lacks, in words for its tooltip."""

    def __init__(self, document: Document) -> None:
        self._document = document

    def image(self) -> str:
        return "" if self._document.image else "Add an image first"

    def has_stacks(self) -> bool:
        return self._document.project.has_stacks

    def stack(self) -> str:
        frame = self._document.frame
        return "" if frame and frame.slices > 1 else "Show a z-stack first"

    def a_set(self) -> str:
        return "" if self._document.project.sets else "Add an image first"

    def a_class(self) -> str:
        return self.a_set() or ("" if self._document.class_value else "Add a class first")

    def model(self) -> str:
        return "" if self._document.shown_model else "Paint two classes, so that there is a model"

    def result(self) -> str:
        return self.image() or self.model()

    def counted(self) -> str:
        is_counting = any(each.is_counted for each in self._document.project.classes)
        return self.image() or ("" if is_counting else "Set a class to Count first")

    def objects(self) -> str:
        return self.counted() or self.model()

    def labels(self) -> str:
        images = self._document.project.images.values()
        return "" if any(each.has_labels for each in images) else "Paint or import labels first"


def switch(tools: Tools, title: str, name: str, key: str, **more: Any) -> Command:
    is_on = partial(getattr, tools, name)
    return Command(title, lambda: tools.set(**{name: not is_on()}), [key], is_on=is_on, **more)
