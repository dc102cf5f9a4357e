"""Naming an image set and saying what it is for."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QRadioButton, QWidget

from foveate_app import theme
from foveate_app.dialogs.form import Form
from foveate_core.project.project import Project
from foveate_core.project.sets import ImageSet, Role

ROLE_WORDS = {
    Role.TRAINING: ("training", "For training: the model learns from their labels"),
    Role.TESTING: ("testing", "For testing: the model never sees their labels"),
    Role.SEGMENTING: ("segmenting", "Only for segmenting"),
}


def ask_image_set(parent: QWidget, title: str, old: ImageSet, project: Project) -> ImageSet | None:
    form, name = Form(parent, title), QLineEdit(old.name)
    choices = {role: QRadioButton(words[1]) for role, words in ROLE_WORDS.items()}
    form.body.addWidget(theme.text("Name", "heading"))
    form.body.addWidget(name)
    form.body.addWidget(theme.text("These images are", "heading"))
    for choice in choices.values():
        form.body.addWidget(choice)
    choices[old.role].setChecked(True)
    name.selectAll()
    name.setFocus()

    def read() -> ImageSet:
        role = next(role for role, choice in choices.items() if choice.isChecked())
        new = replace(old, name=name.text(), role=role)
        project.with_set(new)  # objects to a name that is empty or taken
        return new

    return form.answer(read)
