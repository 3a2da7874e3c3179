"""The hooks of scf.forall, apart from its class so that they can be compiled."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from pyopt.dialects.scf.hooks import format_assignments, give_types
from pyopt.ir.core import Block, Operation, Region, Value
from pyopt.ir.shaped import DYNAMIC
from pyopt.ir.traits import TERMINATOR
from pyopt.ir.types import index
from pyopt.spec.builder import Builder
from pyopt.spec.declaration import declaration_of
from pyopt.spec.kinds import I64_ARRAY
from pyopt.spec.mixed import (
    Mixed,
    constant_int,
    format_mixed,
    merge_mixed,
    parse_mixed_item,
    split_mixed,
)
from pyopt.spec.registry import op_named

if TYPE_CHECKING:
    from pyopt.parser.parser import Argument, OpState, Parser
    from pyopt.printer.printer import Printer

LOWER: Final = 0
UPPER: Final = 1
STEP: Final = 2
_OUTPUTS: Final = 3
_STATIC: Final = ["staticLowerBound", "staticUpperBound", "staticStep"]
_HIDDEN: Final = frozenset(["operandSegmentSizes", *_STATIC])


def _operands(op: Operation, group: int) -> list[Value]:
    return declaration_of(op.info).operands[group].values(op)


def bounds(op: Operation, which: int) -> list[Mixed]:
    return merge_mixed(I64_ARRAY.unwrap(op.attrs[_STATIC[which]]), _operands(op, which))


def rank_of(op: Operation) -> int:
    return len(I64_ARRAY.unwrap(op.attrs[_STATIC[LOWER]]))


def is_normalized(op: Operation) -> bool:
    from_zero = all(constant_int(lower) == 0 for lower in bounds(op, LOWER))
    return from_zero and all(constant_int(step) == 1 for step in bounds(op, STEP))


def parse_variables(p: Parser) -> list[Argument]:
    return p.delimited("(", lambda: p.argument(index), ")", "in argument list")


def _parse_bounds(p: Parser, word: str) -> list[Mixed]:
    p.expect(word)
    return p.delimited("(", lambda: parse_mixed_item(p), ")")


def parse_forall(p: Parser, state: OpState) -> None:
    """`(%i) = (0) to (%n) step (2) shared_outs(%o = %t) -> (tensor<8xf32>) { ... }`"""
    variables = parse_variables(p)
    lists: list[list[Mixed]]
    if p.peek("in"):
        lists = [[0] * len(variables), _parse_bounds(p, "in"), [1] * len(variables)]
    else:
        lists = [_parse_bounds(p, "="), _parse_bounds(p, "to"), _parse_bounds(p, "step")]
    sizes: list[int] = []
    for which, items in enumerate(lists):
        dynamic, static = split_mixed(items)
        state.operands += p.resolve_all(dynamic, index)
        state.set_attr(_STATIC[which], I64_ARRAY.wrap(static))
        sizes.append(len(dynamic))
    shared: list[Argument] = []
    if p.accept("shared_outs"):
        shared, outputs = p.assignments()
        state.result_types = p.optional_arrow_types()
        state.operands += p.resolve_all(outputs, state.result_types)
        give_types(shared, state.result_types)
    state.set_segments([*sizes, len(shared)])
    region = p.region(variables + shared)
    last = region.blocks[-1].last_op if region.blocks else None
    if last is None or not last.info.traits & TERMINATOR:
        b = Builder()
        b.origin, b.offset = p.source, state.position
        b.at_end(region.blocks[-1] if region.blocks else region.insert(Block()))
        b.op(op_named("scf.forall.in_parallel").cls, region_=Region.of(Block()))
    state.add_region(region)
    state.add_attrs(p.attr_dict())


def print_forall(op: Operation, p: Printer) -> None:
    args, rank = op.regions[0].blocks[0].args, rank_of(op)
    p.write(f" ({p.names(args[:rank])})")
    upper = format_mixed(p, bounds(op, UPPER))
    if is_normalized(op):
        p.write(f" in ({upper})")
    else:
        lower, steps = format_mixed(p, bounds(op, LOWER)), format_mixed(p, bounds(op, STEP))
        p.write(f" = ({lower}) to ({upper}) step ({steps})")
    if op.results:
        p.write(f" shared_outs{format_assignments(p, args[rank:], _operands(op, _OUTPUTS))}")
        p.write(f" -> ({p.types_of(op.results)})")
    p.write(" ")
    p.region(op.regions[0], False, len(op.results) > 0)
    p.write(p.attr_dict(op.attrs, _HIDDEN))


def verify_arguments(op: Operation) -> None:
    rank, outputs, args = rank_of(op), _operands(op, _OUTPUTS), op.regions[0].blocks[0].args
    if len(op.results) != len(outputs):
        raise op.error(f"produces {len(op.results)} results, but has only {len(outputs)} outputs")
    if len(args) != rank + len(outputs):
        raise op.error(f"region expects {rank} arguments")
    for arg in args[:rank]:
        if arg.type is not index:
            raise op.error(f"expects {arg.index}-th block argument to be an index")
    for number, output in enumerate(outputs):
        if args[rank + number].type is not output.type:
            which = f"{number}-th output and corresponding block argument"
            raise op.error(f"type mismatch between {which}")


def verify_bounds(op: Operation) -> None:
    rank = rank_of(op)
    for which, noun in enumerate(["lower bound", "upper bound", "step"]):
        static = I64_ARRAY.unwrap(op.attrs[_STATIC[which]])
        if len(static) != rank:
            raise op.plain_error(f"expected {rank} {noun} values, got {len(static)}")
        if static.count(DYNAMIC) != len(_operands(op, which)):
            raise op.plain_error(f"expected {static.count(DYNAMIC)} dynamic {noun} values")


def verify_in_parallel(op: Operation) -> None:
    loop = op.parent
    assert loop is not None
    shared = loop.regions[0].blocks[0].args[rank_of(loop) :]
    for inner in op.regions[0].blocks[0].ops:
        if inner.info.name != "tensor.parallel_insert_slice":
            raise op.error("expected only ParallelCombiningOpInterface ops")
        if len(inner.operands) > 1 and inner.operands[1] not in shared:
            raise inner.error("may only insert into an output block argument")
