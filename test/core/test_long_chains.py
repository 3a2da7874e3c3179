"""Passes take short cuts along long chains and through wide ops. These must change no result."""

import random
import re

import pytest
from support import long_programs
from support.execution import run_main

import pyopt
from pyopt.dialects import arith, tensor, vector
from pyopt.dialects.vector.footprints import WRITES, last_write_near, place_of
from pyopt.ir import IntegerAttr, index
from pyopt.ir.limits import LONG_CHAIN
from pyopt.rewrite.boxes import all_miss, are_apart, index_of
from pyopt.rewrite.rewriter import Rewriter

LENGTH = 2 * LONG_CHAIN + 20
FROM_THE_END = "canonicalize{top-down=false}"
BUFFERIZE = "one-shot-bufferize"
CHAINS_OF_UPDATES = ["transfers", "inserts", "slices", "members"]


def written(family, seed=0):
    return getattr(long_programs, family)(random.Random(seed), LENGTH)


def after(text, passes):
    module = pyopt.parse(text)
    module.run(passes)
    return str(module)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("family", "passes"),
    [
        *[(family, "canonicalize") for family in CHAINS_OF_UPDATES],
        ("transfers", FROM_THE_END),
        ("applies", "affine-simplify-structures"),
        ("applies", FROM_THE_END),
        ("views", "fold-memref-alias-ops"),
        ("views", "expand-strided-metadata"),
        ("calls", "inline"),
        ("elementwise", "linalg-fuse-elementwise-ops"),
        ("clones", "canonicalize"),
        ("switches", "canonicalize{region-simplify=aggressive}"),
        ("identities", FROM_THE_END),
        ("identities", "convert-arith-to-llvm"),
        ("casts", FROM_THE_END),
        ("sizes", "canonicalize"),
        ("sizes", FROM_THE_END),
        ("selections", "buffer-deallocation"),
    ],
)
def test_the_program_prints_the_same(family, passes, seed):
    text = written(family, seed)
    assert after(text, passes) != after(text, "symbol-dce")
    expected = run_main(text, BUFFERIZE)
    assert expected
    assert run_main(text, f"{passes},{BUFFERIZE}") == expected


@pytest.mark.parametrize("seed", range(4))
def test_jumps_end_where_single_steps_do_as_the_chain_is_edited(seed):
    rng = random.Random(seed)
    module = pyopt.parse(written("transfers", seed))
    writes = module.op.find_all(vector.TransferWrite)
    indices = [op for op in module.op.find_all(arith.Constant) if op.results[0].type is index]
    for _ in range(200):
        number = rng.randrange(1, len(writes))
        edited, edit = writes[number], rng.randrange(8)
        if edit == 0:
            edited.update(indices=[each.results[0] for each in rng.sample(indices[:8], 2)])
        elif edit == 1:
            rng.choice(indices).set_attr("value", IntegerAttr.get(rng.randrange(8), index))
        elif edit == 2:
            edited.set_operand(1, writes[max(0, number - 2)].results[0])
        elif edit == 3 and isinstance(edited.base.producer, vector.TransferWrite):
            WRITES.bypass(Rewriter(), edited)
        value, (kind, box) = rng.choice(writes).results[0], place_of(rng.choice(writes))
        jumped = WRITES.past_others(value, kind, box)
        while isinstance(write := value.producer, vector.TransferWrite):
            if place_of(write)[0] is not kind or not are_apart(place_of(write)[1], box):
                break
            value = write.base
        assert jumped is value


@pytest.mark.parametrize("seed", range(3))
def test_an_index_of_boxes_answers_as_the_boxes_do(seed):
    rng = random.Random(seed)

    def box():
        starts = [rng.randrange(-9, 9) for _ in range(rng.choice([0, 1] + [2, 3] * 20))]
        return [(n, n + rng.choice([1, 1, 2, 7])) if rng.random() < 0.9 else None for n in starts]

    for _ in range(500):
        boxes, other = [box() for _ in range(rng.randint(1, 20))], box()
        assert all_miss(index_of(boxes), other) == all(are_apart(one, other) for one in boxes)


def heir_by_single_steps(write, earlier):
    while write.base.producer is not earlier:
        if not write.base.has_one_use:
            return None
        write = write.base.producer
    return write


