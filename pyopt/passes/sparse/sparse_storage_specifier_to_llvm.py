from pyopt.dialects import llvm, sparse_tensor
from pyopt.dialects.llvm.builders import extract_value, insert_value, poison
from pyopt.dialects.sparse_tensor import Encoding, SpecifierType
from pyopt.dialects.sparse_tensor.layout import array_number, arrays_of
from pyopt.ir import Operation, Type, i64, index
from pyopt.passes.registry import define_pass
from pyopt.rewrite.conversion import Conversion, ConversionPattern, Target, TypeConverter, convert
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.storage.emitter import Emitter
from pyopt.transforms.structural_conversion import STRUCTURAL, require_converted_structure

PATTERNS: OpTable[ConversionPattern] = OpTable(STRUCTURAL)
_LENGTHS = 1
_BY_LEVEL = {"lvl_sz": 0, "dim_offset": 2, "dim_stride": 3}
"""The members of the struct, apart from the lengths of the arrays."""

Access = sparse_tensor.StorageSpecifierGet | sparse_tensor.StorageSpecifierSet


def _encoding(type: Type) -> Encoding:
    assert isinstance(type, SpecifierType)
    return type.encoding


def _struct(encoding: Encoding) -> Type:
    rank = len(encoding.levels)
    counts = [rank, len(arrays_of(encoding)), *[rank, rank] * bool(encoding.slices)]
    return llvm.StructType(tuple([llvm.ArrayType(count, i64) for count in counts]))


class _SpecifierTypes(TypeConverter):
    def rule(self, type: Type) -> list[Type] | None:
        return [_struct(type.encoding) if isinstance(type, SpecifierType) else type]


@PATTERNS.on(sparse_tensor.StorageSpecifierInit)
def lower_init(op: sparse_tensor.StorageSpecifierInit, rw: Conversion) -> bool:
    encoding = _encoding(op.result.type)
    struct = poison(rw, _struct(encoding))
    if op.source is not None:
        lengths = extract_value(rw, rw.converted(op.source), _LENGTHS)
        struct = insert_value(rw, struct, lengths, _LENGTHS)
    else:
        zero = Emitter(rw).zero(i64)
        for number in range(len(arrays_of(encoding))):
            struct = insert_value(rw, struct, zero, _LENGTHS, number)
    rw.replace(op, struct)
    return True


def _position(op: Access) -> tuple[int, int]:
    if op.specifier_kind in _BY_LEVEL:
        return _BY_LEVEL[op.specifier_kind], op.level or 0
    number = array_number(_encoding(op.specifier.type), op.specifier_kind, op.level)
    if number is None:
        raise op.error(f"asks for the size of an array that level {op.level} does not have")
    return _LENGTHS, number


@PATTERNS.on(sparse_tensor.StorageSpecifierGet)
def lower_get(op: sparse_tensor.StorageSpecifierGet, rw: Conversion) -> bool:
    size = extract_value(rw, rw.converted(op.specifier), *_position(op))
    rw.replace(op, Emitter(rw).cast(size, index))
    return True


@PATTERNS.on(sparse_tensor.StorageSpecifierSet)
def lower_set(op: sparse_tensor.StorageSpecifierSet, rw: Conversion) -> bool:
    size = Emitter(rw).cast(rw.converted(op.value), i64)
    rw.replace(op, insert_value(rw, rw.converted(op.specifier), size, *_position(op)))
    return True


@define_pass(on="builtin.module", title="StorageSpecifierToLLVM", separable=True, local=True)
def sparse_storage_specifier_to_llvm(module: Operation) -> None:
    """Lower the specifiers that --sparse-tensor-codegen makes to LLVM structs.

    The struct has an array for the sizes of the levels, and one for the lengths of the buffers. A
    slice also has offsets and strides.

        storage_specifier.get %s lvl_sz at 1    =>    llvm.extractvalue %s[0, 1]
    """
    converter = _SpecifierTypes()
    target = Target(legal=["arith", "llvm"], illegal=["sparse_tensor"])
    require_converted_structure(target, converter)
    convert(module, target, Conversion(converter, PATTERNS))
