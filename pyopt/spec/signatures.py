"""The combinations of types and attributes that ops have, and what is known of each."""

from __future__ import annotations

from typing import Any, Final, final

from pyopt.ir.attribute import Attribute, Type
from pyopt.ir.attributes import StringAttr, SymbolRefAttr
from pyopt.ir.core import NO_ATTRS, Operation, Value, have_types, types_of
from pyopt.ir.traits import SYMBOL

_NO_TYPES: Final[list[Type]] = []
_SEPARATOR: Final = object()


@final
class Signature:
    """Shared by the ops of one name that have the same types, attributes and counts."""

    def __init__(self) -> None:
        self.attrs: dict[str, Attribute] = NO_ATTRS
        self.operand_types = _NO_TYPES
        self.result_types = _NO_TYPES
        self.region_count = -1  # until an op has it
        self.successor_count = 0
        self.general: Signature | None = None  # the same, whatever symbol it refers to
        self.fits_declaration = False
        self.verified = False
        self.verified_last = False
        self.has_dialect_attributes = False
        self.is_observable: bool | None = None
        self.result_stem: str | None = None  # for an op with one result, and no operand or region
        self.template: Any = None  # printer.templates.Template


@final
class Trie:
    """Finds a signature by its parts. It tries first the part that came last time."""

    def __init__(self) -> None:
        self.last_key: object = None
        self.last: Trie | None = None
        self.others: dict[object, Trie] | None = None
        self.last_attrs: object = None
        self.found: Signature | None = None  # with `last_attrs`, or at the end of a path

    def then(self, key: object) -> Trie:
        last = self.last
        if last is None:
            last = Trie()
        elif key is self.last_key:
            return last
        else:
            if self.others is None:
                self.others = {self.last_key: last}
            last = self.others.get(key)
            if last is None:
                last = self.others[key] = Trie()
        self.last_key = key
        self.last = last
        return last

    def then_types(self, values: list[Value]) -> Trie:
        node = self
        for value in values:
            node = node.then(value.type)
        return node.then(_SEPARATOR)

    def signature(self) -> Signature:
        if self.found is None:
            self.found = Signature()
        return self.found


def signature_of(op: Operation) -> Signature:
    """A symbol's name is left out, as it would make every signature a new one.

    Other ops are given the signature's own `attrs`, by which a change to theirs shows.
    """
    known = op.signature
    if isinstance(known, Signature) and op.attrs is known.attrs:
        if known.region_count == len(op.regions) and known.successor_count == len(op.successors):
            if have_types(op.operands, known.operand_types):
                if have_types(op.results, known.result_types):
                    return known
    signature = _find(op)
    if signature.region_count < 0:
        signature.attrs = op.attrs
        signature.operand_types = types_of(op.operands) if op.operands else _NO_TYPES
        signature.result_types = types_of(op.results) if op.results else _NO_TYPES
        signature.region_count = len(op.regions)
        signature.successor_count = len(op.successors)
    op.signature = signature
    if not op.info.traits & SYMBOL:
        op.attrs = signature.attrs
    return signature


def _find(op: Operation) -> Signature:
    if op.info.signatures is None:
        op.info.signatures = Trie()
    node: Trie = op.info.signatures
    if op.regions or op.successors:
        node = node.then(len(op.regions)).then(len(op.successors))
    node = node.then_types(op.operands)
    for value in op.results:
        node = node.then(value.type)
    if node.found is None or node.last_attrs is not op.attrs:  # ops share their `attrs`
        node.found = _with_attrs(node.then(_SEPARATOR), op)
        node.last_attrs = op.attrs
    return node.found


def _with_attrs(node: Trie, op: Operation) -> Signature:
    reference: SymbolRefAttr | None = None
    for name, attr in op.attrs.items():
        if reference is None and isinstance(attr, SymbolRefAttr):
            reference = attr
            node = node.then(len(attr.path))
        elif not (name == "sym_name" and op.info.traits & SYMBOL and isinstance(attr, StringAttr)):
            node = node.then(attr)
        node = node.then(name)
    if reference is None:
        return node.signature()
    special = node.then(_SEPARATOR).then(reference).signature()
    special.general = node.signature()
    return special
