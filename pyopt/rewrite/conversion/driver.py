"""Runs a conversion: legalizes each op in turn, then commits the replacements."""

from __future__ import annotations

from typing import Final

from pyopt.ir.attribute import Attribute
from pyopt.ir.core import Block, Operation, Region, Value, erase_op, is_self_contained, parent_op
from pyopt.ir.marks import new_mark
from pyopt.ir.teardown import FreeingErased
from pyopt.ir.traits import CONSTANT_LIKE, SYMBOL_TABLE
from pyopt.rewrite.conversion.casts import reconcile_casts
from pyopt.rewrite.conversion.mapping import Bridge, ValueMapping
from pyopt.rewrite.conversion.rewriter import Checkpoint, Conversion, ConversionPattern, remap
from pyopt.rewrite.conversion.target import ILLEGAL, LEGAL, Target
from pyopt.rewrite.conversion.type_converter import TypeConverter
from pyopt.rewrite.folding import fold, materialize_folded
from pyopt.spec.builder import Builder
from pyopt.spec.declaration import Invalid

_MAX_DEPTH: Final = 64
"""Of patterns applied to what patterns made. One that goes deeper is taken to be in a loop."""


def convert(root: Operation, target: Target, rw: Conversion, full: bool = False) -> None:
    """Convert `root` and all inside it.

    Raises if an illegal op is left or, when `full`, any op that is not legal.
    """
    legalizer = _Legalizer(target, rw, full)
    parts = _separate_parts(root, target)
    legalizer.legalize_all([root] if parts else _collect(root, target, []))
    for part in parts:
        with FreeingErased():
            legalizer.legalize_all(_collect(part, target, []))
            legalizer.put_off_symbols(root)
            _commit(rw)
    legalizer.commit_all()


def _separate_parts(root: Operation, target: Target) -> list[Operation]:
    """The functions and globals of a module. Finishing each in turn keeps its work in the cache."""
    if (
        root.info.traits & SYMBOL_TABLE
        and root.regions[0].blocks
        and not target.covers_contents(root)
    ):
        children = root.regions[0].entry.ops
        if all(is_self_contained(child) for child in children):
            return children
    return []


def _collect(op: Operation, target: Target, ops: list[Operation]) -> list[Operation]:
    """Adds `op`, and all in it, to `ops`."""
    if not target.is_always_legal(op):
        ops.append(op)
    if op.regions and not target.covers_contents(op):
        for region in op.regions:
            for block in _depth_first(region):
                child = block.first_op
                while child is not None:
                    _collect(child, target, ops)
                    child = child.next_op
    return ops


def _depth_first(region: Region) -> list[Block]:
    """Definitions come before their uses. As in mlir-opt, unreachable blocks are left out."""
    if len(region.blocks) <= 1:
        return region.blocks
    order: list[Block] = []
    seen = new_mark()
    stack = region.blocks[:1]
    while stack:
        block = stack.pop()
        if block.seen != seen:
            block.seen = seen
            order.append(block)
            stack += block.successors[::-1]
    return order


