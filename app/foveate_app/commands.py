"""Every command of the window, with its key and its place in the menus."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QKeySequence

from foveate_app.actions import Command
from foveate_app.canvas.tools import Tool

if TYPE_CHECKING:
    from foveate_app.window import Window

Standard = QKeySequence.StandardKey
Commands = dict[str, Command]

# Groups of commands, which a line divides.
MENUS = {
    "&File": ("new open recent import_ilastik", "save save_as", "quit"),
    "&Edit": ("undo redo", "brush eraser lasso fill accept exclude move", "larger smaller"),
    "&Images": (
        "add_images add_folder",
        "import_labels import_label_folder",
        "correct find_moved",
        "new_set edit_set remove_images",
        "previous next earlier later lower higher",
    ),
    "&Classes": (
        "add_class rename_class recolour_class hide_class",
        "raise_class lower_class",
        "merge_class delete_class",
    ),
    "&Model": ("live train stop_training where_to_paint", "settings models stop_comparing"),
    "&Results": ("cleanup measuring accuracy", "export batch review"),
    "&View": (
        "zoom_in zoom_out fit",
        "show_labels show_result show_doubt",
        "outline_labels outline_result contrast",
        "theme_system theme_light theme_dark",
    ),
    "&Help": ("manual keys", "about"),
}


def commands(window: "Window") -> Commands:
    """The window's panels are looked up when a command runs, since they are built from these."""
    needs = _Needs(window)
    parts = _files, _tools, _images, _classes, _models, _view
    return {name: command for part in parts for name, command in part(window, needs).items()}


class _Needs:
    """What a command lacks, in words for its tooltip."""

    def __init__(self, window: "Window") -> None:
        self._document = window.document

    def image(self) -> str:
        return "" if self._document.image else "Add an image first"

    def a_set(self) -> str:
        return "" if self._document.project.sets else "Add an image first"

    def a_class(self) -> str:
        return self.a_set() or ("" if self._document.class_value else "Add a class first")

    def model(self) -> str:
        return "" if self._document.shown_model else "Paint two classes, so that there is a model"

    def result(self) -> str:
        return self.image() or self.model()

    def labels(self) -> str:
        images = self._document.project.images.values()
        return "" if any(each.has_labels for each in images) else "Paint or import labels first"


def _switch(window: "Window", title: str, name: str, key: str, **more: Any) -> Command:
    is_on = partial(getattr, window.tools, name)
    return Command(
        title, lambda: window.tools.set(**{name: not is_on()}), [key], is_on=is_on, **more
    )


def _files(window: "Window", needs: _Needs) -> Commands:
    projects = window.projects
    return {
        "new": Command("&New project", projects.new, [Standard.New]),
        "open": Command("&Open…", projects.open, [Standard.Open]),
        "import_ilastik": Command("&Import an ilastik project…", window.imports.add_ilastik),
        "save": Command("&Save", projects.save, [Standard.Save]),
        "save_as": Command("Save &as…", projects.save_as, ["Ctrl+Shift+S"]),
        "quit": Command("&Quit", window.close, ["Ctrl+Q"]),
        "export": Command(
            "&Export…",
            window.exports.export_images,
            ["Ctrl+E"],
            "export",
            lambda: needs.image() or (needs.model() and needs.labels()),
            tip="Export the segmentation or your labels",
        ),
        "batch": Command(
            "Segment a &folder…", window.dialogs.batch, ["Ctrl+B"], "folder", needs.model
        ),
        "review": Command(
            "&Review the last batch…",
            window.dialogs.review,
            ["Ctrl+R"],
            lacks=lambda: "" if window.dialogs.can_review else "Segment a folder first",
        ),
        "manual": Command("&Manual", window.dialogs.manual, [Standard.HelpContents]),
        "keys": Command("&Keys", lambda: window.dialogs.manual("keys.md")),
        "about": Command("&About Foveate", lambda: window.dialogs.manual("about.md")),
    }


