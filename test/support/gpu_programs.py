"""Small GPU programs around a piece of kernel."""

from support.execution import run_main

WORKGROUP = "#gpu.address_space<workgroup>"
CONSTANTS = "\n".join(
    f"%c{n} = arith.constant {n} : index  %k{n} = arith.constant {n} : i32"
    for n in (0, 1, 2, 3, 4, 5, 8, 16, 32, 40, 64)
)

PRINT = """
func.func private @print(%m: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %m, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %m[%i] : memref<?xi32>
    vector.print %x : i32
  }
  return
}
"""


def host_program(body, size, functions=""):
    """`body` works on %out and %aux, which both start as 0, 1, 2, ...; %out is then printed."""
    return f"""
    module attributes {{gpu.container_module}} {{
    {PRINT} {functions}
    func.func @main() {{
      {CONSTANTS}
      %size = arith.constant {size} : index
      %out = memref.alloc(%size) : memref<?xi32>
      %aux = memref.alloc(%size) : memref<?xi32>
      scf.for %i = %c0 to %size step %c1 {{
        %x = arith.index_cast %i : index to i32
        memref.store %x, %out[%i] : memref<?xi32>
        memref.store %x, %aux[%i] : memref<?xi32>
      }}
      {body}
      call @print(%out) : (memref<?xi32>) -> ()
      memref.dealloc %out : memref<?xi32>
      memref.dealloc %aux : memref<?xi32>
      return
    }}
    }}"""


def launch(body, threads, blocks=1, clauses=""):
    """In `body`, %t is the thread, %g its number in the grid, and %x that as an i32. It defines %r."""
    return f"""
      gpu.launch blocks(%b, %by, %bz) in (%gx = %c{blocks}, %gy = %c1, %gz = %c1)
          threads(%t, %ty, %tz) in (%n = %c{threads}, %ny = %c1, %nz = %c1) {clauses} {{
        %g = gpu.global_id x
        %x = arith.index_cast %g : index to i32
        {body}
        memref.store %r, %out[%g] : memref<?xi32>
        gpu.terminator
      }}"""


def kernel_program(body, threads, blocks=1, clauses="", functions=""):
    return host_program(launch(body, threads, blocks, clauses), threads * blocks, functions)


def numbers(program, passes=""):
    return [int(line) for line in run_main(program, passes).split()]
