"""Reading, inspecting, transforming and printing a module."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Self, TypeVar

from pyopt.ir import Operation, Source, SymbolTables, clone_op
from pyopt.ir.limits import RECURSION_LIMIT
from pyopt.ir.teardown import tear_down
from pyopt.parser.file import parse_source
from pyopt.parser.pipeline import parse_pipeline
from pyopt.parser.reading import read_file
from pyopt.passes.manager import PassManager
from pyopt.passes.pipeline import Pipeline
from pyopt.printer.file import print_file
from pyopt.printer.options import PrintOptions
from pyopt.spec.verifier import verify

OpT = TypeVar("OpT", bound=Operation)


@contextmanager
def room_to_work() -> Iterator[None]:
    """For the time being: room for deeply nested IR and wide integers, and no cycle collector.

    The collector would walk the growing IR again and again, and triple the time of a call.
    """
    depth, digits, collects = sys.getrecursionlimit(), sys.get_int_max_str_digits(), gc.isenabled()
    sys.setrecursionlimit(max(depth, RECURSION_LIMIT))
    sys.set_int_max_str_digits(0)
    gc.disable()
    try:
        yield
    finally:
        sys.setrecursionlimit(depth)
        sys.set_int_max_str_digits(digits)
        if collects:
            gc.enable()


class Module:
    """A module of IR.

    Until it hands out an op, nothing else can edit or hold its IR. So it need not verify that
    again, and can free it in the end, several times as fast as the cycle collector would.
    """

    _is_private = False

    def __init__(self, op: Operation, source: Source | None = None) -> None:
        self._op = op
        self._source = source

    def __copy__(self) -> Module:
        return Module(self.op, self._source)

    def __del__(self) -> None:
        if self._is_private:
            with room_to_work():
                tear_down(self._op)

    @property
    def op(self) -> Operation:
        """Its `builtin.module`."""
        self._is_private = False
        return self._op

    def __getitem__(self, name: str) -> Operation:
        """The function or other symbol of that name."""
        return SymbolTables().symbols(self.op)[name]

    def walk(self) -> list[Operation]:
        """Every op, parents first. It is a snapshot, so the IR may change while you loop over it."""
        with room_to_work():
            return self.op.walk()

    def find_all(self, cls: type[OpT]) -> list[OpT]:
        """The ops of a class, such as `arith.AddI`, in `walk` order."""
        return [op for op in self.walk() if isinstance(op, cls)]

    def run(self, passes: str, **options: Any) -> Self:
        """Run `"canonicalize,cse"`, or one pass with keyword options, in place. Returns the module.

        Raises UsageError for an unknown pass or option, before anything changes, and IRError if the
        module is invalid or a pass fails.
        """
        pipeline = Pipeline(self._op.name)
        if options:
            given = [(name.replace("_", "-"), _spell(value)) for name, value in options.items()]
            pipeline.add(passes, list(given))
        else:
            elements = parse_pipeline(passes)
            wrapped = len(elements) == 1 and elements[0].name == self._op.name
            pipeline.extend((wrapped and elements[0].nested) or elements, nest=True)
        self.verify()
        stays_private = self._is_private and not pipeline.has_plugins
        with room_to_work():
            PassManager().run(pipeline, self.op)
        self._is_private = stays_private  # but not after an error, which holds an op
        return self

    def verify(self) -> None:
        """Raises IRError if an edit has left the module invalid."""
        if not self._is_private:
            with room_to_work():
                verify(self._op)

    def clone(self) -> Module:
        with room_to_work():
            copy = Module(clone_op(self._op, {}), self._source)
        copy._is_private = self._is_private
        return copy

    def text(self, *, generic: bool = False, locations: bool = False) -> str:
        """As `pyopt` prints it. Only the generic form can show a module that is invalid."""
        resources = self._source.external_resources if self._source else {}
        if not generic:
            self.verify()
        with room_to_work():
            options = PrintOptions(generic=generic, debug_info=locations)
            return "".join(print_file(self._op, options, resources))

    def __str__(self) -> str:
        return self.text()


def _spell(value: object) -> str:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(str, value))
    return str(value)


def parse(text: str, *, name: str = "<string>", allow_unregistered: bool = False) -> Module:
    """The module in `text`. Raises IRError, whose message has `name:line:column`."""
    source = Source(name, text.removeprefix("\ufeff"))
    with room_to_work():
        op = parse_source(source, allow_unregistered)
        verify(op)
    module = Module(op, source)
    module._is_private = True
    return module


def read(path: str | os.PathLike[str], *, allow_unregistered: bool = False) -> Module:
    """The module in a file."""
    source = read_file(os.fspath(path), os.fspath(path))
    return parse(source.text, name=source.name, allow_unregistered=allow_unregistered)
