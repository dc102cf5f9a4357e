"""How the user paints and what is shown. None of it is part of the project."""

from enum import Enum, auto
from typing import Any

from PySide6.QtCore import QObject, Signal

from foveate_core.pixels.frames import Frame
from foveate_core.pixels.images import Image
from foveate_core.project.counting import Tag
from foveate_core.project.project import Project
from foveate_core.project.tags import LEFT_OUT, with_usual_region
from foveate_core.viewing.looks import Look
from foveate_core.viewing.overlay import Display, Sort, sort_of

MAX_BRUSH = 200


class Tool(Enum):
    """With what the status bar says when it is taken up."""

    BRUSH = "Drag to paint. [ and ] change the size."
    ERASER = "Drag to erase labels."
    LASSO = "Drag around a region to label it, or click its corners and press Enter."
    FILL = "Click inside a closed stroke to fill it, or on a label to change its class."
    ACCEPT = "Click an object, or drag around a region, to keep the result there as labels."
    REGION = "Drag around a place to measure it on its own, or to leave it out."
    MOVE = "Drag to move the image."
    OUTLINE = "Click inside an object for its outline, or drag around it."
    CUT = "Drag a line across an object to cut it in two."
    JOIN = "Drag from one object to another to make them one."
    DELETE = "Click an object, or drag across several, to delete them."
    KIND = "Click an object to make it an example of the kind. Click it again to undo that."


class Page(Enum):
    """What is beside the image."""

    STEPS = auto()
    CLEANUP = auto()
    KINDS = auto()
    RELATE = auto()
    REGIONS = auto()
    TRACKS = auto()


BRUSHES = Tool.BRUSH, Tool.ERASER
LINES = Tool.CUT, Tool.JOIN, Tool.DELETE, Tool.KIND  # they act on the objects that a line meets
FOR_OBJECTS = Tool.OUTLINE, *LINES
PAGES = {Tool.KIND: Page.KINDS, Tool.REGION: Page.REGIONS}
OF_OBJECTS = Page.KINDS, Page.RELATE


def reach_in(frame: Frame | None) -> str:
    """Which of the choices of `Tools` says whether a region is drawn on every plane."""
    return "is_for_all_slices" if frame and frame.slices > 1 else "is_for_all_planes"


class Tools(QObject):
    changed = Signal()

    tool = Tool.BRUSH
    page = Page.STEPS
    kind, region = 0, 1  # rows of their lists; the first region is what is left out
    is_for_all_planes, is_for_all_slices = False, True  # a region that is drawn; one in a stack
    size = 5  # image pixels
    is_live = True
    is_playing = False
    is_checking = False  # a spot check measures the model, which must then stay as it is
    shows_labels = shows_result = shows_sides = True
    shows_projection = False
    shows_doubt = shows_table = shows_plots = outlines_labels = outlines_result = False
    labels_opacity, result_opacity = 90, Display.opacity  # percent
    hidden: frozenset[int] = frozenset()  # classes that the result is shown without

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._looks: dict[Sort, tuple[Look, ...]] = {}

    @property
    def needs_still_objects(self) -> bool:
        """While the user works on the result itself, it must not change under the pointer."""
        is_checking = self.shows_table or self.page in (*OF_OBJECTS, Page.TRACKS)
        return is_checking or self.tool in (*LINES, Tool.ACCEPT)

    @property
    def view(self) -> Display:
        return Display(self.result_opacity, self.outlines_result, self.hidden, self._looks)

    def region_in(self, project: Project) -> Tag:
        regions = LEFT_OUT, *with_usual_region(project).measuring.regions
        return regions[min(self.region, len(regions) - 1)]

    def set(self, **values: Any) -> None:
        """A tool that has a page comes and goes with it, and one that paints needs the classes."""
        tool, page = values.get("tool"), values.get("page")
        if tool and not page and tool is not Tool.MOVE:
            stays = self.page is Page.CLEANUP or (self.page is Page.TRACKS and tool in FOR_OBJECTS)
            values["page"] = PAGES.get(tool, self.page if stays else Page.STEPS)
        elif page and not tool and self.page not in (page, Page.STEPS, Page.CLEANUP):
            values["tool"] = Tool.BRUSH
        if any(getattr(self, name) != value for name, value in values.items()):
            for name, value in values.items():
                setattr(self, name, value)
            self.changed.emit()

    def resize(self, direction: int) -> None:
        self.set(size=min(max(self.size + direction * max(1, self.size // 5), 1), MAX_BRUSH))

    def looks(self, image: Image) -> tuple[Look, ...]:
        return self.view.looks_of(image)

    def set_looks(self, image: Image, looks: tuple[Look, ...]) -> None:
        self.set(_looks=self._looks | {sort_of(image): looks})

    def forget_project(self, is_live: bool) -> None:
        self.set(
            _looks={},
            hidden=frozenset(),
            shows_table=False,
            shows_plots=False,
            shows_projection=False,
            shows_labels=True,
            shows_result=True,
            tool=Tool.BRUSH,
            page=Page.STEPS,
            kind=0,
            region=1,
            is_live=is_live,
        )
