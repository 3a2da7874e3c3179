"""Matrix products and other contractions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from pyopt.dialects.linalg import payload, scalars, syntax
from pyopt.dialects.linalg.attributes import TYPE_FN
from pyopt.dialects.linalg.named import Fixed, Named, equation_maps, maps_in
from pyopt.ir import AffineMap, ArrayAttr, ShapedType, affine_dims
from pyopt.spec.constraints import ANY_SHAPED
from pyopt.spec.fields import OptionalProp, Prop, Results
from pyopt.spec.kinds import MAP_LIST

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer


class Contraction(Named):
    """Adds products of the two inputs to the output, after converting them to its element type."""

    recipe = scalars.multiply_add
    verify_regions = payload.verify_contraction

    def verify_types_last(self) -> None:
        if self.is_all_parallel:
            raise self.plain_error("expected at least 1 reduction")
        if not all(map.is_projected_permutation() for map in self.maps):
            raise self.plain_error("expected indexing maps to be projected permutations")


class Remappable(Contraction):
    """A contraction whose `indexing_maps` may be given, to transpose or broadcast its inputs."""

    indexing_maps = OptionalProp(MAP_LIST)
    cast = Prop(TYPE_FN, default="cast_signed", stored=False)
    equation: ClassVar[str]
    loops: ClassVar[str] = ""

    @classmethod
    def default_maps(cls) -> ArrayAttr | None:
        return equation_maps(cls.equation, cls.loops) if hasattr(cls, "equation") else None

    @property
    def maps(self) -> Sequence[AffineMap]:
        maps = self.attrs.get("indexing_maps") or self.default_maps()
        return () if maps is None else maps_in(maps)

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        maps = syntax.parse_indexing_maps(p, state) or cls.default_maps()
        if maps is None:
            raise p.op_error("expected 'indexing_maps' attribute")
        state.set_attr("indexing_maps", maps)
        syntax.parse_named(p, state)

    def print(self, p: Printer) -> None:
        maps = self.attrs.get("indexing_maps")
        if maps is not None and maps is not self.default_maps():
            p.write(f" indexing_maps = {p.text(maps)}")
        syntax.print_named(self, p)


class Contract(Remappable, name="linalg.contract"):
    """Any contraction, as its indexing maps describe it."""

    result_tensors = Results(ANY_SHAPED)

    def verify_types(self) -> None:
        maps = self.maps
        if "indexing_maps" not in self.attrs:
            raise self.error("requires attribute 'indexing_maps'")
        for value, map in zip(self.operands, maps, strict=False):
            problem = ""
            if not map.is_projected_permutation():
                problem = "provided affine_map is not a projected permutation"
            elif not isinstance(value.type, ShapedType) and map.results:
                problem = "affine_map specifies shaped access while operand has non-shaped type"
            elif isinstance(value.type, ShapedType) and value.type.rank != len(map.results):
                problem = "ranks of shaped operand and results of corresponding affine_map differ"
            elif map.dim_count != maps[0].dim_count:
                problem = "iteration spaces of provided affine_maps differ"
            if problem:
                raise self.plain_error(problem)
        if len(maps) == 3:
            self._verify_loops(maps)

    def _verify_loops(self, maps: Sequence[AffineMap]) -> None:
        uses = [[dim in map.results for map in maps] for dim in affine_dims(maps[0].dim_count)]
        contracting = [True, True, False]
        for loop, used in enumerate(uses):
            which = f"iteration space dim at index {loop}"
            if not any(used):
                raise self.plain_error(f"{which} not used to access any operand")
            if not used[2] and used != contracting:
                raise self.plain_error(
                    f"{which} is neither a contracting dim nor of parallel iteration type"
                )
        if contracting not in uses:
            raise self.plain_error("'indexing_maps' do not specify a contracting dimension")


class Matmul(Remappable, name="linalg.matmul"):
    """The product of two matrices."""

    equation = "m k, k n -> m n"

    def verify_types(self) -> None:
        for map, default in zip(self.maps[:2], maps_in(equation_maps(self.equation)), strict=False):
            if not set(map.results) <= set(default.results):
                raise self.error("Unexpected dim expression in map result.")
            if len(map.results) < 2 and list(map.results) != affine_dims(1, 2):
                raise self.error("Invalid broadcast requested, should be (d2).")


class Batched(Remappable):
    loops = "b m n k"

    def verify_types(self) -> None:
        if len(self.maps) != 3:
            raise self.error("Indexing_map attribute must have 3 affine maps.")
        *inputs, output = self.maps
        *default_inputs, default_output = maps_in(equation_maps(self.equation, self.loops))
        for map, default in zip(inputs, default_inputs, strict=True):
            self._verify_input(map, default)
        if len(output.results) != len(default_output.results):
            counts = f"{len(default_output.results)} dims, but got ({len(output.results)})"
            raise self.error(f"expects {counts}.")
        if output.results != default_output.results:
            raise self.error("Invalid output map result dimension.")

    def _verify_input(self, map: AffineMap, default: AffineMap) -> None:
        batch, _, _, k = affine_dims(4)
        if not set(map.results) <= set(default.results):
            outside = "(outside the set of default result dims)"
            raise self.error(f"Unexpected result dim expression {outside}.")
        if len(map.results) > 3:
            raise self.error("no. of result dim expressions exceeds 3.")
        if len(map.results) == 3:
            if map.results[0] is not batch:
                raise self.error("Invalid batch dimension expression.")
        elif map.results not in ((k,), (batch, k), default.results[1:]):
            raise self.error("Invalid broadcast requested.")


class BatchMatmul(Batched, name="linalg.batch_matmul"):
    """A matrix product for each element of a batch."""

    equation = "b m k, b k n -> b m n"


class BatchReduceMatmul(Batched, name="linalg.batch_reduce_matmul"):
    """The sum of a batch of matrix products."""

    equation = "b m k, b k n -> m n"


class Matvec(Contraction, Fixed, name="linalg.matvec"):
    """A matrix times a vector."""

    equation = "m k, k -> m"


class Vecmat(Contraction, Fixed, name="linalg.vecmat"):
    """A vector times a matrix."""

    equation = "k, k n -> n"


class BatchMatvec(Contraction, Fixed, name="linalg.batch_matvec"):
    """A matrix times a vector, for each element of a batch."""

    equation = "b m k, b k -> b m"


class BatchVecmat(Contraction, Fixed, name="linalg.batch_vecmat"):
    """A vector times a matrix, for each element of a batch."""

    equation = "b k, b k n -> b n"


class Dot(Contraction, Fixed, name="linalg.dot"):
    """The dot product of two vectors."""

    equation = "k, k ->"


class Mmt4D(Contraction, Fixed, name="linalg.mmt4d"):
    """A matrix times a transposed matrix, both stored in tiles."""

    equation = "M K m k, N K n k -> M N m n"
    loops = "M N K m n k"


class BatchMmt4D(Contraction, Fixed, name="linalg.batch_mmt4d"):
    """`linalg.mmt4d` for each element of a batch."""

    equation = "b M K m k, b N K n k -> b M N m n"
    loops = "b M N K m n k"


class QuantizedMatmul(Fixed, name="linalg.quantized_matmul"):
    """The product of two matrices, less their zero points."""

    equation = "m k, k n, , -> m n"
    recipe = scalars.quantized_multiply_add


class QuantizedBatchMatmul(Fixed, name="linalg.quantized_batch_matmul"):
    """`linalg.quantized_matmul` for each element of a batch."""

    equation = "b m k, b k n, , -> b m n"
    recipe = scalars.quantized_multiply_add
