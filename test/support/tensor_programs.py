"""Random programs on tensors, each with the output that NumPy says it has.

Every statement is a line of IR and a function that does the same to a dictionary of arrays. Any
tensor in scope may be used again, which is what makes in-place updates hard to get right.
"""

import random
from itertools import count

import numpy as np

LONG, SHORT = 8, 4
_EACH = "affine_map<(i) -> (i)>"


def _type(size):
    return f"tensor<{size}xi32>"


def _types(sizes):
    return ", ".join(map(_type, sizes))


def _replaced(array, start, part):
    updated = array.copy()
    updated[start : start + len(part)] = part
    return updated


class Scope:
    """A block that is being written, with the values that it may use."""

    helpers = ""

    def __init__(self, program, outer=None):
        self.program, self.rng = program, program.rng
        self.depth = outer.depth + 1 if outer else 0
        self.tensors = {n: list(outer.tensors[n]) if outer else [] for n in (LONG, SHORT)}
        self.indices = list(outer.indices) if outer else []
        self.lines, self.steps = [], []
        if outer is None:
            for number in range(SHORT + 1):
                self.lines.append(f"%c{number} = arith.constant {number} : index")
                self.steps.append(lambda env, n=number: env.update({f"%c{n}": n}))
            self.indices = [f"%c{number}" for number in range(SHORT)]

    def inner(self):
        return type(self)(self.program, self)

    def run(self, env):
        for step in self.steps:
            step(env)

    def define(self, text, compute, size=None):
        name = self.program.name()
        self.lines.append(f"{name} = {text}")
        self.steps.append(lambda env: env.update({name: compute(env)}))
        if size:
            self.tensors[size].append(name)
        return name

    def define_all(self, sizes, text, compute):
        names = [self.program.name() for _ in sizes]
        self.lines.append(f"{', '.join(names)} = {text}")
        self.steps.append(lambda env: env.update(zip(names, compute(env), strict=True)))
        for name, size in zip(names, sizes, strict=True):
            self.tensors[size].append(name)

    def arguments(self, sizes):
        names = [self.program.name() for _ in sizes]
        for name, size in zip(names, sizes, strict=True):
            self.tensors[size].append(name)
        return names

    def size(self):
        return self.rng.choice([LONG, SHORT])

    def sizes(self):
        return [self.size() for _ in range(self.rng.randint(1, 3))]

    def tensor(self, size):
        if not self.tensors[size]:
            self.rng.choice([self.constant, self.filled])(size)
        return self.rng.choice(self.tensors[size][-self.rng.choice([1, 2, 4, 99]) :])

    def index(self):
        return self.rng.choice(self.indices[-self.rng.choice([1, 99]) :])

    def scalar(self):
        if self.rng.random() < 0.6:
            number = self.rng.randrange(100)
            return self.define(f"arith.constant {number} : i32", lambda env: number)
        size = self.size()
        t, i = self.tensor(size), self.index()
        return self.define(f"tensor.extract {t}[{i}] : {_type(size)}", lambda env: env[t][env[i]])

    def condition(self):
        x = self.scalar()
        return self.define(f"arith.trunci {x} : i32 to i1", lambda env: env[x] & 1)

    def statements(self):
        simple = [self.constant, self.filled, self.splat, self.select, self.reshaped, self.joined]
        simple += [self.insert, self.add, self.extract_slice, self.insert_slice, self.show] * 2
        simple += [self.update_slice, self.reverse, self.write_vector, self.copy, self.call]
        nested = [self.branch, self.switch, self.loop, self.loop, self.repeat, self.parallel]
        return simple + (nested if self.depth < 2 else [])

    def grow(self, statements):
        for _ in range(statements):
            self.rng.choice(self.statements())(self.size())

    def constant(self, size):
        items = [self.rng.randrange(100) for _ in range(size)]
        text = f"arith.constant dense<{items}> : {_type(size)}"
        self.define(text, lambda env: np.array(items, np.int32), size)

    def filled(self, size):
        number, type = self.rng.randrange(100), _type(size)
        x = self.define(f"arith.constant {number} : i32", lambda env: number)
        if self.tensors[size] and self.rng.random() < 0.5:
            out = self.tensor(size)
        else:
            out = self.define(f"tensor.empty() : {type}", lambda env: None)
        text = f"linalg.fill ins({x} : i32) outs({out} : {type}) -> {type}"
        self.define(text, lambda env: np.full(size, number, np.int32), size)

    def splat(self, size):
        x = self.scalar()
        text = f"tensor.splat {x} : {_type(size)}"
        self.define(text, lambda env: np.full(size, env[x], np.int32), size)

    def insert(self, size):
        x, t, i = self.scalar(), self.tensor(size), self.index()
        text = f"tensor.insert {x} into {t}[{i}] : {_type(size)}"
        self.define(text, lambda env: _replaced(env[t], env[i], [env[x]]), size)

    def write_vector(self, size):
        x, t, i = self.scalar(), self.tensor(size), self.index()
        lanes = self.define(f"vector.broadcast {x} : i32 to vector<4xi32>", lambda env: None)
        text = f"vector.transfer_write {lanes}, {t}[{i}] : vector<4xi32>, {_type(size)}"
        self.define(text, lambda e: _replaced(e[t], e[i], [e[x]] * min(4, size - e[i])), size)

    def _generic(self, size, first_map, body, compute):
        a, b, out, type = self.tensor(size), self.tensor(size), self.tensor(size), _type(size)
        x, y, z, total = (self.program.name() for _ in range(4))
        text = f"""linalg.generic {{indexing_maps = [{first_map}, {_EACH}, {_EACH}],
            iterator_types = ["parallel"]}} ins({a}, {b} : {type}, {type}) outs({out} : {type}) {{
            ^bb0({x}: i32, {y}: i32, {z}: i32):
              {total} = arith.addi {x}, {body(y, z)} : i32
              linalg.yield {total} : i32
            }} -> {type}"""
        self.define(text, lambda env: compute(env[a]) + body(env[b], env[out]), size)

    def add(self, size):
        self._generic(size, _EACH, self.rng.choice([lambda y, z: y, lambda y, z: z]), np.array)

    def reverse(self, size):
        self._generic(size, f"affine_map<(i) -> ({size - 1} - i)>", lambda y, z: y, np.flip)

    def copy(self, size):
        a, out, type = self.tensor(size), self.tensor(size), _type(size)
        text = f"linalg.copy ins({a} : {type}) outs({out} : {type}) -> {type}"
        self.define(text, lambda env: env[a], size)

    def select(self, size):
        c, a, b = self.condition(), self.tensor(size), self.tensor(size)
        text = f"arith.select {c}, {a}, {b} : {_type(size)}"
        self.define(text, lambda env: env[a if env[c] else b], size)

    def reshaped(self, size):
        t, type, wide = self.tensor(size), _type(size), f"tensor<2x{size // 2}xi32>"
        text = (
            f"tensor.expand_shape {t} [[0, 1]] output_shape [2, {size // 2}] : {type} into {wide}"
        )
        rows = self.define(text, lambda env: None)
        text = f"tensor.collapse_shape {rows} [[0, 1]] : {wide} into {type}"
        self.define(text, lambda env: env[t], size)

    def joined(self, size):
        a, b = self.tensor(SHORT), self.tensor(SHORT)
        text = f"tensor.concat dim(0) {a}, {b} : ({_types([SHORT] * 2)}) -> {_type(LONG)}"
        self.define(text, lambda env: np.concatenate([env[a], env[b]]), LONG)

    def extract_slice(self, size, whole=None, i=None):
        t, i = whole or self.tensor(LONG), i or self.index()
        text = f"tensor.extract_slice {t}[{i}] [4] [1] : {_type(LONG)} to {_type(SHORT)}"
        self.define(text, lambda env: env[t][env[i] : env[i] + SHORT], SHORT)

    def insert_slice(self, size, whole=None, i=None):
        part, t, i = self.tensor(SHORT), whole or self.tensor(LONG), i or self.index()
        text = (
            f"tensor.insert_slice {part} into {t}[{i}] [4] [1] : {_type(SHORT)} into {_type(LONG)}"
        )
        self.define(text, lambda env: _replaced(env[t], env[i], env[part]), LONG)

    def update_slice(self, size):
        place = self.tensor(LONG), self.index()
        self.extract_slice(size, *place)
        self.rng.choice([self.insert, self.add, self.filled, self.call])(SHORT)
        self.insert_slice(size, *place)

    def show(self, size):
        t, zero = self.tensor(size), self.define("arith.constant 0 : i32", lambda env: 0)
        text = f"vector.transfer_read {t}[%c0], {zero} : {_type(size)}, vector<{size}xi32>"
        lanes = self.define(text, lambda env: env[t])
        self.lines.append(f"vector.print {lanes} : vector<{size}xi32>")
        printed = self.program.printed
        self.steps.append(lambda env: printed.append(f"( {', '.join(map(str, env[t]))} )\n"))

    def finish(self, sizes, terminator, statements=4):
        """The text of the block, and a function that runs it and gives what it yields."""
        self.grow(self.rng.randint(0, statements))
        values = [self.tensor(size) for size in sizes]
        self.lines.append(f"{terminator} {', '.join(values)} : {_types(sizes)}")

        def run(env):
            self.run(env)
            return [env[value] for value in values]

        return "\n".join(self.lines), run

    def _arms(self, sizes):
        return [self.inner().finish(sizes, "scf.yield") for _ in range(2)]

    def branch(self, size):
        c, sizes = self.condition(), self.sizes()
        (then, run_then), (other, run_other) = self._arms(sizes)
        text = f"scf.if {c} -> ({_types(sizes)}) {{\n{then}\n}} else {{\n{other}\n}}"
        self.define_all(sizes, text, lambda env: (run_then if env[c] else run_other)(env))

    def switch(self, size):
        i, sizes = self.index(), self.sizes()
        (case, run_case), (other, run_other) = self._arms(sizes)
        text = (
            f"scf.index_switch {i} -> {_types(sizes)} case 1 {{\n{case}\n}} default {{\n{other}\n}}"
        )
        self.define_all(sizes, text, lambda env: (run_case if env[i] == 1 else run_other)(env))

    def loop(self, size):
        sizes, body, i = self.sizes(), self.inner(), self.program.name()
        inits, carried = [self.tensor(n) for n in sizes], body.arguments(sizes)
        body.indices.append(i)
        is_affine, end = self.rng.random() < 0.3, self.index()
        head = f"affine.for {i} = 0 to 3" if is_affine else f"scf.for {i} = %c0 to {end} step %c1"
        text, run_body = body.finish(sizes, "affine.yield" if is_affine else "scf.yield")

        def run(env):
            values = [env[init] for init in inits]
            for step in range(3 if is_affine else env[end]):
                env[i] = step
                env.update(zip(carried, values, strict=True))
                values = run_body(env)
            return values

        pairs = ", ".join(f"{a} = {b}" for a, b in zip(carried, inits, strict=True))
        self.define_all(
            sizes, f"{head} iter_args({pairs}) -> ({_types(sizes)}) {{\n{text}\n}}", run
        )

    def repeat(self, size):
        """An scf.while that goes round twice. Its counter is a buffer."""
        sizes, before, after = self.sizes(), self.inner(), self.inner()
        inits = [self.tensor(n) for n in sizes]
        first, second = before.arguments(sizes), after.arguments(sizes)
        cell, old, new, more = (self.program.name() for _ in range(4))
        self.lines.append(f"{cell} = memref.alloca() : memref<index>")
        self.lines.append(f"memref.store %c0, {cell}[] : memref<index>")
        before.lines += [
            f"{old} = memref.load {cell}[] : memref<index>",
            f"{new} = arith.addi {old}, %c1 : index",
            f"memref.store {new}, {cell}[] : memref<index>",
            f"{more} = arith.cmpi ult, {old}, %c2 : index",
        ]
        test, run_before = before.finish(sizes, f"scf.condition({more})", 2)
        body, run_after = after.finish(sizes, "scf.yield", 2)

        def run(env):
            env.update(zip(first, [env[init] for init in inits], strict=True))
            for _ in range(2):
                env.update(zip(second, run_before(env), strict=True))
                env.update(zip(first, run_after(env), strict=True))
            return run_before(env)

        pairs = ", ".join(f"{a} = {b}" for a, b in zip(first, inits, strict=True))
        typed = ", ".join(f"{a}: {_type(n)}" for a, n in zip(second, sizes, strict=True))
        signature = f"({_types(sizes)}) -> ({_types(sizes)})"
        text = f"scf.while ({pairs}) : {signature} {{\n{test}\n}} do {{\n^bb0({typed}):\n{body}\n}}"
        self.define_all(sizes, text, run)

    def parallel(self, size):
        """Each of two threads updates its half of a shared tensor."""
        init, body = self.tensor(LONG), self.inner()
        i, shared = self.program.name(), self.program.name()
        start = body.define(f"arith.muli {i}, %c4 : index", lambda env: env[i] * SHORT)
        body.extract_slice(SHORT, shared, start)
        body.grow(self.rng.randint(0, 3))
        part = body.tensor(SHORT)

        def run(env):
            env[shared] = result = env[init]
            for thread in range(2):
                env[i] = thread
                body.run(env)
                result = _replaced(result, env[start], env[part])
            return result

        lines = "\n".join(body.lines)
        text = f"""scf.forall ({i}) in (2) shared_outs({shared} = {init}) -> {_type(LONG)} {{
            {lines}
            scf.forall.in_parallel {{
              tensor.parallel_insert_slice {part} into {shared}[{start}] [4] [1]
                : {_type(SHORT)} into {_type(LONG)}
            }}
            }}"""
        self.define(text, run, LONG)

    def call(self, size):
        if not self.program.callees:
            return
        name, inputs, outputs, run = self.rng.choice(self.program.callees)
        passed = [self.tensor(n) for n in inputs]
        text = f"func.call @{name}({', '.join(passed)}) : ({_types(inputs)}) -> ({_types(outputs)})"
        self.define_all(outputs, text, lambda env: run([env[value] for value in passed]))


class Program:
    """`text` prints `expected` when its `main` runs."""

    def __init__(self, seed, statements=14, scope=Scope):
        self.rng, self.numbers = random.Random(seed), count()
        self.callees, self.printed, self.text = [], [], scope.helpers
        for number in range(self.rng.randint(0, 3)):
            self._add_callee(f"callee{number}", scope(self))
        main = scope(self)
        main.grow(statements)
        for _ in range(3):
            main.show(main.size())
        self.text += "func.func @main() {\n" + "\n".join(main.lines) + "\nreturn\n}\n"
        main.run({})
        self.expected = "".join(self.printed)

    def name(self):
        return f"%v{next(self.numbers)}"

    def _add_callee(self, name, body):
        """It may return an argument, a constant, or one value twice."""
        inputs, outputs = body.sizes()[:2], body.sizes()
        arguments = body.arguments(inputs)
        text, run = body.finish(outputs, "return")
        typed = ", ".join(f"{a}: {_type(n)}" for a, n in zip(arguments, inputs, strict=True))
        self.text += f"func.func private @{name}({typed}) -> ({_types(outputs)}) {{\n{text}\n}}\n"
        self.callees.append(
            (name, inputs, outputs, lambda values: run(dict(zip(arguments, values, strict=True))))
        )
