"""Fusion stops at the limits in docs/limits.md, and the program still computes the same."""

from support.command import pyopt
from support.execution import assert_same_output

from pyopt.ir.limits import MAX_FUSED_NESTS, MAX_NESTS_PASSED, MAX_USERS_PASSED

TYPE = "memref<4xi32>"


def nest(source, target):
    return f"""{target} = memref.alloc() : {TYPE}
affine.for %k = 0 to 4 {{
  %e = affine.load {source}[%k] : {TYPE}
  %s = arith.addi %e, %x : i32
  affine.store %s, {target}[%k] : {TYPE}
}}"""


def program(nests, printed, inputs=1):
    """`@work` takes the buffers %in0, %in1 and so on, which hold 3s."""
    arguments = "".join(f", %in{k}: {TYPE}" for k in range(inputs))
    prints = [
        f"%p{k} = memref.load {name}[%i] : {TYPE}\nvector.print %p{k} : i32"
        for k, name in enumerate(printed)
    ]
    body = "\n".join(nests + prints)
    return f"""func.func @work(%x: i32, %i: index{arguments}) {{
{body}
return
}}
func.func @main() {{
  %x = arith.constant 3 : i32
  %i = arith.constant 1 : index
  %in = memref.alloc() : {TYPE}
  linalg.fill ins(%x : i32) outs(%in : {TYPE})
  call @work(%x, %i{", %in" * inputs}) : (i32, index{f", {TYPE}" * inputs}) -> ()
  return
}}"""


def fused(text):
    """How many nests are left, and the remarks."""
    done = pyopt("--affine-loop-fusion", "--remarks-filter-missed=.*", stdin=text)
    return done.stdout.count("affine.for"), done.stderr


def test_a_full_nest_takes_in_no_more():
    def chain(count):
        nests = [nest(f"%v{k - 1}" if k else "%in0", f"%v{k}") for k in range(count)]
        return program(nests, [f"%v{count - 1}"])

    assert fused(chain(MAX_FUSED_NESTS))[0] == 1
    count, remarks = fused(chain(MAX_FUSED_NESTS + 1))
    assert count == 2
    assert f"one nest takes in at most {MAX_FUSED_NESTS}" in remarks
    assert_same_output(chain(MAX_FUSED_NESTS + 1), "affine-loop-fusion")


def test_many_readers_fuse_in_groups():
    names = [f"%v{k}" for k in range(MAX_USERS_PASSED + 2)]
    text = program([nest("%in0", name) for name in names], names)
    assert fused(text)[0] == 2
    assert_same_output(text, "affine-loop-fusion")


def test_a_producer_stays_for_the_readers_that_are_too_far_to_consider():
    names = [f"%v{k}" for k in range(2 * MAX_USERS_PASSED)]
    text = program([nest("%in0", "%made"), *[nest("%made", name) for name in names]], names)
    assert assert_same_output(text, "affine-loop-fusion{mode=producer}") == "9\n" * len(names)


def test_nests_far_apart_stay_apart():
    def pair(between):
        others = [nest(f"%in{k + 1}", f"%v{k}") for k in range(between)]
        return program([nest("%in0", "%a"), *others, nest("%a", "%b")], ["%b"], between + 1)

    assert fused(pair(MAX_NESTS_PASSED))[0] == MAX_NESTS_PASSED + 1
    count, remarks = fused(pair(MAX_NESTS_PASSED + 1))
    assert count == MAX_NESTS_PASSED + 3
    assert f"more than {MAX_NESTS_PASSED} nests are between them" in remarks
