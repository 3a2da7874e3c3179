"""Ops that read or replace some of a tensor's elements."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from pyopt.dialects._shaped import tensor_type
from pyopt.dialects._slice_lists import rank_reduction, without_dims
from pyopt.dialects._slices import SLICE_SYNTAX, Slice
from pyopt.ir import Operation, Use, Value, element_type
from pyopt.ir.traits import PURE
from pyopt.spec.constraints import (
    ANY_RANKED_TENSOR,
    INDEX,
    RANKED_TENSOR,
    SIGNLESS_INTEGER_OR_INDEX,
    container_of,
    derived_type,
    same_type,
)
from pyopt.spec.fields import Flag, Operand, Operands, Prop, Result
from pyopt.spec.interfaces import DestinationStyle
from pyopt.spec.kinds import I64_ARRAY
from pyopt.spec.op import Op

_COORDINATES = container_of(RANKED_TENSOR, SIGNLESS_INTEGER_OR_INDEX)


class Extract(Op, name="tensor.extract", traits=PURE):
    """One element."""

    tensor = Operand(ANY_RANKED_TENSOR)
    indices = Operands(INDEX)
    result = Result()
    type_rules = (
        derived_type(
            "result", "tensor", element_type, "result type matches element type of tensor"
        ),
    )
    result_name = "extracted"
    syntax = 'tensor "[" indices "]" attr_dict ":" type{tensor}'

    def verify_types(self) -> None:
        if len(self.indices) != tensor_type(self.tensor).rank:
            raise self.error("incorrect number of indices for extract_element")


class Insert(DestinationStyle, name="tensor.insert", traits=PURE):
    """The tensor with one element replaced."""

    scalar = Operand()
    dest = Operand(ANY_RANKED_TENSOR)
    indices = Operands(INDEX)
    result = Result(ANY_RANKED_TENSOR)
    type_rules = (
        same_type("dest", "result", description="result type matches type of dest"),
        derived_type("scalar", "dest", element_type, "scalar type matches element type of dest"),
    )
    result_name = "inserted"
    syntax = 'scalar "into" dest "[" indices "]" attr_dict ":" type{dest}'

    @property
    def destination_uses(self) -> list[Use]:
        return self.uses_of("dest")

    def verify_types(self) -> None:
        if len(self.indices) != tensor_type(self.dest).rank:
            raise self.error("incorrect number of indices")


class _TensorSlice(Slice):
    def verify_types(self) -> None:
        whole, part = tensor_type(self.sliced), tensor_type(self.part)
        if part.rank > whole.rank:
            raise self.plain_error("expected rank to be smaller or equal to the other rank. ")
        if rank_reduction(self.static_sizes, part.shape) is None:
            wanted = f"'{whole.with_shape(self.static_sizes)}' or a rank-reduced version."
            raise self.plain_error(f"expected type to be {wanted} (size mismatch) ")
        if part.element is not whole.element:
            raise self.plain_error(f"expected element type to be '{whole.element}'")
        self.check_bounds(whole.shape)


class ExtractSlice(_TensorSlice, name="tensor.extract_slice", traits=PURE):
    """A strided part of a tensor. The result may leave out dimensions of size 1."""

    source = Operand(ANY_RANKED_TENSOR)
    offsets = Operands(INDEX)
    sizes = Operands(INDEX)
    strides = Operands(INDEX)
    result = Result(ANY_RANKED_TENSOR)
    result_name = "extracted_slice"
    syntax = f'source {SLICE_SYNTAX} ":" type{{source}} "to" type{{result}}'


class InsertSliceLike(_TensorSlice):
    source = Operand(ANY_RANKED_TENSOR)
    dest = Operand(ANY_RANKED_TENSOR)
    offsets = Operands(INDEX)
    sizes = Operands(INDEX)
    strides = Operands(INDEX)
    syntax = f'source "into" dest {SLICE_SYNTAX} ":" type{{source}} "into" type{{dest}}'

    @property
    def sliced(self) -> Value:
        return self.dest

    @property
    def part(self) -> Value:
        return self.source


class InsertSlice(InsertSliceLike, DestinationStyle, name="tensor.insert_slice", traits=PURE):
    """The tensor with a strided part replaced."""

    result = Result(ANY_RANKED_TENSOR)
    type_rules = (
        same_type("dest", "result", description="expected result type to match dest type"),
    )
    result_name = "inserted_slice"

    @property
    def destination_uses(self) -> list[Use]:
        return self.uses_of("dest")


class ParallelInsertSlice(InsertSliceLike, name="tensor.parallel_insert_slice"):
    """One thread's part of a result of the parallel loop that it ends."""

    def verify(self) -> None:
        parent = self.parent
        if parent is None or parent.name != "scf.forall.in_parallel":
            name = "" if parent is None else parent.name
            raise self.plain_error(f"expected InParallelOpInterface parent, got:{name}")


