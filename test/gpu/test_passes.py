"""Programs print the same before and after each gpu pass."""

import cProfile
import pstats
import random

import pytest
from support.allocator import run_counted
from support.gpu_programs import host_program, kernel_program, launch, numbers

from pyopt.api.module import parse

TO_LAUNCH = "gpu-map-parallel-loops,convert-parallel-loops-to-gpu"
OUTLINE = "gpu-launch-sink-index-computations,gpu-kernel-outlining"


def after(program, passes):
    """The IR after the passes, which must keep what the program prints."""
    assert numbers(program, passes) == numbers(program)
    module = parse(program)
    module.run(passes)
    return str(module)


def parallel(variable, end, body, start="%c0", step="%c1"):
    return f"scf.parallel ({variable}) = ({start}) to ({end}) step ({step}) {{ {body} }}"


def bump(buffer, at, by="%k5", name="v"):
    return f"""
      %{name}0 = memref.load {buffer}[{at}] : memref<?xi32>
      %{name}1 = arith.addi %{name}0, {by} : i32
      memref.store %{name}1, {buffer}[{at}] : memref<?xi32>"""


def test_a_matmul_goes_from_linalg_to_asynchronous_kernels():
    matrix = "memref<?x?xi32>"
    views = "".join(
        f"""%{name} = memref.expand_shape %{flat} [[0, 1]] output_shape [%c5, %c5]
            : memref<?xi32> into {matrix}\n"""
        for name, flat in (("a", "aux"), ("c", "out"))
    )
    body = views + f"linalg.matmul ins(%a, %a : {matrix}, {matrix}) outs(%c : {matrix})"
    tiled = (
        "convert-linalg-to-parallel-loops,scf-parallel-loop-tiling{parallel-loop-tile-sizes=2,3}"
    )
    passes = f"{tiled},canonicalize,{TO_LAUNCH},gpu-decompose-memrefs,{OUTLINE},gpu-async-region"
    assert "gpu.launch_func async" in after(host_program(body, 25), passes)


@pytest.mark.parametrize("policy", ["outermost-first", "innermost-first"])
@pytest.mark.parametrize("seed", range(3))
def test_tiled_loops_cover_each_iteration_once(policy, seed):
    pick = random.Random(seed).choice
    body = f"""
      scf.parallel (%i, %j) = (%c{pick([0, 1, 2])}, %c0) to (%c8, %c{pick([3, 5, 8])})
          step (%c{pick([1, 2, 3])}, %c{pick([1, 2])}) {{
        %row = arith.muli %i, %c8 : index
        %at = arith.addi %row, %j : index
        {bump("%out", "%at")}
      }}"""
    passes = (
        f"scf-parallel-loop-tiling{{parallel-loop-tile-sizes={pick([2, 3])},{pick([1, 4])}}},"
        f"canonicalize,gpu-map-parallel-loops{{mapping-policy={policy}}},"
        "convert-parallel-loops-to-gpu"
    )
    assert "scf.parallel" not in after(host_program(body, 64), passes)


@pytest.mark.parametrize("init", ["%k0", "%k5"])
def test_a_reduction_keeps_its_initial_value(init):
    inner = f"""
      %sum = scf.parallel (%j) = (%c0) to (%c8) step (%c1) init ({init}) -> i32 {{
        %x = memref.load %aux[%j] : memref<?xi32>
        scf.reduce(%x : i32) {{
        ^bb0(%p: i32, %q: i32):
          %s = arith.addi %p, %q : i32
          scf.reduce.return %s : i32
        }}
      }}
      memref.store %sum, %out[%i] : memref<?xi32>"""
    assert "gpu.all_reduce" in after(host_program(parallel("%i", "%c2", inner), 8), TO_LAUNCH)


def test_a_reduction_over_blocks_stays():
    body = """
      %sum = scf.parallel (%j) = (%c0) to (%c8) step (%c1) init (%k0) -> i32 {
        %x = memref.load %aux[%j] : memref<?xi32>
        scf.reduce(%x : i32) {
        ^bb0(%p: i32, %q: i32):
          %s = arith.addi %p, %q : i32
          scf.reduce.return %s : i32
        }
      } {mapping = [#gpu.loop_dim_map<processor = block_x, map = (d) -> (d), bound = (d) -> (d)>]}
      memref.store %sum, %out[%i] : memref<?xi32>"""
    one = "#gpu.loop_dim_map<processor = thread_x, map = (d) -> (d), bound = (d) -> (d)>"
    program = host_program(parallel("%i", "%c2", body) + f"{{mapping = [{one}]}}", 8)
    assert "gpu.launch" not in after(program, "convert-parallel-loops-to-gpu")


