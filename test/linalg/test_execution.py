"""Structured ops compute what NumPy does, after each lowering and after fusion."""

import random

import numpy as np
import pytest
from support.execution import run_main

from pyopt.dialects import linalg
from pyopt.dialects.linalg.named import equation_maps
from pyopt.ir import Source, TensorType
from pyopt.parser.file import parse_source
from pyopt.passes.manager import run_passes
from pyopt.spec.registry import OPS
from pyopt.transforms.linalg.operands import bounded_loops

LOWERINGS = [f"convert-linalg-to-{kind}" for kind in ("loops", "affine-loops", "parallel-loops")]


def shaped(kind, shape):
    return f"{kind}<{''.join(f'{size}x' for size in shape)}i32>"


def numbers(seed, *shape):
    return np.random.default_rng(seed).integers(-9, 9, shape)


def buffer_program(op, attrs, ins, out, suffix=""):
    arrays = [*ins, out]
    types = [shaped("memref", array.shape) for array in arrays]
    lines = [
        f'memref.global "private" @g{n} : {type} = dense<{array.tolist()}>'
        for n, (array, type) in enumerate(zip(arrays, types, strict=True))
    ]
    lines += ["func.func @main() {"]
    lines += [f"%{n} = memref.get_global @g{n} : {type}" for n, type in enumerate(types)]
    names = ", ".join(f"%{n}" for n in range(len(ins)))
    result = f"outs(%{len(ins)} : {types[-1]})"
    lines += [f"{op} {attrs} ins({names} : {', '.join(types[:-1])}) {result} {suffix}"]
    for position, point in enumerate(np.ndindex(out.shape)):
        lines += [f"%e{position} = affine.load %{len(ins)}{list(point)} : {types[-1]}"]
        lines += [f"vector.print %e{position} : i32"]
    return "\n".join([*lines, "return", "}"])


def printed(text, passes=""):
    return [int(word) for word in run_main(text, passes).split()]


A, B, C = numbers(0, 2, 3), numbers(1, 3, 2), numbers(2, 2, 2)
IMAGE, FILTER, FEATURES = numbers(3, 1, 7, 2), numbers(4, 2, 2, 3), numbers(5, 1, 2, 3)
WINDOWS = np.stack([IMAGE[:, start : start + 4 : 3] for start in (0, 2)], axis=1)
STEPS = "{strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}"
CASES = {
    "matmul": (("", [A, B], C), C + A @ B),
    "sub": (("", [A, B.T], A), A - B.T),
    "transpose": (("", [A], B, "permutation = [1, 0]"), A.T),
    "reduce": (("{ arith.addi }", [A], C[0], "dimensions = [1]"), C[0] + A.sum(1)),
    "conv_1d_nwc_wcf": (
        (STEPS, [IMAGE, FILTER], FEATURES),
        FEATURES + np.einsum("nwxc,xcf->nwf", WINDOWS, FILTER),
    ),
    "pooling_nwc_max": ((STEPS, [IMAGE, C[0]], C[None]), np.maximum(C, WINDOWS.max(2))),
}


@pytest.mark.parametrize("passes", [*LOWERINGS, "linalg-generalize-named-ops," + LOWERINGS[0]])
@pytest.mark.parametrize("name", CASES)
def test_lowering_computes_the_op(name, passes):
    arguments, expected = CASES[name]
    program = buffer_program("linalg." + name, *arguments)
    assert printed(program, passes) == expected.ravel().tolist()


def test_every_equation_bounds_its_loops_and_fits_its_body():
    classes = [info.cls for info in list(OPS.values()) if hasattr(info.cls, "equation")]
    assert len(classes) > 50
    for cls in classes:
        maps = equation_maps(cls.equation, cls.loops).items
        assert len(maps) == cls.operand_count({}), cls
        assert bounded_loops(maps) == set(range(maps[0].dim_count)), cls


def evaluate(op, values):
    """A reference for the few ops on tensors that these tests use."""
    operands = [values[value] for value in op.operands]
    match op.name:
        case "arith.constant":
            attr = op.attrs["value"]
            if isinstance(op.results[0].type, TensorType):
                return [np.reshape(attr.integers(), attr.type.shape)]
            return [attr.value]
        case "tensor.empty":
            return [np.full(op.results[0].type.shape, 12345)]
        case "tensor.collapse_shape" | "tensor.expand_shape":
            return [operands[0].reshape(op.results[0].type.shape)]
        case "arith.addi":
            return [operands[0] + operands[1]]
        case "arith.subi":
            return [operands[0] - operands[1]]
        case "arith.index_cast":
            return operands
        case "affine.apply":
            return op.attrs["map"].evaluate(operands)
        case "linalg.index":
            return [values["point"][op.dim]]
    inputs = len(op.ins)
    operands[inputs:] = [array.copy() for array in operands[inputs:]]
    for point in np.ndindex(*op.static_loop_ranges()):
        values["point"] = point
        indices = [tuple(map.evaluate(point)) for map in op.maps]
        elements = [array[index] for array, index in zip(operands, indices, strict=True)]
        for n, element in enumerate(interpret(op.payload, elements, values), inputs):
            operands[n][indices[n]] = element
    return operands[inputs:]


