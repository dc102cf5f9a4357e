"""A finished batch's figures, plane by plane."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from foveate_core.errors import FoveateError
from foveate_core.jobs.batch.batch import Batch
from foveate_core.jobs.batch.plan import Input
from foveate_core.jobs.batch.records import Finished, ImageRecord, PlaneRecord, State, read_record
from foveate_core.project.classes import Class

MEASURES = {
    "percent": "Percent",
    "area_um2": "Area (µm²)",
    "pixels": "Pixels",
    "objects": "Objects",
}


class Entry(NamedTuple):
    """One plane."""

    source: Input
    image: ImageRecord
    plane: int
    outside: Sequence[int]  # the classes that are no part of the whole

    @property
    def record(self) -> PlaneRecord:
        return self.image.planes[self.plane]

    @property
    def t_and_z(self) -> tuple[int, int]:
        return self.plane // self.image.slices + 1, self.plane % self.image.slices + 1

    @property
    def seconds(self) -> float | None:
        return self.image.seconds[self.t_and_z[0] - 1]

    @property
    def title(self) -> str:
        (t, z), slices = self.t_and_z, self.image.slices
        return (
            self.image.name
            + f", time {t}" * (len(self.image.planes) > slices)
            + f", z {z}" * (slices > 1)
        )

    @property
    def state(self) -> State:
        return State.CHECK if self.record.remarks else State.OK

    def figure(self, measure: str, kind: Class) -> float | None:
        """One of `MEASURES`; None where it does not apply."""
        record, size = self.record, self.image.pixel_size
        pixels = record.pixels.get(kind.value, 0)
        if measure == "percent":
            whole = sum(n for value, n in record.pixels.items() if value not in self.outside)
            return None if kind.value in self.outside else 100 * pixels / max(whole, 1)
        if measure == "area_um2":
            return pixels * size.x * size.y if size else None
        return pixels if measure == "pixels" else record.counts.get(kind.value, 0)


class Failure(NamedTuple):
    name: str
    message: str


@dataclass(frozen=True)
class Overview:
    batch: Batch
    inputs: Sequence[Input]
    finished: Sequence[Finished]
    kept: Path | None = None  # where earlier results have been set aside, if any were

    @property
    def classes(self) -> Sequence[Class]:
        return self.batch.model.card.classes

    @property
    def failures(self) -> list[Failure]:
        pairs = zip(self.inputs, self.finished, strict=True)
        return [Failure(each.name, end.message) for each, end in pairs if end.state is State.FAILED]

    @property
    def has_results(self) -> bool:
        return any(end.key for end in self.finished)

    def images(self) -> Iterator[list[Entry] | Failure]:
        """Read from the disk one file at a time, so that memory stays flat."""
        outside = self.batch.rules.outside
        for each, end in zip(self.inputs, self.finished, strict=True):
            if not end.key:
                yield Failure(each.name, end.message)
            elif (record := read_record(self.batch.out, each.stem)) and record.key == end.key:
                for image in record.images:
                    yield [Entry(each, image, plane, outside) for plane in range(len(image.planes))]
                yield from (Failure(*failure) for failure in record.failures)
            else:
                raise FoveateError(
                    f'The results for "{each.name}" are no longer in "{self.batch.out}": a later '
                    "batch has replaced them, or they were moved. Run the batch again."
                )

    def entries(self) -> list[Entry]:
        """Without the rows of objects."""
        found: list[Entry] = []
        for own in self.images():
            for entry in () if isinstance(own, Failure) else own:
                entry.record.objects.clear()
                found.append(entry)
        return found


def most_doubtful_first(entries: Sequence[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda each: (not each.record.remarks, -each.record.doubt))
