"""Random affine programs that are well defined: no access is out of bounds, or reads an unset element.

Each is a function `@kernel` of the memrefs in BUFFERS and two symbols from SYMBOLS.
"""

import random
from typing import NamedTuple

BUFFERS = {"%a": (12,), "%b": (12,), "%c": (8, 8), "%d": (8, 8), "%e": (4, 4, 4)}
SYMBOLS = {"%n": (0, 7), "%m": (-3, 3)}
HELPERS = """
func.func private @bump(%x: memref<12xi32>) {
  %three = arith.constant 3 : i32
  %v = affine.load %x[2] : memref<12xi32>
  %w = arith.muli %v, %three : i32
  affine.store %w, %x[2] : memref<12xi32>
  return
}
func.func private @peek(%x: memref<12xi32>) -> i32 {
  %v = affine.load %x[5] : memref<12xi32>
  return %v : i32
}
"""


def memref_type(shape, suffix=""):
    return f"memref<{''.join(f'{size}x' for size in shape)}i32{suffix}>"


class Buffer(NamedTuple):
    name: str
    shape: tuple
    type: str


class Term(NamedTuple):
    """An affine expression in SSA names, and the least and greatest values that it takes."""

    text: str
    low: int
    high: int

    def plus(self, other):
        return Term(f"{self.text} + {other.text}", self.low + other.low, self.high + other.high)

    def times(self, factor):
        ends = sorted([self.low * factor, self.high * factor])
        return self if factor == 1 else Term(f"({self.text}) * {factor}", *ends)

    def shifted(self, by):
        return self.plus(constant(by)) if by else self

    def floordiv(self, by):
        return Term(f"({self.text}) floordiv {by}", self.low // by, self.high // by)

    def mod(self, by):
        return Term(f"({self.text}) mod {by}", 0, by - 1)


def constant(number):
    return Term(str(number), number, number)


class Generator:
    """Each program draws its own rate for every feature, so that plain ones come up often too."""

    FEATURES = "symbol triangle step empty guard carry divide skew view call print vector plain"
    FEATURES += " imperfect temporary scalar dma select apply"

    def __init__(self, seed, name):
        self.random = random.Random(seed)
        self.name = name
        density = self.random.choice([0.1, 0.2, 0.5])
        self.rates = {
            feature: self.random.choice([0.2, 0.5]) if self.random.random() < density else 0
            for feature in self.FEATURES.split()
        }
        self.rates["temporary"] = self.random.choice([0, 0.3, 0.6])
        self.rates["skew"] = self.random.choice([0, 0.2, 0.6])
        self.lines = []
        self.count = 0
        self.counters = []
        self.values = ["%one"]
        self.buffers = [Buffer(name, shape, memref_type(shape)) for name, shape in BUFFERS.items()]
        self.buffers = self.random.sample(self.buffers, self.random.randint(2, 4))
        self.extent = self.random.choice([4, 4, 6, 8])

    def has(self, feature):
        return self.random.random() < self.rates[feature]

    def fresh(self):
        self.count += 1
        return f"%v{self.count}"

    def define(self, text):
        name = self.fresh()
        self.lines.append(f"{name} = {text}")
        return name

    def program(self):
        self.views()
        for _ in range(self.random.randint(1, 4)):
            self.statement(top=True)
        arguments = [f"{name}: {memref_type(shape)}" for name, shape in BUFFERS.items()]
        header = f"func.func @{self.name}({', '.join(arguments)}, %n: index, %m: index) {{"
        constants = ["%one = arith.constant 1 : i32", "%three = arith.constant 3 : i32"]
        return "\n".join([header, *constants, *self.lines, "return", "}"])

    def views(self):
        row, grid = memref_type((12,)), memref_type((8, 8))
        if self.has("view"):
            offset, stride = self.random.randint(0, 3), self.random.randint(1, 2)
            type = memref_type((4,), f", strided<[{stride}], offset: {offset}>")
            self.add_view(
                f"memref.subview %a[{offset}] [4] [{stride}] : {row} to {type}", (4,), type
            )
        if self.has("view"):
            type = memref_type((8,), ", strided<[8], offset: 2>")
            self.add_view(f"memref.subview %c[0, 2] [8, 1] [1, 1] : {grid} to {type}", (8,), type)
        if self.has("view"):
            type = memref_type((64,))
            self.add_view(f"memref.collapse_shape %d [[0, 1]] : {grid} into {type}", (64,), type)
        if self.has("view"):
            self.add_view(f"memref.cast %b : {row} to memref<?xi32>", (12,), "memref<?xi32>")
        if self.has("select"):
            test = self.define("arith.cmpi slt, %m, %n : index")
            self.add_view(f"arith.select {test}, %a, %b : {row}", (12,), row)

    def add_view(self, text, shape, type):
        self.buffers.append(Buffer(self.define(text), shape, type))

    def scoped(self, opening, body, counter=None, values=()):
        saved = self.counters, self.values, self.buffers
        self.counters = self.counters + [counter] * bool(counter)
        self.values, self.buffers = self.values + list(values), self.buffers.copy()
        self.lines.append(opening + " {")
        body()
        self.lines.append("}")
        self.counters, self.values, self.buffers = saved

    def statement(self, top=False):
        if len(self.counters) < 2 and len(self.lines) < 80 and self.has("temporary"):
            self.temporary()
        if top and self.has("dma"):
            self.transfer_loop()
        elif self.has("call"):
            call = f"func.call @bump({self.random.choice(['%a', '%b'])})"
            self.lines.append(f"{call} : (memref<12xi32>) -> ()")
        elif self.has("print"):
            self.lines.append(f"vector.print {self.computed()} : i32")
        elif not top and len(self.lines) < 80 and self.has("guard"):
            self.guard()
        elif (
            len(self.counters) < 3
            and len(self.lines) < 120
            and (self.has("imperfect") or (top and not self.has("scalar")))
        ):
            self.nest(self.random.randint(1, min(3 - len(self.counters), 2 + top)))
        elif self.has("vector"):
            self.vector_copy()
        else:
            self.store(self.computed(), self.random.choice(self.buffers))

    def body(self):
        for _ in range(self.random.choice([1, 1, 1, 2, 2, 3])):
            self.statement()

    def nest(self, depth):
        if depth == 0:
            return self.body()
        lower, upper, low, high = self.bounds()
        step = self.random.randint(2, 3) if self.has("step") else 1
        counter = Term(self.fresh(), low, max(low, high - 1))
        opening = f"affine.for {counter.text} = {lower} to {upper} step {step}"
        if not self.has("carry"):
            return self.scoped(opening, lambda: self.nest(depth - 1), counter)
        result, carried = self.fresh(), self.fresh()
        opening += f" iter_args({carried} = {self.random.choice(self.values)}) -> i32"

        def accumulate():
            if depth > 1 or self.random.random() < 0.3:
                self.nest(depth - 1)
            kind = self.random.choice(["addi", "addi", "muli", "maxsi", "subi"])
            total = self.define(f"arith.{kind} {carried}, {self.computed()} : i32")
            self.lines.append(f"affine.yield {total} : i32")

        is_read = self.random.random() < 0.2
        self.scoped(f"{result} = {opening}", accumulate, counter, [carried] * is_read)
        self.values = [*self.values, result]
        self.store(result, self.random.choice(self.buffers))

    def bounds(self):
        """Both bounds as text, the least lower one, and the greatest upper one."""
        low = self.random.choice([0, 0, 0, 1]) if self.rates["skew"] else 0
        high = self.random.choice([self.extent] * 4 + [self.extent - 1, 1, 2])
        lower, upper = str(low), str(low - self.random.randint(0, 2) if self.has("empty") else high)
        if self.counters and self.has("triangle"):
            outer = self.random.choice(self.counters)
            mapped = f"affine_map<(d0) -> (%s)>(%{outer.text})"
            shapes = [
                (lower, mapped % "d0", low, outer.high),
                (mapped % "d0", upper, outer.low, high),
                (mapped % "d0", mapped % "d0 + 2", outer.low, outer.high + 2),
                (mapped % "d0", "min " + mapped % f"d0 + 3, {high}", outer.low, high),
                ("max " + mapped % "d0 - 2, 0", mapped % "d0 + 1", 0, outer.high + 1),
            ]
            return self.random.choice(shapes)
        if self.has("symbol"):
            shapes = [(lower, "%n", low, 7), ("%m", upper, -3, high), ("%m", "%n", -3, 7)]
            return self.random.choice([*shapes, (lower, "%m", low, 3)])
        return lower, upper, low, high

    def guard(self):
        operands = [counter.text for counter in self.counters] + ["%n"]
        one, other = self.random.choice(operands), self.random.choice(operands)
        if self.has("plain"):
            test = self.define(f"arith.cmpi sle, {one}, {other} : index")
            return self.scoped(f"scf.if {test}", self.body)
        test = self.random.choice(["d0 - 2 >= 0", "d0 - d1 >= 0", "d0 == 0", "d0 mod 2 == 0"])
        self.scoped(f"affine.if affine_set<(d0, d1) : ({test})>({one}, {other})", self.body)
        if self.random.random() < 0.3:
            self.scoped("else", self.body)

    def subscript(self, size, preferred):
        term = preferred or constant(self.random.randrange(size))
        if self.counters and self.has("skew") and self.has("skew"):
            other = self.random.choice(self.counters).times(self.random.choice([0, 1, -1]))
            term = term.times(self.random.choice([1, 1, 2, -1])).plus(other)
        if self.has("symbol") and self.has("symbol"):
            term = term.plus(Term("symbol(%m)", *SYMBOLS["%m"]))
        if self.has("divide"):
            term = self.random.choice([term.floordiv, term.mod])(self.random.randint(2, 4))
        if term.high - term.low >= size:
            return term.mod(size)
        least, most = -term.low, size - 1 - term.high
        by = self.random.randint(-1, 2) if self.has("skew") else 0
        return term.shifted(min(max(by, least), most))

    def subscripts(self, shape):
        chosen = ([None] * len(shape) + self.counters)[len(self.counters) :]
        if self.counters and self.random.random() < 0.35:
            chosen = self.random.sample(self.counters + [None] * len(shape), len(shape))
            chosen = [each or self.random.choice([*self.counters, None]) for each in chosen]
        return [self.subscript(size, each).text for size, each in zip(shape, chosen, strict=True)]

    def applied(self, text):
        """The value of a subscript."""
        names = [counter.text for counter in self.counters]
        text = text.replace("symbol(%m)", "s0")
        for position in sorted(range(len(names)), key=lambda k: -len(names[k])):
            text = text.replace(names[position], f"d{position}")
        dims = ", ".join(f"d{position}" for position in range(len(names)))
        return self.define(
            f"affine.apply affine_map<({dims})[s0] -> ({text})>({', '.join(names)})[%m]"
        )

    def element(self, buffer):
        """The dialect of the access, and its text."""
        subscripts = self.subscripts(buffer.shape)
        is_plain = self.has("plain")
        if is_plain or self.has("apply"):
            subscripts = [self.applied(text) for text in subscripts]
        return (
            "memref" if is_plain else "affine",
            f"{buffer.name}[{', '.join(subscripts)}] : {buffer.type}",
        )

    def operand(self):
        choice = self.random.random()
        if self.has("call") and choice < 0.3:
            return self.define("func.call @peek(%a) : (memref<12xi32>) -> i32")
        if choice < 0.1 and self.counters:
            return self.define(
                f"arith.index_cast {self.random.choice(self.counters).text} : index to i32"
            )
        if choice < 0.2:
            return self.random.choice(self.values)
        dialect, element = self.element(self.random.choice([*self.buffers, self.buffers[-1]]))
        return self.define(f"{dialect}.load {element}")

    def computed(self):
        """Operands have different weights, so that their order shows."""
        value = self.operand()
        for _ in range(self.random.choice([0, 1, 1, 2])):
            tripled = self.define(f"arith.muli {value}, %three : i32")
            value = self.define(f"arith.addi {tripled}, {self.operand()} : i32")
        self.values = [*self.values, value]
        return value

    def store(self, value, buffer):
        dialect, element = self.element(buffer)
        self.lines.append(f"{dialect}.store {value}, {element}")

    def vector_copy(self):
        width = self.random.choice([2, 4])
        dense = [buffer for buffer in self.buffers if buffer.shape and "strided" not in buffer.type]
        dense = [buffer for buffer in dense if buffer.shape[-1] >= width]

        def block():
            buffer = self.random.choice(dense)
            at = self.subscripts((*buffer.shape[:-1], buffer.shape[-1] - width + 1))
            return f"{buffer.name}[{', '.join(at)}] : {buffer.type}, vector<{width}xi32>"

        loaded = self.define(f"affine.vector_load {block()}")
        doubled = self.define(f"arith.addi {loaded}, {loaded} : vector<{width}xi32>")
        self.lines.append(f"affine.vector_store {doubled}, {block()}")

    def temporary(self):
        """A new buffer, and a nest that sets all of it."""
        rank = self.random.choice([0, 1, 1, 1, 2, 2])
        shape = tuple(
            self.random.choice([self.extent] * 3 + [self.extent + 2]) for _ in range(rank)
        )
        buffer = Buffer(
            self.define(f"memref.alloc() : {memref_type(shape)}"), shape, memref_type(shape)
        )
        axes = self.random.sample(range(rank), rank) if self.has("skew") else list(range(rank))
        counters = {axis: Term(self.fresh(), 0, shape[axis] - 1) for axis in axes}

        def fill(depth):
            if depth < rank:
                counter = counters[axes[depth]]
                opening = f"affine.for {counter.text} = 0 to {counter.high + 1}"
                return self.scoped(opening, lambda: fill(depth + 1), counter)
            at = ", ".join(counters[axis].text for axis in range(rank))
            self.lines.append(
                f"affine.store {self.computed()}, {buffer.name}[{at}] : {buffer.type}"
            )

        fill(0)
        self.buffers = [*self.buffers, buffer]

    def transfer_loop(self):
        """A loop that brings a row at a time into a faster buffer, and works on that."""
        grid, fast = memref_type((8, 8)), memref_type((8,), ", 1")
        buffer, tag = Buffer(self.fresh(), (8,), fast), self.fresh()
        made = [
            f"{buffer.name} = memref.alloc() : {fast}",
            f"{tag} = memref.alloc() : memref<1xi32>",
        ]
        is_made_inside = self.random.random() < 0.5
        self.lines += [] if is_made_inside else made
        count = self.define("arith.constant 8 : index")
        counter = Term(self.fresh(), self.random.randint(0, 1), self.random.choice([0, 1, 4, 7]))

        def work():
            self.lines += made if is_made_inside else []
            if self.random.random() < 0.3:
                self.statement()
            source = f"%c[{self.subscript(8, counter).text}, 0]"
            types = f"{grid}, {fast}, memref<1xi32>"
            self.lines.append(
                f"affine.dma_start {source}, {buffer.name}[0], {tag}[0], {count} : {types}"
            )
            self.lines.append(f"affine.dma_wait {tag}[0], {count} : memref<1xi32>")
            self.buffers.append(buffer)
            self.body()
            if is_made_inside:
                self.lines.append(f"memref.dealloc {buffer.name} : {fast}")

        opening = f"affine.for {counter.text} = {counter.low} to {counter.high + 1}"
        counter = counter._replace(high=max(counter.low, counter.high))
        self.scoped(f"{opening} step {self.random.choice([1, 1, 2])}", work, counter)


def random_kernel(seed, name="kernel"):
    """The text of one function. It may call those of HELPERS."""
    return Generator(seed, name).program()


def random_pass(choose):
    """One of the 14 affine passes with random options, from a `random.Random`."""

    def flag():
        return choose.choice(["true", "false"])

    def one_of(*values):
        return choose.choice(values)

    sizes = ",".join(str(one_of(1, 2, 3, 4, 8)) for _ in range(one_of(1, 2, 3)))
    fusion = f"mode={one_of('greedy', 'greedy', 'producer', 'sibling')} fusion-maximal={flag()}"
    fusion += f" fusion-compute-tolerance={one_of(0, 0.3, 5)}"
    fusion += one_of("", "", " fusion-fast-mem-space=2 fusion-local-buf-threshold=1")
    copying = f"generate-dma={flag()} fast-mem-space={one_of(0, 1, 2)}"
    copying += one_of("", " fast-mem-capacity=0", " skip-non-unit-stride-loops")
    unrolling = one_of(
        f"unroll-factor={one_of(2, 3, 4)} cleanup-unroll={flag()} unroll-num-reps={one_of(1, 2)}",
        f"unroll-factor={one_of(2, 5)} unroll-up-to-factor",
        f"unroll-full unroll-full-threshold={one_of(1, 4)}",
    )
    vectors = one_of("4", "4 test-fastest-varying=0", "2,4", "2,2,2", "4 vectorize-reductions")
    return one_of(
        *[f"affine-loop-fusion{{{fusion}}}"] * 4,
        *[f"affine-data-copy-generate{{{copying}}}"] * 2,
        f"affine-loop-tile{{tile-sizes={sizes} separate={flag()}}}",
        f"affine-loop-tile{{{one_of('tile-size=2', 'tile-size=3', 'cache-size=0', '')}}}",
        f"affine-loop-unroll{{{unrolling}}}",
        f"affine-loop-unroll-jam{{unroll-jam-factor={one_of(2, 3, 4)}}}",
        f"affine-parallelize{{parallel-reductions={flag()} {one_of('', 'max-nested=1')}}}",
        f"affine-super-vectorize{{virtual-vector-size={vectors}}}",
        f"affine-loop-normalize{{promote-single-iter={flag()}}}",
        "affine-expand-index-ops",
        "affine-loop-coalescing",
        "affine-loop-invariant-code-motion",
        "affine-pipeline-data-transfer",
        "affine-scalrep",
        "affine-simplify-structures",
    )
