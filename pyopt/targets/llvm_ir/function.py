"""The body of one function: naming values, and turning block arguments into phi nodes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from pyopt.dialects import llvm
from pyopt.ir import Block, IRError, Operation, Region, Value
from pyopt.ir.dominance import post_order
from pyopt.ir.traits import CONSTANT_LIKE, UNREGISTERED
from pyopt.spec.declaration import Invalid
from pyopt.spec.interfaces import Branch
from pyopt.spec.mixed import constant_of
from pyopt.spec.op_table import OpTable

if TYPE_CHECKING:
    from pyopt.targets.llvm_ir.module import ModuleWriter

INSTRUCTIONS: OpTable[Callable[[Any, FunctionWriter], str]] = OpTable()
"""`instruction(op, w)` gives the text after `%result = `."""


def untranslatable(op: Operation) -> IRError:
    error = op.plain_error(f"cannot be converted to LLVM IR: '{op.name}' has no translation")
    return error.hint("--lower-to-llvm lowers a whole program to the llvm dialect")


class FunctionWriter:
    def __init__(self, module: ModuleWriter, body: Region) -> None:
        self.module = module
        self.types = module.types
        reachable = set(post_order(body.blocks[:1]))
        self.blocks = [block for block in body.blocks if block in reachable]
        self.names: dict[Value, str] = {}
        self.labels: dict[Block, str] = {}
        self.edges: dict[tuple[Operation, int], str] = {}  # where each branch really jumps
        self.incoming: dict[Block, list[tuple[str, list[Value]]]] = {b: [] for b in self.blocks}
        self.detours: list[str] = []
        self._name_all()
        for block in self.blocks:
            self._connect(block.terminator, self.labels[block])

    def typed(self, value: Value) -> str:
        return f"{self.types(value.type)} {self.names[value]}"

    def all_typed(self, values: Iterable[Value]) -> str:
        return ", ".join([self.typed(value) for value in values])

    def target(self, op: Operation, position: int) -> str:
        return "label " + self.edges[op, position]

    def _name_all(self) -> None:
        """LLVM wants arguments, blocks and instructions numbered in the order of the text."""
        count = 0
        for block in self.blocks:
            is_entry = block is self.blocks[0]
            self.labels[block] = f"%{count + len(block.args) if is_entry else count}"
            for number, arg in enumerate(block.args, count + (not is_entry)):
                self.names[arg] = f"%{number}"
            count += len(block.args) + 1
            for op in block.ops:
                if _is_constant(op):
                    self.names[op.results[0]] = self.module.constant(op)
                elif len(op.results) == 1:
                    self.names[op.results[0]] = f"%{count}"
                    count += 1

    def _connect(self, op: Operation, source: str) -> None:
        """A phi has one value for each predecessor, so a second edge to a block takes a detour."""
        seen: set[Block] = set()
        for position, block in enumerate(op.successors):
            if not isinstance(op, Branch):
                raise untranslatable(op)
            origin, self.edges[op, position] = source, self.labels[block]
            if block in seen and block.args:
                origin = self.edges[op, position] = f"%edge{len(self.detours)}"
                self.detours.append(f"\n{origin[1:]}:\n  br label {self.labels[block]}\n")
            seen.add(block)
            self.incoming[block].append((origin, op.successor_operands(position)))

    def write_body(self, out: list[str]) -> None:
        for block in self.blocks:
            if block is not self.blocks[0]:
                out.append(f"\n{self.labels[block][1:]}:\n")
                out += [self._phi(arg) for arg in block.args]
            for op in block.ops:
                if not _is_constant(op) and not op.info.name.startswith("llvm.intr.dbg."):
                    assigned = self.names.get(op.results[0], "") + " = " if op.results else ""
                    out.append(f"  {assigned}{self._instruction(op)}\n")
        out += self.detours

    def _phi(self, arg: Value) -> str:
        sources = self.incoming[arg.block]
        pairs = [f"[ {self.names[values[arg.index]]}, {label} ]" for label, values in sources]
        return f"  {self.names[arg]} = phi {self.types(arg.type)} {', '.join(pairs)}\n"

    def _instruction(self, op: Operation) -> str:
        instruction = INSTRUCTIONS.first_for(op)
        if instruction is None and not op.has(UNREGISTERED):
            extension = f"{__package__}.{op.info.dialect}"
            if find_spec(extension):
                import_module(extension)
                instruction = INSTRUCTIONS.first_for(op)
        if instruction is None:
            raise untranslatable(op)
        try:
            return instruction(op, self)
        except Invalid as invalid:
            raise op.error(str(invalid)) from None
        except KeyError:  # an operand has no name, so the op that defines it has no translation
            missing = [v.producer for v in op.operands if v not in self.names and v.producer]
            if not missing:
                raise
            raise untranslatable(missing[0]) from None


def _is_constant(op: Operation) -> bool:
    is_ours = op.info.traits & CONSTANT_LIKE and op.info.dialect == "llvm"
    return bool(is_ours and constant_of(op.results[0])) or op.info is llvm.NoneToken.op_info
