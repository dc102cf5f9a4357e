"""Commands for images, their sets and their planes."""

from foveate_app.actions import Command
from foveate_app.commands.needs import Commands, Needs
from foveate_app.document import Document
from foveate_app.flows.imports import Imports
from foveate_app.panels.images import ImagesPanel
from foveate_app.panels.planes import Planes


def for_images(
    needs: Needs, document: Document, imports: Imports, images: ImagesPanel, planes: Planes
) -> Commands:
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
        "import_regions": Command(
            "Import re&gions…",
            imports.choose_regions,
            icon="import",
            lacks=needs.image,
            tip="Import outlines from QuPath or Fiji, or masks, named like their images",
        ),
        "import_ilastik": Command("&Import an ilastik project…", imports.add_ilastik),
        "correct": Command("&Axes and pixel size…", imports.correct, ["Ctrl+P"], lacks=needs.image),
        "find_moved": Command("Find &moved file…", imports.find_moved_file, lacks=no_link),
        "new_set": Command(
            "New &set…",
            images.new_set,
            tip="A new set of images, such as for testing",
        ),
        "edit_set": Command("&Edit set…", images.edit_set, lacks=needs.a_set),
        "remove_images": Command("&Remove from project", images.remove, (), "remove", needs.a_set),
        "previous": Command("&Previous image", lambda: step(-1), ["PgUp"], lacks=needs.image),
        "next": Command("&Next image", lambda: step(1), ["PgDown"], lacks=needs.image),
        "earlier": Command("Pre&vious plane", lambda: planes.step(-1), [","], lacks=needs.image),
        "later": Command("Ne&xt plane", lambda: planes.step(1), ["."], lacks=needs.image),
        "lower": Command(
            "L&ower z slice", lambda: planes.step(-1, True), ["Shift+Z"], lacks=needs.image
        ),
        "higher": Command(
            "Higher &z slice", lambda: planes.step(1, True), ["Z"], lacks=needs.image
        ),
    }
