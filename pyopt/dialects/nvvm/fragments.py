"""Products of matrices that a warp holds in registers (mma), and the loads and stores for them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyopt.dialects import llvm
from pyopt.dialects._devices import IntrinsicCall
from pyopt.dialects.llvm.constraints import LLVM_TYPE
from pyopt.dialects.nvvm.attributes import (
    LAYOUT,
    MMA_TYPE,
    OVERFLOW,
    Instruction,
    Shape,
    enum_kind,
    pointer_in,
)
from pyopt.ir import Type, Value, VectorType, f16, f32, f64, i32
from pyopt.spec.constraints import I32, instance_of
from pyopt.spec.fields import Operand, Operands, OptionalProp, Prop, Result
from pyopt.spec.kinds import I32_ATTR
from pyopt.spec.parametric import Stripped

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer

_LANES = 32
_HALVES = VectorType.get([2], f16)
_IMPLIED: dict[Type, str] = {_HALVES: "f16", f64: "f64"}
"""The types of register that say what is multiplied."""
_SUMS: dict[Type, tuple[str, int]] = {
    _HALVES: ("f16", 16),
    f32: ("f32", 32),
    f64: ("f64", 64),
    i32: ("s32", 32),
}
_BITS = {"f64": 64, "tf32": 32, "f16": 16, "bf16": 16, "s8": 8, "u8": 8, "s4": 4, "u4": 4, "b1": 1}


class Mma(Instruction, name="nvvm.mma.sync"):
    """a * b + c, from the thread's shares of the three."""

    shape = Prop(Stripped(Shape, "Attribute for MMA operation shape."))
    bit_op = OptionalProp(
        enum_kind("mma_b1op", "none xor_popc and_popc", "MMA binary operations"), "b1Op"
    )
    overflow = OptionalProp(OVERFLOW, "intOverflowBehavior")
    layout_a = Prop(LAYOUT, "layoutA")
    layout_b = Prop(LAYOUT, "layoutB")
    type_a = OptionalProp(MMA_TYPE, "multiplicandAPtxType")
    type_b = OptionalProp(MMA_TYPE, "multiplicandBPtxType")
    a = Operands(LLVM_TYPE)
    b = Operands(LLVM_TYPE)
    c = Operands(LLVM_TYPE)
    res = Result(instance_of(llvm.StructType, "LLVM structure type"))

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        groups: list[list[Value]] = []
        for letter in "ABC":
            p.expect(letter)
            groups.append(p.operands_in("[", "]"))
        state.add_attrs(p.attr_dict())
        p.expect(":")
        type = p.function_type()
        if len(type.inputs) != 3:
            got = f"but got {len(type.inputs)} types"
            raise p.op_error(f"expected one type for each operand segment {got}", state.position)
        for group, register in zip(groups, type.inputs, strict=True):
            state.operands += p.resolve_all(group, register)
        for letter, register in zip("AB", type.inputs, strict=False):
            key = f"multiplicand{letter}PtxType"
            if key not in state.attrs and register in _IMPLIED:
                state.set_attr(key, MMA_TYPE.wrap(_IMPLIED[register]))
        state.set_segments([len(group) for group in groups])
        state.result_types = list(type.results)

    def print(self, p: Printer) -> None:
        groups = {"A": self.a, "B": self.b, "C": self.c}
        p.write("".join([f" {letter}[{p.names(group)}] " for letter, group in groups.items()]))
        implied = [f"multiplicand{n}PtxType" for n in "AB" if groups[n][0].type in _IMPLIED]
        p.write(p.attr_dict(self.attrs, ["operandSegmentSizes", *implied]))
        registers = [group[0].type for group in groups.values()]
        p.write(f" : {p.function_type(registers, self.result_types)}")

    def verify_types(self) -> None:
        if self.type_a not in _BITS or _BITS.get(self.type_b or "") != _BITS[self.type_a]:
            raise self.error("needs multiplicands of known types, and of one width")
        if self.type_a == "b1" and self.bit_op in (None, "none"):
            raise self.error("op requires b1Op attribute")
        if _BITS[self.type_a] in (4, 8) and self.overflow is None:
            raise self.error("op requires intOverflowBehavior attribute")
        m, n, k = map(self.shape.get, "mnk")
        register = next((t for t, name in _IMPLIED.items() if name == self.type_a), i32)
        self._check_share("A", [x.type for x in self.a], register, m * k, _BITS[self.type_a])
        self._check_share("B", [x.type for x in self.b], register, n * k, _BITS[self.type_a])
        sums = {"C": [x.type for x in self.c], "D": list(llvm.nested_types(self.res.type))}
        for letter, types in sums.items():
            if not types or types[0] not in _SUMS:
                raise self.error(f"cannot sum in the registers of {letter}")
            self._check_share(letter, types, types[0], m * n, _SUMS[types[0]][1])

    def _check_share(
        self, letter: str, given: list[Type], register: Type, elements: int, bits: int
    ) -> None:
        """The warp does four products of f16 in the shape m8n8k4, each on 8 lanes."""
        lanes = 8 if self.type_a == "f16" and self.shape.get("m") == 8 else _LANES
        count = elements * bits // (lanes * max(bits, 32))
        if count < 1 or len(given) != count or set(given) != {register}:
            raise self.error(f"expected {count} registers of type '{register}' for {letter}")

    def intrinsic_call(self) -> IntrinsicCall:
        """A product of f16 is named after what it sums in, and any other after its inputs."""
        types = list(dict.fromkeys([self.type_a, self.type_b]))
        if self.type_a == "f16":
            types = [_SUMS[t][0] for t in (llvm.nested_types(self.res.type)[0], self.c[0].type)]
        counting = self.bit_op.replace("_", ".") if self.bit_op and self.type_a == "b1" else ""
        shape = "m{}n{}k{}".format(*map(self.shape.get, "mnk"))
        saturation = "satfinite" * (self.overflow == "satfinite")
        return self.call("mma", counting, shape, self.layout_a, self.layout_b, saturation, *types)


