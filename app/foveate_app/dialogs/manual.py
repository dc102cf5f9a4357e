"""The manual, which ships with the program."""

from PySide6.QtCore import QSize, QUrl
from PySide6.QtGui import QTextCursor, QTextDocument, QTextLength, QTextTable
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from foveate_app.widgets import button, column, row
from foveate_resources import MANUAL


class ManualDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Foveate manual")
        self.browser = QTextBrowser(searchPaths=[str(MANUAL)], openExternalLinks=True)
        self.browser.document().setDocumentMargin(20)
        self.browser.sourceChanged.connect(self._polish)
        back = button("Back", self.browser.backward)
        self.browser.backwardAvailable.connect(back.setEnabled)
        buttons = row(
            button("Contents", lambda: self.show_page("README.md")),
            back,
            None,
            button("Close", self.reject),
        )
        self.setLayout(column(self.browser, buttons))
        self.resize(self.screen().availableSize().boundedTo(QSize(960, 900)) - QSize(60, 90))

    def show_page(self, name: str) -> None:
        self.browser.setSource(
            QUrl.fromLocalFile(MANUAL / name), QTextDocument.ResourceType.MarkdownResource
        )

    def _polish(self) -> None:
        """Qt sets Markdown tightly, and its pictures at full size."""
        document = self.browser.document()
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                grid = frame.format()
                grid.setCellPadding(5)
                grid.setBorderBrush(self.palette().mid())
                frame.setFormat(grid)
        block = document.begin()
        while block.isValid():
            cursor, style = QTextCursor(block), block.blockFormat()
            if style.headingLevel():
                style.setTopMargin(18 * (style.headingLevel() > 1))
                style.setBottomMargin(6)
                cursor.setBlockFormat(style)
            cursor.movePosition(
                QTextCursor.MoveOperation.NextCharacter, QTextCursor.MoveMode.KeepAnchor
            )
            if (
                block.text() == "\ufffc"
                and (picture := cursor.charFormat().toImageFormat()).isValid()
            ):
                picture.setMaximumWidth(QTextLength(QTextLength.Type.PercentageLength, 98))
                cursor.setCharFormat(picture)
            block = block.next()
