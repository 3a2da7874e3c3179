"""Stack slots, addresses, loads, stores and atomics."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyopt.dialects.llvm.attributes import ATOMIC_OPERATION, ATOMIC_ORDERING, GEP_FLAGS
from pyopt.dialects.llvm.constraints import (
    FLOATS,
    INTEGERS,
    LLVM_TYPE,
    LOADABLE,
    POINTER,
    POINTERS,
)
from pyopt.dialects.llvm.metadata import DEREFERENCEABLE, AccessGroup, AliasScope, TbaaTag
from pyopt.dialects.llvm.types import ArrayType, PointerType, StructType, TargetType, is_float
from pyopt.ir import IntegerAttr, IntegerType, Operation, Type, Value, VectorType, bit_width, i1
from pyopt.ir.traits import PURE
from pyopt.spec.constraints import SIGNLESS_INTEGER, derived_type, instance_of, same_type
from pyopt.spec.effects import ALLOCATE, READ, WRITE, Effect
from pyopt.spec.fields import Flag, Operand, Operands, OptionalProp, Prop, Result
from pyopt.spec.interfaces import View
from pyopt.spec.kinds import (
    I32_ARRAY,
    I64_ATTR,
    STRING_ATTR,
    TYPE_ATTR,
    ArrayOf,
    AttrOf,
)
from pyopt.spec.mixed import Mixed, format_mixed, parse_mixed_item
from pyopt.spec.op import Op
from pyopt.spec.syntax import Directive

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer

DYNAMIC_INDEX = -(1 << 31)
"""Stands for an operand among a getelementptr's constant indices."""

_SCOPES = ArrayOf(AttrOf(AliasScope, ""), "LLVM dialect alias scope array")
_SYNCSCOPE = '["syncscope" "(" syncscope ")"]'


class Alloca(Op, name="llvm.alloca"):
    """Stack memory for `array_size` elements, until the function returns."""

    array_size = Operand(SIGNLESS_INTEGER)
    alignment = OptionalProp(I64_ATTR)
    elem_type = Prop(TYPE_ATTR)
    inalloca = Flag()
    res = Result(POINTER, effects=ALLOCATE)

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        state.set_prop("inalloca", p.accept("inalloca"))
        size = p.operand()
        p.expect("x")
        state.set_prop("elem_type", p.type())
        attrs = dict(p.attr_dict())
        alignment = attrs.get("alignment")
        if alignment is not None and not isinstance(alignment, IntegerAttr):
            raise p.op_error("expected integer alignment", state.position)
        if alignment is not None and not alignment.value:
            del attrs["alignment"]
        state.add_attrs(attrs)
        p.expect(":")
        start = p.position
        type = p.function_type()
        if len(type.inputs) != 1 or len(type.results) != 1:
            wanted = "trailing function type with one argument and one result"
            raise p.op_error(f"expected {wanted}", start)
        state.operands.append(p.resolve(size, type.inputs[0]))
        state.result_types.append(type.results[0])

    def print(self, p: Printer) -> None:
        hidden = ["elem_type", "inalloca"] + ([] if self.alignment else ["alignment"])
        p.write(f"{' inalloca' * self.inalloca} {p.name(self.array_size)}")
        p.write(f" x {p.text(self.elem_type)}{p.attr_dict(self.attrs, hidden)}")
        p.write(f" : {p.function_type(self.operand_types, self.result_types)}")

    def verify_types(self) -> None:
        type = self.elem_type
        if isinstance(type, TargetType) and not (
            type.is_spirv or type.identifier == "aarch64.svcount"
        ):
            raise self.error("this target extension type cannot be used in alloca")


def split_indices(indices: list[Mixed]) -> tuple[list[Value], list[int]]:
    """(dynamic, constant), as a getelementptr stores them."""
    dynamic = [item for item in indices if isinstance(item, Value)]
    return dynamic, [item if isinstance(item, int) else DYNAMIC_INDEX for item in indices]


def _parse_indices(p: Parser) -> tuple[Any, ...]:
    start = p.position
    indices = p.separated(lambda: parse_mixed_item(p))
    if any(isinstance(item, int) and abs(item) >= -DYNAMIC_INDEX for item in indices):
        raise p.op_error("integer value too large", start)
    return split_indices(indices)


def _print_indices(p: Printer, op: GetElementPtr, *_: object) -> None:
    p.write(format_mixed(p, op.indices))


