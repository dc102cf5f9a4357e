"""The light and dark themes, icons, and the few kinds of text that the window uses."""

from functools import cache
from html import escape

import numpy as np
from PySide6.QtCore import QRectF, QSettings, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from foveate_app.fitting import WIDEST, Label, breakable
from foveate_core.viewing.names import shortened
from foveate_resources import ICONS, icon_svg

ACCENT = "#0b6aa8"
CANVAS = "#1b1c1e"
THEMES = ("system", "light", "dark")

# Light, and dark.
_COLOURS = {
    "Window": ("#f3f4f5", "#2b2d31"),
    "Base ToolTipBase": ("#ffffff", "#212326"),
    "AlternateBase": ("#f6f7f8", "#282a2e"),
    "Button": ("#f8f9fa", "#3a3d42"),
    "WindowText Text ButtonText ToolTipText": ("#1d2125", "#e6e8eb"),
    "PlaceholderText": ("#5f646b", "#a8acb2"),
    "Mid": ("#c4c8cd", "#55595f"),
    "Highlight Accent": (ACCENT, "#1f78b8"),
    "HighlightedText": ("#ffffff", "#ffffff"),
    "Link": (ACCENT, "#6cb8f0"),
}
_STYLE = """
QPushButton { padding: 5px 10px; }
QPushButton[primary="true"] {
    background: palette(highlight); color: white; border: 1px solid palette(highlight);
    border-radius: 4px; font-weight: 600; padding: 5px 16px;
}
QPushButton[primary="true"]:hover { background: #1580c6; }
QPushButton[primary="true"]:focus { border-color: palette(text); }
QPushButton[primary="true"]:disabled {
    background: rgba(128, 128, 128, 50); border-color: transparent; color: #8a8a8a;
}
QLabel[kind="heading"] { font-weight: 600; }
QLabel[kind="figure"] { font-size: 13pt; font-weight: 600; }
QLabel[kind="title"] { font-size: 22pt; font-weight: 600; }
QLabel[kind="hint"], QLabel[kind="aside"] { color: palette(placeholder-text); }
QLabel[kind="notice"], #notice { background: rgba(255, 193, 7, 55); }
QLabel[kind="notice"] { padding: 6px 10px; }
QListView::item, QTreeView::item { padding: 3px 2px; }
QListView, QTreeView, QTableView { border: 1px solid palette(mid); }
QListView:focus, QTreeView:focus, QTableView:focus { border-color: palette(link); }
QToolBar { border: none; spacing: 2px; padding: 3px; }
QToolButton:checked {
    background: rgba(31, 120, 184, 60); border: 1px solid palette(highlight); border-radius: 4px;
}
QToolButton:focus { border: 2px solid palette(link); border-radius: 4px; }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
QStatusBar::item { border: none; }
QPushButton[kind="link"] { color: palette(link); border: none; padding: 3px 0; }
QPushButton[kind="link"]:hover, QPushButton[kind="link"]:focus { text-decoration: underline; }
QPushButton[kind="card"] {
    background: palette(base); border: 1px solid palette(mid); border-radius: 10px; outline: none;
}
QPushButton[kind="card"]:hover { border-color: palette(link); }
QPushButton[kind="card"]:focus { border: 2px dotted palette(link); }
QPushButton[kind="card"]:checked {
    background: rgba(31, 120, 184, 45); border: 3px solid palette(highlight);
}
QPushButton[kind="card"]:checked:focus { border-color: palette(link); }
#drop { border: 2px dashed palette(mid); border-radius: 10px; background: palette(base); }
#answer { background: palette(base); border: 1px solid palette(mid); border-radius: 6px; }
#answer QScrollArea, #answer QScrollArea > QWidget > .QWidget { background: palette(base); }
#whole { color: palette(link); border: none; padding: 0; }
#whole:hover, #whole:focus { text-decoration: underline; }
#whole::menu-indicator { image: none; }
#classes QHeaderView::section {
    background: palette(base); color: palette(placeholder-text); border: none; padding: 3px 0;
}
#classes QHeaderView::section:first { padding-left: 5px; }
#picture { background: #1b1c1e; color: #a8acb2; }
QTabWidget::pane { border: 1px solid palette(mid); top: -1px; }
QComboBox { max-width: WIDESTpx; }
""".replace("WIDEST", str(WIDEST))
# Fusion's outlines and arrows are lost on a dark window.
_DARK_STYLE = """
QCheckBox::indicator, QRadioButton::indicator, QListView::indicator {
    width: 12px; height: 12px; border: 1px solid #8a8d92; background: palette(base);
}
QCheckBox::indicator:checked, QListView::indicator:checked {
    background: palette(highlight); image: url("ICONS/ticked.svg");
}
QRadioButton::indicator { border-radius: 7px; }
QRadioButton::indicator:checked { background: palette(highlight); image: url("ICONS/dot.svg"); }
QCheckBox::indicator:focus, QRadioButton::indicator:focus { border-color: white; }
QCheckBox::indicator:disabled { border-color: palette(mid); background: palette(window); }
QFileDialog QToolButton { background: #a8acb2; border-radius: 3px; padding: 2px; }
""".replace("ICONS", ICONS.as_posix())


