"""Matrix products on tensor cores, by a warp (wmma) or by four (wgmma)."""

from __future__ import annotations

from pyopt.dialects import llvm
from pyopt.dialects._devices import IntrinsicCall
from pyopt.dialects.llvm.constraints import LLVM_TYPE, POINTER
from pyopt.dialects.nvvm.attributes import (
    FRAGMENT,
    LAYOUT,
    MMA_TYPE,
    OVERFLOW,
    SCALE_IN,
    SCALE_OUT,
    WGMMA_TYPE,
    Instruction,
    Shape,
)
from pyopt.dialects.nvvm.synchronization import simple
from pyopt.ir import Type, VectorType, f16, f32, f64, i32
from pyopt.spec.constraints import F64, I32, I64, instance_of, same_type
from pyopt.spec.fields import Operand, Operands, OptionalProp, Prop, Result
from pyopt.spec.kinds import I32_ATTR, I64_ATTR
from pyopt.spec.parametric import Stripped

Sizes = tuple[int, int, int]

_STRUCT = instance_of(llvm.StructType, "LLVM structure type")
_USUAL: list[Sizes] = [(16, 16, 16), (32, 8, 16), (8, 32, 16)]
_INPUTS: dict[str, tuple[list[Sizes], tuple[str, ...]]] = {
    "f16": (_USUAL, ("f16", "f32")),
    "s8": (_USUAL, ("s32",)),
    "u8": (_USUAL, ("s32",)),
    "tf32": ([(16, 16, 8)], ("f32",)),
    "f64": ([(8, 8, 4)], ("f64",)),
}
"""For each type of input, the products that it has, and the types that they sum in."""


def product_sizes(fragment: str, element: str) -> list[Sizes]:
    """Each (m, n, k) in which a warp has such a fragment."""
    if fragment != "c":
        return _INPUTS[element][0] if element in _INPUTS else []
    return [size for sizes, sums in _INPUTS.values() if element in sums for size in sizes]


def has_product(sizes: Sizes, inputs: str, sums: str) -> bool:
    return sizes in product_sizes("a", inputs) and sums in _INPUTS[inputs][1]


