"""Finding the files that the user means."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from foveate_core.errors import FoveateError
from foveate_core.files.bundles import MARKERS, OIF_FOLDER, is_store
from foveate_core.files.formats import IMAGES
from foveate_core.files.names import natural
from foveate_core.files.readers.ome_sets import sets_with

_HIDDEN = re.compile(
    r"^\.|^__MACOSX$|^\$RECYCLE\.BIN$|^lost\+found$|^System Volume Information$"
    r"|_w\d[^_]*_thumb|_thumb[0-9a-f]{8}-",  # MetaMorph's previews
    re.IGNORECASE,
)


def files_in(
    folder: Path, suffixes: tuple[str, ...] = IMAGES, check: Callable[[], object] = lambda: None
) -> list[Path]:
    """Through all subfolders, leaving out hidden files and whatever is of another kind."""

    def refuse(error: OSError) -> None:
        if (place := Path(error.filename)) != folder:
            found.append(place)  # to fail alone, like a file that cannot be read
            return
        cause = str(error.strerror).lower()
        raise FoveateError(f'Cannot look in "{error.filename}": {cause}. Choose another folder.')

    found, seen = list[Path](), set[Path]()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        check()
        if (real := Path(parent).resolve()) in seen:  # a link may lead back
            folders.clear()
            continue
        seen.add(real)
        is_stripped = parent.endswith(".zarr") and not any(
            is_store(Path(parent, f)) for f in folders
        )
        if is_stripped or not MARKERS.isdisjoint(names):
            found += [Path(parent)] * (".zarr" in suffixes)
            folders.clear()
            continue
        of_files = {name + OIF_FOLDER for name in names if name.lower().endswith(".oif")}
        shown = (name for name in folders if not _HIDDEN.search(name) and name not in of_files)
        folders[:] = sorted(shown, key=lambda name: (Path(parent, name).is_symlink(), name))
        visible = (Path(parent, name) for name in names if not _HIDDEN.search(name))
        found += [path for path in visible if path.suffix.lower() in suffixes]
    return sorted(found, key=lambda path: (natural(path), path))


def expand(
    inputs: Iterable[Path],
    suffixes: tuple[str, ...] = IMAGES,
    check: Callable[[], object] = lambda: None,
    sets_with: Callable[[Path], list[list[Path]]] = sets_with,
) -> dict[Path, Path]:
    """Each file among files and folders, once, with its path relative to its folder."""
    found: dict[Path, tuple[Path, Path]] = {}
    for given in inputs:
        # A chooser of files cannot pick a Zarr folder, but can pick the file that marks it.
        given = given.absolute().parent if given.name in (*MARKERS, ".zattrs") else given
        given = given.resolve() if is_store(given) and given.name in ("", "..") else given
        for path in files_in(given, suffixes, check) if given.is_dir() else [given]:
            name = path.relative_to(given.parent if path == given else given)
            found.setdefault(full_path(path), (path, name))

    def is_continuation(path: Path) -> bool:
        """Whether it only holds later planes of images that begin in other of these files."""
        check()
        sets = sets_with(path)
        return bool(sets) and all(own[0] != path and own[0] in found for own in sets)

    return dict(own for whole, own in found.items() if not is_continuation(whole))


def full_path(path: Path) -> Path:
    """One spelling for each, without following links."""
    return Path(os.path.normpath(path.absolute())) if ".." in path.parts else path.absolute()
