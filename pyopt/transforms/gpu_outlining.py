"""Turning the region of a gpu.launch into a kernel function."""

from collections.abc import Iterable
from typing import Final

from pyopt.dialects import gpu
from pyopt.dialects.gpu.builders import build_kernel, size_fields
from pyopt.ir import Attribute, Operation, SymbolRefAttr, Value, ValueMap, index, types_of
from pyopt.ir.core import create_op
from pyopt.spec.builder import Builder
from pyopt.spec.declaration import declaration_of
from pyopt.spec.mixed import constant_int
from pyopt.spec.registry import op_named

_QUERIES: Final = [
    op_named("gpu." + name)
    for name in "block_id thread_id grid_dim block_dim cluster_id cluster_dim".split()
]
"""What stands for each three arguments of a launch's region."""
_AXES: Final[list[dict[str, Attribute]]] = [{"dimension": gpu.Dimension(axis)} for axis in gpu.AXES]


def remap_operands(ops: Iterable[Operation], mapping: ValueMap) -> None:
    """Costs nothing for the uses elsewhere, of which a shared constant has thousands."""
    for op in ops:
        for use in op.operand_uses:
            new = mapping.get(op.operands[use.index])
            if new is not None:
                use.set(new)


def _known_sizes(sizes: list[Value]) -> list[int] | None:
    known: list[int] = []
    for value in sizes:
        size = constant_int(value)
        if size is None or not 0 <= size < 1 << 31:
            return None
        known.append(size)
    return known


def move_to_kernel(launch: gpu.Launch, name: str, captured: list[Value]) -> gpu.Func:
    """A detached kernel that has the launch's body, and takes what that `captured`."""
    b = Builder()
    b.locate(launch)
    shared, private = launch.workgroup_attributions, launch.private_attributions
    kernel = build_kernel(b, name, types_of(captured), types_of(shared), types_of(private))
    kernel.update(
        known_block_size=_known_sizes(launch.block_sizes),
        known_grid_size=_known_sizes(launch.grid_sizes),
    )
    entry, start = kernel.body.entry, launch.body.entry
    b.at_end(entry)
    mapping = dict(zip(captured + shared + private, entry.args, strict=True))
    count: int = launch.first_attribution
    for arg in start.args[:count]:
        info = _QUERIES[arg.index // 3]
        if info is _QUERIES[5] and arg.is_used:  # that counts clusters, and not their blocks
            info = gpu.ClusterDimBlocks.op_info
        declaration_of(info)
        query = create_op(info, [], [index], _AXES[arg.index % 3], (), (), b.origin, b.offset)
        entry.insert(query)
        mapping[arg] = query.results[0]
    remap_operands(launch.body.walk(), mapping)
    for op in start.ops:
        entry.insert(op)
    start.detach()
    kernel.body.take_blocks(launch.body)
    for block in kernel.body.blocks:
        end = block.terminator
        if isinstance(end, gpu.Terminator):
            Builder(end).op(gpu.Return)
            end.erase()
    return kernel


def replace_with_call(launch: gpu.Launch, reference: SymbolRefAttr, captured: list[Value]) -> None:
    call = Builder(launch).op(
        gpu.LaunchFunc,
        launch.async_dependencies,
        **size_fields(launch.grid_sizes, launch.block_sizes, launch.cluster_sizes),
        dynamic_shared_memory_size=launch.dynamic_shared_memory_size,
        kernel=reference,
        kernel_operands=captured,
        async_token=launch.result_types,
    )
    launch.replace_uses(call.results)
    launch.erase()
