"""A chart as pixels for the window, as SVG for the report, and as a file for a paper."""

import io
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from foveate_core.viewing.charts import Chart, Spots
from foveate_core.viewing.fonts import font_for

Size = tuple[float, float]  # inches
PRINT_DPI = 300
_ONE_AT_A_TIME = Lock()  # matplotlib's settings and fonts are shared by all threads


class Paper(NamedTuple):
    ground: str = "#ffffff"
    ink: str = "#1d2125"


WHITE = Paper()


class Drawing(NamedTuple):
    places: np.ndarray  # (n, 2): x and y from the top left, as shares of the width and height
    tags: np.ndarray


def size_of(chart: Chart) -> Size:
    """On a page."""
    return (9.8, 3.8) if chart.is_wide else (5.8 if chart.legend else 4.7, 3.4)


def pixels(chart: Chart, size: Size, dpi: float, paper: Paper) -> tuple[np.ndarray, Drawing]:
    """(rows, columns, 3) bytes"""
    with _drawn(chart, size, dpi, paper) as (figure, spots):
        figure.canvas.draw()
        return np.array(figure.canvas.buffer_rgba())[..., :3], _placed(figure, spots)


def svg(chart: Chart, creator: str) -> tuple[str, Drawing]:
    """Its words stay text, which can be edited."""
    with _drawn(chart, size_of(chart), PRINT_DPI, WHITE) as (figure, spots):
        about = {"Creator": creator, "Date": None, "Format": None, "Type": None}
        figure.savefig(text := io.StringIO(), format="svg", metadata=about)
        whole = text.getvalue()
        return whole[whole.index("<svg") :], _placed(figure, spots)


@contextmanager
def _drawn(chart: Chart, size: Size, dpi: float, paper: Paper) -> Iterator[tuple[Any, list[Spots]]]:
    """In Foveate's style, whatever a script or a matplotlibrc has set."""
    with _ONE_AT_A_TIME, warnings.catch_warnings():
        _list_fonts()
        from matplotlib import style  # slow to import
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from matplotlib.figure import Figure

        warnings.filterwarnings("ignore", "Glyph|constrained_layout")
        with style.context(["default", _style(chart, paper)]):
            figure = Figure(size, dpi, layout="constrained")
            FigureCanvasAgg(figure)
            yield figure, chart.draw(figure, paper.ink)


@cache
def _list_fonts() -> None:
    """The frozen program keeps no list of fonts, and must not search the computer at each start."""
    if getattr(sys, "frozen", False):
        os.environ["MPL_IGNORE_SYSTEM_FONTS"] = "1"
        import_module("matplotlib.font_manager")
        del os.environ["MPL_IGNORE_SYSTEM_FONTS"]


def _style(chart: Chart, paper: Paper) -> dict[str, Any]:
    inked = "text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"
    return {
        **dict.fromkeys(inked, paper.ink),
        **dict.fromkeys(("figure.facecolor", "axes.facecolor"), paper.ground),
        **dict.fromkeys(("axes.linewidth", "xtick.major.width", "ytick.major.width"), 0.7),
        **dict.fromkeys(("axes.spines.top", "axes.spines.right", "legend.frameon"), False),
        **dict.fromkeys(("legend.fontsize", "legend.title_fontsize"), 8.5),
        **dict.fromkeys(
            ("figure.constrained_layout.w_pad", "figure.constrained_layout.h_pad"), 0.08
        ),
        "font.size": 9,
        "font.family": ["sans-serif", *_other_fonts(chart)],
        "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
        "legend.labelspacing": 0.4,
        "legend.handletextpad": 0.5,
        "legend.columnspacing": 1,
        "text.parse_math": False,  # a $ in a name is a $
        "svg.fonttype": "none",
        "svg.hashsalt": "foveate",  # the same plot is the same file
    }


def _other_fonts(chart: Chart) -> list[str]:
    """For letters beyond Latin, Greek and Cyrillic."""
    from matplotlib.font_manager import fontManager, get_font

    words = [chart.across, chart.upward, chart.legend, *getattr(chart, "names", ())]
    letters = {*"".join([*words, *(each.name for each in chart.series)])}
    rare = "".join(sorted(each for each in letters if each > "\u2e7f"))
    if not (rare and isinstance(path := getattr(font_for(rare, 12), "path", None), str)):
        return []
    if all(each.fname != path for each in fontManager.ttflist):
        fontManager.addfont(path)
    return [get_font(path).family_name]


def _placed(figure: Any, spots: list[Spots]) -> Drawing:
    places = np.concatenate(
        [
            (each.axes.transData - figure.transFigure).transform(np.column_stack([each.x, each.y]))
            for each in spots
        ]
    )
    is_shown = np.isfinite(places).all(1)
    tags = np.concatenate([each.tags for each in spots])
    return Drawing(places[is_shown] * (1, -1) + (0, 1), tags[is_shown])
