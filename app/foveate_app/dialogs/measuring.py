"""What the tables hold: the whole that percentages are of, objects, and columns from names."""

from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableWidget, QWidget

from foveate_app import theme
from foveate_app.dialogs.form import Form
from foveate_app.widgets import check_list, column, fill_table, row, table, unticked
from foveate_core.errors import FoveateError
from foveate_core.files.names import bare
from foveate_core.jobs.batch.tables import TITLES
from foveate_core.jobs.class_edits import with_whole
from foveate_core.project.measuring import Address, Measuring, name_parts
from foveate_core.project.project import Project


def ask_measuring(parent: QWidget, project: Project, example: str) -> Measuring | None:
    """`example` is the name of one of the images."""
    form = Form(parent, "Measurements")
    old = project.measuring
    classes = project.classes
    names = [each.name for each in classes]
    rules = project.rules_for(None)
    # The automatic whole is one of the classes that the result has.
    of_result = project.rules_for(project.model)
    outside = {*of_result.outside, *(set(rules.outside) - {c.value for c in of_result.classes})}
    inside = [k for k, each in enumerate(classes) if each.value not in outside]
    whole = check_list(names, inside, "Classes in the whole")
    areas = [each for each in rules.shown if not each.is_counted]
    ticked = [k for k, each in enumerate(areas) if each in rules.outlined]
    listed = check_list([each.name for each in areas], ticked, "Areas with objects")
    known = {address: title for title, address in old.columns}
    parts = dict.fromkeys(known, "") | name_parts(bare(example))
    parts, grid = dict(sorted(parts.items())), table()
    fill_table(
        grid,
        ["Part of the name", "Column in the tables"],
        [(_described(at, part), "") for at, part in parts.items()],
    )
    grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
    grid.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
    fields = {
        at: QLineEdit(known.get(at, ""), placeholderText="Not used", frame=False) for at in parts
    }
    for index, field in enumerate(fields.values()):
        grid.setCellWidget(index, 1, field)
    sides = [("Percentages are of", "Untick what is no part of the sample, such as glass.", whole)]
    if areas and rules.counted:
        sides.append(
            ("Outline the pieces of", "Only counted classes get a row for each object.", listed)
        )
    elif areas:
        sides.append(
            (
                "List and outline the pieces of",
                "To count a class, set it to Count in the list of classes.",
                listed,
            )
        )
    form.body.addLayout(
        row(
            *(
                column(theme.text(a, "heading"), theme.text(b, "hint"), own, None)
                for a, b, own in sides
            )
        )
    )
    form.body.addSpacing(8)
    form.body.addWidget(theme.text("Columns from file names", "heading"))
    words = (
        f"These are the parts of “{example}”. Give a title, such as Well or Animal, to each that "
        "you want."
    )
    form.body.addWidget(theme.text(words, "hint"))
    form.body.addWidget(grid, 1)
    form.resize(560, 480)

    def read() -> Measuring:
        columns = [
            (title, at) for at, field in fields.items() if (title := " ".join(field.text().split()))
        ]
        taken = set(TITLES)
        for title, _ in columns:
            if title.casefold() in taken:
                raise FoveateError(
                    f"The tables already have a column “{title}”. Choose another title."
                )
            taken.add(title.casefold())
        if classes and len(unticked(whole)) == len(classes):
            raise FoveateError("Tick at least one class for percentages to be of.")
        now = {classes[k].value for k in unticked(whole)}
        chosen = old if now == outside else with_whole(project, now).measuring
        unlisted = tuple(areas[k].value for k in unticked(listed))
        return Measuring(chosen.outside, unlisted, tuple(columns))

    return form.answer(read)


def _described(address: Address, part: str) -> str:
    word, inner = address
    return "      " * bool(inner) + (part or "(not in this name)") + "   (folder)" * (word < 0)
