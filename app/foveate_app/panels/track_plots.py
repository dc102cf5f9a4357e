"""Plots of the tracks of the movie on show, below it. A click on one goes to that cell."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QWidget

from foveate_app import theme
from foveate_app.canvas.trail import Trail
from foveate_app.dialogs.plot import PlotView
from foveate_app.dialogs.plot_panel import choice_box
from foveate_app.dialogs.plot_saving import SaveButton
from foveate_app.document import Document
from foveate_app.tasks import Latest
from foveate_app.widgets import column, offer_choices, row, tick
from foveate_core.analysis import columns
from foveate_core.analysis.columns import chief_names
from foveate_core.files.names import bare
from foveate_core.jobs.live.followed import Followed
from foveate_core.jobs.track_plots import Lineages, View, speed_among
from foveate_core.viewing.names import shortened
from foveate_core.viewing.plot import Plot, Target


class TrackPlots(QWidget):
    def __init__(self, document: Document, trail: Trail) -> None:
        super().__init__()
        self._document, self._trail = document, trail
        self._measuring, self._making = Latest(document.tasks), Latest(document.tasks)
        self._asked: tuple[Followed | None, int] = None, 0  # and a class's value
        self._known: tuple[Followed, Lineages] | None = None
        self._plotted: object = None
        self.form, self.measure, self.of = map(choice_box, ("Form of plot", "Column", "Class"))
        self.form.addItems(list(View))
        self.alone = tick("Only its family", "Of the cell that you have clicked")
        self.view, self.caption = (
            PlotView(document.tasks, "There are no tracks."),
            theme.text(kind="hint"),
        )
        self.view.setMinimumHeight(150)
        self.save = SaveButton(document.tasks, self.view, self._place)
        choices = row(self.form, self.measure, self.of, self.alone, None, self.save)
        self.setLayout(layout := column(choices, self.view, self.caption, stretch=self.view))
        layout.setContentsMargins(0, 4, 0, 0)
        layout.setSpacing(3)
        for box in (self.form, self.measure, self.of):
            box.currentIndexChanged.connect(self._follow)
        self.alone.toggled.connect(self._follow)
        self.view.picked.connect(self._pick)
        for source in (document, trail):
            source.changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        if not (self.isVisible() and (followed := self._trail.followed)):
            self._measuring.drop()
            self._making.drop()
            self._asked, self._known, self._plotted = (None, 0), None, None
            self.view.clear()  # or another movie's plot would pass for this one's
            self.caption.clear()
            self.save.setEnabled(False)
            return
        classes = followed.tracks.frames[0].rules.counted
        self._offer(self.of, {each.value: each.name for each in classes})
        self.of.setVisible(len(classes) > 1)
        self.measure.setVisible(self.form.currentText() == View.TRACES)
        self.alone.setEnabled(bool(self._trail.track))
        if (asked := (followed, self.of.currentData())) != self._asked:
            self._asked = asked

            def done(lineages: Lineages) -> None:
                self._known = followed, lineages
                self._offer(self.measure, {k: columns.column(k).title for k in _offered(lineages)})
                self._plot()

            self._measuring.run("Measuring tracks", lambda w: followed.lineages(asked[1], w), done)
        self._plot()

    def _offer(self, box: QComboBox, titles: Mapping[Any, str]) -> None:
        offer_choices(box, [(shortened(title, 40), key) for key, title in titles.items()])

    def _plot(self) -> None:
        if not (self._known and self._known[0] is self._trail.followed):
            return
        (followed, lineages), form = self._known, View(self.form.currentText())
        name = self.measure.currentData() or "t"
        chosen = (self._trail.track, self.alone.isChecked())
        self.view.choose(self._document.plane // followed.tracks.image.slices)

        def done(plot: Plot) -> None:
            self.view.display(plot)
            self.caption.setText(f"{plot.caption} Click to go there." * (not plot.chart.is_empty))
            self.save.setEnabled(not plot.chart.is_empty)

        if (wish := (lineages, form, name, chosen)) != self._plotted:
            self._plotted = wish
            self._making.run("", lambda _: lineages.plot(form, name, *chosen), done)

    def _pick(self, target: Target) -> None:
        """While newer tracks are being drawn, the plot may have an object that has gone."""
        if (followed := self._trail.followed) and target.frame is not None:
            nodes = followed.tracks.nodes_at(target.frame)
            if target.id <= len(nodes):
                self._trail.go_to(nodes[target.id - 1])

    def _place(self) -> tuple[Path, str]:
        name = (
            bare(self._document.image.image.name).rpartition("/")[2] if self._document.image else ""
        )
        what = self.measure.currentText() if self.measure.isVisible() else self.form.currentText()
        return Path(), f"{name}, {what}"


def _offered(lineages: Lineages) -> list[str]:
    """Brightness first, as it is what is most often followed."""
    table = lineages.table
    names = [*chief_names(table), speed_among(table)]
    names = [k for k in names if k not in ("id", "kind", "parent", "region") and k in table]
    known = (k for k in names if np.isfinite(table[k]).any())
    return sorted(known, key=lambda k: (not k.startswith("mean_"), not k.startswith("speed_")))
