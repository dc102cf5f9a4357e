"""Commands for classes."""

from foveate_app.actions import Command
from foveate_app.commands.needs import Commands, Needs
from foveate_app.document import Document
from foveate_app.flows.classes import USES, Classes
from foveate_core.project.classes import Use


def for_classes(needs: Needs, document: Document, classes: Classes) -> Commands:
    def no_other() -> str:
        return needs.a_class() or ("" if document.project.classes[1:] else "It is the only class")

    def pick(index: int) -> Command:
        return Command(f"Class {index + 1}", lambda: classes.choose(index), [str((index + 1) % 10)])

    def use(title: str, own: Use) -> Command:
        return Command(
            title,
            lambda: classes.use_as(own),
            lacks=needs.a_class,
            is_on=lambda: classes.chosen is not None and classes.chosen.use is own,
            tip=USES[own],
        )

    return {
        "use_counted": use("Count its &objects", Use.COUNTED),
        "use_area": use("Measure &its area", Use.AREA),
        "use_background": use("It is &background", Use.BACKGROUND),
        "add_class": Command("&Add class", classes.add, ["Ctrl+Shift+A"], "add", needs.a_set),
        "rename_class": Command("&Rename class", classes.naming.emit, ["F2"], lacks=needs.a_class),
        "recolour_class": Command("Change &colour…", classes.recolour, lacks=needs.a_class),
        "hide_class": Command(
            "&Hide or show in the result",
            classes.toggle,
            ["H"],
            lacks=needs.a_class,
        ),
        "raise_class": Command(
            "Move &up", lambda: classes.move_by(-1), ["Ctrl+Up"], lacks=no_other
        ),
        "lower_class": Command(
            "Move do&wn", lambda: classes.move_by(1), ["Ctrl+Down"], lacks=no_other
        ),
        "merge_class": Command("&Merge into another class…", classes.merge, lacks=no_other),
        "delete_class": Command(
            "&Delete class and its labels", classes.delete, lacks=needs.a_class
        ),
    } | {f"class_{index + 1}": pick(index) for index in range(10)}
