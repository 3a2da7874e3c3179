"""Executes the commands in docs/recipes.md. Each line of output shown must be printed."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SECTIONS = (ROOT / "docs" / "recipes.md").read_text().split("\n## ")[1:]
STEP = re.compile(r"^\$ ((?:.*\\\n)*.*\n(?:> .*\n)*)((?:(?!\$ |```).*\n)*)", re.MULTILINE)


@pytest.mark.parametrize("section", SECTIONS, ids=lambda text: text.partition("\n")[0])
def test_recipe(section, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    steps = STEP.findall(section)
    assert steps
    for command, shown in steps:
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command.replace("\n> ", "\n")],
            cwd=tmp_path,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, command + done.stderr
        for line in shown.splitlines():
            assert line.strip() in done.stdout + done.stderr, command
