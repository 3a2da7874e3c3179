"""The order in which functions are taken, and what their callers learn of each."""

from __future__ import annotations

from pyopt.dialects import func
from pyopt.dialects.bufferization.attributes import ACCESS
from pyopt.ir import Operation, StringAttr, TensorType, Value
from pyopt.transforms.bufferize.analysis import Analysis
from pyopt.transforms.bufferize.context import Context, Summary
from pyopt.transforms.bufferize.model import has_tensors, is_tensor


def callee_of(call: func.Call, context: Context) -> func.Func:
    callee = context.tables.lookup(call, call.callee)
    assert isinstance(callee, func.Func)
    return callee


def returns_of(function: Operation) -> list[Operation]:
    ends = [block.last_op for block in function.regions[0].blocks]
    return [op for op in ends if isinstance(op, func.Return)]


def _require_return(function: func.Func) -> None:
    """Any other way out would go on giving tensors."""
    if not (function.is_declaration or returns_of(function)) and _tensor_positions(function)[1]:
        raise function.plain_error("cannot bufferize func.func without func.return")


class CallOrder:
    """`ordered` has callees before their callers. `recursive` has the functions that leaves out.

    Only calls that pass tensors count.
    """

    def __init__(self, functions: list[func.Func], context: Context) -> None:
        callers: dict[func.Func, list[func.Func]] = {function: [] for function in functions}
        self.callees: dict[func.Func, set[func.Func]] = {}
        self.referenced: set[func.Func] = set()
        for function in functions:
            if context.options.like_mlir_opt:
                _require_return(function)
            calls = function.find_all(func.Call)
            self.referenced.update(callee_of(call, context) for call in calls)
            callees = {callee_of(call, context) for call in calls if has_tensors(call)}
            self.callees[function] = callees & callers.keys()
            for callee in self.callees[function]:
                callers[callee].append(function)
        waiting = {function: len(callees) for function, callees in self.callees.items()}
        ready = [function for function in functions if not waiting[function]]
        self.ordered: list[func.Func] = []
        while ready:
            self.ordered.append(ready.pop())
            for caller in callers[self.ordered[-1]]:
                waiting[caller] -= 1
                if not waiting[caller]:
                    ready.append(caller)
        self.recursive = [function for function in functions if waiting[function]]


def _tensor_positions(function: func.Func) -> tuple[list[int], list[int]]:
    inputs, outputs = [
        [position for position, type in enumerate(types) if isinstance(type, TensorType)]
        for types in (function.input_types, function.output_types)
    ]
    return inputs, outputs


def assume_the_worst(function: func.Func, of_results: bool = False) -> Summary:
    """It may read, write and return any argument.

    With `of_results`, they may also be read-only, or all one buffer.
    """
    inputs, outputs = _tensor_positions(function)
    summary = Summary()
    summary.is_assumed = not function.is_declaration
    summary.read, summary.written = set(inputs), set(inputs)
    summary.aliasing_results = dict.fromkeys(inputs, outputs)
    if of_results:
        summary.read_only_results, summary.shared_results = set(outputs), [outputs]
    return summary


def summarize(function: func.Func, analysis: Analysis) -> Summary:
    if function.is_declaration:
        summary = assume_the_worst(function)
    else:
        summary = Summary()
        arguments = [argument for argument in function.body.args if is_tensor(argument)]
        summary.read = {a.index for a in arguments if analysis.flow.is_read(a)}
        summary.written = {a.index for a in arguments if analysis.is_written(a)}
        _summarize_results(function, arguments, analysis, summary)
    for position, attrs in enumerate(function.input_attrs if function.arg_attrs else ()):
        stated = attrs.get(ACCESS)
        if isinstance(stated, StringAttr):
            for word, positions in ("read", summary.read), ("write", summary.written):
                (positions.add if word in stated.value else positions.discard)(position)
    return summary


def equivalent_argument(value: Value, arguments: list[Value], analysis: Analysis) -> int | None:
    return next((a.index for a in arguments if analysis.are_equivalent(a, value)), None)


def _summarize_results(
    function: func.Func, arguments: list[Value], analysis: Analysis, summary: Summary
) -> None:
    returns = returns_of(function)
    results_in: dict[object, list[int]] = {}  # by alias set
    for position in _tensor_positions(function)[1]:
        values = [op.operands[position] for op in returns]
        for group in dict.fromkeys(analysis.sets.of(value) for value in values):
            results_in.setdefault(group, []).append(position)
        if any(analysis.may_be_constant(value) for value in values):
            summary.read_only_results.add(position)
        same = {equivalent_argument(value, arguments, analysis) for value in values}
        argument = same.pop() if len(same) == 1 else None
        if argument is not None:
            summary.returned_argument[position] = argument
    summary.shared_results = [group for group in results_in.values() if len(group) > 1]
    for value in arguments:
        summary.aliasing_results[value.index] = results_in.get(analysis.sets.of(value), [])
