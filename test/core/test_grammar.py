"""The grammar files are the truth: stock Lark, given the same text, must agree with pyopt."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lark import Lark, LarkError, Token, Tree

import pyopt.parser
from pyopt.ir import IRError, Source
from pyopt.parser import attribute_parser, driver, pipeline
from pyopt.parser.actions.symbols import dialect_body_end
from pyopt.parser.file import parse_source
from pyopt.parser.pipeline import parse_pipeline
from pyopt.parser.precompile import compile_all
from pyopt.printer.file import print_op
from pyopt.printer.options import PrintOptions
from pyopt.spec.registry import OPS

FOLDER = Path(pyopt.parser.__file__).parent


def stock(name, start, **patterns):
    """With the tokens that are scanned by hand as patterns, good for two levels of brackets."""
    text = (FOLDER / name).read_text()
    for declared, pattern in patterns.items():
        text = text.replace(f"%declare {declared}", f"{declared}.2: /{pattern}/")
    return Lark(text, start=start, parser="earley", lexer="dynamic")


MLIR = stock("mlir.lark", ["attribute", "file"], DIALECT_BODY=r"<([^<>]|<[^<>]*>)*>")
PIPELINE = stock("pipeline.lark", ["pipeline"], OPTION_VALUE=r"=([^\s{}]|\{[^{}]*\})*")


def plain(node):
    if isinstance(node, Tree):
        return (str(node.data), [plain(child) for child in node.children])
    return str(node) if isinstance(node, Token) else node


def tree_action(name):
    return lambda p, parts, start: (
        name,
        [x.text if isinstance(x, driver.Token) else x for x in parts],
    )


TREES = driver.Grammar("mlir", tree_action, {}, {"DIALECT_BODY": dialect_body_end})

ATTRIBUTES = [
    "-12 : si8",
    "1.5e3",
    '"a\\22" : i1',
    "[true, unit, [], {}]",
    '{a, "b c" = @x::@"y z"}',
    "(i1, index) -> (f32, none)",
    "() -> tuple<complex<bf16>>",
    "memref<?x0x4xf8E4M3FN, strided<[1, ?, -2], offset: 3>, 1>",
    "tensor<*xvector<2x[4]xi1>>",
    "dense<[[1, -2], [(3, 4), false]]> : tensor<2x2xi8>",
    'sparse<[[0]], "0x01"> : tensor<2xi8>',
    "dense_resource<weights> : tensor<2xi8>",
    "array<i16: 1, -2>",
    "array<f32>",
    "distinct[1]<2>",
    "affine_map<(i, j)[n] -> (-i + 2 * (j - n) floordiv 3, j mod 2)>",
    "affine_set<(i) : (i >= 0, 4 == i)>",
    'loc(fused<1>["a":1:2 to :3, callsite("f"(unknown) at "g")])',
    "#demo.pair<1, <2>> : !demo.unit",
]


@pytest.mark.parametrize("text", ATTRIBUTES)
def test_the_driver_builds_larks_tree(text):
    p = attribute_parser.AttributeParser(Source("test", text), True)
    assert TREES.parse("attribute", p) == plain(MLIR.parse(text, start="attribute"))
    assert p.position == len(text)


GENERIC = """
#m = affine_map<(d) -> (d)>
%a:2, %b = "d.make"() <{p = 1}> ({
^entry(%x: i1 loc("x")):
  "d.branch"(%x)[^next] : (i1) -> ()
^next:
  "d.end"() {m = #m} : () -> () loc(unknown)
}, {}) : () -> (i1, i1, i1)
"d.use"(%a#1, %b) : (i1, i1) -> ()
"""


def accepts(parse, text):
    try:
        parse(text)
    except (IRError, LarkError):
        return False
    return True


def parse_file(text):
    return parse_source(Source("test", text), allow_unregistered=True)


def test_lark_reads_what_the_printer_writes():
    text = print_op(parse_file(GENERIC), PrintOptions(generic=True, debug_info=True))
    assert len(list(MLIR.parse(text, start="file").find_data("operation"))) == 5


@pytest.mark.parametrize("position", [n for n, char in enumerate(GENERIC) if char in "()[]{}<>=,"])
def test_both_refuse_an_op_with_punctuation_missing(position):
    text = GENERIC[:position] + " " + GENERIC[position + 1 :]
    assert not accepts(lambda text: MLIR.parse(text, start="file"), text)
    assert not accepts(parse_file, text)


@pytest.mark.parametrize(
    "text",
    ["a.b(c, any(d{x=1,2 y z={p q}}), e.f())", "a{}", "", "a(", "a)", "a,,b", "a{x=1", "(a)"],
)
def test_pipelines_agree(text):
    assert accepts(parse_pipeline, text) == accepts(PIPELINE.parse, text)


PATTERNS = {
    name: rule
    for grammar in (attribute_parser.GRAMMAR, pipeline.GRAMMAR)
    for name, rule in grammar.definitions.items()
    if rule[0] == "regex"
}


@pytest.mark.parametrize("name", PATTERNS)
@settings(derandomize=True, max_examples=25, deadline=None)
@given(data=st.data())
def test_a_tokens_table_matches_what_its_pattern_does(name, data):
    _, pattern, (table,) = PATTERNS[name]
    regex = re.compile(pattern, re.ASCII)
    token = data.draw(st.from_regex(regex, fullmatch=True))
    for length in range(len(token) + 1):
        for after in ["", *'0ex.<-+ "\\\n\0é', token]:
            text = "?" + token[:length] + after
            found = regex.match(text, 1)
            assert driver.longest_match(table, text, 1) == (found.end() if found else -1)


def test_every_op_has_a_valid_rule_and_a_summary():
    compile_all()
    assert len(OPS) > 100
    assert [name for name, info in OPS.items() if not info.cls.__doc__] == []
