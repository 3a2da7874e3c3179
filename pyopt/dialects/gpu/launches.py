"""Starting a grid of blocks of threads, on an inline region or on a kernel function."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyopt.dialects import builtin
from pyopt.dialects.gpu.attributions import (
    WORKGROUP_COUNT,
    Attributing,
    format_attributions,
    parse_attributions,
)
from pyopt.dialects.gpu.streams import ASYNC_TOKEN, WAITS, AsyncOp, format_waits, parse_waits
from pyopt.dialects.gpu.types import TOKEN
from pyopt.ir import Operation, Type, Value, format_symbol, i32, index, traits
from pyopt.spec.constraints import I32, I64, INDEX, same_type
from pyopt.spec.fields import (
    Body,
    Operand,
    Operands,
    OptionalOperand,
    OptionalProp,
    OptionalResult,
    Prop,
)
from pyopt.spec.kinds import FLAT_SYMBOL_REF, SYMBOL_REF
from pyopt.spec.op import Op
from pyopt.spec.syntax import Directive

if TYPE_CHECKING:
    from pyopt.parser.parser import Argument, OpState, Parser
    from pyopt.printer.printer import Printer

CONTAINER = "gpu.container_module"
_SIZE = INDEX | I32 | I64
_SHOWN_IN_LAUNCH = ("operandSegmentSizes", WORKGROUP_COUNT, "module", "function")


class Launching(AsyncOp):
    grid_size_x = Operand(INDEX)
    grid_size_y = Operand(INDEX)
    grid_size_z = Operand(INDEX)
    block_size_x = Operand(INDEX)
    block_size_y = Operand(INDEX)
    block_size_z = Operand(INDEX)
    cluster_size_x = OptionalOperand(INDEX)
    cluster_size_y = OptionalOperand(INDEX)
    cluster_size_z = OptionalOperand(INDEX)
    dynamic_shared_memory_size = OptionalOperand(I32)
    async_token = OptionalResult(ASYNC_TOKEN)

    @property
    def grid_sizes(self) -> list[Value]:
        return [self.grid_size_x, self.grid_size_y, self.grid_size_z]

    @property
    def block_sizes(self) -> list[Value]:
        return [self.block_size_x, self.block_size_y, self.block_size_z]

    @property
    def cluster_sizes(self) -> list[Value]:
        """Three, or none."""
        sizes = self.cluster_size_x, self.cluster_size_y, self.cluster_size_z
        return [size for size in sizes if size is not None]

    def verify_types(self) -> None:
        if len(self.cluster_sizes) not in (0, 3):
            raise self.error("cluster size must be all present")


class Launch(
    Launching,
    Attributing,
    name="gpu.launch",
    traits=traits.AFFINE_SCOPE | traits.ALLOCATION_SCOPE | traits.RECURSIVE_EFFECTS,
):
    """Runs its region in every thread.

    The region's arguments come in threes: block ids, thread ids, grid sizes and block sizes, then,
    with clusters, cluster ids and cluster sizes. The attributions follow.
    """

    module = OptionalProp(FLAT_SYMBOL_REF)
    function = OptionalProp(FLAT_SYMBOL_REF)
    body = Body()

    @property
    def first_attribution(self) -> int:
        return 12 if self.cluster_size_x is None else 18

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        token, waited = parse_waits(p)
        state.result_types = [] if token is None else [token]
        clusters = _parse_level(p, "clusters") if p.peek("clusters") else ([], [], [])
        blocks, threads = _parse_level(p, "blocks"), _parse_level(p, "threads")
        memory = [p.resolve(p.operand(), i32)] if p.accept("dynamic_shared_memory_size") else []
        state.operands = (
            p.resolve_all(waited, TOKEN) + blocks[2] + threads[2] + clusters[2] + memory
        )
        state.set_segments([len(waited), *[1] * 6, *[len(clusters[2]) // 3] * 3, len(memory)])
        for name in "module", "function":
            if p.accept(name):
                p.expect("(")
                state.set_attr(name, FLAT_SYMBOL_REF.parse(p))
                p.expect(")")
        arguments = blocks[0] + threads[0] + blocks[1] + threads[1] + clusters[0] + clusters[1]
        state.add_region(p.region(arguments + parse_attributions(p, state, False)))
        state.add_attrs(p.attr_dict())

    def print(self, p: Printer) -> None:
        args = self.body.args
        waits = format_waits(p, bool(self.results), self.async_dependencies)
        p.write(waits and " " + waits)
        if self.cluster_sizes:
            p.write(_format_level(p, "clusters", args[12:15], args[15:18], self.cluster_sizes))
        p.write(_format_level(p, "blocks", args[:3], args[6:9], self.grid_sizes))
        p.write(_format_level(p, "threads", args[3:6], args[9:12], self.block_sizes))
        if self.dynamic_shared_memory_size is not None:
            p.write(f" dynamic_shared_memory_size {p.name(self.dynamic_shared_memory_size)}")
        for keyword, name in ("module", self.module), ("function", self.function):
            p.write("" if name is None else f" {keyword}({format_symbol(name)})")
        p.write(format_attributions(p, "workgroup", self.workgroup_attributions))
        p.write(format_attributions(p, "private", self.private_attributions) + " ")
        p.region(self.body, entry_args=False)
        p.write(p.attr_dict(self.attrs, _SHOWN_IN_LAUNCH))

    def verify_regions(self) -> None:
        if len(self.body.args) < self.first_attribution + self.workgroup_count:
            raise self.error("unexpected number of region arguments")
        self.verify_attributions()
        for block in self.body.blocks:
            last = block.terminator
            if not last.successors and not isinstance(last, Terminator):
                error = last.plain_error(
                    "expected 'gpu.terminator' or a terminator with successors"
                )
                raise error.note(self.loc, "in 'gpu.launch' body region")


def _parse_level(p: Parser, keyword: str) -> tuple[list[Argument], list[Argument], list[Value]]:
    """`blocks(%x, %y, %z) in (%nx = %a, %ny = %b, %nz = %c)`: the ids, the sizes and the operands."""
    p.expect(keyword)
    start = p.position
    ids = p.delimited("(", lambda: p.argument(index), ")", "in operand list")
    p.expect("in")
    sizes, operands = p.assignments()
    if len(ids) != 3 or len(sizes) != 3:
        raise p.op_error(f"{keyword} expects 3 arguments", start)
    for size in sizes:
        size.type = index
    return ids, sizes, p.resolve_all(operands, index)


def _format_level(
    p: Printer, keyword: str, ids: list[Value], sizes: list[Value], operands: list[Value]
) -> str:
    pairs = [
        f"{p.name(size)} = {p.name(given)}" for size, given in zip(sizes, operands, strict=True)
    ]
    return f" {keyword}({p.names(ids)}) in ({', '.join(pairs)})"


class Terminator(Op, name="gpu.terminator", traits=traits.PURE | traits.TERMINATOR):
    """Ends a thread of a gpu.launch."""

    parents = ("gpu.launch",)
    syntax = "attr_dict"


def _parse_size_type(p: Parser, cluster: Value | None) -> tuple[Type | None, ...]:
    type = p.type() if p.accept(":") else index
    return (type, *[None if cluster is None else type] * 3)


def _print_size_type(p: Printer, op: Operation, type: Type, *_: Any) -> None:
    p.write("" if type is index else f": {p.text(type)}")


def _parse_arguments(p: Parser) -> tuple[list[Value], list[Type]]:
    if not p.accept("args"):
        return [], []
    pairs = p.delimited("(", lambda: (p.operand(), p.colon_type()), ")", "in argument list")
    return [value for value, _ in pairs], [type for _, type in pairs]


def _print_arguments(p: Printer, op: Operation, values: list[Value], types: list[Type]) -> None:
    if values:
        p.write(f"args({', '.join([f'{p.name(v)} : {p.text(v.type)}' for v in values])})")


class LaunchFunc(Launching, name="gpu.launch_func"):
    """Runs a kernel function in every thread."""

    kernel = Prop(SYMBOL_REF)
    grid_size_x = Operand(_SIZE)
    grid_size_y = Operand(_SIZE)
    grid_size_z = Operand(_SIZE)
    block_size_x = Operand(_SIZE)
    block_size_y = Operand(_SIZE)
    block_size_z = Operand(_SIZE)
    cluster_size_x = OptionalOperand(_SIZE)
    cluster_size_y = OptionalOperand(_SIZE)
    cluster_size_z = OptionalOperand(_SIZE)
    kernel_operands = Operands()
    async_object = OptionalOperand()
    type_rules = (
        same_type(
            *[f"{level}_size_{axis}" for level in ("grid", "block") for axis in "xyz"],
            description="all of {gridSizeX, gridSizeY, gridSizeZ, blockSizeX, blockSizeY,"
            " blockSizeZ} have same type",
        ),
    )
    size_type = Directive(_parse_size_type, _print_size_type)
    arguments = Directive(_parse_arguments, _print_arguments)
    syntax = (
        WAITS
        + """["<" async_object ":" type{async_object} ">"] kernel
        ["clusters" "in" space "(" cluster_size_x "," cluster_size_y "," cluster_size_z ")"]
        "blocks" "in" space "(" grid_size_x "," grid_size_y "," grid_size_z ")"
        "threads" "in" space "(" block_size_x "," block_size_y "," block_size_z ")"
        size_type{type{grid_size_x}, ref{cluster_size_x},
            type{cluster_size_x}, type{cluster_size_y}, type{cluster_size_z}}
        ["dynamic_shared_memory_size" dynamic_shared_memory_size]
        arguments{kernel_operands, type{kernel_operands}} attr_dict"""
    )

    def verify(self) -> None:
        module = self.enclosing(builtin.Module)
        if module is None:
            raise self.error("expected to belong to a module")
        if CONTAINER not in module.attrs:
            closest = "expected the closest surrounding module"
            raise self.error(f"{closest} to have the '{CONTAINER}' attribute")

    def verify_types_last(self) -> None:
        if len({size.type for size in self.cluster_sizes}) > 1:
            raise self.error("expects types of the cluster dimensions must be the same")
