"""Families of random programs, so that a new seed gives inputs that nobody has profiled on."""

import functools
import random
import sys
from pathlib import Path

from networks import TO_LINALG, Network

sys.path.append(str(Path(__file__).parents[1] / "test"))

from support import (
    affine_programs,
    buffer_programs,
    gpu_programs,
    sparse_kernels,
    tensor_programs,
    vector_programs,
)
from support.control_programs import control_program
from support.index_programs import index_function

COUNT = 300  # programs in each family
TO_AFFINE = (
    "--one-shot-bufferize='bufferize-function-boundaries function-boundary-type-conversion"
    "=identity-layout-map' --convert-linalg-to-affine-loops --canonicalize"
)
FORMATS = {
    1: ["i: compressed"],
    2: [
        *["i: dense, j: compressed"] * 3,
        "j: dense, i: compressed",
        "i: compressed, j: compressed",
        "i: compressed(nonunique), j: singleton",
        "i floordiv 2: dense, j floordiv 2: compressed, i mod 2: dense, j mod 2: dense",
    ],
    3: ["i: dense, j: compressed, k: compressed", "i: compressed, j: compressed, k: compressed"],
}


def nests(seed: int) -> str:
    kernel = affine_programs.random_kernel(seed)
    return affine_programs.HELPERS * ("call" in kernel) + kernel + "\n"


def network(seed: int) -> str:
    return Network(random.Random(seed)).text


def vectors(seed: int) -> str:
    steps = vector_programs.REARRANGEMENTS + vector_programs.ARITHMETIC
    return vector_programs.random_module([seed], steps + vector_programs.TRANSFERS * 3, 8)[0]


def einsum(seed: int) -> str:
    """A sum or product of sparse tensors, each of which may first be converted from another format."""
    rng = random.Random(seed)
    sizes = {loop: rng.choice([8, 32, 100, 1024]) for loop in "ijk"[: rng.randint(1, 3)]}
    loops = list(sizes)
    kept = sorted(rng.sample(loops, rng.randint(max(len(loops) - 1, 1), len(loops))))
    indexings = [loops, sorted(rng.sample(loops, rng.randint(1, len(loops)))), kept]

    def random_type(indexing: list[str], chance: float) -> str:
        levels = rng.choice(FORMATS[len(indexing)])
        format = sparse_kernels.encoding(levels) if rng.random() < chance else ""
        return sparse_kernels.tensor_type([sizes[loop] for loop in indexing], format)

    arguments, lines, operands = [], [], []
    for name, indexing, chance in zip("abc", indexings, (1, 0.4, 0.3), strict=True):
        given = type = random_type(indexing, chance)
        if name == "c" and "encoding" in type:
            lines.append(f"%c = tensor.empty() : {type}")
        elif rng.random() < 0.25:
            given = random_type(indexing, 0.5)
            arguments.append(f"%{name}0: {given}")
            lines.append(f"%{name} = sparse_tensor.convert %{name}0 : {given} to {type}")
        else:
            arguments.append(f"%{name}: {type}")
        operands.append((name, type, ", ".join(indexing)))
    kinds = ["parallel" if loop in kept else "reduction" for loop in loops]
    term = f"arith.{rng.choice(['muli', 'muli', 'addi', 'subi'])} %in0, %in1 : i32"
    body = f"%r = {term}" if kept == loops else f"%t = {term}\n%r = arith.addi %out, %t : i32"
    lines += [sparse_kernels.generic("d", operands, kinds, body), f"return %d : {type}"]
    return "\n".join([f"func.func @kernel({', '.join(arguments)}) -> {type} {{", *lines, "}\n"])


def barriers(seed: int) -> str:
    """A kernel whose threads load and store, with a barrier between most of the steps."""
    rng = random.Random(seed)
    lines, value = [], "%x"
    for n in range(rng.randint(3, 12)):
        buffer = rng.choice(
            [f"%shared[%t] : memref<64xi32, {gpu_programs.WORKGROUP}>"] * 2
            + ["%aux[%g] : memref<?xi32>"]
        )
        store = f"memref.store {value}, {buffer}\n" + "gpu.barrier" * (rng.random() < 0.7)
        if rng.random() < 0.5:
            lines.append(f"%l{n} = memref.load {buffer}\n%s{n} = arith.addi %l{n}, {value} : i32")
            value = f"%s{n}"
        else:
            lines.append(
                rng.choice([store, f"scf.for %i{n} = %c0 to %c4 step %c1 {{\n{store}\n}}"])
            )
        lines.append("gpu.barrier" * (rng.random() < 0.7))
    lines.append(f"%r = arith.addi {value}, %x : i32")
    shared = f"workgroup(%shared : memref<64xi32, {gpu_programs.WORKGROUP}>)"
    return gpu_programs.kernel_program("\n".join(lines), rng.choice([16, 32, 64]), 2, shared)


def casts(seed: int) -> str:
    """Loops whose buffers each pass through a tensor, as partial bufferization leaves them."""
    header, _, body = affine_programs.random_kernel(seed).partition("\n")
    for name, shape in affine_programs.BUFFERS.items():
        buffer, tensor = affine_programs.memref_type(shape), sparse_kernels.tensor_type(shape)
        header = header.replace(f"{name}:", f"{name}0:")
        header += f"\n{name}1 = bufferization.to_tensor {name}0 : {buffer} to {tensor}"
        header += f"\n{name} = bufferization.to_buffer {name}1 : {tensor} to {buffer}"
    return f"{affine_programs.HELPERS * ('call' in body)}{header}\n{body}\n"


# The writer of each family, and the steps by which mlir-opt finishes what it writes.
FAMILIES = {
    "barriers": (barriers, []),
    "buffers": (buffer_programs.random_program, ["--symbol-dce"]),
    "casts": (casts, []),
    "control": (control_program, ["--symbol-dce"]),
    "einsums": (einsum, []),
    "indices": (index_function, []),
    "layers": (network, [TO_LINALG, TO_AFFINE]),
    "nests": (nests, []),
    "networks": (network, [TO_LINALG]),
    "tensors": (lambda seed: tensor_programs.Program(seed).text, []),
    "vectors": (vectors, []),
}


@functools.cache
def family(name: str, seed: int) -> tuple[tuple[str, ...], list[str]]:
    write, steps = FAMILIES[name]
    return tuple(write(seed * COUNT + number) + "\n" for number in range(COUNT)), steps
