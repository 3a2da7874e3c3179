from operator import gt

from pyopt.dialects import affine
from pyopt.ir import Dominance, Operation, Value
from pyopt.ir.reports import place_of, remark_missed, remark_passed
from pyopt.passes.affine.affine_scalrep.interference import Interference
from pyopt.passes.affine.affine_scalrep.locations import Locations
from pyopt.passes.registry import define_pass
from pyopt.spec.effects import ALLOCATE, FREE, own_effects


@define_pass(on="func.func", title="AffineScalarReplacement")
def affine_scalrep(function: Operation) -> None:
    """Replace affine loads by values that are already known, and drop stores that nothing reads.

        affine.store %x, %m[%i]           affine.store %x, %m[%i]
        %y = affine.load %m[%i]     =>    use(%x)
        use(%y)

    A buffer that is then only written to is removed.
    """
    accesses = function.find_all(affine.Access)
    replacer = _Replacer(function)
    forwarded = replacer.reuse_values(accesses, affine.Write)
    replacer.drop_overwritten_stores([op for op in accesses if not op.erased])
    for memref in dict.fromkeys(forwarded):
        _drop_if_only_written(memref)
    replacer.reuse_values([op for op in accesses if not op.erased], affine.Read)


class _Replacer:
    def __init__(self, function: Operation) -> None:
        self.locations = Locations(function)
        self.interference = Interference(self.locations)
        self.dominance = Dominance()

    def reuse_values(
        self, accesses: list[affine.Access], source: type[affine.Access]
    ) -> list[Value]:
        """Replaces each load by the value of the `source` access before it. Returns their memrefs."""
        earlier: dict[object, list[affine.Access]] = {}
        values: dict[Operation, Value] = {}
        for op in accesses:
            candidates = earlier.setdefault(self.locations.key(op), [])
            if isinstance(op, affine.Read):
                known = self._nearest_dominating(candidates, op)
                if known is not None and self._still_holds(known, op):
                    values[op] = values.get(known) or (known.results or known.operands)[0]
                    op.result.replace_uses(values[op])
                    remark_passed(op, f"replaced by the value at {place_of(known)}")
            if isinstance(op, source):
                candidates.append(op)
        for load in values:
            load.erase()
        return [load.operands[0] for load in values]

    def _nearest_dominating(
        self, candidates: list[affine.Access], load: affine.Read
    ) -> affine.Access | None:
        regions = {op.region for op in (load, *load.ancestors())} if candidates else set()
        while candidates and candidates[-1].region not in regions:
            candidates.pop()
        dominating = (op for op in reversed(candidates) if self.dominance.dominates(op, load))
        return next(dominating, None)

    def _still_holds(self, known: affine.Access, load: affine.Read) -> bool:
        if isinstance(known, affine.Write) and not self.interference.is_analysable(known, load):
            return False
        writer = self.interference.between(known, load)
        if writer is not None:
            remark_missed(
                load, f"not replaced: the {writer.name} at {place_of(writer)} may write it"
            )
        return writer is None

    def drop_overwritten_stores(self, accesses: list[affine.Access]) -> None:
        unread: dict[object, list[affine.Access]] = {}
        dead = []
        for op in accesses:
            if not isinstance(op, affine.Write):
                continue
            key = (op.block, op.memref, self.locations.subscripts(op))
            wider = []
            for first in unread.get(key, ()):
                if any(map(gt, first.extents, op.extents)):
                    wider.append(first)
                elif self.interference.between(first, op) is None:
                    remark_passed(first, f"dropped: the store at {place_of(op)} overwrites it")
                    dead.append(first)
            unread[key] = [*wider, op]
        for store in dead:
            store.erase()


def _only_effect(op: Operation, kind: int, memref: Value) -> bool:
    effects = own_effects(op)
    return bool(effects) and all(e.kind == kind and e.value is memref for e in effects or ())


def _drop_if_only_written(memref: Value) -> None:
    allocation = memref.producer
    if allocation is None or len(allocation.results) > 1:
        return
    if not _only_effect(allocation, ALLOCATE, memref):
        return
    for use in memref.uses:
        is_written = isinstance(use.op, affine.Write) and use.index == 1
        if not is_written and (use.op.results or not _only_effect(use.op, FREE, memref)):
            return
    remark_passed(allocation, "removed: nothing reads it")
    for op in [*memref.users, allocation]:
        op.erase()
