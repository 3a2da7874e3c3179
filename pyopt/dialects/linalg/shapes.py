from pyopt.dialects import linalg
from pyopt.dialects._result_shapes import gives_result_shapes
from pyopt.dialects.tensor.builders import mixed_sizes
from pyopt.ir import TensorType
from pyopt.spec.builder import Builder
from pyopt.spec.interfaces import DestinationStyle
from pyopt.spec.mixed import Mixed


@gives_result_shapes(linalg.Structured, linalg.Relayout, linalg.Softmax)
def destination_sizes(op: DestinationStyle, b: Builder) -> list[list[Mixed]]:
    outs = [use.value for use in op.destination_uses]
    return [mixed_sizes(b, value) for value in outs if isinstance(value.type, TensorType)]
