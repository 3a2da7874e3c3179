"""The store of compiled grammars. A wheel ships it filled; a checkout fills it on first use."""

from __future__ import annotations

import marshal
import os
from typing import Any, Final

import pyopt

Rule = tuple[str, str, tuple[Any, ...]]

# A token's table has a row for each state, and in it a byte for each character that may come next.
# That is the next state, plus ACCEPTS if the token may end before the character. State 0 leads nowhere.
START: Final = 1
ACCEPTS: Final = 128
BEYOND_ASCII: Final = 128
END_OF_TEXT: Final = 129
COLUMNS: Final = 130

PACKAGE: Final = os.path.dirname(pyopt.__file__)
_FOLDER: Final = os.path.join(PACKAGE, "grammar", "compiled")
_groups: Final[dict[str, dict[str, dict[str, Rule]]]] = {}


def compiled(group: str, text: str) -> dict[str, Rule]:
    """The rules of a grammar. Tables are keyed by their text, so a stale one is never used."""
    path = os.path.join(_FOLDER, group + ".marshal")
    if group not in _groups:
        _groups[group] = _read(path)
    tables = _groups[group]
    if text not in tables:
        from pyopt.grammar.compiler import compile_grammar

        tables[text] = compile_grammar(text)
        _write(path, _read(path) | tables)
    return tables[text]


def _read(path: str) -> dict[str, dict[str, Rule]]:
    try:
        with open(path, "rb") as file:
            tables: dict[str, dict[str, Rule]] = marshal.loads(file.read())
    except FileNotFoundError:
        return {}
    return tables


def _write(path: str, tables: dict[str, dict[str, Rule]]) -> None:
    """Atomically, as other processes may be reading. A read-only installation just goes without."""
    temporary = f"{path}.{os.getpid()}"
    try:
        os.makedirs(_FOLDER, exist_ok=True)
        with open(temporary, "wb") as file:
            file.write(marshal.dumps(tables))
        os.replace(temporary, path)
    except OSError:
        return
