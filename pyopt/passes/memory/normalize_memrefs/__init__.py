from __future__ import annotations

from pyopt.dialects import affine, func, memref
from pyopt.dialects._shaped import memref_type
from pyopt.dialects._slice_lists import slice_fields
from pyopt.dialects.affine.applied import Applied
from pyopt.dialects.affine.builders import apply
from pyopt.dialects.affine.memory_ops import Subscripted
from pyopt.dialects.arith.builders import as_value, constant
from pyopt.ir import DYNAMIC, FunctionType, MemRefType, Operation, SymbolTables, Type, Use, Value
from pyopt.ir.reports import remark_missed
from pyopt.ir.strides import has_identity_layout
from pyopt.ir.traits import NORMALIZABLE
from pyopt.passes.memory.normalize_memrefs.layouts import normal_type, subscript_map, tiled_size
from pyopt.passes.registry import define_pass
from pyopt.spec.builder import Builder
from pyopt.transforms.replace_memref import Remapping, replace_memref

# These hand a memref on whole, so they stay right if all values of its type change together.
_CARRIERS = (
    func.Func,
    func.Call,
    func.Return,
    affine.For,
    affine.If,
    affine.Parallel,
    affine.Yield,
)


@define_pass(on="builtin.module", title="NormalizeMemRefsPass")
def normalize_memrefs(module: Operation) -> None:
    """Give memrefs the identity layout, by moving their layout maps into their subscripts.

        %m = memref.alloc() : memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
        affine.load %m[%i]

    becomes

        %m = memref.alloc() : memref<2x4xf32>
        affine.load %m[%i floordiv 4, %i mod 4]

    Function signatures and calls change to match. A memref keeps its layout if some op depends on
    its shape, and so do those in every function that is linked to that one by calls.
    """
    for group in _call_groups(module):
        _normalize_group(group)


def _call_groups(module: Operation) -> list[list[func.Func]]:
    """The functions, in the sets that are linked by calls or references."""
    tables = SymbolTables()
    groups = {function: [function] for function in module.find_all(func.Func)}
    for op in module.walk():
        if isinstance(op, func.Call | func.Constant):
            callee = tables.lookup(op, op.callee if isinstance(op, func.Call) else op.value)
            caller = op.enclosing(func.Func)
            if caller and isinstance(callee, func.Func) and groups[caller] is not groups[callee]:
                small, large = sorted((groups[caller], groups[callee]), key=len)
                large += small
                groups.update(dict.fromkeys(small, large))
    return [group for function, group in groups.items() if group[0] is function]


def _laid_out_values(ops: list[Operation]) -> list[Value]:
    values = [value for op in ops for value in op.results]
    values += [arg for op in ops for r in op.regions for block in r.blocks for arg in block.args]
    return [v for v in values if isinstance(v.type, MemRefType) and not has_identity_layout(v.type)]


def _origin(value: Value) -> Operation:
    origin = value.producer or value.block.parent
    assert origin is not None
    return origin


def _can_change_origin(value: Value) -> bool:
    origin = _origin(value)
    if isinstance(origin, memref.ReinterpretCast):
        return memref_type(value).is_static
    return isinstance(origin, (memref.AllocLike, *_CARRIERS))


def _can_change_use(use: Use) -> bool:
    op = use.op
    if isinstance(op, affine.VectorLoad | affine.VectorStore):
        return False
    if isinstance(op, affine.Store | memref.Store):
        return use.index > 0
    ignoring_shape = (Subscripted, memref.Load, memref.Dealloc, memref.ReinterpretCast)
    return isinstance(op, ignoring_shape + _CARRIERS)


def _normalize_group(functions: list[func.Func]) -> None:
    ops = [op for function in functions for op in function.walk()]
    values = _laid_out_values(ops)
    owned = [v for v in values if isinstance(_origin(v), memref.AllocLike | func.Call | func.Func)]
    opaque = [user for value in owned for user in value.users if not user.has(NORMALIZABLE)]
    opaque += [op for op in ops if isinstance(op, func.Constant) and values]
    if opaque:
        remark_missed(opaque[0], f"'{opaque[0].name}' needs its memrefs to keep their layouts")
        return
    signatures = [function.function_type for function in functions]
    types = [value.type for value in values] + [t for s in signatures for t in s.inputs + s.results]
    found = {type: normal_type(type) for type in set(types) if isinstance(type, MemRefType)}
    normal: dict[Type, Type] = {old: new for old, new in found.items() if new is not None}
    for value in values:
        obstacles = [use.op for use in value.uses if not _can_change_use(use)]
        obstacles += [] if _can_change_origin(value) else [_origin(value)]
        if obstacles and value.type in normal:
            del normal[value.type]
            remark_missed(obstacles[0], f"'{obstacles[0].name}' depends on the shape {value.type}")
    for value in values:
        if value.type in normal:
            _retype(value, normal[value.type])
    for function, signature in zip(functions, signatures, strict=True):
        inputs, results = (
            [normal.get(type, type) for type in side]
            for side in (signature.inputs, signature.results)
        )
        function.update(function_type=FunctionType.get(inputs, results))


def _retype(value: Value, type: Type) -> None:
    assert isinstance(type, MemRefType)
    old, origin = memref_type(value), value.producer
    map = subscript_map(old)
    if isinstance(origin, memref.AllocLike):
        b = Builder(origin)
        sizes = [] if old.is_static else [as_value(b, size) for size in origin.mixed_sizes]
        dynamic = [
            apply(b, Applied(map.with_results([tiled_size(result)]), sizes))
            for result, size in zip(map.results, type.shape, strict=True)
            if size == DYNAMIC
        ]
        origin.update(dynamic_sizes=dynamic, symbol_operands=[])
    elif isinstance(origin, memref.ReinterpretCast):
        for size in old.shape:
            constant(Builder(origin), size - 1)  # unused, but in mlir-opt's output
        origin.update(**slice_fields([0], type.shape, [1]))
    value.type = type
    replace_memref(value, value, Remapping(map), in_other_ops=True)
