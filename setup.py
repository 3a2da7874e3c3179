"""Builds what pyproject.toml cannot declare: the grammar tables, the core compiled by mypyc, and the
bundle of the other modules.

PYOPT_BUILD=pure skips compiling, and PYOPT_BUILD=compiled makes a missing C compiler an error.
"""

import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py
from setuptools.dist import Distribution
from setuptools.errors import CCompilerError, ExecError, PlatformError

EXTRA_FLAGS = ["-fno-plt"] if sys.platform == "linux" else []


def compiled_modules():
    compiled_paths = runpy.run_path("pyopt/compiled.py")["compiled_paths"]
    return [str(path) for path in compiled_paths(Path("pyopt"))]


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

    options = [
        "--config-file=",
        "--follow-imports=silent",
        "--ignore-missing-imports",
        "--no-implicit-reexport",
    ]
    # One library, as mypyc then sees every class, and calls methods and reads fields directly.
    return mypycify(
        options + compiled_modules(),
        opt_level="2",
        debug_level="0",
        strip_asserts=False,
        group_name="pyopt._native",
        multi_file=True,
    )


class BuildInParts(build_ext):
    """Compiles the library as a few large files side by side. Within one, C can inline."""

    def build_extension(self, extension):
        if len(extension.sources) > 1:
            parts = self.write_parts(extension.sources)
            with ThreadPoolExecutor() as pool:
                objects = pool.map(lambda part: self.compile_part(part, extension), parts)
            extension.extra_objects += objects
            extension.depends += extension.sources
            extension.sources = []
        super().build_extension(extension)

    def write_parts(self, sources):
        """The runtime and the lowest layers, which everything calls, share the first."""
        ordered = sorted(sources, key=layer_number)
        total = sum(map(os.path.getsize, ordered))
        count = min(os.cpu_count() or 1, 4)
        texts, done = [""] * count, 0
        for source in ordered:
            texts[done * count // total] += f'#include "{Path(source).resolve().as_posix()}"\n'
            done += os.path.getsize(source)
        paths = [Path(self.build_temp, f"part{number}.c") for number in range(count)]
        for path, text in zip(paths, texts, strict=True):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return paths

    def compile_part(self, path, extension):
        return self.compiler.compile(
            [str(path)],
            include_dirs=[*extension.include_dirs, "build/pyopt"],  # where the headers go
            extra_postargs=extension.extra_compile_args + EXTRA_FLAGS,
        )[0]


def layer_number(source):
    _, is_module, name = Path(source).stem.partition("__native_pyopt___")
    layers = ["ir", "spec", "parser", "printer", "rewrite", ""]
    return [name.startswith(layer) for layer in layers].index(True) if is_module else -1


class BuildWithTables(build_py):
    def run(self):
        # An earlier build's compiled modules would be imported in place of the new source.
        shutil.rmtree(Path(self.build_lib, "pyopt"), ignore_errors=True)
        super().run()
        if not self.editable_mode:
            command = [sys.executable, "-B", "-m", "pyopt.parser.precompile"]
            subprocess.run(command, cwd=self.build_lib, check=True)
        if self.distribution.ext_modules:
            write_bundle = runpy.run_path("pyopt/cli/bundle.py")["write_bundle"]
            compiled = [str(Path(self.build_lib, path)) for path in compiled_modules()]
            write_bundle(str(Path(self.build_lib, "pyopt")), compiled)


setup(
    ext_modules=extensions(),
    cmdclass={"build_ext": BuildInParts, "build_py": BuildWithTables},
    options={"build_ext": {"parallel": os.cpu_count()}},
)
