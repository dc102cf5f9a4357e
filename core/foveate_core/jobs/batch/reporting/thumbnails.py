"""Pictures of a batch's results, made from the files when they are wanted."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from threading import Lock

import numpy as np

from foveate_core.analysis.columns import Table
from foveate_core.cache import remembered
from foveate_core.errors import FoveateError
from foveate_core.files.bundles import is_store
from foveate_core.files.channel_sets import FileGroup
from foveate_core.files.fingerprints import fingerprint
from foveate_core.files.images import open_image
from foveate_core.jobs.batch.batch import Batch
from foveate_core.jobs.batch.overview import Entry
from foveate_core.jobs.batch.records import read_record, unpacked
from foveate_core.jobs.batch.region_files import with_its_regions
from foveate_core.jobs.load import open_group
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import Image
from foveate_core.pixels.objects import Objects
from foveate_core.pixels.packed import PackedPixels
from foveate_core.pixels.runs import Runs, runs_by_value, runs_in
from foveate_core.pixels.stacks import Pixels, Rearranged
from foveate_core.project.outputs import Output
from foveate_core.viewing.overlay import Display, Overlay, Picture
from foveate_core.work import Work

_ONE_AT_A_TIME = Lock()


@dataclass(frozen=True)
class ResultFiles:
    """A frame of an input with its results, opened once for all its slices."""

    batch: Batch
    entry: Entry
    view: Display
    picture: Picture
    values: Pixels
    ids: Pixels | None
    regions: PackedPixels | None

    @classmethod
    def of(cls, batch: Batch, entry: Entry, view: Display, work: Work) -> "ResultFiles | None":
        """None if the image or its result has changed since."""
        files, record = entry.source.files, entry.image
        if fingerprint(files.paths, files.series) != record.fingerprint:
            return None
        scenes, rules = _scenes(batch, files, record.fingerprint), batch.rules
        source = entry.source.source(record.scene, record.fingerprint)
        subject = batch.twins.subject(scenes[record.scene], source, work)
        regions = rules.measuring.regions
        subject = with_its_regions(subject, entry.source, len(scenes), regions, work)
        image, values = subject.image, open_image(batch.out / record.labels, as_mask=True).pixels
        if (image.planes, 1, *image.shape) != values.shape:
            return None
        path = batch.out / Output.IDS / Path(record.labels).relative_to(Output.LABELS)
        ids = open_image(path, as_mask=True).pixels if rules.listed and path.is_file() else None
        picture = Picture.of(image, entry.plane, view, work)
        return cls(batch, entry, view, picture, values, ids, subject.edits.regions)

    def at(self, plane: int, work: Work) -> "ResultPicture":
        own, rules = _plane_of(self.values, plane, work), self.batch.rules
        ids = runs_in(_plane_of(self.ids, plane, work), 0) if self.ids else None
        objects, kinds = self._objects(own, *ids) if ids else ({}, {})
        overlay = Overlay.of(own, 0, rules, objects, kinds, self.view)
        overlay = overlay.with_regions(self.regions, plane, rules)
        return ResultPicture(self, plane, self.picture.at_plane(plane), overlay, ids)

    def plane_of(self, id: int) -> int | None:
        """That which has an object's middle."""
        planes = self.entry.planes
        for table in self._tables.values() if len(planes) > 1 else ():
            if len(z := table["z_px"][table["id"] == id]):
                return planes[int(z[0])]
        return None

    @cached_property
    def _tables(self) -> dict[int, Table]:
        """Of the frame's objects, by class value."""
        record, scene = read_record(self.batch.out, self.entry.source.stem), self.entry.image.scene
        images = (each for each in (record.images if record else ()) if each.scene == scene)
        own = next((each.frames[self.entry.number].objects for each in images), {})
        return {value: unpacked(columns) for value, columns in own.items()}

    def _objects(
        self, values: PackedPixels, runs: Runs, ids: np.ndarray
    ) -> tuple[dict[int, Objects], dict[int, np.ndarray]]:
        """By class value: those that are counted, and the kind of each where they have kinds."""
        found, areas, rules = Objects.keyed(runs, ids), runs_by_value(values, 0), self.batch.rules
        counted = (each.value for each in rules.counted if each.value in areas)
        objects, kinds = {value: found.inside(areas[value]) for value in counted}, {}
        for value, table in self._tables.items() if rules.kinds else ():
            if "kind" in table:
                kinds[value] = np.nan_to_num(table["kind"]).astype(np.uint8)
                is_own = np.isin(ids, own := table["id"])
                numbers = np.searchsorted(own, ids[is_own]).astype(np.int32)
                objects[value] = Objects.numbered(runs.at(is_own), numbers, len(own))
        return objects, kinds


@dataclass(frozen=True)
class ResultPicture:
    files: ResultFiles
    plane: int
    picture: Picture
    overlay: Overlay
    ids: tuple[Runs, np.ndarray] | None  # with the id of each run

    @classmethod
    def of(cls, batch: Batch, entry: Entry, view: Display, work: Work) -> "ResultPicture | None":
        """None if the image or its result has gone or changed since."""
        try:
            files = ResultFiles.of(batch, entry, view, work)
            return files.at(entry.plane, work) if files else None
        except FoveateError:
            return None

    def box_of(self, id: int) -> Box | None:
        return self.ids[0].at(own).box if self.ids and (own := self.ids[1] == id).any() else None


def thumbnail(
    batch: Batch, entry: Entry, side: int, work: Work, view: Display | None = None
) -> np.ndarray | None:
    """(rows, columns, 3) bytes"""
    if (shown := ResultPicture.of(batch, entry, view or batch.view, work)) is None:
        return None
    level, box = shown.picture.whole(side)
    try:
        return shown.overlay.over(shown.picture.colours(level, box, work), level, box)
    except FoveateError:
        return None


def _scenes(batch: Batch, files: FileGroup, contents: int) -> list[Image]:
    """A Zarr plate has thousands, and can be kept for the next picture as it holds no file open."""
    if not all(map(is_store, files.paths)):
        return open_group(files)
    with _ONE_AT_A_TIME:
        return _opener(batch)(files, contents)


@remembered
def _opener(batch: Batch) -> Callable[[FileGroup, int], list[Image]]:
    return lru_cache(1)(lambda files, _: open_group(files))


def _plane_of(pixels: Pixels, plane: int, work: Work) -> PackedPixels:
    return PackedPixels.pack(Rearranged(pixels, np.array([[plane]])), work.quiet(1))
