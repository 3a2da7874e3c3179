"""What memref.prefetch and affine.prefetch share."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyopt.ir import Operation
from pyopt.spec.fields import Prop
from pyopt.spec.kinds import BOOL_ATTR, I32_ATTR
from pyopt.spec.op import Op
from pyopt.spec.syntax import Directive

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser
    from pyopt.printer.printer import Printer


def _either_word(if_true: str, if_false: str, complaint: str) -> Directive:
    """A bool that is written as one of two keywords."""

    def parse(p: Parser) -> tuple[bool]:
        word = p.keyword()
        if word not in (if_true, if_false):
            raise p.op_error(complaint, p.op_position)
        return (word == if_true,)

    def print(p: Printer, op: Operation, value: bool) -> None:
        p.write(if_true if value else if_false)

    return Directive(parse, print)


class Prefetching(Op):
    is_write = Prop(BOOL_ATTR, "isWrite")
    locality_hint = Prop(
        I32_ATTR.where(lambda n: 0 <= n <= 3, "whose minimum value is 0 whose maximum value is 3"),
        "localityHint",
    )
    is_data_cache = Prop(BOOL_ATTR, "isDataCache")
    access = _either_word("write", "read", "rw specifier has to be 'read' or 'write'")
    cache = _either_word("data", "instr", "cache type has to be 'data' or 'instr'")
