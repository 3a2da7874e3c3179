"""Writes docs/passes.md and docs/ops.md from the declarations. With --check, only compares."""

import re
import sys
from collections.abc import Iterator
from inspect import cleandoc
from pathlib import Path

from pyopt.cli.help import passes_by_dialect
from pyopt.ir.core import OpInfo
from pyopt.passes.registry import PassInfo, find_pass
from pyopt.spec.declaration import declaration_of
from pyopt.spec.fields import MANY, OPTIONAL, RESULT
from pyopt.spec.registry import OPS, SYMBOLS, dialect_modules, load_whole_dialect

NOTICE = "`python docs/generate.py` writes this page from the declarations."
ROLES = ("operand", "result", "region", "successor")
ARITIES = {OPTIONAL: "optional ", MANY: "variadic "}


def prose(text: str) -> str:
    """Outside code spans, `<f32>` would be taken for HTML, and `*` for emphasis."""
    return re.sub(r"(`[^`]*`)|([<*])", lambda match: match[1] or "\\" + match[2], text)


def row(*cells: str) -> str:
    return "| " + " | ".join(" ".join(prose(c).split()).replace("|", "\\|") for c in cells) + " |"


def pass_section(info: PassInfo) -> Iterator[str]:
    anchor = (
        "any function" if info.any_function else f"`{info.anchor}`" if info.anchor else "any op"
    )
    kind = "It is a pipeline of other passes." if info.is_pipeline else f"It runs on {anchor}."
    yield f"### {info.name}\n\n{prose(info.summary)} {kind}\n"
    for paragraph in filter(None, info.details.split("\n\n")):
        yield (paragraph if paragraph.startswith("    ") else prose(paragraph)) + "\n"
    if info.options:
        yield "| option | value | default | meaning |\n| --- | --- | --- | --- |"
        for option in info.options:
            default = (
                "" if option.default in (None, (), "") else f"`{option.format(option.default)}`"
            )
            names = ", ".join(f"`{name}`" for name in option.names)
            yield row(names, option.describe_type(), default, option.help)
        yield ""


def passes_page() -> Iterator[str]:
    yield f"# Passes\n\n`pyopt --PASS --help` shows the same for one pass.\n{NOTICE}\n"
    groups = {title: names for title, names in passes_by_dialect().items() if title != "plugins"}
    yield "| for | passes |\n| --- | --- |"
    for title, names in groups.items():
        yield row(title, ", ".join(f"[{name}](#{name})" for name in names))
    for title, names in groups.items():
        yield f"\n## For {title}\n"
        for name in names:
            yield from pass_section(find_pass(name))


def summary(cls: type) -> str:
    """The first paragraph of its docstring, or of the nearest base's."""
    text = next((base.__doc__ for base in cls.__mro__ if base.__doc__), "")
    return cleandoc(text).partition("\n\n")[0]


def op_row(info: OpInfo) -> str:
    declared = declaration_of(info)
    fields = []
    for name, field in declared.fields.items():
        types = f" ({field.constraint.description})" if field.group <= RESULT else ""
        fields.append(f"{ARITIES.get(field.arity, '')}{ROLES[field.group]} `{name}`{types}")
    for name, prop in declared.props.items():
        fields.append(f"{'' if prop.required else 'optional '}property `{name}`")
    syntax = "hand-written" if declared.print else "generic only"
    if declared.syntax is not None and not declared.print:
        syntax = f"`{declared.syntax}`" if declared.syntax else "the name alone"
    return row(f"`{info.name}`", summary(info.cls), "; ".join(fields), syntax)


def ops_page() -> Iterator[str]:
    dialects = {name: load_whole_dialect(name) for name in sorted(dialect_modules())}
    yield f"# Dialects and ops\n\n{NOTICE}"
    yield "Fields have their Python names. [Declaring ops](declaring.md#syntax) explains the syntax.\n"
    yield ", ".join(f"[{name}](#{name})" for name in dialects)
    for name, module in dialects.items():
        yield f"\n## {name}\n\n{prose(cleandoc(module.__doc__ or ''))}"
        symbols = sorted(text for text, cls in SYMBOLS.items() if cls.dialect_name == name)
        if symbols:
            yield "\nTypes and attributes: " + ", ".join(f"`{text}`" for text in symbols) + "."
        ops = [OPS[op] for op in sorted(OPS) if OPS[op].dialect == name]
        if ops:
            yield "\n| op | summary | fields | syntax |\n| --- | --- | --- | --- |"
            yield from map(op_row, ops)


def main(arguments: list[str]) -> str | None:
    if arguments not in ([], ["--check"]):
        return "usage: python docs/generate.py [--check]"
    stale = []
    for name, lines in ("passes.md", passes_page()), ("ops.md", ops_page()):
        path = Path(__file__).with_name(name)
        text = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).rstrip() + "\n"
        if not arguments:
            path.write_text(text, encoding="utf-8")
        elif not path.exists() or path.read_text(encoding="utf-8") != text:
            stale.append(f"docs/{name}")
    return f"out of date: {', '.join(stale)}; run python docs/generate.py" if stale else None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
