"""A project's model and rules, applied to one image at a time."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from foveate.arrays import image_of
from foveate_core.analysis.result import ids_in
from foveate_core.errors import FoveateError
from foveate_core.files.channel_sets import FileGroup
from foveate_core.files.exports.columns import Row
from foveate_core.files.fingerprints import fingerprint
from foveate_core.files.project_file import open_for_segmenting
from foveate_core.jobs import results
from foveate_core.jobs.batch.batch import Batch
from foveate_core.jobs.batch.measuring import measured
from foveate_core.jobs.batch.overview import Entry, Failure, Overview
from foveate_core.jobs.batch.plan import Input
from foveate_core.jobs.batch.records import Finished, ImageRecord, State
from foveate_core.jobs.batch.reporting.tables import object_rows, summary_rows
from foveate_core.jobs.batch.reporting.track_tables import track_rows
from foveate_core.jobs.kinds import with_kinds
from foveate_core.jobs.load import open_group
from foveate_core.pixels.box import Box
from foveate_core.project.project import Project
from foveate_core.work import Work

Columns = dict[str, np.ndarray]


def open(path: str | os.PathLike[str], threads: int | None = None) -> "Analyser":
    """A project or an exported model. Its file is only ever read."""
    return Analyser(open_for_segmenting(Path(path)), Work(threads) if threads else Work())


class Analyser:
    def __init__(self, project: Project, work: Work) -> None:
        self._batch, self._work = Batch(with_kinds(project, work), Path(), has_objects=True), work

    @property
    def classes(self) -> dict[int, str]:
        """The name of each value in a result's `classes`."""
        return {each.value: each.name for each in self._batch.rules.classes}

    def analyse(
        self,
        image: np.ndarray | str | os.PathLike[str],
        *,
        scene: int | None = None,
        axes: str | None = None,
        pixel_size: float | None = None,
        z_step: float | None = None,
        interval: float | None = None,
        channels: Sequence[str] = (),
    ) -> "Result":
        """A file, with its `scene` from 0 if it has several. Or an array, with what else is known
        about it: sizes are in µm, the interval is in seconds, and `channels` are names."""
        about = axes, pixel_size, z_step, interval, channels
        if isinstance(image, str | os.PathLike):
            if any(about):
                raise FoveateError("A file says itself what it holds. Correct that in the project.")
            path = Path(image)
            scenes, file = open_group(FileGroup((path,), Path(path.name))), fingerprint([path])
        else:
            path, scenes, file = Path("array"), [image_of(np.asarray(image), *about)], 0
        if scene not in range(len(scenes)) and (scene, len(scenes)) != (None, 1):
            raise FoveateError(f'Choose a scene of "{path}", from 0 to {len(scenes) - 1}.')
        own, number = Input(FileGroup((path,), Path(path.name)), path.stem), scene or 0
        subject = self._batch.twins.subject(scenes[number], own.source(number, file), self._work)
        result, record = measured(self._batch, subject, self._work)
        end = Finished(State.OK, has_volumes=subject.image.is_volume)
        return Result(result, _OfOne(self._batch, [own], [end], record=record), self._work)


@dataclass(frozen=True, kw_only=True)
class _OfOne(Overview):
    """With its record at hand, and not in a results folder."""

    record: ImageRecord

    def images(self) -> Iterator[list[Entry] | Failure]:
        own, rules = self.record, self.batch.rules
        yield [Entry(self.inputs[0], own, k, rules) for k in range(len(own.frames))]


class Result:
    """Arrays have the axes T, Z, Y and X, without a T or a Z of length 1. Tables have the columns
    of the CSV files, with NaN or None for a blank."""

    def __init__(self, result: results.Result, overview: Overview, work: Work) -> None:
        self._result, self._overview, self._work = result, overview, work

    @cached_property
    def classes(self) -> np.ndarray:
        return self._shaped(self._result.classes.read(k) for k in range(self._result.image.planes))

    @cached_property
    def ids(self) -> np.ndarray:
        box, listed = (
            Box.of(self._result.image.shape),
            ((a, a.listed()) for a in self._result.frames),
        )
        return self._shaped(ids_in(own, box, z) for a, own in listed for z in range(a.frame.slices))

    @cached_property
    def objects(self) -> Columns:
        return self._table(object_rows)

    @cached_property
    def summary(self) -> Columns:
        return self._table(summary_rows)

    @cached_property
    def tracks(self) -> Columns:
        return self._table(track_rows)

    def _shaped(self, planes: Iterable[np.ndarray]) -> np.ndarray:
        image = self._result.image
        lengths = (each for each in (image.metadata.frames, image.slices) if each > 1)
        return np.stack(list(planes)).reshape(*lengths, *image.shape)

    def _table(self, rows_of: Callable[[Overview, Work], tuple]) -> Columns:
        titles, *_, blocks = rows_of(self._overview, self._work)
        rows: list[Row] = [row for block in blocks for row in block]
        return {title: _column([row[k] for row in rows]) for k, title in enumerate(titles)}


def _column(cells: Row) -> np.ndarray:
    if any(isinstance(each, str) for each in cells):
        return np.array([each and str(each) for each in cells], object)
    return np.array(cells, float)
