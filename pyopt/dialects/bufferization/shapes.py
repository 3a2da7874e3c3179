from pyopt.dialects import bufferization
from pyopt.dialects._result_shapes import gives_result_shapes
from pyopt.dialects._shaped import tensor_type
from pyopt.dialects.tensor.builders import mixed_sizes
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed, merge_mixed


@gives_result_shapes(bufferization.AllocTensor)
def allocated_sizes(op: bufferization.AllocTensor, b: Builder) -> list[list[Mixed]]:
    if op.copy is not None:
        return [mixed_sizes(b, op.copy)]
    return [merge_mixed(tensor_type(op.result).shape, op.dynamic_sizes)]


@gives_result_shapes(bufferization.MaterializeInDestination)
def destination_sizes(op: bufferization.MaterializeInDestination, b: Builder) -> list[list[Mixed]]:
    return [mixed_sizes(b, op.dest)] if op.results else []
