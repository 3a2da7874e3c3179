"""Chooses the calls to inline, and the order."""

from collections import Counter
from collections.abc import Callable

from pyopt.analysis.calls import Functions, callees_first
from pyopt.analysis.cycles import Cycles
from pyopt.ir import Operation
from pyopt.ir.limits import LONG_CHAIN
from pyopt.ir.reports import remark_missed, remark_passed
from pyopt.passes.general.inline.legality import obstacle
from pyopt.passes.general.inline.splicing import inline_call
from pyopt.spec.functions import FunctionLike

NO_THRESHOLD = (1 << 32) - 1


class Inliner:
    def __init__(
        self, root: Operation, simplify: Callable[[Operation], None], threshold: int
    ) -> None:
        self.functions = Functions(root)
        self.simplify = simplify
        self.threshold = threshold
        self.references = self._references(root.walk())
        self.callees = {
            function: dict.fromkeys(callee for _, callee in self._calls(function.body.walk()))
            for function in self.functions.defined
        }
        self.dead: dict[FunctionLike, None] = {}
        self.refusals: dict[Operation, str] = {}
        self.loops: dict[FunctionLike, Cycles] = {}  # of branches, until the next simplification
        self.levels: Counter[FunctionLike] = Counter()  # of calls inlined one within another
        self.may_wait = threshold == NO_THRESHOLD
        self.waiting: set[FunctionLike] = set()

    def _references(self, ops: list[Operation]) -> Counter[FunctionLike]:
        return Counter(function for op in ops for function in self.functions.referenced_by(op))

    def _calls(self, ops: list[Operation]) -> list[tuple[Operation, FunctionLike]]:
        return [(op, callee) for op in ops if (callee := self.functions.callee(op)) is not None]

    def _has_references(self, function: FunctionLike, count: int) -> bool:
        """Exactly so many, with none that the pass cannot see."""
        return self.references[function] == count and not self.functions.has_unseen_users(function)

    def run(self, rounds: int) -> None:
        cycles = callees_first(self.callees)
        for cycle in cycles:
            self._settle(cycle, rounds)
        self.may_wait = False
        for cycle in reversed(cycles):
            if any(f in self.waiting and f not in self.dead for f in cycle):
                self._settle(cycle, rounds)
        for function in self.dead:
            function.erase()
        for call, reason in self.refusals.items():
            if not call.erased:
                remark_missed(call, f"not inlined: {reason}")

    def _settle(self, cycle: list[FunctionLike], rounds: int) -> None:
        for _ in range(rounds):
            for function in cycle:
                if function not in self.dead:
                    self._simplify(function)
            if not self._inline_into([f for f in cycle if f not in self.dead]):
                break

    def _can_wait(self, caller: FunctionLike, callee: FunctionLike) -> bool:
        """Until the caller has itself been inlined. Or a long chain is simplified at each link."""
        return (
            self.may_wait and self.levels[callee] >= LONG_CHAIN and self._has_references(caller, 1)
        )

    def _simplify(self, function: FunctionLike) -> None:
        self.references.subtract(self._references(function.walk()))
        self.simplify(function)
        self.references.update(self._references(function.walk()))

    def _inline_into(self, cycle: list[FunctionLike]) -> bool:
        # Each call has the functions whose inlining brought it here, so that recursion ends.
        sites: list[tuple[FunctionLike, Operation, FunctionLike, frozenset[FunctionLike]]] = []
        for caller in cycle:
            if self._has_references(caller, 0):
                self.dead[caller] = None
            else:
                self.loops[caller] = Cycles()
                calls = self._calls(caller.body.walk())
                sites += [(caller, call, callee, frozenset()) for call, callee in calls]
        changed = False
        for caller, call, callee, history in sites:
            if caller in self.dead:
                continue
            if self._can_wait(caller, callee):
                self.waiting.add(caller)
                continue
            reason = "it is recursive" if callee in history else self._refusal(caller, call, callee)
            if reason:
                self.refusals[call] = reason
            else:
                inlined = self._calls(self._inline(call, callee))
                sites += [(caller, op, target, history | {callee}) for op, target in inlined]
                self.levels[caller] = max(self.levels[caller], self.levels[callee] + 1)
                changed = True
        return changed

    def _refusal(self, caller: FunctionLike, call: Operation, callee: FunctionLike) -> str:
        if (
            callee in self.callees[callee]
            or caller in self.callees[callee]
            or callee.contains(call)
        ):
            return "it is recursive"
        if self.threshold < NO_THRESHOLD:
            percentage = len(callee.body.walk()) * 100 // len(caller.body.walk())
            if self.threshold == 0 or percentage > self.threshold:
                return f"the callee has {percentage}% of the caller's ops, over the threshold"
        return obstacle(call, callee, self.loops[caller])

    def _inline(self, call: Operation, callee: FunctionLike) -> list[Operation]:
        remark_passed(call, f"inlined @{callee.sym_name}")
        is_last = self._has_references(callee, 1)
        self.references.subtract(self._references([call]))
        ops = inline_call(call, callee.body, move=is_last)
        if is_last:
            self.dead[callee] = None
        else:
            self.references.update(self._references(ops))
        return ops
