"""What the ops that may run asynchronously share: `%token = gpu.op async [%earlier] ...`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from pyopt.dialects.gpu.types import TOKEN
from pyopt.ir import Operation, Type, Value
from pyopt.spec.constraints import exactly
from pyopt.spec.declaration import declaration_of
from pyopt.spec.fields import Operands
from pyopt.spec.op import Op
from pyopt.spec.syntax import Directive

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser
    from pyopt.printer.printer import Printer
    from pyopt.spec.fields import OptionalResult

ASYNC_TOKEN = exactly(TOKEN, "async token type")
WAITS = "waits{type{async_token}, async_dependencies} "


def parse_waits(p: Parser) -> tuple[Type | None, list[Value]]:
    start = p.position
    is_async = p.accept("async")
    if is_async and not _names_results(p):
        raise p.op_error("needs to be named when marked 'async'", start)
    waited = p.operands_in("[", "]") if p.peek("[") else []
    return TOKEN if is_async else None, waited


def _names_results(p: Parser) -> bool:
    position = p.op_position - 1
    while position > 0 and p.text[position].isspace():
        position -= 1
    return position > 0 and p.text[position] == "="


def format_waits(p: Printer, is_async: bool, waited: Sequence[Value]) -> str:
    return " ".join(["async"] * is_async + [f"[{p.names(waited)}]"] * bool(waited))


def _print_waits(p: Printer, op: Operation, token: Type | None, waited: list[Value]) -> None:
    p.write(format_waits(p, token is not None, waited))


class AsyncOp(Op):
    """Starts after its dependencies. With a token it returns at once; without, when it is done.

    Each subclass declares `async_token`, because that is its last result. Build with
    `async_token=gpu.TOKEN` for the asynchronous form.
    """

    async_dependencies = Operands(ASYNC_TOKEN)
    async_token: ClassVar[OptionalResult]
    waits = Directive(parse_waits, _print_waits)

    def result_names(self) -> Sequence[str]:
        fields = declaration_of(self.info).results
        if len(fields) == 1:
            return ()
        names = []
        for field in fields:
            first, *rest = field.name.split("_")
            count = len(field.values(self))
            names += [first + "".join(map(str.title, rest)), *[""] * count][:count]
        return names
