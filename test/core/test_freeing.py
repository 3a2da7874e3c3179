"""With the cycle collector off, as the commands have it, erased ops are still freed."""

import gc

import pytest

import pyopt
from pyopt.api.module import room_to_work
from pyopt.dialects import arith

FUNCTION = """func.func @f{}(%a: i8) -> i8 {{
  %zero = arith.constant 0 : i8
  %b = arith.addi %a, %zero : i8
  return %b : i8
}}
"""


def additions():
    return sum(isinstance(item, arith.AddI) for item in gc.get_objects())


@pytest.mark.parametrize("passes", ["canonicalize", "convert-arith-to-llvm", "convert-to-llvm"])
def test_a_pass_frees_what_it_erases(passes):
    gc.collect()
    with room_to_work():
        before = additions()
        module = pyopt.parse("".join(map(FUNCTION.format, range(50))))
        assert additions() == before + 50
        module.run(passes)
        assert additions() <= before + 2  # a cache may hold the last that it saw
