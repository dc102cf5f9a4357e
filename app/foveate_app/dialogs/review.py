"""Looking through a batch's results, the most doubtful first."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QPersistentModelIndex,
    QSignalBlocker,
    QSize,
    Qt,
)
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPixmap
from PySide6.QtWidgets import QComboBox, QDialog, QListView, QWidget

from foveate_app import theme
from foveate_app.dialogs.choosers import reveal
from foveate_app.dialogs.plot import Plot
from foveate_app.fitting import shortened
from foveate_app.tasks import Latest, OnDemand, Tasks
from foveate_app.widgets import PictureBox, button, column, draw_fitted, having, row
from foveate_core.analysis.columns import column as column_named
from foveate_core.analysis.figures import all_figures
from foveate_core.jobs.batch.overview import (
    Entry,
    Overview,
    most_doubtful_first,
)
from foveate_core.jobs.batch.plots import is_over_time
from foveate_core.jobs.batch.spreadsheet import workbook_in
from foveate_core.jobs.batch.thumbnails import thumbnail
from foveate_core.project.classes import Class
from foveate_core.words import some_of
from foveate_core.work import Work

SMALL, LARGE = QSize(132, 100), 1400
Index = QModelIndex | QPersistentModelIndex


def _picture(overview: Overview, entry: Entry, side: int, work: Work) -> QImage | None:
    colours = thumbnail(overview.batch, entry, side, work)
    return None if colours is None else theme.as_image(colours)


class _Thumbnails(QAbstractListModel):
    def __init__(
        self, view: QListView, tasks: Tasks, overview: Overview, entries: list[Entry]
    ) -> None:
        super().__init__(view)
        self.entries = most_doubtful_first(entries)
        self._overview = overview
        self._metrics = view.fontMetrics()
        self.pictures = OnDemand[QImage](tasks, view.viewport().update)

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.entries)

    def data(self, index: Index, role: int = 0) -> object:
        entry = self.entries[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            name = self._metrics.elidedText(
                entry.title, Qt.TextElideMode.ElideMiddle, SMALL.width()
            )
            state = "Check" if entry.record.remarks else f"Doubt {entry.record.doubt:.0f}%"
            return f"{name}\n{state}"
        if role == Qt.ItemDataRole.ToolTipRole:
            return theme.tip(" ".join([entry.title, *entry.record.messages]))
        if role != Qt.ItemDataRole.DecorationRole:
            return None
        pixmap = QPixmap(SMALL * 2)
        pixmap.fill(QColor(theme.CANVAS))
        with QPainter(pixmap) as painter:
            if image := self.pictures.get(
                index.row(), partial(_picture, self._overview, entry, 400)
            ):
                draw_fitted(painter, pixmap.rect(), image)
            if entry.record.remarks:
                painter.fillRect(0, pixmap.height() - 10, pixmap.width(), 10, QColor("#e69f00"))
        icon = QIcon(pixmap)
        icon.addPixmap(pixmap, QIcon.Mode.Selected)
        return icon


class ReviewDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        tasks: Tasks,
        overview: Overview,
        entries: list[Entry],
        paint: Callable[[Entry], object],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Review the results")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._overview = overview
        self._entries = entries
        self._paint = paint
        self._drawing = Latest(tasks)
        self.measure = having(QComboBox(), accessibleName="Measure")
        self.kind = having(QComboBox(), accessibleName="Class")
        self.measure.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        is_calibrated = any(each.image.pixel_size for each in entries)
        self._figures = all_figures(overview.batch.rules, is_calibrated)
        self._offer_classes()
        self.plot = Plot()
        self.picture = PictureBox()
        self.list = having(QListView(), accessibleName="Results")
        self.list.setViewMode(QListView.ViewMode.IconMode)
        self.list.setMovement(QListView.Movement.Static)
        self.list.setResizeMode(QListView.ResizeMode.Adjust)
        self.list.setUniformItemSizes(True)
        self.list.setIconSize(SMALL)
        self.list.setGridSize(SMALL + QSize(16, 2 * self.fontMetrics().height() + 20))
        self._model = _Thumbnails(self.list, tasks, overview, entries)
        self.list.setModel(self._model)
        self.title = theme.text(kind="heading")
        self.figures = theme.text(kind="paragraph")
        self.title.setWordWrap(True)
        self._lay_out()
        self.kind.currentIndexChanged.connect(self._offer_measures)
        self.measure.currentIndexChanged.connect(self._replot)
        self.plot.picked.connect(self._pick)
        self.list.selectionModel().currentChanged.connect(self._show)
        self.list.activated.connect(self._add)
        self.finished.connect(self._let_go)
        self._offer_measures()
        self.list.setCurrentIndex(self._model.index(0))

    @property
    def entry(self) -> Entry:
        return self._model.entries[self.list.currentIndex().row()]

    def _offer_classes(self) -> None:
        """Those that are counted come first, and those outside the whole last."""
        rules = self._overview.batch.rules
        for each in sorted(
            rules.shown,
            key=lambda c: (not c.is_counted, c.value in rules.outside, c not in rules.listed),
        ):
            self.kind.addItem(theme.swatch(each.colour), shortened(each.name), each.value)

    def _offer_measures(self) -> None:
        """Those of the chosen class. The choice stays, if that has it too."""
        self._offered = [each for each in self._figures if each.of.value == self.kind.currentData()]
        names = [each.measure for each in self._offered]
        over_time = [column_named(name).title for name in ("area_um2", "pixels")]
        usual = [self.measure.currentText(), *over_time * is_over_time(self._entries)]
        if self._offered and self._offered[0].of.is_counted:
            usual.insert(1, names[0])
        with QSignalBlocker(self.measure):
            self.measure.clear()
            self.measure.addItems(names)
            self.measure.setCurrentIndex(next((names.index(n) for n in usual if n in names), 0))
        self._replot()

    def _lay_out(self) -> None:
        out = self._overview.batch.out
        files = {
            "Open the workbook": lambda: workbook_in(out),
            "Open the report": lambda: out / "report.html",
            "Open the folder": lambda: out,
        }
        links = [button(title, lambda own=path: reveal(own())) for title, path in files.items()]  # type: ignore[misc]
        failed = [each.name for each in self._overview.failures]
        words = f"Without results: {some_of(failed)}. The workbook says why a file failed."
        left = column(
            *[theme.text(words, "notice") for _ in failed[:1]],
            row(theme.text("Plot"), self.measure, theme.text("of"), self.kind, None),
            self.plot,
            theme.text("Most doubtful first", "heading"),
            self.list,
            row(*links, None),
            stretch=self.list,
        )
        adding = button("Add to the project and paint", self._add, primary=True)
        right = column(
            self.title,
            self.picture,
            self.figures,
            row(adding, None, button("Close", self.reject)),
            stretch=self.picture,
        )
        self.setLayout(layout := row(left, 8, right))
        layout.setStretch(0, 4)
        layout.setStretch(2, 3)
        self.resize(self.screen().availableSize().boundedTo(QSize(1300, 860)) - QSize(120, 90))

    def _replot(self) -> None:
        if self._offered:
            self.plot.display(self._entries, self._offered[self.measure.currentIndex()])

    def _pick(self, entry: Entry) -> None:
        index = next(k for k, each in enumerate(self._model.entries) if each is entry)
        self.list.setCurrentIndex(self._model.index(index))

    def _show(self) -> None:
        entry = self.entry
        classes = dict.fromkeys(each.of for each in self._figures)
        figures = "; ".join([*filter(None, map(self._described, classes))][:8])
        self.title.setText(entry.title)
        self.figures.setText(" ".join([f"{figures}." * bool(figures), *entry.record.messages]))
        self.plot.choose(entry)
        self.picture.display(None)
        gone = "The image or its result has moved or changed."
        self._drawing.run(
            "",
            partial(_picture, self._overview, entry, LARGE),
            lambda image: self.picture.display(image, gone),
        )

    def _described(self, kind: Class) -> str:
        """Empty for an area that is not there."""
        entry, name = self.entry, shortened(kind.name)
        count, percent = entry.record.counts.get(kind.value, 0), entry.figure("percent", kind)
        if kind.is_counted:
            area, pixels = (entry.figure(n, kind) for n in ("median_area_um2", "median_pixels"))
            size = f"{float(f'{area:.3g}'):,.10g} µm²" if area else f"{pixels or 0:,.0f} pixels"
            return f"{name}: {count:,}" + f", median {size}" * bool(count)
        is_listed = kind in self._overview.batch.rules.listed
        objects = f" ({theme.counted(count, 'object')})" * is_listed
        return f"{name}: {percent:.1f}%{objects}" if percent else ""

    def _add(self) -> None:
        self._paint(self.entry)

    def _let_go(self) -> None:
        self._drawing.drop()
        self._model.pictures.clear()
