"""Kernels, their memory, and the position of a thread: what every device lowers alike."""

from __future__ import annotations

from pyopt.dialects import cf, gpu, llvm
from pyopt.dialects._devices import is_dynamic_memory
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.gpu.attributions import WORKGROUP_COUNT
from pyopt.dialects.llvm.builders import constant, gep
from pyopt.ir import (
    Attribute,
    Block,
    Diagnostic,
    DictAttr,
    MemRefType,
    Operation,
    Type,
    Value,
    emit,
    i8,
    i32,
    i64,
)
from pyopt.ir.strides import known_layout
from pyopt.spec.functions import Attrs, FunctionLike
from pyopt.spec.kinds import I32_ARRAY
from pyopt.spec.registry import op_named
from pyopt.transforms.gpu_lowering.device import SHARED_PATTERNS, WORKGROUP_SPACE, DeviceLowering
from pyopt.transforms.to_llvm.blocks import can_branch_around, split_before
from pyopt.transforms.to_llvm.casting import in_space
from pyopt.transforms.to_llvm.descriptors import Descriptor
from pyopt.transforms.to_llvm.func.calls import lower_return
from pyopt.transforms.to_llvm.memref.allocation import describe, row_major_extent
from pyopt.transforms.to_llvm.memref.common import (
    byte_count,
    pointer_type,
)
from pyopt.transforms.to_llvm.type_converter import is_fully_static

SHARED_PATTERNS.add(lower_return, gpu.Return)

_KNOWN_SIZES = ("known_block_size", "known_grid_size", "known_cluster_size")
_OF_ANY_ARGUMENT = ("llvm.returned", "llvm.noundef", "llvm.inreg")
_OF_POINTERS = (
    "llvm.noalias llvm.nocapture llvm.nofree llvm.align llvm.readonly llvm.writeonly llvm.readnone"
    " llvm.nonnull llvm.dereferenceable llvm.dereferenceable_or_null llvm.workgroup_attribution"
    " llvm.byval nvvm.grid_constant"
).split()


@SHARED_PATTERNS.on(gpu.Func)
def lower_kernel(op: gpu.Func, rw: DeviceLowering) -> bool:
    """gpu.func @k(%m: memref<?xf32>) workgroup(%w: memref<8xf32, 3>) kernel
    =>  llvm.mlir.global internal @__wg_k_0() : !llvm.array<8 x f32>
        llvm.func @k(%allocated, %aligned, %offset, %size, %stride) attributes {gpu.kernel}
    """
    bare = rw.types.bare_pointers
    groups = [rw.types.parameter_types(type, bare) or [] for type in op.input_types]
    result = rw.types.return_type(op.output_types, bare)
    shared, private = op.workgroup_attributions, op.private_attributions
    if result is None or not all(groups) or not all(_is_fixed(rw, b) for b in shared + private):
        return False
    variables = [_shared_variable(op, rw, position) for position in range(len(shared))]
    new = rw.op(
        llvm.Func,
        sym_name=op.sym_name,
        function_type=llvm.FuncType(result, tuple([type for group in groups for type in group])),
        attrs=_function_attrs(op, rw),
    )
    new.set_input_attrs(
        _argument_attrs(op, attrs, type, len(group) > 1)
        for attrs, group in zip(op.input_attrs, groups, strict=True)
        for type in group
    )
    rw.inline_region(op.body, new.body)
    rw.convert_block(new.body.entry, groups + [[] for _ in shared + private])
    rw.at_start(new.body.entry)
    for buffer, variable in zip(shared, variables, strict=True):
        _stand_for(rw, buffer, rw.address(variable))
    for position, buffer in enumerate(private):
        type = memref_type(buffer)
        memory = rw.value(
            llvm.Alloca,
            constant(rw, _span(type), i64),
            elem_type=rw.type(type.element),
            alignment=_alignment(op.private_attrib_attrs, position),
            res=llvm.PointerType(rw.private_space),
        )
        _stand_for(rw, buffer, memory)
    rw.erase(op)
    return True


def _is_fixed(rw: DeviceLowering, buffer: Value) -> bool:
    """Whether its type alone says where each element is, and none is before the start."""
    type = memref_type(buffer)
    if not (type.ranked and is_fully_static(type) and rw.types.convert(type)):
        return False
    return known_layout(type).offset + sum([min(n, 0) for n in _reaches(type)]) >= 0


def _reaches(type: MemRefType) -> list[int]:
    """How far the last index of each dimension is from its first."""
    pairs = zip(type.shape, known_layout(type).strides, strict=True)
    return [max(size - 1, 0) * stride for size, stride in pairs]


def _span(type: MemRefType) -> int:
    """The elements to reserve, which for padded rows are more than it has."""
    last = known_layout(type).offset + sum([max(n, 0) for n in _reaches(type)])
    return type.element_count and max(type.element_count, last + 1)


def _alignment(attrs: list[DictAttr] | None, position: int) -> Attribute | None:
    return attrs[position].entries.get("llvm.align") if attrs and position < len(attrs) else None


def _shared_variable(op: gpu.Func, rw: DeviceLowering, position: int) -> llvm.Global:
    type = memref_type(op.workgroup_attributions[position])
    return rw.op(
        llvm.Global,
        sym_name=rw.unused_name(rw.module, f"__wg_{op.sym_name}_"),
        global_type=llvm.ArrayType(_span(type), rw.type(type.element)),
        linkage="internal",
        addr_space=WORKGROUP_SPACE,
        alignment=_alignment(op.workgroup_attrib_attrs, position),
    )