def _tools(window: "Window", needs: _Needs) -> Commands:
    document, tools = window.document, window.tools

    def tool(title: str, chosen: Tool, key: str, lacks: Callable[[], str] = lambda: "") -> Command:
        def take() -> None:
            tools.set(tool=chosen)
            tools.changed.emit()  # pressing the tool in hand must not untick it
            document.said.emit(chosen.value)

        return Command(
            title,
            take,
            [key],
            chosen.name.lower(),
            lacks,
            lambda: tools.tool is chosen,
            chosen.value,
        )

    return {
        "undo": Command(
            "&Undo",
            document.undo,
            [Standard.Undo],
            "undo",
            lambda: "" if document.history.past else "Nothing to undo",
        ),
        "redo": Command(
            "&Redo",
            document.redo,
            [Standard.Redo, "Ctrl+Shift+Z", "Ctrl+Y"],
            "redo",
            lambda: "" if document.history.future else "Nothing to redo",
        ),
        "brush": tool("&Brush", Tool.BRUSH, "B"),
        "eraser": tool("&Eraser", Tool.ERASER, "E"),
        "lasso": tool("&Lasso", Tool.LASSO, "P"),
        "fill": tool("&Fill", Tool.FILL, "G"),
        "accept": tool("&Accept", Tool.ACCEPT, "K", needs.result),
        "exclude": tool("Leave &out", Tool.EXCLUDE, "X"),
        "move": tool("&Move", Tool.MOVE, "M"),
        "larger": Command("Lar&ger brush", lambda: tools.resize(1), ["]"]),
        "smaller": Command("&Smaller brush", lambda: tools.resize(-1), ["["]),
    }


def _images(window: "Window", needs: _Needs) -> Commands:
    document, imports = window.document, window.imports

    def step(direction: int) -> None:
        keys = list(document.project.images)
        document.show(keys[(keys.index(document.image_key) + direction) % len(keys)])

    def no_link() -> str:
        return "" if document.image and document.image.is_linked else "The project holds this image"

    return {
        "add_images": Command("Add &images…", imports.choose_images, ["Ctrl+I"], "add"),
        "add_folder": Command(
            "Add a &folder…", imports.choose_image_folder, ["Ctrl+Shift+I"], "add"
        ),
        "import_labels": Command(
            "Import &labels…",
            imports.choose_labels,
            ["Ctrl+L"],
            "import",
            needs.image,
            tip="Import masks, or outlines from Fiji, QuPath or Labkit",
        ),
        "import_label_folder": Command(
            "Import a folder of la&bels…",
            imports.choose_label_folder,
            ["Ctrl+Shift+L"],
            lacks=needs.image,
        ),
        "correct": Command("&Axes and pixel size…", imports.correct, ["Ctrl+P"], lacks=needs.image),
        "find_moved": Command("Find &moved file…", imports.find_moved_file, lacks=no_link),
        "new_set": Command(
            "New &set…",
            lambda: window.images.new_set(),
            tip="A new set of images, such as for testing",
        ),
        "edit_set": Command("&Edit set…", lambda: window.images.edit_set(), lacks=needs.a_set),
        "remove_images": Command(
            "&Remove from project", lambda: window.images.remove(), (), "remove", needs.a_set
        ),
        "previous": Command("&Previous image", lambda: step(-1), ["PgUp"], lacks=needs.image),
        "next": Command("&Next image", lambda: step(1), ["PgDown"], lacks=needs.image),
        "earlier": Command(
            "Pre&vious plane", lambda: window.viewer.step(-1), [","], lacks=needs.image
        ),
        "later": Command("Ne&xt plane", lambda: window.viewer.step(1), ["."], lacks=needs.image),
        "lower": Command(
            "L&ower z slice", lambda: window.viewer.step(-1, True), ["Shift+Z"], lacks=needs.image
        ),
        "higher": Command(
            "Higher &z slice", lambda: window.viewer.step(1, True), ["Z"], lacks=needs.image
        ),
    }


def _classes(window: "Window", needs: _Needs) -> Commands:
    def no_other() -> str:
        return needs.a_class() or (
            "" if window.document.project.classes[1:] else "It is the only class"
        )

    def pick(index: int) -> Command:
        return Command(
            f"Class {index + 1}", lambda: window.classes.choose(index), [str((index + 1) % 10)]
        )

    return {
        "add_class": Command(
            "&Add class", lambda: window.classes.add(), ["Ctrl+Shift+A"], "add", needs.a_set
        ),
        "rename_class": Command(
            "&Rename class", lambda: window.classes.rename(), ["F2"], lacks=needs.a_class
        ),
        "recolour_class": Command(
            "Change &colour…", lambda: window.classes.recolour(), (), "colour", needs.a_class
        ),
        "hide_class": Command(
            "&Hide or show in the result",
            lambda: window.classes.toggle(),
            ["H"],
            lacks=needs.a_class,
        ),
        "raise_class": Command(
            "Move &up", lambda: window.classes.move_by(-1), ["Ctrl+Up"], lacks=no_other
        ),
        "lower_class": Command(
            "Move do&wn", lambda: window.classes.move_by(1), ["Ctrl+Down"], lacks=no_other
        ),
        "merge_class": Command(
            "&Merge into another class…", lambda: window.classes.merge(), (), "merge", no_other
        ),
        "delete_class": Command(
            "&Delete class and its labels",
            lambda: window.classes.delete(),
            (),
            "remove",
            needs.a_class,
        ),
    } | {f"class_{index + 1}": pick(index) for index in range(10)}


