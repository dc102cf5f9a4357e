"""A project. It never changes: each edit returns a new one that shares the rest."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any, Literal

import msgspec
import numpy as np

from foveate_core.errors import FoveateError
from foveate_core.pixels.images import Image
from foveate_core.project.classes import DELETED, MAX_CLASSES, NO_CLASS, Class, unused_colour
from foveate_core.project.counting import Counting
from foveate_core.project.edits import Edits
from foveate_core.project.measuring import Cleanup, Measuring, Tidying
from foveate_core.project.model import Model, ModelCard
from foveate_core.project.naming import checked_name, unused_name
from foveate_core.project.outputs import LastBatch
from foveate_core.project.reading import Correction, Likeness, Reading, Stacks
from foveate_core.project.rules import Rules
from foveate_core.project.score import Score
from foveate_core.project.sets import ImageSet, LabelledImage, Role
from foveate_core.project.settings import Settings


@dataclass(frozen=True, eq=False)
class Project:
    classes: tuple[Class, ...] = ()
    sets: tuple[ImageSet, ...] = ()
    settings: Settings = field(default_factory=Settings)
    models: tuple[Model, ...] = ()
    reading: Reading = field(default_factory=Reading)
    cleanup: Cleanup = field(default_factory=Cleanup)
    measuring: Measuring = field(default_factory=Measuring)
    numbering: tuple[tuple[int, int], ...] = ()  # the class of each number in earlier masks
    last_batch: LastBatch = field(default_factory=LastBatch)
    chosen: str = ""  # the key of a model that the user has gone back to, or been given

    # Models

    @property
    def model(self) -> Model | None:
        """The current model: the chosen one, or else the newest."""
        newest = self.models[-1] if self.models else None
        return next((each for each in self.models if each.card.key == self.chosen), newest)

    def with_model(self, model: Model) -> "Project":
        """It replaces any that is not kept. Its classes may have changed while it was trained."""
        kept = (each for each in self.models if each.card.is_kept)
        return replace(self, models=(*kept, self.in_step(model)), chosen="")

    def in_step(self, model: Model) -> Model:
        """With its classes as this project has them now."""
        return self._in_step(model, model.card.classes)

    def keeping(self, model: Model, **facts: Any) -> "Project":
        """Keep a model for good, even if it has been replaced meanwhile, with any new facts."""
        if not any(each.card.key == model.card.key for each in self.models):
            taken = [each.card.name for each in self.models if each.card.is_kept]
            card = replace(model.card, name=unused_name(model.card.name, taken))
            own = self.in_step(replace(model, card=card))
            return replace(self, models=(*self.models[:-1], own, *self.models[-1:])).keeping(
                model, **facts
            )
        return self.with_card(model.card.key, is_kept=True, **facts)

    def score_of(self, card: ModelCard) -> Score | None:
        """If it was measured with today's clean-up."""
        score, counted = card.score, tuple(each.value for each in card.classes if each.is_counted)
        is_true = score and (score.cleanup, score.counted) == (self.cleanup.as_scored, counted)
        if not (score and is_true):
            return None
        lessons = self.kind_lessons(Model(card, {}))
        kinds = (
            each
            for each in score.kinds
            if (each.threshold, each.lessons) == (self.measuring.of(each.of).threshold, lessons)
            and set(each.values) - {0} == {k.value for k in self.measuring.of(each.of).kinds}
        )
        return replace(score, kinds=tuple(kinds))

    def rules_for(self, model: Model | None) -> Rules:
        """With no model, for the project's own labels."""
        classes, sorters = (model.card.classes, model.card.sorters) if model else (self.classes, ())
        return Rules(classes, self.cleanup, self.measuring, sorters)

    def with_card(self, key: str, **facts: Any) -> "Project":
        if "name" in facts:
            others = [each.card.name for each in self.models if each.card.key != key]
            facts["name"] = checked_name(facts["name"], others, "model")
        models = (
            replace(m, card=replace(m.card, **facts)) if m.card.key == key else m
            for m in self.models
        )
        return replace(self, models=tuple(models))

    def without_model(self, key: str) -> "Project":
        models = tuple(each for each in self.models if each.card.key != key)
        return replace(self, models=models, chosen="" if key == self.chosen else self.chosen)

    def with_models_of(self, other: "Project") -> "Project":
        """Training and batches are no edits, so they outlast undo. Models' class names follow."""

        def followed(model: Model) -> Model:
            own = [c for c in model.card.classes if other.class_of(c.value) in (c, None)]
            return self._in_step(model, own)

        return replace(
            self,
            models=tuple(map(followed, other.models)),
            chosen=other.chosen,
            last_batch=other.last_batch,
        )

    def only_model(self) -> "Project":
        """All that is needed to segment and measure, and nothing of the images."""
        models = [
            replace(
                m,
                card=replace(
                    m.card,
                    is_kept=True,
                    sorted_from=None if any(s.trees for s in m.card.sorters) else 0,
                ),
            )
            for m in filter(None, [self.model])
        ]
        chosen = "".join(each.card.key for each in models)  # so that a stroke does not replace it
        return replace(self, sets=(), models=tuple(models), chosen=chosen, last_batch=LastBatch())

    def _in_step(self, model: Model, classes: Sequence[Class]) -> Model:
        """With those of its classes named as they are in this project."""
        new = tuple(
            (self.class_of(c.value) or _deleted(c)) if c in classes else c
            for c in model.card.classes
        )
        return (
            model
            if new == model.card.classes
            else replace(model, card=replace(model.card, classes=new))
        )

    @cached_property
    def fingerprint(self) -> int:
        """Changes with whatever training depends on."""
        labels = [
            (each.key, each.edits.checksums[1:3], each.understanding)
            for each in self.training_images
        ]
        counted = sorted(each.value for each in self.classes if each.is_counted)
        parents = [(c.value, c.parent) for c in self.measuring.counting if c.parent]
        return zlib.crc32(msgspec.json.encode([self.settings, counted, labels, *parents]))

    @property
    def is_model_behind(self) -> bool:
        return self.model is not None and self.model.card.lessons != self.fingerprint

    def kind_lessons(self, model: Model) -> int:
        """Changes with whatever a model's sorters depend on, but the model. 0 if it needs none."""
        rules = self.rules_for(model)
        own = [rules.counting(each.value) for each in rules.counted]
        kinds = [(c.value, sorted(k.value for k in c.kinds)) for c in own if c.is_learned]
        images = [
            (each.key, each.understanding, each.edits._replace(regions=None).checksums)
            for each in (self.example_images if kinds else ())
        ]
        return zlib.crc32(msgspec.json.encode([rules.shaping, kinds, images])) if images else 0

    def are_kinds_behind(self, model: Model) -> bool:
        return model.card.sorted_from not in (None, self.kind_lessons(model))

    # Images

    @cached_property
    def images(self) -> dict[str, LabelledImage]:
        return {image.key: image for each in self.sets for image in each.images}

    @cached_property
    def has_stacks(self) -> bool:
        return any(each.is_stack for each in self.images.values())

    @cached_property
    def training_images(self) -> list[LabelledImage]:
        sets = (each for each in self.sets if each.role is Role.TRAINING)
        return [image for each in sets for image in each.images if image.has_labels]

    @cached_property
    def example_images(self) -> list[LabelledImage]:
        """Those that kinds are learned from."""
        own = ((each, self.edits_of(each).examples) for each in self.images.values())
        return [each for each, examples in own if examples and examples.chunks]

    def edits_of(self, image: LabelledImage) -> Edits:
        """Those that hold in its results. A test image's labels and examples are what its result
        is compared with, so they stay out of it."""
        is_test = image.key in self._test_keys
        return Edits(image.left_out, regions=image.regions) if is_test else image.edits

    @cached_property
    def _test_keys(self) -> set[str]:
        return {i.key for each in self.sets if each.role is Role.TESTING for i in each.images}

    @property
    def channel_titles(self) -> tuple[str, ...]:
        """Of the image that the choice of channels refers to."""
        first = next(iter([*self.training_images, *self.images.values()]), None)
        return first.image.channel_titles if first else ()

    def to_channels(self, stored: Image) -> Correction | None:
        """If its guessed slices are more likely the channels that this project's images have."""
        kind = self.model.card.kind if self.model else None
        wanted = kind.channels if kind else len(self.channel_titles)
        return Correction.to_channels(stored, wanted, bool(kind and kind.is_rgb))

    def with_set(self, new: ImageSet) -> "Project":
        """Add a set, or replace the one with its key."""
        others = [each.name for each in self.sets if each.key != new.key]
        new = replace(new, name=checked_name(new.name, others, "image set"))
        if len(others) == len(self.sets):
            return replace(self, sets=(*self.sets, new))
        return replace(self, sets=tuple(new if s.key == new.key else s for s in self.sets))

    def without_set(self, key: str) -> "Project":
        return replace(self, sets=tuple(each for each in self.sets if each.key != key))

    def with_images(self, target: ImageSet, images: Sequence[LabelledImage]) -> "Project":
        """Put images at the end of a set, adding the set or moving the images as needed."""
        project = self.without_images({image.key for image in images})
        target = next((each for each in project.sets if each.key == target.key), target)
        own = (each.with_mode(self.reading.stacks) for each in images)
        return project.with_set(replace(target, images=(*target.images, *own)))

    def without_images(self, keys: set[str]) -> "Project":
        return self._with_each_image(lambda image: None if image.key in keys else image)

    def without_marks(self, name: Literal["regions", "examples"], values: list[int]) -> "Project":
        """Clear some regions, or the examples of some kinds, from every image."""
        table = np.arange(256, dtype=np.uint8)
        table[values] = 0
        return self._with_each_image(lambda image: image.looked_up(name, table))

    def with_correction(
        self, image: LabelledImage, correction: Correction | None, is_for_all: bool
    ) -> "Project":
        """For one image, or for all that are like it, including those of batches to come."""
        like = Likeness.of(image.stored)

        def edit(each: LabelledImage) -> LabelledImage:
            is_meant = Likeness.of(each.stored) == like if is_for_all else each.key == image.key
            return each.corrected(correction) if is_meant else each

        reading = self.reading.with_correction(image.stored, correction)
        return replace(self._with_each_image(edit), reading=reading if is_for_all else self.reading)

    def with_reading(self, reading: Reading) -> "Project":
        """Its images follow whatever is new in it."""

        def edit(image: LabelledImage) -> LabelledImage:
            new = reading.correction_for(image.stored)
            is_new = new != self.reading.correction_for(image.stored)
            return (image.corrected(new) if is_new else image).with_mode(reading.stacks)

        return replace(self._with_each_image(edit), reading=reading)

    def with_stacks(self, stacks: Stacks) -> "Project":
        return self.with_reading(replace(self.reading, stacks=stacks))

    def with_changed(self, images: Iterable[LabelledImage]) -> "Project":
        """Replace images by others with their keys."""
        new = {image.key: image for image in images}
        return self._with_each_image(lambda image: new.get(image.key, image))

    def _with_each_image(self, edit: Callable[[LabelledImage], LabelledImage | None]) -> "Project":
        sets = (replace(s, images=tuple(filter(None, map(edit, s.images)))) for s in self.sets)
        return replace(self, sets=tuple(sets))

    # Classes

    def class_of(self, value: int) -> Class | None:
        return next((each for each in self.classes if each.value == value), None)

    def name_of(self, value: int) -> str:
        """Of any value that a result may hold."""
        known = (*self.classes, *(self.model.card.classes if self.model else ()))
        return next((each.name for each in known if each.value == value), "No class")

    def class_named(self, name: str) -> Class | None:
        return next((c for c in self.classes if c.name.casefold() == name.casefold()), None)

    def with_new_class(
        self, name: str | None = None, value: int | None = None, colour: str = ""
    ) -> "Project":
        free = set(range(1, MAX_CLASSES + 1)) - {each.value for each in self.classes}
        if not free:
            raise FoveateError(
                f'There is no room for another class: a project holds {MAX_CLASSES} and "no class".'
                " Remove a class that you do not need."
            )
        # A deleted class's value stays unused while it can, since earlier results contain it.
        predicted = {each.value for model in self.models for each in model.card.classes}
        value = value or min(free - predicted or free)
        names = [each.name for each in self.classes]
        name = checked_name(name or unused_name(f"Class {value}", names), names, "class")
        new = Class(value, name, colour or unused_colour(value, self.classes))
        return replace(self, classes=(*self.classes, new))

    def with_class(self, new: Class) -> "Project":
        """Change a class's name, colour or use, in the models that predict it too."""
        old = self.class_of(new.value)
        others = [each.name for each in self.classes if each != old]
        new = replace(new, name=checked_name(new.name, others, "class"))
        counting = (each.renaming(old.name, new.name) for each in self.measuring.counting if old)
        measuring = reduce(Measuring.with_class, counting, self.measuring)
        return replace(self._with_swapped(old, new), measuring=measuring)

    def with_counting(self, new: Counting) -> "Project":
        measuring = self.measuring.with_class(new)
        if new.value in measuring.around(new.value):
            raise FoveateError(
                f'"{self.name_of(new.value)}" cannot lie in "{self.name_of(new.parent)}", as it '
                "would then lie in itself. Choose another class."
            )
        return replace(self, measuring=measuring)

    def with_presets(self) -> "Project":
        """With the classes whose names say so as background."""
        return reduce(Project.with_class, (each.preset() for each in self.classes), self)

    def _with_swapped(self, old: Class | None, new: Class) -> "Project":
        def swapped(classes: tuple[Class, ...]) -> tuple[Class, ...]:
            return tuple(new if each == old else each for each in classes)

        models = (
            replace(model, card=replace(model.card, classes=swapped(model.card.classes)))
            for model in self.models
        )
        return replace(self, classes=swapped(self.classes), models=tuple(models))

    def without_class(self, value: int, heir: int = NO_CLASS) -> "Project":
        """Its labels go to `heir`. Other classes keep their values.

        Models that were trained on it still predict it, under a name that says so.
        """
        if (old := self.class_of(value)) is None:
            return self
        table = np.arange(256, dtype=np.uint8)
        table[value] = heir if self.class_of(heir) else NO_CLASS
        project = self._with_each_image(lambda image: image.looked_up("labels", table))
        project = project.without_marks(
            "examples", [k.value for k in self.measuring.of(value).kinds]
        )
        orphans = (replace(c, parent=0) for c in self.measuring.counting if c.parent == value)
        outside = self.measuring.outside
        measuring = replace(
            reduce(Measuring.with_class, (*orphans, Counting(value)), self.measuring),
            outside=outside and tuple(each for each in outside if each != value),
            unlisted=tuple(each for each in self.measuring.unlisted if each != value),
        )
        return replace(
            project._with_swapped(old, _deleted(old)),
            classes=tuple(each for each in self.classes if each.value != value),
            cleanup=self.cleanup.with_class(Tidying(value)),
            measuring=measuring,
        )


def _deleted(old: Class) -> Class:
    return replace(old, name=old.name.removesuffix(DELETED) + DELETED)