def _stand_for(rw: DeviceLowering, buffer: Value, memory: Value) -> None:
    memory = in_space(rw, memory, pointer_type(rw, buffer))
    descriptor = Descriptor.of_static_shape(rw, rw.type(buffer.type), memref_type(buffer), memory)
    rw.replace_uses(buffer, descriptor.value)


def _function_attrs(op: gpu.Func, rw: DeviceLowering) -> Attrs:
    attrs = {
        k: v for k, v in op.discardable_attrs.items() if k not in ("sym_name", WORKGROUP_COUNT)
    }
    attrs |= {"gpu." + name: op.attrs[name] for name in _KNOWN_SIZES if name in op.attrs}
    return attrs | rw.kernel_attrs(op) if op.is_kernel else attrs


def _argument_attrs(op: gpu.Func, attrs: Attrs, type: Type, is_piece: bool) -> Attrs:
    """Those of an argument that hold for `type`, which it is passed as, or which `is_piece` of it."""
    names = [*_OF_ANY_ARGUMENT, *(_OF_POINTERS if isinstance(type, llvm.PointerType) else [])]
    kept = {name: attr for name, attr in attrs.items() if name in names}
    if is_piece and "llvm.noalias" in kept:  # a descriptor's two pointers are aliases
        del kept["llvm.noalias"]
        emit(Diagnostic("warning", op.loc, "Cannot copy noalias with non-bare pointers.\n"))
    return kept


class _DynamicMemory:
    variable: llvm.Global | None = None


@SHARED_PATTERNS.on(gpu.DynamicSharedMemory)
def lower_dynamic_shared_memory(op: gpu.DynamicSharedMemory, rw: DeviceLowering) -> bool:
    """An empty array in shared memory stands where the launch's extra bytes begin."""
    known = rw.options(_DynamicMemory)
    if known.variable is None or known.variable.erased:
        known.variable = _dynamic_memory(op, rw)
    pointer = llvm.PointerType(WORKGROUP_SPACE)
    start = rw.value(llvm.AddressOf, global_name=known.variable.sym_name, res=pointer)
    start = gep(rw, start, i8, [0])
    extent = row_major_extent(rw, MemRefType.get([0], i8), [0])
    byte_count(rw, i8, extent.elements)  # unused, but mlir-opt's output has it
    return describe(rw, op, start, start, extent)


def _dynamic_memory(user: Operation, rw: DeviceLowering) -> llvm.Global:
    alignment = rw.dynamic_memory_alignment
    for op in rw.module.regions[0].entry.ops:
        if isinstance(op, llvm.Global) and is_dynamic_memory(op) and op.alignment == alignment:
            return op
    fields = {"addr_space": WORKGROUP_SPACE, "alignment": alignment}
    return rw.add_global(user, "__dynamic_shmem__", llvm.ArrayType(0, i8), **fields)


_BOUNDED_BY = {
    gpu.ThreadId: "gpu.known_block_size",
    gpu.BlockDim: "gpu.known_block_size",
    gpu.BlockId: "gpu.known_grid_size",
    gpu.GridDim: "gpu.known_grid_size",
    gpu.ClusterBlockId: "gpu.known_cluster_size",
    gpu.ClusterDimBlocks: "gpu.known_cluster_size",
}
_SIZES = (gpu.BlockDim, gpu.GridDim, gpu.ClusterDim, gpu.ClusterDimBlocks)


def bounded(lowest: int, end: int | None) -> llvm.ConstantRange | None:
    """The range of a 32-bit register, if `end` says anything about it."""
    return llvm.ConstantRange(32, lowest, end) if end and lowest < end < 1 << 31 else None


@SHARED_PATTERNS.on(gpu.AxisQuery)
def lower_query(op: gpu.AxisQuery, rw: DeviceLowering) -> bool:
    """gpu.thread_id x upper_bound 8  =>  llvm.sext (the device's register, in the range [0, 8))"""
    if type(op) not in rw.registers:
        return False
    bound, function = op.upper_bound, op.enclosing(FunctionLike)
    sizes = function.attrs.get(_BOUNDED_BY.get(type(op), "")) if function else None
    if bound is None and sizes is not None:
        bound = I32_ARRAY.unwrap(sizes)[gpu.AXES.index(op.dimension)]
    lowest = int(isinstance(op, _SIZES))
    register = op_named(f"{rw.registers[type(op)]}.{op.dimension}").cls
    number = rw.value(register, range=bounded(lowest, bound and bound + lowest), res=i32)
    rw.replace(op, rw.as_index(number))
    return True


@SHARED_PATTERNS.on(cf.Assert)
def lower_assert(op: cf.Assert, rw: DeviceLowering) -> bool:
    """cf.assert %c  =>  llvm.cond_br %c, ^rest, ^failed"""
    if not can_branch_around(op):
        return False
    condition = rw.converted(op.arg)
    region, start, rest = split_before(rw, op)
    failed = region.insert(Block(), rest)
    rw.at_end(start)
    rw.op(llvm.CondBr, condition, true_dest=rest, false_dest=failed)
    rw.at_end(failed)
    rw.fail_assertion(op)
    rw.op(llvm.Br, dest=rest)
    rw.erase(op)
    return True
