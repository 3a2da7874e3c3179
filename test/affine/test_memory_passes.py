"""Programs that mlir-opt 22 breaks, and near ones that it does not, run before and after a pass."""

import re

import numpy as np
import pytest
from support.affine_interpreter import interpret

from pyopt.ir import Source
from pyopt.parser.file import parse_source
from pyopt.passes.manager import run_passes
from pyopt.printer.file import print_op

TYPES = {
    "a": "memref<10xi32>",
    "b": "memref<10xi32>",
    "t": "memref<10xi32>",
    "g": "memref<6x6xi32>",
    "w": "memref<9xi32, strided<[1], offset: 1>>",
    "f": "memref<6xi32, 1>",
}
PRELUDE = f"""
%k = arith.constant 7 : i32
%six = arith.constant 6 : index
%t = memref.alloc() : {TYPES["t"]}
%w = memref.subview %a[1] [9] [1] : {TYPES["a"]} to {TYPES["w"]}
%f = memref.alloc() : {TYPES["f"]}
%tag = memref.alloc() : memref<1xi32>
"""
FETCH = f"""affine.dma_start %g[%i, 0], %f[0], %tag[0], %six : {TYPES["g"]}, {TYPES["f"]}, memref<1xi32>
affine.dma_wait %tag[0], %six : memref<1xi32>"""
FUSE, TILE = "affine-loop-fusion{fusion-maximal}", "affine-loop-tile{tile-size=2}"
COPY, PIPELINE = "affine-data-copy-generate", "affine-pipeline-data-transfer"


def loop(counter, start, end, *body):
    return f"affine.for %{counter} = {start} to {end} {{\n" + "\n".join(body) + "\n}"


def assign(target, *sources):
    """target = sources[0] * 7 + sources[1], where each is an element such as `a[%i + 1]`."""
    name = "%" + re.sub(r"\W", "", target)
    lines = [f"{name}{k} = affine.load %{s} : {TYPES[s[0]]}" for k, s in enumerate(sources)]
    lines.append(f"{name}_times = arith.muli {name + '0' if sources else '%k'}, %k : i32")
    lines.append(
        f"{name}_sum = arith.addi {name}_times, {name + '1' if sources[1:] else '%k'} : i32"
    )
    return "\n".join([*lines, f"affine.store {name}_sum, %{target} : {TYPES[target[0]]}"])


def each(start, end, target, *sources):
    return loop("i", start, end, assign(target, *sources))


def grid(*body):
    return loop("i", 1, 6, loop("j", 0, 5, *body))


def tiles(*body):
    inner = loop(
        "i", "affine_map<(d0) -> (d0)>(%o)", "min affine_map<(d0) -> (d0 + 4, 10)>(%o)", *body
    )
    return loop("o", 0, "10 step 4", inner)


PRINT = "vector.print %i : index"
GUARDED = f"affine.if affine_set<(d0) : (d0 - 1 >= 0)>(%i) {{ {assign('b[%i]', 'a[%i - 1]')} }}"

