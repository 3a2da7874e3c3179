"""The interface of structured ops."""

from collections.abc import Sequence

from pyopt.dialects.linalg import indexing, payload
from pyopt.dialects.linalg.attributes import REDUCTION
from pyopt.dialects.linalg.payload import input_count
from pyopt.ir import AffineMap, Block, Use, Value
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
    verify_types_last = indexing.verify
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
        return indexing.loop_sources(self, self.maps)

    def static_loop_ranges(self) -> list[int]:
        """Each loop's trip count, or DYNAMIC."""
        return indexing.static_loop_ranges(self, self.maps)


class InsOuts(Structured):
    """A structured op that takes any number of inputs and outputs."""

    inputs = Operands()
    outputs = Operands(ANY_SHAPED)
    result_tensors = Results(ANY_RANKED_TENSOR)
    body = Body()
