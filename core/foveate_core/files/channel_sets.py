"""Images that were saved as one file for each channel, such as A01_w1.tif and A01_w2.tif."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from foveate_core.files.names import natural, readable
from foveate_core.project.sets import Series

_DYES = (
    r"dapi|hoechst|e?gfp|[ycr]fp|fitc|tritc|cy[357]|mcherry|tx ?red|texas ?red|trans|bf"
    r"|brightfield|phase|dic|red|green|blue|(?:af|alexa)?(?:405|488|555|561|568|594|640|647)"
)
# The first that matches is the mark. What a pattern takes besides its group leaves the name too.
_MARKS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"_(w\d)(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[a-z][^_]*)?(?=_|$)",  # MetaMorph
        r"[-_ ](ch(?:annel)?[-_]?\d{1,3})(?!\d)",  # Leica, Operetta, Micro-Manager
        r"^(c\d{1,2})-",  # ImageJ's Split Channels
        r"(?<=f\d\d)(d\d)$",  # ArrayScan, EVOS
        r" wv ([^)]+?)(?= z \d| time \d|\))",  # IN Cell
        rf"[-_ ]({_DYES})(?=[-_ ]|$)(?!.*[-_ ](?:{_DYES})(?:[-_ ]|$))",  # the last dye
        r"(?:[-_ ]|(?<=\d))(c\d{1,3})(?=_org$|$)",  # ZEN, NIS-Elements
    )
]


class FileGroup(NamedTuple):
    """The file, or the files, of one image or its scenes."""

    paths: tuple[Path, ...]
    name: Path  # relative to the folder that was chosen
    problem: str = ""
    series: Series | None = None


def channel_mark(path: Path) -> str:
    return found[1].lower() if (found := _find(path)) else ""


def joined_name(path: Path) -> Path:
    """The name without its channel's mark."""
    if (found := _find(path)) is None:
        return path
    return path.with_name(
        (found.string[: found.start()] + found.string[found.end() :] or "image") + path.suffix
    )


def common_marks(paths: Iterable[Path]) -> tuple[str, ...]:
    """The marks of the sets that most of these files form, or none if they form no sets."""
    paths = list(paths)
    marks = Counter(
        tuple(sorted(own, key=natural)) for own in _sets(paths).values() if len(own) > 1
    )
    for own, count in marks.most_common(1):
        return own if 2 * count * len(own) > len(paths) else ()
    return ()


def grouped(found: Mapping[Path, Path], marks: tuple[str, ...]) -> list[FileGroup]:
    """`found` gives each file its name. Files with these marks are joined, in their order."""
    marked = {path for path in found if marks and channel_mark(path) in marks}
    sets, groups = _sets(path for path in found if path in marked), []
    for path, name in found.items():
        own = sets[joined_name(path)] if path in marked else {}
        if path not in own.values():
            groups.append(FileGroup((path,), name))
        elif path == next(iter(own.values())):
            lacking = [mark for mark in marks if mark not in own]
            problem = (
                f'"{readable(path)}" has no file for the channel {", ".join(lacking)} beside it. '
                "Put all the channels of an image in one folder."
            )
            paths = tuple(own[mark] for mark in marks if mark in own)
            groups.append(FileGroup(paths, joined_name(name), problem if lacking else ""))
    return groups


def _find(path: Path) -> re.Match[str] | None:
    return next(filter(None, (pattern.search(path.stem) for pattern in _MARKS)), None)


def _sets(paths: Iterable[Path]) -> dict[Path, dict[str, Path]]:
    sets: dict[Path, dict[str, Path]] = defaultdict(dict)
    for path in paths:
        if mark := channel_mark(path):
            sets[joined_name(path)].setdefault(mark, path)
    return sets
