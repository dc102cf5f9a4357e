"""A batch's report: one HTML file that needs nothing else."""

import base64
import io
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from PIL import Image as Pillow

from foveate_core.analysis.figures import Figure, figures_for
from foveate_core.files.exports.marks import HTML_START, writing
from foveate_core.jobs.batch.overview import (
    Entry,
    Failure,
    Overview,
    most_doubtful_first,
)
from foveate_core.jobs.batch.plots import Axis, is_over_time
from foveate_core.jobs.batch.thumbnails import thumbnail
from foveate_core.project.model import ModelCard
from foveate_core.project.score import KindScore, Score
from foveate_core.viewing.axes import cell_text, ticks
from foveate_core.work import Work

SHOWN, MOST_PLOTTED = 12, 8  # thumbnails, and classes
WIDTH, HEIGHT, LEFT, BELOW = 460, 250, 62, 42
OBJECT_TITLES = "Objects of", "Outlined", "Found", "Matched", "Object F1 (%)", "Count off by (%)"
LETTER = 7  # about the width of one in a plot

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1d2125; max-width: 960px; margin: 32px auto;
       padding: 0 16px; background: white; overflow-wrap: break-word; }
h2 { margin-top: 32px; border-bottom: 1px solid #d5d9dd; }
table { border-collapse: collapse; margin: 12px 0; }
th, td { padding: 4px 12px; border-bottom: 1px solid #e3e6e9; text-align: right; }
th:first-child, td:first-child, .words td, .words th { text-align: left; }
figure { display: inline-block; vertical-align: top; margin: 6px 10px 12px 0; }
.small { width: 224px; font-size: 13px; }
.small img { width: 224px; height: 168px; object-fit: contain; background: #26282b; }
svg text { font-size: 12px; fill: #444b52; } .check { color: #a14d00; }
"""


def write_report(path: Path, overview: Overview, about: list[str], work: Work) -> None:
    batch = overview.batch
    entries = overview.entries()
    failures = [own for own in overview.images() if isinstance(own, Failure)]
    card, flagged = batch.model.card, sum(bool(each.record.remarks) for each in entries)
    counted = f"{len(overview.inputs):,} files, {len(entries):,} planes measured"
    parts = [
        f"{HTML_START}<html lang=en><meta charset=utf-8><title>Foveate report</title>",
        f"<style>{_STYLE}</style><h1>Foveate report</h1>",
        _paragraph(
            f'{counted}, {flagged:,} to check, {len(failures):,} failed. Model "{card.name}".'
        ),
        "<h2>Results</h2>",
        *_plots(overview, entries),
        "<h2>Accuracy</h2>",
        _accuracy(card, batch.project.score_of(card), batch.rules.names("kind")),
        "<h2>Most doubtful</h2>",
        *work.map(
            lambda each: _picture(overview, each, work.quiet(1)),
            most_doubtful_first(entries)[:SHOWN],
        ),
        "<h2>Failures</h2>",
        _table(["File", "Why"], [(f.name, f.message) for f in failures], "words")
        if failures
        else _paragraph("None."),
        "<h2>Methods</h2>",
        *map(_paragraph, about),
    ]
    with writing(path) as draft:
        draft.write_text("\n".join(parts), "utf-8")


def _paragraph(words: str) -> str:
    return f"<p>{escape(words)}</p>"


def _table(titles: Sequence[str], rows: Iterable[Sequence[object]], kind: str = "") -> str:
    def cell(value: object) -> str:
        return f"<td>{escape(cell_text(value))}</td>"

    head = "".join(f"<th>{escape(title)}</th>" for title in titles)
    body = "".join(f"<tr>{''.join(map(cell, row))}</tr>" for row in rows)
    return f'<table class="{kind}"><tr>{head}</tr>{body}</table>'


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
    caption = f"<b>{escape(entry.title)}</b><br>Doubt {entry.record.doubt:.1f}%. {remarks}"
    return f'<figure class="small">{image}<figcaption>{caption}</figcaption></figure>'


def _plots(overview: Overview, entries: Sequence[Entry]) -> Iterator[str]:
    """The two first figures of each class. Through time, its area leads."""
    is_calibrated = all(each.image.pixel_size for each in entries)
    figures = figures_for(overview.batch.rules, is_calibrated)
    area = "area_um2" if is_calibrated else "pixels"
    usual = (area, "percent") if is_over_time(entries) else ("percent", "objects")
    for of in list(dict.fromkeys(each.of for each in figures))[:MOST_PLOTTED] if entries else ():
        own = [each for each in figures if each.of == of]
        wanted = own[:2] if of.is_counted else [Figure(name, of) for name in usual]
        kinds = [each for each in own if each.name == "percent_objects"]
        yield from (_plot(entries, each) for each in wanted + kinds if each in own)


def _plot(entries: Sequence[Entry], figure: Figure) -> str:
    kind = figure.kind or figure.of
    axis = Axis.of(entries, lambda name, share: len(name) * LETTER < share * (WIDTH - LEFT))
    is_timed = is_over_time(entries)
    marks = ticks(max(each.figure(*figure) or 0 for each in entries))
    svg = Element("svg", width=str(WIDTH), height=str(HEIGHT), role="img")

    def add(tag: str, words: str = "", **traits: object) -> Element:
        shape = SubElement(svg, tag, {k.replace("_", "-"): str(v) for k, v in traits.items()})
        shape.text = words
        return shape

    def at(x: float, y: float) -> tuple[float, float]:
        across = x * (WIDTH - LEFT - 8)
        down = (1 - y / marks[-1]) * (HEIGHT - BELOW - 10)
        return round(LEFT + across, 1), round(10 + down, 1)

    for mark in marks:
        add("path", d=f"M{LEFT} {at(0, mark)[1]}H{WIDTH - 8}", stroke="#e3e6e9")
        add("text", f"{mark:,.10g}", x=LEFT - 6, y=at(0, mark)[1] + 4, text_anchor="end")
    for place, words in axis.captions.items():
        add("text", words, x=at(place, 0)[0], y=HEIGHT - BELOW + 16, text_anchor="middle")
    for line in axis.lines:
        known = [(x, y, each) for x, each in line if (y := each.figure(*figure)) is not None]
        points = [at(x, y) for x, y, _ in known]
        if is_timed:
            add(
                "polyline",
                points=" ".join(f"{x},{y}" for x, y in points),
                fill="none",
                stroke=kind.colour,
            )
        for (x, y), (*_, each) in zip(points, known, strict=True):
            ring = "#1d2125" if each.record.remarks else "none"
            dot = add("circle", cx=x, cy=y, r=3, fill=kind.colour, stroke=ring)
            SubElement(dot, "title").text = each.title
    across = axis.title if is_timed else "Image, in the order of the tables"
    add(
        "text",
        f"{across}; ringed if to be checked",
        x=WIDTH // 2,
        y=HEIGHT - 6,
        text_anchor="middle",
    )
    title = escape(figure.title)
    return f"<figure><figcaption><b>{title}</b></figcaption>{tostring(svg, 'unicode')}</figure>"
