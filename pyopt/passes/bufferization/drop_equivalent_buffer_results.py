from collections import defaultdict

from pyopt.dialects import func, memref
from pyopt.dialects.memref.builders import cast_if_needed
from pyopt.ir import FunctionType, MemRefType, Operation, Value
from pyopt.ir.reports import remark_missed
from pyopt.ir.symbols import symbol_uses
from pyopt.passes.registry import define_pass
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.bufferize.functions import returns_of


@define_pass(
    on="builtin.module", title="DropEquivalentBufferResultsPass", separable=True, follows_calls=True
)
def drop_equivalent_buffer_results(module: Operation) -> None:
    """Remove the results of private functions that only give back an argument.

        func.func private @f(%m: memref<4xf32>) -> memref<4xf32>   ->   @f(%m: memref<4xf32>)

    Each caller uses the value that it passed instead.
    """
    users: dict[str, list[Operation]] = defaultdict(list)
    for user, reference in symbol_uses(module):
        users[reference.root].append(user)
    for function in module.regions[0].entry.ops:
        if isinstance(function, func.Func) and not (function.is_public or function.is_declaration):
            _drop_results(function, users[function.sym_name])


def _before_casts(value: Value) -> Value:
    while isinstance(value.producer, memref.Cast):
        value = value.producer.source
    return value


def _returned_arguments(function: func.Func) -> dict[int, int]:
    """By result: the argument that every return gives there."""
    found = {}
    for position, values in enumerate(
        zip(*[op.operands for op in returns_of(function)], strict=True)
    ):
        first, *others = map(_before_casts, values)
        is_argument = first.producer is None and first.block is function.body.entry
        if is_argument and all(other is first for other in others):
            found[position] = first.index
    return found


def _drop_results(function: func.Func, users: list[Operation]) -> None:
    dropped = _returned_arguments(function)
    calls = [op for op in users if isinstance(op, func.Call) and op.callee == function.sym_name]
    if not dropped:
        return
    if len(calls) != len(users):
        remark_missed(function, "results not dropped: it is referred to other than by a call")
        return
    kept = [position for position in range(len(function.output_types)) if position not in dropped]
    types, attrs = [function.output_types[position] for position in kept], function.output_attrs
    function.update(function_type=FunctionType.get(function.input_types, types))
    function.set_output_attrs(attrs[position] for position in kept)
    for op in returns_of(function):
        op.set_operands(op.operands[position] for position in kept)
    for call in calls:
        rw = Rewriter(call)
        results = iter(rw.op(func.Call, call.operands, callee=call.callee, outputs=types).results)
        values = [
            _recast(rw, call.operands[dropped[old.index]], old)
            if old.index in dropped
            else next(results)
            for old in call.results
        ]
        rw.replace(call, values)


def _recast(rw: Rewriter, passed: Value, result: Value) -> Value:
    """The callee may have cast it in steps that no single cast can take."""
    source, target = passed.type, result.type
    if isinstance(source, MemRefType) and source is not target:
        if not memref.Cast.can_cast(source, target):
            passed = cast_if_needed(
                rw, passed, MemRefType.get(None, source.element, None, source.space)
            )
    return cast_if_needed(rw, passed, target)
