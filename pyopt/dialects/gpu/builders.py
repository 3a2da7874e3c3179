"""Making launches, kernels and waits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyopt.dialects import gpu
from pyopt.dialects.gpu.attributions import WORKGROUP_COUNT
from pyopt.ir import (
    UNIT_ATTR,
    Block,
    FunctionType,
    IntegerAttr,
    Region,
    StringAttr,
    Type,
    Value,
    i64,
    index,
)
from pyopt.spec.builder import Builder

_SIZE_FIELDS = [f"{level}_size_{axis}" for level in ("grid", "block", "cluster") for axis in "xyz"]


def size_fields(
    grid: Sequence[Value], block: Sequence[Value], cluster: Sequence[Value] = ()
) -> dict[str, Any]:
    """The operands of a gpu.launch or a gpu.launch_func, by name."""
    fields = dict(zip(_SIZE_FIELDS, [*grid, *block], strict=False))
    return fields | dict(zip(_SIZE_FIELDS[6:], cluster, strict=False)) if cluster else fields


def build_launch(b: Builder, grid: Sequence[Value], block: Sequence[Value]) -> gpu.Launch:
    """Its body has just the terminator."""
    attrs = {WORKGROUP_COUNT: IntegerAttr.get(0, i64)}
    launch = b.op(gpu.Launch, **size_fields(grid, block), attrs=attrs)
    with b.saved():
        b.new_block(launch.body, [index] * 12)
        b.op(gpu.Terminator)
    return launch


def build_module(b: Builder, name: str) -> gpu.Module:
    return b.op(gpu.Module, sym_name=name, body_region=Region.of(Block()))


def build_kernel(
    b: Builder,
    name: str,
    inputs: Sequence[Type],
    workgroup: Sequence[Type] = (),
    private: Sequence[Type] = (),
) -> gpu.Func:
    """Its entry block is empty."""
    attrs = {
        "sym_name": StringAttr.get(name),
        gpu.KERNEL: UNIT_ATTR,
        WORKGROUP_COUNT: IntegerAttr.get(len(workgroup), i64),
    }
    kernel = b.op(gpu.Func, function_type=FunctionType.get(inputs, []), attrs=attrs)
    with b.saved():
        b.new_block(kernel.body, [*inputs, *workgroup, *private])
    return kernel


def new_stream(b: Builder) -> Value:
    """A token that waits for nothing."""
    return b.value(gpu.Wait, async_token=gpu.TOKEN)
