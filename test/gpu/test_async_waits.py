"""After --gpu-async-region the host sees the same values, even if the device is as late as it may be.

pyopt-run does all work where it starts, so it cannot notice a missing wait. This device does a piece
of work only when something waits for it.
"""

import random

import pytest

import pyopt

BUFFER = "memref<i32>"


class Work:
    """A gpu token."""

    def __init__(self, earlier, action):
        self.earlier, self.action = earlier, action

    def finish(self):
        earlier, action, self.earlier, self.action = self.earlier, self.action, [], None
        for work in earlier:
            work.finish()
        if action:
            action()


def execute(block, values, seen):
    """Returns what the block yields. An async.execute runs at once, and a buffer is a list."""
    for op in block.ops:
        inputs = [values[value] for value in op.operands]
        if op.name in ("async.yield", "func.return"):
            return inputs
        values.update(zip(op.results, step(op, inputs, values, seen), strict=False))


def step(op, inputs, values, seen):
    tokens = [value for value in inputs if isinstance(value, Work)]
    rest = [value for value in inputs if not isinstance(value, Work)]
    match op.name:
        case "arith.constant":
            return [op.attrs["value"].value]
        case "memref.alloc":
            return [[0]]
        case "memref.load":
            seen.append(rest[0][0])
            return [seen[-1]]
        case "async.await":
            return inputs
        case "async.execute":
            values.update(zip(op.body.args, [values[v] for v in op.body_operands], strict=True))
            return [None, *execute(op.body, values, seen)]
        case "gpu.wait":
            work = Work(tokens, None)
        case "gpu.memset":
            work = Work(tokens, lambda: rest[0].__setitem__(0, rest[1]))
        case "gpu.memcpy":
            work = Work(tokens, lambda: rest[0].__setitem__(0, rest[1][0]))
    if not op.results:
        work.finish()
    return [work]


def loads(module):
    seen = []
    execute(module.op.regions[0].entry.ops[0].regions[0].entry, {}, seen)
    return seen


def assert_same_loads(body):
    module = pyopt.parse(f"func.func @main() {{\n{body}\nreturn\n}}")
    before = loads(module)
    module.run("gpu-async-region")
    assert before
    assert loads(module) == before, body
    return before


def test_a_result_that_is_awaited_before_the_token():
    body = f"""%a = memref.alloc() : {BUFFER}
      %x = arith.constant 7 : i32
      %done, %later = async.execute -> !async.value<{BUFFER}> {{
        gpu.memset %a, %x : {BUFFER}, i32
        async.yield %a : {BUFFER}
      }}
      %filled = async.await %later : !async.value<{BUFFER}>
      %y = memref.load %filled[] : {BUFFER}
      async.await %done : !async.token"""
    assert assert_same_loads(body) == [7]


def random_accesses(rng, name):
    lines = []
    for number in range(rng.randint(0, 3)):
        target, source = rng.sample(["%a", "%b", "%c"], 2)
        value = f"%{name}_{number}"
        fill = f"{value} = arith.constant {rng.randint(1, 999)} : i32\n"
        fill += f"gpu.memset {target}, {value} : {BUFFER}, i32"
        copy = f"gpu.memcpy {target}, {source} : {BUFFER}, {BUFFER}"
        lines.append(rng.choice([fill, fill, copy, f"{value} = memref.load {source}[] : {BUFFER}"]))
    return "\n".join(lines)


def random_program(rng):
    """Each task follows the one before it, by a dependency or an await, so there is no race."""
    lines = [f"%{name} = memref.alloc() : {BUFFER}" for name in "abc"]
    future = f"!async.value<{BUFFER}>"
    after = ""
    for n in range(rng.randint(1, 4)):
        lines.append(f"""%done{n}, %later{n} = async.execute {after} -> {future} {{
            {random_accesses(rng, f"task{n}")}
            async.yield %a : {BUFFER}
          }}""")
        token = f"async.await %done{n} : !async.token"
        value = f"%got{n} = async.await %later{n} : {future}"
        host = random_accesses(rng, f"host{n}")
        after, following = rng.choice(
            [
                (f"[%done{n}]", []),
                (f"(%later{n} as %given{n}: {future})", []),
                ("", [token, host]),
                ("", [value, host]),
                ("", [value, host, token]),
                (f"[%done{n}]", [token, value, host]),
            ]
        )
        lines += following
    ends = [f"%last_{name} = memref.load %{name}[] : {BUFFER}" for name in "abc"]
    return "\n".join([*lines, token, *ends])


@pytest.mark.parametrize("seed", range(3))
def test_random_tasks(seed):
    rng = random.Random(seed)
    for _ in range(40):
        assert_same_loads(random_program(rng))
