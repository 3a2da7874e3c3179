"""Seeded random programs that pass buffers through branches, loops, selects, views and calls."""

import random

T = "memref<2xi32>"
PRELUDE = ["%c0 = arith.constant 0 : index", "%c1 = arith.constant 1 : index"]
KINDS = "alloc alloc alloc stack global select view show show if for while affine switch call jump"


class Generator:
    """`kinds` are the statements to draw from. `write` changes a buffer after its first value."""

    def __init__(self, seed, kinds):
        self.random = random.Random(seed)
        self.kinds = kinds.split()
        self.count = 0
        self.lines = []
        self.callees = []
        self.stack_allowed = True

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def emit(self, line):
        self.lines.append(line)

    def define(self, text):
        name = self.name()
        self.emit(f"{name} = {text}")
        return name

    def flag(self):
        return self.random.choice(["%p", "%q"])

    def pick(self, buffers, count):
        return [self.random.choice(buffers[-6:]) for _ in range(count)]

    def statements(self, buffers, depth):
        buffers = list(buffers)
        for _ in range(self.random.randint(1, 5)):
            kind = self.random.choice(self.kinds)
            if depth < 2 or kind not in "if for while affine switch":
                buffers += getattr(self, "make_" + kind)(buffers, depth) or []
        return buffers

    def filled(self, op):
        buffer = self.define(f"{op}() : {T}")
        self.make_write([buffer], 0)
        return [buffer]

    def make_alloc(self, buffers, depth):
        return self.filled("memref.alloc")

    def make_stack(self, buffers, depth):
        return None if depth else self.filled("memref.alloca")

    def make_global(self, buffers, depth):
        return [self.define(f"memref.get_global @shared : {T}")]

    def make_write(self, buffers, depth):
        number = self.define(f"arith.constant {self.count} : i32")
        self.emit(f"memref.store {number}, {self.pick(buffers, 1)[0]}[%c0] : {T}")

    def make_show(self, buffers, depth):
        number = self.define(f"memref.load {self.pick(buffers, 1)[0]}[%c0] : {T}")
        self.emit(f"vector.print {number} : i32")

    def make_select(self, buffers, depth):
        return [self.define(f"arith.select {self.flag()}, {listed(self.pick(buffers, 2))} : {T}")]

    def make_view(self, buffers, depth):
        layout = "offset: [0], sizes: [2], strides: [1]"
        source = self.pick(buffers, 1)[0]
        return [self.define(f"memref.reinterpret_cast {source} to {layout} : {T} to {T}")]

    def make_jump(self, buffers, depth):
        """Blocks are added at the end of a function."""

    def make_call(self, buffers, depth):
        if not self.callees:
            return None
        callee, count = self.random.choice(self.callees)
        arguments = f"{self.flag()}, {self.flag()}, %n, {self.pick(buffers, 1)[0]}"
        results, start = self.results(count)
        self.emit(
            f"{start}func.call {callee}({arguments}) : (i1, i1, index, {T}) -> ({types(count)})"
        )
        return results

    def results(self, count):
        names = [self.name() for _ in range(count)]
        return names, f"{listed(names)} = " if names else ""

    def body(self, buffers, depth, count, end="scf.yield"):
        self.emit(f"{end} {typed(self.pick(self.statements(buffers, depth + 1), count))}")

    def make_if(self, buffers, depth):
        results, start = self.results(self.random.randint(0, 2))
        self.emit(f"{start}scf.if {self.flag()} -> ({types(len(results))}) {{")
        self.body(buffers, depth, len(results))
        self.emit("} else {")
        self.body(buffers, depth, len(results))
        self.emit("}")
        return results

    def make_switch(self, buffers, depth):
        results, start = self.results(1)
        self.emit(f"{start}scf.index_switch %n -> {T}")
        for label in "case 0", "default":
            self.emit(label + " {")
            self.body(buffers, depth, 1)
            self.emit("}")
        return results

    def loop(self, buffers, depth, header, end):
        count = self.random.randint(0, 2)
        (results, start), (args, _) = self.results(count), self.results(count)
        inits = listed(map("{} = {}".format, args, self.pick(buffers, count)))
        carried = f"iter_args({inits}) -> ({types(count)})" if count else ""
        self.emit(f"{start}{header} {carried} {{")
        self.body(buffers + args, depth, count, end)
        self.emit("}")
        return results

    def make_for(self, buffers, depth):
        return self.loop(buffers, depth, f"scf.for {self.name()} = %c0 to %n step %c1", "scf.yield")

    def make_affine(self, buffers, depth):
        return self.loop(buffers, depth, f"affine.for {self.name()} = 0 to 3", "affine.yield")

    def make_while(self, buffers, depth):
        (_, result, i, first, j, second), _ = self.results(6)
        pair, init = f"index, {T}", self.pick(buffers, 1)[0]
        self.emit(f"{self.name()}, {result} = scf.while ({i} = %c0, {first} = {init})")
        self.emit(f": ({pair}) -> ({pair}) {{")
        passed = self.pick(self.statements([*buffers, first], depth + 1), 1)[0]
        more = self.define(f"arith.cmpi ult, {i}, %n : index")
        self.emit(f"scf.condition({more}) {i}, {passed} : {pair}")
        self.emit(f"}} do {{ ^bb0({j}: index, {second}: {T}):")
        passed = self.pick(self.statements([*buffers, second], depth + 1), 1)[0]
        self.emit(f"scf.yield {self.define(f'arith.addi {j}, %c1 : index')}, {passed} : {pair} }}")
        return [result]

    def jump(self, label, buffers):
        return f"{label}({typed(self.pick(buffers, 1))})"

    def start_block(self, label, buffers):
        arg = self.name()
        self.emit(f"{label}({arg}: {T}):")
        return self.statements([*buffers, arg], 0)

    def branches(self, buffers):
        """A diamond, or a triangle with an edge straight to the join."""
        *arms, join = [f"^b{self.name()[2:]}" for _ in range(self.random.randint(2, 3))]
        targets = [self.jump(label, buffers) for label in [*arms, join][:2]]
        self.emit(f"cf.cond_br {self.flag()}, {listed(targets)}")
        for arm in arms:
            self.emit(f"cf.br {self.jump(join, self.start_block(arm, buffers))}")
        return self.start_block(join, buffers)

    def function(self, name, count):
        self.emit(f"func.func private {name}(%p: i1, %q: i1, %n: index, %m: {T})")
        self.emit(f"-> ({types(count)}) {{")
        self.lines += PRELUDE
        buffers = self.statements(["%m", *self.make_alloc([], 0)], 0)
        for _ in range(self.random.choice([0, 0, 1, 2]) if "jump" in self.kinds else 0):
            buffers = self.branches(buffers)
        self.make_show(buffers, 0)
        lasting = [buffer for buffer in buffers if not self.stack_allowed or buffer == "%m"]
        self.emit(f"return {typed(self.pick(lasting, count))} }}")
        self.callees.append((name, count))

    def program(self):
        kinds = self.kinds
        self.emit(f"memref.global @shared : {T} = dense<7>")
        # A function that returns its own buffers has none on the stack.
        self.kinds, self.stack_allowed = [kind for kind in kinds if kind != "stack"], False
        for number in range(self.random.randint(0, 2)):
            self.function(f"@f{number}", self.random.randint(1, 2))
        self.kinds, self.stack_allowed = kinds, True
        self.function("@top", 0)
        self.emit("func.func @main() {")
        self.lines += [*PRELUDE, "%t = arith.constant true", "%f = arith.constant false"]
        self.emit("%c3 = arith.constant 3 : index")
        buffer = self.make_alloc([], 0)[0]
        for arguments in "%t, %t, %c0", "%t, %f, %c3", "%f, %t, %c1", "%f, %f, %c3":
            self.emit(f"call @top({arguments}, {buffer}) : (i1, i1, index, {T}) -> ()")
        self.emit("return }")
        return "\n".join(self.lines)


def listed(items):
    return ", ".join(items)


def types(count):
    return listed([T] * count)


def typed(buffers):
    return f"{listed(buffers)} : {types(len(buffers))}" if buffers else ""


def random_program(seed, kinds=KINDS):
    return Generator(seed, kinds).program()