def chosen() -> str:
    return str(QSettings().value("theme", THEMES[0]))


def apply(name: str | None = None) -> None:
    """With a name, it becomes the user's choice."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if name:
        QSettings().setValue("theme", name)
    system = application.styleHints().colorScheme()
    is_dark = chosen() == "dark" or (chosen() == "system" and system == Qt.ColorScheme.Dark)
    palette = QPalette(QColor(_COLOURS["Button"][is_dark]), QColor(_COLOURS["Window"][is_dark]))
    for roles, colours in _COLOURS.items():
        for role in roles.split():
            palette.setColor(QPalette.ColorRole[role], QColor(colours[is_dark]))
    for role in ("WindowText", "Text", "ButtonText"):
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], QColor("#8a8d92"))
    application.setStyleSheet("")  # or widgets would keep the colours that it took from the palette
    if application.style().name() != "fusion":
        application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet(_STYLE + _DARK_STYLE * is_dark)
    application.setWindowIcon(icon("foveate"))


def icon(name: str) -> QIcon:
    """Drawn in the colour of text."""
    return _icon(name, QApplication.palette().windowText().color().name())


@cache
def _icon(name: str, ink: str) -> QIcon:
    made = QIcon()
    looks = {QIcon.Mode.Normal: ink, QIcon.Mode.Disabled: "#8a8d92", QIcon.Mode.Selected: "white"}
    drawing, sides = icon_svg(name), (16, 20, 32, 40, 60, *[128] * (name == "foveate"))
    for mode, colour in looks.items():
        renderer = QSvgRenderer(drawing.replace("currentColor", colour).encode())
        for side in sides:  # for screens of up to three times the density
            pixmap = _blank(side)
            with QPainter(pixmap) as painter:
                renderer.render(painter)
            made.addPixmap(pixmap, mode)
    return made


@cache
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


def as_image(colours: np.ndarray) -> QImage:
    """From (rows, columns, 3) bytes, in any thread."""
    rows, columns, _ = colours.shape
    packed = np.ascontiguousarray(colours)
    image = QImage(packed.data, columns, rows, 3 * columns, QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def text(words: str = "", kind: str = "") -> QLabel:
    """A label that never takes a user's words for markup, nor widens its window for them."""
    label = Label()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setProperty("kind", kind)
    label.setWordWrap(kind in ("hint", "notice", "paragraph"))
    label.setText(words)
    return label


def set_kind(label: QLabel, kind: str) -> None:
    restyle(label, "kind", kind)


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Change a property that the style sheet goes by."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.setStyleSheet(f"/* {value} */")  # Qt reads the property again only for a new sheet


def tip(words: str) -> str:
    """A user's words as a tooltip, which would otherwise take them for markup."""
    return f"<p>{escape(breakable(words))}</p>" if words else ""


def caption(words: str) -> str:
    """A user's words on a button or in a menu, where & would mark a key."""
    return shortened(words).replace("&", "&&")


def _blank(side: int) -> QPixmap:
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    return pixmap