SET_OUT = "memref.store %k40, %out[%i] : memref<?xi32>\n"
SET_AUX = "memref.store %k40, %aux[%j] : memref<?xi32>\n"
MUST_STAY = {
    "an update around an inner loop": bump("%out", "%i") + parallel("%j", "%c4", SET_AUX),
    "a read of what the threads wrote": parallel("%j", "%c4", SET_AUX)
    + "%x = memref.load %aux[%c3] : memref<?xi32>  %at = arith.index_cast %x : i32 to index"
    "  %low = arith.remui %at, %c16 : index  memref.store %k64, %out[%low] : memref<?xi32>",
    "a call around an inner loop": parallel("%j", "%c4", SET_AUX)
    + "func.call @print(%out) : (memref<?xi32>) -> ()",
    "a store around an empty loop": SET_OUT + parallel("%j", "%c0", SET_AUX),
    "a product of negative bounds": "%d = arith.subi %i, %c3 : index"
    "  %m = arith.minsi %d, %c1 : index  %n = arith.muli %m, %m : index\n"
    + parallel("%j", "%n", bump("%out", "%j")),
}


@pytest.mark.parametrize("name", MUST_STAY)
def test_nests_that_a_launch_would_change_stay(name):
    program = host_program(parallel("%i", "%c1", MUST_STAY[name]), 16)
    assert "gpu.launch" not in after(program, TO_LAUNCH)


def test_a_plain_store_may_be_repeated_by_every_thread():
    body = parallel("%i", "%c1", SET_OUT + parallel("%j", "%c4", SET_AUX))
    assert "gpu.launch" in after(host_program(body, 4), TO_LAUNCH)


@pytest.mark.parametrize(("blocks", "threads"), [(1, 1), (0, 2), (2, 0), (1, 0)])
def test_affine_nests_become_launches(blocks, threads):
    body = """
      affine.for %i = 1 to 8 step 3 {
        affine.for %j = 2 to 7 {
          %x = affine.load %aux[%j] : memref<?xi32>
          affine.store %x, %out[%i * 8 + %j] : memref<?xi32>
        }
      }"""
    passes = f"convert-affine-for-to-gpu{{gpu-block-dims={blocks} gpu-thread-dims={threads}}}"
    assert "gpu.launch" in after(host_program(body, 64), passes)


def test_an_affine_recurrence_stays():
    body = """
      affine.for %i = 1 to 4 {
        affine.for %j = 0 to 3 {
          %x = affine.load %out[%i * 4 + %j - 3] : memref<?xi32>
          affine.store %x, %out[%i * 4 + %j] : memref<?xi32>
        }
      }"""
    assert "gpu.launch" not in after(host_program(body, 16), "convert-affine-for-to-gpu")


def test_decomposed_views_reach_the_same_elements():
    view = "memref<2xi32, strided<[3], offset: ?>>"
    body = f"""
      %v = memref.subview %aux[%t] [2] [3] : memref<?xi32> to {view}
      %r = memref.load %v[%c1] : {view}"""
    program = host_program(launch(body, 4), 8)
    assert "memref.subview" not in after(program, "gpu-decompose-memrefs")


ALIASES = {
    "select": "%{new} = arith.select %yes, %{old}, %spare : memref<?xi32>",
    "if": "%{new} = scf.if %yes -> memref<?xi32> {{ scf.yield %{old} : memref<?xi32> }}"
    " else {{ scf.yield %spare : memref<?xi32> }}",
    "reinterpret_cast": "%{new} = memref.reinterpret_cast %{old} to offset: [0], sizes: [%size],"
    " strides: [1] : memref<?xi32> to memref<?xi32>",
}
SPARE = "%spare = memref.alloc(%size) : memref<?xi32>  %yes = arith.cmpi eq, %size, %c4 : index\n"


