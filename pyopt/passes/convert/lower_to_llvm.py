from typing import Annotated, NamedTuple

from pyopt.analysis.asynchrony import runs_later
from pyopt.dialects.sparse_tensor import SpecifierType
from pyopt.ir import DenseAttr, MemRefType, Operation, ResourceAttr, SymbolTables, TensorType
from pyopt.ir.core import defined_values
from pyopt.ir.strides import strided_layout
from pyopt.passes.manager import run_passes
from pyopt.passes.registry import define_pass
from pyopt.rewrite.conversion.casts import CAST
from pyopt.rewrite.regions import erase_unreachable_blocks
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.bufferize.model import has_tensors


class Stage(NamedTuple):
    """Passes that run if the module has any of the ops or dialects in `wanted`."""

    wanted: str
    passes: str


_VIEWS = "subview expand_shape collapse_shape extract_strided_metadata"
_INTERLEAVING = Stage("scf.for", "interleave-loops")
STAGES = (
    Stage("sparse_tensor.push_back sparse_tensor.sort", "sparse-buffer-rewrite"),
    Stage("async gpu", "convert-gpu-to-cpu"),
    Stage("bufferization.clone bufferization.dealloc", "convert-bufferization-to-memref"),
    Stage("linalg.softmax", "expand-tensor-ops"),
    Stage("linalg", "convert-linalg-to-loops"),
    Stage("affine.vector_load affine.vector_store", "lower-affine"),
    Stage("vector", "expand-vector-ops"),
    Stage("vector.multi_reduction", "lower-vector-multi-reduction"),
    Stage("vector.mask", "lower-vector-mask"),
    Stage("vector", "convert-vector-to-scf"),
    Stage("memref.realloc", "expand-realloc"),
    Stage("memref.reshape", "memref-expand"),
    Stage(" ".join(["memref." + name for name in _VIEWS.split()]), "expand-strided-metadata"),
    Stage("affine", "lower-affine"),
    _INTERLEAVING,
    Stage("scf", "restore-stack-in-loops"),
    Stage("complex", "convert-complex-to-standard"),
    Stage("math", "expand-math-for-llvm"),
    Stage("vector", "convert-vector-to-llvm"),
    Stage("scf", "convert-scf-to-cf"),
    Stage("math", "convert-math-to-llvm{approximate-log1p=false}"),
    Stage("math", "convert-math-to-libm"),
    Stage("arith cf complex func index math memref ub vector", "convert-to-llvm{dynamic}"),
    Stage("arith", "arith-expand{include-f4e2m1 include-f8e8m0}"),
    Stage(CAST, "reconcile-unrealized-casts"),
)


@define_pass(on="builtin.module")
def lower_to_llvm(
    module: Operation,
    *,
    interleave: Annotated[bool, "Run --interleave-loops: faster code, slower to compile"] = True,
) -> None:
    """Lower a whole program to the llvm dialect, whichever dialects it uses.

    It picks the passes that the program needs, and runs them in an order that works. An op that
    cannot be lowered is an error. The result can go to pyopt-translate, pyopt-run or mlir-runner.

        func.func @f(...) { linalg.matmul ... }   =>   llvm.func @f(...) { loops, as branches }
    """
    if any(map(has_tensors, module.walk())):
        _bufferize(module)
    if any(map(_has_specifier, module.walk())):
        run_passes(module, "sparse-buffer-rewrite,sparse-storage-specifier-to-llvm", False)
    _prepare(module)
    present = _op_names(module)
    seen: list[set[str]] = []
    while present not in seen:  # a late stage may leave ops for an early one
        seen.append(present)
        for stage in STAGES if interleave else [s for s in STAGES if s is not _INTERLEAVING]:
            if not present.isdisjoint(stage.wanted.split()):
                run_passes(module, stage.passes, verify_each=False)
                present = _op_names(module)
    _refuse_leftovers(module, present)


def make_sequential(module: Operation) -> None:
    """Before bufferization: in sequence, async values are plain ones, and every buffer has an end."""
    dialects = {
        op.info.dialect for op in module.walk() if op.info.dialect == "async" or runs_later(op)
    }
    if dialects & {"async", "gpu"}:
        run_passes(module, "convert-gpu-to-cpu", verify_each=False)


def _bufferize(module: Operation) -> None:
    from pyopt.passes.bufferization.bufferize_program import bufferize_program

    make_sequential(module)
    bufferize_program(module)  # called, so that its remarks count as this pass's


def _prepare(module: Operation) -> None:
    """Remove what the conversions would pass over."""
    ops = module.walk()
    for region in [region for op in ops for region in op.regions]:
        erase_unreachable_blocks(Rewriter(), region)
    symbols = SymbolTables()
    for op in ops:
        if op.info.name == "arith.constant" and isinstance(op.results[0].type, MemRefType):
            _move_to_global(op, module, symbols)
    if any(map(_has_tiled_layout, ops)):
        run_passes(module, "normalize-memrefs", verify_each=False)


def _move_to_global(op: Operation, module: Operation, symbols: SymbolTables) -> None:
    """arith.constant dense<1> : memref<4xi8>  =>  memref.get_global @constant_0"""
    from pyopt.dialects import memref

    value, type = op.attrs["value"], op.results[0].type
    if op.erased or not isinstance(value, (DenseAttr, ResourceAttr)):
        return
    tensor = TensorType.get(value.shaped.shape, value.shaped.element)
    elements = (
        value.reshaped(tensor)
        if isinstance(value, DenseAttr)
        else ResourceAttr.get(tensor, value.blob)
    )
    rw = Rewriter()
    rw.locate(op)
    name = f"constant_{len(symbols.symbols(module))}"
    buffer = rw.op(
        memref.Global, sym_name=name, sym_visibility="private", type=type, initial_value=elements
    )
    rw.before(op)
    rw.replace_with(op, memref.GetGlobal, symbol=symbols.insert(module, buffer), result=type)


def _op_names(module: Operation) -> set[str]:
    """Of the ops inside it, with their dialects."""
    infos = {op.info for op in module.walk()[1:]}
    return {info.name for info in infos} | {info.dialect for info in infos}


def _has_specifier(op: Operation) -> bool:
    """Whether it is part of what --sparse-tensor-codegen leaves."""
    return any(isinstance(value.type, SpecifierType) for value in defined_values(op))


def _has_tiled_layout(op: Operation) -> bool:
    for value in defined_values(op):
        type = value.type
        if isinstance(type, MemRefType) and type.ranked and strided_layout(type) is None:
            return True
    return False


def _refuse_leftovers(module: Operation, present: set[str]) -> None:
    """Blames the first op that is a cause, rather than a function or cast that is left because of it."""
    if all(name.partition(".")[0] == "llvm" for name in present):
        return
    left = [op for op in module.walk()[1:] if op.info.dialect != "llvm"]
    culprit = min(left, key=lambda op: (op.name == CAST, op.info.dialect == "func"))
    if culprit.name == CAST:
        types = " and ".join([f"'{v.type}'" for v in culprit.operands[:1] + culprit.results[:1]])
        raise culprit.plain_error(f"cannot lower to LLVM: a cast between {types} remains")
    raise culprit.plain_error(f"cannot lower '{culprit.name}' to LLVM")
