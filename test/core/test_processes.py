"""What one run of the command leaves behind, or inherits, does not change another's output."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from support.affine_programs import HELPERS, random_kernel
from support.command import pyopt
from support.tensor_programs import Program

import pyopt as package


def test_the_hash_seed_does_not_matter():
    jobs = [
        (HELPERS + random_kernel(1), "--affine-loop-fusion", "--affine-scalrep", "--lower-to-llvm"),
        (Program(1).text, "--canonicalize", "--lower-to-llvm"),
    ]
    for text, *flags in jobs:
        runs = [
            pyopt(*flags, stdin=text, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "012"
        ]
        assert [run.returncode for run in runs] == [0, 0, 0]
        assert len({run.stdout for run in runs}) == 1


def test_processes_that_fill_the_grammar_cache_together(tmp_path):
    copy = tmp_path / "pyopt"
    shutil.copytree(Path(package.__file__).parent, copy, ignore=shutil.ignore_patterns("*.marshal"))
    (tmp_path / "a.mlir").write_text('func.func @f(%x: i1) {\n  cf.assert %x, "x"\n  return\n}\n')
    command = [sys.executable, "-m", "pyopt", "a.mlir"]

    def start():
        return subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True)

    together = [process.communicate()[0] for process in [start() for _ in range(4)]]
    assert list(copy.glob("grammar/compiled/*.marshal"))
    assert set(together) == {start().communicate()[0]}
    assert "cf.assert" in together[0]
