"""Times PolyBench's kernels under `pyopt-run -O3` and `mlir-runner -O3`, and compares their results.

    python benchmark/polybench.py [--only TEXT] [--rounds N] [--shared FOLDER]

kernel_timing.py has the method. Each repetition starts from the same values, and its checksum takes in
every bit of every buffer.
"""

import argparse
import shlex
import statistics
from pathlib import Path

from kernel_timing import CLOCK, HEADINGS, compare, timed
from workloads import LOWER

import pyopt
from pyopt.dialects import func
from pyopt.ir import FloatType, MemRefType

THEIR_FLAGS = [*shlex.split(LOWER), "--convert-vector-to-llvm", "--convert-arith-to-llvm"]
REPETITIONS = 4
SIZES = {"doitgen": 100, "heat3d": 80, "jacobi1d": 12000, "durbin": 8000, "deriche": 1500}
SIZES |= {"adi": 140, "seidel2d": 170, "2mm": 330, "3mm": 300}
SIZES |= dict.fromkeys(["atax", "bicg", "gemver", "gesummv", "mvt", "trisolv"], 2500)
DEFAULT_SIZE = 400


def fill(name, type):
    """Small positive values, with a heavy diagonal so that the solvers stay finite."""
    indices = [f"%i{dim}" for dim in range(type.rank)]
    convert = "arith.sitofp" if isinstance(type.element, FloatType) else "arith.trunci"
    return f"""
      affine.parallel ({", ".join(indices)}) = ({", ".join(["0"] * type.rank)})
          to ({", ".join(["symbol(%n)"] * type.rank)}) {{
        %mixed = affine.apply affine_map<(a, b) -> ((a * 3 + b * 5) mod 7 + 1)>(%i0, {indices[-1]})
        %diagonal = arith.cmpi eq, %i0, {indices[-1]} : index
        %chosen = arith.select %diagonal, {"%heavy" if type.rank == 2 else "%mixed"}, %mixed : index
        %wide = arith.index_cast %chosen : index to i64
        %value = {convert} %wide : i64 to {type.element}
        affine.store %value, {name}[{", ".join(indices)}] : {type}
      }}"""


def add_to_checksum(name, type):
    indices = ", ".join(f"%i{dim}" for dim in range(type.rank))
    loops = "".join(f"affine.for %i{dim} = 0 to %n {{" for dim in range(type.rank))
    integer = f"i{type.element.width}"
    widen = "arith.bitcast" if integer == "i64" else "arith.extui"
    return f"""{loops}
        %value = affine.load {name}[{indices}] : {type}
        %bits = arith.bitcast %value : {type.element} to {integer}
        %wide = {widen} %bits : {integer} to i64
        %old = affine.load %checksum[] : memref<i64>
        %new = arith.addi %old, %wide : i64
        affine.store %new, %checksum[] : memref<i64>
      {"}" * type.rank}"""


def program(path):
    """The file, with a `main`. The size is read from memory, so that neither side knows it."""
    module = pyopt.read(path)
    kernel = next(op for op in module.find_all(func.Func) if op.sym_name.endswith("kernel"))
    setup, arguments, buffers = [], [], []
    for number, type in enumerate(kernel.input_types):
        name = f"%a{number}"
        if isinstance(type, MemRefType):
            setup.append(f"{name} = memref.alloc({', '.join(['%n'] * type.rank)}) : {type}")
            buffers.append((name, type))
        elif isinstance(type, FloatType):
            setup.append(f"{name} = arith.constant 1.5 : {type}")
        arguments.append(name if isinstance(type, (MemRefType, FloatType)) else "%size")
    call = f"func.call @{kernel.sym_name}({', '.join(arguments)}) : {kernel.function_type}"
    lines = "\n".join
    return f"""{path.read_text()} {CLOCK}
    memref.global @size : memref<i32> = dense<{SIZES.get(path.stem, DEFAULT_SIZE)}>
    memref.global @repetitions : memref<index> = dense<{REPETITIONS}>
    func.func @main() {{
      %global = memref.get_global @size : memref<i32>
      %size = memref.load %global[] : memref<i32>
      %n = arith.index_cast %size : i32 to index
      %other_global = memref.get_global @repetitions : memref<index>
      %repetitions = memref.load %other_global[] : memref<index>
      %heavy = arith.constant 100000 : index
      %zero = arith.constant 0 : i64
      %checksum = memref.alloca() : memref<i64>
      {lines(setup)}
      affine.for %repetition = 0 to %repetitions {{
        {lines(fill(*buffer) for buffer in buffers)}
        {timed(call)}
        affine.store %zero, %checksum[] : memref<i64>
        {lines(add_to_checksum(*buffer) for buffer in buffers)}
        %total = affine.load %checksum[] : memref<i64>
        vector.print %total : i64
      }}
      return
    }}"""


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--only", default="", help="run the kernels whose names contain this")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--shared", type=Path, default=Path(__file__).parents[2] / "shared")
    options = parser.parse_args()
    print(f"| kernel | {HEADINGS} |")
    print("| --- | ---: | ---: | ---: | ---: | --- |")
    ratios = []
    for path in sorted(options.shared.glob("programs/polybench/*.mlir")):
        if options.only not in path.stem:
            continue
        found = compare(program(path), THEIR_FLAGS, options.rounds)
        ratios.append(found.ratio)
        print(f"| {path.stem} | {found.cells()} |", flush=True)
    print(f"| geometric mean | | | {statistics.geometric_mean(ratios):.2f} | | |")


if __name__ == "__main__":
    main()
