"""What a batch is to do with each of its inputs."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from foveate_core.files.digests import digest
from foveate_core.jobs.batch.twins import Twins
from foveate_core.jobs.groups.samples import Samples
from foveate_core.models.segmenter import Segmenter
from foveate_core.project.model import Model
from foveate_core.project.outputs import Output
from foveate_core.project.project import Project
from foveate_core.project.rules import Rules
from foveate_core.viewing.overlay import Display

REVISION = 11  # raise it when results change, so that a resumed batch does not mix old with new


@dataclass(frozen=True)
class Batch:
    project: Project
    out: Path
    outputs: frozenset[Output] = frozenset()  # besides the class images
    has_objects: bool = False
    view: Display = field(default_factory=Display)  # for its overlays

    @property
    def model(self) -> Model:
        assert self.project.model
        return self.project.model

    @cached_property
    def rules(self) -> Rules:
        return self.project.rules_for(self.model)

    @property
    def measures_objects(self) -> bool:
        """Counted ones are measured for their means and plots, even if they get no rows."""
        return self.has_objects or bool(self.rules.counted)

    @cached_property
    def segmenter(self) -> Segmenter:
        return Segmenter(self.model)

    @cached_property
    def twins(self) -> Twins:
        return Twins(self.project)

    @cached_property
    def samples(self) -> Samples:
        return Samples(self.project.measuring)

    @cached_property
    def view_key(self) -> str:
        own = self.view
        parts = own.opacity, own.as_edges, sorted(own.hidden), list(own.looks.items())
        return digest(parts) if Output.OVERLAYS in self.outputs else ""

    @cached_property
    def key(self) -> str:
        """Of all that every input's result depends on. A folder holds the results of one key."""
        rules = self.rules  # the rest of its `measuring` bears only on the tables
        asked = [rules.counting(each.value) for each in rules.counted], rules.measuring.regions
        own = rules.classes, rules.cleanup, rules.measuring.unlisted, asked, rules.sorters
        return digest([REVISION, self.model.card.key, *own, rules.is_tracked])

    @cached_property
    def signature(self) -> str:
        """Of all that the tables depend on, but the inputs. A project knows its results by it."""
        return digest([self.key, self.twins.key, self.project.measuring])
