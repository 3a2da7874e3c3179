import pytest
from support import fuzzing
from support.fuzzing import LIT, Fuzzer, lit_seeds

from pyopt.dialects import arith
from pyopt.passes.registry import find_pass

AREAS = ["parser scalar cf func", "affine scf general", "memref tensor linalg", "vector llvm"]
ADD = "func.func @f(%x: i8) { %y = arith.addi %x, %x : i8 return }"


@pytest.mark.parametrize("areas", AREAS)
def test_no_mutant_gives_a_traceback_or_a_hang(areas):
    files = [file for area in areas.split() for file in sorted((LIT / area).glob("*.mlir"))]
    fuzzer = Fuzzer(lit_seeds(files), seed=1)
    fuzzer.run(600)
    assert fuzzer.valid > 30
    assert not any(fault.is_crash for fault in fuzzer.faults.values()), fuzzer.report()


def _spin(module):
    while True:
        pass


def _break_types(module):
    module.find_all(arith.AddI)[0].results[0].type = fuzzing.parse(ADD)["f"].function_type


@pytest.mark.parametrize(
    ("broken", "kind"),
    [(_spin, "Hang"), (lambda module: [][0], "IndexError"), (_break_types, "invalid IR")],
)
def test_the_fuzzer_notices_a_broken_pass(monkeypatch, broken, kind):
    monkeypatch.setattr(find_pass("cse"), "function", broken)
    fuzzer = Fuzzer([], seed=1, patience=0.5)
    fuzzer.run_passes(fuzzing.parse(ADD), ADD, "cse")
    assert [kind in found for found in fuzzer.faults] == [True]
