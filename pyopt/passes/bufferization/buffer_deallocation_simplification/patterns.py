"""Rewrites of `bufferization.dealloc` that settle its run-time alias checks now."""

from __future__ import annotations

from pyopt.dialects import arith, bufferization
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.bufferization.canonicalize.ownership import free_only, freed_pairs
from pyopt.ir import i1
from pyopt.ir.core import Value
from pyopt.passes.bufferization.buffer_deallocation_simplification.allocations import (
    Allocations,
    Group,
    may_alias,
)
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.mixed import constant_int


class Simplifier:
    def __init__(self) -> None:
        self.allocations = Allocations()

    def simplify(self, op: bufferization.Dealloc, rw: Rewriter) -> bool:
        return (
            self.drop_retained_buffers(op, rw)
            or self.drop_unrelated_retained(op, rw)
            or self.split_unrelated_buffers(op, rw)
            or self.settle_owned_results(op, rw)
        )

    def _results_by_identity(self, op: bufferization.Dealloc) -> dict[object, list[Value]]:
        results: dict[object, list[Value]] = {}
        for buffer, result in zip(self.allocations.buffers(op.retained), op.results, strict=True):
            results.setdefault(buffer.identity, []).append(result)
        return results

    def drop_retained_buffers(self, op: bufferization.Dealloc, rw: Rewriter) -> bool:
        """dealloc (a, b) if (p, q) retain (a)  =  (dealloc (b) if (q) retain (a)) | p"""
        retained = op.retained
        if not retained or len(set(retained)) < len(retained):
            return False
        results = self._results_by_identity(op)
        different = {buffer.identity: buffer for buffer in self.allocations.buffers(retained)}
        group = Group(list(different.values()), by_age=False)
        kept = []
        for value, condition in freed_pairs(op):
            buffer = self.allocations.buffer(value)
            if buffer.identity not in results or group.may_hold(buffer, besides_itself=True):
                kept.append((value, condition))
                continue
            with rw.saved():
                rw.after(op)
                for result in results[buffer.identity]:
                    uses = result.uses
                    either = rw.value(arith.OrI, result, condition)
                    for use in uses:
                        rw.set_use(use, either)
        return free_only(rw, op, kept)

    def drop_unrelated_retained(self, op: bufferization.Dealloc, rw: Rewriter) -> bool:
        """dealloc (a) retain (b)  =  dealloc (a); false"""
        retained = op.retained
        if not retained:
            return False
        group = Group(self.allocations.buffers(op.memrefs))
        related = [group.may_hold(buffer) for buffer in self.allocations.buffers(retained)]
        if all(related):
            return False
        known = [None if keep else constant(rw, False, i1) for keep in related]
        kept = [value for value, keep in zip(retained, related, strict=True) if keep]
        results = iter(rw.op(bufferization.Dealloc, op.memrefs, op.conditions, kept).results)
        rw.replace(op, [value or next(results) for value in known])
        return True

    def split_unrelated_buffers(self, op: bufferization.Dealloc, rw: Rewriter) -> bool:
        """dealloc (a, b) retain (r)  =  (dealloc (b) retain (r)) | (dealloc (a) retain (r))"""
        pairs = freed_pairs(op)
        if len(pairs) < 2:
            return False
        freed = self.allocations.buffers(op.memrefs)
        group = Group(freed)
        stays = [group.may_hold(buffer, besides_itself=True) for buffer in freed]
        if all(stays):
            return False
        retained = op.retained
        buffers = self.allocations.buffers(retained)
        all_retained = Group(buffers)
        partial: list[tuple[int, Value]] = []
        for (value, condition), buffer, stay in zip(pairs, freed, stays, strict=True):
            if not stay:
                candidates = range(len(buffers) if all_retained.may_hold(buffer) else 0)
                related = [n for n in candidates if may_alias(buffer, buffers[n])]
                new = rw.op(bufferization.Dealloc, value, condition, [retained[n] for n in related])
                partial += zip(related, new.results, strict=True)
        rest = [pair for pair, stay in zip(pairs, stays, strict=True) if stay]
        values, conditions = [pair[0] for pair in rest], [pair[1] for pair in rest]
        results = list(rw.op(bufferization.Dealloc, values, conditions, retained).results)
        for position, result in partial:
            results[position] = rw.value(arith.OrI, results[position], result)
        rw.replace(op, results)
        return True

    def settle_owned_results(self, op: bufferization.Dealloc, rw: Rewriter) -> bool:
        """dealloc (a, b) if (true, q) retain (a)  =  dealloc (b) if (q) retain (a); true"""
        if not op.results:
            return False
        results = self._results_by_identity(op)
        settled: set[object] = set()
        kept = []
        for value, condition in freed_pairs(op):
            identity = self.allocations.buffer(value).identity
            if constant_int(condition) and identity in results:
                settled.add(identity)
                for result in results[identity]:
                    rw.replace_uses(result, condition)
            else:
                kept.append((value, condition))
        return len(settled) == len(results) and free_only(rw, op, kept)
