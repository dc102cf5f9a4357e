import os
import subprocess
import sys

KERNEL = """
from typing import NamedTuple
from foveate_core.compiled import kernel

class {0}(NamedTuple):
    value: int

@kernel
def double(given):
    return 2 * given.value

print(double({0}(21)), sum(double.stats.cache_hits.values()))
"""


def test_a_cache_that_names_a_renamed_type_is_made_anew(tmp_path):
    def run():
        words, variables = [sys.executable, "-B", "-c", "import doubling"], dict(os.environ)
        variables["NUMBA_CACHE_DIR"] = str(tmp_path / "cache")
        return subprocess.check_output(words, cwd=tmp_path, env=variables, text=True).split()

    for name in ("Old", "Renamed"):
        (tmp_path / "doubling.py").write_text(KERNEL.format(name))
        assert run() == ["42", "0"]
    assert run() == ["42", "1"]
