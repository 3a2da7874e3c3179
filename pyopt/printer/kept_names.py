"""Prints values with the names that the input gave them."""

from __future__ import annotations

from itertools import groupby

from pyopt.ir.core import BlockArgument, Operation, Region, Value
from pyopt.ir.locations import Location, Source
from pyopt.ir.traits import ISOLATED


class KeptNames:
    """A copy of a value, or the result of the op that stands in for its op, inherits its name.

    Both are known by their location, so no pass needs to know about names. If `lasting`, a name
    that is made up for a new value is kept from one printing to the next.
    """

    def __init__(self, written: dict[Value, str], lasting: bool = False) -> None:
        self.names = written.copy()
        self.lasting = lasting
        self.arguments: dict[Location, str] = {}
        self.ops: dict[Location, _Original] = {}
        for value, name in written.items():
            op = value.producer
            if isinstance(value, BlockArgument):
                op = value.owner.parent
                if isinstance(value.origin, Source):
                    self.arguments[value.loc] = name
            if op is not None and isinstance(op.origin, Source) and op.loc not in self.ops:
                self.ops[op.loc] = _Original(op, written)

    def rename(self, scope: Operation) -> None:
        """Overrides the usual names, which stay for the values that have no other."""
        _Renamer(self).visit(scope, True)


class _Original:
    """An op as it was read."""

    def __init__(self, op: Operation, written: dict[Value, str]) -> None:
        self.info = op.info
        self.has_regions = bool(op.regions)
        self.results = [written.get(value, "") for value in op.results]
        self.args = [written.get(value, "") for value in op.regions[0].args] if op.regions else []


class _Renamer:
    """Goes through the text in order, with the parser's rules of scope."""

    def __init__(self, kept: KeptNames) -> None:
        self.kept = kept
        self.named: set[Value] = set()
        self.taken: set[str] = set()
        self.scopes: dict[Region | None, list[str]] = {}
        self.reserved: set[str] = set()  # by values of this function that own their names
        self.suffixes: dict[str, int] = {}

    def visit(self, op: Operation, is_root: bool = False) -> None:
        for operand in op.operands if not is_root else []:
            self._name(operand)  # it may be defined further down
        outer = self.reserved, self.suffixes
        if is_root or op.info.traits & ISOLATED:
            self.reserved, self.suffixes = self._owned_names(op), {}
        for region in op.regions:
            for block in region.blocks:
                for arg in block.args:
                    self._name(arg)
                for child in block.ops:
                    self.visit(child)
            self.taken.difference_update(self.scopes.pop(region, []))
        self.reserved, self.suffixes = outer
        if op.results:
            self._name(op.results[0])

    def _owned_names(self, scope: Operation) -> set[str]:
        values: list[Value] = []
        for op in scope.walk():
            values += op.results
            values += [arg for r in op.regions for block in r.blocks for arg in block.args]
        return {self.kept.names[value] for value in values if value in self.kept.names}

    def _name(self, value: Value) -> None:
        if value in self.named:
            return
        op = value.producer
        values = [value] if op is None else op.results
        region = value.block.region if op is None else op.region
        inherited = [self._inherited_by_argument(value)] if op is None else self._inherited(op)
        stems = [
            self.kept.names.get(v) or name or v.printed_name.partition("#")[0]
            for v, name in zip(values, inherited, strict=True)
        ]
        start = 0
        for stem, run in groupby(stems):
            group = values[start : start + len(list(run))]
            start += len(group)
            name = self._free(stem, group[0] in self.kept.names)
            self.taken.add(name)
            self.scopes.setdefault(region, []).append(name)
            for position, member in enumerate(group):
                member.printed_name = name if len(group) == 1 else f"{name}#{position}"
                self.named.add(member)
                if self.kept.lasting:
                    self.kept.names[member] = name

    def _inherited(self, op: Operation) -> list[str]:
        """Of the ops that one op was lowered to, the last gives its result."""
        original = self.kept.ops.get(op.loc)
        if original is not None and len(original.results) == len(op.results):
            is_last = op.next_op is None or op.next_op.loc is not op.loc or not op.next_op.results
            stands_in = is_last and original.has_regions == bool(op.regions)
            if original.info is op.info or stands_in:
                return original.results
        return [""] * len(op.results)

    def _inherited_by_argument(self, arg: Value) -> str:
        block = arg.block
        owner = block.parent
        original = None if owner is None else self.kept.ops.get(owner.loc)
        if owner is not None and original is not None and original.info is not owner.info:
            if block is owner.regions[0].entry and len(original.args) == len(block.args):
                return original.args[arg.index]
        return self.kept.arguments.get(arg.loc, "")

    def _free(self, stem: str, is_owner: bool) -> str:
        name = stem
        prefix = "%" if stem[1:].isdigit() else stem + "_"
        while name in self.taken or (name in self.reserved and not (is_owner and name == stem)):
            number = self.suffixes.get(prefix, 0)
            self.suffixes[prefix] = number + 1
            name = f"{prefix}{number}"
        return name
