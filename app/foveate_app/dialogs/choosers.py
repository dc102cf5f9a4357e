"""Choosing files and folders, starting from where the user last was."""

from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from foveate_app.dialogs.messages import ask
from foveate_core.files.finding import SUFFIXES
from foveate_core.files.project_file import SUFFIX

IMAGES = f"Images ({' '.join(f'*{suffix}' for suffix in SUFFIXES)});;All files (*)"
PROJECTS = f"Foveate projects (*{SUFFIX})"
TIFFS = "TIFF for Fiji and QuPath (*.tif)"
_SHORT_FILTERS = QFileDialog.Option.HideNameFilterDetails


def choose_files(parent: QWidget, title: str, kinds: str) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, _place(), kinds, options=_SHORT_FILTERS)
    return [_remembered(name) for name in names]


def choose_file(parent: QWidget, title: str, kinds: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, _place(), kinds, options=_SHORT_FILTERS)
    return _remembered(name) if name else None


def choose_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, _place())
    return _remembered(name) if name else None


def choose_new_file(parent: QWidget, title: str, kinds: str, suggestion: Path) -> Path | None:
    """The file gets the suggestion's extension, whatever is typed."""
    start = str(Path(_place(), suggestion))
    name, _ = QFileDialog.getSaveFileName(parent, title, start, kinds, options=_SHORT_FILTERS)
    if not name:
        return None
    if Path(name).suffix.lower().startswith(suggestion.suffix):
        return _remembered(name)
    path = _remembered(name + suggestion.suffix)  # the chooser has not asked about this name
    is_wanted = not path.exists() or ask(parent, f"“{path.name}” exists. Replace it?", "Replace")
    return path if is_wanted else None


def _place() -> str:
    return str(QSettings().value("folder", str(Path.home())))


def _remembered(name: str) -> Path:
    QSettings().setValue("folder", str(Path(name).parent))
    return Path(name)
