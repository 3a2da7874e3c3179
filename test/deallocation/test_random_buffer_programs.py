"""Random programs print the same after each pass, and free each buffer once, after its last use."""

import pytest
from support.allocator import assert_frees_everything, run_counted
from support.buffer_programs import KINDS, random_program
from support.execution import run_main

WITH_WRITES = KINDS + " write write"
PIPELINE = "buffer-deallocation-pipeline"


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "passes",
    [
        PIPELINE,
        PIPELINE + "{private-function-dynamic-ownership}",
        "ownership-based-buffer-deallocation",
        f"buffer-hoisting,buffer-loop-hoisting,promote-buffers-to-stack,{PIPELINE}",
        f"{PIPELINE},optimize-allocation-liveness,buffer-loop-hoisting",
        f"buffer-results-to-out-params{{hoist-static-allocs}},{PIPELINE}",
    ],
)
def test_nothing_leaks(passes, seed):
    assert_frees_everything(random_program(len(passes) + seed, WITH_WRITES), passes)


@pytest.mark.parametrize("seed", range(4))
def test_freeing_by_copies_keeps_the_output(seed):
    program = random_program(seed, WITH_WRITES)
    assert run_counted(program, "buffer-deallocation")[0] == run_main(program)
