"""A finished batch's figures, plane by plane."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from foveate_core.errors import FoveateError
from foveate_core.jobs.batch.one_file import Batch, Finished, State
from foveate_core.jobs.batch.plan import Input
from foveate_core.jobs.batch.records import ImageRecord, PlaneRecord, read_record
from foveate_core.project.classes import Class
from foveate_core.viewing.axes import count_ticks, name_ticks

MEASURES = {
    "percent": "Percent",
    "area_um2": "Area (µm²)",
    "pixels": "Pixels",
    "objects": "Objects",
}
UNITS = {"days": 86400, "hours": 3600, "minutes": 60}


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
        return self.image.time_step and self.image.time_step * (self.t_and_z[0] - 1)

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
    kept: Path | None = None  # where earlier tables have been put, if they were worth keeping

    @property
    def classes(self) -> Sequence[Class]:
        return self.batch.model.card.classes

    @property
    def failures(self) -> list[Failure]:
        pairs = zip(self.inputs, self.finished, strict=True)
        return [Failure(each.name, end.message) for each, end in pairs if end.state is State.FAILED]

    @property
    def has_results(self) -> bool:
        return any(end.has_record for end in self.finished)

    def images(self) -> Iterator[list[Entry] | Failure]:
        """Read from the disk one file at a time, so that memory stays flat."""
        outside = self.batch.rules.outside
        for each, end in zip(self.inputs, self.finished, strict=True):
            if not end.has_record:
                yield Failure(each.name, end.message)
            elif record := read_record(self.batch.out, each):
                for image in record.images:
                    yield [Entry(each, image, plane, outside) for plane in range(len(image.planes))]
                yield from (Failure(*failure) for failure in record.failures)
            else:
                raise FoveateError(
                    f'The results for "{each.name}" are not in "{self.batch.out}". Run the batch '
                    "again, into a folder that stays in place and that every computer in it shares."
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


def series(entries: Sequence[Entry]) -> list[list[tuple[int, Entry]]]:
    """For a plot: a line through time for each slice of each image, or one of all planes."""
    if not is_over_time(entries):
        return [list(enumerate(entries, 1))]
    lines: dict[tuple[str, int], list[tuple[int, Entry]]] = {}
    for each in entries:
        t, z = each.t_and_z
        lines.setdefault((each.image.name, z), []).append((t, each))
    return list(lines.values())


def captions(entries: Sequence[Entry], fits: Callable[[str], bool]) -> dict[int, str]:
    """For the axis along which `series` lie."""
    if is_over_time(entries):
        last = max(each.t_and_z[0] for each in entries)
        if (clock := _clock(entries)) is None:
            return count_ticks(last)
        frames = (0, *count_ticks(last - 1))
        return {k + 1: f"{k * clock[1]:,.3g}" for k in frames if k != 1 or last <= 13}
    if not fits("A1"):
        return count_ticks(len(entries))
    return name_ticks([each.title for each in entries], fits)


def time_title(entries: Sequence[Entry]) -> str:
    return f"Time ({clock[0]})" if (clock := _clock(entries)) else "Time point"


def _clock(entries: Sequence[Entry]) -> tuple[str, float] | None:
    """A unit, and the time between frames in it, if all time-lapses have the same."""
    steps = [each.image.time_step or 0 for each in entries if each.t_and_z[0] > 1]
    if not 0 < max(steps) <= 1.02 * min(steps):
        return None
    longest = max(each.seconds or 0 for each in entries)
    unit = next((name for name, size in UNITS.items() if longest >= 3 * size), "seconds")
    return unit, steps[0] / UNITS.get(unit, 1)


def is_over_time(entries: Sequence[Entry]) -> bool:
    return any(each.t_and_z[0] > 1 for each in entries)
