"""Random vector programs print what NumPy computes, whichever way they are lowered."""

import re

import pytest
from support.execution import run_main
from support.vector_programs import ARITHMETIC, REARRANGEMENTS, TRANSFERS, random_module

SEEDS = 20
TO_SCF, TO_LLVM = "convert-vector-to-scf", "convert-vector-to-llvm"


@pytest.mark.parametrize(
    ("steps", "length", "passes"),
    [
        (REARRANGEMENTS, 6, ""),
        (REARRANGEMENTS, 6, "canonicalize"),
        (ARITHMETIC, 1, ""),
        (ARITHMETIC, 2, "canonicalize"),
        (TRANSFERS, 1, ""),
        (TRANSFERS, 1, "canonicalize"),
        (TRANSFERS, 1, TO_SCF + "{full-unroll}"),
        (TRANSFERS, 1, TO_SCF + "{target-rank=0}"),
        (TRANSFERS, 1, TO_SCF + "{full-unroll target-rank=0}"),
        (["contract"], 1, TO_LLVM + "{vector-contract-lowering=outerproduct}"),
        (["contract"], 1, TO_LLVM + "{vector-contract-lowering=parallelarith}"),
        (["contract"], 1, TO_LLVM + "{vector-contract-lowering=llvmintr}"),
        (["transpose"], 1, TO_LLVM + "{vector-transpose-lowering=shuffle1d}"),
        (["transpose"], 1, TO_LLVM + "{vector-transpose-lowering=llvmintr}"),
        (["multi_reduction"], 1, "lower-vector-multi-reduction{lowering-strategy=inner-reduction}"),
        (["select"], 1, TO_LLVM + "{force-32bit-vector-indices}"),
    ],
)
def test_prints_what_numpy_computes(steps, length, passes):
    text, expected = random_module(range(SEEDS), steps, length)
    assert [int(number) for number in re.findall(r"-?\d+", run_main(text, passes))] == expected
