"""A batch's report: one HTML file that needs nothing else."""

import base64
import io
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path

from PIL import Image as Pillow

from foveate_core.files.exports.marks import HTML_START, OTHER, writing
from foveate_core.jobs.batch.overview import Entry, Overview, most_doubtful_first
from foveate_core.jobs.batch.reporting.group_tables import COUNTS, groups_table, replicates_table
from foveate_core.jobs.batch.reporting.measures import Mean, Measure, usual_means
from foveate_core.jobs.batch.reporting.plots import Form, Wish, forms_for, plot_of, shown_moment
from foveate_core.jobs.batch.reporting.study import Study
from foveate_core.jobs.batch.reporting.thumbnails import thumbnail
from foveate_core.jobs.track_plots import View
from foveate_core.project.model import ModelCard
from foveate_core.project.score import KindScore, Score
from foveate_core.viewing.drawing import size_of, svg
from foveate_core.viewing.numerals import cell_text, precise
from foveate_core.words import number_of
from foveate_core.work import Work

SHOWN, MOST_PLOTTED, MOST_TABLED = 12, 8, 4  # thumbnails, and measures
MOST_MOVIES = 4  # whose own tracks are plotted
MOST_NAMED = 1000  # points, that say what they are under the pointer
OBJECT_TITLES = "Objects of", "Outlined", "Found", "Matched", "Object F1 (%)", "Count off by (%)"

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1d2125; max-width: 960px; margin: 32px auto;
       padding: 0 16px; background: white; overflow-wrap: break-word; }
