from typing import cast

from pyopt.ir import (
    MemRefType,
    ShapedType,
    TensorType,
    Use,
    compatible_types,
    i1,
)
from pyopt.ir.traits import PURE
from pyopt.spec.constraints import (
    ANY_BASE_MEMREF,
    ANY_SHAPED,
    ANY_TENSOR,
    BASE_MEMREF,
    I1,
    INDEX,
    TENSOR,
    Constraint,
    derived_type,
)
from pyopt.spec.effects import ALLOCATE, READ, WRITE, Effect
from pyopt.spec.fields import (
    Flag,
    Operand,
    Operands,
    OptionalOperand,
    OptionalProp,
    OptionalResult,
    Result,
    Results,
)
from pyopt.spec.interfaces import DestinationStyle
from pyopt.spec.kinds import ANY_ATTR
from pyopt.spec.op import Op

TENSOR_LIKE = TENSOR.described("TensorLikeType instance")
BUFFER_LIKE = BASE_MEMREF.described("BufferLikeType instance")


class AllocTensor(Op, name="bufferization.alloc_tensor"):
    """A tensor that gets a buffer of its own: uninitialised, or a copy of another."""

    dynamic_sizes = Operands(INDEX)
    copy = OptionalOperand(ANY_TENSOR)
    size_hint = OptionalOperand(INDEX)
    memory_space = OptionalProp(ANY_ATTR)
    result = Result(ANY_TENSOR)
    type_rules = (derived_type("copy", "result", lambda type: type),)
    syntax = """"(" dynamic_sizes ")" ["copy" "(" copy ")"] ["size_hint" nospace "=" nospace size_hint]
        attr_dict ":" type{result}"""

    def verify_types(self) -> None:
        given, wanted = len(self.dynamic_sizes), cast("TensorType", self.result.type).dynamic_count
        if self.copy is not None and given:
            raise self.plain_error("dynamic sizes not needed when copying a tensor")
        if self.copy is not None and self.copy.type is not self.result.type:
            raise self.plain_error("expected that `copy` and return type match")
        if self.copy is None and given != wanted:
            raise self.error(f"incorrect number of dynamic sizes, has {given}, expected {wanted}")


class DeallocTensor(Op, name="bufferization.dealloc_tensor"):
    """Releases the storage of a tensor."""

    tensor = Operand(ANY_TENSOR)
    syntax = 'tensor attr_dict ":" type{tensor}'


class Clone(Op, name="bufferization.clone"):
    """A buffer with the same contents. Writing to either buffer afterwards is undefined."""

    input = Operand(ANY_BASE_MEMREF, effects=READ)
    output = Result(ANY_BASE_MEMREF, effects=WRITE | ALLOCATE)
    syntax = 'input attr_dict ":" type{input} "to" type{output}'


class MaterializeInDestination(DestinationStyle, name="bufferization.materialize_in_destination"):
    """Puts the contents of a tensor in the buffer of another tensor, or in a given buffer."""

    source = Operand(ANY_TENSOR)
    dest = Operand(ANY_SHAPED)
    restrict = Flag()
    writable = Flag()
    result = OptionalResult(ANY_TENSOR)
    syntax = """source "in" ["restrict" restrict] ["writable" writable] dest attr_dict
        ":" function_type{operands, results}"""

    @property
    def destination_uses(self) -> list[Use]:
        return self.operand_uses[1:]

    def effects(self) -> list[Effect]:
        return [Effect(WRITE, self.dest)] if isinstance(self.dest.type, MemRefType) else []

    def verify_types(self) -> None:
        source, dest = cast("list[ShapedType]", self.operand_types)
        is_buffer = isinstance(dest, MemRefType)
        if source.element is not dest.element:
            raise self.error("failed to verify that all of {source, dest} have same element type")
        if not isinstance(dest, TensorType | MemRefType):
            raise self.error("'dest' must be a tensor or a memref")
        if is_buffer and self.results:
            raise self.error("memref 'dest' implies zero results")
        if not is_buffer and not self.results:
            raise self.error("tensor 'dest' implies exactly one tensor result")
        if not is_buffer and self.results[0].type is not dest:
            raise self.error("result and 'dest' types must match")
        if self.restrict and not is_buffer:
            raise self.error("'restrict' is valid only for memref destinations")
        if self.writable != is_buffer:
            only = "if and only if the destination is of memref type"
            raise self.error(f"'writable' must be specified {only}")
        if source.ranked and dest.ranked and source.rank != dest.rank:
            raise self.error("rank mismatch between source and destination shape")
        if source.ranked != dest.ranked or not compatible_types(source, dest):
            raise self.error("source/destination shapes are incompatible")


class Border(Op):
    """Views a tensor as a buffer, or a buffer as a tensor."""

    def verify_types(self) -> None:
        source, target = cast("list[ShapedType]", self.operand_types + self.result_types)
        problem = ""
        if source.shape != target.shape:
            problem = "shapes do not match"
        elif source.element is not target.element:
            problem = "element types do not match"
        if problem:
            mismatch = self.error("failed to verify that specified tensor and buffer types match")
            raise self.plain_error(problem).then(mismatch)


class ToTensor(Border, name="bufferization.to_tensor"):
    """The contents of a buffer as a tensor. `restrict` promises that no other tensor aliases it."""

    buffer = Operand(BUFFER_LIKE, effects=READ)
    restrict = Flag()
    writable = Flag()
    result = Result(TENSOR_LIKE)
    syntax = """buffer ["restrict" restrict] ["writable" writable] attr_dict
        ":" type{buffer} "to" type{result}"""


class ToBuffer(Border, name="bufferization.to_buffer", traits=PURE):
    """The buffer that will hold a tensor."""

    tensor = Operand(TENSOR_LIKE)
    read_only = Flag()
    buffer = Result(BUFFER_LIKE)
    syntax = 'tensor ["read_only" read_only] attr_dict ":" type{tensor} "to" type{buffer}'


_ONE_FOR_EACH_RETAINED = Constraint(I1.description, I1.accepts)  # I1 would imply a single type


class Dealloc(Op, name="bufferization.dealloc"):
    """Frees each buffer whose condition holds, once, unless it aliases a retained buffer.

    Each result says whether one retained buffer aliases a buffer that would have been freed.
    """

    memrefs = Operands(ANY_BASE_MEMREF)
    conditions = Operands(I1)
    retained = Operands(ANY_BASE_MEMREF)
    updated_conditions = Results(_ONE_FOR_EACH_RETAINED)
    type_rules = (derived_type("updated_conditions", "retained", lambda types: [i1] * len(types)),)
    syntax = """[space "(" anchor{memrefs} ":" type{memrefs} ")" "if" space "(" conditions ")"]
        ["retain" space "(" retained ":" type{retained} ")"] attr_dict"""

    def verify_types(self) -> None:
        if len(self.memrefs) != len(self.conditions):
            raise self.error("must have the same number of conditions as memrefs to deallocate")
        if len(self.retained) != len(self.results):
            updated = "updated conditions (results) as retained operands"
            raise self.error(f"must have the same number of {updated}")
