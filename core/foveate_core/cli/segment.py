"""foveate segment"""

import sys
from argparse import Namespace

from tqdm import tqdm

from foveate_core.cli.progress import shown
from foveate_core.files.project_file import open_for_segmenting
from foveate_core.jobs.batch import Outcome, run_batch
from foveate_core.jobs.batch_plan import plan_batch
from foveate_core.project.outputs import Output


def run(options: Namespace) -> int:
    project = open_for_segmenting(options.project)
    inputs = plan_batch(options.inputs, project.reading)
    with shown("Segmenting", options.threads) as work:
        failures = run_batch(
            project,
            inputs,
            options.out,
            options.objects,
            [Output(o) for o in options.also],
            _tell,
            work,
        )
    print(f'Images segmented into "{options.out}": {len(inputs) - failures} of {len(inputs)}.')
    return 1 if failures else 0


def _tell(outcome: Outcome) -> None:
    if outcome.failure:
        tqdm.write(outcome.failure, sys.stderr)
