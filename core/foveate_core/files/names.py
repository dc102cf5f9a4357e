"""File names as text, and text as file names."""

import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import PurePath

from foveate_core.pixels.frames import t_and_z
from foveate_core.pixels.images import Image
from foveate_core.words import free_name

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # on Windows
_PARTS = re.compile(r"([^0-9]*)([0-9]{0,18})")


def readable(path: PurePath | str) -> str:
    """A path as text that can be shown and stored, even if its bytes are in no known encoding."""
    return os.fsencode(path).decode(errors="replace")


def folded(name: PurePath | str) -> str:
    """Equal for names that Windows or macOS takes for the same."""
    return unicodedata.normalize("NFC", str(name)).casefold()


def file_safe(words: str, most_bytes: int = 60) -> str:
    """A user's words as one part of a file's name, on any system."""
    safe = (
        re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", words).encode()[:most_bytes].decode(errors="ignore")
    )
    safe = safe.strip(" .") or "_"
    return f"_{safe}" if _RESERVED.fullmatch(safe) else safe


def natural(name: PurePath | str) -> list[tuple[str, int]]:
    """A key that sorts t2 before t10."""
    return [(words, int(digits or -1)) for words, digits in _PARTS.findall(folded(name))]


def bare(name: str) -> str:
    """An image's name without its file's extension, and with its scene's title made safe."""
    found = re.fullmatch(r"(.*?\.\w+) (#\d+(?: .*)?)", name)
    file, scene = (found[1], f" {file_safe(found[2])}") if found else (name, "")
    return file.removesuffix(PurePath(file).suffix) + scene


def distinct(names: Sequence[str]) -> list[str]:
    """With numbers added to those that would be one file."""
    taken: dict[str, str] = {}
    for name in names:
        own = free_name(name, lambda option: folded(option) in taken)
        taken[folded(own)] = own
    return list(taken.values())


def plane_ending(image: Image, plane: int) -> str:
    """For a file that holds one plane of a stack."""
    frame, z = t_and_z(plane, image.slices)
    return f"t{frame + 1:03}_z{z + 1:03}" if image.planes > 1 else ""
