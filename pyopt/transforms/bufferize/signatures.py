"""Turning the arguments of blocks and functions, and the results of functions, into buffers."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import func, memref
from pyopt.dialects.bufferization.attributes import BUFFER_LAYOUT, WRITABLE
from pyopt.ir import (
    AffineMap,
    Block,
    FunctionType,
    MemRefType,
    StridedLayout,
    TensorType,
    Type,
    Use,
    Value,
)
from pyopt.spec.interfaces import Branch
from pyopt.transforms.bufferize.buffer_types import BufferTypes
from pyopt.transforms.bufferize.functions import returns_of
from pyopt.transforms.bufferize.model import is_tensor, owner_of
from pyopt.transforms.bufferize.rewriter import Bufferizer


def successor_uses(branch: Branch) -> list[tuple[Use, Value]]:
    """Each operand that is passed to a block, with the argument that receives it."""
    arguments = [argument for block in branch.successors for argument in block.args]
    uses = branch.operand_uses
    return list(zip(uses[len(uses) - len(arguments) :], arguments, strict=True))


def _incoming(block: Block) -> list[tuple[Use, Value]]:
    found = []
    for branch in dict.fromkeys(reversed(block.branches)):
        if not isinstance(branch, Branch):
            raise branch.error("cannot bufferize ops with block references that are not branches")
        found += [pair for pair in successor_uses(branch) if pair[1].block is block]
    return found


def block_argument_type(argument: Value, types: BufferTypes) -> MemRefType:
    """One that fits what every branch passes."""
    region = argument.block.region
    assert region is not None
    passed: dict[Value, list[Value]] = {}
    for block in region.blocks[1:]:
        passed.update({target: [] for target in block.args if is_tensor(target)})
        for use, target in _incoming(block):
            if target in passed:
                passed[target].append(use.value)
    type = types.settle(passed).get(argument)
    if type is None:
        raise owner_of(argument).error("could not infer buffer type of block argument")
    return type


def bufferize_block(block: Block, rw: Bufferizer) -> None:
    """^bb1(%t: tensor<4xf32>) -> ^bb1(%m: memref<4xf32>), and likewise in each branch to it."""
    if not any(map(is_tensor, block.args)):
        return
    rw.retype_all(block.args)
    for use, argument in _incoming(block):
        if is_tensor(use.value):
            buffer = rw.new_buffer_view(use.value, rw.types.of(use.value))
            with rw.saved():
                rw.after_value(buffer)
                use.set(rw.cast(buffer, argument.type))


def argument_types(function: func.Func, types: BufferTypes) -> list[Type]:
    found = [types.at_boundary(type) for type in function.input_types]
    for position, attrs in enumerate(function.input_attrs if function.arg_attrs else ()):
        layout, type = attrs.get(BUFFER_LAYOUT), found[position]
        is_open = isinstance(function.input_types[position], TensorType)
        if is_open and isinstance(layout, AffineMap | StridedLayout):
            if not (isinstance(type, MemRefType) and type.ranked):
                raise function.error(f"'{BUFFER_LAYOUT}' needs a ranked tensor")
            found[position] = type.with_layout(layout)
    return found


def bufferize_arguments(function: func.Func, rw: Bufferizer) -> None:
    """Those of the entry block. Doing this before the body saves a conversion at each use."""
    if any(map(is_tensor, function.body.args)):
        for argument, type in zip(
            function.body.args, argument_types(function, rw.types), strict=True
        ):
            rw.retype(argument, type)


def _before_cast(value: Value) -> Value:
    return value.producer.source if isinstance(value.producer, memref.Cast) else value


def tighten_results(function: func.Func, stated: Sequence[Type] | None) -> None:
    """return memref.cast(%m) -> return %m

    With `stated`, its result types before bufferization, callers rely on all but the tensors.
    """
    returns = returns_of(function)
    types = list(function.output_types)
    uses = [op.operand_uses for op in returns]
    for position in range(len(types)):
        if stated is not None and not isinstance(stated[position], TensorType):
            continue
        sources = [_before_cast(op.operands[position]) for op in returns]
        if len({source.type for source in sources}) != 1:
            continue
        types[position] = sources[0].type
        for returned, source in zip(uses, sources, strict=True):
            returned[position].set(source)
    if types != list(function.output_types):
        function.update(function_type=FunctionType.get(function.input_types, types))


def drop_argument_hints(function: func.Func) -> None:
    if function.arg_attrs and not function.is_declaration:
        function.set_input_attrs(
            {name: attr for name, attr in attrs.items() if name not in (BUFFER_LAYOUT, WRITABLE)}
            for attrs in function.input_attrs
        )
