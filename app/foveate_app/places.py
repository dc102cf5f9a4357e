"""Where Foveate keeps its own files, and who is using them."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QSettings, QStandardPaths

DATA = "FOVEATE_DATA"  # a variable that names another place


def data_folder(name: str) -> Path:
    home = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    return Path(os.environ.get(DATA) or home, name)


def claim(path: Path) -> QLockFile | None:
    """None if another window has it. A claim ends when it is dropped, or with its process."""
    folder = data_folder("locks")
    name = hashlib.sha256(bytes(path.resolve())).hexdigest()[:32]
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    lock = QLockFile(str(folder / name))
    lock.setStaleLockTime(0)
    is_taken = not lock.tryLock(0) and lock.error() is QLockFile.LockError.LockFailedError
    return None if is_taken else lock


def keep_all_in(folder: Path) -> None:
    """For a window that must leave the user's own settings and unsaved work alone."""
    os.environ[DATA] = str(folder)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
