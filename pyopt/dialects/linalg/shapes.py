from pyopt.dialects import linalg
from pyopt.dialects._result_shapes import gives_result_shapes
from pyopt.dialects._shaped import tensor_type
from pyopt.dialects.tensor.builders import mixed_size, mixed_sizes
from pyopt.ir import DYNAMIC, AffineMap, ShapedType, TensorType, Value
from pyopt.ir.affine_expr import DIM
from pyopt.spec.builder import Builder
from pyopt.spec.interfaces import DestinationStyle
from pyopt.spec.mixed import Mixed


@gives_result_shapes(linalg.Relayout, linalg.Softmax)
def destination_sizes(op: DestinationStyle, b: Builder) -> list[list[Mixed]]:
    outs = [use.value for use in op.destination_uses]
    return [mixed_sizes(b, value) for value in outs if isinstance(value.type, TensorType)]


@gives_result_shapes(linalg.Structured)
def loop_sizes(op: linalg.Structured, b: Builder) -> list[list[Mixed]]:
    """A size that is the trip count of a loop comes from an input, where one has it."""
    sizes = [mixed_sizes(b, v) if isinstance(v.type, ShapedType) else [] for v in op.operands]
    count, maps = len(op.ins), op.maps
    trips: dict[int, Mixed] = {}
    for known, map in zip(sizes[:count], maps, strict=False):
        for size, result in zip(known, map.results, strict=True):
            if result.kind == DIM:
                trips.setdefault(result.value, size)

    def size_of(out: Value, map: AffineMap, dim: int) -> Mixed:
        result = map.results[dim]
        if tensor_type(out).shape[dim] == DYNAMIC and result.kind == DIM and result.value in trips:
            return trips[result.value]
        return mixed_size(b, out, dim)

    outs = zip(op.outs, maps[count:], strict=True) if op.results else ()
    return [[size_of(out, map, dim) for dim in range(len(map.results))] for out, map in outs]
