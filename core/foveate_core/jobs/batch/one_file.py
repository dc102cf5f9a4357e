"""The work on one input, which is the same on this computer and on a cluster."""

from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from foveate_core.errors import Cancelled, DiskFull, FoveateError
from foveate_core.files.exports.marks import is_ours
from foveate_core.files.images import fingerprint
from foveate_core.files.names import readable
from foveate_core.files.project_file import stamp
from foveate_core.files.readers.ome_sets import sets_with
from foveate_core.jobs.batch.aside import edited, files_inside, set_aside
from foveate_core.jobs.batch.plan import Input
from foveate_core.jobs.batch.records import (
    ImageRecord,
    PlaneRecord,
    Record,
    digest,
    forget_record,
    origin,
    read_record,
    write_record,
)
from foveate_core.jobs.load import open_group
from foveate_core.jobs.outputs import write_outputs
from foveate_core.jobs.results import Result, result_of
from foveate_core.models.habits import Habits
from foveate_core.models.segmenter import Segmenter
from foveate_core.pixels.images import Image
from foveate_core.pixels.packed import PackedPixels
from foveate_core.project.edits import Edits
from foveate_core.project.model import Model
from foveate_core.project.outputs import Output
from foveate_core.project.project import Project
from foveate_core.project.rules import Rules
from foveate_core.project.sets import LabelledImage
from foveate_core.work import Work

REVISION = 2  # raise it when results change, so that a resumed batch does not mix old with new
NO_CLASSES = (
    "No pixel has a class: all are without a value, left out or below the least confidence."
)
NO_PIXEL_SIZE = "It has no pixel size, so the smallest object was judged as at {:.3g} µm a pixel."


class State(StrEnum):
    OK = "ok"
    CHECK = "check"
    FAILED = "failed"


class Finished(NamedTuple):
    state: State
    message: str = ""
    is_reused: bool = False
    origin: str = ""  # from its record; a failed file has one too if only some of its scenes failed

    @property
    def has_record(self) -> bool:
        return bool(self.origin)

    @classmethod
    def of(cls, record: Record, is_reused: bool = True) -> "Finished":
        if record.failures:
            return cls(State.FAILED, record.failures[0][1], origin=record.origin)
        remarks = [words for image in record.images for p in image.planes for words in p.remarks]
        return cls(
            State.CHECK if remarks else State.OK, "".join(remarks[:1]), is_reused, record.origin
        )


