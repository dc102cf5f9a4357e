"""Which files a batch segments, and what their results are called."""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from tifffile import TiffFile

from foveate_core.errors import FoveateError
from foveate_core.files.channel_sets import FileGroup
from foveate_core.files.exports.marks import is_our_tiff, is_ours
from foveate_core.files.finding import expand, full_path
from foveate_core.files.names import bare, folded, readable
from foveate_core.files.readers.ome_sets import sets_in
from foveate_core.jobs.batch.folder import ASIDE
from foveate_core.jobs.batch.records import NOTES
from foveate_core.jobs.joining import gathered
from foveate_core.jobs.load import open_group
from foveate_core.pixels.images import Image
from foveate_core.project.outputs import Output
from foveate_core.project.reading import Reading
from foveate_core.project.sets import Source
from foveate_core.work import Work

_PART = re.compile(r" #\d+( |$)|_t\d{3,}_z\d{3,}$")


@dataclass(frozen=True)
class Input:
    files: FileGroup
    stem: str  # of its results, with any subfolder
    further: tuple[Path, ...] = ()  # the files that its own refer to
    regions: tuple[tuple[str, Path], ...] = ()  # files of them, as `read_labels` takes them

    @cached_property
    def name(self) -> str:
        return readable(self.files.name.as_posix())

    @property
    def every_path(self) -> tuple[Path, ...]:
        return *self.files.paths, *self.further, *(path for _, path in self.regions)

    def source(self, scene: int, fingerprint: int) -> Source:
        paths = tuple(readable(path.absolute()) for path in self.files.paths)
        return Source(paths, scene, fingerprint, self.files.series)

    def place(self, out: Path, image: Image, output: Output, part: str) -> Path:
        """`part` names a mask's class, a plane, or a file of a movie's folder."""
        stem = self.stem + bare(image.name).removeprefix(bare(self.name))  # adds any scene
        if output is Output.CTC:
            return out / output / f"{stem}_RES" / part
        if output is Output.MASKS:
            return out / output / part / f"{stem}.tif"
        return out / output / ("_".join(filter(None, (stem, part))) + output.suffix)


class Found(NamedTuple):
    """A batch's files, before any are joined."""

    names: dict[Path, Path]
    sets: Callable[[Path], list[list[Path]]]  # of OME files, that each belongs to

    def inputs(self, reading: Reading) -> list[Input]:
        """Each gets results of its own."""
        groups = {group.paths[0]: group for group in gathered(self.names, reading)}
        stems = _stems({path: Path(readable(group.name)) for path, group in groups.items()})

        def further(group: FileGroup) -> tuple[Path, ...]:
            own = dict.fromkeys(map(full_path, group.paths))
            named = (file for path in own for files in self.sets(path) for file in files)
            return tuple(file for file in dict.fromkeys(named) if file not in own)

        return [Input(own, stems[path].as_posix(), further(own)) for path, own in groups.items()]


def plan_batch(given: Sequence[Path], reading: Reading, work: Work) -> list[Input]:
    return find_for_batch(given, work).inputs(reading)


def find_for_batch(given: Sequence[Path], work: Work) -> Found:
    """Earlier results are left out."""
    is_among_results = cache(_is_among_results)

    @cache
    def look(path: Path) -> _Look:
        return _Look(True, []) if is_among_results(path.parent) else _look(path)

    files = expand(given, check=work.check, sets_with=lambda path: look(path).sets)
    found = {path: name for path, name in files.items() if not look(full_path(path)).is_result}
    if not found:
        places = ", ".join(f'"{path}"' for path in given)
        raise FoveateError(f"There are no images to segment in {places}.")
    clashing = _clashing(found)  # one name in two of the given folders
    folders = {path.absolute().parent for path in found} if clashing else set()
    for path in clashing:
        full = full_path(path)
        found[path] = full.relative_to(
            os.path.commonpath([each for each in folders if each.anchor == full.anchor])
        )
    return Found(found, lambda path: look(path).sets)


def image_names(inputs: Sequence[Input], work: Work) -> list[str]:
    """As the tables will have them: with a name for each scene."""

    def of(each: Input) -> list[str]:
        with suppress(FoveateError):
            return [image.name for image in open_group(each.files)]
        return [each.name]

    return [name for names in work.map(of, inputs) for name in names]


def has_movies(inputs: Sequence[Input], reading: Reading, work: Work) -> bool:
    """As far as a few of them show, from all through the list."""

    def is_movie(each: Input) -> bool:
        with suppress(FoveateError):
            return any(reading.corrected(own).metadata.frames > 1 for own in open_group(each.files))
        return False

    return any(work.quiet(1).map(is_movie, inputs[:: len(inputs) // 12 + 1]))


def _stems(names: dict[Path, Path]) -> dict[Path, Path]:
    """Without the extension, unless that is needed to tell results apart."""
    stems = {path: name.with_suffix("") for path, name in names.items()}
    taken = set(map(folded, stems.values()))
    for path, stem in stems.items():  # named like a scene or a plane of another
        if (ending := _PART.search(str(stem))) and folded(str(stem)[: ending.start()]) in taken:
            stems[path] = names[path]
    while unsettled := [path for path in _clashing(stems) if stems[path] != names[path]]:
        stems |= {path: names[path] for path in unsettled}
    for number, path in enumerate(_clashing(stems), 1):  # names that differ only in case
        stems[path] = Path(f"{stems[path]} ({number})")
    return stems


class _Look(NamedTuple):
    is_result: bool
    sets: list[list[Path]]  # of OME files, that it belongs to


def _is_among_results(folder: Path) -> bool:
    """One that was edited has no mark."""
    places = (each for each in (folder, *folder.parents) if each.name in (Output.LABELS, ASIDE))
    return any((each.parent / NOTES).is_dir() for each in places)


def _look(path: Path) -> _Look:
    """All that planning needs of a file, from opening it once."""
    with suppress(Exception), TiffFile(path) as tiff:  # damage is reported when it is read
        return _Look(is_our_tiff(tiff), sets_in(path, tiff))
    return _Look(is_ours(path), [])


def _clashing(names: dict[Path, Path]) -> list[Path]:
    counts = Counter(map(folded, names.values()))
    return [path for path, name in names.items() if counts[folded(name)] > 1]
