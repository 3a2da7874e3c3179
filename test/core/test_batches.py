"""A module that goes through its passes in batches comes out as it does in one piece."""

import os
import re
import signal
import time
from unittest.mock import Mock

import pytest
from support.affine_programs import HELPERS, random_kernel
from support.command import pyopt
from support.tensor_programs import Program

from pyopt.batches.attempt import run_in_batches
from pyopt.batches.workers import run_tasks
from pyopt.cli.job import LARGE_INPUT
from pyopt.ir import IRError, Source
from pyopt.ir.batching import processes
from pyopt.ir.diagnostics import handling
from pyopt.parser.file import parse_source
from pyopt.passes.manager import PassManager
from pyopt.passes.pipeline import Pipeline
from pyopt.printer.file import print_op
from pyopt.printer.options import PrintOptions

LOWER = (
    "lower-affine,convert-scf-to-cf,expand-strided-metadata,finalize-memref-to-llvm,"
    "convert-arith-to-llvm,convert-func-to-llvm,convert-cf-to-llvm,reconcile-unrealized-casts"
)
BUFFERIZE = "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops}"
BUFFERIZE += ",buffer-deallocation-pipeline"


def attempt(text, passes="", workers=1, **options):
    pipeline = Pipeline.parse(f"builtin.module({passes})")
    source = Source("<test>", text)
    token = processes.set(workers)
    printing = PrintOptions(**options)
    done = run_in_batches(source, pipeline, PassManager(), printing, str, True, batch_size=1)
    processes.reset(token)
    return done


def in_batches(*arguments, **options):
    done = attempt(*arguments, **options)
    return done and "".join(done.text)


def whole(text, passes="", **options):
    module = parse_source(Source("<test>", text), True)
    PassManager().run(Pipeline.parse(f"builtin.module({passes})"), module)
    return print_op(module, PrintOptions(**options))


def function(name, body="", arguments=""):
    return f"func.func @{name}({arguments}) {{\n  {body}\n  return\n}}\n"


def constants(name, *numbers):
    body = "".join(f"  %{n} = arith.constant dense<{n}> : tensor<1xi8>\n" for n in numbers)
    values, types = ", ".join(f"%{n}" for n in numbers), ", ".join(["tensor<1xi8>"] * len(numbers))
    return f"func.func @{name}() -> ({types}) {{\n{body}  return {values} : {types}\n}}\n"


def joined(programs):
    return whole("".join(re.sub(r"@\w+", rf"\g<0>_{n}", text) for n, text in enumerate(programs)))


@pytest.fixture(scope="module")
def kernels():
    return joined(HELPERS + random_kernel(seed) for seed in range(12))


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize(
    "passes", ["", "func.func(affine-loop-unroll{unroll-factor=2}),canonicalize,cse", LOWER]
)
def test_random_kernels(kernels, passes, workers):
    assert in_batches(kernels, passes, workers) == whole(kernels, passes)


WAYS_TO_PRINT = [
    {"generic": True},
    {"debug_info": True},
    {"debug_info": True, "generic": True},
    {"debug_info": True, "local_scope": True},
    {"debug_info": True, "pretty_debug_info": True},
    {"elide_elements_above": 0},
]


@pytest.mark.parametrize("options", WAYS_TO_PRINT, ids=lambda options: ",".join(options))
@pytest.mark.parametrize("passes", ["", "canonicalize,cse", "symbol-dce,strip-debuginfo", LOWER])
def test_other_ways_to_print(kernels, passes, options):
    assert in_batches(kernels, passes, 3, **options) == whole(kernels, passes, **options)


LOCATED = """// a comment
#early = loc("model.py":3:4)
  module @m attributes {t.map = affine_map<(d0) -> (d0 + 7)>, t.at = #early} {
  func.func @f() {
    "t.op"() {map = affine_map<(d0) -> (d0 + 1)>} : () -> () loc(#named)
    return loc(fused<affine_map<(d0) -> (d0 + 2)>>[#early, "model.py":5:6])
  } loc(#late)
  func.func @g(%x: i32 loc(#named), %y: i32) {
    %z:2 = "t.op"() {map = affine_map<(d0) -> (d0 + 2)>} : () -> (i32, i32) loc(#early)
    return loc("<test>":8:36)
  }
  func.func @h() {
    return loc(callsite("layer"("model.py":5:6) at unknown))
  }
}
#late = loc("model.py":5:6)
#named = loc("layer"(#late))
"""


