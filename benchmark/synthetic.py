"""Inputs of one extreme shape each, which no real file at hand has."""

import random

from shapes import SHAPES

SPMV = """
#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
func.func @spmv(%a: tensor<?x?xf64, #csr>, %x: tensor<?xf64>, %y: tensor<?xf64>) -> tensor<?xf64> {
  %0 = linalg.matvec ins(%a, %x : tensor<?x?xf64, #csr>, tensor<?xf64>) outs(%y : tensor<?xf64>) -> tensor<?xf64>
  return %0 : tensor<?xf64>
}
"""


def write_weights(file, kind):
    """A hundred constants of a million bytes each."""
    rng = random.Random(0)
    type = "tensor<250000xf32>"
    file.write("func.func @weights() {\n")
    for n in range(100):
        value = (
            f'dense<"0x{rng.randbytes(10**6).hex()}">' if kind == "hex" else f"dense_resource<w{n}>"
        )
        file.write(f"  %{n} = arith.constant {value} : {type}\n")
    file.write("  return\n}\n")
    if kind == "resource":
        file.write("{-# dialect_resources: { builtin: {\n")
        for n in range(100):
            file.write(f'{"," if n else ""} w{n}: "0x04000000{rng.randbytes(10**6).hex()}"\n')
        file.write("} } #-}\n")


def write_launches(file, count):
    """One function, in which each launch scales a vector."""
    file.write("func.func @launches(%v: memref<?xf32>, %x: f32, %n: index) {\n")
    file.write("  %one = arith.constant 1 : index\n")
    for number in range(int(count)):
        file.write(f"""  %threads{number} = arith.constant {32 << number % 5} : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %n, %gy = %one, %gz = %one)
      threads(%t, %ty, %tz) in (%nx = %threads{number}, %ny = %one, %nz = %one) {{
    %first = arith.muli %b, %nx : index
    %i = arith.addi %first, %t : index
    %old = memref.load %v[%i] : memref<?xf32>
    %new = arith.mulf %old, %x : f32
    memref.store %new, %v[%i] : memref<?xf32>
    gpu.terminator
  }}
""")
    file.write("  return\n}\n")


def write_chain(file, count):
    """One function, in which each tensor is the one before with an element moved."""
    type = "tensor<64xf32>"
    file.write(f"func.func @chain(%t0: {type}, %i: index, %j: index) -> {type} {{\n")
    for n in range(int(count) // 2):
        file.write(f"  %e{n} = tensor.extract %t{n}[%i] : {type}\n")
        file.write(f"  %t{n + 1} = tensor.insert %e{n} into %t{n}[%j] : {type}\n")
    file.write(f"  return %t{int(count) // 2} : {type}\n}}\n")


WRITERS = {
    "weights": write_weights,
    "launches": write_launches,
    "chain": write_chain,
    "spmv": lambda file, _: file.write(SPMV),
    **{name: lambda file, n, name=name: file.write(SHAPES[name](int(n))) for name in SHAPES},
}
