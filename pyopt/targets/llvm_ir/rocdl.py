"""The rocdl dialect as AMDGPU's intrinsics."""

from __future__ import annotations

from pyopt.dialects import rocdl
from pyopt.dialects._devices import DeviceOp
from pyopt.ir import Operation, i32
from pyopt.targets.llvm_ir.device_calls import call_overloaded
from pyopt.targets.llvm_ir.function import FunctionWriter
from pyopt.targets.llvm_ir.instructions import translates

# HSA's dispatch packet has the workgroup's sizes as i16 from byte 4, and the grid's, in threads, as
# i32 from byte 12. Reading it needs no device library.
_READERS = {
    "workgroup.dim": """
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %field = getelementptr [8 x i16], ptr addrspace(4) %packet, i32 0, i32 %axis
  %address = getelementptr i8, ptr addrspace(4) %field, i32 4
  %short = load i16, ptr addrspace(4) %address
  %size = zext i16 %short to i32
  ret i32 %size
""",
    "grid.dim": """
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %field = getelementptr [8 x i32], ptr addrspace(4) %packet, i32 0, i32 %axis
  %address = getelementptr i8, ptr addrspace(4) %field, i32 12
  %threads = load i32, ptr addrspace(4) %address
  %last = sub i32 %threads, 1
  %size = call i32 @rocdl.workgroup.dim(i32 %axis)
  %before = udiv i32 %last, %size
  %count = add i32 %before, 1
  ret i32 %count
""",
}


@translates(*[cls for name, cls in rocdl.REGISTERS.items() if name[:-2] in _READERS])
def size(op: DeviceOp, w: FunctionWriter) -> str:
    for name, body in _READERS.items():
        header = f"define private i32 @rocdl.{name}(i32 %axis) alwaysinline"
        w.module.declarations["rocdl." + name] = (f"{header} {{{body}}}", "")
    return call_overloaded(op, w, op.name[:-2], [(i32, str("xyz".index(op.name[-1])))])


@translates(rocdl.Barrier)
def barrier(op: Operation, w: FunctionWriter) -> str:
    fence = 'fence syncscope("workgroup")'
    return f"{fence} release\n  call void @llvm.amdgcn.s.barrier()\n  {fence} acquire"
