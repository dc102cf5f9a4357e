"""Choosing each image's labels where a folder holds them in several forms."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path, PurePath

from foveate_core.files.exports.marks import is_ours, legend_in
from foveate_core.files.labels.pairing import pair_labels
from foveate_core.files.labels.reading import refusal

EXPORTS = ".tif .png .geojson .zip"  # the best first
_FOREIGN, _OURS, _REFUSED = range(3)


def by_form(paths: Iterable[Path]) -> list[tuple[list[Path], bool]]:
    """Each form's files, and whether it may only repeat another's labels. Others' files come first,
    then the best of Foveate's exports, and last those that will be refused."""

    def rank(path: Path) -> tuple[int, ...]:
        if not is_ours(path):
            return (_REFUSED if refusal(path) else _FOREIGN,)
        is_result = path.stem.endswith("_segmentation")
        return _OURS, is_result, legend_in(path) is None, EXPORTS.find(path.suffix)

    groups = defaultdict[tuple[int, ...], list[Path]](list)
    for path in paths:
        own = rank(path)
        if not (own[0] == _OURS and path.stem.endswith(("_overlay", "_probabilities"))):
            groups[own].append(path)
    return [(groups[each], each[0] != _FOREIGN) for each in sorted(groups)]


def pair_forms(
    images: Sequence[PurePath],
    forms: Sequence[tuple[list[Path], bool]],
    named: Callable[[list[Path]], Sequence[PurePath]],
) -> tuple[dict[int, dict[str, Path]], list[Path]]:
    """Each image's files by class, from the first form that has any; and the files that no image
    is named like. `named` gives a form's paths relative to their folder."""
    found, strays = dict[int, dict[str, Path]](), list[Path]()
    for files, is_spare in forms:
        if is_spare and len(found) == len(images):
            break
        pairs = pair_labels(images, named(files))
        if is_spare and found and pairs.keys() <= found.keys():
            continue
        for image, own in pairs.items():
            found.setdefault(image, {name: files[index] for name, index in own.items()})
        taken = {index for own in pairs.values() for index in own.values()}
        strays += [path for index, path in enumerate(files) if index not in taken]
    return dict(sorted(found.items())), strays
