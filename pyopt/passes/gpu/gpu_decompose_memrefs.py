from collections.abc import Sequence

from pyopt.dialects import gpu, memref
from pyopt.dialects._shaped import memref_type
from pyopt.dialects._slice_lists import without_dims
from pyopt.dialects.affine.builders import folded_apply
from pyopt.dialects.memref.builders import reinterpret_cast
from pyopt.dialects.memref.metadata import extracted_metadata
from pyopt.ir import AffineMap, Operation, Value, affine_symbols
from pyopt.ir.reports import remark_missed
from pyopt.passes.registry import define_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.mixed import Mixed, constant_int
from pyopt.spec.op_table import OpTable

_PATTERNS: OpTable[Pattern] = OpTable()


@define_pass(title="GpuDecomposeMemrefsPass", separable=True)
def gpu_decompose_memrefs(root: Operation) -> None:
    """Make the loads, stores and subviews in a gpu.launch compute their own offsets.

        gpu.launch { memref.load %m[%i, %j] }
    =>
        %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m
        gpu.launch {
          %at = memref.reinterpret_cast %base to offset: [%offset + %i * %strides#0 + ...]
          memref.load %at[]
        }

    A kernel then takes bare buffers and numbers, which suits targets that cannot pass a memref.
    """
    apply_greedily(root, _PATTERNS)
    for launch in root.find_all(gpu.Launch):
        for op in launch.body.walk():
            if isinstance(op, memref.Load | memref.Store | memref.SubView):
                source = op.source if isinstance(op, memref.SubView) else op.memref
                if memref_type(source).rank:
                    remark_missed(op, "not decomposed: its memref's layout is an affine map")


def _is_wanted(op: Operation, source: Value) -> bool:
    type = memref_type(source)
    if not type.rank or isinstance(type.layout, AffineMap):
        return False
    return op.enclosing(gpu.Launch) is not None


def _parts(rw: Rewriter, source: Value) -> tuple[Value, Mixed, list[Mixed]]:
    """The buffer, offset and strides, taken where `source` is defined."""
    with rw.saved():
        rw.after_value(source)
        parts = rw.op(memref.ExtractStridedMetadata, source)
    offset, *rest = extracted_metadata(parts)
    return parts.results[0], offset, rest[len(rest) // 2 :]


def _flat_offset(
    rw: Rewriter, start: Mixed, indices: Sequence[Mixed], strides: Sequence[Mixed]
) -> Mixed:
    total, *factors = affine_symbols(1 + 2 * len(strides))
    operands = [start]
    for dim, pair in enumerate(zip(indices, strides, strict=True)):
        total += factors[2 * dim] * factors[2 * dim + 1]
        operands += [item if (known := constant_int(item)) is None else known for item in pair]
    return folded_apply(rw, total, operands)


@_PATTERNS.on(memref.Load, memref.Store)
def flatten_access(op: memref.Load | memref.Store, rw: Rewriter) -> bool:
    if not _is_wanted(op, op.memref):
        return False
    base, start, strides = _parts(rw, op.memref)
    element = reinterpret_cast(rw, base, _flat_offset(rw, start, op.indices, strides), [], [])
    if isinstance(op, memref.Load):
        rw.replace_with(op, memref.Load, element)
    else:
        rw.replace_with(op, memref.Store, op.operands[0], element)
    return True


@_PATTERNS.on(memref.SubView)
def flatten_subview(op: memref.SubView, rw: Rewriter) -> bool:
    if not _is_wanted(op, op.source):
        return False
    base, start, strides = _parts(rw, op.source)
    step, stride = affine_symbols(2)
    pairs = zip(op.mixed_strides, strides, strict=True)
    scaled = [folded_apply(rw, step * stride, pair) for pair in pairs]
    offset = _flat_offset(rw, start, op.mixed_offsets, strides)
    sizes, scaled = [without_dims(items, op.dropped_dims) for items in (op.mixed_sizes, scaled)]
    view = reinterpret_cast(rw, base, offset, sizes, scaled, op.result.type)
    rw.replace(op, view)
    return True
