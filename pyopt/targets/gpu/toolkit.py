"""Finding and running the programs and libraries of a vendor's toolkit."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from pyopt.ir import Diagnostic, Operation, emit
from pyopt.ir.attribute import from_bytes

if TYPE_CHECKING:  # many kernels need no toolkit, so what finds and runs one loads late
    from pathlib import Path


class Layout(NamedTuple):
    variables: Sequence[str]
    programs: Sequence[str]
    """The directories under a root that hold programs."""
    landmark: str
    """A program that shows where a toolkit on PATH is."""
    packages: Sequence[str]
    """Roots within Python's packages."""
    usual: Sequence[str]


CUDA = Layout(
    ["CUDA_ROOT", "CUDA_HOME", "CUDA_PATH"],
    ["bin"],
    "ptxas",
    ["nvidia/cu13", "nvidia/cuda_nvcc"],
    ["/usr/local/cuda", "/usr/lib/cuda"],
)
ROCM = Layout(
    ["ROCM_PATH", "ROCM_ROOT", "ROCM_HOME"], ["llvm/bin", "bin"], "hipcc", [], ["/opt/rocm"]
)


class Toolkit:
    """Looks in `chosen`, the layout's variables, PATH, Python's packages and the usual places."""

    def __init__(self, layout: Layout, chosen: str) -> None:
        self.layout = layout
        named = [chosen, *[os.environ.get(name, "") for name in layout.variables]]
        self.named = [root for root in named if root]
        packaged = [
            os.path.join(base, root) for base in sys.path if base for root in layout.packages
        ]
        self.guessed = [*packaged, *layout.usual]

    def file(self, relative: str) -> str | None:
        from pathlib import Path
        from shutil import which

        landmark = which(self.layout.landmark)
        on_path = [str(Path(landmark).resolve().parent.parent)] if landmark else []
        paths = [Path(root, relative) for root in (*self.named, *on_path, *self.guessed)]
        return next((str(path) for path in paths if path.is_file()), None)

    def program(self, *names: str) -> str | None:
        from shutil import which

        first, last = [
            [os.path.join(root, sub) for root in roots for sub in self.layout.programs]
            for roots in (self.named, self.guessed)
        ]
        search = os.pathsep.join([*first, *os.get_exec_path(), *last])
        return next(filter(None, [which(name, path=search) for name in names]), None)

    def advice(self) -> str:
        return f"name its toolkit with the `toolkit` option or {self.layout.variables[0]}"

    def run(
        self, module: Operation, names: Sequence[str], arguments: Sequence[str], output: Path
    ) -> None:
        """Run the first program of `names` that exists. What it prints is reported at `module`."""
        import subprocess

        program = self.program(*names)
        if program is None:
            error = module.plain_error(f"cannot find the program '{names[0]}'")
            raise error.hint(f"put it on PATH, or {self.advice()}; format=isa needs no program")
        try:
            done = subprocess.run(
                [program, *arguments], input=b"", capture_output=True, check=False
            )
        except (OSError, ValueError) as error:
            raise module.plain_error(f"cannot run '{program}': {error}") from None
        said = from_bytes(done.stdout + done.stderr).strip()
        if done.returncode:
            raise module.plain_error(f"{names[0]} failed with status {done.returncode}:\n{said}")
        if not output.is_file():
            raise module.plain_error(f"{names[0]} wrote no output:\n{said}")
        if said:
            emit(Diagnostic("remark", module.loc, said))