def _check_picked_dims(
    op: Operation, verb: str, dims: Sequence[int], indices: Value, whole: Value, role: str
) -> None:
    rank = tensor_type(whole).rank
    faults = (
        (not dims, "must be non-empty"),
        (len(dims) > rank, f"overflow {role} rank"),
        (
            tensor_type(indices).shape[-1:] != (len(dims),),
            "length must match the size of last dimension of indices",
        ),
        (any(dim < 0 for dim in dims), "value must be non-negative"),
        (any(dim >= rank for dim in dims), f"value must be smaller than {role} rank"),
        (any(a >= b for a, b in pairwise(dims)), "values must be strictly increasing"),
    )
    for is_faulty, message in faults:
        if is_faulty:
            raise op.error(f"{verb}_dims {message}")


def _check_picked_type(
    op: Operation, dims: Sequence[int], indices: Value, whole: Value, picked: Value, role: str
) -> None:
    """`picked` has a slice of `whole`, of size 1 in `dims`, for each coordinate in `indices`."""
    type, batch = tensor_type(whole), tensor_type(indices).shape[:-1]
    sizes = [1 if dim in dims else size for dim, size in enumerate(type.shape)]
    full = type.with_shape([*batch, *sizes])
    reduced = type.with_shape([*batch, *without_dims(sizes, dims)])
    if picked.type not in (full, reduced):
        expected = f"expected '{full}' or its rank-reduced variant '{reduced}'"
        raise op.error(f"{role} type mismatch: {expected} (got: '{picked.type}')")


class Gather(Op, name="tensor.gather", traits=PURE):
    """The slices of a tensor at a tensor of coordinates."""

    source = Operand(ANY_RANKED_TENSOR)
    indices = Operand(_COORDINATES)
    result = Result(ANY_RANKED_TENSOR)
    gather_dims = Prop(I64_ARRAY)
    unique = Flag()
    result_name = "gather"
    syntax = """source "[" indices "]" "gather_dims" "(" gather_dims ")" ["unique" unique]
        attr_dict ":" function_type{operands, results}"""

    def verify_types(self) -> None:
        picking = (self.gather_dims, self.indices, self.source)
        _check_picked_dims(self, "gather", *picking, "source")
        _check_picked_type(self, *picking, self.result, "result")


class Scatter(Op, name="tensor.scatter", traits=PURE):
    """The tensor with its slices at a tensor of coordinates replaced."""

    source = Operand(ANY_RANKED_TENSOR)
    dest = Operand(ANY_RANKED_TENSOR)
    indices = Operand(_COORDINATES)
    result = Result(ANY_RANKED_TENSOR)
    scatter_dims = Prop(I64_ARRAY)
    unique = Flag()
    result_name = "scatter"
    syntax = """source "into" dest "[" indices "]" "scatter_dims" "(" scatter_dims ")"
        ["unique" unique] attr_dict ":" function_type{operands, results}"""

    def verify_types(self) -> None:
        picking = (self.scatter_dims, self.indices, self.dest)
        _check_picked_dims(self, "scatter", *picking, "dest")
        if not self.unique:
            raise self.error("requires 'unique' attribute to be set")
        _check_picked_type(self, *picking, self.source, "source")
