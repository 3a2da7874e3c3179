"""Annotations that mean one thing to Python, and another to mypyc."""

import ast
from pathlib import Path

PACKAGE = Path(__file__).parents[2] / "pyopt"
TRUE_FLOATS = {("ir/attributes.py", "get"), ("ir/floats.py", "encode")}


def compiled_paths():
    paths = set()
    for line in (PACKAGE / "compiled.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            matched = set(PACKAGE.glob(line.lstrip("!")))
            paths = paths - matched if line.startswith("!") else paths | matched
    return paths


def test_no_integer_is_passed_as_a_float():
    """Compiled, a `float` parameter rounds an int to 53 bits. `int | float` keeps it."""
    found = {
        (path.relative_to(PACKAGE).as_posix(), function.name)
        for path in compiled_paths()
        for function in ast.walk(ast.parse(path.read_text()))
        if isinstance(function, ast.FunctionDef)
        for parameter in function.args.args + function.args.kwonlyargs
        if parameter.annotation and ast.unparse(parameter.annotation) in ("float", "float | None")
    }
    assert found == TRUE_FLOATS