@pytest.mark.parametrize("options", WAYS_TO_PRINT, ids=lambda options: ",".join(options))
@pytest.mark.parametrize("workers", [1, 2])
def test_locations_that_functions_share(workers, options):
    assert in_batches(LOCATED, "", workers, **options) == whole(LOCATED, **options)


def test_a_module_that_cannot_be_cut_is_still_printed_in_parts():
    text = function("f") + function("main", "func.call @f() : () -> ()")
    assert attempt(text, "symbol-dce") is None
    expected = whole(text, "symbol-dce", debug_info=True)
    assert in_batches(text, "symbol-dce", debug_info=True) == expected


def test_a_message_about_a_type_is_not_repeated():
    body = '%m = memref.alloca() : memref<4xf32, "far">'
    done = attempt(function("f", body) + function("g", body), "finalize-memref-to-llvm")
    assert done is None


def test_a_global_has_the_location_of_its_first_use():
    text = constants("f", 1, 2) + constants("g", 2, 3) + constants("h", 3, 1)
    assert in_batches(text, BUFFERIZE, debug_info=True) == whole(text, BUFFERIZE, debug_info=True)


def test_aliases_that_differ_only_in_what_is_elided_are_left_to_the_plain_way():
    body = '"t.op"() : () -> () loc(fused<dense<[1, {}]> : tensor<2xi8>>["a"])'
    text = function("f", body.format(2)) + function("g", body.format(3))
    assert in_batches(text, debug_info=True) == whole(text, debug_info=True)
    assert attempt(text, debug_info=True, elide_elements_above=1) is None


def test_an_emptied_module_is_left_to_the_plain_way():
    text = function("f").replace("@", "private @") + function("g").replace("@", "private @")
    assert attempt(text, "symbol-dce", generic=True) is None


@pytest.fixture(scope="module")
def called_kernels(kernels):
    headers = re.findall(r"func.func (@\w+)\((.*)\)(?: -> (.*))? \{", kernels)
    lines = []
    for number, (name, parameters, results) in enumerate(headers):
        types = ", ".join(re.split(r"(?:, )?%\w+: ", parameters)[1:])
        values = ", ".join(f"%v{number}_{n}" for n in range(parameters.count("%")))
        lines += [f'{values} = "t.make"() : () -> ({types})'] * bool(values)
        lines.append(f"func.call {name}({values}) : ({types}) -> {results or '()'}")
    return whole(kernels.removesuffix("}\n") + function("all", "\n".join(lines)) + "}")


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize(
    "passes", ["", "func.func(affine-loop-unroll{unroll-factor=2})", LOWER, "inline,cse"]
)
def test_random_kernels_that_one_function_calls(called_kernels, passes, workers):
    assert in_batches(called_kernels, passes, workers) == whole(called_kernels, passes)


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(
    "first", ["", "normalize-memrefs,"], ids=["apart", "after a pass on the whole"]
)
def test_random_tensor_programs(first, workers):
    text = joined(Program(seed).text for seed in range(8))
    assert in_batches(text, first + BUFFERIZE, workers) == whole(text, first + BUFFERIZE)


ALLOCATE = '%m = memref.alloc() : memref<4xf32>\n  "t.use"(%m) : (memref<4xf32>) -> ()'
FREE = "memref.dealloc %m : memref<4xf32>"
ASSERT = 'cf.assert %c, "no"'
LAUNCH = """gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n)
    threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) {
    gpu.terminator
  }
"""
SUMS = """%one = arith.constant 1 : i32
  %y = arith.addi %x, %one : i32
  %z = arith.addi %y, %one : i32
  "t.use"(%z) : (i32) -> ()"""
VECTOR = "tensor<8xf32, #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>>"
INSERT = f"%r = tensor.insert %x into %t[%i] : {VECTOR}", f"%t: {VECTOR}, %x: f32, %i: index"


def sorting(name, *algorithms):
    sort = "sparse_tensor.sort {} %n, %m {{perm_map = affine_map<(i) -> (i)>}} : memref<?xindex>"
    return function(
        name, "\n  ".join(map(sort.format, algorithms)), "%n: index, %m: memref<?xindex>"
    )


SORTS = (
    sorting("a", "hybrid_quick_sort")
    + sorting("b", "heap_sort", "quick_sort")
    + sorting("c")
    + sorting("d", "heap_sort", "insertion_sort_stable")
)


def calling(*names):
    return "\n  ".join(f"func.call @{name}() : () -> ()" for name in names)


