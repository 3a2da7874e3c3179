"""Rebuilding a nest of loops with vectors in the place of scalars."""

from collections.abc import Sequence

from pyopt.analysis.reductions import Reduction, all_reductions
from pyopt.dialects import affine, arith, ub, vector
from pyopt.dialects.affine.applied import Applied
from pyopt.dialects.affine.builders import apply, build_for, composed_apply
from pyopt.dialects.arith.builders import REDUCTION_OPS, constant, identity_attr, identity_value
from pyopt.dialects.vector.builders import broadcast, transfer_read, transfer_write
from pyopt.ir import (
    AffineMap,
    DenseAttr,
    Operation,
    Type,
    Value,
    ValueMap,
    VectorType,
    affine_constant,
    affine_dim,
    i1,
    traits,
)
from pyopt.ir.reports import place_of
from pyopt.passes.affine.affine_super_vectorize.lanes import Declined, Lanes
from pyopt.spec.builder import Builder
from pyopt.spec.effects import is_speculatable
from pyopt.spec.mixed import constant_of

_VECTOR_KINDS = {
    "addf": "add",
    "addi": "add",
    "mulf": "mul",
    "muli": "mul",
    "andi": "and",
    "ori": "or",
    "xori": "xor",
    "maxs": "maxsi",
    "maxu": "maxui",
    "mins": "minsi",
    "minu": "minui",
}
"""The `vector.kind` of each reduction that it spells differently."""


def vectorize_nest(root: affine.For, lanes: Lanes) -> None:
    """Replaces `root`, or raises Declined."""
    widening = _Widening(root, lanes)
    try:
        widening.loop(root)
    except Declined:
        widening.loops[root].erase()
        raise
    root.replace_uses(widening.reduce(root))
    root.erase()


