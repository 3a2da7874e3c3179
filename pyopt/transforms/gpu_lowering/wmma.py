"""The matrices that a subgroup holds together, as the registers of NVIDIA's tensor cores."""

from __future__ import annotations

from math import nan

from pyopt.dialects import gpu, llvm, nvvm
from pyopt.dialects.llvm.builders import (
    constant,
    extract_value,
    index_constant,
    insert_value,
    pack,
    poison,
)
from pyopt.ir import FloatAttr, IntegerType, Type, Value, VectorType, element_type, f32, i32
from pyopt.rewrite.conversion import ConversionPattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.gpu_lowering.device import DeviceLowering
from pyopt.transforms.to_llvm.type_converter import LLVMTypes

WMMA: OpTable[ConversionPattern] = OpTable()

_ARITHMETIC = {"addf": llvm.FAdd, "mulf": llvm.FMul, "divf": llvm.FDiv, "subf": llvm.FSub}
_CHOOSES_FIRST_IF = {"maxf": "ogt", "minf": "olt"}


def _fragment(type: gpu.MatrixType) -> str:
    return type.role[0].lower()


def _element(type: gpu.MatrixType) -> str:
    if type.element is f32 and type.role != "COp":
        return "tf32"
    return {"si8": "s8", "ui8": "u8", "i32": "s32"}.get(str(type.element), str(type.element))


def _sizes(type: gpu.MatrixType) -> nvvm.Sizes | None:
    """The (m, n, k) of the first product that has such a matrix."""
    fragment = _fragment(type)
    rows, columns = {"a": (0, 2), "b": (2, 1), "c": (0, 1)}[fragment]
    products = nvvm.product_sizes(fragment, _element(type))
    return next((p for p in products if (p[rows], p[columns]) == type.shape), None)


class FragmentTypes(LLVMTypes):
    def rule(self, type: Type) -> list[Type] | None:
        if not isinstance(type, gpu.MatrixType):
            return super().rule(type)
        sizes = _sizes(type)
        return sizes and [nvvm.fragment_type(_fragment(type), _element(type), sizes)]


def _registers(rw: DeviceLowering, matrix: Value) -> list[Value]:
    held = rw.converted(matrix)
    if not isinstance(held.type, llvm.StructType):
        return [held]
    return [extract_value(rw, held, position) for position in range(len(held.type.fields))]


def _layout(transposed: bool) -> str:
    return "col" if transposed else "row"


def _access(
    op: gpu.SubgroupMmaLoadMatrix | gpu.SubgroupMmaStoreMatrix,
    rw: DeviceLowering,
    buffer: Value,
    type: gpu.MatrixType,
) -> dict[str, object]:
    """The fields that a load and a store share."""
    return dict(
        zip("mnk", _sizes(type) or (), strict=True),
        ptr=rw.element_pointer(buffer, op.indices),
        stride=index_constant(rw, op.lead_dimension, i32),
        layout=_layout(op.transpose),
        eltype=_element(type),
    )


@WMMA.on(gpu.SubgroupMmaLoadMatrix)
def lower_load(op: gpu.SubgroupMmaLoadMatrix, rw: DeviceLowering) -> bool:
    matrix = gpu.matrix_type(op.res)
    type = rw.types.convert(matrix)
    if type is not None:
        fields = _access(op, rw, op.src_memref, matrix)
        rw.replace_with(op, nvvm.WmmaLoad, frag=_fragment(matrix), res=type, **fields)
    return type is not None


@WMMA.on(gpu.SubgroupMmaStoreMatrix)
def lower_store(op: gpu.SubgroupMmaStoreMatrix, rw: DeviceLowering) -> bool:
    registers = _registers(rw, op.src)
    fields = _access(op, rw, op.dst_memref, gpu.matrix_type(op.src))
    rw.replace_with(op, nvvm.WmmaStore, args=registers, **fields)
    return True


@WMMA.on(gpu.SubgroupMmaCompute)
def lower_product(op: gpu.SubgroupMmaCompute, rw: DeviceLowering) -> bool:
    a, b, c = map(gpu.matrix_type, op.operands)
    m, n, k = *c.shape, a.shape[1]
    if _element(a) != _element(b) or not nvvm.has_product((m, n, k), _element(a), _element(c)):
        return False
    rw.replace_with(
        op,
        nvvm.WmmaMma,
        [register for matrix in op.operands for register in _registers(rw, matrix)],
        m=m,
        n=n,
        k=k,
        layout_a=_layout(op.a_transpose),
        layout_b=_layout(op.b_transpose),
        eltype_a=_element(a),
        eltype_b=_element(c),
        res=rw.type(c),
    )
    return True


def _holds_elements(type: Type | None, matrix: Value) -> bool:
    """Whether its registers are its elements or vectors of them, and not bits packed in an i32."""
    wanted = gpu.matrix_type(matrix).element
    return isinstance(type, llvm.StructType) and element_type(type.fields[0]) is wanted


@WMMA.on(gpu.SubgroupMmaConstantMatrix)
def lower_splat(op: gpu.SubgroupMmaConstantMatrix, rw: DeviceLowering) -> bool:
    type, value = rw.types.convert(op.res.type), rw.converted(op.value)
    if type is None or not _holds_elements(type, op.res):
        return False
    registers = llvm.nested_types(type)
    if isinstance(registers[0], VectorType):
        scalar, value = value, poison(rw, registers[0])
        for lane in range(registers[0].element_count):
            value = rw.value(llvm.InsertElement, value, scalar, rw.i32(lane))
    rw.replace(op, pack(rw, type, [value] * len(registers)))
    return True


@WMMA.on(gpu.SubgroupMmaElementwise)
def lower_elementwise(op: gpu.SubgroupMmaElementwise, rw: DeviceLowering) -> bool:
    """The same arithmetic on each register."""
    type, kind = rw.types.convert(op.res.type), op.op_type
    if type is None or kind not in (*_ARITHMETIC, *_CHOOSES_FIRST_IF):
        return False
    matrices = rw.converted_all(op.args)
    is_float = _holds_elements(type, op.res) and not isinstance(
        gpu.matrix_type(op.res).element, IntegerType
    )
    if not is_float or [matrix.type for matrix in matrices] != [type, type]:
        return False
    result = poison(rw, type)
    for position in range(len(llvm.nested_types(type))):
        x, y = [extract_value(rw, matrix, position) for matrix in matrices]
        value = (
            rw.value(_ARITHMETIC[kind], x, y) if kind in _ARITHMETIC else _extreme(rw, kind, x, y)
        )
        result = insert_value(rw, result, value, position)
    rw.replace(op, result)
    return True


def _extreme(rw: DeviceLowering, kind: str, x: Value, y: Value) -> Value:
    """The larger or smaller, or NaN if either is."""
    chosen = rw.value(
        llvm.Select, rw.value(llvm.FCmp, x, y, predicate=_CHOOSES_FIRST_IF[kind]), x, y
    )
    unordered = rw.value(llvm.FCmp, x, y, predicate="uno")
    invalid = constant(rw, FloatAttr.get(nan, element_type(x.type)), x.type)
    return rw.value(llvm.Select, unordered, invalid, chosen)
