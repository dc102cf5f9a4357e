"""Adding images and label files to the project."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from foveate_app.dialogs.choosers import IMAGES, choose_files, choose_folder
from foveate_app.dialogs.label_mapping import LabelMappingDialog
from foveate_app.dialogs.messages import show_problems
from foveate_app.document import Document
from foveate_app.theme import counted
from foveate_core.errors import FoveateError
from foveate_core.files import finding
from foveate_core.files.channel_sets import grouped
from foveate_core.files.finding import expand
from foveate_core.files.labels.reading import LABEL_FILES
from foveate_core.jobs.import_labels import LabelImport, pair_with_images
from foveate_core.jobs.load import Loaded, load_images
from foveate_core.project.project import Project, unused_name
from foveate_core.project.sets import ImageSet
from foveate_core.work import Work


class Imports:
    def __init__(
        self,
        window: QWidget,
        document: Document,
        chosen_set: Callable[[], ImageSet | None],
    ) -> None:
        self._window, self._document, self._chosen_set = window, document, chosen_set

    def choose_images(self) -> None:
        self.add_images(choose_files(self._window, "Add images", IMAGES))

    def choose_image_folder(self) -> None:
        if folder := choose_folder(self._window, "Add a folder of images"):
            self.add_images([folder])

    def add_images(self, given: Sequence[Path]) -> None:
        """Into the chosen set, or into a first one."""
        document, project, chosen = self._document, self._document.project, self._chosen_set()

        def job(work: Work) -> Loaded:
            return load_images(grouped(_found_in(given), project.reading.joined), project, work)

        def done(loaded: Loaded) -> None:
            now = document.project
            new = [each for each in loaded.images if each.key not in project.images]
            kept = [each for each in now.sets if chosen is None or each.key == chosen.key]
            target = (
                kept[0] if kept else ImageSet(unused_name("My images", (s.name for s in now.sets)))
            )
            words = f"Added {counted(len(new), 'image')}."
            if known := len(loaded.images) - len(new):
                words += f" The project already had {known:,}."
            if new:
                document.edit("Add images", now.with_images(target, new))
                document.show(new[0].key)
            document.said.emit(words)
            if loaded.failures:
                headline = f"{words} {counted(len(loaded.failures), 'file')} could not be read."
                show_problems(self._window, headline, loaded.failures)

        if given:
            document.run("Loading images", job, done)

    def choose_labels(self) -> None:
        self.add_labels(choose_files(self._window, "Import label images", IMAGES))

    def choose_label_folder(self) -> None:
        if folder := choose_folder(self._window, "Import a folder of label images"):
            self.add_labels([folder])

    def add_labels(self, given: Sequence[Path]) -> None:
        """Files go to the images of their name; a lone file of another name, to that on show."""
        project, shown, chosen = self._document.project, self._document.image, self._chosen_set()

        def job(work: Work) -> tuple[LabelImport, list[str]]:
            paths = list(_found_in(given, LABEL_FILES))
            images = list(project.images.values())
            if chosen:  # sets often number their images alike, and then the chosen one is meant
                own, names = set(chosen.images), {each.image.name for each in chosen.images}
                images = [i for i in images if i in own or i.image.name not in names]
            pairs = pair_with_images(images, paths)
            if not pairs and shown and len(paths) == 1:
                pairs = [(shown, {"": paths[0]})]
            if not pairs:
                raise FoveateError(
                    f'No image in the project is named like "{paths[0].name}" or the other files. '
                    "Give each label file the name of its image, such as cell1.png for cell1.tif."
                )
            paired = {path for _, own in pairs for path in own.values()}
            found = LabelImport.read(pairs, work)
            return found, [path.name for path in paths if path not in paired]

        if given:
            self._document.run("Reading labels", job, lambda read: self._confirm(*read))

    def _confirm(self, found: LabelImport, unpaired: list[str]) -> None:
        mapping = LabelMappingDialog(self._window, found, unpaired, self._document.project).ask()
        if mapping is None:
            return

        def change(project: Project, work: Work) -> Project:
            return found.into(project, mapping.targets, mapping.replaces, work)[0]

        self._document.edit_slowly(
            "Import labels", change, f"Imported labels for {counted(len(found.images), 'image')}."
        )
        if self._document.image_key not in (image.key for image in found.images):
            self._document.show(found.images[0].key)


def _found_in(given: Sequence[Path], kinds: tuple[str, ...] = finding.IMAGES) -> dict[Path, Path]:
    if not (found := expand(given, kinds)):
        raise FoveateError(f'There are no TIFF, PNG, JPEG or BMP images in "{given[0]}".')
    return found
