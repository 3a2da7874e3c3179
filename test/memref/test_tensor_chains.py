"""Canonicalizing a random chain of tensor ops keeps what it computes."""

import numpy as np
import pytest
from support.shaped_programs import Chain

from pyopt.dialects import func, tensor
from pyopt.dialects._result_shapes import result_shapes
from pyopt.dialects._slice_lists import without_dims
from pyopt.ir import DYNAMIC, DenseAttr, Source, TensorType
from pyopt.parser.file import parse_source
from pyopt.passes.manager import run_passes
from pyopt.spec.builder import Builder
from pyopt.spec.verifier import verify


def evaluate(op, values):
    """The result of one op, in NumPy."""

    def numbers(items):
        return [item if isinstance(item, int) else values[item] for item in items]

    def where():
        triples = zip(*map(numbers, op.mixed_lists), strict=True)
        return (*[slice(start, start + n * step, step) for start, n, step in triples], ...)

    first, *rest = numbers(op.operands) or [None]
    match op.name.partition(".")[2]:
        case "constant" if isinstance(op.value, DenseAttr):
            return np.reshape(op.value.integers(), op.result.type.shape)
        case "constant":
            return op.value.value
        case "muli":
            return first * rest[0]
        case "apply":
            return op.map.evaluate(numbers(op.operands))[0]
        case "cast":
            return first
        case "dim":
            return first.shape[rest[0]]
        case "extract":
            return int(first[tuple(rest)])
        case "splat":
            return np.full(numbers(op.mixed_sizes), first)
        case "concat":
            return np.concatenate([first, *rest], op.dim)
        case "expand_shape":
            return first.reshape(numbers(op.mixed_output_shape))
        case "collapse_shape":
            sizes = [np.prod([first.shape[dim] for dim in group]) for group in op.reassociation]
            return first.reshape(sizes)
        case "pad":
            widths = list(zip(numbers(op.mixed_low), numbers(op.mixed_high), strict=True))
            return np.pad(first, widths, constant_values=values[op.constant_padding])
        case "extract_slice":
            return first[where()].reshape(without_dims(numbers(op.mixed_sizes), op.dropped_dims))
        case "insert_slice":
            result = rest[0].copy()
            result[where()] = first.reshape(numbers(op.mixed_sizes))
            return result
    raise NotImplementedError(op.name)


def run(module, chain):
    """Every value of the function, each checked against its type; and its results."""
    block = module.find_all(func.Func)[0].regions[0].entry
    values = dict(zip(block.args, [chain.input, *chain.numbers], strict=True))
    for op in block.body_ops:
        (result,) = op.results
        values[result] = evaluate(op, values)
        if isinstance(result.type, TensorType):
            pairs = zip(result.type.shape, values[result].shape, strict=True)
            assert all(stated in (size, DYNAMIC) for stated, size in pairs), op
    return values, [np.asarray(values[value]).tolist() for value in block.terminator.operands]


@pytest.mark.parametrize("first_seed", range(0, 300, 50))
def test_canonicalize_keeps_results(first_seed):
    for seed in range(first_seed, first_seed + 50):
        chain = Chain(seed, "tensor")
        module = parse_source(Source("chain", chain.text))
        verify(module)
        assert run(module, chain)[1] == chain.expected, seed
        run_passes(module, "canonicalize{test-convergence}")
        assert run(module, chain)[1] == chain.expected, seed


def test_ops_know_their_result_shapes():
    answered = set()
    for seed in range(60):
        chain = Chain(seed, "tensor")
        module = parse_source(Source("chain", chain.text))
        asked = [op for op in module.walk() if op.info.dialect == "tensor"]
        shapes = {op: result_shapes(Builder(op), op) for op in asked}
        verify(module)
        values, _ = run(module, chain)
        for op, found in shapes.items():
            if found is not None:
                answered.add(type(op))
                sizes = [size if isinstance(size, int) else values[size] for size in found[0]]
                assert tuple(sizes) == values[op.results[0]].shape, (seed, op)
    assert answered >= {tensor.Pad, tensor.Concat, tensor.CollapseShape, tensor.ExtractSlice}
