from __future__ import annotations

from functools import partial
from typing import Annotated

from pyopt.dialects import arith, memref
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.arith.builders import as_value
from pyopt.dialects.memref import builders
from pyopt.dialects.scf.builders import build_if
from pyopt.ir import DYNAMIC, Operation, Value
from pyopt.passes.registry import define_pass
from pyopt.rewrite.conversion import Conversion, ConversionPattern, Target, convert
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed
from pyopt.spec.op_table import OpTable


@define_pass(separable=True)
def expand_realloc(
    op: Operation,
    *,
    emit_deallocs: Annotated[bool, "Free the old buffer after copying from it"] = True,
) -> None:
    """Turn each `memref.realloc` into a new buffer and a copy, or a smaller view of the old one.

        %new = memref.realloc %old(%n)

    becomes

        %new = scf.if (size of %old < %n) {
          alloc(%n), copy %old to its start, dealloc %old
        } else {
          reinterpret_cast %old to %n elements
        }
    """
    rewrites: OpTable[ConversionPattern] = OpTable()
    rewrites.add(partial(_expand, emit_deallocs), memref.Realloc)
    target = Target(legal=["arith", "memref", "scf"], illegal=[memref.Realloc])
    convert(op, target, Conversion(rewrites=rewrites))


def _expand(emit_dealloc: bool, op: memref.Realloc, rw: Conversion) -> bool:
    old, type = op.source, memref_type(op.result)
    old_size: Mixed = memref_type(old).shape[0]
    if old_size == DYNAMIC:
        old_size = builders.dim(rw, old, 0)
    new_size = op.dynamic_result_size or type.shape[0]
    grows = rw.value(arith.CmpI, as_value(rw, old_size), as_value(rw, new_size), predicate="ult")

    def grow(b: Builder) -> list[Value]:
        new = b.value(memref.Alloc, op.dynamic_result_size, memref=type, alignment=op.alignment)
        b.op(memref.Copy, old, builders.subview(b, new, [0], [old_size], [1]))
        if emit_dealloc:
            b.op(memref.Dealloc, old)
        return [new]

    def shrink(b: Builder) -> list[Value]:
        return [builders.reinterpret_cast(b, old, 0, [new_size], [1], type)]

    rw.replace(op, build_if(rw, grows, grow, shrink))
    return True
