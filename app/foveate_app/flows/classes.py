"""Choosing and changing classes."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QWidget

from foveate_app.canvas.picture import Picture
from foveate_app.canvas.tools import FOR_OBJECTS, OF_OBJECTS, Page, Tool, Tools
from foveate_app.dialogs.form import ask_choice
from foveate_app.document import Document
from foveate_core.jobs.class_edits import recoloured, used_as
from foveate_core.project.classes import NO_CLASS, Class, Use
from foveate_core.viewing.colours import colours_seen

USES = {
    Use.COUNTED: "Count its objects, tell touching ones apart, and measure each",
    Use.AREA: "Measure how much of the image it covers",
    Use.BACKGROUND: "It is of no interest: it gets no tint, and no objects",
}


class Classes(QObject):
    naming = Signal()  # the chosen class is to get a name

    def __init__(self, window: QWidget, document: Document, tools: Tools, picture: Picture) -> None:
        super().__init__(window)
        self._window, self._document, self._tools, self._picture = window, document, tools, picture
        document.changed.connect(self._keep_tools_useful)

    @property
    def chosen(self) -> Class | None:
        return self._document.project.class_of(self._document.class_value)

    def choose(self, index: int) -> None:
        """A tool that has no use for the class gives way to the brush."""
        if self._tools.page in (Page.KINDS, Page.REGIONS):
            self._choose_tag(index)
        elif 0 <= index < len(classes := self._document.project.classes):
            tool = self._tools.tool
            self._document.choose_class(classes[index].value)
            is_outlining = tool is Tool.OUTLINE and classes[index].is_counted
            if not (is_outlining or tool in (Tool.LASSO, Tool.FILL)):
                self._tools.set(tool=Tool.BRUSH)

    def _choose_tag(self, index: int) -> None:
        """The digits pick from whichever list is on show."""
        project, value = self._document.project, self._document.class_value
        if self._tools.page is Page.REGIONS and index <= (len(project.measuring.regions) or 1):
            self._tools.set(region=index, tool=Tool.REGION)
        elif self._tools.page is Page.KINDS and index < (
            len(project.measuring.of(value).kinds) or 2
        ):
            self._tools.set(kind=index, tool=Tool.KIND)

    def choose_counted(self) -> None:
        counted = [each.value for each in self._document.project.classes if each.is_counted]
        if counted and self._document.class_value not in counted:
            self._document.choose_class(counted[0])

    def add(self) -> None:
        before, shown, sample = self._document.project, self._document.image, self._picture.sample
        project = before.with_new_class()
        if shown and sample is not None and len(sample) == shown.image.channels:
            looks, is_rgb = self._tools.looks(shown.image), shown.image.metadata.is_rgb
            project = recoloured(project, before, colours_seen(sample, looks, is_rgb))
        self._document.edit("Add class", project)
        self.choose(len(project.classes) - 1)
        self.naming.emit()

    def use_as(self, use: Use) -> None:
        document = self._document
        if (project := used_as(document.project, document.class_value, use)) is document.project:
            document.changed.emit()  # choosing the use that it has must not untick it
            return
        document.edit("Change class", project)
        if use is Use.COUNTED:
            document.said.emit("Where the count is wrong, use the tools on the left of the image.")

    def recolour(self) -> None:
        if chosen := self.chosen:
            colour = QColorDialog.getColor(QColor(chosen.colour), self._window, "Class colour")
            if colour.isValid():
                new = replace(chosen, colour=colour.name())
                self._document.edit("Recolour class", self._document.project.with_class(new))

    def toggle(self) -> None:
        self._tools.set(hidden=self._tools.hidden ^ {self._document.class_value})

    def move_by(self, step: int) -> None:
        """Its value stays, so only the list and the keys change."""
        project = self._document.project
        if chosen := self.chosen:
            classes = [each for each in project.classes if each != chosen]
            classes.insert(max(project.classes.index(chosen) + step, 0), chosen)
            self._document.edit("Reorder classes", replace(project, classes=tuple(classes)))

    def merge(self) -> None:
        if chosen := self.chosen:
            others = [each for each in self._document.project.classes if each != chosen]
            question, names = f"Give all labels of “{chosen.name}” to:", [c.name for c in others]
            if (index := ask_choice(self._window, "Merge", question, names)) is not None:
                remark = "Merged the classes. Undo parts them again."
                self._remove("Merge classes", others[index].value, remark)

    def delete(self) -> None:
        remark = "Deleted the class and its labels. Undo brings them back."
        self._remove("Delete class", NO_CLASS, remark)

    def _remove(self, title: str, heir: int, remark: str) -> None:
        document, value = self._document, self._document.class_value
        document.edit_slowly(
            title, lambda now, _: now.without_class(value, heir), lambda: document.said.emit(remark)
        )

    def _keep_tools_useful(self) -> None:
        tools, chosen = self._tools, self.chosen
        is_counting = any(each.is_counted for each in self._document.project.classes)
        if tools.page in OF_OBJECTS and not (chosen and chosen.is_counted):
            tools.set(page=Page.STEPS)
        if not is_counting:
            tools.set(
                shows_table=False, **{"tool": Tool.BRUSH} if tools.tool in FOR_OBJECTS else {}
            )
        elif tools.tool is Tool.OUTLINE and not (chosen and chosen.is_counted):
            tools.set(tool=Tool.BRUSH)