h2 { margin-top: 32px; border-bottom: 1px solid #d5d9dd; }
table { border-collapse: collapse; margin: 12px 0; font-size: 14px; }
th, td { padding: 4px 9px; border-bottom: 1px solid #e3e6e9; text-align: right; }
th { vertical-align: bottom; } td { font-variant-numeric: tabular-nums; }
.words { text-align: left; } td:first-child { white-space: nowrap; } .wide { overflow-x: auto; }
h3 { font-size: 15px; margin: 20px 0 0; }
section { display: flex; flex-wrap: wrap; align-items: flex-start; column-gap: 8px; }
figure { display: inline-block; vertical-align: top; margin: 6px 10px 12px 0; max-width: 100%; }
figure svg { max-width: 100%; height: auto; }
.plot figcaption { font-size: 13px; color: #5b636b; width: 0; min-width: 100%; }
.small { width: 224px; font-size: 13px; }
.small img { width: 224px; height: 168px; object-fit: contain; background: #26282b; }
.check { color: #a14d00; }
"""


def write_report(path: Path, study: Study, about: list[str], work: Work) -> None:
    overview, entries, failures = study.overview, study.entries, study.failures
    batch = overview.batch
    card, flagged = batch.model.card, sum(bool(each.record.remarks) for each in entries)
    files, measured = number_of(len(overview.inputs), "file"), number_of(len(entries), study.noun)
    counted = f"{files}, {measured} measured"
    parts = [
        f"{HTML_START}<html lang=en><meta charset=utf-8><title>Foveate report</title>",
        f"<style>{_STYLE}</style><h1>Foveate report</h1>",
        _paragraph(
            f'{counted}, {flagged:,} to check, {len(failures):,} failed. Model "{card.name}".'
        ),
        *_results(study, work),
        "<h2>Accuracy</h2>",
        _accuracy(card, batch.project.score_of(card), batch.rules.names("kind")),
        "<h2>Most doubtful</h2>",
        *work.map(
            lambda each: _picture(overview, each, work.quiet(1)),
            most_doubtful_first(entries)[:SHOWN],
        ),
        "<h2>Failures</h2>",
        _table(["File", "Why"], [(f.name, f.message) for f in failures])
        if failures
        else _paragraph("None."),
        "<h2>Methods</h2>",
        *map(_paragraph, about),
    ]
    with writing(path) as draft:
        draft.write_text("\n".join(parts), "utf-8")


def _paragraph(words: str) -> str:
    return f"<p>{escape(words)}</p>"


def _table(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Words go to the left, and numbers to the right."""

    def line(tag: str, cells: Sequence[object]) -> str:
        own = zip(looks, map(cell_text, cells), strict=True)
        return f"<tr>{''.join(f'<{tag}{look}>{escape(words)}</{tag}>' for look, words in own)}</tr>"

    rows = list(rows)
    are_words = [any(type(row[k]) is str for row in rows) for k in range(len(titles))]
    looks = [" class=words" * each for each in are_words]
    body = "".join(line("td", row) for row in rows)
    return f"<div class=wide><table>{line('th', titles)}{body}</table></div>"


def _accuracy(card: ModelCard, score: Score | None, kinds: dict[int, str]) -> str:
    if score is None:
        lack = "Not measured with this clean-up" if card.score else "Not measured"
        return _paragraph(f"{lack}. Choose Check accuracy in Foveate, and run the batch again.")
    known = {0: "No class"} | {each.value: each.name for each in card.classes}
    names = [known.get(value, f"Class {value}") for value in score.values]
    titles = ["Class", "Labelled pixels", "Found (TP %)", "Precision (%)", "F1 (%)", "IoU (%)"]
    confusion = [(name, *row) for name, row in zip(names, score.confusion, strict=True) if any(row)]
    objects = [
        (known.get(each.value), each.true, each.found, each.matched, each.f1, each.count_error)
        for each in score.objects
    ]
    return (
        _paragraph(f"{score.error:.1f}% of labelled pixels are wrong, measured on {score.method}.")
        + _table(
            titles, [(name, *each[1:]) for name, each in zip(names, score.classes, strict=False)]
        )
        + (_table(OBJECT_TITLES, objects) if objects else "")
        + _table(["Labelled as ↓, found as →", *names], confusion)
        + "".join(_of_kinds(each, known[each.of], kinds) for each in score.kinds)
    )


def _of_kinds(score: KindScore, of: str, names: dict[int, str]) -> str:
    titles = ["Kind", "Examples", "Found (TP %)", "Precision (%)", "F1 (%)"]
    rows = [(names[each.value], *each[1:-1]) for each in score.classes]
    return _paragraph(f"The kinds of {of}, measured on {score.method}.") + _table(titles, rows)


def _picture(overview: Overview, entry: Entry, work: Work) -> str:
    image = ""
    if (colours := thumbnail(overview.batch, entry, 512, work)) is not None:
        Pillow.fromarray(colours).save(data := io.BytesIO(), "JPEG", quality=80)
        encoded = base64.b64encode(data.getvalue()).decode()
        image = f'<img alt="" src="data:image/jpeg;base64,{encoded}">'
    remarks = f'<span class="check">{escape(" ".join(entry.record.messages))}</span>'
    caption = f"<b>{escape(entry.title)}</b><br>{remarks}"
    return f'<figure class="small">{image}<figcaption>{caption}</figcaption></figure>'


def _results(study: Study, work: Work) -> Iterator[str]:
    forms, leading = forms_for(study), study.leading[:MOST_PLOTTED]
    amounts = study.amounts(leading, work)
    leading = [each for each, own in zip(leading, amounts, strict=True) if own.per.any()]
    if study.movies:
        yield from _of_tracks(study, work)
    if Form.BY_GROUP in forms:
        yield "<h2>Groups</h2>"
        for words in (*study.replicates.exceptions(100), *study.replicates.doubts):
            yield f'<p class="check">{escape(words)}</p>'
        form = Form.THROUGH_TIME if study.is_timed else Form.BY_GROUP
        yield from _of_groups(study, form, leading, work)
        leading = leading[:2]
    if not (study.is_timed and Form.BY_GROUP in forms):
        yield "<h2>Images</h2>"
        form = Form.THROUGH_TIME if study.is_timed else Form.BY_IMAGE
        yield from (_plot(study, Wish(form, each), work) for each in leading)
    if Form.PLATE in forms:
        yield "<h2>Plates</h2>"
        yield from (_plot(study, Wish(Form.PLATE, each), work) for each in leading[:2])
    if columns := [each for each in study.leading if isinstance(each, Mean)][:MOST_TABLED]:
        yield "<h2>Objects</h2>"
        yield from (_plot(study, Wish(Form.HISTOGRAM, each), work) for each in columns)


def _of_tracks(study: Study, work: Work) -> Iterator[str]:
    """Speed, the time between divisions and straightness; and then the first movies one by one."""
    first = study.of_tracks[0].of
    measures = [m for m in study.of_tracks[:3] if study.amounts([m], work)[0].per.any()]
    yield "<h2>Tracks</h2>"
    if study.replicates.members:
        yield from _of_groups(study, Form.BY_GROUP, measures, work, "<h3>By replicate</h3>")
    yield from (_plot(study, Wish(Form.HISTOGRAM, each), work) for each in measures)
    columns = (m for m in usual_means(study.measures) if m.of == first)
    column = min(columns, key=lambda each: not each.name.startswith("mean_"), default=None)
    for movie in study.movies[:MOST_MOVIES] if column else ():
        yield f"<h3>{escape(study.entries[movie[0]].image.name)}</h3>"
        yield from (_plot(study, Wish(v, column, frame=movie[0]), work) for v in View if column)
    if (more := len(study.movies) - MOST_MOVIES) > 0:
        yield _paragraph(f"Review the results in Foveate to see these plots of {more:,} more.")


def _of_groups(
    study: Study,
    form: Form,
    measures: Sequence[Measure],
    work: Work,
    heading: str = "<h2>Replicates</h2>",
) -> Iterator[str]:
    """Each plot has its figures beside it. Through time, they are those at the end."""
    if not measures:
        return
    moment = shown_moment(study, measures[0], work)
    for each in measures:
        _, titles, rows, *_ = groups_table(study, [each], work, moment)
        own = slice(1, -len(COUNTS))
        table = _table(titles[own], (precise(row[own]) for row in rows))
        yield f"<h3>{escape(study.pooled_title(each))}</h3>"
        yield f"<section>{_plot(study, Wish(form, each), work)}{table}</section>"
    _, titles, rows, *_ = replicates_table(study, measures[:MOST_TABLED], work, moment)
    yield heading
    yield _table(titles[:-1], (precise(row[:-1]) for row in rows))  # their names are given above


def _plot(study: Study, wish: Wish, work: Work) -> str:
    plot = plot_of(study, wish, work)
    if plot.chart.is_empty:
        return ""
    drawn, (places, tags) = svg(plot.chart, OTHER)
    points = zip(places * size_of(plot.chart) * 72, tags.tolist(), strict=True)
    names = "".join(
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="5" opacity="0">'
        f"<title>{escape(plot.target(tag).words)}</title></circle>"
        for (x, y), tag in (points if len(tags) <= MOST_NAMED else ())
        if wish.form is not Form.HISTOGRAM
    )
    drawn = drawn.replace("</svg>", f"{names}</svg>")
    return f'<figure class="plot">{drawn}<figcaption>{escape(plot.caption)}</figcaption></figure>'
