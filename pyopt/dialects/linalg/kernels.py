"""Whole kernels that are not one loop nest: softmax and the Winograd transforms."""

from collections.abc import Sequence
from typing import ClassVar, cast

from pyopt.dialects.linalg.payload import operand_shape
from pyopt.ir import DYNAMIC, MemRefType, ShapedType, Use, compatible_shapes, element_type, i32
from pyopt.spec.constraints import ANY_RANKED_TENSOR, ANY_SHAPED, Constraint
from pyopt.spec.effects import READ, WRITE, Effect
from pyopt.spec.fields import Operand, Prop, Result, Results
from pyopt.spec.interfaces import DestinationStyle
from pyopt.spec.kinds import I64_ATTR, IntEnum


class Kernel(DestinationStyle):
    """Reads its first operand and writes its second."""

    @property
    def destination_uses(self) -> list[Use]:
        return self.operand_uses[1:]

    def check_element_types(self, subject: str) -> None:
        if element_type(self.operands[0].type) is not element_type(self.operands[1].type):
            raise self.error(f"failed to verify that {subject} have same element type")


class Softmax(Kernel, name="linalg.softmax"):
    """exp(x - max(x)) / sum(exp(x - max(x))) along one dimension."""

    input = Operand(ANY_SHAPED)
    output = Operand(ANY_SHAPED)
    dimension = Prop(I64_ATTR)
    result = Results(ANY_RANKED_TENSOR)
    syntax = """attr_dict "dimension" "(" dimension ")" "ins" "(" input ":" type{input} ")"
        "outs" "(" output ":" type{output} ")" ["->" type{result}]"""

    def effects(self) -> list[Effect]:
        effects = [Effect(READ, self.input), Effect(READ, self.output), Effect(WRITE, self.output)]
        return [e for e in effects if e.value and isinstance(e.value.type, MemRefType)]

    def verify_types(self) -> None:
        self.check_element_types("input and output")
        shape, output = [cast("ShapedType", value.type).shape for value in self.operands]
        if not compatible_shapes(shape, output):
            raise self.error("incompatible output shape")
        if not 0 <= self.dimension < len(shape):
            raise self.error("incorrect dimension specified")


def _tensor_of_rank(rank: int) -> Constraint:
    return ANY_RANKED_TENSOR.where(lambda t: t.rank == rank, f"{rank}D tensor of any type values")


def _winograd_syntax(source: str) -> str:
    return f"""attr_dict "fmr" "(" fmr ")" "ins" "(" {source} ":" type{{{source}}} ")"
        "outs" "(" output ":" type{{output}} ")" "->" type{{result}}"""


class Winograd(Kernel):
    """A step of F(m, r), which computes tiles of m outputs of a filter of size r."""

    fmr = Prop(IntEnum(["F_2_3", "F_4_3", "F_2_5"], type=i32))
    source_name: ClassVar[str]

    def expected_shape(self, shape: Sequence[int], m: int, r: int) -> list[int]:
        raise NotImplementedError

    def verify_types(self) -> None:
        self.check_element_types(f"all of {{{self.source_name}, output}}")
        _, m, r = self.fmr.split("_")
        shape, output = [operand_shape(value.type) for value in self.operands]
        if not compatible_shapes(self.expected_shape(shape, int(m), int(r)), output):
            raise self.error("the output shape is not expected")


class WinogradFilterTransform(Winograd, name="linalg.winograd_filter_transform"):
    """Takes a filter to the Winograd domain."""

    filter = Operand(_tensor_of_rank(4))
    output = Operand(_tensor_of_rank(4))
    result = Result(_tensor_of_rank(4))
    source_name = "filter"
    syntax = _winograd_syntax("filter")

    def expected_shape(self, shape: Sequence[int], m: int, r: int) -> list[int]:
        filters, height, width, channels = shape
        for name, size in (("height", height), ("width", width)):
            if size not in (r, 1):
                raise self.error(f"expect filter {name} either equals to r or 1")
        if height == width == 1:
            raise self.error("expect either filter height or width equals to r")
        return [*[m + r - 1 if size == r else 1 for size in (height, width)], channels, filters]


class WinogradInputTransform(Winograd, name="linalg.winograd_input_transform"):
    """Cuts an image into tiles and takes them to the Winograd domain."""

    input = Operand(_tensor_of_rank(4))
    output = Operand(_tensor_of_rank(6))
    result = Result(_tensor_of_rank(6))
    source_name = "input"
    syntax = _winograd_syntax("input")

    def expected_shape(self, shape: Sequence[int], m: int, r: int) -> list[int]:
        tiles, counts = [], []
        for size, tile in zip(shape[1:3], operand_shape(self.output.type), strict=False):
            is_flat = tile == 1 and size != DYNAMIC
            tiles.append(1 if is_flat else m + r - 1)
            counts.append(size if is_flat or size == DYNAMIC else (size - r + 1) // m)
        return [*tiles, *counts, shape[0], shape[3]]


class WinogradOutputTransform(Winograd, name="linalg.winograd_output_transform"):
    """Takes tiles back from the Winograd domain and joins them."""

    value = Operand(_tensor_of_rank(6))
    output = Operand(_tensor_of_rank(4))
    result = Result(_tensor_of_rank(4))
    source_name = "value"
    syntax = _winograd_syntax("value")

    def expected_shape(self, shape: Sequence[int], m: int, r: int) -> list[int]:
        sizes = []
        for name, tile, count in zip(("height", "width"), shape[:2], shape[2:4], strict=True):
            if DYNAMIC in (tile, count):
                sizes.append(DYNAMIC)
            elif tile in (1, m + r - 1):
                sizes.append(count if tile == 1 else count * m)
            else:
                raise self.error(f"expect input {name} equals to input tile size")
        return [shape[4], *sizes, shape[5]]
