"""Buffers that flow into one chain of merges share the work of following it."""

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
