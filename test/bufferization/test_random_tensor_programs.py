"""Random tensor programs print what NumPy computes, and free each buffer exactly once."""

import pytest
from support.allocator import run_counted
from support.execution import run_main
from support.mixed_programs import MixedScope
from support.tensor_programs import Program

OPTIONS = [
    "",
    "analysis-heuristic=top-down",
    "analysis-heuristic=bottom-up-from-terminators",
    "analysis-heuristic=fuzzer analysis-fuzzer-seed=7",
    "function-boundary-type-conversion=identity-layout-map",
    "function-boundary-type-conversion=fully-dynamic-layout-map",
    "copy-before-write",
    "no-analysis-func-filter=callee0",
]


def bufferize(options):
    return f"one-shot-bufferize{{bufferize-function-boundaries allow-return-allocs-from-loops {options}}}"


@pytest.mark.parametrize("seed", range(16))
def test_every_option_keeps_the_output(seed):
    program = Program(seed, 10)
    first = "eliminate-empty-tensors," if seed % 3 == 0 else ""
    passes = f"{first}{bufferize(OPTIONS[seed % len(OPTIONS)])},drop-equivalent-buffer-results"
    assert run_main(program.text, passes) == program.expected


@pytest.mark.parametrize("seed", range(100, 103))
def test_the_deallocation_pipeline_frees_everything(seed):
    program = Program(seed, 6)
    passes = bufferize("") + ",buffer-deallocation-pipeline"
    assert run_counted(program.text, passes) == (program.expected, 0)


@pytest.mark.parametrize("seed", range(200, 203))
def test_lowering_alone_frees_everything(seed):
    program = Program(seed, 6)
    assert run_counted(program.text) == (program.expected, 0)


@pytest.mark.parametrize("seed", range(300, 306))
def test_lowering_frees_everything_beside_branches_and_memrefs(seed):
    program = Program(seed, 6, MixedScope)
    assert run_counted(program.text) == (program.expected, 0)
