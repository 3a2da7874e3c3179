"""Predicts the layout and memory space of the buffer that a tensor will have."""

from __future__ import annotations

from collections.abc import Iterable

from pyopt.ir.attribute import Attribute, Type
from pyopt.ir.core import Operation, Value
from pyopt.ir.shaped import MemRefType, TensorType
from pyopt.ir.strides import with_dynamic_layout
from pyopt.transforms.bufferize.context import Context
from pyopt.transforms.bufferize.model import owner_of
from pyopt.transforms.bufferize.options import IDENTITY_LAYOUT


def plain_buffer(type: Type, space: Attribute | None) -> MemRefType:
    """The memref with the shape of a tensor type, and the identity layout."""
    assert isinstance(type, TensorType)
    return MemRefType.get(type.shape if type.ranked else None, type.element, None, space)


def strided_buffer(type: Type, space: Attribute | None) -> MemRefType:
    """As `plain_buffer`, with any strides and offset."""
    plain = plain_buffer(type, space)
    return with_dynamic_layout(plain) if plain.ranked else plain


def cast_buffer_type(source: MemRefType, type: TensorType) -> MemRefType:
    """What a buffer becomes when its tensor is cast to `type`."""
    if source.ranked and type.ranked:
        return source.with_shape(type.shape)
    return strided_buffer(type, source.space)


class _Circular(Exception):
    """A type depends on that of a block argument for which none is known yet."""


class BufferTypes:
    """While the IR is being rewritten, pass `is_changing`: then no guess is remembered."""

    def __init__(self, context: Context, is_changing: bool) -> None:
        self.context = context
        self.options = context.options
        self.is_changing = is_changing
        self.assumed: dict[Value, MemRefType | None] = {}  # for block arguments on a cycle
        self._known: dict[Value, MemRefType] = {}
        self._guesses = 0

    def of(self, value: Value) -> MemRefType:
        guesses = self._guesses
        chain: list[Value] = []
        found: MemRefType | Value = value
        while isinstance(found, Value):
            chain.append(found)
            found = self._step(found)
        if not self.assumed and not (self.is_changing and guesses != self._guesses):
            for link in chain:
                self._known[link] = found
        return found

    def _step(self, value: Value) -> MemRefType | Value:
        type = value.type
        if isinstance(type, MemRefType):
            return type
        op = owner_of(value)
        if op.info.name == "bufferization.to_tensor":
            return op.operands[0]
        if value in self.assumed and self.assumed[value] is None:
            raise _Circular
        known = self.assumed.get(value) or self._known.get(value)
        if known is not None:
            return known
        model = self.context.model(op)
        return self._unknown(value) if model is None else model.buffer_type(op, value, self)

    def guess(self, value: Value) -> MemRefType:
        """For a value whose op will pick a type only when it is rewritten."""
        self._guesses += 1
        return self._unknown(value)

    def _unknown(self, value: Value) -> MemRefType:
        space = self.default_space(value)
        if self.options.unknown_layout == IDENTITY_LAYOUT:
            return plain_buffer(value.type, space)
        return strided_buffer(value.type, space)

    def default_space(self, value: Value) -> Attribute | None:
        if self.options.must_infer_space:
            error = owner_of(value).plain_error("could not infer memory space")
            raise error.hint("without must-infer-memory-space, it is in the default space")
        return self._stated_space(value.type)

    def _stated_space(self, type: Type) -> Attribute | None:
        is_stated = self.options.space_from_encoding
        return type.encoding if is_stated and isinstance(type, TensorType) else None

    def at_boundary(self, type: Type) -> Type:
        """What an argument or a result of a function becomes."""
        if not isinstance(type, TensorType):
            return type
        if self.options.boundary_layout == IDENTITY_LAYOUT:
            return plain_buffer(type, self._stated_space(type))
        return strided_buffer(type, self._stated_space(type))

    def common(self, value: Value, choices: Iterable[MemRefType]) -> MemRefType | None:
        """A type for `value` that each choice can be cast to; None if their memory spaces differ."""
        distinct = list(dict.fromkeys(choices))
        if len(distinct) == 1:
            return distinct[0]
        if any(type.space is not distinct[0].space for type in distinct):
            return None
        return strided_buffer(value.type, distinct[0].space)

    def carried(self, loop: Operation, argument: Value, init: Value, yielded: Value) -> MemRefType:
        """The type of `init` if an iteration keeps that, and else one that fits any layout."""
        initial = self.of(init)
        self.assumed[argument] = initial
        try:
            type = self.common(argument, [initial, self.of(yielded)])
        finally:
            del self.assumed[argument]
        if type is None:
            raise loop.error("init_arg and yielded value bufferize to inconsistent memory spaces")
        return type

    def of_passed(self, argument: Value, passed: list[Value]) -> list[MemRefType]:
        """The types of what branches pass to `argument`, which may depend on its own."""
        found: list[MemRefType] = []
        is_outermost = not self.assumed
        self.assumed[argument] = None
        try:
            waiting = self._resolve(passed, found)
            if found:
                self.assumed[argument] = self.common(argument, found) or found[0]
                self._resolve(waiting, found)
        finally:
            del self.assumed[argument]
        if waiting and not (found or is_outermost):
            raise _Circular
        return found

    def _resolve(self, values: list[Value], found: list[MemRefType]) -> list[Value]:
        """Add their types to `found`. Returns those whose type is circular."""
        waiting = []
        for value in values:
            try:
                found.append(self.of(value))
            except _Circular:
                waiting.append(value)
        return waiting
