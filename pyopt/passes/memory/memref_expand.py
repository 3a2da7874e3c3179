from __future__ import annotations

from pyopt.dialects import arith, memref
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.arith import builders as arith_builders
from pyopt.dialects.arith.builders import as_value, constant
from pyopt.dialects.memref.builders import reinterpret_cast
from pyopt.ir import DYNAMIC, Operation, index
from pyopt.passes.registry import define_pass
from pyopt.rewrite.conversion import Conversion, ConversionPattern, Target, convert
from pyopt.spec.mixed import Mixed
from pyopt.spec.op_table import OpTable

_REWRITES: OpTable[ConversionPattern] = OpTable()


@define_pass(title="ExpandOpsPass", separable=True)
def memref_expand(op: Operation) -> None:
    """Turn each `memref.reshape` with a ranked result into loads and a `reinterpret_cast`.

        %v = memref.reshape %m(%shape) : (memref<*xf32>, memref<2xindex>) -> memref<?x8xf32>

    becomes

        %rows = memref.load %shape[%c0]
        %v = memref.reinterpret_cast %m to offset: [0], sizes: [%rows, 8], strides: [8, 1]
    """
    target = Target(legal=["arith", "memref"])
    target.legal_if(lambda reshape: not memref_type(reshape.result).ranked, memref.Reshape)
    convert(op, target, Conversion(rewrites=_REWRITES))


@_REWRITES.on(memref.Reshape)
def _expand_reshape(op: memref.Reshape, rw: Conversion) -> bool:
    type = memref_type(op.result)
    sizes: list[Mixed] = list(type.shape)
    strides: list[Mixed] = [1] * type.rank
    for dim in reversed(range(type.rank)):
        static, stride = type.shape[dim], strides[dim]
        if static == DYNAMIC:
            loaded = rw.value(memref.Load, op.shape, [constant(rw, dim)])
            sizes[dim] = arith_builders.convert(rw, loaded, index)
        size = as_value(rw, sizes[dim])
        if dim and static != DYNAMIC and isinstance(stride, int):
            strides[dim - 1] = stride * static
        elif dim:
            strides[dim - 1] = rw.value(arith.MulI, as_value(rw, stride), size)
    rw.replace(op, reinterpret_cast(rw, op.source, 0, sizes, strides, type))
    return True