def program(callee, call, arguments=""):
    """Calls join it all, and `call` is far from its callee."""
    between = [f"g{n}" for n in range(4)]
    main = function("main", f"{calling(*between)}\n  {call}", arguments)
    return callee + "".join(map(function, between)) + main


WITH_MAP = "%z = arith.constant {t.m = affine_map<() -> (1)>} 0 : i1"
BUFFER = "%m: memref<4xf32>"
PASS_BUFFER = "func.call @f(%m) : (memref<4xf32>) -> ()"
EMPTY = "%t = bufferization.alloc_tensor() size_hint=%i : " + VECTOR
CHAIN = "".join(
    function(f"f{n}", f"call @f{n + 1}() {{t.m = affine_map<() -> ({n % 9})>}} : () -> ()")
    for n in range(80)
) + function("f80")
SAME = {
    "helpers of two passes": (
        function("first", *INSERT) + SORTS + function("e", *INSERT),
        "sparse-tensor-codegen,sparse-buffer-rewrite,canonicalize",
    ),
    "a helper amid the batch that goes first": (
        "func.func private @p()\n"
        + "".join(function(f"a{n}") for n in range(20))
        + function("b", f"{calling('p', 'c')}\n  {WITH_MAP}")
        + function("d", *INSERT)
        + function("c", WITH_MAP),
        "sparse-tensor-codegen",
    ),
    "a signature on several lines": (
        program(function("f", "", "\n    %m: memref<4xf32>\n"), PASS_BUFFER, BUFFER),
        "cse",
    ),
    "a callee whose attributes change its calls": (
        program(
            function("f", "", BUFFER).replace(") {", ") attributes {llvm.bareptr} {"),
            PASS_BUFFER,
            BUFFER,
        ),
        LOWER,
    ),
    "an internal callee with a C interface": (
        program(
            function("f", "", BUFFER).replace(
                ") {",
                ") attributes {llvm.emit_c_interface, llvm.linkage = #llvm.linkage<internal>} {",
            ),
            PASS_BUFFER,
            BUFFER,
        ),
        LOWER,
    ),
    "calls in the llvm dialect": (
        whole(program(function("f"), calling("f")), LOWER).replace("func @f", "func internal @f"),
        "canonicalize",
    ),
    "a pass that follows calls, before one that does not": (
        program(
            function("f", SUMS, "%x: i32").replace("@", "private @"),
            "%c = arith.constant 1 : i32\n  func.call @f(%c) : (i32) -> ()",
        ),
        "sccp,canonicalize",
    ),
    "aliases of the batch that goes first": (
        program(
            function("f", '"t.op"() {m = affine_map<() -> (1)>} : () -> ()'),
            calling("f")
            + '\n  "t.op"() {m = [affine_map<() -> (2)>, affine_map<() -> (1)>]} : () -> ()',
        ),
        "",
    ),
    "helpers before their last callers": (SORTS, "sparse-buffer-rewrite"),
    "helpers that local passes follow": (
        SORTS,
        "sparse-buffer-rewrite,canonicalize,func.func(cse)",
    ),
    "helpers that a later pass sees": (SORTS + function("e"), "sparse-buffer-rewrite,inline"),
    "a helper before its first caller": (
        function("a") + function("b", *INSERT) + function("c", *INSERT),
        "sparse-tensor-codegen",
    ),
    "a dead function": (function("a") + function("b").replace("@", "private @"), "symbol-dce"),
    "numbered strings": (function("a", ASSERT, "%c: i1") + function("b", ASSERT, "%c: i1"), LOWER),
    "numbered constants": (
        constants("a", 1, 2) + constants("b", 3) + constants("c", 2, 4),
        BUFFERIZE,
    ),
    "numbered kernels": (
        function("a", LAUNCH * 2, "%n: index") + function("b", LAUNCH * 3, "%n: index"),
        "gpu-kernel-outlining,gpu.module(convert-gpu-to-nvvm)",
    ),
    "kernels that are compiled": (
        function("a", LAUNCH * 2, "%n: index") + function("b", LAUNCH, "%n: index"),
        "gpu-lower-to-nvvm-pipeline{cubin-format=isa}",
    ),
    "the kernels of one function": (
        function("a", LAUNCH * 3, "%n: index"),
        "gpu-kernel-outlining,gpu.module(convert-gpu-to-nvvm)",
    ),
    "declarations in the order first needed": (
        function("a", FREE, "%m: memref<4xf32>")
        + function("b", ALLOCATE)
        + function("c", ALLOCATE),
        LOWER,
    ),
    "a declaration that all use": (
        function("a", "call @p() : () -> ()")
        + "func.func private @p()\n"
        + function("b", "call @p() : () -> ()"),
        LOWER,
    ),
    "a call across others": (
        function("a", "call @c() : () -> ()") + function("b") + function("c") + function("d"),
        "inline",
    ),
    "a chain of calls that is cut": (function("first") + CHAIN, "cse"),
    "a batch that is printed in parts": (function("first") + CHAIN, "sccp"),
    "aliases that are printed alike": (
        function("a", '"t.op"() {m = affine_map<(i, j, k) -> ((i + j) + k)>} : () -> ()')
        + function("b", '"t.op"() {m = affine_map<(i, j, k) -> (i + (j + k))>} : () -> ()'),
        "",
    ),
    "aliases inside aliases": (
        function("a", '"t.op"() {l = loc(fused<affine_map<(i) -> (i + 1)>>["x"])} : () -> ()')
        + function("b", '"t.op"() {l = loc("x"), m = affine_map<(i) -> (i + 2)>} : () -> ()'),
        "",
    ),
    "aliases that only arguments want": (
        function("a", "", "%x: i1 {t.m = [affine_map<(i) -> (i + 1)>, affine_map<(i) -> (i + 2)>]}")
        + function("b", '"t.op"() {m = affine_map<(i) -> (i + 2)>} : () -> ()'),
        "",
    ),
    "a module with attributes": (
        "module @m attributes {t.m = affine_map<() -> (0)>} {\n"
        + function("a", '"t.op"() {m = affine_map<() -> (1)>} : () -> ()')
        + function("b")
        + "}\n",
        "cse",
    ),
    "locations defined at the end": (
        function("a", '"t.op"() : () -> () loc(#l)') + function("b") + '#l = loc("x")\n',
        "cse",
    ),
    "a limit on rewrites": (
        "".join(function(name, SUMS, "%x: i32") for name in "ab"),
        "canonicalize{max-num-rewrites=1 max-iterations=1}",
    ),
    "aliases, after a pass on the whole": (
        function("a", '"t.op"() {m = affine_set<(i) : (i >= 0)>} : () -> ()')
        + function("b", '"t.op"() {m = affine_map<(i) -> (i + 2)>} : () -> ()'),
        "cse,normalize-memrefs",
    ),
    "CRLF": ((function("a") + function("b")).replace("\n", "\r\n"), "cse"),
}
GIVEN_UP = {
    "a buffer without room that reaches a helper": (
        function("a", *INSERT) + function("b", f"{EMPTY}\n  {INSERT[0]}", "%x: f32, %i: index"),
        "sparse-tensor-codegen,sparse-buffer-rewrite",
    ),
    "a call of the wrong type from afar": (program(function("f"), PASS_BUFFER, BUFFER), ""),
    "a far callee whose effects matter": (
        program(
            function("f", "", BUFFER),
            "affine.for %i = 0 to 4 { affine.for %j = 0 to 4 {"
            f" affine.store %x, %m[%j] : memref<4xf32> {PASS_BUFFER} }} }}",
            f"{BUFFER}, %x: f32",
        ),
        "func.func(affine-loop-tile{tile-size=2})",
    ),
    "a message without a place, which a stand-in would repeat": (
        program(
            function("f", "", "%m: memref<4xf32, affine_map<(i) -> (i mod 2)>>"),
            "%p = func.constant @f : (memref<4xf32, affine_map<(i) -> (i mod 2)>>) -> ()",
        ),
        "convert-to-llvm",
    ),
    "a helper that another batch has": (
        whole(sorting("a", "heap_sort"), "sparse-buffer-rewrite")
        .removesuffix("}\n")
        .partition("{\n")[2]
        + sorting("b", "heap_sort"),
        "sparse-buffer-rewrite",
    ),
    "a declaration that is used only from afar": (
        "func.func private @p()\n" + function("a") + function("b", "call @p() : () -> ()"),
        "symbol-dce",
    ),
    "a constant that has a global already": (
        'memref.global "private" constant @g : memref<1xi8> = dense<1>\n' + constants("a", 1),
        BUFFERIZE,
    ),
    "a declaration that another batch has": (
        "llvm.func @malloc(i64) -> !llvm.ptr\n" + function("a", ALLOCATE),
        LOWER,
    ),
    "a value of the module, after a pass on the whole": (
        function("a") + "%x = arith.constant 0 : i1\n" + function("b"),
        "normalize-memrefs",
    ),
    "one name twice": (function("a") + function("b") + function("a"), ""),
    "an unknown callee": (function("a") + function("b", "call @x() : () -> ()"), ""),
    "a value of the module": (function("a") + "%x = arith.constant 0 : i1\n" + function("b"), ""),
    "an alias used before it is defined": (
        function("a") + function("b", '"t.op"() {a = #late} : () -> ()') + "#late = 1\n",
        "",
    ),
    "a location as an argument's attribute": (
        function("a") + function("b", "", '%x: i1 {t.l = loc(fused["x", "y"])}'),
        "",
    ),
    "distinct attributes": (
        function("a") + function("b", '"t.op"() {a = distinct[0]<>} : () -> ()'),
        "",
    ),
}


