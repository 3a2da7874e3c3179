"""map, reduce, transpose and broadcast: structured ops whose results follow from their outputs."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.linalg import payload, primitive_syntax, scalars, syntax
from pyopt.dialects.linalg.attributes import PARALLEL, REDUCTION
from pyopt.dialects.linalg.payload import operand_shape, scalar_type
from pyopt.dialects.linalg.structured import Structured
from pyopt.ir import AffineMap, Attribute, Region, Type
from pyopt.ir.traits import EQUAL_VARIADICS
from pyopt.spec.constraints import ANY_MEMREF, ANY_RANKED_TENSOR, ANY_TENSOR
from pyopt.spec.fields import BlockBody, Operand, Operands, Prop, Results
from pyopt.spec.kinds import I64_ARRAY

TENSOR_OR_MEMREF = ANY_MEMREF | ANY_RANKED_TENSOR


def _format_list(numbers: Sequence[int]) -> str:
    return f"[{', '.join(map(str, numbers))}]"


class Primitive(Structured):
    result = Results(ANY_TENSOR)

    @property
    def iterators(self) -> Sequence[str]:
        return [PARALLEL] * len(operand_shape(self.operands[-1].type))


class WithPayload(Primitive):
    arg_names = payload.name_arguments
    parse = staticmethod(primitive_syntax.parse_with_payload)
    print = primitive_syntax.print_with_payload


class Map(WithPayload, name="linalg.map"):
    """Computes each element of the output from the same element of each input."""

    inputs = Operands(TENSOR_OR_MEMREF)
    init = Operand(TENSOR_OR_MEMREF)
    mapper = BlockBody()
    result_name = "mapped"

    @property
    def maps(self) -> Sequence[AffineMap]:
        return [AffineMap.identity(self.loop_count)] * len(self.operands)

    def verify(self) -> None:
        args, wanted = self.payload.args, operand_shape(self.init.type)
        if len(args) != len(self.operands):
            got = f"but got: {len(self.operands)} and {len(args)}"
            raise self.error(f"expects number of operands to match the arity of mapper, {got}")
        for value, arg in zip(self.inputs, args, strict=False):
            if scalar_type(value.type) is not arg.type:
                match = f"to match bbArg type '{arg.type}'"
                raise self.error(
                    f"expected element type of input '{scalar_type(value.type)}' {match}"
                )
        for value in self.inputs:
            if operand_shape(value.type) != wanted:
                found, output = [_format_list(s)[1:-1] for s in (operand_shape(value.type), wanted)]
                raise self.error(
                    f"expected shape of input ({found}) to match shape of output ({output})"
                )


class Reduce(WithPayload, name="linalg.reduce", traits=EQUAL_VARIADICS):
    """Combines the elements of each input along `dimensions`."""

    inputs = Operands(TENSOR_OR_MEMREF)
    inits = Operands(TENSOR_OR_MEMREF)
    dimensions = Prop(
        I64_ARRAY.where(
            lambda dims: list(dims) == sorted(set(dims)), "should be in increasing order"
        )
    )
    combiner = BlockBody()
    result_name = "reduced"

    @property
    def iterators(self) -> Sequence[str]:
        loops = range(len(operand_shape(self.operands[0].type)))
        return [REDUCTION if loop in self.dimensions else PARALLEL for loop in loops]

    @property
    def maps(self) -> Sequence[AffineMap]:
        rank, count = self.loop_count, len(self.inputs)
        kept = AffineMap.selecting(rank, [d for d in range(rank) if d not in self.dimensions])
        return [AffineMap.identity(rank)] * count + [kept] * count

    def verify_types(self) -> None:
        if not self.operands or len(self.operands) % 2:
            raise self.error("expects as many outputs as inputs, and at least one")
        for noun, values in (("input", self.inputs), ("output", self.inits)):
            for position, value in enumerate(values):
                if operand_shape(value.type) != operand_shape(values[0].type):
                    which = f"Shape at {noun}-index {position} is not equal to the shape at {noun}-index 0."
                    raise self.error(f"expects all {noun}s to have the same shapes. {which}")
        shape, output = operand_shape(self.inputs[0].type), operand_shape(self.inits[0].type)
        if not all(0 <= dim < len(shape) for dim in self.dimensions):
            raise self.error(
                f"dimensions for reduction should be in the range [0, {len(shape) - 1}]."
            )
        kept = tuple([size for dim, size in enumerate(shape) if dim not in self.dimensions])
        if len(kept) != len(output):
            match = f"doesn't match the init rank {len(output)}"
            raise self.error(f"number of dimensions after reduction {len(kept)} {match}")
        if kept != output:
            match = f"doesn't match input dimensions after reduction {_format_list(kept)}"
            raise self.error(f"init dimensions {_format_list(output)} {match}")

    def verify(self) -> None:
        args = self.payload.args
        if len(args) != len(self.operands):
            raise self.error("mismatching number of operands and block arguments")
        for value, arg in zip(self.operands, args, strict=True):
            if scalar_type(value.type) is not arg.type:
                noun = "input" if arg.index < len(args) // 2 else "output"
                match = f"does not match corresponding block argument type '{arg.type}'"
                raise self.error(f"{noun} element type '{scalar_type(value.type)}' {match}")


class Rearrangement(Primitive):
    """Moves elements without changing them."""

    input = Operand(TENSOR_OR_MEMREF)
    init = Operand(TENSOR_OR_MEMREF)
    body = BlockBody()
    implied_body = staticmethod(syntax.implied_body)
    parse = staticmethod(primitive_syntax.parse_rearrangement)
    print = primitive_syntax.print_operands

    @staticmethod
    def build_body(types: list[Type], attrs: dict[str, Attribute]) -> Region:
        return scalars.build_body(scalars.forward, types, "", False)


class Transpose(Rearrangement, name="linalg.transpose"):
    """Dimension `i` of the output is dimension `permutation[i]` of the input."""

    permutation = Prop(I64_ARRAY)
    result_name = "transposed"

    @property
    def maps(self) -> Sequence[AffineMap]:
        order, rank = self.permutation, self.loop_count
        return [AffineMap.selecting(rank, map(order.index, range(rank))), AffineMap.identity(rank)]

    def verify_types(self) -> None:
        order = self.permutation
        shape, output = operand_shape(self.input.type), operand_shape(self.init.type)
        if sorted(order) != list(range(len(order))):
            raise self.error("permutation is not valid")
        if len(shape) != len(output):
            raise self.error(f"input rank {len(shape)} does not match init rank {len(output)}")
        if len(shape) != len(order):
            match = f"does not match the argument rank {len(shape)}"
            raise self.error(f"size of permutation {len(order)} {match}")
        for dim, source in enumerate(order):
            if output[dim] != shape[source]:
                match = f"doesn't match dim(input, permutation[{dim}]) = {shape[source]}"
                raise self.error(f"dim(result, {dim}) = {output[dim]} {match}")


class Broadcast(Rearrangement, name="linalg.broadcast"):
    """Repeats the input along the output's `dimensions`."""

    dimensions = Prop(I64_ARRAY)
    result_name = "broadcasted"

    @property
    def kept_dims(self) -> list[int]:
        """The output's dimension for each of the input's."""
        added = self.dimensions
        return [dim for dim in range(self.loop_count) if dim not in added]

    @property
    def maps(self) -> Sequence[AffineMap]:
        rank = self.loop_count
        return [AffineMap.selecting(rank, self.kept_dims), AffineMap.identity(rank)]

    def verify_types(self) -> None:
        added = self.dimensions
        shape, output = operand_shape(self.input.type), operand_shape(self.init.type)
        if len(shape) + len(added) != len(output):
            ranks = (
                f"input rank: {len(shape)}, dimensions size: {len(added)}, init rank: {len(output)}"
            )
            raise self.error(f"input rank plus added dimensions does not match init rank. {ranks}")
        for position, dim in enumerate(added):
            if not 0 <= dim < len(output):
                wanted = f"expected range: [0, {len(output) - 1}], got: {dim}"
                raise self.error(f"dimension {position} is out of range. {wanted}")
        if len(set(added)) != len(added):
            raise self.error("dimensions should not contain duplicates")
        for position, dim in enumerate(self.kept_dims):
            if shape[position] != output[dim]:
                sizes = f"input: {shape[position]}, init: {output[dim]}"
                raise self.error(f"input dim {position} should match init dim {dim}. {sizes}")
