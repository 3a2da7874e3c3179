"""Random programs that are one long chain each. `@main` calls `@work`, which prints its results."""

ROWS, COLUMNS = 12, 16
GRID = f"{ROWS}x{COLUMNS}xi32"
VIEW = "memref<?xi32, strided<[1], offset: ?>>"


def program(lines, others=""):
    """`@work` has the integer %x and the index %i, which no pass knows to be 3 and 1."""
    body = "\n".join(lines)
    return f"""{others}
func.func @work(%x: i32, %i: index) {{
{body}
return
}}
func.func @main() {{
  %x = arith.constant 3 : i32
  %i = arith.constant 1 : index
  call @work(%x, %i) : (i32, index) -> ()
  return
}}
"""


def number(k):
    """Defines %n{k}, which differs for each k."""
    return f"%c{k} = arith.constant {k + 2} : i32\n%n{k} = arith.muli %x, %c{k} : i32"


def link_before(rng, k):
    """Nearly always the last, so the chain is long but has forks."""
    return f"%v{k if rng.random() < 0.98 else rng.randint(0, k)}"


def transfers(rng, count):
    type = f"tensor<{GRID}>"
    lines = [f"%k{k} = arith.constant {k} : index" for k in range(COLUMNS)]
    lines.append(f"%v0 = tensor.splat %x : {type}")
    reads = rng.choice([0, 0.05, 0.5])

    def place():
        lanes = "vector<2xi32>" if rng.random() < 0.98 else "vector<3xi32>"
        row = f"%k{rng.randrange(ROWS)}" if rng.random() < 0.99 else "%i"
        column = rng.randrange(0, COLUMNS - 2, 2 if rng.random() < 0.95 else 1)
        return lanes, f"[{row}, %k{column}]"

    def read(k, source):
        lanes, at = place()
        return f"""%r{k} = vector.transfer_read {source}{at}, %x {{in_bounds = [true]}} : {type}, {lanes}
vector.print %r{k} : {lanes}"""

    for k in range(count):
        lanes, at = place()
        lines += [number(k), f"%w{k} = vector.broadcast %n{k} : i32 to {lanes}"]
        lines.append(
            f"%v{k + 1} = vector.transfer_write %w{k}, {link_before(rng, k)}{at}"
            f" {{in_bounds = [true]}} : {lanes}, {type}"
        )
        lines += [read(k, f"%v{k + 1}")] * (rng.random() < reads)
    return program(lines + [read(count + k, f"%v{count}") for k in range(40)])


def inserts(rng, count):
    type, row = f"vector<{GRID}>", f"vector<{COLUMNS}xi32>"
    lines = [f"%v0 = vector.broadcast %x : i32 to {type}"]
    for k in range(count):
        lines.append(number(k))
        before = link_before(rng, k)
        if rng.random() < 0.03:
            lines.append(f"%w{k} = vector.broadcast %n{k} : i32 to {row}")
            insert = f"%w{k}, {before}[{rng.randrange(ROWS)}] : {row}"
        else:
            first = rng.randrange(ROWS) if rng.random() < 0.98 else "%i"
            insert = f"%n{k}, {before}[{first}, {rng.randrange(COLUMNS)}] : i32"
        lines.append(f"%v{k + 1} = vector.insert {insert} into {type}")
        at = f"{rng.randrange(ROWS)}, {rng.randrange(COLUMNS)}"
        lines.append(
            f"%r{k} = vector.extract %v{rng.randint(k // 2, k + 1)}[{at}] : i32 from {type}"
        )
        lines.append(f"vector.print %r{k} : i32")
    return program(lines)


def slices(rng, count):
    type, block = f"vector<{GRID}>", "vector<1x2xi32>"
    lines = [f"%v0 = vector.broadcast %x : i32 to {type}"]

    def at():
        return f"[{rng.randrange(ROWS)}, {rng.randrange(COLUMNS - 1)}]"

    for k in range(count):
        part, strides = (block, "[1, 1]") if rng.random() < 0.98 else ("vector<2xi32>", "[1]")
        lines += [number(k), f"%w{k} = vector.broadcast %n{k} : i32 to {part}"]
        lines.append(
            f"%v{k + 1} = vector.insert_strided_slice %w{k}, {link_before(rng, k)}"
            f" {{offsets = {at()}, strides = {strides}}} : {part} into {type}"
        )
        lines.append(f"""%e{k} = vector.extract %v{k + 1}{at()} : i32 from {type}
%s{k} = vector.extract_strided_slice %v{k + 1}
    {{offsets = {at()}, sizes = [1, 2], strides = [1, 1]}} : {type} to {block}
%f{k} = vector.extract %s{k}[0] : vector<2xi32> from {block}
vector.print %e{k} : i32
vector.print %f{k} : vector<2xi32>""")
    return program(lines)


