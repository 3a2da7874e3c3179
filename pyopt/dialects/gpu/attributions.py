"""Buffers that a kernel declares as extra arguments: `workgroup(%a : ...) private(%b : ...)`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pyopt.dialects.gpu.attributes import PRIVATE, WORKGROUP, AddressSpace
from pyopt.ir import DictAttr, IntegerAttr, MemRefType, Value, i64
from pyopt.spec.op import Op

if TYPE_CHECKING:
    from pyopt.parser.parser import Argument, OpState, Parser
    from pyopt.printer.printer import Printer

WORKGROUP_COUNT = "workgroup_attributions"


class Attributing(Op):
    """Its entry block ends with workgroup buffers, one set a block, and private ones, one a thread."""

    @property
    def first_attribution(self) -> int:
        raise NotImplementedError

    @property
    def workgroup_count(self) -> int:
        count = self.attrs.get(WORKGROUP_COUNT)
        return count.value if isinstance(count, IntegerAttr) else 0

    @property
    def workgroup_attributions(self) -> list[Value]:
        return self.regions[0].args[self.first_attribution :][: self.workgroup_count]

    @property
    def private_attributions(self) -> list[Value]:
        return self.regions[0].args[self.first_attribution + self.workgroup_count :]

    def verify_types(self) -> None:
        if self.workgroup_count < 0:
            raise self.error(f"attribute '{WORKGROUP_COUNT}' must not be negative")

    def verify_attributions(self) -> None:
        if len(self.regions[0].args) == self.first_attribution:
            return
        for buffers, space in (
            (self.workgroup_attributions, WORKGROUP),
            (self.private_attributions, PRIVATE),
        ):
            for buffer in buffers:
                type = buffer.type
                if not isinstance(type, MemRefType) or not type.ranked:
                    raise self.error("expected memref type in attribution")
                if isinstance(type.space, AddressSpace) and type.space is not space:
                    raise self.error(f"expected memory space {space.value} in attribution")


def parse_attributions(p: Parser, state: OpState, with_attrs: bool) -> list[Argument]:
    """The workgroup buffers and then the private ones."""
    buffers: list[Argument] = []
    for keyword in "workgroup", "private":
        if p.accept(keyword):
            listed = p.delimited("(", lambda: p.argument(None, with_attrs), ")", "in argument list")
            buffers += listed
            if any(buffer.attrs for buffer in listed):
                state.set_prop(f"{keyword}_attrib_attrs", [DictAttr.get(b.attrs) for b in listed])
        if keyword == "workgroup":
            state.set_attr(WORKGROUP_COUNT, IntegerAttr.get(len(buffers), i64))
    return buffers


def format_attributions(
    p: Printer, keyword: str, buffers: Sequence[Value], attrs: Sequence[DictAttr] | None = None
) -> str:
    listed = [f"{p.name(buffer)} : {p.text(buffer.type)}" for buffer in buffers]
    for position, given in enumerate((attrs or ())[: len(listed)]):
        listed[position] += p.attr_dict(given.entries)
    return f" {keyword}({', '.join(listed)})" if listed else ""
