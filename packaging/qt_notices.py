"""Write notices/qt.txt again from Qt's HTML documentation, as PySide6's wheels hold no notices.

python packaging/qt_notices.py FOLDER   the folder that has qtcore/, qtgui/, qtsvg/ and so on
"""

import re
import sys
from pathlib import Path

from PySide6.QtGui import QGuiApplication, QTextDocumentFragment

MODULES = ("qtcore", "qtdbus", "qtgui", "qtsvg", "qtwidgets")  # that the program bundles
TARGET = Path(__file__).with_name("notices") / "qt.txt"
RULE = "\n\n" + "=" * 79 + "\n\n"


def notices(folder: Path) -> str:
    pages = [
        page.read_text("utf-8")
        for module in MODULES
        for page in sorted((folder / module).glob("*-attribution-*.html"))
    ]
    if not pages:
        sys.exit(f'"{folder}" has none of Qt\'s attribution pages.')
    [version] = {re.findall(r"\| Qt ([\d.]+)</title>", page)[0] for page in pages}
    title = f"Qt {version}: the works of others in its Core, D-Bus, GUI, SVG and Widgets modules"
    bodies = (page[page.index("<h1") : page.index('<div class="footer">')] for page in pages)
    texts = (QTextDocumentFragment.fromHtml(body).toPlainText().strip() for body in bodies)
    return RULE.join([title, *texts]) + "\n"


if __name__ == "__main__":
    application = QGuiApplication(["notices", "-platform", "offscreen"])
    TARGET.write_text(notices(Path(sys.argv[1])), "utf-8")
