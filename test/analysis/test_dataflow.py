"""The quick proofs about a buffer's values agree with isl's trace."""

import random

import pytest
from support.affine_programs import HELPERS, random_kernel

from pyopt.analysis import dataflow, events
from pyopt.analysis.accesses import Nest
from pyopt.analysis.conditions import all_of
from pyopt.analysis.touches import Memory
from pyopt.analysis.traces import traces
from pyopt.dialects import func, memref
from pyopt.ir import Source
from pyopt.parser.file import parse_source


def programs(text):
    function = parse_source(Source("<test>", text)).find_all(func.Func)[-1]
    nest = Nest(function.body.entry.body_ops, Memory())
    for buffer in function.body.args + [op.results[0] for op in function.find_all(memref.Alloc)]:
        accesses = [access for access in nest.accesses if access.buffer is buffer]
        if not all(a.is_write for a in accesses) and events.is_traceable(accesses, nest):
            yield tuple(events.events(accesses, nest.facts))


def test_what_is_filled_first_has_a_source():
    found = [p for seed in range(60) for p in programs(HELPERS + random_kernel(seed))]
    filled = [program for program in found if dataflow.is_filled_first(program)]
    assert 10 < len(filled) < len(found) - 10
    assert not any(map(dataflow._has_unsourced_read, filled))


def disturbed(program, rng):
    """With one event dropped or run in reverse, or with the outer loops' counters shared."""
    changed, n = list(program), rng.randrange(len(program))
    time = program[n].time
    way = rng.choice(["drop", "reverse", "fuse"])
    if way == "drop" and len(program) > 1:
        del changed[n]
    elif way == "reverse":
        changed[n] = program[n]._replace(time=tuple(-t if t.dims else t for t in time))
    else:
        changed = [event._replace(time=(*event.time[1:2], *event.time)) for event in program]
    return tuple(changed)


def test_running_a_short_program_gives_isls_answers(monkeypatch):
    rng = random.Random(0)
    found = [p for seed in range(40) for p in programs(HELPERS + random_kernel(seed))]
    small = [p for p in found if len(p) < 7 and any(e.is_write for e in p)]
    assert 5 < sum(traces([program]) is None for program in small) < len(small) - 5
    questions = [(p, disturbed(p, rng), rng.random() < 0.5, rng.random() < 0.5) for p in small * 2]

    def answers():
        kept = [dataflow.keeps_values.__wrapped__(*question) for question in questions]
        return kept, [dataflow._has_unsourced_read.__wrapped__(program) for program in small]

    by_running = answers()
    monkeypatch.setattr(dataflow, "traces", lambda programs: None)
    assert by_running == answers()
    assert all(5 < sum(truths) < len(truths) - 5 for truths in by_running)


@pytest.mark.parametrize(
    ("bound", "element", "expected"),
    [("%n", "%j", True), ("%n", "0", True), ("%i", "%j", False), ("%n", "%i + %j", False)],
)
def test_iterations_that_write_the_same_elements(bound, element, expected):
    (program,) = programs(f"""
    func.func @f(%t: memref<?xf32>, %x: f32, %n: index) {{
      affine.for %i = 0 to %n {{
        affine.for %j = 0 to affine_map<(d0) -> (d0)>({bound}) {{
          affine.store %x, %t[{element}] : memref<?xf32>
          %y = affine.load %t[{element}] : memref<?xf32>
        }}
      }}
      return
    }}""")
    domain = all_of([part for part in program[0].condition.conjuncts() if part.dims == 1])
    assert dataflow.is_overwritten_alike(program, 1, domain) == expected


def test_the_depth_that_a_value_stays_within():
    (program,) = programs("""
    func.func @f(%t: memref<8x8xf32>, %x: f32) {
      affine.for %i = 0 to 8 {
        affine.for %j = 0 to 8 { affine.store %x, %t[%i, %j] : memref<8x8xf32> }
        affine.for %j = 0 to 8 { %y = affine.load %t[%i, 7 - %j] : memref<8x8xf32> }
      }
      return
    }""")
    assert [dataflow.is_filled_first(program, depth) for depth in range(3)] == [True, True, False]


def test_a_value_from_an_earlier_iteration_does_not_count():
    (program,) = programs("""
    func.func @f(%t: memref<8xf32>, %x: f32) {
      affine.for %i = 0 to 8 {
        affine.store %x, %t[%i] : memref<8xf32>
        %y = affine.load %t[%i floordiv 2] : memref<8xf32>
      }
      return
    }""")
    assert not dataflow.is_filled_first(program, 1)
