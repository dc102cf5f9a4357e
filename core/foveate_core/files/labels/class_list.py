"""A text file of class names, one on each line."""

from pathlib import Path

from foveate_core.errors import FoveateError
from foveate_core.files.readers.scene import blaming
from foveate_core.files.text import read_text
from foveate_core.project.classes import MAX_CLASSES


def read_class_names(path: Path) -> list[str]:
    with blaming(path):
        lines = read_text(path).removesuffix("\x1a").splitlines()
    names = [" ".join(line.split()) for line in lines if line.strip()]
    if not names or any("\0" in name for name in names):
        raise FoveateError(f'"{path}" names no classes. Put one name on each line, as plain text.')
    if len(names) > MAX_CLASSES:
        raise FoveateError(
            f'"{path}" names {len(names)} classes, and the limit is {MAX_CLASSES}. '
            "Merge or remove some."
        )
    return names
