"""Random affine programs compute the same after random affine passes.

For a long run: PYOPT_RANDOM_PROGRAMS=20000 PYOPT_FIRST_SEED=1000 pytest -n auto test/affine/test_random_programs.py
"""

import math
import os
import random

import numpy as np
import pytest
from support.affine_interpreter import interpret
from support.affine_programs import (
    BUFFERS,
    HELPERS,
    SYMBOLS,
    memref_type,
    random_kernel,
    random_pass,
)
from support.execution import run_main

from pyopt.ir import Source
from pyopt.parser.file import parse_source
from pyopt.passes.manager import run_passes
from pyopt.printer.file import print_op
from pyopt.spec.verifier import verify

COUNT = int(os.environ.get("PYOPT_RANDOM_PROGRAMS", "300"))
FIRST = int(os.environ.get("PYOPT_FIRST_SEED", "0"))
BATCH = 50


def parsed(text):
    module = parse_source(Source("<random>", text))
    verify(module)
    return module


def outcome(module, symbols, name="kernel"):
    buffers = [
        np.arange(100 * k, 100 * k + math.prod(shape)).astype(object).reshape(shape)
        for k, shape in enumerate(BUFFERS.values())
    ]
    return interpret(module, name, [*buffers, *symbols])


def passes_for(seed, kernel):
    choose = random.Random(-seed)
    passes = [random_pass(choose) for _ in range(choose.choice([1, 2, 2, 3]))]
    if "dma_start" in kernel and choose.random() < 0.7:
        passes.insert(choose.randrange(2), "affine-pipeline-data-transfer")
    return passes


def check(seed):
    """Returns whether the passes changed the program."""
    kernel = random_kernel(seed)
    module = parsed(kernel + HELPERS)
    original = print_op(module)
    choose = random.Random(seed)
    settings = [[choose.randint(*ends) for ends in SYMBOLS.values()] for _ in range(2)]
    is_symbolic = kernel.count("%n") + kernel.count("%m") > 2
    expected = [(symbols, outcome(module, symbols)) for symbols in settings[: 1 + is_symbolic]]
    for each in passes_for(seed, kernel):
        before = print_op(module)
        try:
            run_passes(module, each)
            for symbols, wanted in expected if print_op(module) != before else ():
                assert outcome(module, symbols) == wanted, f"other values for {symbols}"
        except Exception as error:
            raise AssertionError(f"seed {seed}: {each} breaks\n{before}") from error
    return print_op(module) != original


@pytest.mark.parametrize("first", range(FIRST, FIRST + COUNT, BATCH))
def test_passes_keep_what_programs_compute(first):
    changed = [check(seed) for seed in range(first, first + BATCH)]
    assert sum(changed) > BATCH // 4


def main_calling(names, symbols):
    """Fills the buffers as `outcome` does, calls each kernel, and prints them after each."""
    types = [memref_type(shape) for shape in BUFFERS.values()]
    flat = [f"memref<{math.prod(shape)}xi32>" for shape in BUFFERS.values()]
    lines = [
        f"{name} = arith.constant {n} : index" for name, n in zip(SYMBOLS, symbols, strict=True)
    ]
    fill, show = [], []
    for k, (name, shape) in enumerate(BUFFERS.items()):
        size = math.prod(shape)
        view = f"to offset: [0], sizes: [{size}], strides: [1] : {types[k]} to {flat[k]}"
        lines += [f"{name} = memref.alloc() : {types[k]}"]
        lines += [f"{name}_flat = memref.reinterpret_cast {name} {view}"]
        fill += [
            f"affine.for %i = 0 to {size} {{",
            f"%x = affine.apply affine_map<(d0) -> (d0 + {100 * k})>(%i)",
            "%y = arith.index_cast %x : index to i32",
            f"affine.store %y, {name}_flat[%i] : {flat[k]} }}",
        ]
        show += [f"affine.for %i = 0 to {size} {{ %x = affine.load {name}_flat[%i] : {flat[k]}"]
        show += ["vector.print %x : i32 }"]
    signature = f"({', '.join([*BUFFERS, *SYMBOLS])}) : ({', '.join(types)}, index, index) -> ()"
    for name in names:
        lines += [*fill, f"call @{name}{signature}", *show]
    return "\n".join(["func.func @main() {", *lines, "return", "}"])


def test_machine_code_agrees_with_the_interpreter():
    """One compile for the whole batch, after the passes. DMA ops have no lowering."""
    functions, expected = {}, []
    for seed in range(FIRST, FIRST + 30):
        name = f"kernel{seed}"
        kernel = random_kernel(seed, name)
        module = parsed(kernel + HELPERS)
        printed, buffers = outcome(module, [5, -1], name)
        run_passes(module, ",".join(passes_for(seed, kernel)))
        text = print_op(module.regions[0].entry.first_op)
        if "dma_start" not in text:
            functions[name] = text
            expected += printed + [n for buffer in buffers for n in np.ravel(buffer)]
    program = "\n".join([*functions.values(), HELPERS, main_calling(functions, [5, -1])])
    assert [int(word) for word in run_main(program).split()] == expected
