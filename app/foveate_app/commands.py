"""Every command of the window, with its key and its place in the menus."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

from foveate_app.actions import Command
from foveate_app.canvas.tools import Tool

if TYPE_CHECKING:
    from foveate_app.window import Window

Standard = QKeySequence.StandardKey

# Groups of commands, which a line divides.
MENUS = {
    "&File": ("new open recent", "save save_as", "export batch", "quit"),
    "&Edit": ("undo redo", "brush eraser move", "larger smaller"),
    "&Images": (
        "add_images add_folder",
        "import_labels import_label_folder",
        "new_set edit_set remove_images",
        "previous next",
    ),
    "&Classes": ("add_class rename_class recolour_class delete_class",),
    "&Model": ("train stop_training", "advanced"),
    "&View": ("zoom_in zoom_out fit", "show_labels show_result"),
}


def commands(window: "Window") -> dict[str, Command]:
    """The window's panels are looked up when a command runs, since they are built from these."""
    document, tools, canvas = window.document, window.tools, window.canvas
    projects, imports, training = window.projects, window.imports, window.training

    def no_image() -> str:
        return "" if document.image else "Add an image first"

    def no_set() -> str:
        return "" if document.project.sets else "Add an image first"

    def no_class() -> str:
        return "" if document.class_value else "Add a class first"

    def no_model() -> str:
        return "" if document.project.model else "Train a model first"

    def no_fit() -> str:
        return "The model cannot segment this image" if canvas.layers.notice else ""

    def tool(title: str, chosen: Tool, key: str, icon: str) -> Command:
        return Command(
            title, lambda: tools.set(tool=chosen), [key], icon, is_on=lambda: tools.tool is chosen
        )

    def layer(title: str, name: str, key: str) -> Command:
        is_on = partial(getattr, tools, name)
        return Command(title, lambda: tools.set(**{name: not is_on()}), [key], is_on=is_on)

    def pick(row: int) -> Command:
        return Command(
            f"Class {row + 1}", lambda: window.classes.choose(row), [str((row + 1) % 10)]
        )

    def step(direction: int) -> None:
        keys = list(document.project.images)
        document.show(keys[(keys.index(document.image_key) + direction) % len(keys)])

    return {
        "new": Command("&New project", projects.new, [Standard.New]),
        "open": Command("&Open…", projects.open, [Standard.Open]),
        "save": Command("&Save", projects.save, [Standard.Save]),
        "save_as": Command("Save &as…", projects.save_as, ["Ctrl+Shift+S"]),
        "export": Command(
            "&Export this segmentation…",
            training.export,
            ["Ctrl+E"],
            "export",
            lambda: no_model() or no_image() or no_fit(),
        ),
        "batch": Command("Segment a &folder…", window.show_batch, ["Ctrl+B"], "folder", no_model),
        "quit": Command("&Quit", window.close, ["Ctrl+Q"]),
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
        "brush": tool("&Brush", Tool.BRUSH, "B", "brush"),
        "eraser": tool("&Eraser", Tool.ERASER, "E", "eraser"),
        "move": tool("&Move", Tool.MOVE, "M", "move"),
        "larger": Command("&Larger brush", lambda: tools.resize(1), ["]"]),
        "smaller": Command("&Smaller brush", lambda: tools.resize(-1), ["["]),
        "add_images": Command("Add &images…", imports.choose_images, ["Ctrl+I"], "add"),
        "add_folder": Command(
            "Add a &folder…", imports.choose_image_folder, ["Ctrl+Shift+I"], "add"
        ),
        "import_labels": Command(
            "Import &label images…", imports.choose_labels, ["Ctrl+L"], "import", no_image
        ),
        "import_label_folder": Command(
            "Import a folder of la&bels…",
            imports.choose_label_folder,
            ["Ctrl+Shift+L"],
            lacks=no_image,
        ),
        "new_set": Command("New &set…", lambda: window.images.new_set()),
        "edit_set": Command("&Edit set…", lambda: window.images.edit_set(), lacks=no_set),
        "remove_images": Command(
            "&Remove from project", lambda: window.images.remove(), (), "remove", no_set
        ),
        "previous": Command("&Previous image", lambda: step(-1), ["PgUp"], lacks=no_image),
        "next": Command("&Next image", lambda: step(1), ["PgDown"], lacks=no_image),
        "add_class": Command("&Add class", lambda: window.classes.add(), (), "add", no_set),
        "rename_class": Command(
            "&Rename class",
            lambda: window.classes.rename(),
            ["F2"],
            lacks=lambda: no_set() or no_class(),
        ),
        "recolour_class": Command(
            "Change &colour…",
            lambda: window.classes.recolour(),
            (),
            "colour",
            lambda: no_set() or no_class(),
        ),
        "delete_class": Command(
            "&Delete class and its labels",
            lambda: window.classes.delete(),
            (),
            "remove",
            lambda: no_set() or no_class(),
        ),
        "train": Command("&Train", training.start, ["Ctrl+T"], lacks=training.lacks),
        "stop_training": Command(
            "&Cancel training",
            training.stop,
            (),
            "cancel",
            lambda: "" if training.is_running else "Not training",
        ),
        "advanced": Command("&Advanced…", lambda: window.model.advanced()),
        "zoom_in": Command(
            "Zoom &in", lambda: canvas.zoom_by(1.5), ["+", "=", Standard.ZoomIn], lacks=no_image
        ),
        "zoom_out": Command(
            "Zoom &out", lambda: canvas.zoom_by(1 / 1.5), ["-", Standard.ZoomOut], lacks=no_image
        ),
        "fit": Command("&Fit in window", canvas.fit, ["F", "Ctrl+0"], "fit", no_image),
        "show_labels": layer("Show &labels", "shows_labels", "A"),
        "show_result": layer("Show &result", "shows_result", "S"),
    } | {f"class_{row + 1}": pick(row) for row in range(10)}
