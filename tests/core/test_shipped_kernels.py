import os
import subprocess
import sys
from unittest import mock

import pytest

from foveate_core import shipped_kernels

# Stands in for macOS, whose version LLVM writes into the name of the target.
PROGRAM = """
import sys
from llvmlite import binding
triple = binding.get_process_triple() + sys.argv[1]
binding.get_process_triple = lambda: triple
from foveate_core.compiled import kernel

@kernel
def double(x):
    return 2 * x

print(double(21), sum(double.stats.cache_hits.values()))
"""


def test_kernels_that_were_compiled_on_another_version_of_the_system_are_used(tmp_path):
    (program := tmp_path / "program.py").write_text(PROGRAM)
    folder = tmp_path / shipped_kernels.processors()[-1]
    variables = os.environ | {shipped_kernels.BUILDING: str(folder)}
    said = [
        subprocess.check_output([sys.executable, program, version], env=variables).split()
        for version in ("23.6.0", "25.1.0")
    ]
    assert said == [[b"42", b"0"], [b"42", b"1"]]


@pytest.mark.parametrize(
    ("triple", "features", "kinds"),
    [
        ("x86_64-pc-windows-msvc", (), ["x86-64"]),
        ("x86_64-pc-windows-msvc", shipped_kernels._V3, ["x86-64-v3", "x86-64"]),
        ("arm64-apple-darwin24.1.0", (), ["generic"]),
    ],
)
def test_an_arm_computer_takes_the_kernels_of_the_program_that_it_runs(triple, features, kinds):
    with (
        mock.patch("platform.machine", return_value="ARM64"),
        mock.patch.multiple(
            shipped_kernels,
            get_process_triple=lambda: triple,
            get_host_cpu_features=lambda: dict.fromkeys(features, True),
        ),
    ):
        assert shipped_kernels.processors() == kinds
