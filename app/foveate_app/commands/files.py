"""Commands for projects, results and the manual."""

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from foveate_app.actions import Command
from foveate_app.canvas.canvas import Canvas
from foveate_app.commands.needs import Commands, Needs
from foveate_app.flows.dialogs import Dialogs
from foveate_app.flows.exports import Exports
from foveate_app.flows.projects import Projects


def for_files(
    needs: Needs,
    window: QWidget,
    canvas: Canvas,
    projects: Projects,
    exports: Exports,
    dialogs: Dialogs,
) -> Commands:
    return {
        "new": Command("&New project", projects.new, [QKeySequence.StandardKey.New]),
        "open": Command("&Open…", projects.open, [QKeySequence.StandardKey.Open]),
        "save": Command("&Save", projects.save, [QKeySequence.StandardKey.Save]),
        "save_as": Command("Save &as…", projects.save_as, ["Ctrl+Shift+S"]),
        "quit": Command("&Quit", window.close, ["Ctrl+Q"]),
        "export": Command(
            "&Export…",
            exports.export_images,
            ["Ctrl+E"],
            "export",
            lambda: needs.image() or (needs.model() and needs.labels()),
            tip="Export the segmentation or your labels",
        ),
        "save_view": Command(
            "Save the &view…",
            lambda: exports.save_view(canvas.figure),
            ["Ctrl+Shift+E"],
            lacks=needs.image,
        ),
        "copy_view": Command(
            "Cop&y the view",
            lambda: exports.copy_view(canvas.figure),
            ["Ctrl+Shift+C"],
            lacks=needs.image,
        ),
        "groups": Command(
            "&Groups…",
            dialogs.groups,
            lacks=lambda: "" if dialogs.can_group else "Count a class or segment a folder first",
        ),
        "batch": Command("Segment a &folder…", dialogs.batch, ["Ctrl+B"], "folder", needs.model),
        "review": Command(
            "&Review the last batch…",
            dialogs.review,
            ["Ctrl+R"],
            lacks=lambda: "" if dialogs.can_review else "Segment a folder first",
        ),
        "manual": Command("&Manual", dialogs.manual, [QKeySequence.StandardKey.HelpContents]),
        "keys": Command("&Keys", lambda: dialogs.manual("keys.md")),
        "about": Command("&About Foveate", lambda: dialogs.manual("about.md")),
    }
