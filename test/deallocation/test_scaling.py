"""Buffers that flow into one chain of merges share the work of following it."""

import re

import pytest

import pyopt
from pyopt.analysis import value_flow
from pyopt.analysis.copies import Copies


def chain(length):
    links = "".join(
        f"""%r{n + 1} = scf.if %c -> memref<f32> {{
          %a = memref.alloc() : memref<f32>
          scf.yield %a : memref<f32>
        }} else {{ scf.yield %r{n} : memref<f32> }}"""
        for n in range(length)
    )
    return f"func.func @f(%c: i1, %r0: memref<f32>) {{ {links}\nreturn }}"


@pytest.mark.parametrize("name", ["buffer-hoisting", "promote-buffers-to-stack"])
def test_each_use_is_looked_at_once(name, monkeypatch):
    module = pyopt.parse(chain(60))
    # Following a use asks this three times. It is not compiled, so a compiled build calls the spy too.
    visits, is_exit = [], value_flow.is_exit
    monkeypatch.setattr(value_flow, "is_exit", lambda op: visits.append(op) or is_exit(op))
    module.run(name)
    assert len(visits) == 3 * (2 * 60 - 1)


def test_only_the_first_copy_of_each_buffer_is_questioned(monkeypatch):
    module = pyopt.parse(chain(60))
    questions, ask = [], Copies.is_noticed
    monkeypatch.setattr(Copies, "is_noticed", lambda *args: questions.append(args) or ask(*args))
    module.run("buffer-deallocation")
    assert len(questions) == 60 + 1
    assert "bufferization.dealloc" not in str(module)


@pytest.mark.parametrize("chosen", [0, 255, 256, 599])
def test_sources_are_told_apart_among_hundreds(chosen):
    """Only the buffer that the result may be is compared with it when the program runs."""
    names = [f"%a{n}" for n in range(600)]
    made = "".join(f'{name} = memref.alloc() {{is = "{name}"}} : memref<f32>\n' for name in names)
    types, conditions = ", ".join(["memref<f32>"] * 600), ", ".join(["%c"] * 600)
    module = pyopt.parse(f"""
    func.func @f(%c: i1) -> (memref<f32>, i1) {{
      {made}
      %b = memref.alloc() : memref<f32>
      %r = arith.select %c, %b, %a{chosen} : memref<f32>
      %owned = bufferization.dealloc ({", ".join(names)} : {types}) if ({conditions})
          retain (%r : memref<f32>)
      return %r, %owned : memref<f32>, i1
    }}""")
    text = module.run("buffer-deallocation-simplification").text()
    name = re.search(rf'(%\w+) = memref.alloc\(\) {{is = "%a{chosen}"}}', text)[1]
    assert re.findall(r"dealloc \((.*) : .* retain", text) == [name]
