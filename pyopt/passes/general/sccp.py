from pyopt.analysis.constants import ConstantAnalysis, Known
from pyopt.ir import Block, Operation, Region, Value
from pyopt.passes.registry import define_pass
from pyopt.rewrite.folding import constant_region, materialize
from pyopt.spec.builder import Builder
from pyopt.spec.effects import is_removable


@define_pass(title="SCCP", separable=True, follows_calls=True)
def sccp(root: Operation) -> None:
    """Propagate constants through branches, loops and calls to private functions.

    It replaces values, and leaves the branches that they decide for `canonicalize` to remove.

        %0 = scf.if %true -> i32 { scf.yield %c1 : i32 } else { scf.yield %x : i32 }
        return %0 : i32   =>   return %c1 : i32
    """
    replacer = _Replacer(ConstantAnalysis(root).states)
    pending = _blocks_of(root)
    while pending:
        block = pending.pop()
        if block.first_op is None:
            continue
        home = constant_region(block.first_op)
        for op in block.ops:
            replaced = [replacer.replace(result, home) for result in op.results]
            if replaced and all(replaced) and is_removable(op):
                op.erase()
            else:
                pending += _blocks_of(op)
        for arg in block.args:
            replacer.replace(arg, home)


def _blocks_of(op: Operation) -> list[Block]:
    return [block for region in op.regions for block in reversed(region.blocks)]


class _Replacer:
    def __init__(self, states: dict[Value, Known | None]) -> None:
        self.states = states
        self.made: dict[object, Value | None] = {}

    def replace(self, value: Value, home: Region) -> bool:
        """By a constant at the start of `home`, if it is one."""
        state = self.states.get(value)
        if state is None:
            return False
        key = (home, state, value.type)
        if key not in self.made:
            self.made[key] = self._make(state, value, home)
        constant = self.made[key]
        if constant is not None:
            value.replace_uses(constant)
        return constant is not None

    def _make(self, state: Known, value: Value, home: Region) -> Value | None:
        made = materialize(Builder(), state.dialect, state.attr, value.type)
        if made is None or made.producer is None:
            return None
        # Several dialects make their constants with arith.
        key = (home, Known(state.attr, made.producer.info.dialect), value.type)
        shared = self.made.setdefault(key, made)
        if shared is made:
            home.entry.insert(made.producer, home.entry.first_op)
        return shared
