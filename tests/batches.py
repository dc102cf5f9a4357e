"""Short ways to run a batch, and to read what it wrote."""

import csv
from dataclasses import replace

import openpyxl
import pytest

from foveate_core.errors import Cancelled
from foveate_core.jobs.batch.batch import Batch
from foveate_core.jobs.batch.folder import ASIDE
from foveate_core.jobs.batch.plan import plan_batch
from foveate_core.jobs.batch.reporting.study import Study
from foveate_core.jobs.batch.run import run_batch
from foveate_core.work import Work

CALIBRATED = {"imagej": True, "resolution": (2, 2), "metadata": {"unit": "um"}}


def run(project, folder, out="out", work=None, report=False, **options):
    batch = Batch(project, folder.parent / out, **options)
    return run_batch(
        batch, plan_batch([folder], project.reading, Work()), report, lambda *_: 0, work or Work()
    )


def entries(overview):
    return Study.of(overview, Work()).entries


def reused(overview):
    return [end.is_reused for end in overview.finished]


def table(path):
    with path.open(encoding="utf-8-sig") as stream:
        return list(csv.DictReader(stream))


def tables(out):
    sheet = list(openpyxl.load_workbook(out / "results.xlsx")["Images"].values)
    return [path.read_bytes() for path in sorted(out.glob("*.csv"))], sheet


def stopped(project, folder, out="out", **options):
    """A batch that is cancelled after its second file."""

    def stop(index, end):
        if index:
            raise Cancelled

    batch = Batch(project, folder.parent / out, **options)
    with pytest.raises(Cancelled):
        run_batch(batch, plan_batch([folder], project.reading, Work()), False, stop, Work(1))
    return batch.out


def retrained(project):
    """With a second model, which is known by the name that it writes into its files."""
    old = project.model
    new = replace(old, card=replace(old.card, key="second", name="Second"))
    return project.keeping(old).with_model(new)


def contents(out):
    """The bytes of all that the user sees there, but for what is set aside."""
    found = {p.relative_to(out).as_posix(): p for p in out.rglob("*") if p.is_file()}
    return {k: p.read_bytes() for k, p in found.items() if not k.startswith((".", ASIDE))}


def aside(out):
    """The contents of each folder of earlier results."""
    return [contents(place) for place in sorted((out / ASIDE).glob("*"))]