def interpret(block, arguments, values):
    values.update(zip(block.args, arguments, strict=True))
    for op in block.body_ops:
        values.update(zip(op.results, evaluate(op, values), strict=True))
    return [values[value] for value in block.terminator.operands]


def random_generic(pick, name, source, shape):
    """A generic on `source` that may transpose, broadcast, reduce, or write only a diagonal."""
    loops = [f"d{n}" for n in range(len(shape))]
    sizes = dict(zip(loops, shape, strict=True), new=2)
    written = pick.sample(loops, len(loops))
    match pick.choice(["permute", "permute", "broadcast", "reduce", "diagonal"]):
        case "broadcast" if len(shape) < 3:
            written.insert(pick.randint(0, len(loops)), "new")
        case "reduce" if len(shape) > 1:
            written.pop()
        case "diagonal" if len(shape) < 3:
            written.append(written[0])
    space = loops + ["new"] * ("new" in written)
    maps = [f"affine_map<({', '.join(space)}) -> ({', '.join(r)})>" for r in (loops, written)]
    kinds = ['"parallel"' if loop in written else '"reduction"' for loop in space]
    result = [sizes[loop] for loop in written]
    type = shaped("tensor", result)
    text = f"""
    {name}o = arith.constant dense<{numbers(pick.randrange(99), *result).tolist()}> : {type}
    {name} = linalg.generic {{indexing_maps = [{", ".join(maps)}], iterator_types = [{", ".join(kinds)}]}}
        ins({source} : {shaped("tensor", shape)}) outs({name}o : {type}) {{
    ^b(%in: i32, %out: i32):
      %i = linalg.index {pick.randrange(len(space))} : index
      %at = arith.index_cast %i : index to i32
      %sum = arith.addi %in, {pick.choice(["%in", "%at", "%out"])} : i32
      linalg.yield {pick.choice(["%sum", "%sum", "%in"])} : i32
    }} -> {type}"""
    return text, result


def random_chain(seed):
    pick = random.Random(seed)
    shape, body = [2, 3], ""
    for step in range(4):
        source, name = f"%t{step}", f"%t{step + 1}"
        if len(shape) > 1 and pick.random() < 0.3:
            flat = [shape[0] * shape[1], *shape[2:]]
            groups = [[0, 1], *[[dim] for dim in range(2, len(shape))]]
            types = f"{shaped('tensor', shape)} into {shaped('tensor', flat)}"
            text, shape = f"\n{name} = tensor.collapse_shape {source} {groups} : {types}", flat
        else:
            text, shape = random_generic(pick, name, source, shape)
        body += text
    type = shaped("tensor", shape)
    return f"func.func @f(%t0: tensor<2x3xi32>) -> {type} {{{body}\nreturn %t4 : {type}\n}}"


@pytest.mark.parametrize("passes", ["linalg-fuse-elementwise-ops", "canonicalize"])
def test_random_chains_keep_their_values(passes):
    removed = 0
    for seed in range(120):
        module = parse_source(Source("<test>", random_chain(seed)))
        body = module.regions[0].entry.first_op.regions[0].entry
        (before,) = interpret(body, [A], {})
        removed += len(module.find_all(linalg.Generic))
        run_passes(module, passes)
        removed -= len(module.find_all(linalg.Generic))
        assert interpret(body, [A], {})[0].tolist() == before.tolist(), seed
    assert removed


def test_cse_keeps_the_indices_of_nested_ops_apart():
    header = '{indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}'
    text = f"""func.func @main() {{
      %outer = memref.alloca() : memref<2xindex>
      %inner = memref.alloca() : memref<3xindex>
      linalg.generic {header} outs(%outer : memref<2xindex>) {{
      ^bb0(%x: index):
        %i = linalg.index 0 : index
        linalg.generic {header} outs(%inner : memref<3xindex>) {{
        ^bb0(%y: index):
          %j = linalg.index 0 : index
          vector.print %j : index
          linalg.yield %j : index
        }}
        linalg.yield %i : index
      }}
      return
    }}"""
    assert run_main(text, "cse").split() == ["0", "1", "2"] * 2
