"""Looking through a batch's results, the likeliest to be wrong first."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QPersistentModelIndex,
    QSignalBlocker,
    QSize,
    Qt,
)
from PySide6.QtGui import QColor, QIcon, QImage, QKeySequence, QPainter, QPixmap, QShortcut
from PySide6.QtWidgets import QDialog, QListView, QSlider, QSplitter, QTabWidget, QWidget

from foveate_app import theme
from foveate_app.dialogs.choosers import reveal
from foveate_app.dialogs.group_tables import GroupTables
from foveate_app.dialogs.groups import ask_groups
from foveate_app.dialogs.messages import show_error
from foveate_app.dialogs.plot_panel import PlotPanel
from foveate_app.dialogs.result_view import ResultView
from foveate_app.document import Document
from foveate_app.fitting import among
from foveate_app.tasks import OnDemand, Tasks
from foveate_app.widgets import button, column, draw_fitted, having, holder, row, tick
from foveate_core.analysis import columns
from foveate_core.jobs.batch.earlier import news_of
from foveate_core.jobs.batch.overview import Entry, Overview, most_doubtful_first
from foveate_core.jobs.batch.reporting.measures import Measure
from foveate_core.jobs.batch.reporting.plots import forms_for
from foveate_core.jobs.batch.reporting.spreadsheet import workbook_in
from foveate_core.jobs.batch.reporting.study import Study
from foveate_core.jobs.batch.reporting.thumbnails import thumbnail
from foveate_core.jobs.batch.run import regrouped
from foveate_core.jobs.live.answer import in_order
from foveate_core.project.classes import Class
from foveate_core.project.counting import Tag
from foveate_core.project.measuring import Measuring
from foveate_core.viewing.names import Names, shortened
from foveate_core.viewing.numerals import amount
from foveate_core.viewing.overlay import Display
from foveate_core.viewing.plot import Target
from foveate_core.words import number_of, some_of
from foveate_core.work import Work

SMALL = QSize(132, 100)
BEHIND = "The project has other groups or columns than these results. Groups… applies them."
Index = QModelIndex | QPersistentModelIndex


def ready_study(overview: Overview, work: Work) -> Study:
    """With all that the dialog asks at first, which takes a look at each image."""
    study = Study.of(overview, work)
    _ = forms_for(study), study.amounts(study.leading[:1], work), study.replicates.doubts
    return study


class _Thumbnails(QAbstractListModel):
    def __init__(self, view: QListView, tasks: Tasks, study: Study, looks: Display) -> None:
        super().__init__(view)
        self.entries = most_doubtful_first(study.entries)
        self._batch, self._looks = study.overview.batch, looks
        self._metrics, self._names = view.fontMetrics(), Names(e.title for e in self.entries)
        self.pictures = OnDemand[QImage](tasks, view.viewport().update)

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.entries)

    def data(self, index: Index, role: int = 0) -> object:
        entry = self.entries[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            name = among(self._names, entry.title, self._metrics, SMALL.width())
            return f"{name}\n" + "Check" * bool(entry.record.remarks)
        if role == Qt.ItemDataRole.ToolTipRole:
            return theme.tip(" ".join([entry.title, *entry.record.messages]))
        if role != Qt.ItemDataRole.DecorationRole:
            return None
        pixmap = QPixmap(SMALL * 2)
        pixmap.fill(QColor(theme.CANVAS))
        with QPainter(pixmap) as painter:
            if image := self.pictures.get(index.row(), partial(self._picture, entry)):
                draw_fitted(painter, pixmap.rect(), image)
            if entry.record.remarks:
                painter.fillRect(0, pixmap.height() - 10, pixmap.width(), 10, QColor("#e69f00"))
        icon = QIcon(pixmap)
        icon.addPixmap(pixmap, QIcon.Mode.Selected)
        return icon

    def _picture(self, entry: Entry, work: Work) -> QImage | None:
        colours = thumbnail(self._batch, entry, 400, work, self._looks)
        return None if colours is None else theme.as_image(colours)


class ReviewDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        document: Document,
        study: Study,
        view: Display,
        paint: Callable[[Entry, int], object],
        on_regrouped: Callable[[Overview], object],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Review the results")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._document, self._study, self._view, self._paint = document, study, view, paint
        self._frames = {id(each): k for k, each in enumerate(study.entries)}
        self._on_regrouped, self._is_open, tasks = on_regrouped, True, document.tasks
        self._region: Tag | None = None  # that is plotted
        self.plots, self.picture = PlotPanel(tasks), ResultView(tasks)
        self.list = having(QListView(), accessibleName="Results")
        self.list.setViewMode(QListView.ViewMode.IconMode)
        self.list.setMovement(QListView.Movement.Static)
        self.list.setResizeMode(QListView.ResizeMode.Adjust)
        self.list.setUniformItemSizes(True)
        self.list.setLayoutMode(QListView.LayoutMode.Batched)  # thousands at once would stall
        self.list.setIconSize(SMALL)
        self.list.setGridSize(SMALL + QSize(16, 2 * self.fontMetrics().height() + 20))
        self._model = _Thumbnails(self.list, tasks, study, view)
        self.list.setModel(self._model)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.list, "Most doubtful first")
        self.tables = GroupTables(self.tabs, tasks)
        self.notice = theme.text(kind="notice")
        self.title, self.figures = theme.text(kind="heading"), theme.text(kind="paragraph")
        self.title.setWordWrap(True)
        self.groups = button("Groups…", self._ask_groups)
        self.shows = tick("Result", "Show the result over the image (S)")
        self.shows.setChecked(True)
        self.z = having(QSlider(Qt.Orientation.Horizontal), accessibleName="Z", pageStep=1)
        self._slice = having(theme.text(), minimumWidth=70)
        self._depth = holder(row(theme.text("Z"), self.z, self._slice))
        self._lay_out()
        self._connect()
        self._display(study)
        self.list.setCurrentIndex(self._model.index(0))
        self.list.setFocus()

    @property
    def entry(self) -> Entry:
        return self._model.entries[self.list.currentIndex().row()]

    def _lay_out(self) -> None:
        out = self._study.overview.batch.out
        files = {
            "Open the workbook": lambda: workbook_in(out),
            "Open the report": lambda: out / "report.html",
            "Open the folder": lambda: out,
        }
        links = [button(title, lambda own=path: reveal(own())) for title, path in files.items()]  # type: ignore[misc]
        self.plots.below.insertWidget(1, self.groups)
        parts = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=8)
        parts.addWidget(self.plots)
        parts.addWidget(self.tabs)
        parts.setSizes([2000, 1100])
        left = column(self.notice, parts, row(*links, None), stretch=parts)
        adding = button("Add to the project and paint", self._add, primary=True)
        right = column(
            row(self.title, self.shows, stretch=self.title),
            self.picture,
            self._depth,
            self.figures,
            row(adding, None, button("Close", self.reject)),
            stretch=self.picture,
        )
        self.setLayout(layout := row(holder(left), 8, holder(right)))
        layout.setStretch(0, 4)
        layout.setStretch(2, 3)
        self.setTabOrder(self.plots.alone, self.groups)
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 920)) - QSize(60, 90))

    def _connect(self) -> None:
        picture = self.picture
        keys: dict[str, Callable[[], object]] = {
            "S": self.shows.toggle,
            "F": picture.fit,
            "Z": lambda: picture.turn_to(picture.plane + 1),
            "Shift+Z": lambda: picture.turn_to(picture.plane - 1),
            "+": lambda: picture.zoom_by(1.5),
            "=": lambda: picture.zoom_by(1.5),
            "-": lambda: picture.zoom_by(1 / 1.5),
        }
        for key, run in keys.items():
            QShortcut(QKeySequence(key), self).activated.connect(run)
        self.z.valueChanged.connect(picture.turn_to)
        picture.turned.connect(self._show_slice)
        self.shows.toggled.connect(picture.show_result)
        self.plots.view.picked.connect(self._pick)
        self.plots.changed.connect(self._follow_plot)
        self.list.selectionModel().currentChanged.connect(self._show)
        self.list.activated.connect(self._add)
        self.finished.connect(self._let_go)

    def _display(self, study: Study) -> None:
        self._study, failed = study, [shortened(each.name, 50) for each in study.failures]
        words = [f"Without results: {some_of(failed)}. The workbook says why."] * bool(failed)
        doubts = study.replicates.doubts if study.samples.is_grouped else []
        words += [BEHIND] * self._differs(self._document.project.measuring)
        self._tell(
            " ".join(dict.fromkeys([*words, *_undrawn(study), *doubts, *news_of(study.overview)]))
        )
        self.plots.display(study)

    def _differs(self, new: Measuring) -> bool:
        old = self._study.rules.measuring
        return (new.columns, new.grouping) != (old.columns, old.grouping)

    def _tell(self, words: str) -> None:
        self.notice.setText(words)
        self.notice.setVisible(bool(words))

    def _ask_groups(self) -> None:
        """It starts from the project's, which may have changed since the batch."""
        document, study = self._document, self._study
        names = [*study.names, *(each.name for each in study.failures)]
        if not (new := ask_groups(self, document.tasks, document.project.measuring, names)):
            return
        if new != document.project.measuring:
            document.edit("Change groups", replace(document.project, measuring=new))
        if not self._differs(new):
            return

        def job(work: Work) -> Study:
            return ready_study(regrouped(study.overview, new, work), work)

        def ended(outcome: Study | Exception | None = None) -> None:
            if isinstance(outcome, Study):
                self._on_regrouped(outcome.overview)
            if self._is_open:
                self.groups.setEnabled(True)
                self._display(outcome if isinstance(outcome, Study) else study)
            if isinstance(outcome, Exception):
                show_error(self if self._is_open else window, outcome)

        window = self.parentWidget() or self
        self._tell("Writing the workbook, the tables and the report with these groups…")
        self.groups.setEnabled(False)
        task = document.tasks.run("Writing the tables", job, ended, ended)
        task.is_precious, task.on_cancelled = True, ended

    def _pick(self, target: Target) -> None:
        entries = self._model.entries
        index = next(k for k, each in enumerate(entries) if self._frames[id(each)] == target.frame)
        self.list.setCurrentIndex(self._model.index(index))
        self.picture.point_out(target.id)

    def _follow_plot(self, measure: Measure) -> None:
        self._region = measure.region
        self.tables.display(self._study, measure)
        self._describe()

    def _describe(self) -> None:
        """In the region that is plotted, if the image has it."""
        entry = self.entry
        region = self._region if self._region in entry.regions else None
        classes = [] if entry.record.is_missing else in_order(self._study.rules)
        own = (self._described(each, region) for each in classes)
        figures = "; ".join([*filter(None, own)][:8])
        words = [f"In {shortened(region.name, 30)}." if region else "", figures and f"{figures}."]
        self.figures.setText(" ".join(filter(None, [*words, *entry.record.messages])))

    def _show(self) -> None:
        entry = self.entry
        self.title.setText(shortened(entry.title))
        self._describe()
        self.plots.choose(self._frames[id(entry)])
        self.picture.display(self._study.overview.batch, entry, self._view)

    def _show_slice(self) -> None:
        planes, plane = self.entry.planes, self.picture.plane
        with QSignalBlocker(self.z):
            self.z.setRange(planes[0], planes[-1])
            self.z.setValue(plane)
        self._slice.setText(f"{plane - planes[0] + 1} of {len(planes)}")
        self._depth.setVisible(len(planes) > 1)

    def _described(self, of: Class, region: Tag | None) -> str:
        """Empty for an area that is not there."""
        entry, name, rules = self.entry, shortened(of.name, 30), self._study.rules
        figure = partial(entry.figure, of=of, region=region)
        count, percent = int(figure("objects") or 0), figure("percent")
        if of.is_counted:
            median = entry.scale.name("median_area_um2" if entry.scale.microns else "median_pixels")
            size = f"{float(f'{figure(median) or 0:.3g}'):,.10g} {columns.column(median).unit}"
            kinds = {k: figure("objects", kind=k) for k in rules.counting(of.value).kinds}
            each = some_of([f"{n:,} {shortened(k.name, 30)}" for k, n in kinds.items() if n], 5)
            return (
                f"{name}: {count:,}" + f" ({each})" * bool(each) + f", median {size}" * bool(count)
            )
        if not percent:
            return ""
        area = columns.column(entry.scale.name("area_um2"))
        parts = [f"{name}: {percent:.1f}%"]
        parts += [f"{amount(figure(area.name) or 0)} {area.unit}"] * bool(entry.scale.microns)
        return ", ".join(parts + [number_of(count, "object")] * bool(rules.tidying(of).splits))

    def _add(self) -> None:
        self._paint(self.entry, self.picture.plane)

    def _let_go(self) -> None:
        self._is_open = False
        for each in (self.plots, self.picture, self.tables):
            each.let_go()
        self._model.pictures.clear()


def _undrawn(study: Study) -> Iterator[str]:
    """A region is not learned, so its figures are only of the images that it was drawn in."""
    lacking = {each.image.name for each in study.entries if not each.regions}
    if study.rules.measuring.regions and lacking:
        yield (
            f"No region is drawn in {len(lacking):,} of {number_of(len(study.names), 'image')}"
            ", so the regions' figures leave those out. Add them to the project to draw theirs."
        )
