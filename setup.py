"""Builds what pyproject.toml cannot declare: the grammar tables, and the core compiled by mypyc.

PYOPT_BUILD=pure skips compiling, and PYOPT_BUILD=compiled makes a missing C compiler an error.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from setuptools import setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py
from setuptools.dist import Distribution
from setuptools.errors import CCompilerError, ExecError, PlatformError


def compiled_modules():
    """Those that pyopt/compiled.txt lists."""
    lines = Path("pyopt/compiled.txt").read_text().splitlines()
    paths = set()
    for line in (line for line in lines if line and not line.startswith("#")):
        matched = set(Path("pyopt").glob(line.lstrip("!")))
        paths = paths - matched if line.startswith("!") else paths | matched
    return sorted(str(path) for path in paths if path.name != "__init__.py")


def has_c_compiler():
    from setuptools import Extension

    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text("#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) { return 0; }\n")
        command = build_ext(Distribution({"ext_modules": [Extension("probe", [str(source)])]}))
        command.build_lib = command.build_temp = folder
        command.ensure_finalized()
        try:
            command.run()
        except (CCompilerError, ExecError, PlatformError):
            return False
    return True


def extensions():
    wanted = os.environ.get("PYOPT_BUILD")
    # Editable installs, sdists and metadata all come through here too, and need no compiling.
    if wanted == "pure" or not {"bdist_wheel", "build_ext"} & set(sys.argv):
        return []
    if wanted != "compiled" and not has_c_compiler():
        print("pyopt: no C compiler works here, so this build is pure Python", file=sys.stderr)
        return []
    from mypyc.build import mypycify

    modules = compiled_modules()
    core = [m for m in modules if Path(m).parts[1] not in ("analysis", "transforms", "passes")]
    options = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
    return mypycify(
        options + modules,
        opt_level=os.environ.get("PYOPT_OPT_LEVEL", "2"),
        debug_level="0",
        strip_asserts=False,
        # Two libraries build side by side, and a run without passes loads only the first.
        separate=[(core, "pyopt._core"), ([m for m in modules if m not in core], "pyopt._passes")],
    )


class BuildWithTables(build_py):
    def run(self):
        super().run()
        if not self.editable_mode:
            command = [sys.executable, "-B", "-m", "pyopt.parser.precompile"]
            subprocess.run(command, cwd=self.build_lib, check=True)


setup(
    ext_modules=extensions(),
    cmdclass={"build_py": BuildWithTables},
    options={"build_ext": {"parallel": os.cpu_count()}},
)
