"""Compiles GPU modules for tests."""

from pathlib import Path

from pyopt.dialects import gpu
from pyopt.ir import Source
from pyopt.ir.attribute import to_bytes
from pyopt.parser.file import parse_source
from pyopt.passes.manager import run_passes

KERNELS = Path(__file__).parent.parent / "gpu" / "kernels"


def compile_with(text, passes):
    """The bytes of the first object, after `passes`."""
    module = parse_source(Source("<test>", text))
    run_passes(module, passes)
    return to_bytes(module.find_all(gpu.Binary)[0].objects[0].data)


def compile_for(text, dialect, target, binary="format=isa", lowering=""):
    """`target`, `binary` and `lowering` are the options of three passes."""
    return compile_with(
        text,
        f"convert-scf-to-cf,convert-nvvm-to-llvm,convert-gpu-to-{dialect}{{{lowering}}},"
        f"convert-math-to-llvm,reconcile-unrealized-casts,{dialect}-attach-target{{{target}}},"
        f"gpu-module-to-binary{{{binary}}}",
    )
