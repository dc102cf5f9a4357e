"""The tables of groups and of replicates, for the workbook, the report and the window."""

from collections.abc import Iterator, Sequence

import numpy as np

from foveate_core.analysis.figures import Figure
from foveate_core.files.exports.columns import Row
from foveate_core.files.exports.workbook import Sheet
from foveate_core.jobs.batch.reporting.measures import Measure, usual_means
from foveate_core.jobs.batch.reporting.replicates import Members
from foveate_core.jobs.batch.reporting.study import Study
from foveate_core.words import some_of
from foveate_core.work import Work

COUNTS = "Images", "To check", "Failed"
MOST_NAMED = 50  # images, in one cell


def group_sheets(study: Study, work: Work) -> list[Sheet]:
    """With every figure, the likeliest answers first. None if there are no groups."""
    if not study.samples.is_grouped:
        return []
    regions = None, *study.rules.measuring.regions
    means = [each for region in regions for each in usual_means(study.measures, region)]
    rest = (m for m in study.measures if isinstance(m, Figure) or not (m.kind or m.region))
    measures = list(dict.fromkeys([*study.leading, *means, *rest]))
    amounts = study.amounts(measures, work)
    measures = [m for m, own in zip(measures, amounts, strict=True) if own.per.any()]
    makers = groups_table, replicates_table
    sheets = [make(study, measures, work) for make in makers]
    for make in makers if study.of_tracks else ():
        own = make(study, study.of_tracks, work)
        sheets.append(own._replace(name=f"{own.name} (tracks)"))
    return sheets


def groups_table(
    study: Study, measures: Sequence[Measure], work: Work, moment: int | None = None
) -> Sheet:
    """A row for each measure, moment and group."""
    replicates, samples, amounts = study.replicates, study.samples, study.amounts(measures, work)
    is_timed = study.is_at_moments(measures)

    def rows() -> Iterator[Row]:
        for measure, own in zip(measures, amounts, strict=True):
            spreads, title = (
                replicates.spreads(replicates.figures(own)),
                study.pooled_title(measure),
            )
            lacking = replicates.lacking.get(measure.region, ())
            counts = {name: own.without(lacking).counts for name, own in replicates.groups.items()}
            for k, time in _moments(study, moment, is_timed):
                for name, each in spreads.items():
                    figures = int(each.n[k]), *(float(x[k]) for x in (*each[1:], each.sem))
                    yield title, name, *time, *figures, *counts[name]

    figures = f"n ({samples.replicate_title})", "Mean", "SD", "SEM"
    titles = "Figure", samples.treatment_title, *[study.clock.title] * is_timed, *figures
    return Sheet("Groups", [*titles, *COUNTS], list(rows()))


def replicates_table(
    study: Study, measures: Sequence[Measure], work: Work, moment: int | None = None
) -> Sheet:
    """A row for each replicate and moment. A last one names the images that are in no group."""
    replicates, samples = study.replicates, study.samples
    figures = [replicates.figures(each) for each in study.amounts(measures, work)]
    regions = dict.fromkeys(each.region for each in measures if each.region)
    lacking = {each.name: replicates.lacking.get(each, set()) for each in regions}
    is_timed = study.is_at_moments(measures)

    def rows() -> Iterator[Row]:
        for place, (sample, members) in enumerate(replicates.members.items()):
            for k, time in _moments(study, moment, is_timed):
                own = (float(each[place, k]) for each in figures)
                yield *sample, *time, *own, *members.counts, _named(members, lacking)
        if (strays := replicates.strays).measured or strays.failed:
            names = some_of([*strays.measured, *strays.failed], MOST_NAMED)
            blanks = [None] * (is_timed + len(figures))
            yield "No group", None, *blanks, *strays.counts, f"Left out: {names}."

    titles = samples.treatment_title, samples.replicate_title, *[study.clock.title] * is_timed
    own = map(study.pooled_title, measures)
    return Sheet("Replicates", [*titles, *own, *COUNTS, "Message"], list(rows()))


def _moments(study: Study, only: int | None, is_timed: bool) -> Iterator[tuple[int, list[float]]]:
    """With the cell for its time, if there is a column for that."""
    for k, time in enumerate(np.asarray(study.clock.times).tolist()):
        if only in (None, k) if is_timed else not k:
            yield k, [time] * is_timed


def _named(members: Members, lacking: dict[str, set[str]]) -> str:
    named = {"To check": members.marked, "Failed": members.failed}
    for region, names in lacking.items():
        named[f"Without {region}"] = [each for each in members.measured if each in names]
    return " ".join(f"{why}: {some_of(own, MOST_NAMED)}." for why, own in named.items() if own)
