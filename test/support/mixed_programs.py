"""Random tensor programs that also have loops of branches, and memrefs that they free themselves."""

from support.tensor_programs import LONG, SHORT, Scope

_HELPERS = """
func.func private @both{n}(%t: {tensor}) -> ({memref}, {tensor}) {{
  %m = memref.alloc() : {memref}
  bufferization.materialize_in_destination %t in writable %m : ({tensor}, {memref}) -> ()
  %u = arith.addi %t, %t : {tensor}
  return %m, %u : {memref}, {tensor}
}}
func.func private @give{n}(%t: {tensor}) -> {memref} {{
  %m = bufferization.to_buffer %t : {tensor} to {memref}
  return %m : {memref}
}}
func.func private @take{n}(%m: {memref}) {{
  memref.dealloc %m : {memref}
  return
}}
"""


def _kinds(size):
    return {"n": size, "tensor": f"tensor<{size}xi32>", "memref": f"memref<{size}xi32>"}


def _listed(names, sizes, form):
    return ", ".join(form.format(name, **_kinds(n)) for name, n in zip(names, sizes, strict=True))


def _passed(names, sizes):
    return f"({', '.join(names)} : {_listed(names, sizes, '{tensor}')})"


class MixedScope(Scope):
    helpers = "llvm.func @opaque() { llvm.return }\n" + "".join(
        _HELPERS.format(**_kinds(size)) for size in (LONG, SHORT)
    )

    def statements(self):
        own = [self.mixed_call, self.given, self.freed, self.stored, self.borrowed, self.opaque]
        return super().statements() + own * 2 + [self.region] * 3 * (self.depth < 2)

    def _add(self, size, text, **names):
        self.lines.append(text.format(**_kinds(size), **names))

    def _read(self, size, m, t):
        """A tensor with the contents of `m`, which are those of `t`."""
        view = self.program.name()
        self._add(
            size, "{v} = bufferization.to_tensor {m} restrict : {memref} to {tensor}", v=view, m=m
        )
        text = f"bufferization.alloc_tensor() copy({view}) : {_kinds(size)['tensor']}"
        self.define(text, lambda env: env[t], size)

    def _buffer(self, size):
        m, t = self.program.name(), self.tensor(size)
        self._add(size, "{m} = bufferization.to_buffer {t} : {tensor} to {memref}", m=m, t=t)
        return m, t

    def mixed_call(self, size):
        t, m, u = self.tensor(size), self.program.name(), self.program.name()
        call = "{m}, {u} = func.call @both{n}({t}) : ({tensor}) -> ({memref}, {tensor})"
        self._add(size, call, m=m, u=u, t=t)
        self.steps.append(lambda env: env.update({u: env[t] * 2}))
        self._read(size, m, t)
        self.tensors[size].append(u)
        self._add(size, "memref.dealloc {m} : {memref}", m=m)

    def given(self, size):
        t, m = self.tensor(size), self.program.name()
        self._add(size, "{m} = func.call @give{n}({t}) : ({tensor}) -> {memref}", m=m, t=t)
        self._read(size, m, t)
        self._add(size, "memref.dealloc {m} : {memref}", m=m)

    def borrowed(self, size):
        self._read(size, *self._buffer(size))

    def freed(self, size):
        m, t = self._buffer(size)
        self._read(size, m, t)
        ways = "memref.dealloc {m} : {memref}", "func.call @take{n}({m}) : ({memref}) -> ()"
        self._add(size, self.rng.choice(ways), m=m)

    def stored(self, size):
        (m, t), cell, loaded = self._buffer(size), self.program.name(), self.program.name()
        self._add(size, "{cell} = memref.alloca() : memref<{memref}>", cell=cell)
        self._add(size, "memref.store {m}, {cell}[] : memref<{memref}>", cell=cell, m=m)
        self.grow(1)
        self._add(size, "{m} = memref.load {cell}[] : memref<{memref}>", cell=cell, m=loaded)
        self._read(size, loaded, t)
        self._add(size, "memref.dealloc {m} : {memref}", m=loaded)

    def opaque(self, size):
        self.lines.append("llvm.call @opaque() : () -> ()")

    def finish(self, sizes, terminator, statements=4):
        if terminator == "return" and self.rng.random() < 0.6:
            return self._branches(sizes, terminator)
        return super().finish(sizes, terminator, statements)

    def region(self, size):
        sizes = self.sizes()
        text, run = self.inner()._branches(sizes, "scf.yield")
        types = _listed(sizes, sizes, "{tensor}")
        self.define_all(sizes, f"scf.execute_region -> ({types}) {{\n{text}\n}}", run)

    def _passing(self, sizes):
        self.grow(self.rng.randint(0, 2))
        return [self.tensor(size) for size in sizes]

    def _branches(self, sizes, terminator):
        """A loop whose head switches: to one block, to another, and the third time out of it."""
        carried, label = self.sizes(), "^b" + self.program.name()[1:]
        first = self._passing(carried)
        head, turn = self.inner(), self.program.name()
        taken = head.arguments(carried)
        head.indices.append(turn)
        kept = head._passing(carried)
        flag = head.define(f"arith.index_cast {turn} : index to i32", lambda env: None)
        arms, last = [head.inner(), head.inner()], head.inner()
        received = arms[1].arguments(carried)
        sent = [arm._passing(carried) for arm in arms]
        ending, run_last = Scope.finish(last, sizes, terminator, 2)

        def again(count, values):
            passed = ", ".join([count, *values])
            return f"cf.br {label}({passed} : index, {_listed(values, carried, '{tensor}')})"

        lines = [
            *self.lines,
            again("%c0", first),
            f"{label}({turn}: index, {_listed(taken, carried, '{}: {tensor}')}):",
            *head.lines,
            f"cf.switch {flag} : i32, [default: {label}_end, 0: {label}_0,",
            f"1: {label}_1{_passed(kept, carried)}]",
            f"{label}_0:",
            *arms[0].lines,
            again("%c1", sent[0]),
            f"{label}_1({_listed(received, carried, '{}: {tensor}')}):",
            *arms[1].lines,
            again("%c2", sent[1]),
            f"{label}_end:",
            ending,
        ]

        def run(env):
            def send(names, values):
                env.update(zip(names, [env[value] for value in values], strict=True))

            self.run(env)
            for env[turn], values in enumerate([first, *sent]):
                send(taken, values)
                head.run(env)
                send(received, kept)
                if env[turn] < 2:
                    arms[env[turn]].run(env)
            return run_last(env)

        return "\n".join(lines), run
