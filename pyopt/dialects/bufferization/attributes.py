"""The attributes that the dialect lets other ops, and the arguments of functions, carry."""

from pyopt.ir import FALSE, TRUE, AffineMap, Attribute, Operation, StridedLayout, StringAttr
from pyopt.spec.effects import ALLOCATE, FREE, own_effects

MANUAL_DEALLOCATION = "bufferization.manual_deallocation"
WRITABLE = "bufferization.writable"
ACCESS = "bufferization.access"
BUFFER_LAYOUT = "bufferization.buffer_layout"


def verify_attribute(op: Operation, name: str, attr: Attribute) -> None:
    if name != MANUAL_DEALLOCATION:
        unsupported = "not supported as an op attribute by the bufferization dialect"
        raise op.plain_error(f"attribute '\"{name}\"' {unsupported}")
    if not any(effect.kind in (ALLOCATE, FREE) for effect in own_effects(op) or []):
        only = "can be used only on ops that have an allocation and/or free side effect"
        raise op.error(f"attribute '{name}' {only}")


def verify_argument_attribute(op: Operation, position: int, name: str, attr: Attribute) -> None:
    if name == WRITABLE:
        if attr not in (TRUE, FALSE):
            raise op.plain_error(f"'{name}' is expected to be a boolean attribute")
        if not op.regions[0].blocks:
            raise op.plain_error(f"'{name}' is invalid on external functions")
    elif name == ACCESS:
        if not isinstance(attr, StringAttr):
            raise op.plain_error(f"'{name}' is expected to be a string attribute")
        if attr.value not in ("none", "read", "write", "read-write"):
            raise op.plain_error(f"invalid value for '{name}'")
    elif name == BUFFER_LAYOUT:
        if not isinstance(attr, AffineMap | StridedLayout):
            raise op.plain_error(f"'{name}' is expected to be a memref layout attribute")
    else:
        unsupported = "not supported as a region arg attribute by the bufferization dialect"
        raise op.plain_error(f"attribute '{name}' {unsupported}")