def members(rng, count):
    type = f"!llvm.array<{ROWS} x array<{COLUMNS} x i32>>"
    lines = [f"%v0 = llvm.mlir.zero : {type}"]

    def at():
        return f"[{rng.randrange(ROWS)}, {rng.randrange(COLUMNS)}] : {type}"

    for k in range(count):
        lines.append(number(k))
        if rng.random() < 0.03:
            lines.append(f"%w{k} = llvm.extractvalue %v{k}[{rng.randrange(ROWS)}] : {type}")
            insert = f"%w{k}, %v{k}[{rng.randrange(ROWS)}] : {type}"
        else:
            insert = f"%n{k}, {link_before(rng, k)}{at()}"
        lines.append(f"%v{k + 1} = llvm.insertvalue {insert}")
        lines.append(f"%r{k} = llvm.extractvalue %v{k + 1}{at()}\nvector.print %r{k} : i32")
    return program(lines)


def applies(rng, count):
    lines = ["%seven = arith.constant 7 : index", "affine.for %v0 = 0 to 3 {"]
    for k in range(count):
        expr = rng.choice(["d + 1", "d - 2", "-d", "d + s", "d + e", "d - e * 2"])
        expr = expr if rng.random() < 0.99 else rng.choice(["d mod 5", "d floordiv 2"])
        symbol = rng.choice(["%i", "%seven"])
        lines.append(
            f"%v{k + 1} = affine.apply affine_map<(d, e)[s] -> ({expr})>(%v{k}, %v0)[{symbol}]"
        )
        lines.append(f"vector.print %v{k + 1} : index")
    return program([*lines, "}"])


def views(rng, count):
    whole = f"memref<{4 * count}xi32>"
    lines = [
        f"""%all = memref.alloc() : {whole}
linalg.fill ins(%x : i32) outs(%all : {whole})
%v0 = memref.cast %all : {whole} to {VIEW}
%zero = arith.constant 0 : index"""
    ]
    for k in range(count):
        lines += [number(k), f"%size{k} = arith.constant {3 * (count - k)} : index"]
        start = rng.choice(["0", "1", "2", "%i"])
        lines.append(f"""%v{k + 1} = memref.subview %v{k}[{start}] [%size{k}] [1] : {VIEW} to {VIEW}
memref.store %n{k}, %v{k + 1}[%i] : {VIEW}""")
    lines.append(f"%seen = vector.load %all[%zero] : {whole}, vector<{2 * count}xi32>")
    return program([*lines, f"vector.print %seen : vector<{2 * count}xi32>"])


def calls(rng, count):
    functions = ["func.func private @f0(%x: i32) -> i32 { return %x : i32 }"]
    for k in range(count):
        marks = "attributes {no_inline}" if rng.random() < 0.005 else ""
        functions.append(f"""func.func private @f{k + 1}(%x: i32) -> i32 {marks} {{
{number(k)}
%a = call @f{k}(%x) : (i32) -> i32
%r = arith.{rng.choice(["addi", "subi", "xori"])} %a, %n{k} : i32
return %r : i32
}}""")
    lines = [f"%r = call @f{count}(%x) : (i32) -> i32", "vector.print %r : i32"]
    return program(lines, "\n".join(functions))


def elementwise(rng, count):
    type, map = "tensor<4xi32>", "affine_map<(d) -> (d)>"
    lines = [f"%v0 = tensor.from_elements %x, %x, %x, %x : {type}", f"%e = tensor.empty() : {type}"]

    def generic(result, first, second):
        return f"""{result} = linalg.generic {{indexing_maps = [{map}, {map}, {map}], iterator_types = ["parallel"]}}
    ins({first}, {second} : {type}, {type}) outs(%e : {type}) {{
^body(%a: i32, %b: i32, %o: i32):
  %p = arith.{rng.choice(["addi", "subi", "muli"])} %a, %b : i32
  %q = arith.addi %p, %x : i32
  linalg.yield %q : i32
}} -> {type}"""

    for k in range(count):
        inputs = [f"%v{k}", "%v0"]
        if rng.random() < 0.1:
            lines.append(generic(f"%side{k}", "%v0", "%v0"))
            inputs[1] = f"%side{k}"
        lines.append(generic(f"%v{k + 1}", *rng.sample(inputs, 2)))
    return program([*lines, f"%r = tensor.extract %v{count}[%i] : {type}", "vector.print %r : i32"])


