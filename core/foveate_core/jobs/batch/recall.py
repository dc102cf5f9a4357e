"""Finding a project's last batch again."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from foveate_core.errors import FoveateError
from foveate_core.files.channel_sets import FileGroup
from foveate_core.jobs.batch.batch import Batch
from foveate_core.jobs.batch.earlier import NOTE, Note
from foveate_core.jobs.batch.folder import ASIDE
from foveate_core.jobs.batch.overview import Overview
from foveate_core.jobs.batch.plan import Input, plan_batch
from foveate_core.jobs.batch.records import Finished, State, load
from foveate_core.project.model import Model
from foveate_core.project.project import Project
from foveate_core.work import Work


def recalled(project: Project, work: Work) -> Overview:
    """As its tables have it, with the classes of that day, even if it has been set aside since."""
    out, note = _own_results(project)
    if not note.rows:
        raise FoveateError("The last batch did not finish. Start it again to go on with it.")
    present: dict[str, Input] = {}
    with suppress(FoveateError):  # the figures need no images
        source = Path(project.last_batch.source)
        present = {each.name: each for each in plan_batch([source], project.reading, work)}
    inputs = [replace(present.pop(name, _gone(name)), stem=stem) for name, stem, _ in note.rows]
    ends = [end for *_, end in note.rows]
    ends += [Finished(State.FAILED, "It has no result.")] * len(present)
    then = replace(project, models=(Model(note.card, {}),))
    then = replace(then, cleanup=note.cleanup, measuring=note.measuring)
    overview = Overview(Batch(then, out), [*inputs, *present.values()], ends)
    if not overview.has_results:
        raise FoveateError(f'There are no finished results in "{out}". Run the batch again.')
    return overview


def _own_results(project: Project) -> tuple[Path, Note]:
    """Those of the batch that it last started, or any that it would make as it now is."""
    out = Path(project.last_batch.target)
    batches = (Batch(replace(project, chosen=each.card.key), out) for each in project.models)
    own = {project.last_batch.signature, *(each.signature for each in batches)}
    if (note := load(out / NOTE, Note)) and note.signature in own:
        return out, note
    for place in sorted((out / ASIDE).glob("*"), reverse=True):
        if (old := load(place / NOTE, Note)) and old.signature == project.last_batch.signature:
            return place, old
    raise FoveateError(
        f'The results in "{out}" were made by another project, or with other settings. '
        "Run the batch again, which keeps them."
        if note
        else f'There are no results in "{out}" that this version of Foveate knows to be this '
        "project's. Run the batch again, which keeps whatever is there."
    )


def _gone(name: str) -> Input:
    problem = f'"{name}" is no longer among the batch\'s images. Put it back, or add it yourself.'
    return Input(FileGroup((Path(name),), Path(name), problem), "")
