"""A text file of class names, one on each line."""

from pathlib import Path

from foveate_core.errors import FoveateError
from foveate_core.files.readers.limits import Unreadable
from foveate_core.files.readers.scene import blaming
from foveate_core.files.text import read_bytes, text_of, tidied
from foveate_core.project.classes import MAX_CLASSES


def read_class_names(path: Path, what: str = "classes") -> list[str]:
    with blaming(path):
        text = text_of(read_bytes(path))
        if "\0" in text:
            raise Unreadable("it holds zero bytes, so it is not plain text. Save it as UTF-8 text.")
    if not (names := list(filter(None, map(tidied, text.splitlines())))):
        raise FoveateError(f'"{path}" names no {what}. Put one name on each line, as plain text.')
    if len(names) > MAX_CLASSES:
        raise FoveateError(
            f'"{path}" names {len(names)} {what}, and the limit is {MAX_CLASSES}. '
            "Merge or remove some."
        )
    return names
