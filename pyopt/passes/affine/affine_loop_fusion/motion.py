"""Proving that two nests can be brought together past the ops between them."""

from __future__ import annotations

from pyopt.analysis.accesses import Access, Nest
from pyopt.analysis.conditions import ALWAYS, NEVER, Condition
from pyopt.analysis.dependences import Obstacle, distinct_accesses, find_dependence
from pyopt.analysis.touches import Memory, Touch
from pyopt.ir import Operation
from pyopt.ir.reports import place_of


class Motion:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self._touches: dict[Operation, list[Touch]] = {}

    def changed(self, op: Operation) -> None:
        self._touches.pop(op, None)

    def _touches_of(self, op: Operation) -> list[Touch]:
        if op not in self._touches:
            found = {touch.key: touch for touch in self.memory.all_touches(op)}
            self._touches[op] = list(found.values())
        return self._touches[op]

    def order_obstacle(self, first: Operation, second: Operation) -> Obstacle | None:
        """Why `second` must stay after `first`."""
        return _value_obstacle(first, second) or self._memory_obstacle(first, second)

    def _memory_obstacle(self, first: Operation, second: Operation) -> Obstacle | None:
        earlier, later = self._touches_of(first), self._touches_of(second)
        if not any(self.memory.may_conflict(one, other) for one in earlier for other in later):
            return None
        nest = Nest([first, second], self.memory)
        firsts = [access for access in nest.accesses if first.contains(access.op)]
        seconds = nest.accesses[len(firsts) :]

        def across(source: Access, target: Access) -> Condition:
            return ALWAYS if source.number < len(firsts) <= target.number else NEVER

        return find_dependence(nest, distinct_accesses(firsts) + distinct_accesses(seconds), across)

    def meeting_point(
        self, first: Operation, second: Operation, preferred: Operation
    ) -> Operation | Obstacle:
        """The op that `first` can move down to just before, and `second` up: `preferred`, if it can be."""
        needed = _value_obstacle(first, second)
        if needed is not None:
            return needed
        between: list[Operation] = []
        op = first.next_op
        while op is not None and op is not second:
            between.append(op)
            op = op.next_op
        point = between.index(preferred) if preferred is not second else len(between)
        for position in range(len(between) - 1, point - 1, -1):
            if self.order_obstacle(between[position], second):
                point = position + 1
                break
        for position in range(point):
            obstacle = self.order_obstacle(first, between[position])
            if obstacle is not None:
                for passed in between[position:point]:
                    if self.order_obstacle(passed, second):
                        return obstacle
                return between[position]
        return between[point] if point < len(between) else second


def _value_obstacle(first: Operation, second: Operation) -> Obstacle | None:
    if not any(second.contains(user) for user in first.users):
        return None
    return Obstacle(f"the op at {place_of(second)} uses a result of that at {place_of(first)}")
