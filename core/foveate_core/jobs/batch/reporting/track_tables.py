"""A batch's table of tracks."""

from collections.abc import Iterator
from itertools import islice, repeat
from pathlib import Path

from foveate_core.analysis import columns
from foveate_core.files.exports.columns import Columns, Row
from foveate_core.jobs.batch.overview import Failure, Overview
from foveate_core.jobs.batch.records import unpacked
from foveate_core.jobs.batch.reporting.study import Study
from foveate_core.jobs.batch.reporting.tables import (
    BLOCK,
    later,
    name_cells,
    name_titles,
    write_rows,
)
from foveate_core.jobs.track_tables import TRACKS, cells
from foveate_core.work import Work


def nothing_tracked(study: Study) -> list[str]:
    """What the user must be told, if they asked for tracks and there is no movie."""
    words = (
        "Nothing was tracked, as no image has several time points. If each file is one frame, join "
        "them as a movie (--numbered time). If time points were taken for slices, correct the axes."
    )
    has_movies = any(each.image.tracks for each in study.entries)
    return [words] * bool(study.rules.is_tracked and study.entries and not has_movies)


def write_tracks(path: Path, overview: Overview, work: Work) -> None:
    titles, _, rows = track_rows(overview, work)
    write_rows(path, TRACKS, titles, rows)


def track_rows(overview: Overview, work: Work) -> tuple[list[str], int, Iterator[Columns]]:
    """Every column that any movie has; the number of rows; and the rows, in blocks."""
    rules, model = overview.batch.rules, overview.batch.model.card.name

    def movies() -> Iterator[tuple[str, columns.Table]]:
        for own in overview.images():
            work.check()
            if not isinstance(own, Failure) and own[0].image.tracks:
                yield own[0].image.name, unpacked(own[0].image.tracks)

    def rows() -> Iterator[Columns]:
        for name, table in movies():
            first, rest = ([cells(table, k, rules) for k in own] for own in (TRACKS[1:], more))
            named = map(repeat, name_cells(overview, name))
            every = zip(repeat(name), *first, *named, *rest, repeat(model), strict=False)
            while block := list[Row](islice(every, BLOCK)):
                yield Columns.of(block)

    names, total = dict[str, None](), 0
    for _, table in movies():
        names, total = names | dict.fromkeys(table), total + len(table["track"])
    more = [name for name in names if name not in TRACKS]
    return [*TRACKS, *name_titles(overview), *later(overview, more), "model"], total, rows()
