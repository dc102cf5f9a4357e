"""Where a batch's planes lie along a plot, in the window and in the report."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from foveate_core.jobs.batch.overview import Entry
from foveate_core.viewing.axes import count_ticks, name_ticks, ticks

UNITS = {"days": 86400, "hours": 3600, "minutes": 60}


class Axis(NamedTuple):
    """Places run from 0 to 1."""

    title: str
    lines: list[list[tuple[float, Entry]]]  # one of all planes, or one for each slice through time
    captions: dict[float, str]

    @classmethod
    def of(cls, entries: Sequence[Entry], fits: Callable[[str, float], bool]) -> "Axis":
        """`fits` says whether a caption has room in so much of the axis."""
        if not is_over_time(entries):
            return _by_image(entries, fits)
        if all(each.seconds is not None for each in entries if each.t_and_z[0] > 1):
            return _by_time(entries)
        last = max(each.t_and_z[0] for each in entries)
        lines = _lines(entries, lambda each: (each.t_and_z[0] - 0.5) / last)
        return cls("Time point", lines, _centred(count_ticks(last), last))


def is_over_time(entries: Sequence[Entry]) -> bool:
    return any(each.t_and_z[0] > 1 for each in entries)


def _by_image(entries: Sequence[Entry], fits: Callable[[str, float], bool]) -> Axis:
    last = max(len(entries), 1)
    captions = (
        name_ticks([each.title for each in entries], lambda name: fits(name, 1 / last))
        if entries and fits("A1", 1 / last)
        else count_ticks(last)
    )
    line = [((k + 0.5) / last, each) for k, each in enumerate(entries)]
    return Axis("Image", [line], _centred(captions, last))


def _by_time(entries: Sequence[Entry]) -> Axis:
    longest = max(each.seconds or 0 for each in entries) or 1
    unit = next((name for name, size in UNITS.items() if longest >= 3 * size), "seconds")
    size = UNITS.get(unit, 1)

    def place(seconds: float) -> float:
        return 0.04 + 0.92 * seconds / longest

    marks = [mark for mark in ticks(longest / size) if mark * size <= 1.02 * longest]
    lines = _lines(entries, lambda each: place(each.seconds or 0))
    return Axis(f"Time ({unit})", lines, {place(mark * size): f"{mark:,.6g}" for mark in marks})


def _lines(
    entries: Sequence[Entry], place: Callable[[Entry], float]
) -> list[list[tuple[float, Entry]]]:
    lines: dict[tuple[str, int], list[tuple[float, Entry]]] = {}
    for each in entries:
        lines.setdefault((each.image.name, each.t_and_z[1]), []).append((place(each), each))
    return list(lines.values())


def _centred(captions: dict[int, str], last: int) -> dict[float, str]:
    return {(number - 0.5) / last: words for number, words in captions.items()}
