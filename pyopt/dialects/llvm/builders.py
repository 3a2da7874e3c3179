"""Making llvm ops whose types or attributes follow from their operands."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import llvm
from pyopt.dialects.llvm.memory import split_indices
from pyopt.dialects.llvm.types import member_type
from pyopt.ir import Attribute, DenseArrayAttr, IntegerAttr, Type, Value, VectorType, index
from pyopt.ir.core import NO_ATTRS, Operation, OpInfo, create_op
from pyopt.ir.op_attrs import with_attr
from pyopt.rewrite.folding import constant_attr
from pyopt.spec.builder import Builder
from pyopt.spec.declaration import declaration_of
from pyopt.spec.mixed import Mixed

_member_types: dict[tuple[Type, tuple[int, ...]], Type] = {}


def _make(
    b: Builder, info: OpInfo, operands: list[Value], type: Type, attrs: dict[str, Attribute]
) -> Value:
    """The commonest ops of a lowering skip the builder's handling of fields."""
    declaration_of(info)  # or its fields would not know their places
    op = create_op(info, operands, [type], attrs, (), (), b.origin, b.offset)
    return b.insert(op).results[0]


def constant(b: Builder, value: Attribute | int | float, type: Type) -> Value:
    """A number is given the type `type`, and is splat over a vector."""
    attr = value if isinstance(value, Attribute) else constant_attr(value, type)
    return _make(b, llvm.Constant.op_info, [], type, with_attr(NO_ATTRS, "value", attr))


def index_constant(b: Builder, number: int, type: Type) -> Value:
    """`llvm.mlir.constant(4 : index) : i64`"""
    return constant(b, IntegerAttr.get(number, index), type)


def poison(b: Builder, type: Type) -> Value:
    return _make(b, llvm.Poison.op_info, [], type, NO_ATTRS)


def extract_value(b: Builder, container: Value, *position: int) -> Value:
    key = (container.type, position)
    type = _member_types.get(key) or _member_types.setdefault(key, member_type(*key))
    attrs = with_attr(NO_ATTRS, "position", DenseArrayAttr.get(position))
    return _make(b, llvm.ExtractValue.op_info, [container], type, attrs)


def insert_value(b: Builder, container: Value, value: Value, *position: int) -> Value:
    attrs = with_attr(NO_ATTRS, "position", DenseArrayAttr.get(position))
    return _make(b, llvm.InsertValue.op_info, [container, value], container.type, attrs)


def pack(b: Builder, type: Type, values: Sequence[Value]) -> Value:
    """A struct or array of `values`."""
    packed = poison(b, type)
    for position, value in enumerate(values):
        packed = insert_value(b, packed, value, position)
    return packed


def gep(
    b: Builder,
    base: Value,
    element: Type,
    indices: Sequence[Mixed],
    flags: str = "none",
    type: Type | None = None,
) -> Value:
    """`flags` is as printed, such as "inbounds|nuw". The result has the base's type by default."""
    dynamic, constants = split_indices(list(indices))
    return b.value(
        llvm.GetElementPtr,
        base,
        dynamic,
        raw_constant_indices=constants,
        elem_type=element,
        no_wrap_flags=flags,
        res=type or base.type,
    )


def shuffle(b: Builder, first: Value, second: Value, mask: Sequence[int]) -> Value:
    assert isinstance(first.type, VectorType)
    type = first.type.with_shape([len(mask)])
    return b.value(llvm.ShuffleVector, first, second, mask=mask, res=type)


def call(b: Builder, function: llvm.Func, arguments: Sequence[Value]) -> Operation:
    type = function.function_type
    return b.op(
        llvm.Call,
        list(arguments),
        callee=function.sym_name,
        var_callee_type=type if type.variadic else None,
        result=type.results,
    )
