"""Taking the address of a block, and jumping to such an address."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pyopt.dialects.llvm.constraints import POINTER
from pyopt.dialects.llvm.functions import Func
from pyopt.dialects.llvm.records import Nested, Record, Referring
from pyopt.ir import Attribute, SymbolTables, Value
from pyopt.ir.traits import CONSTANT_LIKE, PURE
from pyopt.spec.branches import Target, format_target, parse_target
from pyopt.spec.fields import Operand, Operands, Prop, Result, Successors
from pyopt.spec.interfaces import Branch
from pyopt.spec.kinds import FLAT_SYMBOL_REF, I32_ARRAY, I64_ATTR
from pyopt.spec.op import Op
from pyopt.spec.parametric import Stripped

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer


class BlockTagAttr(Record, name="llvm.blocktag"):
    keys = {"id": I64_ATTR}
    required = ("id",)


class BlockAddressAttr(Referring, name="llvm.blockaddress"):
    keys = {"function": FLAT_SYMBOL_REF, "tag": Nested("blocktag")}
    required = ("function", "tag")


class BlockTag(Op, name="llvm.blocktag"):
    """Numbers its block, so that the block's address can be taken."""

    tag = Prop(Stripped(BlockTagAttr, "a block tag"))
    syntax = "tag attr_dict"


class BlockAddress(Op, name="llvm.blockaddress", traits=PURE | CONSTANT_LIKE):
    """The address of the block of a function that has a tag."""

    block_addr = Prop(Stripped(BlockAddressAttr, "a block address"))
    res = Result(POINTER)
    syntax = 'block_addr attr_dict ":" type{res}'

    def constant_value(self) -> Attribute:
        return self.block_addr

    def verify_symbols(self, tables: SymbolTables) -> None:
        if not isinstance(tables.lookup(self, self.block_addr.get("function")), Func):
            raise self.error("must reference a function defined by 'llvm.func'")


class IndirectBr(Branch, name="llvm.indirectbr", traits=PURE):
    """Jumps to an address, which is that of one of its successors."""

    addr = Operand(POINTER)
    succ_operands = Operands()
    operand_segments = Prop(I32_ARRAY, "indbr_operand_segments")
    destinations = Successors()

    def successor_operands(self, position: int) -> list[Value]:
        start = 1 + sum(self.operand_segments[:position])
        return self.operands[start : start + self.operand_segments[position]]

    def set_successor_operands(self, position: int, values: Sequence[Value]) -> None:
        groups = [self.successor_operands(n) for n in range(len(self.successors))]
        groups[position] = list(values)
        passed = [value for group in groups for value in group]
        self.update(succ_operands=passed, operand_segments=[len(group) for group in groups])

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        address = p.resolve(p.operand(), p.colon_type())
        p.expect(",")
        targets = p.delimited("[", lambda: parse_target(p), "]")
        state.operands = [address, *[value for target in targets for value in target.operands]]
        state.successors = tuple(target.block for target in targets)
        state.set_prop("operand_segments", [len(target.operands) for target in targets])
        state.add_attrs(p.attr_dict())

    def print(self, p: Printer) -> None:
        p.write(f" {p.name(self.addr)} : {p.text(self.addr.type)}, [")
        for position, block in enumerate(self.successors):
            p.write("," if position else "")
            p.newline()
            p.write(format_target(p, Target(block, self.successor_operands(position))))
        if self.successors:
            p.newline()
        p.write("]" + p.attr_dict(self.attrs, ("indbr_operand_segments",)))

    def verify_types(self) -> None:
        sizes = self.operand_segments
        covered = (len(sizes), sum(sizes)) == (len(self.successors), len(self.succ_operands))
        if not covered or min(sizes, default=0) < 0:
            raise self.error("'indbr_operand_segments' must divide the operands among the blocks")
