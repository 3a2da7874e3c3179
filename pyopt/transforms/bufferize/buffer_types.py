"""Predicts the layout and memory space of the buffer that a tensor will have."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final

from pyopt.ir.attribute import Attribute, Type
from pyopt.ir.core import Operation, Value
from pyopt.ir.shaped import MemRefType, TensorType
from pyopt.ir.strides import with_dynamic_layout
from pyopt.transforms.bufferize.context import Context
from pyopt.transforms.bufferize.model import owner_of
from pyopt.transforms.bufferize.options import IDENTITY_LAYOUT

_MAX_DEPTH: Final = 50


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


class _TooDeep(Exception):
    """Find the type of `value` first, with an empty call stack."""

    def __init__(self, value: Value) -> None:
        super().__init__()
        self.value = value


class BufferTypes:
    """Remembers its answers. Tell it, with `rewritten`, of each op that has changed."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.options = context.options
        self._known: dict[Value, MemRefType] = {}
        self._supposed: dict[Value, MemRefType] = self._known  # another while a cycle is followed
        self._assumed: dict[Value, MemRefType | None] = {}  # the block arguments of those cycles
        self._guessed: set[Operation] = set()
        self._depth = 0

    def rewritten(self, op: Operation) -> None:
        if op in self._guessed:
            self._guessed.clear()
            self._known.clear()

    def of(self, value: Value) -> MemRefType:
        if self._depth > _MAX_DEPTH and value not in self._supposed:
            raise _TooDeep(value)
        if self._depth:
            return self._follow(value)
        pending = [value]
        while True:
            try:
                type = self._follow(pending[-1])
            except _TooDeep as deep:
                pending.append(deep.value)
                continue
            pending.pop()
            if not pending:
                return type

    def _follow(self, value: Value) -> MemRefType:
        chain: list[Value] = []
        found: MemRefType | Value = value
        self._depth += 1
        try:
            while isinstance(found, Value):
                chain.append(found)
                found = self._step(found)
        finally:
            self._depth -= 1
        for link in chain:
            self._supposed[link] = found
        return found

    def _step(self, value: Value) -> MemRefType | Value:
        type = value.type
        if isinstance(type, MemRefType):
            return type
        op = owner_of(value)
        if op.info.name == "bufferization.to_tensor":
            return op.operands[0]
        if value in self._assumed and self._assumed[value] is None:
            raise _Circular
        known = self._assumed.get(value) or self._supposed.get(value) or self._known.get(value)
        if known is not None:
            return known
        model = self.context.model(op)
        return self._unknown(value) if model is None else model.buffer_type(op, value, self)

    def _assuming(self, argument: Value, type: MemRefType, value: Value) -> MemRefType:
        """The type of `value` if `argument` has `type`."""
        supposed, depth = self._supposed, self._depth
        self._assumed[argument] = type
        self._supposed, self._depth = {}, 0
        try:
            return self.of(value)
        finally:
            del self._assumed[argument]
            self._supposed, self._depth = supposed, depth

    def guess(self, value: Value) -> MemRefType:
        """For a value whose op will pick a type only when it is rewritten."""
        self._guessed.add(owner_of(value))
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
        type = self.common(argument, [initial, self._assuming(argument, initial, yielded)])
        if type is None:
            raise loop.error("init_arg and yielded value bufferize to inconsistent memory spaces")
        return type

    def settle(self, passed: dict[Value, list[Value]]) -> dict[Value, MemRefType]:
        """Types for the block arguments of a region, given what the branches pass to each.

        An argument that only cycles lead to is left out.
        """
        types: dict[Value, MemRefType] = {}
        supposed, depth = self._supposed, self._depth
        self._assumed.update(dict.fromkeys(passed))
        try:
            changed = True
            while changed:
                self._supposed, self._depth = {}, 0
                changed = False
                for argument, values in passed.items():
                    type = self._widened(argument, values)
                    if type is not None and type is not types.get(argument):
                        types[argument] = self._assumed[argument] = type
                        changed = True
        finally:
            for argument in passed:
                del self._assumed[argument]
            self._supposed, self._depth = supposed, depth
        if len(types) < len(passed) and None in self._assumed.values():
            raise _Circular  # they wait for the block arguments of a region around this one
        supposed.update(types)
        return types

    def _widened(self, argument: Value, values: list[Value]) -> MemRefType | None:
        choices = [self._assumed[argument], *[self._if_known(value) for value in values]]
        known = [choice for choice in choices if choice is not None]
        type = self.common(argument, known) if known else None
        if known and type is None:
            problem = "incoming operands of block argument have inconsistent memory spaces"
            raise owner_of(argument).error(problem)
        return type

    def _if_known(self, value: Value) -> MemRefType | None:
        try:
            return self.of(value)
        except _Circular:
            return None
