"""foveate segment"""

import sys
from argparse import Namespace

from tqdm import tqdm

from foveate_core.cli.progress import shown
from foveate_core.files.project_file import open_model
from foveate_core.jobs.batch import Outcome, plan_batch, run_batch


def run(options: Namespace) -> int:
    model = open_model(options.project)
    inputs = plan_batch(options.inputs, options.out)
    with shown("Segmenting", options.threads) as work:
        failures = run_batch(model, inputs, options.out, options.objects, _tell, work)
    print(f'Images segmented into "{options.out}": {len(inputs) - failures} of {len(inputs)}.')
    return 1 if failures else 0


def _tell(outcome: Outcome) -> None:
    if outcome.failure:
        tqdm.write(outcome.failure, sys.stderr)
