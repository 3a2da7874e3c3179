"""Help, completion and progress."""

import os
import pty
import subprocess
from contextlib import suppress

import pytest
from support.command import pyopt, script

from pyopt.cli.completion import continuations


def test_help_fits_two_screens_and_hides_nothing_for_good():
    assert len(pyopt("--help").stdout.splitlines()) < 100
    assert "--run-reproducer" in pyopt("--help-hidden").stdout


@pytest.mark.parametrize("flags", [("--affine-loop-tile", "--help"), ("-h", "affine-loop-tile")])
def test_help_for_one_pass(flags):
    text = " ".join(pyopt(*flags).stdout.split())
    assert "cache-size" in text and "default 512" in text and "=>" in text


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("pyopt in.mlir --affine-loop-ti", ["le", "le="]),
        ("pyopt -keep", ["-names"]),
        ("pyopt --affine-loop-tile=tile", ["-size=", "-sizes="]),
        ("pyopt --affine-loop-tile='tile-size=4 sep", ["arate"]),
        ("pyopt --affine-loop-tile=separate=", ["false", "true"]),
        ("pyopt --mlir-timing-display=l", ["ist"]),
        ("pyopt --mlir-print-ir-after=cse,canon", ["icalize"]),
        ('pyopt --pass-pipeline="builtin.module(cse,func.f', ["unc("]),
        ("pyopt --pass-pipeline='builtin.module(func.func(affine-loop-tile{ca", ["che-size="]),
        ("pyopt --cse ", []),
        ("pyopt --no-such-pass=a", []),
    ],
)
def test_continuations(line, expected):
    assert continuations(line) == expected


def test_the_bash_script():
    steps = """eval "$("$0" --completion=bash)"; COMP_LINE='pyopt --canoni' COMP_POINT=14
    _pyopt "$0" --canoni; echo "${COMPREPLY[@]}" """
    done = subprocess.run(["bash", "-c", steps, script("pyopt")], capture_output=True, text=True)
    assert done.stdout == "--canonicalize --canonicalize=\n"


SLOW_PASS = '''
import sys, time
from pyopt.passes.registry import define_pass

@define_pass()
def dawdle(op):
    """Waits until the status line has been drawn, if there is to be one."""
    while not getattr(sys.stderr, "is_shown", True):
        time.sleep(0.05)
    print("done", file=sys.stderr)
'''


def test_progress_is_drawn_and_erased_on_a_terminal_only(tmp_path):
    (tmp_path / "slow.py").write_text(SLOW_PASS)
    flags = [f"--load-pass-plugin={tmp_path}/slow.py", "--cse", "--dawdle"]
    assert pyopt(*flags).stderr == "done\n"
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    subprocess.run([script("pyopt"), *flags], input=b"", stderr=theirs, env=environment, timeout=60)
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while part := os.read(ours, 4096):
            shown += part
    os.close(ours)
    assert b"pass 2 of 2: dawdle\r\x1b[Kdone" in shown
