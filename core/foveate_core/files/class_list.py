"""A text file of class names, one on each line."""

from pathlib import Path

from foveate_core.errors import FoveateError
from foveate_core.project.classes import MAX_CLASSES


def read_class_names(path: Path) -> list[str]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except OSError as error:
        cause = str(error.strerror).lower()
        raise FoveateError(f'Cannot read "{path}": {cause}. Check its name and place.') from error
    except UnicodeError as error:
        raise FoveateError(f'"{path}" is not UTF-8 text. Save it again as UTF-8.') from error
    names = [" ".join(line.split()) for line in lines if line.strip()]
    if not names or any("\0" in name for name in names):
        raise FoveateError(f'"{path}" names no classes. Put one name on each line, as UTF-8 text.')
    if len(names) > MAX_CLASSES:
        raise FoveateError(
            f'"{path}" names {len(names)} classes, and the limit is {MAX_CLASSES}. '
            "Merge or remove some."
        )
    return names
