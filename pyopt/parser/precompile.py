"""Compiles every grammar and every op's syntax into the store of tables. The build runs this."""

from pyopt.parser import attribute_parser, pipeline  # noqa: F401 - importing compiles them
from pyopt.spec.declaration import declaration_of
from pyopt.spec.registry import OPS, dialect_modules, load_whole_dialect
from pyopt.spec.syntax import program_of


def compile_all() -> None:
    for dialect in list(dialect_modules()):
        load_whole_dialect(dialect)
    for info in OPS.values():
        declared = declaration_of(info)
        if declared.syntax is not None:
            program_of(declared)


if __name__ == "__main__":
    compile_all()
