"""Folds and expansions give what the machine computes."""

import cmath
import itertools
import math
import struct

import pytest
from support.execution import assert_same_output, run_main

from pyopt.ir import Source, to_signed
from pyopt.ir.floats import FORMATS
from pyopt.parser.file import parse_source
from pyopt.passes.manager import run_passes

RUNTIME = "func.func private @printI64(i64)\nfunc.func private @printNewline()\n"


def printing(type, name="%r"):
    """Prints the value's bits, as a signed number."""
    lines = []
    if type[0] in "fb":
        width = FORMATS[type].width
        lines.append(f"{name}_bits = arith.bitcast {name} : {type} to i{width}")
        name, type = f"{name}_bits", f"i{width}"
    if type != "i64":
        cast = "index_cast" if type == "index" else "extsi"
        lines.append(f"{name}_wide = arith.{cast} {name} : {type} to i64")
        name = f"{name}_wide"
    return "\n".join(
        [*lines, f"call @printI64({name}) : (i64) -> ()", "call @printNewline() : () -> ()"]
    )


def program(body, type, rows):
    """Runs `body` on each row, as the arguments %a and %b, so that nothing folds until inlined."""
    types = ", ".join([type] * len(rows[0]))
    parameters = ", ".join(f"%{name}: {type}" for name in "ab"[: len(rows[0])])
    calls = []
    for number, row in enumerate(rows):
        names = [f"%v{number}_{position}" for position in range(len(row))]
        calls += [f"{n} = arith.constant {x} : {type}" for n, x in zip(names, row, strict=True)]
        calls.append(f"call @compute({', '.join(names)}) : ({types}) -> ()")
    main = "\n".join(calls)
    return f"""{RUNTIME}
        func.func private @compute({parameters}) {{ {body}\n return }}
        func.func @main() {{ {main}\n return }}"""


def numbers(output):
    return [int(line) for line in output.split()]


def literals(type, values):
    return [f"0x{FORMATS[type].encode(value):X}" for value in values]


def assert_folds_alike(body, type, rows):
    source, passes = program(body, type, rows), "inline,canonicalize"
    module = parse_source(Source("<test>", source))
    run_passes(module, passes)
    assert {op.name for op in module.walk() if op.results} == {"arith.constant"}
    return assert_same_output(source, passes)


INTEGERS = [-128, -127, -7, -1, 0, 1, 3, 126, 127]
PAIRS = list(itertools.product(INTEGERS, repeat=2))
DIVISIBLE = [(n, d) for n, d in PAIRS if d and -128 not in (n, d)]
FLOATS = [0.0, -0.0, 1.0, -2.5, 0.1, 65000.0, 1e-7, math.inf]


@pytest.mark.parametrize(
    ("names", "rows"),
    [
        ("addi subi muli andi ori xori maxsi maxui minsi minui", PAIRS),
        ("divsi divui remsi remui ceildivsi ceildivui floordivsi", DIVISIBLE),
        ("shli shrsi shrui", list(itertools.product(INTEGERS, [0, 1, 7]))),
    ],
)
def test_integer_folds_and_expansions(names, rows):
    body = "\n".join(
        f"%{n} = arith.{n} %a, %b : i8\n{printing('i8', '%' + n)}" for n in names.split()
    )
    printed = assert_folds_alike(body, "i8", rows)
    assert run_main(program(body, "i8", rows), "arith-expand") == printed


@pytest.mark.parametrize("name", ["mulsi_extended", "mului_extended"])
def test_wide_products(name):
    body = f"%low, %r = arith.{name} %a, %b : i8\n{printing('i8', '%low')}\n{printing('i8')}"
    assert_folds_alike(body, "i8", PAIRS)


@pytest.mark.parametrize("type", ["f32", "f64"])
def test_float_folds_and_expansions(type):
    rows = list(itertools.product(literals(type, FLOATS), literals(type, FLOATS[:-1])))
    steps = [
        f"%{n} = arith.{n} %a, %b : {type}\n{printing(type, '%' + n)}"
        for n in ("addf", "subf", "maximumf", "minimumf")
    ]
    steps += [
        f"%{p} = arith.cmpf {p}, %a, %b : {type}\n{printing('i1', '%' + p)}"
        for p in ("oeq", "ult", "oge")
    ]
    printed = assert_folds_alike("\n".join(steps), type, rows)
    assert run_main(program("\n".join(steps), type, rows), "arith-expand") == printed


