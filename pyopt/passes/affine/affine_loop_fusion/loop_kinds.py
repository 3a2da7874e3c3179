"""What mlir-opt's choice of fusions asks about one nest. It compares only accesses to one memref."""

from __future__ import annotations

from pyopt.analysis.accesses import Access, Nest
from pyopt.analysis.conditions import NEVER, Condition, all_of, equal, precedes
from pyopt.analysis.dependences import (
    carried_at,
    carried_dependence,
    conflicting_pairs,
    dependence,
    distinct_accesses,
    find_dependence,
    runs_before,
    source_counters,
    target_counters,
)
from pyopt.analysis.reductions import all_reductions
from pyopt.analysis.touches import Memory
from pyopt.dialects import affine
from pyopt.ir import Operation, Value
from pyopt.ir.limits import MAX_ACCESS_PAIRS
from pyopt.ir.traits import UNREGISTERED


class LoopKinds:
    """Remembers each nest that it looks at, until `forget`."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self._nests: dict[Operation, Nest] = {}
        self._parallel: dict[Operation, bool] = {}

    def forget(self) -> None:
        self._nests.clear()
        self._parallel.clear()

    def nest(self, loop: Operation) -> Nest:
        if loop not in self._nests:
            self._nests[loop] = Nest([loop], self.memory)
        return self._nests[loop]

    def _unprivatized(self, loop: Operation) -> Nest:
        """As mlir-opt sees it: a buffer allocated in a loop is the same in each iteration."""
        nest = self.nest(loop)
        if any(access.private_depth for access in nest.accesses):
            nest = Nest([loop], self.memory)
            for access in nest.accesses:
                access.private_depth = 0
        return nest

    def is_parallel(self, loop: Operation) -> bool:
        return not loop.results and self._is_parallel_in_memory(loop)

    def is_reduction(self, loop: affine.For) -> bool:
        """Whether all that orders its iterations is `iter_args` that each add up, or the like."""
        return bool(all_reductions(loop)) and self._is_parallel_in_memory(loop)

    def _is_parallel_in_memory(self, loop: Operation) -> bool:
        if loop not in self._parallel:
            nest = self.nest(loop)
            self._parallel[loop] = (
                all(isinstance(access.op, affine.Access) for access in nest.accesses)
                and not any(op.info.traits & UNREGISTERED for op in loop.walk())
                and carried_dependence(nest) is None
            )
        return self._parallel[loop]

    def has_cycle(self, loop: Operation) -> bool:
        """Whether some access depends on itself, perhaps by way of others."""
        nest = self._unprivatized(loop)
        followers: dict[Access, list[Access]] = {}
        for count, (source, target) in enumerate(conflicting_pairs(nest, _affine(nest))):
            if count == MAX_ACCESS_PAIRS:
                return True
            if source.touch.memref is target.touch.memref:
                if dependence(nest, source, target, runs_before(source, target)):
                    followers.setdefault(source, []).append(target)
        count = -1
        while count != len(followers):  # drop those that lead to no cycle
            count = len(followers)
            followers = {a: bs for a, bs in followers.items() if any(b in followers for b in bs)}
        return bool(followers)

    def independent_depth(
        self, loop: Operation, memrefs: list[Value], most: int, outer: int
    ) -> int:
        """How many loops, up to `most`, carry no dependence on `memrefs`, counting `outer` loops too."""
        nest = self._unprivatized(_outermost(loop, outer))
        accesses = [a for a in _inside(nest, loop) if a.touch.memref in memrefs]
        for depth in range(most):
            if _depends(nest, accesses, carried_at(depth)):
                return depth
        return most

    def moving_loops(self, loop: Operation, count: int, outer: int) -> list[bool]:
        """For the first `count` loops, counting `outer` loops too: whether a dependence moves along it."""
        nest = self._unprivatized(_outermost(loop, outer))
        accesses = _inside(nest, loop)
        earlier, later = source_counters(count), target_counters(count)
        moves = [equal(earlier[k], later[k]).negated() for k in range(count)]
        return [_depends(nest, accesses, all_of([precedes(earlier, later), m])) for m in moves]


def _outermost(loop: Operation, outer: int) -> Operation:
    around = [op for op in loop.ancestors() if isinstance(op, affine.For)] if outer else []
    return around[-1] if around else loop


def _affine(nest: Nest) -> list[Access]:
    return [access for access in nest.accesses if isinstance(access.op, affine.Access)]


def _inside(nest: Nest, loop: Operation) -> list[Access]:
    return distinct_accesses([access for access in _affine(nest) if loop in access.loops])


def _depends(nest: Nest, accesses: list[Access], order: Condition) -> bool:
    def on_one_memref(source: Access, target: Access) -> Condition:
        return order if source.touch.memref is target.touch.memref else NEVER

    return find_dependence(nest, accesses, on_one_memref) is not None
