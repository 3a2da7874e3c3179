"""A compiled function, as a Python callable."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import Any

from pyopt.api import arrays
from pyopt.api.arrays import Frame
from pyopt.api.sparse_arrays import SparseFormat
from pyopt.dialects.sparse_tensor import encoding_of
from pyopt.ir import ComplexType, MemRefType, TensorType, Type, Value
from pyopt.spec.effects import FREE, READ, own_effects
from pyopt.spec.functions import FunctionLike
from pyopt.targets.jit.program import Program
from pyopt.targets.jit.words import from_word, is_scalar, to_words

_OTHER_CONVENTIONS = ("llvm.bareptr", "func.varargs", "llvm.byval", "llvm.byref")
_FILE_OPENERS = {"createCheckedSparseTensorReader", "createSparseTensorWriter"}

Passed = Type | SparseFormat


class Signature:
    """What a call needs to know of a function, read before it is lowered.

    `stated` and `stated_outputs` have its types before tensors became memrefs.
    """

    def __init__(
        self, function: FunctionLike, stated: Sequence[Type], stated_outputs: Sequence[Type]
    ) -> None:
        self.stated = stated
        self.name = function.sym_name
        self.inputs = _passed_as(stated, function.input_types)
        self.outputs = _passed_as(stated_outputs, function.output_types)
        arguments = iter(function.body.args)
        groups = [list(islice(arguments, _value_count(type))) for type in self.inputs]
        self.effects = [set().union(*map(_effects_on, group)) for group in groups]
        self.written_memrefs = [
            position
            for position, type in enumerate(stated)
            if isinstance(type, MemRefType) and not self.effects[position] <= {READ}
        ]
        self.paths = [n for n, group in enumerate(groups) if _names_file(group[0])]
        self.problem = ""
        for position, type in enumerate(self.inputs + self.outputs):
            if not (_has_python_value(type) or position in self.paths):
                self.problem = f"Python has no value of type {type}"
        if not function.is_public and any(isinstance(type, SparseFormat) for type in self.inputs):
            self.problem = "it is private, so it may overwrite its sparse arguments"
        marks = [name for attrs in (function.attrs, *function.input_attrs) for name in attrs]
        for name in set(marks).intersection(_OTHER_CONVENTIONS):
            self.problem = f"it has the attribute {name}"


def _passed_as(stated: Sequence[Type], lowered: Sequence[Type]) -> list[Passed]:
    passed: list[Passed] = []
    position = 0
    for type in stated:
        passed.append(SparseFormat(type) if encoding_of(type) else lowered[position])
        position += _value_count(passed[-1])
    return passed


def _value_count(type: Passed) -> int:
    return len(type.arrays) + 1 if isinstance(type, SparseFormat) else 1


def _has_python_value(type: Passed) -> bool:
    if isinstance(type, SparseFormat):
        return type.is_supported
    return arrays.is_array(type) if isinstance(type, MemRefType) else is_scalar(type)


def _names_file(argument: Value) -> bool:
    """Whether it is only ever the file of a sparse_tensor.new or a sparse_tensor.out."""
    callees = {getattr(user, "callee", None) for user in argument.users}
    return str(argument.type) == "!llvm.ptr" and bool(callees) and callees <= _FILE_OPENERS


def _effects_on(argument: Value) -> set[int | None]:
    """What a function may do to a memref, through any view of it. None stands for anything."""
    kinds: set[int | None] = set()
    pending = [argument] if isinstance(argument.type, MemRefType) else []
    while pending:
        value = pending.pop()
        for user in value.users:
            if user.name == "func.return":
                continue
            effects = own_effects(user)
            escapes = user.regions or user.successors or "pointer" in user.name
            if effects is None or escapes or not (user.results or effects):
                kinds.add(None)
                continue
            on_value = {e.kind for e in effects if e.value is value or e.value is None}
            kinds |= on_value or ({None} if effects else set())
            if not effects:
                pending += [r for r in user.results if isinstance(r.type, MemRefType)]
    return kinds


class Function:
    """Takes numbers, and NumPy or SciPy arrays. Several results come back as a tuple."""

    def __init__(self, program: Program, signature: Signature) -> None:
        self._program = program
        self._signature = signature
        self._result_words = sum(map(_word_count, signature.outputs))
        self.__name__ = signature.name

    def __repr__(self) -> str:
        inputs, outputs = [
            ", ".join(map(str, types))
            for types in (self._signature.inputs, self._signature.outputs)
        ]
        return f"<compiled @{self.__name__}({inputs}) -> ({outputs})>"

    def __call__(self, *arguments: Any) -> Any:
        signature = self._signature
        if signature.problem:
            raise TypeError(f"{signature.name}() cannot be called: {signature.problem}")
        if len(arguments) != len(signature.inputs):
            counts = f"{len(signature.inputs)} arguments, but {len(arguments)} were given"
            raise TypeError(f"{signature.name}() takes {counts}")
        frame = Frame(self._program)
        words: list[int] = []
        for position in range(len(arguments)):
            try:
                words += self._encode(frame, position, arguments)
            except (TypeError, ValueError, OverflowError) as error:
                which = (
                    f"argument {position + 1} of {signature.name}(), {signature.stated[position]}"
                )
                raise type(error)(f"{which}: {error}") from None
        returned = self._program.call(signature.name, words, self._result_words)
        results = []
        for output in signature.outputs:
            count = _word_count(output)
            results.append(_decode(frame, output, returned[:count]))
            del returned[:count]
        return tuple(results) if len(results) > 1 else results[0] if results else None

    def _encode(self, frame: Frame, position: int, arguments: Sequence[Any]) -> list[int]:
        argument, type = arguments[position], self._signature.inputs[position]
        if position in self._signature.paths:
            return [frame.path(argument)]
        if not isinstance(type, MemRefType | SparseFormat):
            return to_words(argument, type)
        effects = self._signature.effects[position]
        if FREE in effects:
            raise ValueError("the function frees this memref, and NumPy owns an array's memory")
        if isinstance(type, SparseFormat):
            return type.words(frame, argument)
        may_write = not effects <= {READ}
        if isinstance(self._signature.stated[position], TensorType):
            outputs = [arguments[other] for other in self._signature.written_memrefs]
            argument = arrays.as_tensor(argument, may_write, outputs)
        return frame.describe(argument, type, may_write)


def _word_count(type: Passed) -> int:
    if isinstance(type, SparseFormat):
        return type.word_count
    if isinstance(type, MemRefType):
        return 3 + 2 * type.rank if type.ranked else 2
    return 2 if isinstance(type, ComplexType) else 1


def _decode(frame: Frame, type: Passed, words: list[int]) -> Any:
    if isinstance(type, SparseFormat):
        return type.array(frame, words)
    if isinstance(type, MemRefType):
        return frame.array(words, type)
    if isinstance(type, ComplexType):
        return complex(*[from_word(word, type.element) for word in words])
    return from_word(words[0], type)
