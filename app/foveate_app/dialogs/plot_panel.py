"""Choosing what to plot, and saving it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QApplication, QComboBox, QMenu, QPushButton, QWidget

from foveate_app import theme
from foveate_app.dialogs.choosers import choose_new_file
from foveate_app.dialogs.messages import show_error
from foveate_app.dialogs.plot import PlotView
from foveate_app.tasks import Latest, Tasks
from foveate_app.widgets import column, having, row
from foveate_core.files.names import file_safe
from foveate_core.jobs.batch.reporting.measures import Mean, Measure, label_of, subject, usual_means
from foveate_core.jobs.batch.reporting.plots import Form, Plot, Wish, forms_for, plot_of
from foveate_core.jobs.batch.reporting.study import Study
from foveate_core.jobs.plot_files import printed, save_plot
from foveate_core.viewing.axes import shortened

OF_OBJECTS = Form.HISTOGRAM, Form.SCATTER


class PlotPanel(QWidget):
    changed = Signal(object)  # the measure

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._tasks, self._maker = tasks, Latest(tasks)
        self._study: Study | None = None
        self._subjects: list[list[Measure]] = []
        self._offered: dict[QComboBox, list[Measure | None]] = {}  # None is a line between them
        self.form, self.measure, self.kind, self.against = map(
            _box, ("Form of plot", "Measure", "Class", "Against")
        )
        self.view, self.caption = PlotView(tasks), theme.text(kind="hint")
        self.save = QPushButton("Save", autoDefault=False)
        self.save.setMenu(menu := QMenu(self.save))
        menu.addAction("As &SVG, to edit…", lambda: self._save(".svg"))
        menu.addAction("As &PNG…", lambda: self._save(".png"))
        menu.addAction("&Copy", self._copy)
        self._against = theme.text("against")
        choices = row(self.form, self.measure, self._against, self.against, theme.text("of"))
        choices.addWidget(self.kind)
        choices.addStretch(1)
        self.below = row(self.caption, self.save, stretch=self.caption)
        self.setLayout(layout := column(choices, self.view, self.below, stretch=self.view))
        layout.setContentsMargins(0, 0, 0, 0)
        self.form.currentIndexChanged.connect(self._offer_measures)
        self.kind.currentIndexChanged.connect(self._offer_measures)
        self.measure.currentIndexChanged.connect(self._offer_others)
        self.against.currentIndexChanged.connect(self._replot)

    def display(self, study: Study) -> None:
        """It starts with the likeliest answer, or stays with the measure that it shows."""
        self._study, subjects = study, dict[object, list[Measure]]()
        drawn = {None, *(region for each in study.entries for region in each.regions)}
        for each in (each for each in study.measures if each.region in drawn):
            subjects.setdefault((each.of, each.kind, each.region), []).append(each)
        ranks = list(dict.fromkeys(each.of for each in study.measures))
        self._subjects = sorted(subjects.values(), key=lambda own: ranks.index(own[0].of))
        first = self._chosen(self.measure) or next(iter(study.leading), None)
        with QSignalBlocker(self.form), QSignalBlocker(self.kind):
            self.form.clear()
            self.form.addItems(forms_for(study))
            self.kind.clear()
            for k, own in enumerate(self._subjects):
                colour = (own[0].kind or own[0].of).colour
                self.kind.addItem(theme.swatch(colour), shortened(subject(own[0]), 50))
                self.kind.setCurrentIndex(k if first in own else self.kind.currentIndex())
        self._offer_measures()

    def let_go(self) -> None:
        self._maker.drop()
        self.view.let_go()

    def _chosen(self, box: QComboBox) -> Measure | None:
        return self._offered[box][box.currentIndex()] if self._offered.get(box) else None

    def _offer_measures(self) -> None:
        """The choice stays, if the class has it too. Plots of objects start with a column."""
        if not (self._study and self._subjects):
            return
        own, old = self._subjects[self.kind.currentIndex()], self._chosen(self.measure)
        same = [m for m in own if old and (type(m), m.name) == (type(old), old.name)]
        liked = [*same, *(each for each in self._study.leading if each in own), *own]
        if self.sender() is self.form and self.form.currentText() in OF_OBJECTS:
            liked.sort(key=lambda each: not isinstance(each, Mean))
        self._offer(self.measure, own, liked[0])
        self._offer_others()

    def _offer_others(self) -> None:
        """What it can be plotted against: objects against objects, and images against images."""
        chosen, own = self._chosen(self.measure), self._subjects[self.kind.currentIndex()]
        if isinstance(chosen, Mean):
            own = [each for each in own if isinstance(each, Mean)]
        else:
            own = [each for own in self._subjects for each in own if not isinstance(each, Mean)]
        usual = [self._chosen(self.against), *usual_means(own, own[0].region), *own]
        self._offer(self.against, own, next((m for m in usual if m in own and m != chosen), chosen))
        for each in (self._against, self.against):
            each.setVisible(self.form.currentText() == Form.SCATTER)
        self._replot()

    def _offer(self, box: QComboBox, measures: Sequence[Measure], chosen: Measure | None) -> None:
        is_pooled = self.form.currentText() not in OF_OBJECTS
        is_mixed = len({subject(each) for each in measures}) > 1
        offered = self._offered[box] = []
        with QSignalBlocker(box):
            box.clear()
            for each in measures:
                if offered and type(each) is not type(offered[-1]):
                    box.insertSeparator(len(offered))
                    offered.append(None)
                box.addItem(shortened(each.title if is_mixed else label_of(each, is_pooled), 50))
                offered.append(each)
            box.setCurrentIndex(offered.index(chosen))

    def _replot(self) -> None:
        if (study := self._study) and (measure := self._chosen(self.measure)):
            wish = Wish(Form(self.form.currentText()), measure, self._chosen(self.against))
            self._maker.run("", lambda work: plot_of(study, wish, work), self._show, self._fail)
            self.changed.emit(measure)

    def _show(self, plot: Plot) -> None:
        self.view.display(plot)
        self.caption.setText(f"{plot.caption} Click to see one." * (not plot.chart.is_empty))
        self.save.setEnabled(not plot.chart.is_empty)

    def _fail(self, error: Exception) -> None:
        show_error(self, error)

    def _save(self, suffix: str) -> None:
        if not (self._study and (plot := self.view.plot)):
            return
        words = (
            f"{self.kind.currentText()}, {self.measure.currentText()}, {self.form.currentText()}"
        )
        start = self._study.overview.batch.out / f"{file_safe(words, 120)}{suffix}"
        kinds = f"{suffix[1:].upper()} pictures (*{suffix})"
        if path := choose_new_file(self, "Save the plot", kinds, start):
            self._tasks.run("Saving the plot", lambda _: save_plot(plot.chart, Path(path)))

    def _copy(self) -> None:
        if plot := self.view.plot:
            self._tasks.run(
                "Copying the plot",
                lambda _: theme.as_image(np.asarray(printed(plot.chart))),
                QApplication.clipboard().setImage,
            )


def _box(name: str) -> QComboBox:
    box = having(QComboBox(), accessibleName=name, maxVisibleItems=24)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    box.setMinimumWidth(90)
    return box
