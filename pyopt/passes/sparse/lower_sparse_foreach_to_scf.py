from pyopt.dialects import memref, sparse_tensor
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.sparse_tensor import SparseType
from pyopt.ir import DenseAttr, Operation, SparseElementsAttr, Value
from pyopt.passes.registry import define_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.mixed import constant_of
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.level_arrays import Level, Place
from pyopt.transforms.sparse.loops import Loops
from pyopt.transforms.sparse.scalars import scalar_constant
from pyopt.transforms.sparse.spaces import Space
from pyopt.transforms.sparse.tensors import translate, values_buffer

PATTERNS: OpTable[Pattern] = OpTable()


@define_pass(on="func.func", title="LowerForeachToSCF")
def lower_sparse_foreach_to_scf(function: Operation) -> None:
    """Turn each sparse_tensor.foreach into loops over the tensor's arrays.

    A loop over a `sparse<...>` constant is unrolled, and sparse_tensor.crd_translate becomes
    affine.apply.

        sparse_tensor.foreach in %v do {        scf.for %p = %first to %end step %c1 {
        ^bb0(%i: index, %x: f64):          =>     %i = memref.load %coordinates[%p]
          ...                                     %x = memref.load %values[%p]
    """
    apply_greedily(function, PATTERNS)


@PATTERNS.on(sparse_tensor.CrdTranslate)
def _translate_by_map(op: sparse_tensor.CrdTranslate, rw: Rewriter) -> bool:
    from pyopt.dialects import affine  # which few formats need

    map = op.encoder.dim_to_lvl if op.direction == "dim_to_lvl" else op.encoder.lvl_to_dim
    if map is None or map.symbol_count:
        raise op.error("cannot translate coordinates by a map that has symbols")
    maps = [map.with_results([result]) for result in map.results]
    rw.replace(op, [rw.value(affine.Apply, op.in_crds, map=part) for part in maps])
    return True


@PATTERNS.on(sparse_tensor.Foreach)
def _lower_foreach(op: sparse_tensor.Foreach, rw: Rewriter) -> bool:
    entries = constant_of(op.tensor)
    if isinstance(entries, SparseElementsAttr):
        rw.replace(op, _unroll(op, entries, rw))
    else:
        rw.replace(op, _emit_loops(op, rw))
    return True


def _unroll(op: sparse_tensor.Foreach, entries: SparseElementsAttr, rw: Rewriter) -> list[Value]:
    type, values = SparseType(op.tensor), entries.values
    if not isinstance(values, DenseAttr):
        raise op.error("cannot visit a constant whose elements are strings")
    flat = entries.indices.integers()
    count = entries.indices.shaped.element_count // max(type.dim_rank, 1)
    flat *= count * type.dim_rank // max(len(flat), 1)
    points = [flat[n * type.dim_rank : (n + 1) * type.dim_rank] for n in range(count)]
    order = op.level_order

    def rank(number: int) -> list[int]:
        return (order and order.evaluate(points[number])) or points[number]

    carried = op.init_args
    firsts = {tuple(points[number]): number for number in reversed(range(count))}
    for number in sorted(firsts.values(), key=rank):
        args = [constant(rw, coordinate) for coordinate in points[number]]
        args.append(scalar_constant(rw, values.element(number), type.element))
        mapping = dict(zip(op.body.args, args + carried, strict=True))
        for inner in op.body.body_ops:
            rw.clone(inner, mapping)
        carried = [mapping.get(value, value) for value in op.body.terminator.operands]
    return carried


def _emit_loops(op: sparse_tensor.Foreach, rw: Rewriter) -> list[Value]:
    type = SparseType(op.tensor)
    if op.level_order is not None and not op.level_order.is_identity:
        raise op.error("can follow an 'order' only over a sparse<...> constant")
    values = values_buffer(rw, op.tensor)
    levels = [Level(rw, op.tensor, number) for number in range(type.lvl_rank)]

    def visit(place: Place, coordinates: list[Value], carried: list[Value]) -> list[Value]:
        value = rw.value(memref.Load, values, place.indices)
        if type.is_sparse:
            coordinates = translate(rw, type.encoding, coordinates, "lvl_to_dim")
        end = op.body.terminator
        assert rw.block is not None
        rw.merge_blocks(op.body, rw.block, [*coordinates, value, *carried])
        results = list(end.operands)
        rw.erase(end)
        return results

    if not levels:
        return visit(Place(), [], op.init_args)
    return Space(rw, levels, Place(), flattens=False).walk(Loops(rw, op.name), op.init_args, visit)
