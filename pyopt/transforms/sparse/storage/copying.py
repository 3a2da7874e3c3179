"""Building a tensor from the entries of others."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import bufferization, sparse_tensor, tensor
from pyopt.dialects.linalg import builders as linalg_builders
from pyopt.dialects.scf.builders import Yielded
from pyopt.dialects.sparse_tensor import SparseType
from pyopt.dialects.tensor import builders as tensor_builders
from pyopt.ir import DYNAMIC, AffineMap, TensorType, Type, Value, index, types_of
from pyopt.spec.builder import Builder
from pyopt.transforms.sparse.scalars import is_nonzero
from pyopt.transforms.sparse.storage.emitter import Emitter
from pyopt.transforms.sparse.storage.staging import is_sparse_constant


def dimension_sizes(b: Builder, source: Value) -> list[Value]:
    return [tensor_builders.folded_dim(b, source, d) for d in range(SparseType(source).dim_rank)]


def for_each_entry(
    b: Builder,
    source: Value,
    body: Callable[..., Yielded],
    inits: Sequence[Value] = (),
    order: AffineMap | None = None,
) -> list[Value]:
    """`body(coordinates, value, *carried)`"""
    type = SparseType(source)
    carried = types_of(inits)
    loop = b.op(sparse_tensor.Foreach, source, list(inits), outputs=carried, level_order=order)
    with b.saved():
        scalars: list[Type] = [*[index] * type.dim_rank, type.element]
        args = b.new_block(loop.regions[0], scalars + carried).args
        yielded = body(args[: type.dim_rank], *args[type.dim_rank :])
        b.op(sparse_tensor.Yield, list(yielded or ()))
    return loop.results


class Collector:
    """A new tensor, all zeros, that entries are put into in the order of its storage."""

    def __init__(
        self, b: Builder, type: TensorType, sizes: Sequence[Value], hint: Value | None = None
    ) -> None:
        self.b, self.e = b, Emitter(b)
        self.type = SparseType(type)
        dynamic = [size for size, known in zip(sizes, type.shape, strict=True) if known == DYNAMIC]
        self.tensor = b.value(bufferization.AllocTensor, dynamic, size_hint=hint, result=type)
        if not self.type.is_sparse:
            self.tensor = linalg_builders.fill(b, self.e.zero(type.element), self.tensor).results[0]

    def collect(
        self,
        source: Value,
        skip_zeros: bool,
        place: Callable[[list[Value]], list[Value]] = list,
        order: AffineMap | None = None,
    ) -> None:
        """`place` maps the coordinates of each entry of `source` to where it goes."""

        def put(coordinates: list[Value], value: Value, dest: Value) -> list[Value]:
            target = place(coordinates)

            def insert() -> list[Value]:
                element = self.e.cast(value, self.type.element)
                return [self.b.value(tensor.Insert, element, dest, target, result=dest.type)]

            if not skip_zeros:
                return insert()
            return self.e.branch(is_nonzero(self.b, value), insert, lambda: [dest])

        self.tensor = for_each_entry(self.b, source, put, [self.tensor], order)[0]

    def finish(self) -> Value:
        if not self.type.is_sparse:
            return self.tensor
        return self.b.value(sparse_tensor.Load, self.tensor, has_inserts=True)


def copy_entries(b: Builder, source: Value, dest: SparseType) -> Value:
    """`source` in another format, which takes its entries in the order in which they come."""
    is_constant = is_sparse_constant(source)
    order = dest.dim_to_lvl if is_constant and not dest.is_identity else None
    collector = Collector(b, dest.type, dimension_sizes(b, source))
    collector.collect(source, not (is_constant or SparseType(source).is_sparse), order=order)
    return collector.finish()
