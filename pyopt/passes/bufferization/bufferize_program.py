from pyopt.dialects import bufferization, builtin, func, memref
from pyopt.dialects.bufferization.attributes import MANUAL_DEALLOCATION
from pyopt.dialects.sparse_tensor import encoding_of
from pyopt.ir import (
    UNIT_ATTR,
    IRError,
    MemRefType,
    Operation,
    TensorType,
    Value,
    clone_op,
    index,
    traits,
)
from pyopt.ir.reports import remark_missed
from pyopt.passes.manager import run_passes
from pyopt.passes.registry import define_pass
from pyopt.spec.builder import Builder
from pyopt.transforms.bufferize.functions import returns_of
from pyopt.transforms.bufferize.model import has_tensors
from pyopt.transforms.bufferize.one_shot import OneShot
from pyopt.transforms.bufferize.options import IDENTITY_LAYOUT, Options

_PREPARATIONS = {"vector.mask": "lower-vector-mask", "memref.realloc": "expand-realloc"}
_SPARSE_PASSES = (
    "linalg-generalize-named-ops,linalg-fuse-elementwise-ops,"
    "sparsification-and-bufferization{free-temporaries},sparse-storage-specifier-to-llvm"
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
    run_passes(module, ",".join(["convert-elementwise-to-linalg", *wanted]), verify_each=False)
    if any(map(_is_sparse, module.walk())):
        run_passes(module, _SPARSE_PASSES, verify_each=False)
        return
    functions = [op for op in module.regions[0].entry.ops if isinstance(op, func.Func)]
    owners = [_Owner(op) for op in functions if op.body.blocks and any(map(has_tensors, op.walk()))]
    options = Options(
        function_boundaries=True, allow_loop_allocs=True, boundary_layout=IDENTITY_LAYOUT
    )
    OneShot(module, options).run()
    for owner in owners:
        owner.free_buffers()


def _is_sparse(op: Operation) -> bool:
    types = [*op.input_types, *op.output_types] if isinstance(op, func.Func) else op.result_types
    return op.info.dialect == "sparse_tensor" or any(map(encoding_of, types))


def _is_buffer(value: Value) -> bool:
    return isinstance(value.type, MemRefType)


class _Owner:
    """A function with tensors. It is made before they are buffers, to tell the two apart."""

    def __init__(self, function: func.Func) -> None:
        self.function = function
        self.tensor_results = [isinstance(type, TensorType) for type in function.output_types]
        self.handover = _handover(function)
        self.manual: list[Operation] = []
        for op in function.walk():
            gives_memref = isinstance(op, func.Call | func.CallIndirect) and any(
                map(_is_buffer, op.results)
            )
            if gives_memref or isinstance(op, memref.Alloc | memref.Dealloc):
                self.manual.append(op)
            elif isinstance(op, bufferization.DeallocTensor):
                op.erase()

    def free_buffers(self) -> None:
        function = self.function
        if self.handover is not None:
            self._leak(f"'{self.handover.name}' takes over the buffer of a tensor")
            return
        untouched = clone_op(function, {})
        try:
            self._free()
        except IRError as error:
            function.body.blocks = []
            function.body.take_blocks(untouched.regions[0])
            self._leak(error.diagnostics[0].message)

    def _free(self) -> None:
        for op in self.manual:
            op.set_attr(MANUAL_DEALLOCATION, UNIT_ATTR)
        disguises = self._disguise_returned_memrefs()
        run_passes(self.function, "ownership-based-buffer-deallocation", verify_each=False)
        for op in self.manual:
            op.set_attr(MANUAL_DEALLOCATION, None)
        for op in disguises:
            op.replace_uses(op.operands)
            op.erase()
        run_passes(self.function, "canonicalize,buffer-deallocation-simplification", False)

    def _disguise_returned_memrefs(self) -> list[Operation]:
        """Deallocation would return copies of them."""
        casts: list[Operation] = []
        for end in returns_of(self.function):
            for use, was_tensor in zip(end.operand_uses, self.tensor_results, strict=True):
                if _is_buffer(use.value) and not was_tensor:
                    b = Builder(end)
                    casts.append(
                        b.op(builtin.UnrealizedConversionCast, [use.value], outputs=[index])
                    )
                    use.set(casts[-1].results[0])
        return casts

    def _leak(self, reason: str) -> None:
        """Its callers still free what it returns, so that has to be a copy."""
        remark_missed(self.function, f"its buffers are not freed: {reason}")
        for end in returns_of(self.function):
            for use, was_tensor in zip(end.operand_uses, self.tensor_results, strict=True):
                if was_tensor:
                    use.set(
                        Builder(end).value(bufferization.Clone, use.value, output=use.value.type)
                    )


def _handover(function: Operation) -> Operation | None:
    """An op through which the program may keep or free the buffer of a tensor."""
    pending = [op.buffer for op in function.find_all(bufferization.ToBuffer)]
    seen = set(pending)
    while pending:
        value = pending.pop()
        for user in value.users:
            is_stored = isinstance(user, memref.Store) and user.value is value
            if is_stored or user.has(traits.TERMINATOR) or isinstance(user, memref.Dealloc):
                return user
            views = [result for result in user.results if _is_buffer(result) and result not in seen]
            seen.update(views)
            pending += views
    return None
