"""Matching label files to images by name. Paths are relative to the chosen folders."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import PurePath

from foveate_core.errors import FoveateError
from foveate_core.files.finding import SUFFIXES
from foveate_core.files.names import folded

_AFFIX = (
    r"(?:(?:cp_)?masks?|labels?|gt|seg|(?:simple )?segmentation|truth|rois?|roiset"
    r"|annotations?|outlines?)"
)
_AFFIXES = re.compile(rf"^{_AFFIX}[-_. ]|[-_. ]{_AFFIX}$", re.IGNORECASE)
_OUTLINES = re.compile(r"_(outlines|rois)$")  # Cellpose writes these beside its masks
_EXTENSIONS = re.compile(rf"(?:\.ome|{'|'.join(map(re.escape, SUFFIXES))})+$", re.IGNORECASE)


def pair_labels(images: Sequence[PurePath], files: Sequence[PurePath]) -> dict[int, dict[str, int]]:
    """For each image that has any, its files by class; one that holds all classes has no name."""
    by_class = _in_class_folders(images, files)
    taken = {index for own in by_class.values() for index in own.values()}
    rest = [index for index in range(len(files)) if index not in taken]
    whole = {k: rest[own] for k, own in pair_by_name(images, [files[k] for k in rest]).items()}
    left = sorted(set(rest) - set(whole.values()))
    for (image, name), index in _with_class_endings(images, files, left).items():
        by_class.setdefault(image, {})[name] = index
    names = {name for own in by_class.values() for name in own}
    if len(names) == 1 and not re.fullmatch(r"t\d+_z\d+", names.pop()):
        # Just another affix; or, where the others have none, the mask of another image.
        by_class = (
            {} if whole else {k: {"": next(iter(own.values()))} for k, own in by_class.items()}
        )
    pairs = by_class | {image: {"": index} for image, index in whole.items()}
    return dict(sorted(pairs.items()))


def pair_by_name(images: Sequence[PurePath], masks: Sequence[PurePath]) -> dict[int, int]:
    """The index of each image's mask, if it has one.

    Case, extensions and affixes such as `_mask` do not matter, except to settle a tie.
    """
    pairs: dict[int, int] = {}
    folders = {folded(path.parent) for path in images if path.parent.name}
    for with_folders, bare in ((True, False), (True, True), (False, False), (False, True)):
        taken = set(pairs.values())
        rivals: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for index, image in enumerate(images):
            if index not in pairs:
                rivals[_key(image, with_folders, False)][0].append(index)
        for index, mask in enumerate(masks):
            if index not in taken and (with_folders or folded(mask.parent) not in folders):
                rivals[_key(mask, with_folders, bare)][1].append(index)
        for own, every in rivals.values():
            found = [k for k in every if not _OUTLINES.search(masks[k].stem)] or every
            if len(own) == len(found) == 1:
                pairs[own[0]] = found[0]
            elif own and found:
                names = [*(images[k] for k in own), *(masks[k] for k in found)]
                raise FoveateError(
                    f"Cannot tell which labels go with which image: {', '.join(map(str, names))}. "
                    "Leave out the extra files, or give each pair a name of its own."
                )
    return pairs


def named_like_masks(paths: Collection[PurePath]) -> set[PurePath]:
    """Among images: dual_label.tif is none if there is a dual_label_mask.png."""
    marked = {path for path in paths if _stem(path, True) != _stem(path, False)}
    masked = {_key(path, True, True) for path in marked}
    return {path for path in marked if _key(path, True, False) not in masked}


def _stem(path: PurePath, bare: bool) -> str:
    stem = _EXTENSIONS.sub("", path.stem)  # as in leaf.tif.labeling
    return _EXTENSIONS.sub("", _AFFIXES.sub("", stem)) if bare else stem


def _key(path: PurePath, with_folders: bool, bare: bool) -> str:
    return folded(f"{path.parent.as_posix() if with_folders else ''}/{_stem(path, bare)}")


def _unique(images: Sequence[PurePath]) -> dict[str, int]:
    stems = [folded(_stem(path, False)) for path in images]
    counts = Counter(stems)
    return {stem: index for index, stem in enumerate(stems) if counts[stem] == 1}


def _in_class_folders(
    images: Sequence[PurePath], files: Sequence[PurePath]
) -> dict[int, dict[str, int]]:
    """Such as nuclei/a.png and membrane/a.png for a.tif."""
    known, found = _unique(images), defaultdict[int, dict[str, int]](dict)
    folders = {folded(path.parent.name) for path in images}
    for index, path in enumerate(files):
        image = known.get(folded(_stem(path, True)))
        if image is not None and path.parent.name and folded(path.parent.name) not in folders:
            found[image][path.parent.name] = index
    return dict(found) if any(len(own) > 1 for own in found.values()) else {}


def _with_class_endings(
    images: Sequence[PurePath], files: Sequence[PurePath], indices: Sequence[int]
) -> dict[tuple[int, str], int]:
    """Such as a_nuclei.png and a_membrane.png for a.tif."""
    known, found = _unique(images), {}
    for index in indices:
        stem = _stem(files[index], True)
        for cut in reversed([mark.start() for mark in re.finditer(r"[-_. ]", stem)]):
            name = _AFFIXES.sub("", stem[cut + 1 :])
            if (image := known.get(folded(stem[:cut]))) is not None:
                if re.search(r"[^\W\d_]", name):  # a_2.png is another image's
                    found[image, name] = index
                break
    return found
