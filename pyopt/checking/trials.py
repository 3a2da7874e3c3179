"""Compiles a function in one child process, and makes each call in another."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any, TypeVar

from pyopt.api.function import Function
from pyopt.checking import guards, junk
from pyopt.checking.inputs import Inputs
from pyopt.checking.isolation import MOST_PRINTED, in_child
from pyopt.checking.outcomes import (
    Observed,
    Outcome,
    agreed_part,
    first_difference,
    observed,
    printed_lines,
)
from pyopt.checking.subject import ENTRY, Hopeless, Subject, Unrunnable
from pyopt.ir import FunctionType, IRError, MemRefType, element_type
from pyopt.targets.jit.program import Program

T = TypeVar("T")

WANTED_TRIALS = 12
_TIMED_OUT = "does not finish in time"
_COMPILE_SECONDS = 120
_SLOWDOWN = 20
"""A call that runs out of time has hung only if it took less than this share of the limit before."""


class Runner:
    """`type` is as `Subject.lowered` takes it."""

    def __init__(self, subject: Subject, type: FunctionType, seconds: float, strict: bool) -> None:
        self.type = type
        self.seconds = seconds
        self.module, self.signature = subject.lowered(type, strict)
        junk.fill_with_junk(self.module)

    def record(self, inputs: Inputs) -> dict[int, Outcome]:
        """What the function does on some inputs for which that is defined, by their numbers."""
        return self._compiled(lambda function: self._record(function, inputs), 4)

    def replay(self, inputs: Inputs, recorded: dict[int, Outcome]) -> tuple[int, str] | None:
        """The first input on which it does otherwise, and the difference."""

        def work(function: Function) -> list[tuple[int, str]]:
            for number, expected in recorded.items():
                actual = self._call(function, inputs.make(number), junk.BYTES[0])
                if actual.failure == _TIMED_OUT and expected.seconds * _SLOWDOWN > self.seconds:
                    raise Unrunnable(f"does not finish in {self.seconds:g} s")
                if difference := first_difference(expected, actual):
                    return [(number, difference)]
            return []

        return next(iter(self._compiled(work, len(recorded))), None)

    def _compiled(self, work: Callable[[Function], T], calls: int) -> T:
        def compile_and_work() -> T:
            try:
                program = Program(self.module, [ENTRY], 0)
            except IRError as error:
                raise Unrunnable(f"cannot be compiled: {error.diagnostics[0].message}") from None
            return work(Function(program, self.signature))

        ended = in_child(compile_and_work, _COMPILE_SECONDS + calls * self.seconds)
        if ended.value is None:
            problem = "takes too long" if ended.timed_out else ended.describe()
            raise Unrunnable(f"cannot be compiled: LLVM {problem}")
        return ended.value

    def _record(self, function: Function, inputs: Inputs) -> dict[int, Outcome]:
        recorded: dict[int, Outcome] = {}
        problems: list[str] = []
        deadline = time.monotonic() + self.seconds
        for number in range(inputs.count):
            arguments = inputs.make(number)
            outcome = self._call(function, arguments, junk.BYTES[0])
            defined = None
            if not outcome.failure:
                defined = agreed_part(outcome, self._call(function, arguments, junk.BYTES[1]))
            if defined is not None and defined.shows_anything:
                recorded[number] = defined
            elif outcome.failure == _TIMED_OUT:
                problems.append(f"does not finish in {self.seconds:g} s")
            elif outcome.shows_anything:
                problems.append("depends on uninitialised memory or poison")
            else:
                problems.append(outcome.failure or "returns, writes and prints nothing")
            if len(recorded) == WANTED_TRIALS or time.monotonic() > deadline:
                break
        if not recorded:
            others = f"; none of {len(problems)} inputs tried will do" * (len(set(problems)) > 1)
            raise Hopeless(problems[0] + others)
        return recorded

    def _call(self, function: Function, arguments: list[Any], byte: int) -> Outcome:
        start = time.monotonic()
        ended = in_child(lambda: self._observe(function, arguments, byte), self.seconds)
        seconds = time.monotonic() - start
        _, guarded, fault = ended.printed.rpartition(guards.MARK)
        if len(ended.printed) == MOST_PRINTED:
            failure = f"prints more than {MOST_PRINTED >> 20} MiB"
        elif isinstance(ended.value, dict):
            return Outcome(ended.value, printed_lines(ended.printed), seconds)
        elif guarded:
            failure = fault.strip()
        else:
            failure = ended.value or (_TIMED_OUT if ended.timed_out else ended.describe())
        return Outcome({}, [], seconds, failure)

    def _observe(
        self, function: Function, arguments: list[Any], byte: int
    ) -> dict[str, Observed] | str:
        """The values after one call, or what was wrong with it."""
        junk.choose_junk(byte)
        buffers = {
            position: junk.Buffer(arguments[position], type, byte)
            for position, type in enumerate(self.signature.inputs)
            if isinstance(type, MemRefType)
        }
        given = [buffers[n].array if n in buffers else value for n, value in enumerate(arguments)]
        try:
            # Kept, because collecting a result would free memory that it may not own.
            self.returned = function(*given)
        except ValueError as error:
            raise Unrunnable(f"cannot be called: {error}") from None
        results = self.returned if isinstance(self.returned, tuple) else [self.returned]
        values = {
            f"result #{position}": observed(results[position], element_type(type))
            for position, type in enumerate(self.type.results)
        }
        for position, buffer in buffers.items():
            if buffer.is_overrun:
                return f"writes outside argument #{position}"
            if isinstance(type := self.type.inputs[position], MemRefType):
                values[f"argument #{position}"] = observed(buffer.array, type.element)
        return values