def aliasing_program(kind):
    body = f"""
      {ALIASES[kind].format(new="same", old="aux")}
      memref.store %k40, %same[%t] : memref<?xi32>
      gpu.barrier
      %r = memref.load %aux[%c3] : memref<?xi32>"""
    # The result goes to a buffer that does not escape, so that only the alias needs the barrier.
    kernel = launch(body, 4).replace("%out", "%own")
    copy = "%y = memref.load %own[%c0] : memref<?xi32>  memref.store %y, %out[%c0] : memref<?xi32>"
    return host_program(f"{SPARE} %own = memref.alloc(%size) : memref<?xi32> {kernel} {copy}", 4)


@pytest.mark.parametrize("kind", ALIASES)
def test_a_barrier_stays_for_a_conflict_through_an_alias(kind):
    assert "gpu.barrier" in after(aliasing_program(kind), "gpu-eliminate-barriers")


def test_a_barrier_stays_for_a_conflict_in_the_caller():
    functions = "func.func private @sync() { gpu.barrier  return }"
    body = """
      memref.store %k40, %aux[%t] : memref<?xi32>
      func.call @sync() : () -> ()
      %r = memref.load %aux[%c3] : memref<?xi32>"""
    assert "gpu.barrier" in after(
        kernel_program(body, 4, 1, "", functions), "gpu-eliminate-barriers"
    )


def random_phases(rng, depth, names):
    """Each phase reads a neighbour's element of one buffer and updates its own of another."""
    text = ""
    for _ in range(rng.randint(1, 3)):
        n = next(names)
        if depth < 2 and rng.random() < 0.4:
            opener = rng.choice(
                [f"scf.for %i{n} = %c0 to %c{rng.randint(0, 3)} step %c1", "scf.if %yes"]
            )
            text += f"{opener} {{ {random_phases(rng, depth + 1, names)} }}\n"
        else:
            source, target = rng.sample(["%out", "%aux", "%spare", "%more"], 2)
            text += f"%n{n} = memref.load {source}[%other] : memref<?xi32>"
            text += bump(target, "%t", f"%n{n}", f"v{n}_") + "\ngpu.barrier\n"
    return text


def test_barrier_elimination_keeps_what_random_kernels_compute():
    removed = 0
    for seed in range(10):
        phases = random_phases(random.Random(seed), 0, iter(range(1000)))
        body = f"%other = arith.xori %t, %c3 : index\n {phases}\n gpu.barrier\n"
        body += """%p = memref.load %aux[%t] : memref<?xi32>
          %q = memref.load %out[%t] : memref<?xi32>  %r = arith.addi %p, %q : i32"""
        setup = SPARE + "%more = memref.alloc(%size) : memref<?xi32>\n"
        setup += "".join(f"gpu.memset {m}, %k3 : memref<?xi32>, i32\n" for m in ("%spare", "%more"))
        program = host_program(setup + launch(body, 4), 4)
        left = after(program, "gpu-eliminate-barriers")
        removed += program.count("gpu.barrier") - left.count("gpu.barrier")
    assert removed >= 10


def test_waits_move_out_of_async_regions():
    body = """
      %first = async.execute { gpu.memset %aux, %k5 : memref<?xi32>, i32 }
      %second = async.execute [%first] { gpu.memcpy %out, %aux : memref<?xi32>, memref<?xi32> }
      async.await %second : !async.token"""
    assert "!async.value<!gpu.async.token>" in after(host_program(body, 2), "gpu-async-region")


def test_running_a_kernel_frees_all_that_it_allocates():
    body = """
      %cell = memref.alloca() : memref<i32>
      memref.store %x, %cell[] : memref<i32>
      gpu.barrier
      %r = memref.load %cell[] : memref<i32>"""
    program = kernel_program(body, 2, 2, "workgroup(%unused: memref<4xf32, 3>)")
    assert run_counted(program) == ("0\n1\n2\n3\n", 0)


@pytest.mark.parametrize("passes", [OUTLINE, "gpu-eliminate-barriers"])
def test_work_grows_linearly_with_the_launches(passes):
    def calls(launches):
        body = launch("gpu.barrier  %r = arith.addi %x, %k5 : i32", 4) * launches
        module, profile = parse(host_program(body, 4)), cProfile.Profile()
        profile.runcall(module.run, passes)
        return pstats.Stats(profile).total_calls

    calls(1)
    assert calls(160) < 5 * calls(40)
