"""The nvvm dialect as NVPTX's intrinsics, or as inline PTX."""

from __future__ import annotations

from pyopt.dialects import nvvm
from pyopt.ir import Operation, i32
from pyopt.spec.registry import OPS
from pyopt.targets.llvm_ir.devices import call_overloaded, operands_of, plain_intrinsic
from pyopt.targets.llvm_ir.function import INSTRUCTIONS, FunctionWriter
from pyopt.targets.llvm_ir.instructions import translates
from pyopt.targets.llvm_ir.spelling import string
from pyopt.transforms.to_llvm.ptx import PTX, guarded_ptx, register_class

_ALL = [info.cls for info in OPS.values() if info.dialect == "nvvm"]


def _translate(op: nvvm.Instruction, w: FunctionWriter) -> str:
    write = PTX.first_for(op)
    if write is None:
        if isinstance(op, (nvvm.InlinePtx, nvvm.WgmmaMmaAsync)):
            raise op.error("must be lowered by --convert-nvvm-to-llvm first")
        return plain_intrinsic(op, w)
    classes = ["=" + register_class(type) for type in op.result_types]
    classes += [*map(register_class, op.operand_types), "~{memory}"]
    code = f"{string(guarded_ptx(op, write(op)))}, {string(','.join(classes))}"
    result = w.types(op.results[0].type) if op.results else "void"
    return f"call {result} asm sideeffect {code}({w.all_typed(op.operands)}) convergent"


INSTRUCTIONS.add(_translate, *_ALL, benefit=0)


def _call(op: Operation, w: FunctionWriter, *parts: object) -> str:
    name = ".".join(["llvm.nvvm", *[str(part) for part in parts if part]])
    return call_overloaded(op, w, name, operands_of(op, w))


@translates(nvvm.Barrier0)
def barrier(op: Operation, w: FunctionWriter) -> str:
    return call_overloaded(op, w, "llvm.nvvm.barrier.cta.sync.aligned.all", [(i32, "0")])


@translates(nvvm.ClusterBarrier)
def cluster_barrier(op: nvvm.ClusterBarrier, w: FunctionWriter) -> str:
    return _call(op, w, "barrier", op.name.removeprefix("nvvm."), "aligned" * op.aligned)


@translates(nvvm.MemoryBarrier)
def memory_barrier(op: nvvm.MemoryBarrier, w: FunctionWriter) -> str:
    names = {"cta": "membar.cta", "cluster": "fence.sc.cluster", "gpu": "membar.gl"}
    return _call(op, w, names.get(op.scope, "membar.sys"))


@translates(nvvm.Shfl)
def shuffle(op: nvvm.Shfl, w: FunctionWriter) -> str:
    return _call(op, w, "shfl.sync", op.kind, f"{op.val.type}{'p' * op.return_value_and_is_valid}")


@translates(nvvm.Redux)
def reduction(op: nvvm.Redux, w: FunctionWriter) -> str:
    return _call(op, w, "redux.sync", op.kind, "abs" * op.abs, "NaN" * op.nan)


@translates(nvvm.Vote)
def vote(op: nvvm.Vote, w: FunctionWriter) -> str:
    return _call(op, w, "vote", op.kind, "sync")


def _wmma(op: nvvm.Wmma) -> str:
    return f"wmma.m{op.m}n{op.n}k{op.k}"


@translates(nvvm.WmmaLoad)
def load_matrix(op: nvvm.WmmaLoad, w: FunctionWriter) -> str:
    return _call(op, w, _wmma(op), "load", op.frag, op.layout, "stride", op.eltype)


@translates(nvvm.WmmaStore)
def store_matrix(op: nvvm.WmmaStore, w: FunctionWriter) -> str:
    return _call(op, w, _wmma(op), "store.d", op.layout, "stride", op.eltype)


@translates(nvvm.WmmaMma)
def multiply(op: nvvm.WmmaMma, w: FunctionWriter) -> str:
    """A product of f16 is named after what it sums in, and any other after its inputs."""
    types = [op.eltype_b] * 2 if op.eltype_a == "f16" else [op.eltype_a]
    return _call(op, w, _wmma(op), "mma", op.layout_a, op.layout_b, *types)