@pytest.mark.parametrize("seed", range(6))
def test_the_sole_heir_is_found_as_links_gain_and_lose_uses(seed):
    rng, type = random.Random(seed), "tensor<?xi32>"
    lines = [f"%k{k} = arith.constant {k} : index" for k in range(100)]
    lines += [
        f"%v{k + 1} = vector.transfer_write %x, %v{k}[%k{rng.randrange(100)}] : vector<1xi32>, {type}"
        for k in range(300)
    ]
    lines += [f"%r{k} = tensor.rank %v0 : {type}" for k in range(2)]
    body = "\n".join(lines)
    module = pyopt.parse(f"func.func @f(%v0: {type}, %x: vector<1xi32>) {{\n{body}\nreturn\n}}")
    writes, readers = module.op.find_all(vector.TransferWrite), module.op.find_all(tensor.Rank)
    answers = set()
    for _ in range(1000):
        if rng.random() < 0.2:
            rng.choice(readers).set_operand(0, rng.choice(writes).results[0])
        write = rng.choice(writes)
        if (earlier := last_write_near(write)) is not None:
            heir = WRITES.sole_heir(write, earlier)
            assert heir is heir_by_single_steps(write, earlier)
            answers.add(heir is None)
            if heir is not None and rng.random() < 0.2:
                WRITES.bypass(Rewriter(), heir)
                if not earlier.is_used and rng.random() < 0.9:
                    writes.remove(earlier)
                    earlier.erase()
    assert answers == {True, False}


@pytest.mark.parametrize("seed", range(2))
def test_each_read_finds_its_update_among_scattered_ones(seed):
    rng, type = random.Random(seed), "vector<30x30xi32>"
    places = [(rng.randrange(30), rng.randrange(30)) for _ in range(1200)]
    lines, held = [f"%v0 = vector.broadcast %x : i32 to {type}"], {}
    for k, (row, column) in enumerate(places[:600]):
        lines.append(long_programs.number(k))
        lines.append(f"%v{k + 1} = vector.insert %n{k}, %v{k}[{row}, {column}] : i32 into {type}")
        held[row, column] = 3 * (k + 2)
    for k, (row, column) in enumerate(places[600:]):
        lines.append(f"%r{k} = vector.extract %v600[{row}, {column}] : i32 from {type}")
        lines.append(f"vector.print %r{k} : i32")
    folded = after(long_programs.program(lines), "canonicalize")
    assert "vector.extract" not in folded
    assert run_main(folded, "").split() == [str(held.get(place, 3)) for place in places[600:]]


@pytest.mark.parametrize(
    ("family", "passes", "gone"),
    [
        ("views", "fold-memref-alias-ops", "memref.subview"),
        ("calls", "inline", "call @f"),
        ("casts", FROM_THE_END, "memref.cast"),
        ("sizes", "canonicalize", "tensor.insert"),
        ("identities", FROM_THE_END, "arith.addi"),
        ("switches", "canonicalize{region-simplify=aggressive}", "i32, i32, i32"),
    ],
)
def test_the_whole_chain_is_rewritten(family, passes, gone):
    text = written(family).replace("attributes {no_inline}", "")
    assert gone not in after(text, passes)


def test_a_call_that_waited_is_inlined_though_its_caller_is_not():
    text = written("calls").replace("attributes {no_inline}", "")
    header = f"@f{LENGTH}(%x: i32) -> i32"
    inlined = after(text.replace(header, f"{header} attributes {{no_inline}}"), "inline")
    assert set(re.findall(r"call @f(\d+)", inlined)) == {str(LENGTH)}


def test_applies_are_composed_down_to_the_loop():
    composed = after(written("applies"), "affine-simplify-structures")
    assert not re.search(r"affine.apply .*%\d", composed)


def test_elementwise_ops_become_one():
    assert after(written("elementwise"), "linalg-fuse-elementwise-ops").count("linalg.generic") == 1


def test_each_of_many_views_adds_a_few_ops():
    assert after(written("views"), "expand-strided-metadata").count("\n") < 12 * LENGTH


def test_many_buffers_that_flow_together_are_freed_by_ownership():
    assert "bufferization.dealloc" in after(written("selections"), "buffer-deallocation")
