import subprocess
import sysconfig
from pathlib import Path

import pytest

LIT = Path(__file__).parent / "lit"
FOLDERS = sorted({path.parent for path in LIT.rglob("*.mlir")})


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: str(folder.relative_to(LIT)))
def test_lit(folder):
    lit = Path(sysconfig.get_path("scripts"), "lit")
    files = sorted(folder.glob("*.mlir"))
    done = subprocess.run([lit, "-sv", "-j1", *files], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
