from pyopt.analysis.aliasing import Aliases
from pyopt.dialects import func, memref
from pyopt.dialects.sparse_tensor import encoding_of
from pyopt.ir import Operation
from pyopt.ir.reports import remark_missed, wants_remarks
from pyopt.passes.bufferization._fates import Fates
from pyopt.passes.bufferization.bufferize_program.owner import Owner
from pyopt.passes.manager import run_passes
from pyopt.passes.registry import define_pass
from pyopt.spec.functions import FunctionLike
from pyopt.transforms.bufferize.model import has_tensors
from pyopt.transforms.bufferize.one_shot import OneShot
from pyopt.transforms.bufferize.options import IDENTITY_LAYOUT, Options

_PREPARATIONS = {"vector.mask": "lower-vector-mask", "memref.realloc": "expand-realloc"}
_SPARSE_PASSES = (
    "linalg-generalize-named-ops,linalg-fuse-elementwise-ops,"
    "sparsification-and-bufferization{free-temporaries tune},sparse-storage-specifier-to-llvm"
)


@define_pass(on="builtin.module")
def bufferize_program(module: Operation) -> None:
    """Turn a whole program on tensors into one on buffers, and free those buffers.

    A tensor in a signature becomes a memref with the identity layout. The callee may overwrite it,
    and the caller owns one that is returned. Memrefs that the program allocates itself stay its
    own to free. --lower-to-llvm starts with this pass.

    A program with sparse tensors goes through the self-contained back end of the sparse compiler.

        %t = tensor.empty() : tensor<4xf32>; use(%t)
          =>  %m = memref.alloc() : memref<4xf32>; use(%m); memref.dealloc %m
    """
    names = {op.name for op in module.walk()}
    wanted = [passes for name, passes in _PREPARATIONS.items() if name in names]
    run_passes(
        module,
        ",".join(["expand-tensor-ops,convert-elementwise-to-linalg", *wanted]),
        verify_each=False,
    )
    if any(map(_is_sparse, module.walk())):
        _bufferize_sparse(module)
        return
    functions = [op for op in module.regions[0].entry.ops if isinstance(op, FunctionLike)]
    aliases = Aliases()
    owners = [
        Owner(op, aliases)
        for op in functions
        if op.body.blocks and any(map(has_tensors, op.walk()))
    ]
    options = Options(
        function_boundaries=True,
        allow_loop_allocs=True,
        boundary_layout=IDENTITY_LAYOUT,
        like_mlir_opt=False,
    )
    OneShot(module, options).run()
    for owner in owners:
        owner.free_buffers()


def _is_sparse(op: Operation) -> bool:
    types = [*op.input_types, *op.output_types] if isinstance(op, func.Func) else op.result_types
    return op.info.dialect == "sparse_tensor" or any(map(encoding_of, types))


def _bufferize_sparse(module: Operation) -> None:
    """That back end frees only what stays in its block."""
    own = set(module.find_all(memref.Alloc))
    run_passes(module, _SPARSE_PASSES, verify_each=False)
    fates = Fates()
    for alloc in module.find_all(memref.Alloc) if wants_remarks() else ():
        if alloc not in own and not fates.of(alloc.memref).is_freed:
            remark_missed(alloc, "left for the program to free: it has sparse tensors")
