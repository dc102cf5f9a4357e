"""How an image looks in the list: its thumbnail, its name and the state of its labels."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QHelpEvent, QImage, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
    QTreeWidget,
)

from foveate_app import theme
from foveate_app.document import Document
from foveate_app.fitting import among
from foveate_app.tasks import OnDemand
from foveate_app.widgets import draw_fitted
from foveate_core.pixels.frames import Frame
from foveate_core.project.sets import LabelledImage
from foveate_core.viewing.names import Names
from foveate_core.viewing.overlay import Display, Picture
from foveate_core.words import some_of
from foveate_core.work import Work

KEY = Qt.ItemDataRole.UserRole
THUMBNAIL, MOST_DOTS = 40, 8
Index = QModelIndex | QPersistentModelIndex


class ImageRows(QStyledItemDelegate):
    def __init__(self, document: Document, tree: QTreeWidget) -> None:
        super().__init__(tree)
        self._document, self._tree = document, tree
        self.names = Names(())  # of all that are listed
        self._thumbnails = OnDemand[QImage](document.tasks, tree.viewport().update)
        document.replaced.connect(self._thumbnails.clear)

    def sizes(self) -> tuple[QSize, QSize]:
        """Of a set's row and an image's. The items hold them, or Qt would ask Python for each."""
        lines = self._tree.fontMetrics().height()
        return QSize(120, lines + 10), QSize(120, max(THUMBNAIL, 2 * lines) + 6)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if (image := self._document.project.images.get(index.data(KEY))) is None:
            super().paint(painter, option, index)
            return
        area = option.rect
        palette = self._tree.palette()
        metrics = self._tree.fontMetrics()
        is_selected = bool(option.state & QStyle.StateFlag.State_Selected)
        if is_selected:
            painter.fillRect(area, palette.highlight())
        frame = QRect(area.left() + 3, area.center().y() - THUMBNAIL // 2 + 1, THUMBNAIL, THUMBNAIL)
        painter.save()
        painter.fillRect(frame, QColor(theme.CANVAS))
        if thumbnail := self._thumbnails.get(image.appearance, lambda w: _thumbnail(image, w)):
            draw_fitted(painter, frame, thumbnail)
        line = QRect(
            frame.right() + 8,
            area.center().y() - metrics.height() + 1,
            area.right() - frame.right() - 10,
            metrics.height(),
        )
        painter.setPen((palette.highlightedText() if is_selected else palette.text()).color())
        painter.drawText(line, 0, among(self.names, image.image.name, metrics, line.width()))
        line.translate(0, metrics.height())
        ink = (palette.highlightedText() if is_selected else palette.placeholderText()).color()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for colour in self._colours(image)[:MOST_DOTS]:
            painter.setPen(ink if is_selected else Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colour))
            painter.drawEllipse(line.left(), line.center().y() - 3, 8, 8)
            line.adjust(11, 0, 0, 0)
        painter.setPen(ink)
        line.adjust(2 * image.has_labels, 0, 0, 0)
        painter.drawText(line, 0, state_of(image))
        painter.restore()

    def helpEvent(
        self, event: QHelpEvent, view: QAbstractItemView, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        if (image := self._document.project.images.get(index.data(KEY))) is None:
            return super().helpEvent(event, view, option, index)
        QToolTip.showText(event.globalPos(), theme.tip(some_of(image.source.paths, 4)), view)
        return True

    def _colours(self, image: LabelledImage) -> list[str]:
        """Of the classes that it has labels of, once the classes' panel has counted them."""
        counts, classes = image.labels.known_counts, self._document.project.classes
        return [] if counts is None else [each.colour for each in classes if counts[each.value]]


def state_of(image: LabelledImage) -> str:
    """Regions are drawn image by image, so the list shows which have theirs."""
    has_region = bool(image.regions and image.regions.chunks)
    return ("labelled" if image.has_labels else "no labels") + ", region" * has_region


def _thumbnail(image: LabelledImage, work: Work) -> QImage:
    picture = Picture.of(
        image.image, Frame.at(image.image, image.image.first_plane).middle, Display(), work
    )
    return theme.as_image(picture.colours(*picture.whole(3 * THUMBNAIL), work))
