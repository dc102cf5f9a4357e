"""Colours, icons and the few kinds of text that the window uses."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QLabel

from foveate_resources import icon_svg

ACCENT = "#0b6aa8"
CANVAS = "#26282b"

_STYLE = f"""
QPushButton {{ padding: 5px 12px; }}
QPushButton[primary="true"] {{
    background: {ACCENT}; color: white; border: 1px solid {ACCENT}; border-radius: 4px;
    font-weight: 600; padding: 6px 16px;
}}
QPushButton[primary="true"]:hover, QPushButton[primary="true"]:focus {{ background: #1580c6; }}
QPushButton[primary="true"]:disabled {{
    background: rgba(128, 128, 128, 50); border-color: transparent; color: #8a8a8a;
}}
QLabel[kind="heading"] {{ font-weight: 600; }}
QLabel[kind="title"] {{ font-size: 22pt; font-weight: 600; }}
QLabel[kind="hint"] {{ color: palette(placeholder-text); }}
QLabel[kind="notice"] {{ background: #fff3cd; color: #4d3c00; padding: 6px 10px; }}
QListView::item, QTreeView::item {{ padding: 3px 2px; }}
QToolBar {{ border: none; spacing: 3px; padding: 4px; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QStatusBar::item {{ border: none; }}
#recent {{ color: palette(link); border: none; }}
#recent:hover, #recent:focus {{ text-decoration: underline; }}
#drop {{ border: 2px dashed palette(mid); border-radius: 10px; background: palette(base); }}
"""


def apply(application: QApplication) -> None:
    application.setStyle("Fusion")
    palette = application.palette()
    is_dark = palette.window().color().lightness() < 128
    palette.setColor(
        QPalette.ColorRole.PlaceholderText, QColor("#a8acb2" if is_dark else "#5f646b")
    )
    palette.setColor(QPalette.ColorRole.Highlight, QColor(ACCENT))
    palette.setColor(QPalette.ColorRole.HighlightedText, QColor("white"))
    palette.setColor(QPalette.ColorRole.Link, QColor("#6cb8f0" if is_dark else ACCENT))
    application.setPalette(palette)
    application.setStyleSheet(_STYLE)
    application.setWindowIcon(icon("foveate"))


def icon(name: str) -> QIcon:
    """Drawn in the colour of text."""
    made, ink = QIcon(), QApplication.palette().windowText().color().name()
    looks = {QIcon.Mode.Normal: ink, QIcon.Mode.Disabled: "#9a9a9a", QIcon.Mode.Selected: "white"}
    for mode, colour in looks.items():
        renderer = QSvgRenderer(icon_svg(name).replace("currentColor", colour).encode())
        for side in (16, 20, 32, 40, 128):
            pixmap = _blank(side)
            with QPainter(pixmap) as painter:
                renderer.render(painter)
            made.addPixmap(pixmap, mode)
    return made


def swatch(colour: str) -> QIcon:
    pixmap = _blank(40)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setBrush(QColor(colour))
        painter.setPen(QColor(0, 0, 0, 90))
        painter.drawRoundedRect(QRectF(2, 2, 36, 36), 8, 8)
    made = QIcon(pixmap)
    made.addPixmap(pixmap, QIcon.Mode.Selected)  # or a selected row would tint it
    return made


def text(words: str = "", kind: str = "") -> QLabel:
    """A label that never takes a user's words for markup."""
    label = QLabel(words)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setProperty("kind", kind)
    label.setWordWrap(kind in ("hint", "notice", "paragraph"))
    return label


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def _blank(side: int) -> QPixmap:
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    return pixmap