def _models(window: "Window", needs: _Needs) -> Commands:
    document, training, dialogs = window.document, window.training, window.dialogs

    def stop_comparing() -> None:
        document.compare_with("")
        if window.tools.tool is Tool.MOVE:
            window.tools.set(tool=Tool.BRUSH)

    return {
        "live": _switch(
            window, "&Live training", "is_live", "L", tip="Train again after each stroke"
        ),
        "train": Command("&Train", training.start, ["Ctrl+T"], lacks=training.lacks),
        "stop_training": Command(
            "&Cancel training",
            training.stop,
            lacks=lambda: "" if training.is_running else "Not training",
        ),
        "where_to_paint": Command(
            "Show me &where to paint",
            lambda: training.when_ready(training.show_where_to_paint),
            ["W"],
            "target",
            needs.result,
            tip="Go to where the model is least sure",
        ),
        "settings": Command(
            "&Settings…",
            dialogs.settings,
            (),
            "settings",
            tip="Channels, working size and the kind of model",
        ),
        "models": Command(
            "&Models…",
            dialogs.models,
            (),
            "models",
            needs.model,
            tip="Keep, compare, go back to or export a model",
        ),
        "stop_comparing": Command(
            "Stop com&paring",
            stop_comparing,
            lacks=lambda: "" if document.compared_model else "Not comparing",
        ),
        "cleanup": Command(
            "&Clean up…",
            window.show_cleanup,
            ["Ctrl+U"],
            "cleanup",
            needs.result,
            tip="Drop specks, fill holes and split touching objects",
        ),
        "measuring": Command("&Measurements…", dialogs.measuring, lacks=needs.a_class),
        "accuracy": Command(
            "Check &accuracy…",
            dialogs.accuracy,
            ["Ctrl+K"],
            "accuracy",
            lambda: needs.model() or needs.labels(),
        ),
    }


def _view(window: "Window", needs: _Needs) -> Commands:
    canvas = window.canvas

    def look(name: str, title: str) -> Command:
        return Command(title, lambda: window.set_theme(name), is_on=lambda: window.theme == name)

    return {
        "zoom_in": Command(
            "Zoom &in", lambda: canvas.zoom_by(1.5), ["+", "=", Standard.ZoomIn], lacks=needs.image
        ),
        "zoom_out": Command(
            "Zoom &out", lambda: canvas.zoom_by(1 / 1.5), ["-", Standard.ZoomOut], lacks=needs.image
        ),
        "fit": Command(
            "&Fit",
            canvas.fit,
            ["F", "Ctrl+0"],
            "fit",
            needs.image,
            tip="Fit the image in the window",
        ),
        "show_labels": _switch(
            window, "Show &labels", "shows_labels", "A", tip="Show what you painted or imported"
        ),
        "show_result": _switch(
            window,
            "Show &result",
            "shows_result",
            "S",
            lacks=needs.model,
            tip="Show the model's segmentation",
        ),
        "show_doubt": _switch(
            window,
            "Show &doubt",
            "shows_doubt",
            "D",
            lacks=needs.model,
            tip="Tint the places where the model is unsure",
        ),
        "outline_labels": _switch(
            window, "Labels as outli&nes", "outlines_labels", "Shift+O", tip="Draw only the edges"
        ),
        "outline_result": _switch(
            window,
            "Result as ou&tlines",
            "outlines_result",
            "O",
            tip="Draw only the edges",
            lacks=needs.model,
        ),
        "contrast": Command(
            "&Contrast and channels…", window.dialogs.contrast, ["C"], "contrast", needs.image
        ),
        "theme_system": look("system", "The &system’s theme"),
        "theme_light": look("light", "Li&ght theme"),
        "theme_dark": look("dark", "Dar&k theme"),
    }
