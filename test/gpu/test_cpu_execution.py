"""Kernels run on the CPU as they would on a device."""

import random
from functools import reduce

import pytest
from support.execution import run_main
from support.gpu_programs import WORKGROUP, host_program, kernel_program, launch, numbers

from pyopt.ir import IRError

TILE = f"memref<64xi32, {WORKGROUP}>"
SHARED = f"workgroup(%tile: {TILE})"


def check(program, expected):
    assert numbers(program) == expected
    assert numbers(program, "gpu-kernel-outlining") == expected


def test_ids_in_three_dimensions():
    body = """
      gpu.launch clusters(%cx, %cy, %cz) in (%sx = %c2, %sy = %c1, %sz = %c1)
          blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c2)
          threads(%tx, %ty, %tz) in (%nx = %c1, %ny = %c3, %nz = %c2) {
        %within = gpu.cluster_block_id x
        %clusters = gpu.cluster_dim x
        gpu.printf "%ld %ld %ld %ld %ld %ld %ld %ld\\n", %bz, %bx, %tz, %ty, %cx, %within, %sx, %clusters
            : index, index, index, index, index, index, index, index
        gpu.terminator
      }"""
    places = [(z, x, k, j) for z in (0, 1) for x in range(4) for k in (0, 1) for j in range(3)]
    expected = [n for place in places for n in (*place, *divmod(place[1], 2), 2, 2)]
    check(host_program(body, 0), expected)


def test_a_cluster_size_survives_outlining():
    body = """
      gpu.launch clusters(%cx, %cy, %cz) in (%sx = %c1, %sy = %c1, %sz = %c1)
          blocks(%bx, %by, %bz) in (%gx = %c3, %gy = %c1, %gz = %c1)
          threads(%tx, %ty, %tz) in (%nx = %c1, %ny = %c1, %nz = %c1) {
        gpu.printf "%ld\\n", %sx : index
        gpu.terminator
      }"""
    check(host_program(body, 0), [1, 1, 1])


def test_a_barrier_shares_workgroup_memory():
    body = f"""
      memref.store %x, %tile[%t] : {TILE}
      gpu.barrier
      %last = arith.subi %n, %c1 : index
      %other = arith.subi %last, %t : index
      %r = memref.load %tile[%other] : {TILE}"""
    check(kernel_program(body, 40, 2, SHARED), [*range(39, -1, -1), *range(79, 39, -1)])


