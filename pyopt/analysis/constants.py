"""Sparse conditional constant propagation, through branches, regions and calls.

It is optimistic: a block is unreachable until shown otherwise, and a value has no state until it is
given a constant, or is shown to vary.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pyopt.analysis.calls import Functions
from pyopt.ir import Attribute, Block, Operation, Type, Value, clone_op, traits
from pyopt.ir.dominance import is_graph_region
from pyopt.rewrite.folding import fold, materialize
from pyopt.spec.builder import Builder
from pyopt.spec.functions import FunctionLike
from pyopt.spec.interfaces import Branch, Call, Edge, RegionBranch, RegionExit, forwarded_uses
from pyopt.spec.mixed import constant_of


class Known(NamedTuple):
    """A constant, and the dialect that can make an op for it."""

    attr: Attribute
    dialect: str


class ConstantAnalysis:
    """`states` maps a value to its constant, or to None if it varies. Unreachable ones are absent."""

    def __init__(self, root: Operation) -> None:
        self.states: dict[Value, Known | None] = {}
        self.reached: set[Block] = set()
        self.followers: defaultdict[Value, dict[Value, None]] = defaultdict(dict)
        self.pending: deque[Operation] = deque()
        self.waiting: set[Operation] = set()
        self.stand_ins: dict[tuple[Known, Type], Value | None] = {}
        self.functions = Functions(root)
        self.escaping = self._escaping_functions(root)
        self.callers: defaultdict[Operation, dict[Operation, None]] = defaultdict(dict)
        self.exits: defaultdict[Operation, dict[Operation, None]] = defaultdict(dict)
        self._enter_regions(root)
        while self.pending:
            op = self.pending.popleft()
            self.waiting.discard(op)
            self._visit(op)

    def _escaping_functions(self, root: Operation) -> set[Operation]:
        """Those that may be called in ways that the analysis does not follow."""
        functions = self.functions
        escaping: set[Operation] = {f for f in functions.defined if functions.has_unseen_users(f)}
        if len(escaping) < len(functions.defined):
            for op in root.walk():
                referenced, callee = functions.referenced_by(op), functions.callee(op)
                if callee is not None:
                    referenced.remove(callee)
                escaping.update(referenced)
        return escaping

    def _queue(self, ops: Iterable[Operation]) -> None:
        for op in ops:
            if op not in self.waiting and op.block in self.reached:
                self.waiting.add(op)
                self.pending.append(op)

    def _join(self, value: Value, state: Known | None) -> None:
        pending = [(value, state)]
        while pending:
            value, state = pending.pop()
            if value in self.states:
                old = self.states[value]
                if old is None or (state is not None and state.attr is old.attr):
                    continue
                state = None
            self.states[value] = state
            self._queue(value.users)
            pending += [(follower, state) for follower in self.followers.get(value, ())]

    def _vary(self, values: Iterable[Value]) -> None:
        for value in values:
            self._join(value, None)

    def _flow(self, sources: Sequence[Value], targets: Sequence[Value]) -> None:
        """From now on, each target may be its source."""
        if [value.type for value in sources] != [value.type for value in targets]:
            self._vary(targets)
            return
        for source, target in zip(sources, targets, strict=True):
            self.followers[source][target] = None
            if source in self.states:
                self._join(target, self.states[source])

    def _reach(self, block: Block) -> None:
        if block not in self.reached:
            self.reached.add(block)
            self._queue(block.ops)

    def _enter_regions(self, op: Operation) -> None:
        """With nothing known of how they are entered."""
        for region in op.regions:
            if region.blocks:
                self._vary(region.args)
                self._reach(region.entry)

    def _visit(self, op: Operation) -> None:
        assert op.region is not None
        for value in op.operands:
            if value not in self.states:
                # A graph region may use a value to define it, so waiting for it could never end.
                if is_graph_region(op.region) and not _comes_first(value, op):
                    self._join(value, None)
                else:
                    return
        if isinstance(op, Call):
            self._visit_call(op)
        elif isinstance(op, RegionBranch):
            for edge in op.entry_edges(self._constants(op)):
                self._take_edge(op, edge, [use.value for use in op.entry_uses(edge)])
        elif op.regions:
            self._vary(op.results)
            if op in self.escaping or op not in self.functions.defined:
                self._enter_regions(op)
        elif op.successors:
            self._vary(op.results)
        elif op.results:
            self._evaluate(op)
        if op.successors:
            self._visit_branch(op)
        elif op.next_op is None and op.has(traits.TERMINATOR | traits.UNREGISTERED):
            self._visit_exit(op)

    def _constants(self, op: Operation) -> list[Attribute | None]:
        states = [self.states.get(value) for value in op.operands]
        return [None if state is None else state.attr for state in states]

    def _visit_branch(self, op: Operation) -> None:
        taken = op.taken_successor(self._constants(op)) if isinstance(op, Branch) else None
        for position, block in enumerate(op.successors):
            if taken is None or block is taken:
                self._flow(
                    op.successor_operands(position) if isinstance(op, Branch) else [], block.args
                )
                self._reach(block)

    def _take_edge(self, owner: Operation, edge: Edge, values: list[Value]) -> None:
        region, inputs = edge
        arriving = owner.results if region is None else region.args
        if arriving != inputs:
            passed = set(inputs)
            self._vary([value for value in arriving if value not in passed])
        self._flow(values, inputs)
        if region is not None:
            self._reach(region.entry)

    def _visit_exit(self, op: Operation) -> None:
        owner = op.parent
        if isinstance(owner, RegionBranch) and owner is not self.functions.root:
            values = [use.value for use in forwarded_uses(op) or []]
            edges = owner.edges(op.region)
            for edge in op.exit_edges(self._constants(op)) if isinstance(op, RegionExit) else edges:
                self._take_edge(owner, edge, values)
        elif isinstance(owner, FunctionLike) and op not in self.exits[owner]:
            self.exits[owner][op] = None
            for call in self.callers[owner]:
                self._return_to(call, op)

    def _return_to(self, call: Operation, exit: Operation) -> None:
        self._flow(exit.operands if exit.has(traits.RETURN_LIKE) else [], call.results)

    def _visit_call(self, call: Call) -> None:
        callee = self.functions.callee(call)
        self._enter_regions(call)
        if callee is None:
            self._vary(call.results)
        elif call not in self.callers[callee]:
            self.callers[callee][call] = None
            self._flow(call.call_operands, callee.body.args)
            self._reach(callee.body.entry)
            for exit in self.exits[callee]:
                self._return_to(call, exit)

    def _stand_in(self, value: Value) -> Value:
        """A detached constant op in the place of a value that is constant so far."""
        state = self.states[value]
        if state is None or constant_of(value) is not None:
            return value
        key = (state, value.type)
        if key not in self.stand_ins:
            made = self.stand_ins[key] = materialize(
                Builder(), state.dialect, state.attr, value.type
            )
            if made is not None:
                self.states[made] = state
        return self.stand_ins[key] or value

    def _evaluate(self, op: Operation) -> None:
        """Folds a copy of `op`, since a fold may change its op."""
        attr = constant_of(op.results[0])
        if attr is not None:
            self._join(op.results[0], Known(attr, op.info.dialect))
            return
        copy = Builder(op).insert(clone_op(op, {v: self._stand_in(v) for v in op.operands}))
        folded = fold(copy)
        copy.erase()
        if not folded:
            self._vary(op.results)
            return
        for result, item in zip(op.results, folded, strict=True):
            if isinstance(item, Attribute):
                self._join(result, Known(item, op.info.dialect))
            elif item.producer is copy:
                self._join(result, None)
            else:
                self._flow([item], [result])


def _comes_first(value: Value, user: Operation) -> bool:
    producer = value.producer
    return producer is None or producer.block is not user.block or producer.is_before(user)
