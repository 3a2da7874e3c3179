"""A run loads only the dialects and passes that it uses."""

import subprocess
import sys

import pytest

from pyopt.dialects import linalg, llvm

SCRIPT = """
import sys, pyopt
pyopt.parse(sys.argv[1]).run("cse")
print(*sys.modules)
"""


def loaded_for(op):
    text = f"llvm.func @f(%x: f32) {{ %y = {op}\n llvm.return }}"
    done = subprocess.run([sys.executable, "-c", SCRIPT, text], capture_output=True, check=True)
    return set(done.stdout.decode().split())


def test_other_dialects_and_passes_stay_unloaded():
    loaded = loaded_for("llvm.fneg %x : f32")
    assert "pyopt.dialects.llvm.arithmetic" in loaded
    assert not loaded & {"pyopt.dialects.gpu", "pyopt.dialects.linalg", "pyopt.passes.sparse"}
    assert "pyopt.dialects.llvm.intrinsics" not in loaded


def test_rare_modules_are_loaded_until_the_op_is_found():
    loaded = loaded_for("llvm.intr.sqrt(%x) : (f32) -> f32")
    assert "pyopt.dialects.llvm.intrinsics" in loaded
    assert "pyopt.dialects.llvm.debug_info" not in loaded


def test_a_package_offers_the_classes_of_its_rare_modules():
    assert llvm.Sqrt.__module__ == "pyopt.dialects.llvm.intrinsics"
    assert linalg.Conv2D.__module__ == "pyopt.dialects.linalg.convolutions"
    with pytest.raises(AttributeError, match="has no attribute 'Sqrtt'"):
        _ = llvm.Sqrtt
