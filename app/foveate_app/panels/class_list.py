"""The list of classes: each with its colour, its name, its use and its eye."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import (
    QModelIndex,
    QPersistentModelIndex,
    QPointF,
    QRectF,
    QSignalBlocker,
    QSize,
    Qt,
)
from PySide6.QtGui import QIcon, QPainter, QPen
from PySide6.QtWidgets import (
    QHeaderView,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from foveate_app import theme
from foveate_app.flows.classes import USES
from foveate_core.project.classes import Class, Use

NAME, EYE = 0, 4
USE_AT = {1: Use.COUNTED, 2: Use.AREA, 3: Use.BACKGROUND}
TITLES = "Class", "Count", "Area", "Background", ""
OWN = Qt.ItemDataRole.UserRole


class _Choice(QStyledItemDelegate):
    """A radio button. The style's own would be lost on a selected row."""

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        super().paint(painter, option, index)
        palette, middle = option.palette, QRectF(option.rect).center()
        is_selected, is_on = option.state & QStyle.StateFlag.State_Selected, index.data(OWN)
        ink = palette.link() if is_on else palette.placeholderText()
        ink = palette.highlightedText() if is_selected else ink
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setOpacity(1 if is_on else 0.7)
        painter.setPen(QPen(ink, 1.2))
        painter.drawEllipse(QPointF(middle), 6.0, 6.0)
        if is_on:
            painter.setBrush(ink)
            painter.drawEllipse(QPointF(middle), 2.8, 2.8)
        painter.restore()


class ClassList(QTreeWidget):
    def __init__(self) -> None:
        super().__init__(columnCount=len(TITLES))
        self.setObjectName("classes")
        self.setAccessibleName("Classes")
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        # In a low window the list gives way, and not the buttons.
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.setMinimumHeight(5 * self.fontMetrics().lineSpacing() + 6)
        self.setIconSize(QSize(18, 18))
        self.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setHeaderLabels(TITLES)
        header, small = self.header(), self.font()
        small.setPointSizeF(0.85 * small.pointSizeF())
        header.setFont(small)
        header.setStretchLastSection(False)
        header.setSectionsMovable(False)
        header.setMinimumSectionSize(20)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(EYE, 26)
        for at, use in USE_AT.items():
            header.resizeSection(at, header.fontMetrics().horizontalAdvance(TITLES[at]) + 8)
            self.headerItem().setTextAlignment(at, Qt.AlignmentFlag.AlignCenter)
            self.headerItem().setToolTip(at, USES[use])
            self.setItemDelegateForColumn(at, _Choice(self))

    def display(
        self, classes: Sequence[Class], chosen: int, hidden: Collection[int], painted: Sequence[int]
    ) -> None:
        """`painted` is the pixels of each class value."""
        typed_in = self.currentItem() if self.state() is QTreeWidget.State.EditingState else None
        with QSignalBlocker(self):
            while self.topLevelItemCount() > len(classes):
                self.takeTopLevelItem(len(classes))
            for index, each in enumerate(classes):
                item = self.topLevelItem(index) or QTreeWidgetItem(self)
                key = f" (key {(index + 1) % 10})" * (index < 10)
                tip = theme.tip(f"{each.name}{key}: {painted[each.value]:,} pixels painted")
                if item is not typed_in:  # or it would reset what is typed
                    item.setText(NAME, each.name)
                    item.setIcon(NAME, theme.swatch(each.colour))
                    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                    item.setToolTip(NAME, tip)
                for at, use in USE_AT.items():
                    item.setData(at, OWN, each.use is use)
                    item.setData(at, Qt.ItemDataRole.AccessibleTextRole, use * (each.use is use))
                    item.setToolTip(at, USES[use])
                eye = theme.icon("eye_shut" if each.value in hidden else "eye")
                item.setIcon(EYE, QIcon() if each.is_background else eye)
                item.setToolTip(EYE, "Show or hide it in the result (H)" * (not each.is_background))
                if each.value == chosen and item is not self.currentItem():
                    self.setCurrentItem(item)