class GetElementPtr(View, name="llvm.getelementptr", traits=PURE):
    """The address of an element, or of a member nested in one."""

    base = Operand(POINTERS)
    dynamic_indices = Operands(INTEGERS)
    raw_constant_indices = Prop(I32_ARRAY, "rawConstantIndices")
    elem_type = Prop(TYPE_ATTR)
    no_wrap_flags = Prop(GEP_FLAGS, "noWrapFlags", default="none")
    res = Result(POINTERS)
    index_list = Directive(_parse_indices, _print_indices)
    syntax = """[no_wrap_flags] base "[" index_list{dynamic_indices, raw_constant_indices} "]"
        attr_dict ":" function_type{operands, results} "," elem_type"""

    @property
    def indices(self) -> list[Mixed]:
        dynamic = iter(self.operands[1:])
        return [next(dynamic) if n == DYNAMIC_INDEX else n for n in self.raw_constant_indices]

    def verify_types(self) -> None:
        constants = self.raw_constant_indices
        if constants.count(DYNAMIC_INDEX) != len(self.operands) - 1:
            raise self.error(
                "expected as many dynamic indices as specified in 'rawConstantIndices'"
            )
        if self.no_wrap_flags == "inbounds_flag":
            raise self.error("'inbounds_flag' cannot be used directly.")
        type = self.elem_type
        for position, number in list(enumerate(constants))[1:]:
            if isinstance(type, (ArrayType, VectorType)):
                type = type.element
            elif not isinstance(type, StructType):
                raise self.error(f"type '{type}' cannot be indexed (index #{position})")
            elif number == DYNAMIC_INDEX:
                raise self.error(f"expected index {position} indexing a struct to be constant")
            elif not 0 <= number < len(type.fields):
                raise self.error(f"index {position} indexing a struct is out of bounds")
            else:
                type = type.fields[number]


class AliasInfo(Op):
    """What an op that touches memory may tell LLVM's alias analysis."""

    access_groups = OptionalProp(
        ArrayOf(AttrOf(AccessGroup, ""), "LLVM dialect access group metadata array")
    )
    alias_scopes = OptionalProp(_SCOPES)
    noalias_scopes = OptionalProp(_SCOPES)
    tbaa = OptionalProp(ArrayOf(AttrOf(TbaaTag, ""), "LLVM dialect TBAA tag metadata array"))


class Access(AliasInfo):
    alignment = OptionalProp(I64_ATTR)
    volatile = Flag("volatile_")
    syncscope = OptionalProp(STRING_ATTR)


def _is_atomic_type(type: Type) -> bool:
    width = bit_width(type)
    sized = isinstance(type, IntegerType) or is_float(type)
    return isinstance(type, PointerType) or (sized and width >= 8 and width.bit_count() == 1)


class PlainAccess(Access):
    nontemporal = Flag()
    invariant_group = Flag("invariantGroup")
    ordering = Prop(ATOMIC_ORDERING, default="not_atomic")

    def check_atomic(self, type: Type, unsupported: str) -> None:
        if self.ordering == "not_atomic":
            if self.syncscope is not None:
                raise self.error("expected syncscope to be null for non-atomic access")
        elif not _is_atomic_type(type):
            raise self.error(f"unsupported type '{type}' for atomic access")
        elif self.ordering in (unsupported, "acq_rel"):
            raise self.error(f"unsupported ordering '{self.ordering}'")
        elif self.alignment is None:
            raise self.error("expected alignment for atomic access")

    def effects_on(self, kind: int, address: Value) -> list[Effect]:
        """A volatile or ordered access also synchronises with whatever else runs."""
        if self.volatile or self.ordering not in ("not_atomic", "unordered"):
            return [Effect(kind, address), Effect(WRITE), Effect(READ)]
        return [Effect(kind, address)]


class Load(PlainAccess, name="llvm.load"):
    """Reads memory."""

    addr = Operand(POINTER)
    invariant = Flag()
    dereferenceable = OptionalProp(DEREFERENCEABLE)
    res = Result(LOADABLE)
    syntax = f"""["volatile" volatile] addr ["atomic" {_SYNCSCOPE} anchor{{ordering}}]
        ["invariant" invariant] ["invariant_group" invariant_group]
        ["dereferenceable" nospace dereferenceable] attr_dict ":" type{{addr}} "->" type{{res}}"""

    def verify_types(self) -> None:
        self.check_atomic(self.res.type, "release")
        if self.dereferenceable and not isinstance(self.res.type, PointerType):
            raise self.error("expected op to return a single LLVM pointer type")

    def effects(self) -> list[Effect]:
        return self.effects_on(READ, self.addr)


