"""Small random changes to the text of IR and of pipelines."""

import re

TYPES = """i0 i1 i7 i8 i32 i64 i128 si32 ui8 index f16 bf16 f32 f64 f80 f8E4M3FN none complex<f32>
complex<i8> tuple<> vector<f32> vector<1xi1> vector<4xf32> vector<4xi1> vector<4xindex> vector<[4]xi32>
vector<2x4xf32> vector<2x[4]xf32> tensor<f32> tensor<0xf32> tensor<4xi32> tensor<?xindex> tensor<?x?xf32>
tensor<*xf32> tensor<4xvector<4xf32>> memref<f32> memref<0xf32> memref<?xi8> memref<4x?xf32> memref<*xf32>
memref<4xvector<4xf32>> memref<4xf32,"space"> memref<?xf32,strided<[?],offset:?>>
memref<8xf32,affine_map<(d0)->(d0*2)>> !llvm.ptr !llvm.struct<()> !llvm.array<2xi8> (i32)->i32""".split()
ATTRIBUTES = [
    *'unit true 0 -1 1.5 "" "x" [] [0] [[]] [[0,1]] ["x"] [{}] {} @f @f::@g i32 dense<0>:tensor<2xi32>'.split(),
    *"0:i32 7:index array<i32> array<i64> array<i32:1> array<i64:-1,5> array<f32:1.0> ()->()".split(),
    *"affine_map<()->()> affine_map<(d0)[s0]->(d0+s0,0)> affine_set<(d0):(d0>=0)>".split(),
]
NUMBERS = [0, 0, 1, 2, 3, 5, -1, -1, -2, 64, 2**31, 2**63 - 1, -(2**63), 2**64]
CHARACTERS = '()[]{}<>,:=?*+-#!%^@"\\x0.é²\0\n'

_TOKEN = re.compile(r'"[^"\n]*"|[%^@#!]?[\w.$]+|->|\S')
_SCALAR = re.compile(r"(?:\b|(?<=x))(?:[su]?i\d+|b?f\d\d|index)\b")
_SHAPED = re.compile(r"(?:vector|tensor|memref|complex|![\w.]+)<(?:->|[^<>]|<(?:->|[^<>])*>)*>")
_NUMBER = re.compile(r"(?:(?<![\w%^#.])|(?<=[\d?\]]x))(?:-?\d+|\?)")
_SIZE = re.compile(r"(?<=[<x])(?:\d+|\?|\[\d+\])x")
_VALUE = re.compile(r"%[\w.$]+(?:#\d+)?")
_ITEM = r"(?:->|[^,()\[\]{}<>\n]|\([^()\n]*\)|\[[^\[\]\n]*\]|<(?:->|[^<>\n])*>)+"
_LISTED = re.compile(rf"(?<=[(\[{{,])({_ITEM})(?=[)\]}},])")
_ATTRIBUTE = re.compile(rf"(?<=\w = ){_ITEM}(?=[,}}])")
_BODY = re.compile(r"\{\n[^{}]*\}")
_OP_NAME = re.compile(r'(?<=[" ])[a-z_]+\.[\w.]+(?=[" ])')
_GENERIC_OP = re.compile(r'"\(([^()]*)\)(.*) : \((.*?)\) -> (.*)')


def _edit(rng, text, pattern, change, everywhere=0.0):
    """Changes one match; or, so that types still agree, every piece of text that equals it."""
    matches = list(pattern.finditer(text))
    if not matches:
        return text
    chosen = rng.choice(matches)
    new = change(chosen.group())
    if rng.random() < everywhere:
        return pattern.sub(lambda m: new if m.group() == chosen.group() else m.group(), text)
    return text[: chosen.start()] + new + text[chosen.end() :]


def _swap(rng, text, pattern):
    return _edit(rng, text, pattern, lambda _: rng.choice(pattern.findall(text)))


def swap_type(rng, text):
    pattern = _SHAPED if rng.random() < 0.6 and _SHAPED.search(text) else _SCALAR
    return _edit(rng, text, pattern, lambda _: rng.choice(TYPES), 0.8)


def reshape(rng, text):
    sizes = ["", "", "?x", "0x", "1x", "[2]x", "3x", "2x2x"]

    def change(type):
        return _edit(rng, type, _SIZE, lambda _: rng.choice(sizes))

    return _edit(rng, text, _SHAPED, change, 0.8)


def change_number(rng, text):
    return _edit(rng, text, _NUMBER, lambda _: str(rng.choice(NUMBERS)), 0.3)


def swap_attribute(rng, text):
    return _edit(rng, text, _ATTRIBUTE, lambda _: rng.choice(ATTRIBUTES))


def swap_value(rng, text):
    return _swap(rng, text, _VALUE)


def swap_op(rng, text):
    return _swap(rng, text, _OP_NAME)


def drop_or_repeat_item(rng, text):
    text = _edit(rng, text, _LISTED, lambda item: rng.choice(["\1", f"{item}, {item}"]))
    return re.sub(",\1|\1, ?|\1", "", text)


def drop_or_repeat_operand(rng, text):
    """In the generic form, together with its type."""

    def change(line):
        names, middle, types, results = _GENERIC_OP.match(line).groups()
        pairs = list(zip(names.split(", "), _LISTED.findall(f"({types})"), strict=False))
        if pairs:
            place = rng.randrange(len(pairs))
            pairs[place : place + 1] = [pairs[place]] * rng.choice([0, 2])
        names, types = [", ".join(pair[side] for pair in pairs) for side in (0, 1)]
        return f'"({names}){middle} : ({types}) -> {results}'

    return _edit(rng, text, _GENERIC_OP, change)


def change_region(rng, text):
    def change(body):
        return rng.choice(["{}", "{\n^bb0:\n}", f"{body}, {body}", body[:-1] + "^bb9:" + body[1:]])

    return _edit(rng, text, _BODY, change)


def change_line(rng, text):
    """Drops, repeats or moves one."""
    lines = text.split("\n")
    place = rng.randrange(len(lines))
    line = lines[place] if rng.random() < 0.3 else lines.pop(place)
    if rng.random() < 0.5:
        lines.insert(rng.randint(0, len(lines)), line)
    return "\n".join(lines)


def change_token(rng, text):
    def change(token):
        return rng.choice(["", f"{token} {token}", rng.choice(_TOKEN.findall(text))])

    return _edit(rng, text, _TOKEN, change)


def change_character(rng, text):
    place = rng.randint(0, len(text))
    rest = rng.choice([text[place:], text[place + 1 :], ""])
    return text[:place] + rng.choice(CHARACTERS) + rest


FOR_ANY_TEXT = [change_number, drop_or_repeat_item, change_token, change_character]
FOR_IR = [
    *FOR_ANY_TEXT,
    *[swap_type, reshape, change_number, drop_or_repeat_item] * 2,
    *[swap_type, swap_attribute, swap_value, swap_op, drop_or_repeat_operand],
    *[change_region, change_line, change_line],
]


def mutate(rng, text, mutations=FOR_IR):
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        before = text
        for _ in range(5):  # not every mutation finds something to change
            text = rng.choice(mutations)(rng, before)
            if text != before:
                break
    return text
