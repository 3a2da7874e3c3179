"""Large globals and long functions, which the JIT keeps from LLVM or cuts up."""

import numpy as np
import pytest
from support.execution import run_main

import pyopt
from pyopt.targets.jit import engine, splitting

COUNT = 5000
TABLE = f"memref<{COUNT}xi32>"


def with_table(kind, elements):
    return f"""
    memref.global "private" {kind} @table : {TABLE} = dense<{elements}> {{alignment = 64}}
    func.func @get() -> {TABLE} {{
      %t = memref.get_global @table : {TABLE}
      return %t : {TABLE}
    }}
    func.func @main() {{
      %t = call @get() : () -> {TABLE}
      %last = arith.constant {COUNT - 1} : index
      %x = arith.constant -1 : i32
      memref.store %x, %t[%last] : {TABLE}
      return
    }}"""


@pytest.mark.parametrize("elements", [7, list(range(COUNT))], ids=["splat", "listed"])
def test_a_large_global_has_its_elements_and_llvm_does_not(elements, monkeypatch):
    texts, compile_ir = [], engine.compile_ir
    monkeypatch.setattr(engine, "compile_ir", lambda *a: texts.append(a[0]) or compile_ir(*a))
    compiled = pyopt.compile(with_table("", elements))
    compiled.main()
    expected = np.full(COUNT, elements)
    expected[-1] = -1
    assert np.array_equal(compiled.get(), expected)
    assert len(texts[-1]) < 4 * COUNT


def test_a_large_constant_is_read_only():
    with pytest.raises(AssertionError, match="ended with status -"):
        run_main(with_table("constant", 7))


@pytest.mark.parametrize("repeats", [1, 3])
def test_the_loops_of_a_long_function_are_compiled_apart(repeats, monkeypatch):
    loops = "".join(
        f"""affine.for %i = 0 to %n {{
          %x = affine.load %m[%i] : memref<?xi64>
          %k = arith.constant {number} : i64
          %y = arith.addi %x, %k : i64
          affine.store %y, %m[%i] : memref<?xi64>
        }}"""
        for number in range(1, 9)
    )
    body = loops if repeats == 1 else f"affine.for %t = 0 to {repeats} {{ {loops} }}"
    parts = []

    def split(api, module, new_builder):
        splitting.split_long_functions(api, module, new_builder)
        parts.extend(f.name for f in module.functions if b"noinline" in b" ".join(f.attributes))

    monkeypatch.setattr(splitting, "_MANY_BLOCKS", 12)
    monkeypatch.setattr(engine, "split_long_functions", split)
    compiled = pyopt.compile(f"func.func @f(%m: memref<?xi64>, %n: index) {{ {body}\nreturn }}")
    array = np.arange(50)
    compiled.f(array, 50)
    assert np.array_equal(array, np.arange(50) + 36 * repeats)
    assert len(parts) >= 8
