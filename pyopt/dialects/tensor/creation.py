"""Ops that make a new tensor."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects._shaped import check_dynamic_sizes, element_types, tensor_type
from pyopt.ir import DYNAMIC, TensorType, Value, element_type, index, traits
from pyopt.ir.strides import add_sizes
from pyopt.ir.traits import PURE
from pyopt.spec.constraints import ANY_RANKED_TENSOR, INDEX, derived_type
from pyopt.spec.fields import BlockBody, Flag, Operand, Operands, Prop, Result
from pyopt.spec.kinds import I64_ARRAY, I64_ATTR
from pyopt.spec.mixed import MIXED_LIST, Mixed, constant_of, merge_mixed
from pyopt.spec.op import Op


class Sized(Op):
    """Has an operand for each dynamic size of its result."""

    dynamic_sizes: Operands

    @property
    def type(self) -> TensorType:
        return tensor_type(self.results[0])

    @property
    def mixed_sizes(self) -> list[Mixed]:
        return merge_mixed(self.type.shape, self.dynamic_sizes)

    def verify_types(self) -> None:
        check_dynamic_sizes(self, self.type, self.dynamic_sizes)


class Empty(Sized, name="tensor.empty", traits=PURE):
    """A tensor with a shape, and no particular elements."""

    dynamic_sizes = Operands(INDEX)
    result = Result(ANY_RANKED_TENSOR)
    syntax = '"(" dynamic_sizes ")" attr_dict ":" type{result}'


class Splat(Sized, name="tensor.splat", traits=PURE):
    """A tensor with one value in every element."""

    input = Operand()
    dynamic_sizes = Operands(INDEX)
    aggregate = Result(ANY_RANKED_TENSOR)
    type_rules = (
        derived_type(
            "input", "aggregate", element_type, "operand type matches element type of result"
        ),
    )
    result_name = "splat"
    syntax = 'input ["[" dynamic_sizes "]"] attr_dict ":" type{aggregate}'


class Generate(Sized, name="tensor.generate", traits=traits.RECURSIVE_EFFECTS):
    """A tensor whose body computes each element from its indices."""

    dynamic_sizes = Operands(INDEX)
    result = Result(ANY_RANKED_TENSOR)
    body = BlockBody()
    implicit_terminator = "tensor.yield"
    result_name = "generated"
    syntax = 'dynamic_sizes body attr_dict ":" type{result}'

    def verify_regions(self) -> None:
        block = self.body.entry
        if any(arg.type is not index for arg in block.args):
            raise self.plain_error("all body arguments must be index")
        if len(block.args) != self.type.rank:
            raise self.plain_error("must have one body argument per input dimension")
        if block.terminator.operands[0].type is not self.type.element:
            raise self.error(
                "body must be terminated with a `yield` operation of the tensor element type"
            )


class Yield(Op, name="tensor.yield", traits=PURE | traits.TERMINATOR | traits.RETURN_LIKE):
    """Gives one element of a `tensor.generate` or `tensor.pad`."""

    value = Operand()
    parents = ("tensor.generate", "tensor.pad")
    syntax = 'value attr_dict ":" type{value}'


class FromElements(Op, name="tensor.from_elements", traits=PURE):
    """A tensor of the operands, in row-major order."""

    elements = Operands()
    result = Result(
        ANY_RANKED_TENSOR.where(
            lambda type: type.is_static, "statically shaped tensor of any type values"
        )
    )
    type_rules = (
        derived_type(
            "elements",
            "result",
            element_types,
            "operand types match result element type",
        ),
    )
    result_name = "from_elements"
    syntax = 'elements attr_dict ":" type{result}'


def concatenated_shape(dim: int, shapes: Sequence[Sequence[int]]) -> list[int]:
    """Where the shapes disagree outside `dim`, the first static size counts."""
    joined = []
    for position, sizes in enumerate(zip(*shapes, strict=True)):
        if position == dim:
            joined.append(DYNAMIC if DYNAMIC in sizes else sum(sizes))
        else:
            joined.append(next((size for size in sizes if size != DYNAMIC), DYNAMIC))
    return joined


class Concat(Op, name="tensor.concat", traits=PURE):
    """Joins tensors end to end along one dimension."""

    dim = Prop(I64_ATTR)
    inputs = Operands(ANY_RANKED_TENSOR)
    result = Result(ANY_RANKED_TENSOR)
    result_name = "concat"
    syntax = '"dim" "(" dim ")" inputs attr_dict ":" function_type{operands, results}'

    @property
    def inferred_type(self) -> TensorType:
        shapes = [tensor_type(value).shape for value in self.inputs]
        return TensorType.get(concatenated_shape(self.dim, shapes), element_type(self.result.type))

    def verify_types(self) -> None:
        inputs, result = [tensor_type(value) for value in self.inputs], tensor_type(self.result)
        if not inputs:
            raise self.error("requires at least one input")
        if any(type.rank != result.rank for type in inputs):
            raise self.error("rank of concatenated inputs must match result rank")
        if any(type.element is not result.element for type in inputs):
            raise self.error("inputs and result element type must match")
        if not 0 <= self.dim < result.rank:
            raise self.error("concatenation dim must be less than the tensor rank")
        inferred = self.inferred_type
        for dim, size in enumerate(inferred.shape):
            if dim != self.dim and any(type.shape[dim] not in (size, DYNAMIC) for type in inputs):
                where = f"along non-concatenated dimension {dim}"
                raise self.error(f"static concatenation size mismatch {where}")
        for size, stated in zip(inferred.shape, result.shape, strict=True):
            if size != stated and DYNAMIC not in (size, stated):
                clash = f"does not match inferred shape '{inferred}' static sizes"
                raise self.error(f"result type '{result}'{clash}")


def padded_shape(shape: Sequence[int], low: Sequence[int], high: Sequence[int]) -> list[int]:
    return list(map(add_sizes, shape, map(add_sizes, low, high)))


class Pad(Op, name="tensor.pad", traits=traits.RECURSIVE_EFFECTS | traits.RECURSIVELY_SPECULATABLE):
    """Grows a tensor at both ends of each dimension, with elements that its body computes."""

    source = Operand(ANY_RANKED_TENSOR)
    low = Operands(INDEX)
    high = Operands(INDEX)
    result = Result(ANY_RANKED_TENSOR)
    body = BlockBody()
    static_low = Prop(I64_ARRAY)
    static_high = Prop(I64_ARRAY)
    nofold = Flag()
    mixed = MIXED_LIST
    implicit_terminator = "tensor.yield"
    result_name = "padded"
    syntax = """source ["nofold" nofold] "low" nospace mixed{low, static_low}
        "high" nospace mixed{high, static_high} body attr_dict
        ":" type{source} "to" type{result}"""

    @property
    def mixed_low(self) -> list[Mixed]:
        return merge_mixed(self.static_low, self.low)

    @property
    def mixed_high(self) -> list[Mixed]:
        return merge_mixed(self.static_high, self.high)

    @property
    def constant_padding(self) -> Value | None:
        """The value of every new element, if it is a constant or comes from outside the body."""
        value = self.body.entry.terminator.operands[0]
        return value if constant_of(value) or value.block is not self.body.entry else None

    def verify_types(self) -> None:
        source, result = tensor_type(self.source), tensor_type(self.result)
        low, high = self.static_low, self.static_high
        has_values = (low.count(DYNAMIC), high.count(DYNAMIC)) == (len(self.low), len(self.high))
        if not (len(low) == len(high) == source.rank and has_values):
            types = f"sourceType '{source}', specified resultType is '{result}'"
            raise self.plain_error(f"failed to infer expectedType from {types}")
        inferred = padded_shape(source.shape, low, high)
        if result.rank != source.rank or any(
            size not in (stated, DYNAMIC)
            for size, stated in zip(inferred, result.shape, strict=True)
        ):
            expected = TensorType.get(inferred, source.element)
            clash = f"does not match the inferred type '{expected}'"
            raise self.plain_error(f"specified type '{result}' {clash}")

    def verify_regions(self) -> None:
        block, type = self.body.entry, tensor_type(self.result)
        if len(block.args) != type.rank:
            raise self.plain_error(f"expected the block to have {type.rank} arguments")
        for arg in block.args:
            if arg.type is not index:
                raise self.error(f"expected block argument {arg.index + 1} to be an index")
        if block.terminator.operands[0].type is not type.element:
            raise self.error("expected yield type to match shape element type")
