"""Handing a batch's files to a Dask cluster whose computers share the files' folders."""

from collections.abc import Generator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from foveate_core.errors import FoveateError
from foveate_core.files.project_file import open_for_segmenting
from foveate_core.jobs.batch.one_file import Batch, Finished, State
from foveate_core.jobs.batch.plan import Input
from foveate_core.project.outputs import Output
from foveate_core.work import Work

AHEAD = 4  # files handed out for each of the cluster's threads
PATIENCE = 20  # seconds to wait for the scheduler


def run_on_cluster(
    address: str, project: Path, batch: Batch, inputs: Sequence[Input], work: Work
) -> Generator[tuple[int, Finished], None, None]:
    """Dask hands a lost worker's files to another. Only paths and words travel."""
    try:
        from distributed import Client, wait
    except ImportError:
        raise FoveateError('--cluster needs Dask. Run: pip install "foveate[cluster]"') from None
    try:
        client = Client(address, timeout=PATIENCE)
    except (OSError, ValueError) as error:
        raise FoveateError(
            f'Cannot reach a Dask scheduler at "{address}". Check the address, and that it runs.'
        ) from error
    recipe = project.absolute(), batch.key, batch.out.absolute(), batch.outputs, batch.has_objects
    waiting, running = list(enumerate(inputs))[::-1], dict[Any, int]()
    with client:
        while waiting or running:
            room = AHEAD * max(sum(client.nthreads().values()), 1)
            while waiting and len(running) < room:
                index, each = waiting.pop()
                files = each.files._replace(paths=tuple(p.absolute() for p in each.files.paths))
                running[client.submit(_process, recipe, Input(files, each.stem), pure=False)] = (
                    index
                )
            with suppress(TimeoutError):
                wait(list(running), 0.5, "FIRST_COMPLETED")
            for future in [each for each in running if each.done()]:
                yield (index := running.pop(future)), _outcome(future, inputs[index], address)
            work.report(1 - (len(waiting) + len(running)) / len(inputs))


def _outcome(future: Any, each: Input, address: str) -> Finished:
    from distributed import KilledWorker

    try:
        return Finished(*future.result())
    except KilledWorker:
        words = f'"{each.name}" ended every worker that tried it. They may need more memory.'
        return Finished(State.FAILED, words)
    except FoveateError:
        raise
    except Exception as error:
        raise FoveateError(
            f'The cluster at "{address}" failed: {error!r}. Check that it still runs, and that its '
            "workers have this version of Foveate."
        ) from error


Recipe = tuple[Path, str, Path, frozenset[Output], bool]


def _process(recipe: Recipe, each: Input) -> Finished:
    return _batch(recipe).process(each, Work(1))


@lru_cache(2)
def _batch(recipe: Recipe) -> Batch:
    project, key, out, outputs, has_objects = recipe
    batch = Batch(open_for_segmenting(project), out, outputs, has_objects)
    if batch.key != key:
        raise FoveateError(
            f'"{project}" was changed while the cluster used it. Run the batch again.'
        )
    return batch
