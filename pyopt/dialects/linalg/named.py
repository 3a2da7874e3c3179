"""What named ops share: the name implies the body and, for most, the indexing maps."""

from collections.abc import Sequence
from functools import cache
from typing import ClassVar, cast

from pyopt.dialects.linalg import scalars, syntax
from pyopt.dialects.linalg.attributes import MEMOIZED_MAPS, PARALLEL, REDUCTION, TypeFn
from pyopt.dialects.linalg.structured import InsOuts
from pyopt.ir import AffineExpr, AffineMap, ArrayAttr, Attribute, Region, Type, affine_dim


class Named(InsOuts):
    recipe: ClassVar[scalars.Recipe]
    function: ClassVar[str] = ""
    """The scalar function, for a recipe that takes one."""
    implied_body = staticmethod(syntax.implied_body)
    parse = staticmethod(syntax.parse_named)
    print = syntax.print_named

    @classmethod
    def operand_count(cls, attrs: dict[str, Attribute]) -> int:
        return cls.recipe.__code__.co_argcount - 1

    @classmethod
    def function_of(cls, attrs: dict[str, Attribute]) -> str:
        return cls.function

    @classmethod
    def build_body(cls, types: list[Type], attrs: dict[str, Attribute]) -> Region:
        function = cls.function_of(attrs)
        unsigned = attrs.get("cast") is TypeFn("cast_unsigned") or function.endswith("unsigned")
        return scalars.build_body(cls.recipe, types, function, unsigned)

    @property
    def iterators(self) -> Sequence[str]:
        """The loops that do not index the output reduce."""
        maps = self.maps
        return _iterators_for(maps[-1]) if maps else ()

    def verify_types(self) -> None:
        wanted = self.operand_count(self.attrs) - 1
        if (len(self.inputs), len(self.outputs)) != (wanted, 1):
            inputs = f"{wanted} input{'' if wanted == 1 else 's'}"
            raise self.plain_error(f"expected op with {inputs} and 1 output")


@cache
def _iterators_for(output: AffineMap) -> tuple[str, ...]:
    dims = [affine_dim(loop) for loop in range(output.dim_count)]
    return tuple([PARALLEL if dim in output.results else REDUCTION for dim in dims])


@cache
def equation_maps(
    equation: str, loops: str = "", strides: tuple[int, ...] = (), dilations: tuple[int, ...] = ()
) -> ArrayAttr:
    """The maps of an equation such as `m k, k n -> m n`, in which each letter is a loop.

    `h+y` is a sliding window: `h` times its stride, plus `y` times its dilation. The loops are in
    the order of `loops`; by default the output's come first, then the others as they appear.
    """
    inputs, output = equation.split("->")
    order = list(dict.fromkeys(filter(str.isalpha, loops or output + inputs)))
    steps = iter(zip(strides, dilations, strict=True))

    def subscript(term: str) -> AffineExpr:
        position, *window = [affine_dim(order.index(letter)) for letter in term.split("+")]
        if not window:
            return position
        stride, dilation = next(steps, (1, 1))
        return position * stride + window[0] * dilation

    operands = [*inputs.split(","), output]
    return ArrayAttr.get(
        [AffineMap.get(len(order), 0, map(subscript, o.split())) for o in operands]
    )


def maps_in(attr: Attribute) -> Sequence[AffineMap]:
    return cast("Sequence[AffineMap]", cast("ArrayAttr", attr).items)


class Fixed(Named):
    """A named op whose indexing maps follow from `equation`; see `equation_maps`."""

    equation: ClassVar[str]
    loops: ClassVar[str] = ""

    def implied_maps(self) -> ArrayAttr:
        return equation_maps(self.equation, self.loops)

    @property
    def maps(self) -> Sequence[AffineMap]:
        return maps_in(self.attrs.get(MEMOIZED_MAPS) or self.implied_maps())

    def verify_types(self) -> None:
        given = self.attrs.get(MEMOIZED_MAPS, ArrayAttr.get([]))
        if not isinstance(given, ArrayAttr) or not all(
            isinstance(m, AffineMap) for m in given.items
        ):
            raise self.error(f"expected '{MEMOIZED_MAPS}' to be an array of affine maps")

    def verify(self) -> None:
        if MEMOIZED_MAPS not in self.attrs:  # the generic form of a verified op has them
            self.set_attr(MEMOIZED_MAPS, self.implied_maps())
