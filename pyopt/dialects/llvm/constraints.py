"""The types that the dialect's operands and results may have."""

from pyopt.dialects.llvm import types
from pyopt.ir import VectorType
from pyopt.spec.constraints import I1, SIGNLESS_INTEGER, Constraint, instance_of

LLVM_TYPE = Constraint("LLVM dialect-compatible type", types.is_outwardly_compatible)
PRIMITIVE = LLVM_TYPE.where(
    lambda type: not isinstance(type, (types.VoidType, types.FuncType)), "primitive LLVM type"
)
LOADABLE = PRIMITIVE.where(
    lambda type: not (isinstance(type, types.StructType) and type.opaque), "LLVM type with size"
)
AGGREGATE = Constraint(
    "LLVM aggregate type", lambda type: isinstance(type, (types.StructType, types.ArrayType))
)
NON_AGGREGATE = LLVM_TYPE.where(
    lambda type: not AGGREGATE.accepts(type), "LLVM-compatible non-aggregate type"
)
POINTER = instance_of(types.PointerType, "LLVM pointer type")
LLVM_FLOAT = Constraint("floating point LLVM type", types.is_float)
LLVM_VECTOR = Constraint("LLVM dialect-compatible vector type", types.is_vector)


def vector_of(element: Constraint) -> Constraint:
    def holds(type: VectorType) -> bool:
        return element.accepts(type.element)

    return LLVM_VECTOR.where(holds, f"LLVM dialect-compatible vector of {element.description}")


INTEGERS = SIGNLESS_INTEGER | vector_of(SIGNLESS_INTEGER)
FLOATS = LLVM_FLOAT | vector_of(LLVM_FLOAT)
POINTERS = POINTER | vector_of(POINTER)
MASK = vector_of(I1)
BOOLS = I1 | MASK
