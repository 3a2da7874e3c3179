"""Expanding gpu ops into simpler ones, before any is lowered."""

from __future__ import annotations

from functools import cache

from pyopt.dialects import arith, gpu, index
from pyopt.dialects.arith.builders import constant
from pyopt.ir import f64, i32, i64
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.gpu_lowering.all_reduce import expand_all_reduces


@cache
def _load(dialect: str) -> None:
    if dialect == "vector":
        from pyopt.dialects.vector import FromElements
        from pyopt.transforms.vector.unrolling import unroll_from_elements

        EXPANSIONS.add(unroll_from_elements, FromElements)


EXPANSIONS: OpTable[Pattern] = OpTable(load=_load)
EXPANSIONS.add(expand_all_reduces, gpu.Func)


@EXPANSIONS.on(gpu.GlobalId)
def expand_global_id(op: gpu.GlobalId, rw: Rewriter) -> bool:
    """global_id = thread_id + block_id * block_dim"""
    block = rw.value(gpu.BlockId, dimension=op.dimension)
    start = rw.value(index.Mul, block, rw.value(gpu.BlockDim, dimension=op.dimension))
    rw.replace_with(op, index.Add, rw.value(gpu.ThreadId, dimension=op.dimension), start)
    return True


@EXPANSIONS.on(gpu.Shuffle)
def split_wide_shuffle(op: gpu.Shuffle, rw: Rewriter) -> bool:
    """shuffle(x) = shuffle(x >> 32) << 32 | shuffle(x & 0xffffffff), for 64 bits"""
    type = op.value.type
    if type not in (i64, f64):
        return False
    bits = op.value if type is i64 else rw.value(arith.Bitcast, op.value, out=i64)
    low = rw.value(arith.TruncI, bits, out=i32)
    shift = constant(rw, 32, i64)
    high = rw.value(arith.TruncI, rw.value(arith.ShRUI, bits, shift), out=i32)
    halves = [rw.op(gpu.Shuffle, half, op.offset_, op.width, mode=op.mode) for half in (low, high)]
    low, high = [rw.value(arith.ExtUI, half.shuffle_result, out=i64) for half in halves]
    bits = rw.value(arith.OrI, rw.value(arith.ShLI, high, shift), low)
    value = bits if type is i64 else rw.value(arith.Bitcast, bits, out=type)
    rw.replace(op, [value, rw.value(arith.AndI, halves[0].valid, halves[1].valid)])
    return True
