"""The interface of structured ops."""

from collections.abc import Sequence

from pyopt.dialects.linalg import payload
from pyopt.dialects.linalg.attributes import REDUCTION
from pyopt.dialects.linalg.payload import input_count, operand_shape
from pyopt.ir import DYNAMIC, AffineMap, Block, Use, Value
from pyopt.ir.affine_expr import DIM
from pyopt.ir.traits import RECURSIVE_EFFECTS, RECURSIVELY_SPECULATABLE
from pyopt.spec.constraints import ANY_RANKED_TENSOR, ANY_SHAPED
from pyopt.spec.fields import Body, Operands, Results
from pyopt.spec.interfaces import DestinationStyle


class Structured(DestinationStyle, traits=RECURSIVE_EFFECTS | RECURSIVELY_SPECULATABLE):
    """A nest of loops around `payload`, which has an argument for each operand.

    At the point `p` of the loops, operand `i` is read at `maps[i](p)`, and what the payload yields
    is written to `outs` in the same way.
    """

    implicit_terminator = "linalg.yield"
    effects = payload.structured_effects
    is_speculatable = payload.is_on_tensors
    verify_regions = payload.verify_arguments

    @property
    def maps(self) -> Sequence[AffineMap]:
        """For each operand, from the loops to its indices."""
        raise NotImplementedError

    @property
    def iterators(self) -> Sequence[str]:
        """PARALLEL or REDUCTION, for each loop."""
        raise NotImplementedError

    @property
    def ins(self) -> list[Value]:
        return self.operands[: input_count(self)]

    @property
    def outs(self) -> list[Value]:
        return self.operands[input_count(self) :]

    @property
    def input_uses(self) -> list[Use]:
        return self.operand_uses[: input_count(self)]

    @property
    def destination_uses(self) -> list[Use]:
        return self.operand_uses[input_count(self) :]

    @property
    def payload(self) -> Block:
        return self.regions[0].blocks[0]

    @property
    def yielded(self) -> list[Value]:
        return self.payload.terminator.operands

    @property
    def loop_count(self) -> int:
        return len(self.iterators)

    @property
    def is_all_parallel(self) -> bool:
        return REDUCTION not in self.iterators

    @property
    def is_on_tensors(self) -> bool:
        return payload.is_on_tensors(self)

    @property
    def is_on_buffers(self) -> bool:
        return payload.is_on_buffers(self)

    def reads(self, use: Use) -> bool:
        """Whether the payload uses the elements of this operand."""
        return self.payload.args[use.index].is_used

    def loop_sources(self) -> dict[int, tuple[Value, int]]:
        """For each loop, the first operand and dimension whose size is its trip count."""
        sources: dict[int, tuple[Value, int]] = {}
        for value, map in zip(self.operands, self.maps, strict=True):
            for dim, result in enumerate(map.results):
                if result.kind == DIM:
                    sources.setdefault(result.value, (value, dim))
        return sources

    def static_loop_ranges(self) -> list[int]:
        """Each loop's trip count, or DYNAMIC."""
        sources = sorted(self.loop_sources().items())
        return [operand_shape(value.type)[dim] for _, (value, dim) in sources]

    def verify_types_last(self) -> None:
        if self.operands and not (self.is_on_tensors or self.is_on_buffers):
            raise self.error("expected to have pure tensor or buffer semantics")
        maps = self.maps
        if len(maps) != len(self.operands):
            equal = f"to be equal to the number of input/output operands ({len(self.operands)})"
            raise self.error(f"expected the number of indexing_map ({len(maps)}) {equal}")
        for position, map in enumerate(maps):
            rank = len(operand_shape(self.operands[position].type))
            if map.symbol_count:
                raise self.error(f"unexpected symbols in indexing_map #{position}")
            if len(map.results) != rank:
                match = f"to match the result rank of indexing_map ({len(map.results)})"
                raise self.error(f"expected operand #{position} rank ({rank}) {match}")
        dim_count = max([map.dim_count for map in maps], default=0)
        whole = AffineMap.get(dim_count, 0, [result for map in maps for result in map.results])
        if whole.inverse() is None:
            raise self.error(f"invalid indexing maps are non-invertible: ({whole.format_bare()})")
        for position, map in enumerate(maps):
            if map.dim_count != self.loop_count:
                match = f"to have {self.loop_count} dim(s) to match the number of loops"
                raise self.error(f"expected indexing_map #{position} {match}")
        ranges = self.static_loop_ranges()
        if DYNAMIC not in ranges:
            for position, map in enumerate(maps):
                self._verify_bounds(position, map, ranges)

    def _verify_bounds(self, position: int, map: AffineMap, ranges: list[int]) -> None:
        """At the first and the last point of the loops."""
        first, last = map.evaluate([0] * len(ranges)), map.evaluate([n - 1 for n in ranges])
        if first is None or last is None:
            return
        for dim, size in enumerate(operand_shape(self.operands[position].type)):
            if size in (DYNAMIC, 0):
                continue
            if min(first[dim], last[dim]) < 0:
                where = f"expression #{dim} in {map.format_bare()}"
                raise self.error(f"unexpected result less than 0 at {where}")
            needed = max(first[dim], last[dim]) + 1
            is_exact = map.results[dim].kind == DIM
            if needed > size or (is_exact and needed != size):
                which = f"inferred input/output operand #{position} has shape's dimension #{dim}"
                relation = "" if is_exact else "greater than or equal to "
                raise self.error(f"{which} to be {relation}{needed}, but found {size}")


class InsOuts(Structured):
    """A structured op that takes any number of inputs and outputs."""

    inputs = Operands()
    outputs = Operands(ANY_SHAPED)
    result_tensors = Results(ANY_RANKED_TENSOR)
    body = Body()
