from __future__ import annotations

from typing import cast

from pyopt.dialects import sparse_tensor
from pyopt.dialects.arith.builders import materialize_constant
from pyopt.dialects.sparse_tensor import SparseType, SpecifierType
from pyopt.dialects.sparse_tensor.levels import SINGLETON
from pyopt.ir import DYNAMIC
from pyopt.rewrite.rules import Folded, folds, materializes
from pyopt.spec.mixed import constant_int

materializes("sparse_tensor")(materialize_constant)


@folds(sparse_tensor.Convert, sparse_tensor.ReorderCoo, sparse_tensor.ReinterpretMap)
def same_format(op: sparse_tensor.Convert) -> Folded:
    """convert(x : T to T) = x"""
    return op.operands[0] if op.operands[0].type is op.results[0].type else None


@folds(sparse_tensor.ReinterpretMap)
def reinterpret_back(op: sparse_tensor.ReinterpretMap) -> Folded:
    """reinterpret_map(reinterpret_map(x : A to B) to A) = x"""
    inner = op.source.producer
    if isinstance(inner, sparse_tensor.ReinterpretMap) and inner.source.type is op.dest.type:
        return inner.source
    return None


@folds(sparse_tensor.Lvl)
def static_level_size(op: sparse_tensor.Lvl) -> Folded:
    level, shape = constant_int(op.index), SparseType(op.source).lvl_shape
    if level is None or not 0 <= level < len(shape) or shape[level] == DYNAMIC:
        return None
    return shape[level]


@folds(sparse_tensor.CrdTranslate)
def trivial_translation(op: sparse_tensor.CrdTranslate) -> Folded:
    """A permutation only picks its inputs, and lvl_to_dim(dim_to_lvl(x)) = x."""
    encoding = op.encoder
    if encoding.dim_to_lvl.is_permutation:
        map = encoding.dim_to_lvl if op.direction == "dim_to_lvl" else encoding.lvl_to_dim
        assert map is not None
        return [op.operands[result.value] for result in map.results]
    inner = op.operands[0].producer
    if not isinstance(inner, sparse_tensor.CrdTranslate) or inner.results != op.operands:
        return None
    undoes = inner.direction != op.direction and inner.encoder.dim_to_lvl is encoding.dim_to_lvl
    return list(inner.operands) if undoes else None


@folds(sparse_tensor.StorageSpecifierGet)
def size_just_set(op: sparse_tensor.StorageSpecifierGet) -> Folded:
    """get(set(s, k, v), k) = v, past sets of other sizes."""
    setter = op.specifier.producer
    while isinstance(setter, sparse_tensor.StorageSpecifierSet):
        if (setter.specifier_kind, setter.level) == (op.specifier_kind, op.level):
            return setter.value
        if setter.specifier_kind == op.specifier_kind == "crd_mem_sz":
            levels = cast("SpecifierType", op.specifier.type).encoding.levels
            low, high = sorted([setter.level or 0, op.level or 0])
            if all(
                level.format == SINGLETON and not level.soa for level in levels[low + 1 : high + 1]
            ):
                return None  # interleaved coordinates have one size, which this has changed
        setter = setter.specifier.producer
    return None