class _Legalizer:
    def __init__(self, target: Target, rw: Conversion, full: bool) -> None:
        self.target = target
        self.rw = rw
        self.full = full
        self.depth = 0
        self.put_off: list[Operation] = []

    def legalize_all(self, ops: list[Operation]) -> None:
        rw = self.rw
        for op in ops:
            if not self.legalize(op) and (self.full or self.target.verdict(op) == ILLEGAL):
                why = "" if self.full else " that was explicitly marked illegal"
                self.commit_all()
                raise op.plain_error(f"failed to legalize operation '{op.info.name}'{why}")
            rw.created.clear()
            rw.touched.clear()
            rw.mapping.journal.clear()

    def put_off_symbols(self, root: Operation) -> None:
        """Replaced functions stay to the end, as patterns look callees up."""
        replacements, self.rw.replacements = self.rw.replacements, []
        for old in replacements:
            if isinstance(old, Operation) and (old is root or parent_op(old) is root):
                self.put_off.append(old)
            else:
                self.rw.replacements.append(old)

    def commit_all(self) -> None:
        self.rw.replacements.extend(self.put_off)
        _commit(self.rw)

    def legalize(self, op: Operation) -> bool:
        rw = self.rw
        if op.erased or self.target.verdict(op) == LEGAL or op in rw.replaced:
            return True
        if self.depth >= _MAX_DEPTH:
            return False
        self.depth += 1
        done = self._try_fold(op) or self._try_patterns(op)
        self.depth -= 1
        return done

    def _try_fold(self, op: Operation) -> bool:
        if op.block is None or op.info.traits & CONSTANT_LIKE:
            return False
        folded = fold(op)
        while folded is not None and not folded:
            folded = fold(op)
            if folded is None:
                return self.target.verdict(op) == LEGAL
        return folded is not None and self._replace_folded(op, folded)

    def _replace_folded(self, op: Operation, folded: list[Value | Attribute]) -> bool:
        rw = self.rw
        for value in folded:  # in a graph region, it may lead back to the op
            if isinstance(value, Value) and rw.mapping.latest(value, False)[0].producer is op:
                return False
        start = Checkpoint(rw)
        rw.before(op)
        values = materialize_folded(rw, op, folded)
        if values is None:
            return False
        rw.replace(op, values)
        return self._finish(start)

    def _try_patterns(self, op: Operation) -> bool:
        for pattern in self.rw.patterns_for(op):
            if self._apply(pattern, op, True):
                return True
        for pattern in self.rw.rewrites_for(op):
            if self._apply(pattern, op, False):
                return True
        return False

    def _apply(self, pattern: ConversionPattern, op: Operation, converts_operands: bool) -> bool:
        rw = self.rw
        start = Checkpoint(rw)
        if converts_operands:
            for value in op.operands:
                if remap(rw, value) is None:
                    start.restore(rw)
                    return False
        rw.block, rw.anchor, rw.origin, rw.offset = op.block, op, op.origin, op.offset
        try:
            applied = pattern(op, rw)
        except Invalid as invalid:
            raise op.error(str(invalid)) from None
        if applied:
            return self._finish(start)
        start.restore(rw)
        return False

    def _finish(self, start: Checkpoint) -> bool:
        """Legalize what a pattern touched and made. If that fails, take the pattern back."""
        rw = self.rw
        for op in rw.touched[start.touched :] + rw.created[start.created :]:
            if not self.legalize(op):
                if start.restore(rw):
                    return False
                if self.target.verdict(op) == ILLEGAL:
                    marked = "that was explicitly marked illegal"
                    raise op.plain_error(f"failed to legalize operation '{op.info.name}' {marked}")
        return True


def _commit(rw: Conversion) -> None:
    for replaced in rw.replacements:
        if isinstance(replaced, Value):
            _commit_value(rw, replaced)
        else:
            for result in replaced.results:
                _commit_value(rw, result)
    for replaced in rw.replacements:
        if isinstance(replaced, Operation):
            erase_op(replaced)
            rw.replaced.discard(replaced)
    bridges = [bridge for bridge in rw.mapping.bridges if not bridge.cast.erased]
    reconcile_casts([bridge.cast for bridge in bridges])
    for bridge in bridges:
        if not bridge.cast.erased:
            _materialize(rw.converter, bridge)
    rw.replacements = []
    rw.mapping = ValueMapping()


def _commit_value(rw: Conversion, old: Value) -> None:
    """Point the users that stay at the new value, cast back to the old type if need be."""
    if old not in rw.mapping.targets and not _has_live_user(old, rw.replaced):
        return
    new = _in_old_type(rw.mapping, old)
    use = old.first_use
    while use is not None:
        following = use.next_use
        if use.op not in rw.replaced and use.op is not new.producer:
            use.set(new)
        use = following


def _has_live_user(value: Value, replaced: set[Operation]) -> bool:
    use = value.first_use
    while use is not None:
        if use.op not in replaced:
            return True
        use = use.next_use
    return False


def _in_old_type(mapping: ValueMapping, old: Value) -> Value:
    found = mapping.with_types(old, [old.type])
    if found is None or found[0] is old:
        found = mapping.bridge(mapping.latest(old, True), [old.type], old, None)
    return found[0]


def _materialize(converter: TypeConverter, bridge: Bridge) -> None:
    """Let the type converter put real ops in the place of a cast."""
    cast = bridge.cast
    b = Builder(cast)
    values: list[Value] | None
    if bridge.original is None:
        value = converter.materialize_source(b, cast.results[0].type, cast.operands)
        values = None if value is None else [value]
    else:
        values = converter.materialize_target(b, cast.result_types, cast.operands, bridge.original)
    if values is not None:
        cast.replace_uses(values)
        erase_op(cast)
