"""Fuses an elementwise linalg.generic into the generic that consumes its result.

%t = generic ins(%a) { exp }               %r = generic ins(%a, %b) { exp; addf }
%r = generic ins(%t, %b) { addf }    =>
"""

from pyopt.dialects import linalg
from pyopt.dialects.affine.applied import Applied
from pyopt.dialects.affine.builders import apply
from pyopt.dialects.linalg import builders
from pyopt.ir import AffineMap, Operation, Use, Value
from pyopt.ir.limits import LONG_CHAIN
from pyopt.ir.reports import remark_missed, remark_passed
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.builder import Builder
from pyopt.spec.effects import is_effect_free
from pyopt.transforms.linalg.operands import bounded_loops


def has_one_use(op: Operation) -> bool:
    uses = [result.first_use for result in op.results if result.first_use is not None]
    return len(uses) == 1 and uses[0].next_use is None


def _can_repeat(scalar: Operation) -> bool:
    """An assertion keeps its producer alive, so a copy of it checks only what has been checked."""
    return is_effect_free(scalar) or scalar.name == "cf.assert"


class Fusion:
    """Of the producer of `use`, an input of a generic, into that generic, which is its only use."""

    def __init__(self, producer: linalg.Generic, consumer: linalg.Generic, use: Use) -> None:
        self.producer = producer
        self.consumer = consumer
        self.position = use.index
        self.result_number = use.value.index
        self.inputs = len(producer.ins)
        self.read_map = consumer.maps[use.index]
        self.written_map = producer.maps[self.inputs + self.result_number]
        self.other_maps = [map for n, map in enumerate(consumer.maps) if n != use.index]

    @property
    def is_plain(self) -> bool:
        """Whether the producer has one result, and both go through it alike."""
        return (
            len(self.producer.results) == 1
            and self.written_map is self.read_map
            and not any(map(self.producer.reads, self.producer.destination_uses))
        )

    def producer_point(self) -> AffineMap:
        """From the consumer's loops to the producer's."""
        inverse = self.written_map.inverse()
        assert inverse is not None
        return inverse.compose(self.read_map)

    def producer_maps(self) -> list[AffineMap]:
        """Of the producer's operands, over the consumer's loops."""
        inverse = self.written_map.inverse()
        assert inverse is not None
        return [map.compose(inverse).compose(self.read_map) for map in self.producer.maps]

    def kept_results(self) -> list[int]:
        """The producer's results whose outputs the fused op needs, for their values or sizes."""
        producer, kept = self.producer, []
        remaining = dict(enumerate(producer.maps))
        for result, out in zip(producer.results, producer.destination_uses, strict=True):
            del remaining[out.index]
            maps = [*remaining.values(), *self.other_maps]
            loops = max([map.dim_count for map in maps])
            if producer.reads(out) or len(bounded_loops(maps)) != loops:
                kept.append(result.index)
                remaining[out.index] = producer.maps[out.index]
        return kept

    def obstacle(self) -> str:
        """Why it cannot be done, or ""."""
        producer, consumer = self.producer, self.consumer
        if not producer.is_all_parallel:
            return "it is a reduction"
        if not self.written_map.is_permutation:
            return "it does not write each element of its result once"
        if not all(map(_can_repeat, producer.payload.body_ops)):
            return "its body touches memory"
        maps, kept = self.producer_maps(), self.kept_results()
        bounding = self.other_maps + maps[: self.inputs]
        if consumer.is_all_parallel:
            bounding += [maps[self.inputs + number] for number in kept]
        if len(bounded_loops(bounding)) != consumer.loop_count:
            return "no operand would be left to give the size of a loop"
        if any(map(producer.reads, producer.destination_uses)) and not self._visits_once():
            return "it updates its output, and the consumer would repeat that"
        return ""

    def _visits_once(self) -> bool:
        own = bounded_loops([self.read_map])
        ranges = self.consumer.static_loop_ranges()
        return all(size == 1 for loop, size in enumerate(ranges) if loop not in own)

    def apply(self, rw: Rewriter) -> None:
        producer, consumer, at = self.producer, self.consumer, self.position
        kept = [self.inputs + number for number in self.kept_results()]
        inputs = len(consumer.ins)
        # Each operand of the fused op, as the op and the position that it comes from.
        sources = [
            *[(consumer, n) for n in range(at)],
            *[(producer, n) for n in range(self.inputs)],
            *[(consumer, n) for n in range(at + 1, inputs)],
            *[(producer, n) for n in kept],
            *[(consumer, n) for n in range(inputs, len(consumer.operands))],
        ]
        maps_of = {producer: self.producer_maps(), consumer: list(consumer.maps)}
        operands = [op.operands[n] for op, n in sources]
        split = inputs - 1 + self.inputs

        def body(b: Builder, args: list[Value]) -> list[Value]:
            mapping = {op.payload.args[n]: arg for (op, n), arg in zip(sources, args, strict=True)}
            produced = self._clone_producer(b, mapping)
            mapping[consumer.payload.args[at]] = produced[self.result_number]
            for scalar in consumer.payload.body_ops:
                b.clone(scalar, mapping)
            own = [mapping.get(value, value) for value in consumer.yielded]
            return [produced[n - self.inputs] for n in kept] + own

        maps = [maps_of[op][n] for op, n in sources]
        fused = builders.generic(
            rw, operands[:split], operands[split:], maps, consumer.iterators, body
        )
        rw.replace(consumer, fused.results[len(kept) :])

    def _clone_producer(self, b: Builder, mapping: dict[Value, Value]) -> list[Value]:
        scalars = self.producer.payload.body_ops
        indices = [scalar for scalar in scalars if isinstance(scalar, linalg.Index)]
        if indices:
            point = [b.value(linalg.Index, dim=loop) for loop in range(self.consumer.loop_count)]
            map = self.producer_point()
            for index in indices:
                mapping[index.result] = apply(
                    b, Applied(map.with_results([map.results[index.dim]]), point)
                )
        for scalar in scalars:
            if not isinstance(scalar, linalg.Index):
                b.clone(scalar, mapping)
        return [mapping.get(value, value) for value in self.producer.yielded]


