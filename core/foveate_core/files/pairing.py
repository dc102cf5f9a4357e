"""Matching label files to images by name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePath

from foveate_core.errors import FoveateError

_AFFIX = r"(?:masks?|labels?|gt|seg|segmentation|truth)"
_AFFIXES = re.compile(rf"^{_AFFIX}[-_. ]|[-_. ]{_AFFIX}$")


def pair_by_name(images: Sequence[PurePath], masks: Sequence[PurePath]) -> dict[int, int]:
    """The index of each image's mask, if it has one. Paths are relative to the chosen folders.

    Case, extensions and affixes such as `_mask` do not matter, except to settle a tie.
    """
    pairs: dict[int, int] = {}
    for with_folders, bare in ((True, False), (True, True), (False, False), (False, True)):
        taken = set(pairs.values())
        rivals: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for index, image in enumerate(images):
            if index not in pairs:
                rivals[_key(image, with_folders, False)][0].append(index)
        for index, mask in enumerate(masks):
            if index not in taken:
                rivals[_key(mask, with_folders, bare)][1].append(index)
        for own, found in rivals.values():
            if len(own) == len(found) == 1:
                pairs[own[0]] = found[0]
            elif own and found:
                names = [*(images[k] for k in own), *(masks[k] for k in found)]
                raise FoveateError(
                    f"Cannot tell which labels go with which image: {', '.join(map(str, names))}. "
                    "Leave out the extra files, or give each pair a name of its own."
                )
    return pairs


def has_affix(path: PurePath) -> bool:
    return _key(path, False, True) != _key(path, False, False)


def _key(path: PurePath, with_folders: bool, bare: bool) -> str:
    stem = path.stem.casefold().removesuffix(".ome")
    stem = _AFFIXES.sub("", stem) if bare else stem
    folder = path.parent.as_posix().casefold() if with_folders else ""
    return unicodedata.normalize("NFC", f"{folder}/{stem}")