def clones(rng, count):
    """Many are live at once, and the older ones are freed first."""
    type = "memref<2xi32>"
    lines = [f"%v0 = memref.alloca() : {type}", f"memref.store %x, %v0[%i] : {type}"]
    live = []
    for k in range(count):
        source = rng.choice(live) if live and rng.random() < 0.2 else "%v0"
        lines.append(f"%v{k + 1} = bufferization.clone {source} : {type} to {type}")
        live.append(f"%v{k + 1}")
        lines.append(f"%r{k} = memref.load {rng.choice(live)}[%i] : {type}")
        lines.append(f"vector.print %r{k} : i32")
        if rng.random() < 0.3:
            lines.append(f"memref.dealloc {live.pop(rng.randrange(min(2, len(live))))} : {type}")
    return program(lines + [f"memref.dealloc {name} : {type}" for name in live])


def switches(rng, count):
    """Its cases merge, and lose their dead and their constant arguments."""
    cases = ", ".join(f"{k}: ^case{k}(%x, %x, %n{k} : i32, i32, i32)" for k in range(count))
    lines = [*map(number, range(count)), f"cf.switch %x : i32, [default: ^end(%x : i32), {cases}]"]
    for k in range(count):
        lines.append(f"""^case{k}(%dead{k}: i32, %a{k}: i32, %b{k}: i32):
%r{k} = arith.{rng.choice(["addi", "subi", "muli"])} %a{k}, %b{k} : i32
cf.br ^end(%r{k} : i32)""")
    return program([*lines, "^end(%r: i32):", "vector.print %r : i32"])


def identities(_, count):
    lines = ["%zero = arith.constant 0 : i32", "%v0 = arith.muli %x, %x : i32"]
    for k in range(count):
        lines += [f"%v{k + 1} = arith.addi %v{k}, %zero : i32", f"vector.print %v{k + 1} : i32"]
    return program(lines)


def casts(_, count):
    fixed, open = "memref<2xi32>", "memref<?xi32>"
    lines = [f"%v0 = memref.alloc() : {fixed}"]
    for k in range(count):
        lines.append(f"""{number(k)}
%b{k} = memref.cast %v{k} : {fixed} to {open}
memref.store %n{k}, %b{k}[%i] : {open}
%v{k + 1} = memref.cast %b{k} : {open} to {fixed}
%r{k} = memref.load %v{k + 1}[%i] : {fixed}
vector.print %r{k} : i32""")
    return program(lines)


def sizes(rng, count):
    """Now and then the tensor grows, which starts a new chain."""
    type = "tensor<?xi32>"
    lines = ["%zero = arith.constant 0 : index", f"%v0 = tensor.splat %x[%i] : {type}"]
    for k in range(count):
        lines.append(f"%s{k} = tensor.dim %v{k}, %zero : {type}\nvector.print %s{k} : index")
        if rng.random() < 0.02:
            lines.append(f"%g{k} = arith.addi %s{k}, %i : index")
            lines.append(f"%v{k + 1} = tensor.splat %x[%g{k}] : {type}")
        else:
            lines.append(f"%v{k + 1} = tensor.insert %x into {link_before(rng, k)}[%zero] : {type}")
    return program(lines)


def selections(rng, count):
    type = "memref<2xi32>"
    lines = [f"%v0 = memref.alloc() : {type}", f"memref.store %x, %v0[%i] : {type}"]
    for k in range(count):
        lines.append(f"""{number(k)}
%b{k} = memref.alloc() : {type}
memref.store %n{k}, %b{k}[%i] : {type}
%keep{k} = arith.cmpi {rng.choice(["eq", "ne"])}, %x, %n{k} : i32
%v{k + 1} = arith.select %keep{k}, %v{k}, %b{k} : {type}
%r{k} = memref.load %v{k + 1}[%i] : {type}
vector.print %r{k} : i32""")
    return program(lines)
