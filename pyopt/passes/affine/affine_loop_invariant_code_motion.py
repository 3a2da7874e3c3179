from pyopt.analysis.by_buffer import ByBuffer
from pyopt.analysis.known_bounds import always_iterates, is_at_least, is_in_bounds
from pyopt.analysis.touches import IGNORE_UNREGISTERED, Memory, Touch
from pyopt.dialects import affine
from pyopt.dialects.affine.applied import Applied
from pyopt.dialects.affine.index_ops import MapOp
from pyopt.ir import AffineExpr, Operation, Value, traits
from pyopt.ir.affine_expr import ADD, MUL
from pyopt.ir.reports import place_of, remark_missed, remark_passed
from pyopt.passes.registry import define_pass
from pyopt.spec.effects import is_effect_free, is_speculatable

_STRUCTURED = (affine.For, affine.If, affine.Parallel)
_OPS_LOOKED_BACK = 64
_LOOPS_LOOKED_BACK = 2


@define_pass(on="func.func", title="LoopInvariantCodeMotion")
def affine_loop_invariant_code_motion(function: Operation) -> None:
    """Move what is the same in every iteration of an affine.for to before it.

        affine.for %i = 0 to 8 {          %x = affine.load %a[0]
          %x = affine.load %a[0]    =>    affine.for %i = 0 to 8 {
          affine.store %x, %b[%i]           affine.store %x, %b[%i]
        }                                 }

    Stores, and ops that may trap, move only out of loops that provably run.
    """
    memory = Memory(IGNORE_UNREGISTERED)
    for loop in function.find_all(affine.For):
        _Hoisting(loop, memory).run()


class _Hoisting:
    def __init__(self, loop: affine.For, memory: Memory) -> None:
        self.loop = loop
        self.memory = memory
        self._touches: ByBuffer[tuple[Touch, list[Operation]]] | None = None
        self._iterates: bool | None = None
        self.is_guarded = False  # by an assertion earlier in the body

    def run(self) -> None:
        for op in self.loop.body_block.body_ops:
            self.is_guarded |= op.name == "cf.assert"
            if self._uses_loop_values(op):
                continue
            obstacle = self._effect_obstacle(op) or self._speculation_obstacle(op)
            if obstacle:
                remark_missed(op, f"not hoisted: {obstacle}")
            else:
                remark_passed(op, "hoisted")
                op.move_before(self.loop)

    def _uses_loop_values(self, op: Operation) -> bool:
        body = self.loop.body_block
        if any(value.block is body for value in op.operands):
            return True
        return bool(op.regions) and any(v.block is body for n in op.walk() for v in n.operands)

    def _effect_obstacle(self, op: Operation) -> str:
        for inner in op.walk() if op.regions else (op,):
            if isinstance(inner, affine.Access):
                rival = self._rival_of(inner)
                if rival is not None:
                    return f"the {rival.name} at {place_of(rival)} may touch the same buffer"
            elif not isinstance(inner, _STRUCTURED) and not is_effect_free(inner):
                return f"{inner.name} has side effects"
        return ""

    def _rival_of(self, access: affine.Access) -> Operation | None:
        """Another op in the loop that may touch its buffer, where one of the two writes."""
        if self._touches is None:
            found: dict[object, tuple[Touch, list[Operation]]] = {}
            for op in self.loop.body_block.walk():
                for touch in self.memory.touches(op):
                    found.setdefault(touch.key, (touch, []))[1].append(op)
            groups = [(group[0].memref, group) for group in found.values()]
            self._touches = ByBuffer(self.memory.aliases, groups)
        own = self.memory.touches(access)[0]
        for touch, ops in self._touches.near(own.memref):
            if (len(ops) > 1 or ops[0] is not access) and self.memory.may_conflict(own, touch):
                return ops[ops[0] is access]
        return None

    def _speculation_obstacle(self, op: Operation) -> str:
        if self._iterates is None and self.loop.trip_count is not None:
            self._iterates = self.loop.trip_count != 0
        if (self._iterates and not self.is_guarded) or self._is_harmless(op):
            return ""
        if self._iterates is None:
            self._iterates = always_iterates(self.loop)
        if not self._iterates:
            return "it is not safe to run if the loop has no iterations"
        return "an assertion may be what makes it safe" if self.is_guarded else ""

    def _is_harmless(self, op: Operation) -> bool:
        """Whether it may run where it would not have."""
        if isinstance(op, affine.Read):
            return is_in_bounds(op, self.loop) or self._was_accessed_before(op)
        if not all(is_at_least(divisor, 1, op, self.loop) for divisor in _variable_divisors(op)):
            return False
        if isinstance(op, _STRUCTURED):
            return all(self._is_harmless(n) for r in op.regions for b in r.blocks for n in b.ops)
        return is_speculatable(op) and is_effect_free(op)

    def _was_accessed_before(self, load: affine.Read) -> bool:
        """Whether ops shortly before the loop, or before an op around it, touch the same elements."""
        for holder in self.loop, *self.loop.ancestors():
            if holder.has(traits.ISOLATED):
                break
            earlier = _users_shortly_before(holder, load.memref)
            if earlier:
                from pyopt.analysis.earlier_accesses import are_touched_by  # slow to import

                if are_touched_by(earlier, holder, self.loop, load, self.memory):
                    return True
        return False


def _users_shortly_before(op: Operation, memref: Value) -> list[Operation]:
    """The ops of its block that are or hold an affine access to `memref`, in order."""
    found = []
    loops = 0
    for _ in range(_OPS_LOOKED_BACK):
        if op.previous_op is None or loops == _LOOPS_LOOKED_BACK:
            break
        op = op.previous_op
        loops += bool(op.regions)
        if any(isinstance(inner, affine.Access) and inner.memref is memref for inner in op.walk()):
            found.append(op)
    return found[::-1]


def _variable_divisors(op: Operation) -> list[Applied]:
    if isinstance(op, affine.DelinearizeIndex):
        return [Applied.of(size) for size in op.dynamic_basis]
    if isinstance(op, affine.For | affine.Parallel):
        maps = [op.lower_bound, op.upper_bound]
    elif isinstance(op, affine.If):
        maps = [op.constraints]
    else:
        maps = [op.applied] if isinstance(op, MapOp) else []
    return [m.with_results([d]) for m in maps for r in m.map.results for d in _divisors(r)]


def _divisors(expr: AffineExpr) -> list[AffineExpr]:
    if expr.is_pure:
        return []
    own = [] if expr.kind in (ADD, MUL) else [expr.rhs]
    return own + _divisors(expr.lhs) + _divisors(expr.rhs)
