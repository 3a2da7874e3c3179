"""Loads users' dialects and passes. Importing a plugin's module is all that it takes to register it."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder, SourceFileLoader
from types import ModuleType

DIALECTS = "pyopt.dialects"
PASSES = "pyopt.passes"
"""The groups of entry points. An entry's name is a dialect's or a pass's, and its value a module."""

_loaded: list[ModuleType] = []


class PluginError(Exception):
    """A plugin cannot be loaded."""


@cache
def installed(group: str) -> dict[str, str]:
    """The module of each name. This is slow, so ask only about a name that pyopt does not know."""
    if not _may_have_entries(group):
        return {}
    from importlib.metadata import entry_points

    return {entry.name: entry.module for entry in entry_points(group=group)}


def _may_have_entries(group: str) -> bool:
    """Importing `importlib.metadata` would add half to a small job with an unregistered op."""
    finders = [finder for finder in sys.meta_path if hasattr(finder, "find_distributions")]
    if finders != [PathFinder] or any(map(os.path.isfile, sys.path)):  # only it can look there
        return True
    for folder in sys.path:
        with suppress(OSError):
            for record in [n for n in os.listdir(folder or ".") if n.lower().endswith("-info")]:
                path = os.path.join(folder, record, "entry_points.txt")
                with suppress(OSError), open(path, "rb") as file:
                    if group.encode() in file.read():
                        return True
    return False


def load_installed(group: str, name: str) -> ModuleType | None:
    module = installed(group).get(name)
    return None if module is None else load_plugin(module, may_be_path=False)


def load_plugin(target: str, may_be_path: bool = True) -> ModuleType:
    """`target` is a .py file, a package's folder, or the name of an importable module."""
    is_path = may_be_path and (os.path.exists(target) or os.sep in target or target.endswith(".py"))
    if may_be_path and target.endswith((".so", ".dylib", ".dll")):
        raise PluginError(f"cannot load plugin '{target}': pyopt's plugins are Python files")
    try:
        module = _import_path(os.path.abspath(target)) if is_path else import_module(target)
    except Exception as error:
        place = _last_place(error, lambda file: not _is_machinery(file))
        problem = f"{place and place + ': '}{type(error).__name__}: {error}"
        raise PluginError(f"cannot load plugin '{target}': {problem}") from error
    _loaded.append(module)
    return module


def _import_path(path: str) -> ModuleType:
    """Under its own name if that is free, so that plugins in one folder can import each other."""
    from importlib.util import find_spec, module_from_spec, spec_from_loader

    folder, name = os.path.split(path.removesuffix(".py"))
    file = os.path.join(path, "__init__.py") if os.path.isdir(path) else path
    for module in _loaded:
        if module.__file__ == file:
            return module
    if folder not in sys.path:
        sys.path.append(folder)
    found = find_spec(name) if name.isidentifier() and name != "__main__" else None
    if found is not None and found.origin == file:
        return import_module(name)
    name = f"_pyopt_plugin_{len(_loaded)}"
    loader = SourceFileLoader(name, file)
    spec = spec_from_loader(name, loader)
    assert spec is not None
    if file != path:
        spec.submodule_search_locations = [path]
    module = sys.modules[name] = module_from_spec(spec)
    loader.exec_module(module)
    return module


def place_in_plugin(error: BaseException) -> str:
    """`file:line` of the last plugin code that `error` came through, or ""."""
    roots = tuple(str(module.__file__).removesuffix("__init__.py") for module in _loaded)
    return _last_place(error, lambda file: file.startswith(roots))


def _is_machinery(file: str) -> bool:
    ours = os.path.dirname(os.path.dirname(__file__)) + os.sep
    return file.startswith((ours, "<", "pyopt/")) or "importlib" in file.split(os.sep)


def _last_place(error: BaseException, wanted: Callable[[str], bool]) -> str:
    from traceback import extract_tb

    frames = [frame for frame in extract_tb(error.__traceback__) if wanted(frame.filename)]
    return f"{frames[-1].filename}:{frames[-1].lineno}" if frames else ""
