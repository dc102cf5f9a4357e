"""The work on one input, which is the same on this computer and on a cluster."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from foveate_core.errors import Cancelled, DiskFull, FoveateError
from foveate_core.files.digests import digest, digest_file
from foveate_core.files.exports.marks import require_ours
from foveate_core.files.fingerprints import fingerprint, stamp_of
from foveate_core.files.series import verified
from foveate_core.jobs.batch.batch import Batch
from foveate_core.jobs.batch.folder import Folder, FolderTaken
from foveate_core.jobs.batch.measuring import measured
from foveate_core.jobs.batch.plan import Input
from foveate_core.jobs.batch.predictions import KeptPredictions
from foveate_core.jobs.batch.records import (
    Finished,
    Record,
    State,
    read_record,
    record_path,
    store,
)
from foveate_core.jobs.batch.region_files import with_its_regions
from foveate_core.jobs.batch.twins import Subject
from foveate_core.jobs.load import open_group
from foveate_core.jobs.outputs import write_outputs
from foveate_core.pixels.box import Box
from foveate_core.pixels.images import Image
from foveate_core.project.outputs import Output
from foveate_core.work import Work

Subjects = dict[int, Subject]  # by scene


def unchanged(batch: Batch, folder: Folder, each: Input, work: Work) -> Finished | None:
    """If a glance shows that its results are up to date."""
    if old := read_record(folder.path, each.stem):
        with suppress(FoveateError, OSError, ValueError):  # it fails alone when it is processed
            if old.glance == _glance(batch, each)[1] and _is_complete(old, batch, folder, work):
                return Finished.of(old, is_reused=True)
    return None


def _glance(batch: Batch, each: Input) -> tuple[int, str]:
    """With its files' fingerprint."""
    file = fingerprint(each.files.paths, each.files.series)
    stamps = list(map(stamp_of, each.every_path))
    return file, digest([batch.key, batch.twins.key, each.name, each.files[2:], file, stamps])


def process(batch: Batch, folder: Folder, each: Input, work: Work) -> Finished:
    """Bring an input's results up to date."""
    return _failing_alone(each, lambda: _renewed(batch, folder, each, work))


def tried(batch: Batch, each: Input, work: Work) -> Finished:
    """Whether it can be read and suits the model. Nothing is written."""

    def attempt() -> Finished:
        file = fingerprint(each.files.paths, each.files.series)
        subjects, _ = _scenes(batch, each, open_group(each.files, work.check), file, work)
        next(iter(subjects.values())).image.pixels.read(0, Box(0, 0, 1, 1))
        return Finished(State.OK)

    return _failing_alone(each, attempt)


def _failing_alone(each: Input, step: Callable[[], Finished]) -> Finished:
    try:
        return step()
    except (Cancelled, DiskFull, FolderTaken):
        raise
    except FoveateError as error:
        return Finished(State.FAILED, str(error))
    except MemoryError:
        words = f'"{each.name}" does not fit in this computer\'s memory. Crop or split it.'
        return Finished(State.FAILED, words)
    except Exception as error:  # one odd file must not cost a night's work
        return Finished(State.FAILED, f'"{each.name}" met a fault in Foveate: {error!r}.')


def _renewed(batch: Batch, folder: Folder, each: Input, work: Work) -> Finished:
    old, (file, glance) = read_record(folder.path, each.stem), _glance(batch, each)
    usable = old if old and _is_complete(old, batch, folder, work) else None
    contents = [digest_file(path, work) for path in each.every_path]
    scenes = [verified(scene, work.check) for scene in open_group(each.files, work.check)]
    subjects, failures = _scenes(batch, each, scenes, file, work)
    key = digest([batch.key, contents, [own.key for own in subjects.values()]])
    if usable and usable.key == key:
        record = replace(usable, glance=glance)
    else:
        record = Record(key, glance, batch.outputs, batch.measures_objects, failures=failures)
        record.view = batch.view_key
        names = _draft(record, batch, folder, each, subjects, file, contents, work)
        record.files = _placed(names, old, key, folder, work)
    folder.require_held()
    store(record_path(folder.path, each.stem), record)
    return Finished.of(record, is_reused=bool(usable and usable.key == key))


def _is_complete(record: Record, batch: Batch, folder: Folder, work: Work) -> bool:
    """Whether it has all that is wanted, and its files are as they were written."""
    return (
        not record.failures
        and (record.outputs, record.view) == (batch.outputs, batch.view_key)
        and record.has_objects >= batch.measures_objects
        and all(digest_file(folder.path / name, work) == own for name, own in record.files.items())
    )


def _scenes(
    batch: Batch, each: Input, scenes: list[Image], file: int, work: Work
) -> tuple[Subjects, list[tuple[str, str]]]:
    """Those that suit the model, and why the others do not: they often differ in their channels."""
    subjects, failures = {}, []
    for number, stored in enumerate(scenes):
        try:
            subject = batch.twins.subject(stored, each.source(number, file), work)
            batch.segmenter.fitted(subject.image)
            regions = batch.rules.measuring.regions
            subjects[number] = with_its_regions(subject, each, len(scenes), regions, work)
        except FoveateError as error:
            failures.append((stored.name, str(error)))
    if not subjects:
        raise FoveateError(failures[0][1])
    return subjects, failures


def _draft(
    record: Record,
    batch: Batch,
    folder: Folder,
    each: Input,
    subjects: Subjects,
    file: int,
    contents: list[str],
    work: Work,
) -> list[str]:
    """Add each scene's figures to the record, and draft its files. Returns their names."""
    names: list[str] = []
    outputs = {Output.LABELS, *batch.outputs}
    for done, (scene, subject) in enumerate(subjects.items()):
        own, image = work.part(done / len(subjects), (done + 1) / len(subjects)), subject.image
        pixels = contents, each.files[2:], image.sizes, image.metadata, subject.correction
        kept = KeptPredictions(batch, each.stem, scene, (pixels, batch.project.reading.stacks))
        result, figures = measured(batch, subject, own.part(0, 0.9), kept)
        with folder.drafting() as drafts:
            place = partial(each.place, drafts, image)
            paths = write_outputs(result, outputs, place, batch.view, own.part(0.9, 1))
        written = [path.relative_to(drafts).as_posix() for path in paths]
        record.images.append(replace(figures, scene=scene, fingerprint=file, labels=written[0]))
        names += written
    return names


def _placed(
    names: list[str], old: Record | None, key: str, folder: Folder, work: Work
) -> dict[str, str]:
    earlier = old.files if old else {}
    for name in (name for name in names if name not in earlier):
        require_ours(folder.path / name)
    digests = folder.put(names, earlier if old and old.key == key else {}, work)
    folder.set_aside(earlier.keys() - digests.keys())  # such as those of a scene that has gone
    return digests
