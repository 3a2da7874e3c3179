"""Checks the gpu attributes that sit on ops of other dialects."""

from pyopt.dialects.gpu.kernels import KERNEL, Binary, Func, Module
from pyopt.dialects.gpu.launches import CONTAINER, LaunchFunc
from pyopt.ir import UNIT_ATTR, Attribute, Operation, SymbolRefAttr, SymbolTables
from pyopt.spec.functions import FunctionLike
from pyopt.spec.kinds import I32_ARRAY


def verify_attribute(op: Operation, name: str, attr: Attribute) -> None:
    if name in ("gpu.known_block_size", "gpu.known_grid_size", "gpu.known_cluster_size"):
        if not I32_ARRAY.accepts(attr):
            raise op.error(f"{name} must be a dense i32 array")
        if len(I32_ARRAY.unwrap(attr)) != 3:
            raise op.error(f"{name} must contain exactly 3 elements")
    elif name == CONTAINER and attr is UNIT_ATTR:
        if op.name != "builtin.module":
            raise op.plain_error(f"expected '{name}' attribute to be attached to 'builtin.module'")
        tables = SymbolTables()
        for function in _children(op):
            for launch in _children(function):
                if isinstance(launch, LaunchFunc) and _is_well_formed(launch):
                    _verify_launch(launch, op, tables)


def _children(op: Operation) -> list[Operation]:
    return [child for region in op.regions for block in region.blocks for child in block.ops]


def _is_well_formed(launch: LaunchFunc) -> bool:
    """The launch itself is verified later."""
    sizes = launch.attrs.get("operandSegmentSizes")
    if sizes is None or not I32_ARRAY.accepts(sizes) or len(I32_ARRAY.unwrap(sizes)) != 13:
        return False
    return isinstance(launch.attrs.get("kernel"), SymbolRefAttr)


def _verify_launch(launch: LaunchFunc, module: Operation, tables: SymbolTables) -> None:
    reference = launch.kernel
    container = tables.lookup(module, reference.root)
    if container is None:
        raise launch.error(f"kernel container '{reference.root}' is undefined")
    if isinstance(container, Binary):
        return
    if not isinstance(container, Module):
        raise launch.error(f"kernel module '{reference.root}' is undefined")
    kernel = tables.lookup(module, reference)
    if kernel is None:
        raise launch.error(f"kernel function '{reference}' is undefined")
    if not isinstance(kernel, FunctionLike):
        error = launch.error(f"referenced kernel '{reference}' is not a function")
        raise error.note(kernel.loc, "see the kernel definition here")
    if KERNEL not in kernel.attrs:
        raise launch.error(f"kernel function is missing the '{KERNEL}' attribute")
    if not isinstance(kernel, Func):
        return
    given, wanted = launch.kernel_operands, getattr(kernel.function_type, "inputs", ())
    if len(given) != len(wanted):
        raise launch.error(f"got {len(given)} kernel operands but expected {len(wanted)}")
    for position, value in enumerate(given):
        if value.type is not wanted[position]:
            raise launch.error(f"type of function argument {position} does not match")