def test_math_folds():
    names = "absf atan ceil cos erf exp exp2 floor round roundeven sin tanh trunc".split()
    body = "\n".join(f"%{n} = math.{n} %a : f32\n{printing('f32', '%' + n)}" for n in names)
    body += f"\n%r = math.atan2 %a, %a : f32\n{printing('f32')}"
    assert_folds_alike(body, "f32", [(x,) for x in literals("f32", [*FLOATS[:-1], 0.5, 3.5])])


def test_library_calls():
    body = f"%s = math.sqrt %a : f16\n%r = math.floor %s : f16\n{printing('f16')}"
    rows = [(x,) for x in literals("f16", [0.0, 2.0, 170.0])]
    assert_same_output(program(body, "f16", rows), "convert-math-to-libm")


@pytest.mark.parametrize(
    ("body", "type", "argument", "expected"),
    [
        (
            "%n = arith.index_cast %a : index to i8\n%r = arith.index_cast %n : i8 to index",
            "index",
            300,
            44,
        ),
        (
            "%d = arith.sitofp %a : i64 to f64\n%s = arith.truncf %d : f64 to f32\n"
            "%r = arith.fptosi %s : f32 to i64",
            "i64",
            2**60 + 2**36 + 1,
            2**60,
        ),
        (
            "%one = index.constant 1\n%zero = index.constant 0\n%d = index.sub %a, %one\n"
            "%c = index.cmp sgt(%d, %zero)\n%r = index.castu %c : i1 to index",
            "index",
            -(2**63),
            1,
        ),
    ],
    ids=["narrow index", "two roundings", "wrapped difference"],
)
def test_patterns_that_would_change_the_result_are_refused(body, type, argument, expected):
    source = program(f"{body}\n{printing(type)}", type, [(argument,)])
    assert numbers(assert_same_output(source, "canonicalize")) == [expected]


@pytest.mark.parametrize("relation", ["oeq", "one", "olt", "ole", "ugt", "uge"])
@pytest.mark.parametrize("conversion", ["sitofp", "uitofp"])
def test_comparing_a_converted_integer(conversion, relation):
    body = f"%x = arith.{conversion} %a : i8 to f32\n"
    for n, bound in enumerate(
        literals("f32", [-200, -7.5, -7, -0.5, -0.0, 0.5, 3, 127.5, 300, math.inf])
    ):
        body += f"%k{n} = arith.constant {bound} : f32\n"
        body += f"%c{n} = arith.cmpf {relation}, %x, %k{n} : f32\n{printing('i1', f'%c{n}')}\n"
    assert_same_output(program(body, "i8", [(n,) for n in INTEGERS]), "canonicalize")


