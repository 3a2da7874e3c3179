"""pack and unpack: between a plain tensor and the same data in tiles."""

from collections.abc import Sequence
from typing import cast

from pyopt.ir import DYNAMIC, TensorType, Use, compatible_shapes
from pyopt.ir.traits import NO_EFFECTS
from pyopt.spec.constraints import ANY_RANKED_TENSOR, INDEX, same_type
from pyopt.spec.fields import Operand, Operands, OptionalOperand, Prop, Result
from pyopt.spec.interfaces import DestinationStyle
from pyopt.spec.kinds import I64_ARRAY
from pyopt.spec.mixed import MIXED_LIST, Mixed, constant_int, merge_mixed

_TILING = """["outer_dims_perm" "=" outer_dims_perm] "inner_dims_pos" "=" inner_dims_pos
    "inner_tiles" "=" mixed{inner_tiles, static_inner_tiles}
    "into" dest attr_dict ":" type{source} "->" type{dest}"""


def _names_dims(dims: Sequence[int], rank: int) -> bool:
    return len(set(dims)) == len(dims) and all(0 <= dim < rank for dim in dims)


class Relayout(DestinationStyle, traits=NO_EFFECTS):
    """The packed tensor has a dimension for each plain one, in `outer_order`, then the tiles'."""

    source = Operand(ANY_RANKED_TENSOR)
    dest = Operand(ANY_RANKED_TENSOR)
    outer_dims_perm = Prop(I64_ARRAY, default=(), stored=False)
    inner_dims_pos = Prop(I64_ARRAY)
    static_inner_tiles = Prop(I64_ARRAY)
    result = Result(ANY_RANKED_TENSOR)
    type_rules = (same_type("dest", "result", description="result type matches type of dest"),)
    mixed = MIXED_LIST

    @property
    def destination_uses(self) -> list[Use]:
        return self.operand_uses[1:2]

    @property
    def plain_type(self) -> TensorType:
        return cast("TensorType", (self.source if isinstance(self, Pack) else self.dest).type)

    @property
    def packed_type(self) -> TensorType:
        return cast("TensorType", (self.dest if isinstance(self, Pack) else self.source).type)

    @property
    def tiles(self) -> list[Mixed]:
        return merge_mixed(self.static_inner_tiles, [u.value for u in self.uses_of("inner_tiles")])

    @property
    def outer_order(self) -> Sequence[int]:
        """The plain dimension that each outer dimension counts tiles of."""
        return self.outer_dims_perm or tuple(range(self.plain_type.rank))

    def has_partial_tiles(self, assume_dynamic: bool) -> bool:
        """Whether some tile overhangs the plain tensor. Unknown sizes count as `assume_dynamic`."""
        plain, packed = self.plain_type.shape, self.packed_type.shape
        for dim, tile in zip(self.inner_dims_pos, self.tiles, strict=True):
            count, size = packed[self.outer_order.index(dim)], constant_int(tile)
            if DYNAMIC in (plain[dim], size or count) or (assume_dynamic and not size):
                if assume_dynamic:
                    return True
            elif plain[dim] % (size or count or 1):
                return True
        return False

    def is_speculatable(self) -> bool:
        is_static = self.plain_type.is_static and self.packed_type.is_static
        return is_static and None not in map(constant_int, self.tiles)

    def verify(self) -> None:
        dynamic = len(self.uses_of("inner_tiles"))
        if dynamic != self.static_inner_tiles.count(DYNAMIC):
            raise self.error("expected a value for each dynamic tile size")
        problem = self._tiling_problem() or self._shape_problem()
        if problem:
            raise self.plain_error(problem)

    def _tiling_problem(self) -> str:
        rank, count, order = self.plain_type.rank, len(self.tiles), self.outer_dims_perm
        if 0 in map(constant_int, self.tiles):
            return "invalid zero tile factor"
        if not _names_dims(self.inner_dims_pos, rank):
            return "invalid inner_dims_pos vector"
        if not _names_dims(order, rank):
            return "invalid outer_dims_perm vector"
        if order and len(order) != rank:
            return "outer_dims_perm must be a permutation or empty"
        if count > rank:
            limit = "the input rank for pack or output rank for unpack"
            return f"tiling factors must be less than or equal to {limit}"
        if count != len(self.inner_dims_pos):
            return "tiling factors must equal the number of dimensions to tile"
        if self.packed_type.rank != rank + count:
            got = f"got {self.packed_type.rank} != {rank + count}"
            return f"packed rank != (unpacked rank + num tiling factors), {got}"
        return ""

    def _shape_problem(self) -> str:
        plain, packed = self.plain_type, self.packed_type
        for size, tile in zip(packed.shape[plain.rank :], self.static_inner_tiles, strict=True):
            if size != tile:
                return "mismatch in inner tile sizes specified and shaped of tiled dimension in the packed type"
        counts = list(plain.shape)
        for dim, tile in zip(self.inner_dims_pos, self.static_inner_tiles, strict=True):
            counts[dim] = DYNAMIC if DYNAMIC in (counts[dim], tile) else -(-counts[dim] // tile)
        shape = [*[counts[dim] for dim in self.outer_order], *self.static_inner_tiles]
        if compatible_shapes(shape, packed.shape):
            return ""
        return f"expected '{TensorType.get(shape, plain.element)}' for the packed domain value, got '{packed}'"


class Pack(Relayout, name="linalg.pack"):
    """Cuts a tensor into tiles, filling what overhangs with `padding_value`."""

    padding_value = OptionalOperand()
    inner_tiles = Operands(INDEX)
    result_name = "pack"
    syntax = 'source ["padding_value" "(" padding_value ":" type{padding_value} ")"] ' + _TILING

    def is_speculatable(self) -> bool:
        return self.padding_value is not None or super().is_speculatable()

    def verify(self) -> None:
        padding, element = self.padding_value, self.plain_type.element
        if padding is not None and padding.type is not element:
            raise self.error(f"expected padding_value has '{element}' but got: '{padding.type}'")
        if padding is None and self.has_partial_tiles(False):
            only = "Only full tiles are supported when padding_value is not set"
            raise self.error(f"invalid tile factor or output size provided. {only}")


class UnPack(Relayout, name="linalg.unpack"):
    """Joins tiles into a plain tensor, dropping what overhangs."""

    inner_tiles = Operands(INDEX)
    result_name = "unpack"
    syntax = "source " + _TILING
