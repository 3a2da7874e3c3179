"""The canonical patterns of pack and unpack."""

from pyopt.dialects import linalg, tensor
from pyopt.dialects._shaped import tensor_type
from pyopt.dialects._slice_lists import same_mixed_lists
from pyopt.dialects.tensor.builders import cast_if_needed, extract_slice
from pyopt.dialects.tensor.casts import more_static_source
from pyopt.ir import DYNAMIC, Value
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes
from pyopt.spec.interfaces import DestinationStyle
from pyopt.spec.mixed import split_mixed


def _recreate(rw: Rewriter, op: linalg.Relayout, source: Value, dest: Value) -> None:
    """Replace `op` by one on these tensors, whose types may show more of the tile sizes."""
    new = rw.clone(op)
    new.update(source=source, dest=dest)
    new.result.type = dest.type
    shown = new.packed_type.shape[new.plain_type.rank :]
    dynamic, static = split_mixed(
        t if n == DYNAMIC else n for t, n in zip(op.tiles, shown, strict=True)
    )
    new.update(inner_tiles=dynamic, static_inner_tiles=static)
    rw.replace(op, cast_if_needed(rw, new.result, op.result.type))


@canonicalizes(linalg.Relayout, benefit=2)
def relayout_before_cast(op: linalg.Relayout, rw: Rewriter) -> bool:
    """pack(cast(x), into cast(y)) = cast(pack(x, into y))"""
    source, dest = more_static_source(op.source), more_static_source(op.dest)
    if source is None and dest is None:
        return False
    _recreate(rw, op, source or op.source, dest or op.dest)
    return True


def _opposite_producer(op: linalg.Relayout) -> linalg.Relayout | None:
    """The pack under an unpack, or the reverse. mlir-opt cancels such a pair, or leaves it alone."""
    first = op.source.producer
    return first if isinstance(first, linalg.Relayout) and first.info is not op.info else None


@canonicalizes(linalg.Relayout)
def undo_relayout(op: linalg.Relayout, rw: Rewriter) -> bool:
    """unpack(pack(x)) = x and pack(unpack(x)) = x, without padding."""
    first = _opposite_producer(op)
    if first is None or first.source.type is not op.dest.type:
        return False
    if any(isinstance(pack, linalg.Pack) and pack.padding_value for pack in (op, first)):
        return False
    if (first.inner_dims_pos, first.outer_order) != (op.inner_dims_pos, op.outer_order):
        return False
    if not same_mixed_lists(first.tiles, op.tiles):
        return False
    rw.replace(op, first.source)
    return True


@canonicalizes(linalg.Pack)
def drop_unused_padding(op: linalg.Pack, rw: Rewriter) -> bool:
    """No padding is needed when the tiles divide the tensor."""
    if op.padding_value is None or DYNAMIC in op.static_inner_tiles or op.has_partial_tiles(True):
        return False
    if _opposite_producer(op):
        return False
    rw.update(op, padding_value=None)
    return True


@canonicalizes(linalg.UnPack)
def overwrite_destination(op: linalg.UnPack, rw: Rewriter) -> bool:
    """unpack(x, into op(outs y)) = unpack(x, into y)"""
    producer = op.dest.producer
    if not isinstance(producer, DestinationStyle) or _opposite_producer(op):
        return False
    rw.update(op, dest=producer.tied_use(op.dest).value)
    return True


def _drops_only_padding(op: linalg.UnPack, shape: tuple[int, ...]) -> bool:
    tiles = dict(zip(op.inner_dims_pos, op.static_inner_tiles, strict=True))
    for dim, count in zip(op.outer_order, op.packed_type.shape, strict=False):
        tile = tiles.get(dim, 1)
        if DYNAMIC in (shape[dim], count, tile) or not 0 <= count * tile - shape[dim] < tile:
            return False
    return True


@canonicalizes(linalg.UnPack)
def unpack_only_slice(op: linalg.UnPack, rw: Rewriter) -> bool:
    """extract_slice(unpack(x, into y)) = unpack(x, into extract_slice(y)), within the last tiles."""
    part = op.result.users[0] if op.result.has_one_use and not _opposite_producer(op) else None
    if not (
        isinstance(part, tensor.ExtractSlice) and part.has_zero_offsets and part.has_unit_strides
    ):
        return False
    type = tensor_type(part.result)
    if type.rank != op.plain_type.rank or not _drops_only_padding(op, type.shape):
        return False
    dest = extract_slice(rw, op.dest, [0] * type.rank, type.shape, [1] * type.rank, type)
    op.result.type = type
    rw.update(op, dest=dest)
    rw.replace(part, op.result)
    return True


@canonicalizes(linalg.Relayout)
def share_untiled_sizes(op: linalg.Relayout, rw: Rewriter) -> bool:
    """A dimension that is not tiled has one size in both tensors."""
    if _opposite_producer(op):
        return False
    plain, packed = list(op.plain_type.shape), list(op.packed_type.shape)
    changed = False
    for position, dim in enumerate(op.outer_order):
        if dim not in op.inner_dims_pos and (plain[dim] == DYNAMIC) != (
            packed[position] == DYNAMIC
        ):
            plain[dim] = packed[position] = max(plain[dim], packed[position])
            changed = True
    if changed:
        shapes = (plain, packed) if isinstance(op, linalg.Pack) else (packed, plain)
        source = cast_if_needed(rw, op.source, tensor_type(op.source).with_shape(shapes[0]))
        dest = cast_if_needed(rw, op.dest, tensor_type(op.dest).with_shape(shapes[1]))
        _recreate(rw, op, source, dest)
    return changed
