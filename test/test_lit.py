import os
import subprocess
from pathlib import Path

import pytest
from support.command import script

LIT = Path(__file__).parent / "lit"
FOLDERS = sorted({path.parent for path in LIT.rglob("*.mlir")} | {LIT.parents[1] / "examples"})


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: os.path.relpath(folder, LIT))
def test_lit(folder):
    files = sorted(folder.glob("*.mlir"))
    done = subprocess.run([script("lit"), "-sv", "-j1", *files], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
