"""Saving a plot for a paper."""

from pathlib import Path

from PIL import Image as Pillow

from foveate_core.files.exports.marks import OTHER, SVG_START, writing
from foveate_core.files.exports.pngs import write_picture
from foveate_core.viewing.charts import Chart
from foveate_core.viewing.drawing import PRINT_DPI, WHITE, pixels, size_of, svg


def printed(chart: Chart) -> Pillow.Image:
    picture = Pillow.fromarray(pixels(chart, size_of(chart), PRINT_DPI, WHITE)[0])
    picture.info["dpi"] = PRINT_DPI, PRINT_DPI
    return picture


def save_plot(chart: Chart, path: Path) -> None:
    """As SVG or PNG, by its name."""
    if path.suffix.lower() == ".png":
        write_picture(path, printed(chart))
        return
    with writing(path) as draft:
        draft.write_text(f"{SVG_START}\n{svg(chart, OTHER)[0]}", "utf-8")
