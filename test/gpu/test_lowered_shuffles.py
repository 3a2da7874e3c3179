"""Executes a lowered gpu.shuffle on the CPU, with each device's instruction written out in llvm ops.

Lane k holds the value k, so a shuffle gives the number of the lane that it reads.
"""

import re

import pytest

import pyopt

HOST = "(%arg0: i32, %arg1: i32, %arg2: i32)"
# As PTX defines shfl.sync, with no segments.
READS = {"up": ("sub", "sge"), "down": ("add", "sle"), "bfly": ("xor", "sle"), "idx": ("", "sle")}


def expand_shfl(match):
    result, mode, value, offset, clamp, type = match.groups()
    step, test = READS[mode]
    return f"""%from = {f"llvm.{step} {value}," if step else f"llvm.and {offset},"} {offset} : i32
        %ok = llvm.icmp "{test}" %from, {clamp} : i32
        %read = llvm.select %ok, %from, {value} : i1, i32
        %empty = llvm.mlir.poison : {type}
        %half = llvm.insertvalue %read, %empty[0] : {type}
        {result} = llvm.insertvalue %ok, %half[1] : {type}"""


def on_the_cpu(dialect, mode, width):
    """A function of the lane, the offset and the width, which is the last if it is not constant."""
    text = f"""gpu.module @m {{ gpu.func @f{HOST} -> i32 {{
        %fixed = arith.constant {width or 0} : i32
        %invalid = arith.constant -1 : i32
        %value, %valid = gpu.shuffle {mode} %arg0, %arg1, {"%fixed" if width else "%arg2"} : i32
        %result = arith.select %valid, %value, %invalid : i32
        gpu.return %result : i32
    }} }}"""
    lowered = str(pyopt.parse(text).run(f"convert-gpu-to-{dialect}"))
    lowered = "\n".join(lowered.strip().splitlines()[2:-2])
    shfl = r"(%\d+) = nvvm.shfl.sync +(\w+) %\d+, (%\w+), (%\w+), (%\w+) .* -> (.*)"
    lowered = re.sub(shfl, expand_shfl, lowered)
    lowered = re.sub(r"rocdl.mbcnt.*", "llvm.and %arg0, %arg0 : i32", lowered)
    by_address = r"%two = llvm.mlir.constant(2 : i32) : i32\n\1 = llvm.ashr \2, %two : i32"
    return pyopt.compile(re.sub(r"(%\d+) = rocdl.ds_bpermute (%\d+).*", by_address, lowered)).f


@pytest.mark.parametrize("dialect", ["nvvm", "rocdl"])
@pytest.mark.parametrize("mode", ["xor", "up", "down", "idx"])
@pytest.mark.parametrize("fixed", [None, 16, 23, 32])
def test_a_lane_reads_the_one_that_the_op_names(dialect, mode, fixed):
    shuffle = on_the_cpu(dialect, mode, fixed)
    for width in [fixed] if fixed else [1, 3, 8, 23, 32]:
        for lane in range(width):
            for offset in range(width):
                named = {"xor": lane ^ offset, "up": lane - offset, "down": lane + offset}
                source = named.get(mode, offset)
                assert shuffle(lane, offset, width) == (source if 0 <= source < width else -1)
