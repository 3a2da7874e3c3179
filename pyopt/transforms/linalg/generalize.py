"""Turns named ops, and elementwise ops on tensors, into linalg.generic."""

from pyopt.dialects import linalg
from pyopt.dialects._shaped import tensor_type
from pyopt.dialects.linalg import builders
from pyopt.dialects.linalg.attributes import PARALLEL
from pyopt.dialects.linalg.payload import scalar_type
from pyopt.dialects.tensor import builders as tensor_builders
from pyopt.ir import AffineMap, Operation, TensorType, Type, Value
from pyopt.ir.traits import ELEMENTWISE
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.builder import Builder


def generalize(op: linalg.Structured, rw: Rewriter) -> bool:
    """linalg.matmul ins(...) outs(...)  =>  linalg.generic {its maps} ins(...) outs(...) {its body}"""
    if isinstance(op, linalg.Generic):
        return False
    generic = builders.generic(rw, op.ins, op.outs, op.maps, op.iterators)
    rw.inline_region(op.regions[0], generic.body)
    rw.replace(op, generic)
    return True


def is_elementwise_on_tensors(op: Operation) -> bool:
    """On at least one, and on none that is unranked."""
    if not (op.has(ELEMENTWISE) and op.results):
        return False
    tensors = [type for type in op.operand_types if isinstance(type, TensorType)]
    types = tensors + op.result_types
    return bool(tensors) and all(isinstance(type, TensorType) and type.ranked for type in types)


def _destination(b: Builder, type: Type, tensors: list[Value]) -> Value:
    """An operand of that type, so that the result may reuse its buffer; else a new tensor."""
    assert isinstance(type, TensorType)
    for value in tensors:
        if value.type is type:
            return value
    sizes = tensor_builders.mixed_sizes(b, tensors[0])
    empty = tensor_builders.empty(b, sizes, type.element, type.encoding)
    return tensor_builders.cast_if_needed(b, empty, type)


def generalize_elementwise(op: Operation, rw: Rewriter) -> bool:
    """arith.addf %a, %b : tensor<4xf32>  =>  linalg.generic ins(%a, %b) outs(%a) { arith.addf }"""
    tensors = [value for value in op.operands if isinstance(value.type, TensorType)]
    rank = tensor_type(tensors[0]).rank
    outs = [_destination(rw, type, tensors) for type in op.result_types]
    whole, scalar = AffineMap.identity(rank), AffineMap.get(rank, 0, [])
    maps = [whole if isinstance(v.type, TensorType) else scalar for v in op.operands + outs]

    def body(b: Builder, args: list[Value]) -> list[Value]:
        types = [scalar_type(type) for type in op.result_types]
        return b.generic(op.info, args[: len(op.operands)], types, op.attrs).results

    rw.replace(op, builders.generic(rw, op.operands, outs, maps, [PARALLEL] * rank, body))
    return True