@pytest.mark.parametrize(("text", "passes"), SAME.values(), ids=SAME)
def test_what_batches_share(text, passes):
    assert in_batches(text, passes) == whole(text, passes)


@pytest.mark.parametrize(("text", "passes"), GIVEN_UP.values(), ids=GIVEN_UP)
def test_what_needs_the_whole_module(text, passes):
    assert in_batches(text, passes) is None


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("first", ["", "normalize-memrefs,"])
def test_messages_come_pass_by_pass(first, workers):
    load = "affine.for %i = 0 to 999 { %v = affine.load %m[%i] : memref<999xf32> }"
    text = "".join(function(f"f{n}", load, "%m: memref<999xf32>") for n in range(8))
    copy = "func.func(affine-data-copy-generate{fast-mem-capacity=0 generate-dma=false})"
    passes = f"{first}{copy},symbol-dce,{copy}"
    expected = []
    with handling(expected.append):
        output = whole(text, passes)
    done = attempt(text, passes, workers)
    assert expected
    assert ("".join(done.text), done.messages) == (output, list(map(str, expected)))


@pytest.mark.parametrize(("passes", "forks"), [("cse", False), (LOWER, True)])
def test_many_ops_in_memory_are_shared_only_if_they_multiply(monkeypatch, passes, forks):
    text, passes = (
        "".join(function(f"f{n}", ALLOCATE) for n in range(20)),
        f"normalize-memrefs,{passes}",
    )
    monkeypatch.setattr("pyopt.batches.runner._MOST_COPIED", 10)
    monkeypatch.setattr("os.fork", Mock(wraps=os.fork))
    assert in_batches(text, passes, 2) == whole(text, passes)
    assert os.fork.called == forks


