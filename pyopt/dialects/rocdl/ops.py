from typing import Any

from pyopt.dialects._devices import I16_ATTR, DeviceOp, RangedRegister, short_type
from pyopt.dialects.llvm.constraints import LLVM_TYPE
from pyopt.dialects.llvm.intrinsics import I1_ATTR
from pyopt.dialects.llvm.types import StructType
from pyopt.ir import i32
from pyopt.ir.traits import PURE
from pyopt.spec.constraints import I1, I32, exactly, same_type
from pyopt.spec.fields import Operand, OptionalProp, Prop, Result
from pyopt.spec.kinds import DICT_LIST, I32_ATTR, IntKind
from pyopt.spec.op import declare_op


def _op(base: type[DeviceOp], name: str, summary: str, **members: Any) -> type[DeviceOp]:
    members.setdefault("intrinsic", "llvm.amdgcn." + name.replace("_", "."))
    return declare_op(base, "rocdl." + name, summary, **members)


_AXIS_REGISTERS = {
    "workitem.id": "The thread's position in its workgroup",
    "workgroup.id": "The workgroup's position in the grid",
    "cluster.id": "The cluster's position in the grid",
    "workgroup.dim": "The number of threads in a workgroup",
    "grid.dim": "The number of workgroups",
}
REGISTERS = {
    f"{stem}.{axis}": _op(RangedRegister, f"{stem}.{axis}", f"{summary}, along {axis}.")
    for stem, summary in _AXIS_REGISTERS.items()
    for axis in "xyz"
}
WavefrontSize = _op(RangedRegister, "wavefrontsize", "The number of lanes in a wave.")


class Barrier(DeviceOp, name="rocdl.barrier"):
    """Waits for the workgroup, and makes its threads' writes visible to each other."""


def _with_number(name: str, summary: str, key: str, kind: IntKind, syntax: str) -> type[DeviceOp]:
    return _op(DeviceOp, name, summary, number=Prop(kind, key), immediates=(key,), syntax=syntax)


_ID, _FIRST, _LAST = '"id" "=" number attr_dict', "number attr_dict", "attr_dict number"
_op(DeviceOp, "s.barrier", "Waits for the workgroup, without ordering memory.")
_with_number("s.barrier.signal", "Arrives at a barrier.", "id", I32_ATTR, _ID)
_with_number("s.barrier.wait", "Waits at a barrier.", "id", I16_ATTR, _ID)
_with_number("s.nop", "Does nothing for some cycles.", "count", I16_ATTR, _LAST)
_with_number("s.sleep", "Puts the wave to sleep.", "count", I32_ATTR, _LAST)
_with_number("s.waitcnt", "Waits for memory operations.", "bitfield", I32_ATTR, _LAST)
_with_number("s.setprio", "Sets the wave's priority.", "priority", I16_ATTR, _FIRST)
_with_number("sched.barrier", "Limits how instructions are reordered.", "mask", I32_ATTR, _FIRST)
for _counter in "dscnt", "expcnt", "loadcnt", "storecnt":
    _with_number(f"s.wait.{_counter}", "Waits for a counter to fall.", "count", I16_ATTR, _FIRST)


class Pair(DeviceOp):
    first = Operand(I32)
    second = Operand(I32)
    res = Result(I32)
    syntax = 'first "," second attr_dict ":" "(" type{first} "," type{second} ")" "->" type{res}'


class LaneCount(Pair, traits=PURE):
    arg_attrs = OptionalProp(DICT_LIST)
    res_attrs = OptionalProp(DICT_LIST)


class Swap(DeviceOp):
    old = Operand(I32)
    src = Operand(I32)
    fi = Prop(I1_ATTR)
    bound_control = Prop(I1_ATTR, "boundControl")
    res = Result(exactly(StructType((i32, i32)), "LLVM dialect-compatible struct of two i32"))
    immediates = ("fi", "boundControl")
    syntax = """attr_dict old "," src "," fi "," bound_control
        ":" "(" type{old} "," type{src} ")" "->" short{type{res}}"""
    short = short_type(StructType)


MbcntLo = _op(LaneCount, "mbcnt.lo", "Adds the number of a mask's bits below the lane, of 0 to 31.")
MbcntHi = _op(LaneCount, "mbcnt.hi", "Adds the number of a mask's bits below the lane, of 32 up.")
DsBpermute = _op(Pair, "ds_bpermute", "Reads a value of the lane that a byte address names.")
DsSwizzle = _op(Pair, "ds_swizzle", "Exchanges values between lanes in a fixed pattern.")
Permlane16Swap = _op(Swap, "permlane16.swap", "Swaps rows of 16 lanes between two values.")
Permlane32Swap = _op(Swap, "permlane32.swap", "Swaps halves of a wave between two values.")


class Ballot(DeviceOp, name="rocdl.ballot"):
    """A mask of the lanes whose predicate holds."""

    pred = Operand(I1)
    res = Result(LLVM_TYPE)
    intrinsic = "llvm.amdgcn.ballot"
    syntax = 'pred attr_dict ":" type{res}'


class ReadFirstLane(DeviceOp, name="rocdl.readfirstlane"):
    """The value that the first active lane has."""

    src = Operand(LLVM_TYPE)
    res = Result(LLVM_TYPE)
    type_rules = (same_type("res", "src"),)
    intrinsic = "llvm.amdgcn.readfirstlane"
    syntax = 'src attr_dict ":" type{res}'


class ReadLane(DeviceOp, name="rocdl.readlane"):
    """The value that one lane has."""

    src0 = Operand(LLVM_TYPE)
    src1 = Operand(I32)
    res = Result(LLVM_TYPE)
    type_rules = (same_type("res", "src0"),)
    intrinsic = "llvm.amdgcn.readlane"
    syntax = 'src0 "," src1 attr_dict ":" "(" type{src0} "," type{src1} ")" "->" type{res}'


class FMed3(DeviceOp, name="rocdl.fmed3", traits=PURE):
    """The median of three floats."""

    src0 = Operand(LLVM_TYPE)
    src1 = Operand(LLVM_TYPE)
    src2 = Operand(LLVM_TYPE)
    res = Result(LLVM_TYPE)
    type_rules = (same_type("res", "src0", "src1", "src2"),)
    intrinsic = "llvm.amdgcn.fmed3"
    syntax = 'src0 "," src1 "," src2 attr_dict ":" type{res}'
