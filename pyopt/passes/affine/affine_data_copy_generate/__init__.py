from typing import Annotated

from pyopt.analysis.footprints import footprint_bytes
from pyopt.analysis.touches import UNREGISTERED_TOUCH_OPERANDS, Memory
from pyopt.dialects import affine
from pyopt.ir import Block, Diagnostic, Operation, emit
from pyopt.passes.affine.affine_data_copy_generate.copies import Emitter
from pyopt.passes.affine.affine_data_copy_generate.planning import plan_copies
from pyopt.passes.options import AtLeast
from pyopt.passes.registry import define_pass


@define_pass(on="func.func", title="AffineDataCopyGeneration")
def affine_data_copy_generate(
    function: Operation,
    *,
    fast_mem_capacity: Annotated[
        int | None, "The size of the fast memory in KiB; unlimited if unset", AtLeast(0)
    ] = None,
    fast_mem_space: Annotated[int, "The memory space of the new buffers", AtLeast(0)] = 1,
    generate_dma: Annotated[bool, "Copy with DMA ops, not with loops"] = True,
    min_dma_transfer: Annotated[int, "Has no effect, as in mlir-opt"] = 1024,
    slow_mem_space: Annotated[int, "The memory space to copy from", AtLeast(0)] = 0,
    skip_non_unit_stride_loops: Annotated[
        bool, "Copy inside the loops whose step is not 1, whatever the capacity"
    ] = False,
    tag_mem_space: Annotated[int, "The memory space of DMA tags", AtLeast(0)] = 0,
) -> None:
    """Move the data of affine loops into buffers in a faster memory.

    Copies go around the outermost loops whose data fit. A memref is left alone if something else
    may touch it meanwhile. Where a DMA would pass the edge of a memref, loops do the copying.

        affine.for %i = 8 to 16 {       %fast = memref.alloc() : memref<8xf32, 1>
          affine.load %a[%i]       =>   affine.dma_start %a[8], %fast[0], ...
        }                               affine.for %i = 8 to 16 { affine.load %fast[%i - 8] }
    """
    if not function.regions[0].blocks:
        return
    memory = Memory(UNREGISTERED_TOUCH_OPERANDS)
    emitter = Emitter(function, fast_mem_space, tag_mem_space)
    capacity = None if fast_mem_capacity is None else fast_mem_capacity * 1024

    def copies_go_inside(loop: affine.For) -> bool:
        if skip_non_unit_stride_loops:
            return loop.step != 1
        return capacity is not None and (footprint_bytes(loop) or 0) > capacity

    def copy_around(ops: list[Operation]) -> None:
        plans = plan_copies(ops, memory, slow_mem_space, generate_dma) if ops else []
        size = emitter.emit(ops, plans) if plans else 0
        if capacity is not None and size > capacity:
            problem = "total size of all copy buffers' for this block exceeds fast memory capacity"
            emit(Diagnostic("warning", (ops[0].parent or function).loc, problem))

    def visit(block: Block) -> None:
        run: list[Operation] = []  # from a load or a store up to the next loop
        for op in block.ops:
            if isinstance(op, affine.For):
                copy_around(run)
                run = []
                if copies_go_inside(op):
                    visit(op.body_block)
                else:
                    copy_around([op])
            elif op.next_op is not None and (run or isinstance(op, (affine.Load, affine.Store))):
                run.append(op)
        copy_around(run)

    for block in function.regions[0].blocks:
        visit(block)
    emitter.simplify_copy_loops()