class Store(PlainAccess, name="llvm.store"):
    """Writes memory."""

    value = Operand(LOADABLE)
    addr = Operand(POINTER)
    syntax = f"""["volatile" volatile] value "," addr ["atomic" {_SYNCSCOPE} anchor{{ordering}}]
        ["invariant_group" invariant_group] attr_dict ":" type{{value}} "," type{{addr}}"""

    def verify_types(self) -> None:
        self.check_atomic(self.value.type, "acquire")

    def effects(self) -> list[Effect]:
        return self.effects_on(WRITE, self.addr)


def _require_monotonic(op: Operation, ordering: str, message: str) -> None:
    if ordering in ("not_atomic", "unordered"):
        raise op.error(message)


class AtomicRMW(Access, name="llvm.atomicrmw"):
    """Combines a value with memory in one step, and gives what was there before."""

    bin_op = Prop(ATOMIC_OPERATION)
    ptr = Operand(POINTER)
    val = Operand(FLOATS | POINTER | SIGNLESS_INTEGER)
    ordering = Prop(ATOMIC_ORDERING)
    res = Result(FLOATS | POINTER | SIGNLESS_INTEGER)
    type_rules = (
        same_type("val", "res", description="result #0 and operand #1 have the same type"),
    )
    syntax = f"""["volatile" volatile] bin_op ptr "," val {_SYNCSCOPE} ordering attr_dict ":"
        type{{ptr}} "," type{{val}}"""

    def verify_types(self) -> None:
        type = self.val.type
        if self.bin_op.startswith("f"):
            if isinstance(type, VectorType) and type.is_scalable:
                raise self.error("expected LLVM IR fixed vector type")
            if not FLOATS.accepts(type):
                raise self.error("expected LLVM IR floating point type")
        elif self.bin_op == "xchg":
            if not _is_atomic_type(type):
                raise self.error("unexpected LLVM IR type for 'xchg' bin_op")
        elif not isinstance(type, IntegerType) or type.width not in (8, 16, 32, 64):
            raise self.error("expected LLVM IR integer type")
        _require_monotonic(self, self.ordering, "expected at least 'monotonic' ordering")


class CmpXchg(Access, name="llvm.cmpxchg"):
    """Stores `val` if memory holds `cmp`. Gives what was there, and whether it stored."""

    ptr = Operand(POINTER)
    cmp = Operand(SIGNLESS_INTEGER | POINTER)
    val = Operand(SIGNLESS_INTEGER | POINTER)
    success_ordering = Prop(ATOMIC_ORDERING)
    failure_ordering = Prop(ATOMIC_ORDERING)
    weak = Flag()
    res = Result(instance_of(StructType, "LLVM structure type"))
    type_rules = (
        same_type("val", "cmp", description="operand #1 and operand #2 have the same type"),
        derived_type(
            "res",
            "val",
            lambda type: StructType((type, i1)),
            "result #0 has an LLVM struct type consisting of the type of operand #2 and a bool",
        ),
    )
    syntax = f"""["weak" weak] ["volatile" volatile] ptr "," cmp "," val {_SYNCSCOPE}
        success_ordering failure_ordering attr_dict ":" type{{ptr}} "," type{{val}}"""

    def verify_types(self) -> None:
        if not _is_atomic_type(self.val.type):
            raise self.error("unexpected LLVM IR type")
        for ordering in (self.success_ordering, self.failure_ordering):
            _require_monotonic(self, ordering, "ordering must be at least 'monotonic'")
        if self.failure_ordering in ("release", "acq_rel"):
            raise self.error("failure ordering cannot be 'release' or 'acq_rel'")


class Fence(Op, name="llvm.fence"):
    """Orders the memory accesses around it."""

    ordering = Prop(ATOMIC_ORDERING)
    syncscope = OptionalProp(STRING_ATTR)
    syntax = f"{_SYNCSCOPE} ordering attr_dict"

    def verify_types(self) -> None:
        if self.ordering in ("not_atomic", "unordered", "monotonic"):
            raise self.error("can be given only acquire, release, acq_rel, and seq_cst orderings")


class VaArg(Op, name="llvm.va_arg"):
    """The next of a function's variadic arguments."""

    arg = Operand(POINTER)
    res = Result(LLVM_TYPE)
    syntax = 'arg attr_dict ":" function_type{arg, res}'
