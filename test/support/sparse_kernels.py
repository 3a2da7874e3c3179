"""Programs that run linalg.generic on sparse tensors, each with a dense twin to compare with."""

import re

from support.execution import run_main

SPARSIFIER = "sparsifier{enable-runtime-library=false %s}"
LOOPS = "ijk"

BINARY = ("addi", "addi", "muli", "muli", "subi", "xori", "andi", "maxsi", "minsi")
REDUCERS = ("addi", "addi", "addi", "subi", "maxsi", "muli", "xori")


def encoding(levels, extra=""):
    """`encoding("j: dense, i: compressed")`, for a tensor whose dimensions are i, j and k."""
    dims = [dim for dim in LOOPS if re.search(rf"\b{dim}\b", levels)]
    return f"#sparse_tensor.encoding<{{map = ({', '.join(dims)}) -> ({levels}){extra}}}>"


def tensor_type(shape, format="", element="i32"):
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}{format and ', '}{format}>"


def dense_twin(program):
    return re.sub(r", #sparse_tensor.encoding<\{.*?\}>", "", program)


def assert_computes_as_dense(program, options=""):
    expected = run_main(dense_twin(program), SPARSIFIER % "")
    assert expected
    assert run_main(program, SPARSIFIER % options) == expected, program


def define(name, shape, values, format=""):
    """The lines that make `%name` from nested lists."""
    dense = tensor_type(shape)
    lines = f"%{name}_dense = arith.constant dense<{values}> : {dense}\n"
    return (
        lines
        + f"%{name} = sparse_tensor.convert %{name}_dense : {dense} to {tensor_type(shape, format)}\n"
    )


def show(name, shape, format=""):
    """The lines that print each element of `%name`."""
    dense = tensor_type(shape)
    lines = [
        f"%{name}_shown = sparse_tensor.convert %{name} : {tensor_type(shape, format)} to {dense}"
    ]
    for dim, size in enumerate(shape):
        lines.append(f"affine.for %{name}_{dim} = 0 to {size} {{")
    indices = ", ".join(f"%{name}_{dim}" for dim in range(len(shape)))
    lines.append(f"%{name}_item = tensor.extract %{name}_shown[{indices}] : {dense}")
    return "\n".join([*lines, f"vector.print %{name}_item : i32", "}" * len(shape), ""])


def generic(result, operands, kinds, body):
    """Each operand is (name, type, subscripts), with the output last. `body` yields `%r`."""
    loops = ", ".join(LOOPS[: len(kinds)])
    maps = ", ".join(f"affine_map<({loops}) -> ({subscripts})>" for _, _, subscripts in operands)
    *ins, (out, out_type, _) = operands
    inputs = (
        f"ins({', '.join('%' + i[0] for i in ins)} : {', '.join(i[1] for i in ins)})" if ins else ""
    )
    args = ", ".join([*(f"%in{n}: i32" for n in range(len(ins))), "%out: i32"])
    kinds = ", ".join(f'"{kind}"' for kind in kinds)
    return f"""%{result} = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
        {inputs} outs(%{out} : {out_type}) {{
      ^bb0({args}):
        {body}
        linalg.yield %r : i32
      }} -> {out_type}
    """


def as_main(*bodies):
    functions = [
        f"func.func @kernel{n}() {{\n{body}\nreturn\n}}\n" for n, body in enumerate(bodies)
    ]
    calls = "".join(f"call @kernel{n}() : () -> ()\n" for n in range(len(bodies)))
    return "".join(functions) + f"func.func @main() {{\n{calls}return\n}}\n"


def random_values(rng, shape, density):
    if not shape:
        return rng.randint(-3, 5) if rng.random() < density else 0
    return [random_values(rng, shape[1:], density * (rng.random() > 0.15)) for _ in range(shape[0])]


def random_format(rng, shape):
    if not shape or rng.random() < 0.2:
        return ""
    levels = rng.sample(LOOPS[: len(shape)], len(shape))
    blocked = [dim for dim in levels if rng.random() < 0.12 and shape[LOOPS.index(dim)] % 2 == 0]
    levels = [f"{dim} floordiv 2" if dim in blocked else dim for dim in levels]
    levels += [f"{dim} mod 2" for dim in blocked]
    formats = rng.choices(["dense", "compressed", "loose_compressed"], [4, 6, 1], k=len(levels))
    if len(levels) > 1 and rng.random() < 0.25:
        start = rng.randrange(len(levels) - 1)
        flags = rng.choice([[], ["soa"]])
        middle = f"singleton({', '.join(['nonunique', *flags])})"
        last = "singleton(soa)" if flags else "singleton"
        formats[start:] = ["compressed(nonunique)", *[middle] * (len(levels) - start - 2), last]
    if rng.random() < 0.25 and not any("singleton" in name for name in formats[1:2]):
        leading = 1 + (rng.random() < 0.3 and not any("singleton" in name for name in formats[2:3]))
        formats[:leading] = ["batch"] * min(leading, len(formats))
    if rng.random() < 0.1:
        formats = [f"{name}(nonordered)" if name == "compressed" else name for name in formats]
    widths = rng.choice(["", "", ", posWidth = 32, crdWidth = 8"])
    return encoding(", ".join(f"{a}: {b}" for a, b in zip(levels, formats, strict=True)), widths)


