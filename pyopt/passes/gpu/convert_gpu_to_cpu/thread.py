"""A kernel as a function that runs one thread, with its place in the launch as arguments."""

from pyopt.dialects import cf, func, gpu, memref
from pyopt.ir import DYNAMIC, UNIT_ATTR, FunctionType, MemRefType, Type, Value, i1, i8, index
from pyopt.passes.gpu.convert_gpu_to_cpu.code import Code

LANES = 32
WITHIN_SUBGROUP = "within_subgroup"
"""Marks a gpu.barrier that waits only for the lanes that are with it."""

COLLECTIVES = (gpu.Reduction, gpu.Shuffle, gpu.Rotate, gpu.SubgroupBroadcast)
THREAD_OPS = (gpu.Query, gpu.DynamicSharedMemory, gpu.Barrier, *COLLECTIVES)
SHARED_BYTES = MemRefType.get([DYNAMIC], i8)


class Thread:
    """The arguments are: the kernel's, the workgroup buffers, the dynamic shared memory, three each
    of grid sizes, block sizes, cluster sizes and block ids, the thread's number, and `arrays`."""

    def __init__(self, kernel: gpu.Func) -> None:
        c = Code(kernel)
        self.function = c.op(
            func.Func,
            sym_name=f"{kernel.sym_name}.thread",
            sym_visibility="private",
            function_type=FunctionType.get([], []),
        )
        self.start = kernel.body.entry
        private = kernel.private_attributions
        passed = self.start.args[: len(self.start.args) - len(private)]
        types = [*[arg.type for arg in passed], SHARED_BYTES, *[index] * 13]
        self.entry = c.new_block(self.function.body, types)
        self.shared_bytes, *place, self.number = self.entry.args[len(passed) :]
        self.grid, self.sizes, self.cluster, self.block_ids = [
            place[n : n + 3] for n in (0, 3, 6, 9)
        ]
        self.count = c.mul(c.mul(self.sizes[0], self.sizes[1]), self.sizes[2])
        self.lane = c.rem(self.number, LANES)
        self.first_lane = c.sub(self.number, self.lane)
        self.arrays: list[Value] = []
        self.owned: list[tuple[Value, Value]] = []  # arrays of buffers to free, and of flags if so
        self.active = self.array(i1)  # which lanes passed the last barrier together

        self.function.body.take_blocks(kernel.body)
        c.op(cf.Br, dest=self.start)
        c.at_start(self.start)
        stack = [c.value(memref.Alloca, memref=arg.type) for arg in private]
        for arg, value in zip(self.start.args, self.entry.args[: len(passed)] + stack, strict=True):
            arg.replace_uses(value)
        self.start.erase_args(range(len(self.start.args)))
        for op in self.function.walk():
            if isinstance(op, gpu.Query | gpu.DynamicSharedMemory):
                op.replace_uses([self._answer(Code(op), op)])
                op.erase()

    def array(self, element: Type) -> Value:
        """A new buffer with an element for each thread of the block."""
        self.arrays.append(self.entry.add_arg(MemRefType.get([DYNAMIC], element)))
        return self.arrays[-1]

    def _answer(self, c: Code, op: gpu.Query | gpu.DynamicSharedMemory) -> Value:
        match op:
            case gpu.AxisQuery():
                return self._answer_along(c, op, gpu.AXES.index(op.dimension))
            case gpu.LaneId():
                return self.lane
            case gpu.SubgroupId():
                return c.div(self.number, LANES)
            case gpu.NumSubgroups():
                return c.div(c.add(self.count, LANES - 1), LANES)
            case gpu.SubgroupSize():
                return c.index(LANES)
        return self.shared_bytes

    def _answer_along(self, c: Code, op: gpu.AxisQuery, axis: int) -> Value:
        block, cluster = self.block_ids[axis], self.cluster[axis]
        match op:
            case gpu.ThreadId():
                return self._thread_id(c, axis)
            case gpu.GlobalId():
                return c.add(c.mul(block, self.sizes[axis]), self._thread_id(c, axis))
            case gpu.BlockDim():
                return self.sizes[axis]
            case gpu.GridDim():
                return self.grid[axis]
            case gpu.ClusterId():
                return c.div(block, cluster)
            case gpu.ClusterBlockId():
                return c.rem(block, cluster)
            case gpu.ClusterDim():
                return c.div(self.grid[axis], cluster)
            case gpu.ClusterDimBlocks():
                return cluster
        return block

    def _thread_id(self, c: Code, axis: int) -> Value:
        rest = self.number
        for size in self.sizes[:axis]:
            rest = c.div(rest, size)
        return c.rem(rest, self.sizes[axis])


def meet(c: Code, within_subgroup: bool) -> None:
    c.op(gpu.Barrier, attrs={WITHIN_SUBGROUP: UNIT_ATTR} if within_subgroup else {})
