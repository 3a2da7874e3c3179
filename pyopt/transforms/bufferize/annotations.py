"""Writes what the analysis found into attributes, for tests and for people to read."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import count

from pyopt.dialects import func
from pyopt.dialects.bufferization.attributes import ACCESS
from pyopt.ir import (
    UNIT_ATTR,
    ArrayAttr,
    Attribute,
    IntegerAttr,
    StringAttr,
    TensorType,
    Value,
    i64,
)
from pyopt.printer.names import Namer
from pyopt.printer.options import PrintOptions
from pyopt.transforms.bufferize.analysis import Analysis
from pyopt.transforms.bufferize.conflicts import Conflict
from pyopt.transforms.bufferize.context import Summary
from pyopt.transforms.bufferize.functions import equivalent_argument, returns_of
from pyopt.transforms.bufferize.model import is_tensor, owner_of

_IN_PLACE = "__inplace_operands_attr__"
_ACCESS_NAMES = {(True, True): "read-write", (True, False): "read", (False, True): "write"}


def _strings(words: Iterable[str]) -> Attribute:
    return ArrayAttr.get([StringAttr.get(word) for word in words])


def _mark_value(value: Value, label: str, role: str) -> None:
    kind = "bbArg" if value.producer is None else "result"
    owner_of(value).set_attr(f"{label}[{role}: {kind} {value.index}]", UNIT_ATTR)


class Annotator:
    conflict_numbers = count()  # as in mlir-opt, they go on from one run to the next
    read_only_numbers = count()

    def annotate(self, analysis: Analysis) -> None:
        for site in analysis.flow.tensor_sites:
            if site.accesses:
                words = ["none"] * len(site.op.operands)
                for access in site.accesses:
                    words[access.use.index] = str(access.in_place).lower()
                stale = site.op.attrs.get(_IN_PLACE)
                if isinstance(stale, ArrayAttr):  # mlir-opt never lengthens it
                    del words[len(stale.items) :]
                site.op.set_attr(_IN_PLACE, _strings(words))
        if analysis.options.print_conflicts:
            for conflict in analysis.conflicts.values():
                self._mark_conflict(conflict)
        if analysis.options.dump_alias_sets:
            _list_alias_sets(analysis)

    def _mark_conflict(self, conflict: Conflict) -> None:
        read, write = conflict.read, conflict.write
        if read is None:
            _mark_value(conflict.value, f"W_{next(self.read_only_numbers)}", "NOT-WRITABLE")
        elif not conflict.is_race:
            label = f"C_{next(self.conflict_numbers)}"
            write.op.set_attr(f"{label}[CONFL-WRITE: {write.index}]", UNIT_ATTR)
            read.op.set_attr(f"{label}[READ: {read.index}]", UNIT_ATTR)
            _mark_value(conflict.value, label, "DEF")


def _list_alias_sets(analysis: Analysis) -> None:
    Namer(PrintOptions()).name_all(analysis.flow.root)

    def sets_of(values: list[Value]) -> Attribute:
        groups = [analysis.sets.of(value).members for value in values if is_tensor(value)]
        return ArrayAttr.get([_strings(member.printed_name for member in g) for g in groups])

    for site in analysis.flow.tensor_sites:
        op = site.op
        if any(map(is_tensor, op.results)):
            op.set_attr("__opresult_alias_set_attr__", sets_of(op.results))
        if any(is_tensor(arg) for r in op.regions for block in r.blocks for arg in block.args):
            lists = [ArrayAttr.get([sets_of(block.args) for block in r.blocks]) for r in op.regions]
            op.set_attr("__bbarg_alias_set_attr__", ArrayAttr.get(lists))


def annotate_function(function: func.Func, summary: Summary, analysis: Analysis) -> None:
    """How it accesses each argument, and which of them each return gives back."""
    attrs = function.input_attrs
    for position, type in enumerate(function.input_types):
        if isinstance(type, TensorType):
            key = (position in summary.read, position in summary.written)
            attrs[position][ACCESS] = StringAttr.get(_ACCESS_NAMES.get(key, "none"))
    function.set_input_attrs(attrs)
    ranked = [a for a in function.body.args if isinstance(a.type, TensorType) and a.type.ranked]
    agreed: list[int | None] = []  # a result is marked until two returns disagree on it
    for op in returns_of(function):
        found = [equivalent_argument(value, ranked, analysis) for value in op.operands]
        pairs = list(zip(agreed or found, found, strict=True))
        found = [None if before is None else own for before, own in pairs]
        agreed = [own if before == own else None for before, own in pairs]
        if any(position is not None for position in found):
            numbers = [IntegerAttr.get(-1 if n is None else n, i64) for n in found]
            op.set_attr("__equivalent_func_args__", ArrayAttr.get(numbers))
