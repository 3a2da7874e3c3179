"""Random programs of loops, conditionals, branches and calls over i32, that end and print."""

import random

BINARY = ["addi", "subi", "muli", "xori", "andi", "maxsi"]
PREDICATES = ["eq", "ne", "slt", "sge", "ult"]


class _Scope:
    def __init__(self, ints, bools, indices):
        self.ints, self.bools, self.indices = list(ints), list(bools), list(indices)

    def inner(self, ints=(), indices=()):
        return _Scope(self.ints + list(ints), self.bools, self.indices + list(indices))


def _types(count):
    return ", ".join(["i32"] * count)


class _Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = []
        self.count = 0
        self.callees = []

    def fresh(self, sigil="%v"):
        self.count += 1
        return f"{sigil}{self.count}"

    def define(self, text):
        name = self.fresh()
        self.lines.append(f"{name} = {text}")
        return name

    def pick(self, values):
        return self.random.choice(values[-3:] if self.random.random() < 0.6 else values)

    def picks(self, scope, count):
        return [self.pick(scope.ints) for _ in range(count)]

    def open(self, count, text):
        results = [self.fresh() for _ in range(count)]
        self.lines.append(f"{', '.join(results)} = {text}" if count else text)
        return results

    def end(self, op, values):
        self.lines.append(f"{op} {', '.join(values)} : {_types(len(values))}" if values else op)

    def index(self, number):
        return self.define(f"arith.constant {number} : index")

    def bounds(self, scope):
        upper = self.random.choice([0, 1, 2, 3, None, None])
        upper = self.pick(scope.indices) if upper is None else self.index(upper)
        lower, step = self.random.choice([0, 0, 1]), self.random.choice([1, 1, 2])
        return self.index(lower), upper, self.index(step)

    def block(self, scope, depth, most=4):
        for _ in range(self.random.randint(0, most)):
            if depth and self.random.random() < 0.4:
                nested = [self.if_, self.if_, self.for_, self.while_, self.switch]
                nested += [self.execute, self.parallel, self.forall]
                scope.ints += self.random.choice(nested)(scope, depth - 1)
            else:
                self.simple(scope)
        return scope

    def simple(self, scope):
        x, y = self.picks(scope, 2)
        kind = self.random.randrange(10)
        if kind < 3:
            scope.ints.append(self.define(f"arith.{self.random.choice(BINARY)} {x}, {y} : i32"))
        elif kind == 3:
            scope.ints.append(self.define(f"arith.constant {self.random.randint(0, 3)} : i32"))
        elif kind == 4:
            predicate = self.random.choice(PREDICATES)
            scope.bools.append(self.define(f"arith.cmpi {predicate}, {x}, {y} : i32"))
        elif kind == 5:
            true = self.define("arith.constant true")
            scope.bools.append(self.define(f"arith.xori {self.pick(scope.bools)}, {true} : i1"))
        elif kind == 6:
            scope.ints.append(self.define("memref.load %cell[] : memref<i32>"))
        elif kind == 7:
            self.lines.append(f"memref.store {x}, %cell[] : memref<i32>")
        elif kind == 8 and self.callees:
            arguments = f"%cell, {x}, {y}, {self.pick(scope.bools)}, {self.pick(scope.indices)}"
            call = f"func.call {self.random.choice(self.callees)}({arguments})"
            scope.ints.append(self.define(f"{call} : (memref<i32>, i32, i32, i1, index) -> i32"))
        else:
            self.lines.append(f"vector.print {x} : i32")

    def arm(self, scope, depth, count):
        self.end("scf.yield", self.picks(self.block(scope.inner(), depth, 3), count))

    def if_(self, scope, depth):
        count = self.random.randint(0, 2)
        results = self.open(count, f"scf.if {self.pick(scope.bools)} -> ({_types(count)}) {{")
        self.arm(scope, depth, count)
        if count or self.random.random() < 0.5:
            self.lines.append("} else {")
            self.arm(scope, depth, count)
        self.lines.append("}")
        return results

    def switch(self, scope, depth):
        count = self.random.randint(0, 2)
        arrow = f" -> {_types(count)}" if count else ""
        small = self.define(f"arith.index_cast {self.pick(scope.ints)} : i32 to index")
        results = self.open(count, f"scf.index_switch {small}{arrow}")
        for label in [f"case {n}" for n in self.random.sample(range(4), 2)] + ["default"]:
            self.lines.append(label + " {")
            self.arm(scope, depth, count)
            self.lines.append("}")
        return results

    def for_(self, scope, depth):
        lower, upper, step = self.bounds(scope)
        count, variable = self.random.randint(0, 3), self.fresh()
        args = [self.fresh() for _ in range(count)]
        inits = ", ".join(f"{arg} = {self.pick(scope.ints)}" for arg in args)
        carried = f"iter_args({inits}) -> ({_types(count)})" if count else ""
        header = f"scf.for {variable} = {lower} to {upper} step {step} {carried} {{"
        results = self.open(count, header)
        self.arm(scope.inner(args, [variable]), depth, count)
        self.lines.append("}")
        return results

    def while_(self, scope, depth):
        zero, one, limit = [self.define(f"arith.constant {n} : i32") for n in (0, 1, 2)]
        counter, arg, *after = [self.fresh() for _ in range(4)]
        inits = f"{counter} = {zero}, {arg} = {self.pick(scope.ints)}"
        results = self.open(2, f"scf.while ({inits}) : (i32, i32) -> (i32, i32) {{")
        before = self.block(scope.inner([counter, arg]), depth, 2)
        before.bools = [self.define(f"arith.cmpi slt, {counter}, {limit} : i32")]
        if self.random.random() < 0.4:
            before.ints += self.if_(before, 0)
        order = self.random.choice([1, -1])
        forwarded = [counter, self.pick(before.ints)][::order]
        self.end(f"scf.condition({before.bools[0]})", forwarded)
        self.lines += ["} do {", f"^bb0({after[0]}: i32, {after[1]}: i32):"]
        body = self.block(scope.inner(after), depth, 2)
        stepped = self.define(f"arith.addi {after[::order][0]}, {one} : i32")
        self.end("scf.yield", [stepped, self.pick(body.ints)])
        self.lines.append("}")
        return results

    def parallel(self, scope, depth):
        ranges = [self.bounds(scope) for _ in range(self.random.randint(1, 2))]
        lower, upper, step = [", ".join(part) for part in zip(*ranges, strict=True)]
        variables = [self.fresh() for _ in ranges]
        header = f"scf.parallel ({', '.join(variables)}) = ({lower}) to ({upper}) step ({step})"
        results = self.open(1, f"{header} init ({self.pick(scope.ints)}) -> i32 {{")
        number = self.define(f"arith.index_cast {self.pick(variables)} : index to i32")
        term = self.define(f"arith.muli {number}, {self.pick(scope.ints)} : i32")
        x, y = self.fresh(), self.fresh()
        self.lines += [f"scf.reduce({term} : i32) {{", f"^bb0({x}: i32, {y}: i32):"]
        self.end("scf.reduce.return", [self.define(f"arith.addi {x}, {y} : i32")])
        self.lines += ["}", "}"]
        return results

    def forall(self, scope, depth):
        lower, upper, step = self.bounds(scope)
        variable = self.fresh()
        self.lines.append(f"scf.forall ({variable}) = ({lower}) to ({upper}) step ({step}) {{")
        self.block(scope.inner([], [variable]), 0)
        self.lines.append("}")
        return []

    def execute(self, scope, depth):
        results = self.open(1, "scf.execute_region -> i32 {")
        self.blocks(scope.inner(), depth, "scf.yield")
        self.lines.append("}")
        return results

    def blocks(self, scope, depth, exit):
        """Branches go only forwards, so the entry block's values are in scope everywhere."""
        later = [
            (self.fresh("^b"), self.random.randint(0, 2))
            for _ in range(self.random.choice([0, 0, 2, 4]))
        ]
        current = self.block(scope, depth, 6)

        def target():
            label, count = self.random.choice(later[:3])
            passed = ", ".join(self.picks(current, count))
            return f"{label}({passed} : {_types(count)})" if count else label

        while True:
            kind = self.random.randrange(6) if later else 0
            if kind == 0:
                self.end(exit, self.picks(current, 1))
            elif kind < 3:
                self.lines.append(f"cf.br {target()}")
            elif kind < 5:
                self.lines.append(f"cf.cond_br {self.pick(current.bools)}, {target()}, {target()}")
            else:
                cases = f"default: {target()}, 1: {target()}, 2: {target()}"
                self.lines.append(f"cf.switch {self.pick(current.ints)} : i32, [{cases}]")
            if not later:
                return
            label, count = later.pop(0)
            args = [self.fresh() for _ in range(count)]
            self.lines.append(f"{label}({', '.join(f'{arg}: i32' for arg in args)}):")
            current = self.block(scope.inner(args), depth, 2)

    def function(self, visibility):
        name = self.fresh("@f")
        arguments = "%cell: memref<i32>, %a: i32, %b: i32, %c: i1, %n: index"
        self.lines.append(f"func.func {visibility} {name}({arguments}) -> i32 {{")
        self.blocks(_Scope(["%a", "%b"], ["%c"], ["%n"]), 2, "func.return")
        self.lines.append("}")
        self.callees.append(name)

    def main(self):
        self.lines += ["func.func @main() {", "%cell = memref.alloca() : memref<i32>"]
        for a, b, c, n in (1, 2, "true", 3), (2, -5, "false", 0), (0, 0, "false", 1):
            values = [f"{a} : i32", f"{b} : i32", c, f"{n} : index"]
            arguments = [self.define(f"arith.constant {value}") for value in values]
            self.lines.append(f"memref.store {arguments[0]}, %cell[] : memref<i32>")
            call = f"func.call {self.callees[-1]}(%cell, {', '.join(arguments)})"
            result = self.define(f"{call} : (memref<i32>, i32, i32, i1, index) -> i32")
            for value in result, self.define("memref.load %cell[] : memref<i32>"):
                self.lines.append(f"vector.print {value} : i32")
        self.lines += ["return", "}"]


def control_program(seed):
    writer = _Writer(seed)
    for visibility in "private", "private", "":
        writer.function(visibility)
    writer.main()
    return "\n".join(writer.lines) + "\n"
