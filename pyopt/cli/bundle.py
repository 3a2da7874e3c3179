"""The bytecode of a whole package in one file, from which the commands of a compiled build import.

A job imports up to 300 modules, and looking for their files took an eighth of a small one's time.
The file holds the size of its index, the index, and then each module's code.
setup.py runs this file, so it imports nothing of pyopt.
"""

from __future__ import annotations

import marshal
import mmap
import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, ModuleSpec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

_FILE_NAME = f"modules.{sys.implementation.cache_tag}.marshal"
_HEADER = 4


def write_bundle(package: str, compiled: list[str]) -> None:
    """`compiled` are the files in the folder `package` that become extension modules."""
    from pathlib import Path

    index: dict[str, tuple[str, int, int]] = {}
    codes = bytearray()
    for path in sorted(Path(package).rglob("*.py")):
        file = path.relative_to(Path(package).parent).as_posix()
        start = len(codes)
        if str(path) not in compiled:
            code = compile(path.read_bytes(), file, "exec", dont_inherit=True, optimize=0)
            codes += marshal.dumps(code)
        stem = file.removesuffix(".py")
        index[stem.removesuffix("/__init__").replace("/", ".")] = stem, start, len(codes)
    listing = marshal.dumps(index)
    Path(package, _FILE_NAME).write_bytes(len(listing).to_bytes(_HEADER) + listing + codes)


def use_bundle(package: str) -> None:
    """A checkout and a pure build have none."""
    path = os.path.join(package, _FILE_NAME)
    if os.path.exists(path):
        sys.meta_path.insert(0, _Importer(path, os.path.dirname(package)))


class _Importer:
    def __init__(self, path: str, root: str) -> None:
        with open(path, "rb") as file:
            data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        end = _HEADER + int.from_bytes(data[:_HEADER])
        self.index: dict[str, tuple[str, int, int]] = marshal.loads(data[_HEADER:end])
        self.codes = data[end:]
        self.root = root

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name not in self.index:
            return None
        stem, start, end = self.index[name]
        place = self.root + os.sep + stem.replace("/", os.sep)
        if start == end:
            place += EXTENSION_SUFFIXES[0]
            return ModuleSpec(name, ExtensionFileLoader(name, place), origin=place)
        spec = ModuleSpec(name, self, origin=place + ".py")  # type: ignore[arg-type]
        if stem.endswith("/__init__"):
            spec.submodule_search_locations = [os.path.dirname(place)]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        """The usual kind."""

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        module.__file__ = module.__spec__.origin
        _, start, end = self.index[module.__name__]
        exec(marshal.loads(self.codes[start:end]), vars(module))
