"""Transfers between buffers that run beside the program."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyopt.dialects._shaped import memref_type
from pyopt.ir import MemRefType, Value, index
from pyopt.spec.constraints import ANY_MEMREF, INDEX
from pyopt.spec.fields import Operand, Operands
from pyopt.spec.op import Op

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer


class DmaStart(Op, name="memref.dma_start"):
    """Starts a transfer: `source[...], destination[...], count, tag[...]`, then perhaps two strides."""

    arguments = Operands()

    def _access(self, start: int) -> list[Value]:
        """The memref at operand `start`, and its indices."""
        return self.operands[start : start + 1 + memref_type(self.operands[start]).rank]

    @property
    def source_access(self) -> list[Value]:
        return self._access(0)

    @property
    def destination_access(self) -> list[Value]:
        return self._access(len(self.source_access))

    @property
    def _count_position(self) -> int:
        return len(self.source_access) + len(self.destination_access)

    @property
    def num_elements(self) -> Value:
        return self.operands[self._count_position]

    @property
    def tag_access(self) -> list[Value]:
        return self._access(self._count_position + 1)

    @property
    def stride_operands(self) -> list[Value]:
        return self.operands[self._count_position + 1 + len(self.tag_access) :]

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        def access() -> list[Value]:
            return [p.operand(), *p.operands_in("[", "]")]

        source = access()
        p.expect(",")
        destination = access()
        p.expect(",")
        destination.append(p.operand())
        p.expect(",")
        tag = access()
        strides = p.operands() if p.accept(",") else []
        if len(strides) not in (0, 2):
            raise p.op_error("expected two stride related operands", state.position)
        state.add_attrs(p.attr_dict())
        p.expect(":")
        types = p.types()
        if len(types) != 3:
            raise p.op_error("fewer/more types expected", state.position)
        for (buffer, *rest), type in zip((source, destination, tag + strides), types, strict=True):
            state.operands += [p.resolve(buffer, type), *p.resolve_all(rest, index)]

    def print(self, p: Printer) -> None:
        accesses = [self.source_access, self.destination_access, self.tag_access]
        parts = [f"{p.name(access[0])}[{p.names(access[1:])}]" for access in accesses]
        parts.insert(2, p.name(self.num_elements))
        parts += map(p.name, self.stride_operands)
        types = p.types_of([access[0] for access in accesses])
        p.write(f" {', '.join(parts)}{p.attr_dict(self.attrs)} : {types}")

    def verify_types(self) -> None:
        types = self.operand_types
        needed, position = 4, 0
        if len(types) < needed:
            raise self.error("expected at least 4 operands")
        for role in "source", "destination", "tag":
            if role == "tag":
                if types[position] is not index:
                    raise self.error("expected num elements to be of index type")
                position += 1
            buffer = types[position]
            if not (isinstance(buffer, MemRefType) and buffer.ranked):
                raise self.error(f"expected {role} to be of memref type")
            needed += buffer.rank
            if len(types) < needed:
                raise self.error(f"expected at least {needed} operands")
            if any(type is not index for type in types[position + 1 :][: buffer.rank]):
                raise self.error(f"expected {role} indices to be of index type")
            position += 1 + buffer.rank
        if len(types) - position not in (0, 2):
            raise self.error("incorrect number of operands")
        if any(type is not index for type in types[position:]):
            raise self.error("expected stride and num elements per stride to be of type index")


class DmaWait(Op, name="memref.dma_wait"):
    """Waits for the transfer that has this tag."""

    tag_memref = Operand(ANY_MEMREF)
    tag_indices = Operands(INDEX)
    num_elements = Operand(INDEX)
    syntax = 'tag_memref "[" tag_indices "]" "," num_elements attr_dict ":" type{tag_memref}'

    def verify_types(self) -> None:
        rank, count = memref_type(self.tag_memref).rank, len(self.tag_indices)
        if rank != count:
            same = "the same number of elements as the tagMemRef rank"
            raise self.error(
                f"expected tagIndices to have {same}, expected {rank}, but got {count}"
            )