# Each is the pass, the program, and whether the pass should change it.
CASES = {
    "pointwise": (FUSE, each(0, 10, "t[%i]", "a[%i]") + each(0, 10, "a[%i]", "t[%i]"), True),
    "input overwritten": (
        FUSE,
        each(1, 10, "t[%i]", "a[%i - 1]") + each(1, 10, "a[%i]", "t[%i]"),
        False,
    ),
    "overwritten behind": (
        FUSE,
        each(0, 9, "t[%i]", "a[%i + 1]") + each(0, 9, "a[%i]", "t[%i]"),
        True,
    ),
    "recomputed": (
        FUSE,
        each(0, 10, "t[%i]", "a[%i]") + each(0, 9, "b[%i]", "t[%i]", "t[%i + 1]"),
        True,
    ),
    "recomputed in place": (
        FUSE,
        each(0, 10, "a[%i]", "a[%i]") + each(0, 9, "b[%i]", "a[%i]", "a[%i + 1]"),
        False,
    ),
    "part in place": (FUSE, each(0, 10, "a[%i]", "a[%i]") + each(0, 5, "b[%i]", "a[%i]"), False),
    "recurrence repeated": (
        FUSE,
        each(1, 10, "a[%i]", "a[%i - 1]") + each(1, 10, "b[%i]", "a[10 - %i]"),
        True,
    ),
    "view between": (
        FUSE,
        each(0, 10, "a[%i]") + each(0, 9, "w[%i]", "w[%i]") + each(0, 10, "b[%i]", "a[%i]"),
        False,
    ),
    "both print": (
        FUSE,
        loop("i", 0, 10, PRINT, assign("t[%i]"))
        + loop("i", 0, 10, PRINT, assign("b[%i]", "t[%i]")),
        False,
    ),
    "one prints": (
        FUSE,
        loop("i", 0, 10, PRINT, assign("t[%i]")) + each(0, 10, "b[%i]", "t[%i]"),
        True,
    ),
    "forwards": (TILE, grid(assign("g[%i, %j + 1]", "g[%i - 1, %j]")), True),
    "skewed": (TILE, grid(assign("g[%i, %j]", "g[%i - 1, %j + 1]")), False),
    "sum over two loops": (TILE, grid(assign("a[0]", "a[0]", "g[%i, %j]")), False),
    "scratch element": (
        TILE,
        grid(assign("a[0]", "g[%i, %j]"), assign("g[%i, %j]", "a[0]")),
        True,
    ),
    "scratch read one iteration late": (
        TILE,
        grid(assign("a[%j + 1]", "g[%i, %j]"), assign("g[%i, %j]", "a[%j + 2]")),
        False,
    ),
    "another store would be last": (TILE, grid(assign("a[%i + %j]", "g[%i, %j]")), False),
    "tiles print": (TILE, grid(PRINT), False),
    "gaps in what is written": (COPY, each(0, 5, "a[%i * 2]"), True),
    "guarded edge": (COPY, loop("i", 0, 10, GUARDED), True),
    "short last tile": (
        f"{COPY}{{skip-non-unit-stride-loops}}",
        tiles(assign("a[%i]", "a[%i]")),
        True,
    ),
    "column": (COPY, each(0, 6, "g[%i, 2]", "g[%i, 3]"), True),
    "shared between sibling loops": (
        f"{COPY}{{skip-non-unit-stride-loops}}",
        loop("o", 0, "4 step 2", each(0, 10, "a[%i]", "b[%i]"), each(0, 10, "b[%i]", "a[%i]")),
        True,
    ),
    "next row written": (PIPELINE, loop("i", 0, 5, FETCH, assign("g[%i + 1, 0]", "f[0]")), False),
    "later row written": (PIPELINE, loop("i", 0, 4, FETCH, assign("g[%i + 2, 0]", "f[0]")), True),
    "copies made for each row": (
        f"{COPY}{{skip-non-unit-stride-loops}},{PIPELINE}",
        loop("o", 0, "6 step 2", each(0, 6, "a[%i]", "a[%i]", "g[%o, %i]")),
        True,
    ),
    "one iteration": (PIPELINE, loop("i", 3, 4, FETCH, assign("a[%i]", "f[1]")), True),
}


def outcome(module):
    buffers = [np.arange(10), np.arange(20, 30), np.arange(40, 76).reshape(6, 6)]
    return interpret(module, "kernel", [buffer.astype(object) for buffer in buffers])


@pytest.mark.parametrize(("passes", "body", "changes"), CASES.values(), ids=CASES)
def test_computes_the_same(passes, body, changes):
    arguments = ", ".join(f"%{name}: {TYPES[name]}" for name in "abg")
    text = f"func.func @kernel({arguments}) {{ {PRELUDE} {body}\n return }}"
    module = parse_source(Source("<test>", text))
    before, expected = print_op(module), outcome(module)
    run_passes(module, passes)
    assert outcome(module) == expected
    assert (print_op(module) != before) == changes