def test_barriers_in_a_loop_with_private_memory():
    body = f"""
      memref.store %x, %tile[%t] : {TILE}
      memref.store %x, %own[] : memref<i32, 5>
      %half = scf.while (%width = %c32) : (index) -> index {{
        gpu.barrier
        %more = arith.cmpi ugt, %width, %c0 : index
        scf.condition(%more) %width : index
      }} do {{
      ^bb0(%width: index):
        %works = arith.cmpi ult, %t, %width : index
        scf.if %works {{
          %far = arith.addi %t, %width : index
          %p = memref.load %tile[%t] : {TILE}
          %q = memref.load %tile[%far] : {TILE}
          %s = arith.addi %p, %q : i32
          memref.store %s, %tile[%t] : {TILE}
        }}
        %next = arith.divui %width, %c2 : index
        scf.yield %next : index
      }}
      %total = memref.load %tile[%c0] : {TILE}
      %mine = memref.load %own[] : memref<i32, 5>
      %r = arith.addi %total, %mine : i32"""
    program = kernel_program(body, 64, 2, SHARED + " private(%own: memref<i32, 5>)")
    check(program, [g + sum(range(g // 64 * 64, g // 64 * 64 + 64)) for g in range(128)])


def test_views_vectors_and_dynamic_shared_memory_cross_a_barrier():
    body = f"""
      %bytes = gpu.dynamic_shared_memory : memref<?xi8, {WORKGROUP}>
      %ints = memref.view %bytes[%c0][] : memref<?xi8, {WORKGROUP}> to memref<4xi32, {WORKGROUP}>
      %v = vector.broadcast %x : i32 to vector<4xi32>
      %r = memref.alloca_scope -> i32 {{
        affine.for %i = 0 to 2 {{
          gpu.barrier
          memref.store %x, %ints[%t] : memref<4xi32, {WORKGROUP}>
        }}
        gpu.barrier
        %all = vector.load %ints[%c0] : memref<4xi32, {WORKGROUP}>, vector<4xi32>
        %scaled = arith.muli %all, %v : vector<4xi32>
        %sum = vector.reduction <add>, %scaled : vector<4xi32> into i32
        memref.alloca_scope.return %sum : i32
      }}"""
    check(kernel_program(body, 4, 1, "dynamic_shared_memory_size %k16"), [0, 6, 12, 18])


def test_a_called_function_knows_its_thread_and_may_wait():
    functions = """
      func.func private @neighbour() -> index {
        %t = gpu.thread_id x
        %c1 = arith.constant 1 : index
        %other = arith.xori %t, %c1 : index
        cf.br ^end
      ^end:
        return %other : index
      }
      func.func private @swap(%m: memref<?xi32>) -> i32 {
        gpu.barrier
        %other = call @neighbour() : () -> index
        %x = memref.load %m[%other] : memref<?xi32>
        gpu.barrier
        return %x : i32
      }"""
    body = """
      %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%v = %x) -> i32 {
        %w = arith.muli %v, %k2 : i32
        memref.store %w, %aux[%t] : memref<?xi32>
        %got = func.call @swap(%aux) : (memref<?xi32>) -> i32
        scf.yield %got : i32
      }"""
    check(kernel_program(body, 4, functions=functions), [8, 0, 24, 16])


@pytest.mark.parametrize(
    ("mode", "source"),
    [
        ("xor", lambda k: k ^ 3),
        ("up", lambda k: k - 3),
        ("down", lambda k: k + 3),
        ("idx", lambda k: 3),
    ],
)
def test_shuffles(mode, source):
    body = f"""
      %got, %valid = gpu.shuffle {mode} %x, %k3, %k32 : i32
      %none = arith.constant -1 : i32
      %r = arith.select %valid, %got, %none : i32"""
    sources = [(g - g % 32, source(g % 32)) for g in range(64)]
    check(kernel_program(body, 64), [first + k if 0 <= k < 32 else -1 for first, k in sources])


def test_rotate_and_broadcast():
    check(kernel_program("%r, %ok = gpu.rotate %x, 3, 8 : i32", 8), [3, 4, 5, 6, 7, 0, 1, 2])
    body = "%r = gpu.subgroup_broadcast %x, specific_lane %k5 : i32"
    check(kernel_program(body, 40), [5] * 32 + [37] * 8)


REDUCTIONS = {
    "add": lambda x, y: x + y,
    "minsi": min,
    "maxui": max,
    "and": lambda x, y: x & y,
    "or": lambda x, y: x | y,
    "xor": lambda x, y: x ^ y,
}


@pytest.mark.parametrize("kind", REDUCTIONS)
def test_reductions(kind):
    body = f"""
      %block = gpu.all_reduce {kind} %x {{}} : (i32) -> i32
      %near = gpu.subgroup_reduce {kind} %x : (i32) -> i32
      %high = arith.shli %block, %k16 : i32
      %r = arith.addi %high, %near : i32"""

    def total(first, end):
        return reduce(REDUCTIONS[kind], range(first, end))

    parts = [(0, 0, 32), (0, 32, 40), (40, 40, 72), (40, 72, 80)]
    expected = [(total(b, b + 40) << 16) + total(i, j) for b, i, j in parts for _ in range(i, j)]
    check(kernel_program(body, 40, 2), expected)


def test_clusters_of_lanes_and_a_reduction_region():
    body = "%r = gpu.subgroup_reduce add %x cluster(size = 2, stride = 2) : (i32) -> i32"
    check(kernel_program(body, 8), [2, 4, 2, 4, 10, 12, 10, 12])
    body = """
      %y = arith.addi %x, %k1 : i32
      %r = gpu.all_reduce %y {
      ^bb0(%p: i32, %q: i32):
        %product = arith.muli %p, %q : i32
        gpu.yield %product : i32
      } : (i32) -> i32"""
    check(kernel_program(body, 5), [120] * 5)


@pytest.mark.parametrize("seed", range(3))
def test_lanes_that_part_come_together_again(seed):
    divisor = random.Random(seed).choice([2, 3, 5])
    body = f"""
      %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%v = %x) -> i32 {{
        %all = gpu.subgroup_reduce maxsi %v : (i32) -> i32
        %shifted = arith.addi %t, %i : index
        %rest = arith.remui %shifted, %c{divisor} : index
        %chosen = arith.cmpi eq, %rest, %c{seed % 2} : index
        %w = scf.if %chosen -> i32 {{
          %some = gpu.subgroup_reduce add %v : (i32) -> i32
          %first = gpu.subgroup_broadcast %x, first_active_lane : i32
          %both = arith.addi %some, %first : i32
          scf.yield %both : i32
        }} else {{
          %less = arith.subi %all, %x : i32
          scf.yield %less : i32
        }}
        scf.yield %w : i32
      }}
      gpu.barrier"""
    expected = []
    for lanes in range(32), range(32, 40):
        values = {t: t for t in lanes}
        for i in range(3):
            chosen = [t for t in lanes if (t + i) % divisor == seed % 2]
            some, most = sum(values[t] for t in chosen) + chosen[0], max(values.values())
            values = {t: some if t in chosen else most - t for t in lanes}
        expected += values.values()
    check(kernel_program(body, 40), expected)


def test_device_memory_tokens_and_async_regions():
    body = """
      %any = memref.cast %out : memref<?xi32> to memref<*xi32>
      gpu.host_register %any : memref<*xi32>
      %t0 = gpu.wait async
      %device, %t1 = gpu.alloc async [%t0] (%size) : memref<?xi32, 1>
      %token, %later = async.execute -> !async.value<i32> {
        async.yield %k5 : i32
      }
      %five = async.await %later : !async.value<i32>
      %future = async.call @twice(%five) : (i32) -> !async.value<i32>
      %ten = async.await %future : !async.value<i32>
      %t2 = scf.for %i = %c0 to %c2 step %c1 iter_args(%t = %t1) -> !gpu.async.token {
        %next = gpu.memset async [%t] %device, %ten : memref<?xi32, 1>, i32
        scf.yield %next : !gpu.async.token
      }
      %t3 = gpu.memcpy async [%t2] %out, %device : memref<?xi32>, memref<?xi32, 1>
      %t4 = gpu.dealloc async [%t3] %device : memref<?xi32, 1>
      gpu.wait [%t4]"""
    twice = """
      async.func @twice(%x: i32) -> !async.value<i32> {
        %y = arith.addi %x, %x : i32
        return %y : i32
      }"""
    assert numbers(host_program(body, 3, twice)) == [10, 10, 10]


def test_printf_promotes_its_arguments():
    body = """
      %half = arith.constant 1.5 : f16
      %byte = arith.constant -3 : i8
      %yes = arith.constant true
      gpu.printf "100%% \\"%.1f\\" %d %d\\n", %half, %byte, %yes : f16, i8, i1
      %r = arith.addi %x, %k0 : i32"""
    assert run_main(kernel_program(body, 1)) == '100% "1.5" -3 1\n0\n'


def test_a_module_keeps_its_own_symbols():
    functions = """
      memref.global "private" @bias : memref<i32> = dense<1>
      gpu.module @m {
        memref.global "private" @bias : memref<i32> = dense<7>
        gpu.func @k(%out: memref<?xi32>) kernel {
          %t = gpu.thread_id x
          %g = memref.get_global @bias : memref<i32>
          %x = memref.load %g[] : memref<i32>
          memref.store %x, %out[%t] : memref<?xi32>
          gpu.return
        }
      }"""
    body = """gpu.launch_func @m::@k blocks in (%k1, %k1, %k1) threads in (%k2, %k1, %k1) : i32
        args(%out : memref<?xi32>)"""
    assert numbers(host_program(body, 3, functions)) == [7, 7, 2]


def test_an_empty_launch_does_nothing():
    body = launch("gpu.barrier  %r = arith.addi %x, %k5 : i32", 0)
    assert numbers(host_program(body, 2)) == [0, 1]


def test_recursion_through_a_barrier_is_refused():
    forever = "func.func private @f() { gpu.barrier  call @f() : () -> ()  return }"
    body = "func.call @f() : () -> ()  %r = arith.addi %x, %x : i32"
    with pytest.raises(IRError, match="it is recursive"):
        run_main(kernel_program(body, 2, functions=forever))
