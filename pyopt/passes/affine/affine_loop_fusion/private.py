"""Giving a fused nest a small buffer of its own in place of one that passed values between nests."""

from __future__ import annotations

from typing import cast

from pyopt.analysis.accesses import Access, Nest
from pyopt.analysis.buffer_contents import are_writes_dead, is_undefined_before
from pyopt.analysis.conditions import ALWAYS, Condition, all_of, in_range, variables_in
from pyopt.analysis.dataflow import is_filled_first, keeps_values
from pyopt.analysis.events import Event, accesses_to, events, is_traceable
from pyopt.analysis.footprints import Window, element_bytes, touched_box, window_around
from pyopt.analysis.loop_constraints import Constraints, Space, enclosing_counters
from pyopt.analysis.solver import implies
from pyopt.analysis.touches import Memory
from pyopt.dialects.memref.builders import alloc
from pyopt.ir import (
    DYNAMIC,
    AffineExpr,
    AffineMap,
    Block,
    Dominance,
    IntegerAttr,
    MemRefType,
    Operation,
    Value,
    affine_constant,
    affine_dim,
    i64,
)
from pyopt.ir.affine_simplify import simplify_expr
from pyopt.ir.reports import remark_missed, remark_passed
from pyopt.passes.affine.affine_loop_fusion.settings import OWN_SPACE, Settings
from pyopt.spec.builder import Builder
from pyopt.transforms.replace_memref import Remapping, has_affine_subscripts, replace_memref


class Privatizer:
    """For one memref of the nest `loop`, whose `depth` outer loops now hold a slice in `host`."""

    def __init__(self, loop: Operation, memref: Value, stores: list[Operation]) -> None:
        self.loop = loop
        self.memref = memref
        self.type = cast(MemRefType, memref.type)
        self.stores = stores
        self.parameters: list[Value] = []

    def run(
        self, depth: int, host: Block, only_repeats: bool, memory: Memory, settings: Settings
    ) -> Value | None:
        """The new buffer. If the nest `only_repeats` the writes of another, they need not be kept.

        for i { store t[i + 1]; load t[i + 1] }  =>  for i { store p[0]; load p[0] }
        """
        window = self._window(depth)
        if window is None:
            remark_missed(self.stores[0], "no private buffer: the stores have no one box")
            return None
        users = self._users_from_first_store(host)
        if not all(has_affine_subscripts(user, self.memref) for user in users):
            remark_missed(self.stores[0], "the private buffer is unused: an access is not affine")
            return self._allocate(window, settings)  # as mlir-opt does
        problem = self._obstacle(window, users, only_repeats, memory)
        if problem:
            remark_missed(self.stores[0], f"no private buffer: {problem}")
            return None
        buffer = self._allocate(window, settings)
        count = len(self.parameters)
        exprs = [simplify_expr(affine_dim(count + k) - at) for k, at in enumerate(window.offsets)]
        remapping = Remapping(AffineMap.get(count + len(exprs), 0, exprs), self.parameters)
        replace_memref(self.memref, buffer, remapping, users)
        remark_passed(self.stores[0], f"stores to a private {buffer.type}")
        return buffer

    def _window(self, depth: int) -> Window | None:
        space = Space()
        subscripts = space.subscripts(self.stores[0])
        forms = {tuple(map(simplify_expr, space.subscripts(store).exprs)) for store in self.stores}
        fixed = enclosing_counters(self.stores[0])[:depth]
        constraints = Constraints(space, subscripts.values)
        box = touched_box(subscripts, constraints, fixed, self.type.shape, with_quotients=True)
        if box is None or len(forms) > 1:
            return None
        self.parameters = [space.values[variable.value] for variable in box.parameters]
        return window_around(box, self.type.shape)

    def _users_from_first_store(self, host: Block) -> list[Operation]:
        """Those that run earlier keep the old memref, which holds what they need."""
        block: Block | None = host
        while block is not None and not all(block.ancestor_of(store) for store in self.stores):
            block = block.parent.block if block.parent else None
        first = None if block is None else block.ancestor_of(self.stores[0])
        assert first is not None
        dominance = Dominance()
        users = dict.fromkeys(self.memref.users)
        return [op for op in users if self.loop.contains(op) and dominance.dominates(first, op)]

    def _obstacle(
        self, window: Window, users: list[Operation], only_repeats: bool, memory: Memory
    ) -> str:
        dominance = Dominance()
        for user in users:
            if not all(dominance.is_available(value, user) for value in self.parameters):
                return "an access is outside the loops that place the buffer"
        nest = Nest([self.loop], memory)
        accesses = accesses_to(nest, self.memref)
        moved = set(users)
        has_others = any(a.is_write and a.op not in moved for a in accesses)
        if not is_traceable(accesses, nest) or not moved <= {access.op for access in accesses}:
            return "it is not known exactly what the nest writes"
        if not self._keeps_values(nest, accesses, moved, window):
            return "a load would miss its value"
        if only_repeats and not has_others:
            return ""
        is_dead = are_writes_dead(self.memref, [self.loop], self.loop, memory)
        return "" if is_dead else "the memref may be read afterwards"

    def _keeps_values(
        self, nest: Nest, accesses: list[Access], moved: set[Operation], window: Window
    ) -> bool:
        found = [nest.variables.expr_of(value) for value in self.parameters]
        parameters = [expr for expr in found if expr is not None]
        if len(parameters) < len(found):
            return False
        offsets = [offset.substitute(parameters, ()) for offset in window.offsets]
        facts = all_of(nest.variables.facts)
        before = events(accesses, facts)
        after: list[Event] = []
        width = max(self.type.rank, len(before[0].element))
        for access, event in zip(accesses, before, strict=True):
            element = event.element
            if access.op in moved:
                domain, own = nest.own_image(access)
                element = tuple([subscript - offsets[k] for k, subscript in enumerate(own)])
                valid = [domain, facts, *_within(own, self.type.shape)]
                if domain is not access.pattern.image()[0]:
                    return False
                if not implies(all_of(valid), all_of(_within(element, window.shape))):
                    return False
            padding = [affine_constant(int(access.op in moved))] * (width + 1 - len(element))
            after.append(event._replace(element=(*element, *padding)))
        # While the window stays put, its elements are the memref's by other numbers.
        if all(access.op in moved and access.buffer is self.memref for access in accesses):
            depth = variables_in(ALWAYS, offsets)[0].bit_length()
            if is_filled_first(tuple(before), depth):
                return True
        is_fresh = is_undefined_before(self.memref, self.loop)
        return keeps_values(tuple(before), tuple(after), is_fresh, False)

    def _allocate(self, window: Window, settings: Settings) -> Value:
        size = window.element_count * (element_bytes(self.type.element) or 0)
        space = self.type.space
        if size <= settings.small_bytes and settings.fast_space is not OWN_SPACE:
            space = IntegerAttr.get(settings.fast_space, i64)
        b = Builder(self.loop)
        assert self.loop.region is not None
        b.at_start(self.loop.region.entry)
        return alloc(b, window.shape, self.type.element, space)


def _within(element: tuple[AffineExpr, ...], shape: tuple[int, ...]) -> list[Condition]:
    ends = [[] if size == DYNAMIC else [affine_constant(size)] for size in shape]
    return [
        in_range(subscript, [affine_constant(0)], ends[k], 1) for k, subscript in enumerate(element)
    ]
