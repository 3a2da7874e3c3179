"""Random, well-defined affine programs: a `@kernel` of loop nests, and a `@main` that prints its effect."""

import random

SIZE = 40
SYMBOLS = {"%n": (-3, 9), "%m": (-3, 9)}
MATRIX, ROW = f"memref<{SIZE}x{SIZE}xi32>", f"memref<{SIZE}xi32>"
VIEW = f"memref<{SIZE - 1}xi32, strided<[1], offset: 1>>"
BUFFERS = {"%a": MATRIX, "%b": MATRIX, "%u": ROW, "%v": ROW, "%s": "memref<i32>"}
SIGNATURE = ", ".join([*BUFFERS.values(), "index", "index", "i32"])


class Scope:
    def __init__(self, counters, values, buffers):
        self.counters = counters  # each with its least and greatest value
        self.values = values
        self.buffers = buffers

    def inner(self, counters=(), values=()):
        return Scope(self.counters | dict(counters), self.values + list(values), dict(self.buffers))


class Kernel:
    """A `plain` one has perfect, elementwise nests, which the stricter passes accept."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.plain = self.random.random() < 0.4
        self.lines = []
        self.count = 0
        scope = Scope({}, ["%k"], dict(BUFFERS))
        for _ in range(self.random.randint(1, 2)):
            self.loop(scope, self.random.randint(1, 3))
            if not self.plain:
                self.statements(scope, 0)

    def chance(self, probability):
        return self.random.random() < probability

    def name(self):
        self.count += 1
        return f"%t{self.count}"

    def define(self, text):
        name = self.name()
        self.lines.append(f"{name} = {text}")
        return name

    def bound(self, scope, low, high):
        """Its text, and the least and the greatest that it can be."""
        choose, constant = self.random.choice, self.random.randint(low, high)
        kind = choose(["constant"] * 4 + ["symbol"] * 2 + ["counter", "several"] * (not self.plain))
        symbol, shift = choose(list(SYMBOLS)), self.random.randint(-1, 2)
        if kind == "symbol":
            return f"affine_map<()[s0] -> (s0 + {shift})>()[{symbol}]", -3 + shift, 9 + shift
        if kind == "counter" and scope.counters:
            counter, (least, most) = choose(list(scope.counters.items()))
            return f"affine_map<(d0) -> (d0 + {shift})>({counter})", least + shift, most + shift
        if kind == "several":
            text = f"{'min' if low else 'max'} affine_map<()[s0] -> (s0, {constant})>()[{symbol}]"
            return text, -3, max(9, constant)
        return str(constant), constant, constant

    def loop(self, scope, depth):
        lower, least, _ = ("0", 0, 0) if self.chance(0.6) else self.bound(scope, 0, 3)
        upper, _, most = self.bound(scope, 1, 12)
        step = 1 if self.chance(0.8) else self.random.randint(2, 3)
        counter, result = self.name(), self.name()
        carried = [self.name() for _ in range(self.random.choice([0, 0, 0, 0, 1, 1, 2]))]
        types = ", ".join(["i32"] * len(carried))
        head = f"affine.for {counter} = {lower} to {upper} step {step}"
        if carried:
            inits = ", ".join(f"{arg} = {self.random.choice(scope.values)}" for arg in carried)
            head = f"{result}:{len(carried)} = {head} iter_args({inits}) -> ({types})"
        self.lines.append(head + " {")
        is_reduction = self.plain or self.chance(0.5)
        inner = scope.inner({counter: (least, max(least, most))}, [] if is_reduction else carried)
        if self.plain and depth > 1:
            self.loop(inner, depth - 1)
        else:
            self.statements(inner, depth - 1)
        if carried:
            yielded = [self.random.choice(inner.values[-4:]) for _ in carried]
            if is_reduction:
                yielded = [self.combine(*pair) for pair in zip(carried, yielded, strict=True)]
            self.lines.append(f"affine.yield {', '.join(yielded)} : {types}")
        self.lines.append("}")
        results = [f"{result}#{position}" for position in range(len(carried))]
        scope.values += results
        self.lines += [f"vector.print {value} : i32" for value in results if not scope.counters]

    def combine(self, first, second):
        name = self.random.choice(["addi", "addi", "addi", "muli", "xori", "maxsi", "subi"])
        return self.define(f"arith.{name} {first}, {second} : i32")

    def subscript(self, scope, preferred, size):
        """Within [0, size)."""
        if not scope.counters or self.chance(0.15):
            return str(self.random.randint(4, 6))
        counters = list(scope.counters)
        is_free = preferred > len(counters) or self.chance(0.1 if self.plain else 0.4)
        counter = self.random.choice(counters) if is_free else counters[-preferred]
        least, most = scope.counters[counter]
        shift = max(4, -least) + (0 if self.chance(0.7) else self.random.randint(0, 2))
        forms = [f"{counter} + {shift}"] * (30 if self.plain else 8)
        forms += [f"{counter} mod 4 + 4", f"({counter} + {shift}) floordiv 2", "symbol(%n) + 4"]
        forms += [f"{most + 2} - {counter}"] * (most + 2 - least < size)
        forms += [f"({counter} + {shift}) * 2"] * ((most + shift) * 2 < size)
        if self.chance(0.15):
            return self.define(f"affine.apply affine_map<(d0) -> (d0 + {shift})>({counter})")
        return self.random.choice(forms)

    def element(self, scope, buffer):
        type = scope.buffers[buffer]
        rank = type.count("x")
        subscripts = [self.subscript(scope, rank - n, SIZE - 5) for n in range(rank)]
        return f"{buffer}[{', '.join(subscripts)}] : {type}"

    def buffer(self, scope):
        return self.random.choice(list(scope.buffers)[: 4 if self.plain else None])

    def statements(self, scope, depth):
        kinds = [self.load] * 5 + [self.store] * 3 + [self.arithmetic] * 3 + [self.reload]
        if not self.plain:
            kinds += [self.branch, self.rare]
        steps = [self.random.choice(kinds) for _ in range(self.random.randint(1, 4))]
        for _ in range(self.random.choice([1, 1, 2]) if depth else 0):
            position = self.random.randint(0, len(steps))
            steps.insert(position, lambda scope: self.loop(scope, depth))
        for step in steps + [self.store] * self.chance(0.6):
            step(scope)

    def load(self, scope):
        scope.values.append(self.define(f"affine.load {self.element(scope, self.buffer(scope))}"))

    def store(self, scope):
        element = self.element(scope, self.buffer(scope))
        self.lines.append(f"affine.store {self.random.choice(scope.values[-2:])}, {element}")

    def reload(self, scope):
        """Two accesses to one element, with others between them."""
        element = self.element(scope, self.buffer(scope))
        for _ in range(2):
            if self.chance(0.5):
                self.lines.append(f"affine.store {scope.values[-1]}, {element}")
            else:
                scope.values.append(self.define(f"affine.load {element}"))
            self.random.choice([self.load, self.store, self.arithmetic])(scope)

    def arithmetic(self, scope):
        first, second = self.random.choice(scope.values), scope.values[-1]
        if self.chance(0.15):
            mask, one = [self.define(f"arith.constant {number} : i32") for number in (7, 1)]
            low = self.define(f"arith.andi {second}, {mask} : i32")
            divisor = self.define(f"arith.addi {low}, {one} : i32")
            scope.values.append(self.define(f"arith.divsi {first}, {divisor} : i32"))
        else:
            scope.values.append(self.combine(first, second))

    def branch(self, scope):
        test = self.random.choice(["d0 - s0 >= 0", "d0 mod 2 == 0", "d0 - 2 >= 0, 5 - d0 >= 0"])
        tested = self.random.choice([*scope.counters, "%m"])
        self.lines.append(f"affine.if affine_set<(d0)[s0] : ({test})>({tested})[%n] {{")
        self.statements(scope.inner(), 0)
        if self.chance(0.4):
            self.lines.append("} else {")
            self.store(scope.inner())
        self.lines.append("}")

    def rare(self, scope):
        kind = self.random.choice(["print", "call", "view", "vector", "local", "counter", "plain"])
        counter = self.random.choice([*scope.counters, "%n"])
        if kind == "print":
            self.lines.append(f"vector.print {scope.values[-1]} : i32")
        elif kind == "call":
            self.lines.append(f"func.call @bump(%u) : ({ROW}) -> ()")
        elif kind == "view":
            view = self.define(f"memref.subview %v[1] [{SIZE - 1}] [1] : {ROW} to {VIEW}")
            scope.buffers[view] = VIEW
        elif kind == "vector":
            type = f"vector<{self.random.choice([2, 4])}xi32>"
            block = self.define(f"affine.vector_load {self.element(scope, '%u')}, {type}")
            self.lines.append(f"affine.vector_store {block}, {self.element(scope, '%v')}, {type}")
        elif kind == "local":
            local = self.define("memref.alloca() : memref<i32>")
            self.lines.append(f"affine.store {scope.values[-1]}, {local}[] : memref<i32>")
            scope.buffers[local] = "memref<i32>"
        elif kind == "counter":
            scope.values.append(self.define(f"arith.index_cast {counter} : index to i32"))
        else:
            position = self.define(f"affine.apply affine_map<(d0) -> (d0 mod 8 + 2)>({counter})")
            self.lines.append(f"memref.store {scope.values[-1]}, %u[{position}] : {ROW}")


def _over_elements(type, body):
    """Nested scf.for loops around `body`, in which `%x` is the element and `%at` its subscripts."""
    counters = ["%i", "%j"][: type.count("x")]
    loops = "".join(f"scf.for {counter} = %c0 to %size step %c1 {{\n" for counter in counters)
    return loops + body.replace("%at", f"[{', '.join(counters)}] : {type}") + "}" * len(counters)


_MIX = """
  %old = memref.load %hash[] : memref<i32>
  %scaled = arith.muli %old, %factor : i32
  %new = arith.addi %scaled, %x : i32
  memref.store %new, %hash[] : memref<i32>