class TileShape(llvm.Record, name="nvvm.ld_st_matrix_shape"):
    """The rows and columns of each matrix that is loaded or stored."""

    keys = dict.fromkeys("mn", I32_ATTR)
    required = "mn"


_ELEMENT = enum_kind(
    "ld_st_matrix_elt_type",
    "b16 b8 b8x16.b6x16_p32 b8x16.b4x16_p64",
    "Element type for ldmatrix and stmatrix",
)


class TileAccess(Instruction):
    ptr = Operand(pointer_in(3))
    layout = Prop(LAYOUT)
    shape = Prop(Stripped(TileShape, "Matrix shape for ldmatrix and stmatrix"))
    element = Prop(_ELEMENT, "eltType")

    def call_for(self, count: int) -> IntrinsicCall:
        shape = "m{}n{}".format(*map(self.shape.get, "mn"))
        order = "trans" * (self.layout == "col")
        stem = self.info.short_name + ".sync.aligned"
        return self.call(stem, shape, f"x{count}", order, self.element)

    def check_count(self, count: int, shapes: dict[tuple[int, int], str]) -> None:
        """`shapes` gives the layouts and elements that each shape takes."""
        if count not in (1, 2, 4):
            raise self.error("expected num attribute to be 1, 2 or 4")
        allowed = shapes.get((self.shape.get("m"), self.shape.get("n")), "").split()
        if self.layout not in allowed or self.element not in allowed:
            raise self.error("has a shape, layout and element type that do not go together")


_PACKED = "b8x16.b6x16_p32 b8x16.b4x16_p64"
_LOADED = {(8, 8): "row col b16", (8, 16): f"row {_PACKED}", (16, 16): f"col b8 {_PACKED}"}
_STORED = {(8, 8): "row col b16", (16, 8): "col b8"}


class LoadMatrix(TileAccess, name="nvvm.ldmatrix"):
    """Loads `num` small matrices from shared memory. Each lane gives the address of a row."""

    num = Prop(I32_ATTR)
    res = Result()
    syntax = 'ptr attr_dict ":" function_type{ptr, res}'

    def verify_types(self) -> None:
        self.check_count(self.num, _LOADED)
        count = self.num * self.shape.get("m") // 8
        if count == 1 and self.res.type is not i32:
            raise self.error("expected destination type is i32")
        if count > 1 and self.res.type is not llvm.StructType((i32,) * count):
            structure = f"a structure of {count} elements of type i32"
            raise self.error(f"expected destination type is {structure}")

    def intrinsic_call(self) -> IntrinsicCall:
        return self.call_for(self.num)


class StoreMatrix(TileAccess, name="nvvm.stmatrix"):
    """Stores a small matrix from each register to shared memory."""

    sources = Operands(I32)
    syntax = 'ptr "," sources attr_dict ":" type{operands}'

    def verify_types(self) -> None:
        self.check_count(len(self.sources), _STORED)

    def intrinsic_call(self) -> IntrinsicCall:
        return self.call_for(len(self.sources))