def random_subscript(rng, loop, sizes):
    """An expression in one loop, and perhaps another, with the size that it needs."""
    other, size = rng.choice(list(sizes)), sizes[loop]
    return rng.choice(
        [
            (f"{loop} + {other}", size + sizes[other] - 1),
            (f"{loop} * 2 + {other}", 2 * size + sizes[other]),
            (f"{loop} + 1", size + 2),
            (f"{size - 1} - {loop}", size),
            (f"{loop} floordiv 2", size),
            (other, sizes[other]),
            ("1", 3),
        ]
    )


def random_body(rng, input_count, loop_count, reduces):
    lines, values = ["%two = arith.constant 2 : i32"], [f"%in{n}" for n in range(input_count)]
    if rng.random() < 0.1:
        lines.append(f"%loop = linalg.index {rng.randrange(loop_count)} : index")
        lines.append("%index = arith.index_cast %loop : index to i32")
        values.append("%index")
    extras = [rng.choice([*values, "%two"])] * (rng.random() < 0.4)
    values += extras + ["%out"] * (not reduces and rng.random() < 0.25)
    while len(values) > 1:
        x, y = (values.pop(rng.randrange(len(values))) for _ in range(2))
        name = f"%t{len(lines)}"
        if rng.random() < 0.12:
            lines.append(f"{name}c = arith.cmpi {rng.choice(['eq', 'slt', 'sge'])}, {x}, {y} : i32")
            choice = rng.choice([f"{x}, {y}", f"%two, {y}"])
            lines.append(f"{name} = arith.select {name}c, {choice} : i32")
        else:
            lines.append(f"{name} = arith.{rng.choice(BINARY)} {x}, {y} : i32")
        values.append(name)
    last = (
        f"{rng.choice(REDUCERS)} %out, {values[0]}" if reduces else f"ori {values[0]}, {values[0]}"
    )
    return "\n".join([*lines, f"%r = arith.{last} : i32"])


def random_kernel(rng):
    sizes = {loop: rng.choice([2, 3, 4, 6]) for loop in LOOPS[: rng.randint(1, 3)]}
    kept = rng.sample(list(sizes), rng.randint(max(len(sizes) - 2, 0), len(sizes)))
    indexings = [
        rng.sample(list(sizes), rng.randint(1, len(sizes))) for _ in range(rng.randint(1, 3))
    ]
    indexings = [
        [random_subscript(rng, n, sizes) if rng.random() < 0.15 else (n, sizes[n]) for n in loops]
        for loops in indexings
    ]
    plain = {*kept, *(expr for indexing in indexings for expr, _ in indexing)}
    if missing := [(loop, size) for loop, size in sizes.items() if loop not in plain]:
        indexings.append(missing)
    indexings.append([(loop, sizes[loop]) for loop in kept])
    text, operands = "", []
    for number, indexing in enumerate(indexings):
        shape = [size for _, size in indexing]
        format = random_format(rng, shape)
        type = tensor_type(shape, format)
        if number == len(indexings) - 1 and format and rng.random() < 0.7:
            empty = f"bufferization.alloc_tensor() : {type}\n"
            text += f"%zero = arith.constant 0 : i32\n%empty = {empty}"
            text += f"%v{number} = linalg.fill ins(%zero : i32) outs(%empty : {type}) -> {type}\n"
        else:
            values = random_values(rng, shape, rng.choice([0.3, 0.6, 0.9]))
            text += define(f"v{number}", shape, values, format)
        if rng.random() < 0.2 and number < len(indexings) - 1:
            static, type = type, tensor_type("?" * len(shape), format)
            text = text.replace(f"%v{number} =", f"%s{number} =")
            text += f"%v{number} = tensor.cast %s{number} : {static} to {type}\n"
        operands.append((f"v{number}", type, ", ".join(expr for expr, _ in indexing)))
    kinds = ["parallel" if loop in kept else "reduction" for loop in sizes]
    body = random_body(rng, len(operands) - 1, len(sizes), len(kept) < len(sizes))
    return text + generic("result", operands, kinds, body) + show("result", shape, format)