"""


def _main(sizes):
    lines = [f"{name} = memref.alloc() : {type}" for name, type in BUFFERS.items()]
    for name, type in BUFFERS.items():
        fill = f"%x = arith.constant 7 : i32 {_MIX} memref.store %new, {name}%at\n"
        lines.append(f"scf.execute_region {{ {_over_elements(type, fill)} scf.yield }}")
    for number, (n, m) in enumerate(sizes):
        lines.append(f"%n{number} = arith.constant {n} : index")
        lines.append(f"%m{number} = arith.constant {m} : index")
        arguments = ", ".join([*BUFFERS, f"%n{number}", f"%m{number}", "%factor"])
        lines.append(f"func.call @kernel({arguments}) : ({SIGNATURE}) -> ()")
    for number, (name, type) in enumerate(BUFFERS.items()):
        digest = _over_elements(type, f"%x = memref.load {name}%at {_MIX}")
        lines.append(f"scf.execute_region {{ {digest} scf.yield }}")
        lines.append(f"%h{number} = memref.load %hash[] : memref<i32>")
        lines.append(f"vector.print %h{number} : i32")
    body = "\n".join(lines)
    return f"""
func.func @main() {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant {SIZE} : index
  %factor = arith.constant 31 : i32
  %hash = memref.alloca() : memref<i32>
  memref.store %factor, %hash[] : memref<i32>
  {body}
  return
}}"""


_BUMP = f"""
func.func private @bump(%row: {ROW}) {{
  %x = affine.load %row[5] : {ROW}
  %y = arith.addi %x, %x : i32
  affine.store %y, %row[4] : {ROW}
  return
}}"""


def random_kernel(seed):
    buffers = ", ".join(f"{name}: {type}" for name, type in BUFFERS.items())
    body = "\n".join(Kernel(seed).lines)
    return (
        f"func.func @kernel({buffers}, %n: index, %m: index, %k: i32) {{\n{body}\nreturn\n}}{_BUMP}"
    )


def random_program(seed):
    """Its `@main` runs the kernel with ranges that are long, short, empty and negative."""
    sizes = random.Random(seed).sample([(9, 7), (5, 8), (2, 9), (8, 1), (0, 3), (6, -1)], 2)
    return random_kernel(seed) + _main([*sizes, (-3, -2)])
