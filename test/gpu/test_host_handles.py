"""After --gpu-to-llvm each stream and event is used as what it is, and destroyed once."""

from functools import partial
from itertools import count

import pytest
from support import stand_ins
from support.execution import run_main


@pytest.fixture(autouse=True)
def gpu_runtime(monkeypatch):
    live, numbers = {}, count(1)

    def create(kind):
        live[handle := next(numbers)] = kind
        return handle

    def use(kinds, *handles):
        assert [live.get(handle) for handle in handles] == kinds

    def destroy(kind, handle):
        assert live.pop(handle) == kind

    functions = {
        "mgpuEventRecord": (partial(use, ["Event", "Stream"]), 2),
        "mgpuStreamWaitEvent": (partial(use, ["Stream", "Event"]), 2),
        "mgpuMemset32": (lambda data, value, length, stream: use(["Stream"], stream), 4),
        "live_handles": (lambda: len(live), 0),
    }
    for kind in "Stream", "Event":
        functions[f"mgpu{kind}Create"] = partial(create, kind), 0
        functions[f"mgpu{kind}Synchronize"] = partial(use, [kind]), 1
        functions[f"mgpu{kind}Destroy"] = partial(destroy, kind), 1
    callbacks = {name: stand_ins.callback(*entry) for name, entry in functions.items()}
    stand_ins.install(monkeypatch, callbacks)


FILL = "gpu.memset %a, %x : memref<4xf32>, f32"
BODIES = {
    "a task that hands its token on": f"""%first = async.execute {{ {FILL} }}
        %second = async.execute [%first] {{ async.yield }}
        async.await %second : !async.token""",
    "a task that goes on after another": f"""%first = async.execute {{ {FILL} }}
        %second = async.execute [%first] {{ {FILL} }}
        async.await %second : !async.token""",
    "a wait for two tokens of one stream": """%start = gpu.wait async
        %filled = gpu.memset async [%start] %a, %x : memref<4xf32>, f32
        gpu.wait [%start, %filled]""",
}


@pytest.mark.parametrize("name", BODIES)
def test_no_handle_is_misused_or_left(name):
    program = f"""func.func private @live_handles() -> i64
      func.func @main() {{
        %a = memref.alloca() : memref<4xf32>
        %x = arith.constant 1.0 : f32
        {BODIES[name]}
        %left = call @live_handles() : () -> i64
        vector.print %left : i64
        return
      }}"""
    assert run_main(program, "gpu-async-region,gpu-to-llvm") == "0\n"
