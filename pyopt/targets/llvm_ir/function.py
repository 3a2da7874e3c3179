"""The body of one function: naming its values, and writing its blocks."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from pyopt.dialects import llvm
from pyopt.ir import Block, IRError, Operation, Value
from pyopt.ir.traits import CONSTANT_LIKE
from pyopt.spec.declaration import Invalid
from pyopt.spec.mixed import constant_of
from pyopt.spec.op_table import OpTable
from pyopt.targets.llvm_ir.constants import block_mark
from pyopt.targets.llvm_ir.control_flow import ControlFlow
from pyopt.targets.llvm_ir.folding import Folder

if TYPE_CHECKING:
    from pyopt.targets.llvm_ir.module import Declaration, ModuleWriter


def _load_translations(dialect: str) -> None:
    if dialect in ("nvvm", "rocdl"):
        import_module(f"{__package__}.{dialect}")


INSTRUCTIONS: OpTable[Callable[[Any, FunctionWriter], str]] = OpTable(load=_load_translations)
"""`instruction(op, w)` gives the text after `%result = `."""


_LEFT_OUT = ("llvm.intr.dbg.", "llvm.intr.experimental.noalias.scope.decl")
"""They only name metadata that is not translated."""


def untranslatable(op: Operation) -> IRError:
    error = op.plain_error(f"cannot be converted to LLVM IR: '{op.name}' has no translation")
    return error.hint("--lower-to-llvm lowers a whole program to the llvm dialect")


class _Names(dict[Value, str]):
    """A constant is spelled when it is first used: most that are folded never are."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder

    def __missing__(self, value: Value) -> str:
        text = self[value] = self.folder.constants.text(self.folder.known[value], value.type)
        return text


class FunctionWriter:
    def __init__(self, module: ModuleWriter, function: llvm.Func) -> None:
        self.module = module
        self.out = module.functions
        self.types = module.types
        self._temporaries = 0
        self.flow = ControlFlow(function.body, reachable_only=module.for_compiler)
        self.folder = Folder(module.constants, module.addresses)
        self.names = _Names(self.folder)
        self.labels: dict[Block, str] = {}
        self.unchanged: dict[Value, Value] = {}  # what a cast to the same type stands for
        self.tags: list[Operation] = []
        self.instructions: dict[Block, list[Operation]] = {}
        for block in self.flow.order:
            self.instructions[block] = [op for op in block.ops if not self._vanishes(op)]
        self._name_all()
        for tag in self.tags:
            self._label_tagged(function, tag)

    def typed(self, value: Value) -> str:
        return f"{self.types(value.type)} {self.names[value]}"

    def all_typed(self, values: Iterable[Value]) -> str:
        return ", ".join([self.typed(value) for value in values])

    def new_name(self) -> str:
        """For a value that no op stands for."""
        self._temporaries += 1
        return f"%temporary{self._temporaries}"

    def temporary(self, instruction: str) -> str:
        """Writes it before the instruction that is being spelled, and gives its name."""
        name = self.new_name()
        self.out.append(f"  {name} = {instruction}\n")
        return name

    def target(self, op: Operation, position: int) -> str:
        assert op.block is not None
        return "label " + self.labels[self.flow.successors[op.block][position]]

    def _vanishes(self, op: Operation) -> bool:
        if is_constant(op):
            self.folder.known[op.results[0]], self.names[op.results[0]] = self.module.constant(op)
            return True
        if op.info.name.startswith(_LEFT_OUT):
            return True
        if op.info.name == "llvm.blocktag":
            self.tags.append(op)
            return True
        if self.module.for_compiler or not op.operands:
            return False
        if self.folder.fold(op):
            return True
        if not (isinstance(op, llvm.CastOp) and op.arg.type is op.res.type):
            return False
        source = self.unchanged.get(op.arg, op.arg)
        if source is not op.res:  # it can be, where nothing reaches
            self.unchanged[op.res] = source
        return source is not op.res

    def _name_all(self) -> None:
        """LLVM wants arguments, blocks and instructions numbered in the order of the text."""
        count = 0
        for block in self.flow.blocks:
            is_entry = not count
            self.labels[block] = f"%{count + len(block.args) if is_entry else count}"
            for number, arg in enumerate(block.args, count + (not is_entry)):
                self.names[arg] = f"%{number}"
            count += len(block.args) + 1
            for op in self.instructions[block]:
                if len(op.results) == 1:
                    self.names[op.results[0]] = f"%{count}"
                    count += 1
        for value, source in reversed(self.unchanged.items()):
            if source in self.names or source in self.folder.known:
                self.names[value] = self.names[source]

    def _label_tagged(self, function: llvm.Func, tag: Operation) -> None:
        assert tag.block is not None
        if self.module.for_compiler:  # after a function's end, LLVM finds its blocks only by name
            self.labels[tag.block] = f"%tagged{function.body.position(tag.block)}"
        mark = block_mark(function.sym_name, tag.attrs["tag"])
        if mark in self.module.tagged_blocks:
            raise tag.error("has the same number as another in its function")
        self.module.tagged_blocks[mark] = self.labels[tag.block]

    def write_body(self) -> None:
        """Intrinsics are declared in the order of `flow.order`, and all else in that of the text."""
        needed: dict[Block, dict[str, Declaration]] = {}
        out, declarations = self.out, self.module.declarations
        for block in self.flow.blocks:
            self.module.declarations = needed[block] = {}
            if block is not self.flow.blocks[0]:
                out.append(self._heading(block))
                out += [self._phi(block, arg) for arg in block.args]
            for op in self.instructions[block]:
                assigned = self.names.get(op.results[0], "") + " = " if op.results else ""
                out.append(f"  {assigned}{self._instruction(op)}\n")
            if not self.instructions[block]:
                out.append(f"  br label {self.labels[self.flow.successors[block][0]]}\n")
        for block in self.flow.order:
            declarations |= needed[block]
        self.module.declarations = declarations

    def _heading(self, block: Block) -> str:
        sources = ", ".join([self.labels[source] for source in self.flow.predecessors[block]])
        remark = "preds = " + sources if sources else "No predecessors!"
        return f"\n{self.labels[block][1:] + ':':<49} ; {remark}\n"

    def _phi(self, block: Block, arg: Value) -> str:
        pairs = []
        for source, values in reversed(self.flow.incoming[block]):
            value = values[arg.index]
            if value.producer and value not in self.names and value not in self.folder.known:
                raise untranslatable(value.producer)
            pairs.append(f"[ {self.names[value]}, {self.labels[source]} ]")
        return f"  {self.names[arg]} = phi {self.types(arg.type)} {', '.join(pairs)}\n"

    def _instruction(self, op: Operation) -> str:
        instruction = INSTRUCTIONS.first_for(op)
        if instruction is None and op.info.dialect == "llvm":
            import_module(f"{__package__}.rare_ops")
            instruction = INSTRUCTIONS.first_for(op)
        if instruction is None:
            raise untranslatable(op)
        try:
            return instruction(op, self)
        except Invalid as invalid:
            raise op.error(str(invalid)) from None
        except KeyError:  # an operand has no name, so the op that defines it has no translation
            named = self.names.keys() | self.folder.known.keys()
            missing = [v.producer for v in op.operands if v not in named and v.producer]
            if not missing:
                raise
            raise untranslatable(missing[0]) from None


def is_constant(op: Operation) -> bool:
    is_ours = op.info.traits & CONSTANT_LIKE and op.info.dialect == "llvm"
    return bool(is_ours and constant_of(op.results[0])) or op.info is llvm.NoneToken.op_info