def test_index_division_at_the_ends_of_the_range():
    rows = [(-(2**63), 2), (1 - 2**63, -1), (2**63 - 1, -1), (7, -2), (-7, -2), (0, 5)]
    body = f"%r = index.ceildivs %a, %b\n%s = index.floordivs %a, %b\n{printing('index')}\n"
    printed = run_main(program(body + printing("index", "%s"), "index", rows))
    assert numbers(printed) == [q for n, d in rows for q in (-(-n // d), n // d)]


@pytest.mark.parametrize(
    ("type", "option"), [("bf16", "include-bf16"), ("f4E2M1FN", "include-f4e2m1")]
)
def test_small_floats_round_to_nearest_even(type, option):
    small, single = FORMATS[type], FORMATS["f32"]
    values = [n / 8 for n in range(-56, 57)] + [-0.0, -0.3, 1.00390625, 1.01171875, 1e30]
    body = f"%n = arith.truncf %a : f32 to {type}\n%r = arith.extf %n : {type} to f32\n"
    source = program(body + printing("f32"), "f32", [(x,) for x in literals("f32", values)])
    expected = [to_signed(small.convert(small.encode(x), single), 32) for x in values]
    assert numbers(run_main(source, f"arith-expand{{{option}}}")) == expected


SCALES = {1.4: 1, 1.5: 2, 3.0: 4, 5.9: 4, 0.0: 2.0**-127, 1.5 * 2.0**-127: 2.0**-126}


def test_scales_round_to_the_nearest_power():
    body = "%n = arith.truncf %a : f32 to f8E8M0FNU\n%r = arith.extf %n : f8E8M0FNU to f32\n"
    source = program(body + printing("f32"), "f32", [(x,) for x in literals("f32", SCALES)])
    printed = run_main(source, "arith-expand{include-f8e8m0}")
    assert numbers(printed) == [FORMATS["f32"].encode(x) for x in SCALES.values()]


def complex_results(steps, points, passes):
    """`steps` compute %w from %z."""
    body = f"""%z = complex.create %a, %b : complex<f64>\n{steps}
        %x = complex.re %w : complex<f64>\n%y = complex.im %w : complex<f64>
        {printing("f64", "%x")}\n{printing("f64", "%y")}"""
    rows = [literals("f64", [z.real, z.imag]) for z in points]
    words = numbers(run_main(program(body, "f64", rows), passes))
    parts = [struct.unpack("<d", struct.pack("<q", word))[0] for word in words]
    return [complex(x, y) for x, y in zip(parts[::2], parts[1::2], strict=True)]


POINTS = [0.5 + 0.25j, -2 + 1j, 3 - 0.125j, -0.75 - 4j]
COMPLEX_FUNCTIONS = {
    **{f"{name} %z": getattr(cmath, name) for name in "exp log sin cos tan tanh sqrt".split()},
    "expm1 %z": lambda z: cmath.exp(z) - 1,
    "log1p %z": lambda z: cmath.log(1 + z),
    "rsqrt %z": lambda z: 1 / cmath.sqrt(z),
    "sign %z": lambda z: z / abs(z),
    "conj %z": complex.conjugate,
    "mul %z, %z": lambda z: z * z,
    "pow %z, %z": lambda z: z**z,
}


@pytest.mark.parametrize("op", COMPLEX_FUNCTIONS)
def test_complex_functions(op):
    got = complex_results(
        f"%w = complex.{op} : complex<f64>", POINTS, "convert-complex-to-standard"
    )
    assert got == pytest.approx([COMPLEX_FUNCTIONS[op](z) for z in POINTS], rel=1e-12)


@pytest.mark.parametrize("lowering", ["convert-complex-to-standard", "convert-complex-to-llvm"])
def test_complex_division(lowering):
    steps = (
        "%k = complex.constant [3.0, 4.0] : complex<f64>\n%w = complex.div %k, %z : complex<f64>"
    )
    basic = complex_results(steps, POINTS, lowering + "{complex-range=basic}")
    assert basic == pytest.approx([(3 + 4j) / z for z in POINTS])
    hard = [1e200 + 1e200j, 0j, complex(math.inf, math.inf)]
    tiny, infinite, zero = complex_results(steps, hard, lowering + "{complex-range=improved}")
    assert tiny * 1e200 == pytest.approx(3.5 + 0.5j)
    assert (infinite, zero) == (complex(math.inf, math.inf), 0)


def test_complex_identities_that_do_not_hold_are_refused():
    logarithm = "%e = complex.exp %z : complex<f64>\n%w = complex.log %e : complex<f64>"
    assert complex_results(logarithm, [7j], "canonicalize") == pytest.approx([(7 - math.tau) * 1j])
    absorbed = """%k = complex.constant [1.0e30, 0.0] : complex<f64>
        %d = complex.sub %z, %k : complex<f64>\n%w = complex.add %d, %k : complex<f64>"""
    assert complex_results(absorbed, [1 + 0j], "canonicalize") == [0]


def test_integer_powers():
    rows = [(x, n) for x, n in PAIRS if x or n >= 0]
    body = f"%r = math.ipowi %a, %b : i8\n{printing('i8')}"
    assert_folds_alike(body, "i8", rows)


def test_float_powers_and_clamping():
    body = f"""%x = arith.sitofp %a : i64 to f32
        %p = math.fpowi %x, %b : f32, i64
        %low = arith.constant -5.0 : f32
        %high = arith.constant 100.0 : f32
        %r = math.clampf %p to [%low, %high] : f32
        {printing("f32")}"""
    printed = run_main(program(body, "i64", [(2, -2), (-3, 4), (-2, 3), (7, 0), (2, 2**40)]))
    expected = [to_signed(FORMATS["f32"].encode(x), 32) for x in (0.25, 81, -5, 1, 100)]
    assert numbers(printed) == expected


@pytest.mark.parametrize("type", ["f16", "f64"])
def test_classes_of_float(type):
    names = ["isinf", "isnormal", "isnan", "isfinite"]
    body = "\n".join(f"%{n} = math.{n} %a : {type}\n{printing('i1', '%' + n)}" for n in names)
    rows = [(x,) for x in literals(type, [*FLOATS, -math.inf, math.nan, 2.0**-14, 5e-324])]
    assert_folds_alike(body, type, rows)
