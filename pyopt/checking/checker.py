"""Follows a module's functions through its versions, and compares each with the first that ran."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from pyopt.checking.inputs import Inputs, describe
from pyopt.checking.outcomes import Outcome
from pyopt.checking.subject import Hopeless, Subject, Unrunnable, defined_functions, reachable
from pyopt.checking.trials import Runner
from pyopt.ir import (
    FunctionType,
    IRError,
    MemRefType,
    Operation,
    ShapedType,
    SymbolTables,
    Type,
    error_at,
)
from pyopt.spec.functions import FunctionLike


class Baseline(NamedTuple):
    type: FunctionType
    inputs: Inputs
    outcomes: dict[int, Outcome]


class History:
    """What is known of one function."""

    def __init__(self, name: str, function: FunctionLike, subject: Subject) -> None:
        self.name = name
        self.function = function
        self.location = function.loc
        self.subject = subject
        self.type = subject.type  # the latest from before it became an llvm.func
        self.baseline: Baseline | None = None
        self.pending: list[str] = []  # the changes since it last ran
        self.obstacle = ""  # why those could not be checked
        self.gaps: dict[str, list[str]] = {}  # changes that will never be checked, by the reason
        self.lasting_reason = ""
        self.calls = 0
        self.changed = False
        self.has_callers = False

    @property
    def unchecked(self) -> list[str]:
        """What was not checked, and why. Empty if everything was."""
        gaps = [*self.gaps.items(), (self.obstacle, self.pending)]
        return [f"{_listed(changes)}: {reason}" for reason, changes in gaps if changes]

    def give_up(self, reason: str) -> None:
        self.gaps.setdefault(reason, []).extend(self.pending)
        self.pending, self.baseline = [], None


class Checker:
    """`seconds` limits each call. The functions are run only once they change."""

    def __init__(self, module: Operation, seed: int, seconds: float) -> None:
        self.seed = seed
        self.seconds = seconds
        self.histories: dict[str, History] = {}
        self._symbols = SymbolTables()
        self._users: dict[Operation, dict[History, None]] = {}
        for history, parts in self._find_functions(module):
            self._note_uses(history, parts)
        for history in self.histories.values():
            history.has_callers = len(self._users[history.function]) > 1

    def compare(self, module: Operation, change: str, within: Operation | None = None) -> None:
        """`module` is the next version, made by `change`. Raises IRError if it computes otherwise.

        `within` is the only op of it that was touched, if that is known.
        """
        is_local = within is not None and within.name != "builtin.module"
        if within is not None and is_local:
            users = [h for op in [within, *within.ancestors()] for h in self._users.get(op, ())]
            affected = [(h, self._parts(h.function)) for h in dict.fromkeys(users)]
        else:
            before = dict(self.histories)
            affected = self._find_functions(module)
            for name in before.keys() - {history.name for history, _ in affected}:
                self._removed(before[name], change)
        for history, parts in affected:
            self._note_uses(history, parts)
        for history, parts in affected:
            self._advance(history, Subject(history.function, parts), change, is_local)

    def _parts(self, function: FunctionLike) -> list[Operation]:
        return reachable(function, self._symbols)

    def _find_functions(self, module: Operation) -> list[tuple[History, list[Operation]]]:
        self._symbols = SymbolTables()
        self._users = {}
        found = []
        is_first = not self.histories
        for name, function in defined_functions(module):
            parts = self._parts(function)
            if is_first:  # a function that a pass adds is run through its callers
                self.histories[name] = History(name, function, Subject(function, parts))
            if name in self.histories:
                self.histories[name].function = function
                found.append((self.histories[name], parts))
        return found

    def _note_uses(self, history: History, parts: Iterable[Operation]) -> None:
        for part in parts:
            self._users.setdefault(part, {})[history] = None

    def _removed(self, history: History, change: str) -> None:
        if history.subject.is_private and not history.unchecked:
            del self.histories[history.name]
        elif "it is gone" not in history.gaps:
            history.changed = True
            history.pending.append(change)
            history.give_up("it is gone")

    def _advance(self, history: History, subject: Subject, change: str, is_local: bool) -> None:
        if subject.text == history.subject.text:
            return
        history.changed = True
        history.pending.append(change)
        earlier, earlier_type = history.subject, history.type
        history.subject = subject
        history.type = history.type if subject.is_lowered else subject.type
        if history.lasting_reason:
            return history.give_up(history.lasting_reason)
        try:
            baseline = history.baseline = history.baseline or self._record(earlier, earlier_type)
        except Unrunnable as reason:
            history.lasting_reason = f"it {reason}" if isinstance(reason, Hopeless) else ""
            return history.give_up(f"it {reason}")
        if not _same_interface(baseline.type, history.type):
            return history.give_up("its signature changed")
        try:
            runner = Runner(subject, history.type, self.seconds, strict=False)
            difference = runner.replay(baseline.inputs, baseline.outcomes)
        except Unrunnable as reason:
            history.obstacle = f"it then {reason}"  # a later version may run again
            return None
        if difference is None:
            history.pending = []
            history.calls += len(baseline.outcomes)
        elif subject.is_private and history.has_callers and not is_local:
            caveat = "it is private, and differs on inputs that its callers may never pass"
            history.give_up(f"{caveat} ({difference[1]})")
        else:
            raise self._error(history, baseline, *difference)
        return None

    def _record(self, subject: Subject, type: FunctionType) -> Baseline:
        runner = Runner(subject, type, self.seconds, strict=True)
        inputs = Inputs(subject, type.inputs, self.seed)
        return Baseline(type, inputs, runner.record(inputs))

    def _error(self, history: History, baseline: Baseline, number: int, difference: str) -> IRError:
        culprit = _listed(history.pending, "or")
        message = f"{culprit} changes what {history.name} computes: {difference}"
        error = error_at(history.location, message)
        arguments = ", ".join(map(describe, baseline.inputs.make(number)))
        seed = f", from seed {self.seed}" if arguments else ""
        return error.note(history.location, f"the call was {history.name}({arguments}){seed}")


def _listed(changes: list[str], word: str = "and") -> str:
    """Every suspect is named, but a long run of unchecked passes is only outlined."""
    *others, last = dict.fromkeys(changes)
    if len(others) > 2 and word == "and":
        return f"{len(changes)} passes, from {changes[0]} to {changes[-1]}"
    return f"{', '.join(others)} {word} {last}" if others else last


def _same_interface(old: FunctionType, new: FunctionType) -> bool:
    """Bufferizing, or a new layout, leaves a function's interface as it is."""
    if len(old.inputs) != len(new.inputs) or len(old.results) != len(new.results):
        return False
    for before, after in zip(old.inputs, new.inputs, strict=True):
        if isinstance(before, MemRefType) and not isinstance(after, MemRefType):
            return False
    return all(map(_same_values, (*old.inputs, *old.results), (*new.inputs, *new.results)))


def _same_values(old: Type, new: Type) -> bool:
    if isinstance(old, ShapedType) and isinstance(new, ShapedType):
        return (old.shape, old.ranked, old.element) == (new.shape, new.ranked, new.element)
    return old is new
