from pyopt.dialects import async_, gpu
from pyopt.dialects.gpu.builders import new_stream
from pyopt.ir import Block, Dominance, Operation, Region, Value, traits
from pyopt.ir.reports import remark_missed
from pyopt.passes.registry import define_pass
from pyopt.spec.builder import Builder
from pyopt.spec.declaration import declaration_of, with_segments
from pyopt.spec.effects import is_effect_free
from pyopt.spec.fields import RESULT

_FUTURE_TOKEN = async_.ValueType(gpu.TOKEN)


@define_pass(on="func.func", title="GpuAsyncRegionPass")
def gpu_async_region(function: Operation) -> None:
    """Make gpu ops asynchronous, and have the host wait only before its own side effects.

        gpu.memcpy ...; gpu.launch_func ...; call @use()
    =>
        %0 = gpu.wait async
        %1 = gpu.memcpy async [%0] ...
        %2 = gpu.launch_func async [%1] ...
        gpu.wait [%2]
        call @use()

    A wait at the end of an async.execute moves to whatever waits for that op. Run
    --gpu-kernel-outlining first: a gpu.launch is an error.
    """
    ops = function.walk_post()
    for op in ops:
        if isinstance(op, gpu.Launch):
            raise op.error("replace with gpu.launch_func first")
    for block in [block for op in ops for region in op.regions for block in region.blocks]:
        _thread_tokens(block)
    waits = [wait for op in function.find_all(async_.Execute) if (wait := _final_wait(op))]
    for wait in waits:
        waits += _defer(wait)
    for execute in function.find_all(async_.Execute):
        _give_each_user_a_token(execute)


def _depend(op: gpu.AsyncOp, token: Value) -> None:
    if token not in op.async_dependencies:
        op.update(async_dependencies=[token, *op.async_dependencies])


def _is_fence(op: Operation) -> bool:
    return op.has(traits.TERMINATOR) or not is_effect_free(op)


def _thread_tokens(block: Block) -> None:
    token: Value | None = None
    for op in block.ops:
        if isinstance(op, gpu.Wait):
            if token is not None:
                _depend(op, token)
            token = op.async_token
        elif isinstance(op, gpu.AsyncOp):
            _depend(op, token or new_stream(Builder(op)))
            token = op.async_token or _with_token(op)
        elif token is not None and _is_fence(op):
            Builder(op).op(gpu.Wait, [token])
            token = None
    if token is not None:  # the block has no terminator
        b = Builder(block.last_op)
        b.at_end(block)
        b.op(gpu.Wait, [token])


def _with_token(op: gpu.AsyncOp) -> Value:
    attrs = op.attrs
    if declaration_of(op.info).result_segments:
        attrs = with_segments(attrs, RESULT, [len(op.results), 1])
    *results, token = (
        Builder(op).generic(op.info, op.operands, [*op.result_types, gpu.TOKEN], attrs).results
    )
    op.replace_uses(results)
    op.erase()
    return token


def _can_hand_over(execute: async_.Execute) -> bool:
    """Whether all that learns of its end does so by a token that a gpu token can accompany."""
    users = execute.token.users
    if not users or not all(isinstance(user, async_.Execute | async_.Await) for user in users):
        remark_missed(execute, "keeps its gpu.wait: no await or execute can take it over")
        return False
    unordered = {user for value in execute.body_results for user in value.users}
    dominance, seen = Dominance(), set(users)
    for follower in users:  # which grows by the followers of followers
        unordered.discard(follower)
        if isinstance(follower, async_.Await):
            unordered = {user for user in unordered if not dominance.dominates(follower, user)}
        elif isinstance(follower, async_.Execute):
            users += [later for later in follower.token.users if later not in seen]
            seen.update(follower.token.users)
        if not unordered:
            return True
    remark_missed(execute, "keeps its gpu.wait: a result is used without its token")
    return False


def _final_wait(execute: async_.Execute) -> gpu.Wait | None:
    op = execute.body.terminator.previous_op
    while op is not None and is_effect_free(op):
        op = op.previous_op
    if isinstance(op, gpu.Wait) and op.operands and not op.results and _can_hand_over(execute):
        return op
    return None


def _add_results(execute: async_.Execute, tokens: list[Value]) -> async_.Execute:
    end = execute.body.terminator
    end.set_operands(end.operands + tokens)
    body = Region()
    body.take_blocks(execute.body_region)
    types = execute.result_types + [_FUTURE_TOKEN] * len(tokens)
    longer = Builder(execute).generic(execute.info, execute.operands, types, execute.attrs, [body])
    execute.replace_uses(longer.results[: len(execute.results)])
    execute.erase()
    assert isinstance(longer, async_.Execute)
    return longer


def _defer(wait: gpu.Wait) -> list[gpu.Wait]:
    """execute { ...; gpu.wait [%t] }; await  =>  %f = execute { ...; yield %t }; await; gpu.wait [await %f]

    Returns the new waits that can move further.
    """
    execute, tokens = wait.parent, wait.async_dependencies
    assert isinstance(execute, async_.Execute)
    wait.erase()
    execute = _add_results(execute, tokens)
    futures = execute.results[-len(tokens) :]
    moved = [_receive(user, futures) for user in dict.fromkeys(execute.token.users)]
    return [wait for wait in moved if wait is not None]


def _receive(user: Operation, futures: list[Value]) -> gpu.Wait | None:
    b = Builder(user)
    if isinstance(user, async_.Execute):
        user.update(body_operands=user.body_operands + futures)
        tokens = [user.body.add_arg(gpu.TOKEN, user.loc) for _ in futures]
        b.at_start(user.body)
    else:
        b.after(user)
        tokens = [b.value(async_.Await, future, result=gpu.TOKEN) for future in futures]
    while b.anchor is not None and not _is_fence(b.anchor):
        b.after(b.anchor)
    fence = b.anchor
    if isinstance(fence, gpu.AsyncOp):
        for token in tokens:
            _depend(fence, token)
        return None
    wait = b.op(gpu.Wait, tokens)
    execute = wait.parent
    if isinstance(fence, async_.Yield) and isinstance(execute, async_.Execute):
        return wait if _can_hand_over(execute) else None
    return None


def _give_each_user_a_token(execute: async_.Execute) -> None:
    """The lowering of a token destroys it at its use, so none may have two."""
    for position in range(1, len(execute.results)):
        spare = len(execute.results[position].uses) - 1
        if execute.results[position].type is _FUTURE_TOKEN and spare > 0:
            token = execute.body.terminator.operands[position - 1]
            execute = _add_results(execute, [token] * spare)
            uses = execute.results[position].uses[1:]
            for use, future in zip(uses, execute.results[-spare:], strict=True):
                use.set(future)
