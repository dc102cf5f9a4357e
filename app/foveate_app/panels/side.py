"""The right side of the window: the three steps, or a page in their place. The figures stay."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from foveate_app import theme
from foveate_app.actions import Actions
from foveate_app.canvas.tools import Page, Tools
from foveate_app.panels.page import PagePanel
from foveate_app.widgets import column, holder, row


class SidePanel(QWidget):
    def __init__(
        self,
        tools: Tools,
        classes: QWidget,
        model: QWidget,
        answer: QWidget,
        pages: Mapping[Page, PagePanel],
        actions: Actions,
    ) -> None:
        super().__init__()
        self._tools = tools
        self._page: Page | None = None
        further = column(
            row(actions.button("cleanup"), actions.button("accuracy", "Accuracy…")),
            row(actions.button("export"), actions.button("batch")),
        )
        heading, buttons = theme.text("3. Get results", "heading"), holder(further)
        self._parts = {page: [own, own.done] for page, own in pages.items()}
        self._parts[Page.CLEANUP].insert(0, classes)
        self._parts[Page.STEPS] = [classes, model, heading, buttons]
        above = [classes, *(own for page, own in pages.items() if page is not Page.CLEANUP)]
        below = [buttons, pages[Page.CLEANUP], *(own.done for own in pages.values())]
        self.setLayout(layout := column(*above, 10, model, heading, answer, *below))
        for each in above:
            layout.setStretchFactor(each, 1)
        for each in (classes, model, *pages.values()):
            if inner := each.layout():
                inner.setContentsMargins(0, 0, 0, 0)
        tools.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        if self._tools.page is not self._page:
            self._page, shown = self._tools.page, self._parts[self._tools.page]
            for each in {each for own in self._parts.values() for each in own} - set(shown):
                each.hide()  # first, or the window would grow to hold both
            for each in shown:
                each.show()