def test_a_failure_on_the_whole_module_is_final():
    text = function("a") + function("b", "return %x : i1")
    with pytest.raises(IRError) as expected:
        whole(text)
    assert str(attempt(text, "normalize-memrefs").error) == str(expected.value)


def test_a_few_slow_tasks_are_shared(monkeypatch):
    def pids():
        token = processes.set(2)
        done = run_tasks(lambda n: (n, time.sleep(0.1) or os.getpid()), 5)
        processes.reset(token)
        assert [number for number, _ in done] == list(range(5))
        return {pid for _, pid in done}

    assert len(pids()) == 2
    monkeypatch.setattr("pyopt.batches.workers._SLOW_SECONDS", 1000)
    assert pids() == {os.getpid()}


def many_functions(separator=""):
    body = "%a = arith.addi %x, %x : i32\n  %b = arith.addi %x, %x : i32"
    count = LARGE_INPUT // 100
    return separator.join(function(f"f{n}", body, "%x: i32") for n in range(count))


@pytest.mark.parametrize("separator", ["", "// -----\n"])
@pytest.mark.parametrize("fault", ["", "func.func @bad() {\n  return %x : i32\n}\n"])
def test_the_command_on_a_large_input(separator, fault):
    complaint = "%m: memref<4xf32, affine_map<(i) -> (i mod 2)>>"
    parts = function("first", "", complaint), many_functions(separator), fault
    text = separator.join([*parts, function("last", "", complaint)])
    flags = "--split-input-file", "--cse", "--convert-func-to-llvm"
    # Remarks need the module whole, and this filter lets none through.
    plain = pyopt(*flags, "--remarks-filter=none", stdin=text)
    assert plain.returncode == bool(fault)
    assert plain.stderr
    for threads in [], ["--mlir-disable-threading"]:
        done = pyopt(*flags, *threads, stdin=text)
        assert (done.returncode, done.stdout, done.stderr) == (
            plain.returncode,
            plain.stdout,
            plain.stderr,
        )


def test_workers_when_child_signals_are_ignored():
    text = many_functions()
    done = pyopt(stdin=text, preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    assert (done.returncode, done.stdout) == (0, whole(text) + "\n")
