"""The LLVM type of each builtin type."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from mypy_extensions import mypyc_attr

from pyopt.dialects import llvm
from pyopt.dialects.llvm.types import is_compatible
from pyopt.ir import (
    UNKNOWN_LOC,
    Attribute,
    ComplexType,
    Diagnostic,
    FloatType,
    FunctionType,
    IndexType,
    IntegerAttr,
    IntegerType,
    MemRefType,
    Type,
    Value,
    VectorType,
    emit,
)
from pyopt.ir.batching import require_whole_module
from pyopt.ir.core import have_types
from pyopt.ir.limits import MAX_INTEGER_WIDTH
from pyopt.ir.shaped import DYNAMIC
from pyopt.ir.strides import strided_layout
from pyopt.rewrite.conversion import TypeConverter
from pyopt.rewrite.conversion.casts import unrealized_cast
from pyopt.spec.builder import Builder
from pyopt.spec.declaration import Invalid
from pyopt.transforms.to_llvm.descriptors import Descriptor, UnrankedDescriptor, field_types


@mypyc_attr(allow_interpreted_subclasses=True)
class LLVMTypes(TypeConverter):
    """`index` becomes an integer, a memref its descriptor, and an n-D vector arrays of 1-D ones.

    With `bare_pointers`, calls pass a memref as its pointer alone. `named_spaces` gives the number
    of a memory space that is not an integer, or None.
    """

    def __init__(
        self,
        index_width: int = 64,
        bare_pointers: bool = False,
        named_spaces: Callable[[Attribute], int | None] | None = None,
    ) -> None:
        if index_width > MAX_INTEGER_WIDTH:
            raise Invalid(f"integer bitwidth is limited to {MAX_INTEGER_WIDTH} bits")
        super().__init__()
        self.index = IntegerType.get(index_width)
        self.bare_pointers = bare_pointers
        self.named_spaces = named_spaces

    def rule(self, type: Type) -> list[Type] | None:
        converted = type if is_compatible(type) else self._convert(type)
        return None if converted is None else [converted]

    def _convert(self, type: Type) -> Type | None:
        if isinstance(type, IndexType):
            return self.index
        if isinstance(type, IntegerType):
            return IntegerType.get(type.width)
        if isinstance(type, FloatType):  # LLVM lacks the small floats, so their bits are integers
            return IntegerType.get(type.width) if type.width <= 8 else None
        if isinstance(type, FunctionType):
            return llvm.ptr
        if isinstance(type, MemRefType):
            return self._descriptor(type)
        if isinstance(type, VectorType):
            return self._vector(type)
        if isinstance(type, ComplexType):
            return self.packed([type.element, type.element])
        return self._container(type)

    def _container(self, type: Type) -> Type | None:
        members = self.convert_all(llvm.nested_types(type))
        if members is None:
            return None
        if isinstance(type, llvm.ArrayType):
            return llvm.ArrayType(type.count, members[0])
        if isinstance(type, llvm.FuncType):
            return llvm.FuncType(members[0], tuple(members[1:]), type.variadic)
        if isinstance(type, llvm.StructType):
            return self._struct(type, members)
        return None

    def _struct(self, type: llvm.StructType, members: list[Type]) -> Type | None:
        """A named struct gets a new name, unless a different struct is known to have that."""
        if type.identifier is None:
            return type.replace(fields=tuple(members))
        name = "_Converted." + type.identifier
        require_whole_module()
        old, new = [llvm.StructType((), False, n, reference=True) for n in (type.identifier, name)]
        fields = tuple([new if member is old else member for member in members])
        struct = type.replace(fields=fields, identifier=name)
        rivals = [t for t in self.known if isinstance(t, llvm.StructType) and t.identifier == name]
        return struct if all(rival in (struct, new) for rival in rivals) else None

    def _vector(self, type: VectorType) -> Type | None:
        """vector<2x3x4xf32> => !llvm.array<2 x array<3 x vector<4xf32>>>"""
        element = self.convert(type.element)
        if element is None or True in type.scalable[:-1]:
            return None
        nested: Type = VectorType.get(type.shape[-1:] or [1], element, type.scalable[-1:])
        for size in type.shape[:-1][::-1]:
            nested = llvm.ArrayType(size, nested)
        return nested

    def _descriptor(self, type: MemRefType) -> Type | None:
        if not type.ranked:
            known = self.convert(type.element) is not None
            return llvm.StructType((self.index, llvm.ptr)) if known else None
        if strided_layout(type) is None:
            cause = "non-strided layout maps (which should have been normalized away)"
            _report(f"conversion to strided form failed either due to {cause} or other reasons")
            return None
        if self.convert(type.element) is None:
            return None
        pointer = self.pointer(type)
        if pointer is None:
            failed = f"memref memory space {type.space} to integer address space failed"
            _report(f"conversion of {failed}. Consider adding memory space conversions.")
            return None
        sizes = [llvm.ArrayType(type.rank, self.index)] * (2 if type.rank else 0)
        return llvm.StructType((pointer, pointer, self.index, *sizes))

    def pointer(self, type: MemRefType) -> llvm.PointerType | None:
        """The type of a pointer to its elements; None if its memory space has no number."""
        space = type.space
        if space is None or isinstance(space, IntegerAttr):
            return llvm.PointerType(0 if space is None else space.value)
        number = self.named_spaces(space) if self.named_spaces else None
        return None if number is None else llvm.PointerType(number)

    def packed(self, types: Sequence[Type]) -> Type | None:
        """One type for several results: a struct of them, unless there is just one."""
        return _as_one(self.convert_all(types))

    # The calling convention

    def parameter_types(self, type: Type, bare: bool) -> list[Type] | None:
        """What an argument is passed as. A memref is its descriptor's fields, or a `bare` pointer."""
        if bare or not isinstance(type, MemRefType):
            passed = self.passed_type(type, bare)
            return None if passed is None else [passed]
        descriptor = self.convert(type)
        return None if descriptor is None else field_types(descriptor)

    def passed_type(self, type: Type, bare: bool) -> Type | None:
        """What a result is returned as."""
        if bare and isinstance(type, MemRefType):
            known = is_fully_static(type) and self.convert(type.element) is not None
            return self.pointer(type) if known else None
        return self.convert(type)

    def return_type(self, results: Sequence[Type], bare: bool) -> Type | None:
        if not results:
            return llvm.void
        types = [self.passed_type(type, bare) for type in results]
        return None if None in types else _as_one([type for type in types if type])

    # Memrefs that arrive in pieces are put together

    def materialize_source(self, b: Builder, type: Type, values: list[Value]) -> Value | None:
        descriptor = self._assemble(b, type, values)
        return None if descriptor is None else unrealized_cast(b, descriptor, type)

    def materialize_target(
        self, b: Builder, types: list[Type], values: list[Value], original: Type
    ) -> list[Value] | None:
        descriptor = self._assemble(b, original, values)
        return None if descriptor is None else [descriptor]

    def _assemble(self, b: Builder, type: Type, values: list[Value]) -> Value | None:
        struct = self.convert(type)
        if not isinstance(type, MemRefType) or struct is None:
            return None
        if have_types(values, field_types(struct)):
            kind = Descriptor if type.ranked else UnrankedDescriptor
            return kind.pack(b, struct, values).value
        if len(values) == 1 and isinstance(values[0].type, llvm.PointerType) and type.ranked:
            return Descriptor.of_static_shape(b, struct, type, values[0]).value
        return None


def _as_one(types: list[Type] | None) -> Type | None:
    if types is None:
        return None
    return types[0] if len(types) == 1 else llvm.StructType(tuple(types))


def _report(message: str) -> None:
    emit(Diagnostic("error", UNKNOWN_LOC, message))


def is_fully_static(type: MemRefType) -> bool:
    """Whether a pointer alone describes a memref of this type."""
    layout = strided_layout(type)
    if layout is None or not type.is_static:
        return False
    return layout.offset != DYNAMIC and DYNAMIC not in layout.strides
