"""The program's icon in each system's format."""

from pathlib import Path

from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from foveate_resources import icon_svg

SIDE = 1024


def write(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "foveate.svg").write_text(svg := icon_svg("foveate"), "utf-8")
    drawn = QImage(SIDE, SIDE, QImage.Format.Format_RGBA8888)
    drawn.fill(Qt.GlobalColor.transparent)
    with QPainter(drawn) as painter:
        QSvgRenderer(svg.encode()).render(painter)
    picture = Image.frombytes("RGBA", (SIDE, SIDE), bytes(drawn.constBits()))
    for suffix in ("ico", "icns"):
        picture.save(folder / f"foveate.{suffix}")