class _Widening:
    """Each value of the old nest gets a vector, or a scalar if it is an index that all lanes share."""

    def __init__(self, root: affine.For, lanes: Lanes) -> None:
        self.root = root
        self.lanes = lanes
        self.b = Builder(root)
        self.vectors: ValueMap = {}
        self.scalars: ValueMap = {}
        self.loops: dict[affine.For, affine.For] = {}
        self.reductions: list[Reduction] = all_reductions(root) or []

    def vector_type(self, element: Type) -> VectorType:
        return VectorType.get(self.lanes.shape, element)

    def scalar(self, value: Value) -> Value:
        if value in self.scalars or not self.root.defines(value):
            return self.scalars.get(value, value)
        if not isinstance(value.producer, arith.Constant):
            raise Declined("a subscript or a bound is computed by more than affine.apply")
        return self.b.clone(value.producer).result

    def applied(self, applied: Applied) -> Applied:
        return Applied(applied.map, [self.scalar(value) for value in applied.operands])

    def vector(self, value: Value, user: Operation) -> Value:
        known = self.vectors.get(value)
        if isinstance(value.producer, arith.Constant):
            open_blocks = [self.loops[loop].body_block for loop in self.lanes.around(user)]
            if known is None or known.block not in open_blocks:
                known = self.splat(value.producer, user)
        elif known is None:
            known = self.uniform(value, user)
        self.vectors[value] = known
        return known

    def splat(self, source: arith.Constant, user: Operation) -> Value:
        """At the start of the innermost vectorized loop."""
        b = Builder(source)
        b.at_start(self.loops[self.lanes.around(user)[0]].body_block)
        type = self.vector_type(source.result.type)
        return b.value(arith.Constant, value=DenseAttr.get(type, [source.value]), result=type)

    def uniform(self, value: Value, user: Operation) -> Value:
        """A broadcast, just after the value's definition."""
        is_counter = value.producer is None and value.block.parent not in self.lanes.dimensions
        if self.root.defines(value) and not is_counter:
            raise Declined(f"the {user.name} at {place_of(user)} uses an index as data")
        b = Builder()
        b.locate(value.loc)
        b.after_value(self.scalar(value))
        return broadcast(b, self.scalar(value), self.vector_type(value.type))

    def loop(self, old: affine.For) -> None:
        b, dimension = self.b, self.lanes.dimensions.get(old)
        if old is self.root:
            types = [self.vector_type(type) for type in old.result_types]
            inits = [
                identity_value(b, r.kind, t) for r, t in zip(self.reductions, types, strict=True)
            ]
        else:
            inits = [self.vector(init, old) for init in old.inits]
        step = old.step if dimension is None else self.lanes.shape[dimension]
        bounds = self.applied(old.lower_bound), self.applied(old.upper_bound)
        new = self.loops[old] = build_for(b, *bounds, step, inits)
        for terminator in new.body_block.ops:
            terminator.erase()
        self.scalars[old.induction_var] = new.induction_var
        self.vectors.update(
            zip(old.iter_args + old.results, new.iter_args + new.results, strict=True)
        )
        with b.saved():
            b.at_end(new.body_block)
            may_have_tail = old.constant_range is None or old in self.lanes.have_tails
            mask = self.mask([old]) if old is self.root and inits and may_have_tail else None
            for op in old.body_block.ops:
                b.locate(op)
                self.op(op)
        if mask is not None:
            self.mask_contributions(new, mask)

    def op(self, op: Operation) -> None:
        if isinstance(op, affine.For):
            self.loop(op)
        elif isinstance(op, affine.Read):
            self.read(op)
        elif isinstance(op, affine.Write):
            self.write(op)
        elif isinstance(op, arith.Constant):
            self.vector(op.result, op)
        elif isinstance(op, affine.Apply):
            if any(value in self.vectors and not constant_of(value) for value in op.operands):
                raise Declined(f"the affine.apply at {place_of(op)} takes a value used as data")
            self.scalars[op.result] = apply(self.b, self.applied(op.applied))
        elif op.has(traits.ELEMENTWISE) or isinstance(op, affine.Yield | ub.Poison):
            self.elementwise(op)
        else:
            raise Declined(f"the {op.name} at {place_of(op)} has no form for vectors")

    def elementwise(self, op: Operation) -> None:
        operands = [self.vector(value, op) for value in op.operands]
        if not is_speculatable(op) and self.lanes.have_tails.intersection(self.lanes.around(op)):
            # Lanes past the end hold anything, and must not divide by zero.
            mask = self.mask([self.loop_along(op, n) for n in range(len(self.lanes.shape))])
            ones = constant(self.b, 1, operands[-1].type)
            operands[-1] = self.b.value(arith.Select, mask, operands[-1], ones)
        types = [self.vector_type(type) for type in op.result_types]
        new = self.b.generic(op.info, operands, types, op.attrs)
        self.vectors.update(zip(op.results, new.results, strict=True))

    def loop_along(self, op: Operation, dimension: int) -> affine.For | int:
        """The loop around `op` for one dimension of the vector; or else that dimension's size."""
        loops = [loop for loop in self.lanes.around(op) if self.lanes.dimensions[loop] == dimension]
        return loops[0] if loops else self.lanes.shape[dimension]

    def indices(self, access: affine.Access) -> list[Value]:
        at = self.applied(access.subscripts)
        if at.map is AffineMap.identity(access.memref_type.rank):
            return at.operands
        is_read = isinstance(access, affine.Read)
        if is_read and any(isinstance(value.producer, affine.Apply) for value in at.operands):
            raise Declined(f"the load at {place_of(access)} computes with an affine.apply")
        return [apply(self.b, at.with_results([result])) for result in at.map.results]

    def permutation(self, access: affine.Access) -> AffineMap:
        results = [affine_constant(0)] * len(self.lanes.shape)
        for loop in self.lanes.around(access):
            position = self.lanes.subscript_of(access, loop)
            if position is not None:
                results[self.lanes.dimensions[loop]] = affine_dim(position)
        return AffineMap.get(access.memref_type.rank, 0, results)

    def read(self, load: affine.Read) -> None:
        type, indices = self.vector_type(load.result.type), self.indices(load)
        map = self.permutation(load)
        self.vectors[load.result] = transfer_read(self.b, type, load.memref, indices, map=map)

    def write(self, store: affine.Write) -> None:
        value, indices = self.vector(store.value, store), self.indices(store)
        loops = self.lanes.around(store)
        mask = None
        if any(self.lanes.may_overrun(store, loop) for loop in loops):
            loops.sort(key=lambda loop: self.lanes.subscript_of(store, loop) or 0)
            mask = self.mask(loops)
        transfer_write(self.b, value, store.memref, indices, self.permutation(store), mask)

    def mask(self, dimensions: Sequence[affine.For | int]) -> Value:
        """True in the lanes that stand for iterations. A plain size is a dimension that is all true."""
        sizes = [n if isinstance(n, int) else self.loops[n].step for n in dimensions]
        left = [
            constant(self.b, n) if isinstance(n, int) else self.iterations_left(self.loops[n])
            for n in dimensions
        ]
        return self.b.value(vector.CreateMask, left, result=VectorType.get(sizes, i1))

    def iterations_left(self, loop: affine.For) -> Value:
        bound = loop.upper_bound
        cls = affine.Apply if len(bound.map.results) == 1 else affine.Min
        end = self.b.op(cls, bound.operands, map=bound.map)
        left = composed_apply(
            self.b, affine_dim(0) - affine_dim(1), [end.result, loop.induction_var]
        )
        if not end.is_used:
            end.erase()
        return left

    def mask_contributions(self, loop: affine.For, mask: Value) -> None:
        """Lanes past the upper bound contribute the reduction's identity."""
        for reduction, identity in zip(all_reductions(loop) or (), loop.inits, strict=True):
            combiner, contribution = reduction.combiner, reduction.contribution
            chosen = Builder(combiner).value(arith.Select, mask, contribution, identity)
            combiner.set_operand(combiner.operands.index(contribution), chosen)

    def reduce(self, root: affine.For) -> list[Value]:
        """Combines the lanes of each result, and then the initial value."""
        b = Builder(root)
        totals = []
        for reduction, result, init in zip(self.reductions, root.results, root.inits, strict=True):
            kind = _VECTOR_KINDS.get(reduction.kind, reduction.kind)
            total = b.value(vector.Reduction, self.vectors[result], kind=kind, dest=result.type)
            if constant_of(init) is not identity_attr(reduction.kind, init.type):
                total = b.value(REDUCTION_OPS[reduction.kind], total, init)
            totals.append(total)
        return totals
