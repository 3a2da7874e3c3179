"""The custom forms of map, reduce, transpose and broadcast, as functions that can be compiled."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from pyopt.dialects.linalg.payload import scalar_type
from pyopt.dialects.linalg.syntax import implied_body, parse_ins_outs, write_ins_outs
from pyopt.ir.core import Block, Operation, OpInfo, Region, Value
from pyopt.ir.shaped import TensorType
from pyopt.spec.builder import Builder
from pyopt.spec.kinds import I64_ARRAY
from pyopt.spec.registry import find_op, op_named

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer

_LISTS: Final = {
    "linalg.broadcast": "dimensions",
    "linalg.reduce": "dimensions",
    "linalg.transpose": "permutation",
}
"""The property that follows the operands, as in `dimensions = [1]`."""


def _parse_operands(p: Parser, state: OpState) -> None:
    inputs = parse_ins_outs(p, state)
    outs = state.operands[inputs:]
    state.result_types = [value.type for value in outs if isinstance(value.type, TensorType)]
    name = _LISTS.get(state.declared.info.name)
    if name is not None:
        p.expect(name)
        p.expect("=")
        state.set_attr(name, I64_ARRAY.parse(p))
    state.add_attrs(p.attr_dict())


def print_operands(op: Operation, p: Printer) -> None:
    write_ins_outs(p, op)
    name = _LISTS.get(op.info.name, "")
    if name:
        p.write(f" {name} = {I64_ARRAY.format(p, op.attrs[name])} ")
    p.write(p.attr_dict(op.attrs, [name]))


def parse_rearrangement(p: Parser, state: OpState) -> None:
    _parse_operands(p, state)
    is_whole = len(state.operands) == 2  # if not, the verifier says so
    info = state.declared.info
    state.add_region(implied_body(info, state.operands, state.attrs) if is_whole else Region())


def _short_operands(info: OpInfo, args: list[Value]) -> list[Value]:
    """What the op of a short body takes."""
    return [args[-1], *args[:-1]] if info.name == "linalg.reduce" else args[:-1]


def parse_with_payload(p: Parser, state: OpState) -> None:
    """The body is written out, or is one op that is given by name: `{ arith.addf }`."""
    if not p.accept("{"):
        _parse_operands(p, state)
        state.add_region(p.region(p.delimited("(", lambda: p.argument(None, True), ")")))
        return
    start = p.position
    name = p.optional_keyword()
    if not name:
        raise p.error("expected bare identifier or keyword")
    info = find_op(name)
    if info is None:
        raise p.error(f"custom op '{name}' is unknown", start)
    attrs = p.attr_dict()
    p.expect("}")
    _parse_operands(p, state)
    state.add_region(Region())
    if state.operands:
        b = Builder()
        b.origin, b.offset = p.source, state.position
        args = b.new_block(state.regions[0], [scalar_type(v.type) for v in state.operands]).args
        scalar = b.generic(info, _short_operands(state.declared.info, args), [args[-1].type], attrs)
        b.generic(op_named("linalg.yield"), scalar.results, [], {})


def _short_body(info: OpInfo, body: Block) -> Operation | None:
    ops = body.ops
    if len(ops) != 2 or not ops[0].operands or ops[0].regions:
        return None
    scalar, yielded = ops[0], ops[1].operands
    takes_args = scalar.operands == _short_operands(info, body.args)
    return scalar if takes_args and len(yielded) == 1 and yielded == scalar.results else None


def print_with_payload(op: Operation, p: Printer) -> None:
    body = op.regions[0].blocks[0]
    scalar = _short_body(op.info, body)
    if scalar is not None:
        plain = [k for k, attr in scalar.attrs.items() if str(attr) == "#arith.fastmath<none>"]
        p.write(f" {{ {scalar.info.name}{p.attr_dict(scalar.attrs, plain)} }}")
        print_operands(op, p)
        return
    print_operands(op, p)
    p.indent += 1
    p.newline()
    p.write(f"({', '.join([p.argument(arg) for arg in body.args])}) ")
    p.region(op.regions[0], False)
    p.indent -= 1