def fragment_registers(fragment: str, element: str, sizes: Sizes) -> list[Type]:
    """What each thread holds of the matrix a, b or c."""
    if element == "f16":
        return [VectorType.get([2], f16)] * (4 if fragment == "c" else 8)
    if element in ("s8", "u8"):
        return [i32] * (sizes[fragment == "b"] // 8)
    if element == "f64":
        return [f64] * (2 if fragment == "c" else 1)
    return [f32] * 8 if element == "f32" else [i32] * (4 if element == "tf32" else 8)


def fragment_type(fragment: str, element: str, sizes: Sizes) -> Type:
    registers = fragment_registers(fragment, element, sizes)
    return f64 if registers == [f64] else llvm.StructType(tuple(registers))


class Wmma(Instruction):
    m = Prop(I32_ATTR)
    n = Prop(I32_ATTR)
    k = Prop(I32_ATTR)

    @property
    def sizes(self) -> Sizes:
        return self.m, self.n, self.k

    @property
    def stem(self) -> str:
        return f"wmma.m{self.m}n{self.n}k{self.k}"

    def require(self, exists: bool) -> None:
        if not exists:
            raise self.error("invalid attribute combination")

    def check_result(self, fragment: str, element: str) -> None:
        if self.results[0].type is not fragment_type(fragment, element, self.sizes):
            registers = fragment_registers(fragment, element, self.sizes)
            structure = f"a structure of {len(registers)} elements of type '{registers[0]}'"
            raise self.error(f"expected destination type is {structure}")


class WmmaAccess(Wmma):
    ptr = Operand(POINTER)
    layout = Prop(LAYOUT)
    eltype = Prop(MMA_TYPE)

    def verify_types(self) -> None:
        if self.ptr.type not in [llvm.PointerType(space) for space in (0, 1, 3)]:
            raise self.error("expected source pointer in memory space 0, 1, 3")


class WmmaLoad(WmmaAccess, name="nvvm.wmma.load"):
    """Loads the thread's share of a matrix."""

    stride = Operand(I32)
    frag = Prop(FRAGMENT)
    res = Result(_STRUCT | F64)
    syntax = 'ptr "," stride attr_dict ":" function_type{ptr, res}'

    def verify_types(self) -> None:
        self.require(self.sizes in product_sizes(self.frag, self.eltype))
        self.check_result(self.frag, self.eltype)

    def intrinsic_call(self) -> IntrinsicCall:
        return self.call(self.stem, "load", self.frag, self.layout, "stride", self.eltype)


class WmmaStore(WmmaAccess, name="nvvm.wmma.store"):
    """Stores the thread's share of a matrix."""

    args = Operands(LLVM_TYPE)
    stride = Operand(I32)
    syntax = 'ptr "," stride "," args attr_dict ":" type{ptr} "," type{args}'

    def verify_types(self) -> None:
        self.require(self.sizes in product_sizes("c", self.eltype))
        registers = fragment_registers("c", self.eltype, self.sizes)
        if [arg.type for arg in self.args] != registers:
            raise self.error(f"expected {len(registers)} data operands of type '{registers[0]}'")

    def intrinsic_call(self) -> IntrinsicCall:
        return self.call(self.stem, "store.d", self.layout, "stride", self.eltype)


class WmmaMma(Wmma, name="nvvm.wmma.mma"):
    """a * b + c, from the thread's shares of the three."""

    layout_a = Prop(LAYOUT, "layoutA")
    layout_b = Prop(LAYOUT, "layoutB")
    eltype_a = Prop(MMA_TYPE, "eltypeA")
    eltype_b = Prop(MMA_TYPE, "eltypeB")
    args = Operands(LLVM_TYPE)
    res = Result(_STRUCT)
    syntax = 'args attr_dict ":" function_type{args, res}'

    def verify_types(self) -> None:
        self.require(has_product(self.sizes, self.eltype_a, self.eltype_b))
        parts = zip("abc", [self.eltype_a, self.eltype_a, self.eltype_b], strict=True)
        wanted = [t for part, kind in parts for t in fragment_registers(part, kind, self.sizes)]
        if len(self.args) != len(wanted):
            raise self.error(f"expected {len(wanted)} arguments")
        for position, type in enumerate(wanted):
            if self.args[position].type is not type:
                raise self.error(f"expected argument {position} to be of type '{type}'")
        self.check_result("c", self.eltype_b)

    def intrinsic_call(self) -> IntrinsicCall:
        """A product of f16 is named after what it sums in, and any other after its inputs."""
        types = [self.eltype_b] * 2 if self.eltype_a == "f16" else [self.eltype_a]
        return self.call(self.stem, "mma", self.layout_a, self.layout_b, *types)


simple(
    "wgmma.fence.aligned",
    "Orders register accesses before a warpgroup's products.",
    intrinsic="llvm.nvvm.wgmma.fence.sync.aligned",
    only_on="sm_90a",
)
simple(
    "wgmma.commit.group.sync.aligned",
    "Closes a group of a warpgroup's products.",
    intrinsic="llvm.nvvm.wgmma.commit_group.sync.aligned",
    only_on="sm_90a",
)
simple(
    "wgmma.wait.group.sync.aligned",
    "Waits until at most `group` groups of products are pending.",
    intrinsic="llvm.nvvm.wgmma.wait_group.sync.aligned",
    only_on="sm_90a",
    group=Prop(I64_ATTR),
    immediates=("group",),
    syntax="attr_dict group",
)


class WgmmaMmaAsync(Instruction, name="nvvm.wgmma.mma_async"):
    """Starts d = a * b + d, where descriptors say where a and b are in shared memory."""

    inouts = Operand(_STRUCT)
    descriptor_a = Operand(I64)
    descriptor_b = Operand(I64)
    shape = Prop(Stripped(Shape, "Attribute for MMA operation shape."))
    type_a = Prop(WGMMA_TYPE, "typeA")
    type_b = Prop(WGMMA_TYPE, "typeB")
    type_d = Prop(WGMMA_TYPE, "typeD")
    scale_d = Prop(SCALE_OUT, "scaleD")
    scale_a = Prop(SCALE_IN, "scaleA")
    scale_b = Prop(SCALE_IN, "scaleB")
    layout_a = Prop(LAYOUT, "layoutA")
    layout_b = Prop(LAYOUT, "layoutB")
    satfinite = OptionalProp(OVERFLOW)
    res = Result(_STRUCT)
    type_rules = (
        same_type(
            "inouts", "res", description="input struct and result struct must be the same type"
        ),
    )
    syntax = """descriptor_a "," descriptor_b "," inouts "," shape ","
        "D" "[" type_d "," scale_d ["," satfinite] "]" ","
        "A" "[" type_a "," scale_a "," layout_a "]" ","
        "B" "[" type_b "," scale_b "," layout_b "]" attr_dict ":" type{inouts} "->" type{res}"""

    def verify_types(self) -> None:
        if self.shape.get("m") != 64:
            raise self.error("shape 'm' must be 64")
        wanted = self.shape.get("n") // (4 if self.type_d == "f16" else 2)
        given = len(llvm.nested_types(self.res.type))
        if given != wanted:
            raise self.error(f"results {wanted}, however output struct has {given} elements")
        transposes = self.layout_a == "col" or self.layout_b == "row"
        if transposes and self.type_a not in ("f16", "bf16"):
            raise self.error("can transpose only matrices of f16 or bf16")
