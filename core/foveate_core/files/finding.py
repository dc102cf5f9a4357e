"""Finding the files that the user means."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from foveate_core.errors import FoveateError
from foveate_core.files.names import natural
from foveate_core.files.readers.ome_sets import sets_with

SUFFIXES = (
    *(".tif", ".tiff", ".btf", ".tf8", ".lsm", ".svs", ".stk", ".qptiff"),
    *(".czi", ".nd2", ".lif", ".h5", ".hdf5", ".png", ".jpg", ".jpeg", ".jfif", ".bmp", ".gif"),
)
# Found in folders too, so that each gets a message and none is passed over in silence.
UNSUPPORTED = (
    *(".oib", ".oif", ".oir", ".vsi", ".ims", ".zvi", ".mrxs", ".ndpi", ".scn", ".dv"),
    *(".dm3", ".dm4", ".mrc", ".ics", ".nrrd", ".jp2", ".webp", ".heic"),
)
IMAGES = SUFFIXES + UNSUPPORTED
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
        shown = (name for name in folders if not _HIDDEN.search(name))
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
        root = given if given.is_dir() else given.parent
        for path in files_in(given, suffixes, check) if given.is_dir() else [given]:
            whole = Path(os.path.normpath(path.absolute()))
            found.setdefault(whole, (path, path.relative_to(root)))

    def is_continuation(path: Path) -> bool:
        """Whether it only holds later planes of images that begin in other of these files."""
        check()
        sets = sets_with(path)
        return bool(sets) and all(first != path and first in found for first, *_ in sets)

    return dict(own for whole, own in found.items() if not is_continuation(whole))
