"""The host has one memory space, and finishes all work at once."""

from functools import cache

from pyopt.dialects import async_, gpu
from pyopt.ir import FunctionType, IntegerAttr, MemRefType, Operation, Type, i1

_PLACEHOLDERS = (gpu.HandleType, async_.TokenType, async_.GroupType)


@cache
def _host_type(type: Type) -> Type:
    if isinstance(type, _PLACEHOLDERS):
        return i1
    if isinstance(type, async_.ValueType):
        return _host_type(type.payload)
    if isinstance(type, FunctionType):
        return FunctionType.get(map(_host_type, type.inputs), map(_host_type, type.results))
    if isinstance(type, MemRefType):
        is_on_device = isinstance(type.space, gpu.AddressSpace | IntegerAttr)
        plain = type.with_space(None) if is_on_device else type
        return plain.with_element(_host_type(type.element))
    return type


def use_host_types(module: Operation) -> None:
    """A token or a handle becomes an i1 that nothing reads, and an async value its payload."""
    for op in module.walk():
        if op.name.startswith("async.runtime."):
            raise op.error("has no lowering for the host")
        args = [arg for region in op.regions for block in region.blocks for arg in block.args]
        for value in op.results + args:
            value.type = _host_type(value.type)
        for name, attr in op.attrs.items():
            if isinstance(attr, Type):
                op.set_attr(name, _host_type(attr))
