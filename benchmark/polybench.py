"""Times PolyBench's kernels under `pyopt-run -O3` and `mlir-runner -O3`, and compares their results.

    python benchmark/polybench.py [--only TEXT] [--runs N] [--shared FOLDER]

Each tool lowers the program itself. The time is the kernel's processor time, at best of the runs.
"""

import argparse
import math
import shlex
import subprocess
import sysconfig
from pathlib import Path

from workloads import LOWER

import pyopt
from pyopt.dialects import func
from pyopt.ir import FloatType, MemRefType

RUNNER = str(Path(sysconfig.get_path("scripts"), "pyopt-run"))
RUNTIME = "/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so.22.1"
LOWER_PRINTS = ["--convert-vector-to-llvm", "--convert-arith-to-llvm"]
SIZES = {"doitgen": 120, "heat3d": 90, "jacobi1d": 20000, "durbin": 10000}
SIZES |= dict.fromkeys(["atax", "bicg", "deriche", "gemver", "gesummv", "mvt", "trisolv"], 3000)
DEFAULT_SIZE = 400


def filled_buffer(name, type):
    """Small positive values, with a heavy diagonal so that the solvers stay finite."""
    indices = [f"%i{dim}" for dim in range(type.rank)]
    convert = "arith.sitofp" if isinstance(type.element, FloatType) else "arith.trunci"
    return f"""
      {name} = memref.alloc({", ".join(["%n"] * type.rank)}) : {type}
      affine.parallel ({", ".join(indices)}) = ({", ".join(["0"] * type.rank)})
          to ({", ".join(["symbol(%n)"] * type.rank)}) {{
        %mixed = affine.apply affine_map<(a, b) -> ((a * 3 + b * 5) mod 7 + 1)>(%i0, {indices[-1]})
        %diagonal = arith.cmpi eq, %i0, {indices[-1]} : index
        %chosen = arith.select %diagonal, {"%heavy" if type.rank == 2 else "%mixed"}, %mixed : index
        %wide = arith.index_cast %chosen : index to i64
        %value = {convert} %wide : i64 to {type.element}
        affine.store %value, {name}[{", ".join(indices)}] : {type}
      }}"""


def program(path):
    """The file, with a `main` that prints the kernel's microseconds and an element of each buffer."""
    module = pyopt.read(path)
    kernel = next(op for op in module.find_all(func.Func) if op.sym_name.endswith("kernel"))
    setup, arguments, prints = [], [], []
    for number, type in enumerate(kernel.input_types):
        name = f"%a{number}"
        if isinstance(type, MemRefType):
            setup.append(filled_buffer(name, type))
            place = ", ".join(["symbol(%n) - 2"] * type.rank)
            prints.append(f"%r{number} = affine.load {name}[{place}] : {type}")
            prints.append(f"vector.print %r{number} : {type.element}")
        elif isinstance(type, FloatType):
            setup.append(f"{name} = arith.constant 1.5 : {type}")
        arguments.append(name if isinstance(type, (MemRefType, FloatType)) else "%size")
    lines = "\n".join
    return f"""{path.read_text()}
    func.func private @clock() -> i64
    memref.global @size : memref<i32> = dense<{SIZES.get(path.stem, DEFAULT_SIZE)}>
    func.func @main() {{
      %global = memref.get_global @size : memref<i32>
      %size = memref.load %global[] : memref<i32>
      %n = arith.index_cast %size : i32 to index
      %heavy = arith.constant 100000 : index
      {lines(setup)}
      %start = call @clock() : () -> i64
      call @{kernel.sym_name}({", ".join(arguments)}) : {kernel.function_type}
      %end = call @clock() : () -> i64
      %elapsed = arith.subi %end, %start : i64
      vector.print %elapsed : i64
      {lines(prints)}
      return
    }}"""


def output(command, text):
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--only", default="", help="run the kernels whose names contain this")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--shared", type=Path, default=Path(__file__).parents[2] / "shared")
    options = parser.parse_args()
    theirs = ["mlir-runner-22", "-O3", "--entry-point-result=void", f"--shared-libs={RUNTIME}"]
    print("| kernel | pyopt-run, ms | mlir-runner, ms | ratio | same results |")
    print("| --- | ---: | ---: | ---: | --- |")
    ratios = []
    paths = sorted(options.shared.glob("programs/polybench/*.mlir"))
    for path in (path for path in paths if options.only in path.stem):
        text = program(path)
        lowered = output(["mlir-opt-22", *shlex.split(LOWER), *LOWER_PRINTS], text)
        jobs = [([RUNNER, "-O3"], text), (theirs, lowered)]
        runs = [[output(*job).split() for job in jobs] for _ in range(options.runs)]
        ours, other = [min(int(run[tool][0]) for run in runs) / 1000 for tool in (0, 1)]
        same = "yes" if runs[0][0][1:] == runs[0][1][1:] else "no"
        ratios.append(ours / other)
        print(f"| {path.stem} | {ours:.1f} | {other:.1f} | {ratios[-1]:.2f} | {same} |", flush=True)
    print(f"| geometric mean | | | {math.prod(ratios) ** (1 / len(ratios)):.2f} | |")


if __name__ == "__main__":
    main()