@dataclass(frozen=True)
class Batch:
    project: Project
    out: Path
    outputs: frozenset[Output] = frozenset()  # besides the class images
    has_objects: bool = False

    @property
    def model(self) -> Model:
        assert self.project.model
        return self.project.model

    @cached_property
    def rules(self) -> Rules:
        return self.project.rules_for(self.model)

    @cached_property
    def segmenter(self) -> Segmenter:
        return Segmenter(self.model)

    @cached_property
    def key(self) -> str:
        """Of all that the files and figures depend on, but the input."""
        project, card = self.project, self.model.card
        return digest(
            [
                REVISION,
                card.key,
                card.classes,
                project.reading,
                project.cleanup,
                project.measuring.unlisted,
            ]
        )

    @cached_property
    def _known(self) -> dict[int, dict[int, LabelledImage]]:
        """By file and scene, the project's images that have choices of their own."""
        known: dict[int, dict[int, LabelledImage]] = {}
        for each in self.project.images.values():
            usual = self.project.reading.correction_for(each.stored)
            if each.source.paths and (each.excluded.chunks or each.correction != usual):
                known.setdefault(each.source.fingerprint, {})[each.source.scene] = each
        return known

    def as_known(self, stored: Image, file: int, scene: int) -> tuple[Image, PackedPixels | None]:
        """With the user's corrections, and any regions to leave out. `file` is its fingerprint."""
        if twin := self._known.get(file, {}).get(scene):
            return twin.correction.applied(stored) if twin.correction else stored, twin.left_out
        return self.project.reading.corrected(stored), None

    def process(self, each: Input, work: Work) -> Finished:
        """Only a full disk and a cancel end more than this file."""
        old = read_record(self.out, each)
        try:
            record = self._record(each, old, work)
        except (Cancelled, DiskFull):
            raise
        except FoveateError as error:
            remark = " The results of that name in the folder are from an earlier run." * bool(old)
            return Finished(State.FAILED, f"{error}{remark}")
        except MemoryError:
            words = f'"{each.name}" does not fit in this computer\'s memory. Crop or split it.'
            return Finished(State.FAILED, words)
        except Exception as error:  # one odd file must not cost a night's work
            return Finished(State.FAILED, f'"{each.name}" met a fault in Foveate: {error!r}.')
        return Finished.of(record, record is old)

    def _record(self, each: Input, old: Record | None, work: Work) -> Record:
        paths = each.files.paths
        contents = fingerprint(paths)
        known = self._known.get(contents, {})
        regions = [(scene, own.correction, own.excluded.checksum) for scene, own in known.items()]
        further = (file for path in paths for files in sets_with(path) for file in files)
        stamps = list(map(stamp, dict.fromkeys([*paths, *further])))
        key = digest([self.key, each.name, each.files.problem, contents, stamps, regions])
        edits = edited(self.out, old.files) if old else []
        # What an earlier run wrote is renewed too, or it would no longer be true.
        outputs = sorted({Output.LABELS, *self.outputs, *(old.outputs if old else ())})
        if (
            old
            and (old.key, old.outputs) == (key, outputs)
            and not old.failures
            and old.has_objects >= self.has_objects
            and all((self.out / name).is_file() for name in old.files)
            and not edits
        ):
            return old
        record = Record(key, origin(each), contents, outputs, self.has_objects, {})
        scenes = open_group(each.files)
        spill = self.out if Output.PROBABILITIES in outputs else None
        for number, stored in enumerate(scenes):
            own = work.part(number / len(scenes), (number + 1) / len(scenes))
            try:
                image, excluded = self.as_known(stored, contents, number)
                self.segmenter.fitted(image)
            except FoveateError as error:  # a file's scenes often differ in their channels
                record.failures.append((stored.name, str(error)))
                continue
            edits_of = Edits(excluded)
            result = result_of(self.segmenter, image, self.rules, edits_of, own.part(0, 0.9), spill)
            planes = list(own.quiet().map(partial(self._measured, result), range(image.planes)))
            if old and old.origin != record.origin and old.contents != contents:  # another image
                set_aside(self.out, old.files)
                forget_record(self.out, each)
                old = None
            set_aside(self.out, edits)
            edits.clear()
            place = partial(each.place, self.out, image)
            written = write_outputs(result, outputs, place, (), own.part(0.9, 1))
            names = [readable(path.relative_to(self.out)) for path in written]
            record.files |= {n: fingerprint([p]) for n, p in zip(names, written, strict=True)}
            size = image.metadata.pixel_size
            record.images.append(
                ImageRecord(
                    image.name,
                    number,
                    image.slices,
                    size,
                    image.metadata.time_step,
                    names[0],
                    planes,
                )
            )
        if not record.images:
            raise FoveateError(record.failures[0][1])
        gone = old.files.keys() - record.files.keys() if old else ()
        for path in filter(is_ours, files_inside(self.out, gone)):
            with suppress(OSError):
                path.unlink()  # such as the mask of a class that has gone
        write_record(self.out, each, record)
        return record

    def _measured(self, result: Result, plane: int) -> PlaneRecord:
        analysis, image = result.planes[plane], result.image
        pixels, counts = analysis.tally
        remarks = Habits.of(self.model).remarks(self.segmenter, image, plane, analysis.doubt)
        cleanup = self.project.cleanup
        if cleanup.has_sizes and cleanup.pixel_size and not image.metadata.pixel_size:
            remarks.append(NO_PIXEL_SIZE.format(cleanup.pixel_size.x))
        record = PlaneRecord(pixels, counts, analysis.doubt, remarks if pixels else [NO_CLASSES])
        for value, table in analysis.tables().items() if self.has_objects else ():
            record.objects[value] = {k: np.asarray(v, "<f8").tobytes() for k, v in table.items()}
        return record
