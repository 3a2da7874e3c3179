"""Annotations that mean one thing to Python, and another to mypyc."""

import ast
from pathlib import Path

from pyopt.compiled import compiled_paths

PACKAGE = Path(__file__).parents[2] / "pyopt"
TRUE_FLOATS = {
    ("ir/attributes.py", "get"),
    ("ir/floats.py", "encode"),
    ("ir/floats.py", "_encode_normal"),
}


def test_no_integer_is_passed_as_a_float():
    """Compiled, a `float` parameter rounds an int to 53 bits. `int | float` keeps it."""
    found = {
        (path.relative_to(PACKAGE).as_posix(), function.name)
        for path in compiled_paths(PACKAGE)
        for function in ast.walk(ast.parse(path.read_text()))
        if isinstance(function, ast.FunctionDef)
        for parameter in function.args.args + function.args.kwonlyargs
        if parameter.annotation and ast.unparse(parameter.annotation) in ("float", "float | None")
    }
    assert found == TRUE_FLOATS
