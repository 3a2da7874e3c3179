"""Each PolyBench kernel computes the same bits after each affine pass, and after several in a row."""

import re
from pathlib import Path

import pytest
from support.execution import run_main

from pyopt.ir import Source
from pyopt.parser.file import parse_source
from pyopt.passes.manager import run_passes
from pyopt.printer.file import print_op

FOLDER = Path(__file__).parents[3] / "shared/programs/polybench"
SIZE = 10
PASSES = [
    "affine-data-copy-generate{generate-dma=false fast-mem-space=0}",
    "affine-expand-index-ops",
    "affine-loop-coalescing",
    "affine-loop-fusion",
    "affine-loop-fusion{fusion-maximal}",
    "affine-loop-invariant-code-motion",
    "affine-loop-normalize",
    "affine-loop-tile{tile-size=4 separate}",
    "affine-loop-unroll",
    "affine-loop-unroll-jam",
    "affine-parallelize",
    "affine-pipeline-data-transfer",
    "affine-scalrep",
    "affine-simplify-structures",
    "affine-super-vectorize{virtual-vector-size=4}",
    "affine-loop-fusion,affine-loop-tile{tile-size=4},affine-loop-unroll,affine-scalrep",
]

pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="the PolyBench kernels are not here")


def kernel_of(path, is_static):
    """With constant sizes, fusion and copying have something to do."""
    module = parse_source(Source(path.name, path.read_text()))
    function = next(op for op in module.regions[0].entry.ops if op.sym_name.endswith("kernel"))
    text = re.sub(r"@\w+", "@kernel", print_op(function), count=1)
    if is_static:
        text = re.sub(r"index_cast %arg\d+ : i32 to index", f"constant {SIZE} : index", text)
        text = re.sub(r"(memref.alloca?)\(.+?\)", r"\1()", text).replace("?x", f"{SIZE}x")
    return transformed(text, "canonicalize" if is_static else "symbol-dce")


def transformed(text, passes):
    """The text of the function, with its maps written out."""
    module = parse_source(Source("<kernel>", text))
    run_passes(module, passes)
    return print_op(module.regions[0].entry.first_op)


def driver(types, name):
    """A function that fills the arguments, calls `name`, and prints a hash of each memref."""
    lines, hashes = [f"%size = arith.constant {SIZE} : index"], []
    for k, type in enumerate(types):
        if not type.startswith("memref"):
            lines.append(f"%a{k} = arith.constant {SIZE if type == 'i32' else 1.5} : {type}")
            continue
        *shape, element = type[7:-1].split("x")
        count = SIZE ** len(shape)
        flat = f"memref<{count}x{element}>"
        view = f"to offset: [0], sizes: [{count}], strides: [1] : {type} to {flat}"
        bits = f"i{element[1:]}"
        is_float = element != bits
        lines += [
            f"%a{k} = memref.alloc({', '.join(['%size'] * shape.count('?'))}) : {type}",
            f"%flat{k} = memref.reinterpret_cast %a{k} {view}",
            f"affine.for %i = 0 to {count} {{",
            # A heavy diagonal keeps the factorisations finite.
            f"%x = affine.max affine_map<(d0) -> ((d0 * 7 + {k}) mod 4 + 1,"
            f" 90 - (d0 mod {SIZE + 1}) * 90)>(%i)",
            f"%y = arith.index_cast %x : index to {bits}",
            f"%z = arith.sitofp %y : {bits} to {element}" * is_float,
            f"affine.store {'%z' if is_float else '%y'}, %flat{k}[%i] : {flat} }}",
        ]
        hashes += [
            f"%start{k} = arith.constant 31 : {bits}",
            f"%hash{k} = affine.for %i = 0 to {count} iter_args(%h = %start{k}) -> {bits} {{",
            f"%x = affine.load %flat{k}[%i] : {flat}",
            f"%y = arith.bitcast %x : {element} to {bits}",
            f"%m = arith.muli %h, %start{k} : {bits}",
            f"%n = arith.addi %m, %y : {bits}",
            f"affine.yield %n : {bits} }}",
            f"vector.print %hash{k} : {bits}",
        ]
    signature = f"({', '.join(types)}) -> ()"
    call = f"call_indirect %f({', '.join(f'%a{k}' for k in range(len(types)))}) : {signature}"
    return "\n".join([f"func.func @{name}(%f: {signature}) {{", *lines, call, *hashes, "return }"])


@pytest.mark.parametrize("is_static", [False, True], ids=["dynamic", "static"])
@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.mlir")), ids=lambda path: path.stem)
def test_kernel_computes_the_same(path, is_static):
    original = kernel_of(path, is_static)
    versions = {original: "nothing"}
    for passes in PASSES:
        versions.setdefault(transformed(original, passes), passes)
    assert len(versions) > 2
    types = re.findall(r"%arg\d+: ([\w<>?]+)", original.partition("\n")[0])
    signature = f"({', '.join(types)}) -> ()"
    parts, calls = [driver(types, "check")], []
    for number, text in enumerate(versions):
        parts.append(text.replace("@kernel", f"@kernel{number}"))
        calls.append(f"%f{number} = func.constant @kernel{number} : {signature}")
        calls.append(f"call @check(%f{number}) : ({signature}) -> ()")
    printed = run_main("\n".join([*parts, "func.func @main() {", *calls, "return }"])).split()
    each = len(printed) // len(versions)
    results = {passes: printed[k * each :][:each] for k, passes in enumerate(versions.values())}
    assert each and results == dict.fromkeys(results, results["nothing"])