def _fusion_at(use: Use) -> Fusion | None:
    producer, consumer = use.value.producer, use.op
    if not (isinstance(producer, linalg.Generic) and isinstance(consumer, linalg.Generic)):
        return None
    is_input = use.index < len(consumer.ins)
    return Fusion(producer, consumer, use) if is_input and has_one_use(producer) else None


def _is_longer(op: linalg.Generic, count: int) -> bool:
    scalar = op.payload.first_op
    while scalar is not None and count:
        scalar, count = scalar.next_op, count - 1
    return scalar is not None


def _can_wait(fusion: Fusion) -> bool:
    """Each fusion copies both bodies. So a short one joins its own consumer before a long one joins it.

    The ops end up in the same order, and each is copied a logarithmic number of times.
    """
    consumer, scalars = fusion.consumer, fusion.consumer.payload.ops
    if not (_is_longer(fusion.producer, LONG_CHAIN + 2 * len(scalars)) and fusion.is_plain):
        return False
    if any(isinstance(scalar, linalg.Index) for scalar in scalars):  # fusing would move it
        return False
    following = [_fusion_at(use) for result in consumer.results for use in result.uses[:1]]
    return any(later and later.is_plain and not later.obstacle() for later in following)


def fuse_producer(op: linalg.Generic, rw: Rewriter) -> bool:
    """Fuse the first input that can be, of those whose producers have no other use."""
    for use in op.input_uses:
        if fusion := _fusion_at(use):
            producer = fusion.producer
            if _can_wait(fusion):
                return False
            obstacle = fusion.obstacle()
            if not obstacle:
                remark_passed(producer, "fused into its consumer")
                fusion.apply(rw)
                return True
            remark_missed(producer, f"not fused into its consumer: {obstacle}")
    return False
