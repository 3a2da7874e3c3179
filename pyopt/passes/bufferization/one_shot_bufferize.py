from collections.abc import Sequence
from typing import Annotated, Literal

from pyopt.ir import Operation
from pyopt.passes.options import AtLeast, UsageError
from pyopt.passes.registry import define_pass
from pyopt.transforms.bufferize.one_shot import OneShot
from pyopt.transforms.bufferize.options import INFER_LAYOUT, Options

Layout = Literal["infer-layout-map", "identity-layout-map", "fully-dynamic-layout-map"]
Heuristic = Literal["bottom-up", "top-down", "bottom-up-from-terminators", "fuzzer"]

_STATISTICS = {
    "num-buffer-alloc": "Number of buffer allocations",
    "num-tensor-in-place": "Number of in-place tensor OpOperands",
    "num-tensor-out-of-place": "Number of out-of-place tensor OpOperands",
}


def _takes_functions_apart(given: dict[str, object]) -> bool:
    return bool(given.get("bufferize_function_boundaries") and not given.get("test_analysis_only"))


@define_pass(
    on="builtin.module",
    statistics=_STATISTICS,
    title="OneShotBufferizePass",
    separable=_takes_functions_apart,
    follows_calls=True,
)
def one_shot_bufferize(
    module: Operation,
    *,
    allow_return_allocs_from_loops: Annotated[
        bool, "Let an iteration pass on another buffer than it was given"
    ] = False,
    allow_unknown_ops: Annotated[bool, "Leave ops that cannot be bufferized on tensors"] = False,
    analysis_fuzzer_seed: Annotated[
        int, "The seed of analysis-heuristic=fuzzer; other heuristics ignore it", AtLeast(0)
    ] = 0,
    analysis_heuristic: Annotated[
        Heuristic, "The order in which operands get to claim a buffer"
    ] = "bottom-up",
    buffer_alignment: Annotated[int, "Of new buffers, in bytes; 0 for none", AtLeast(0)] = 64,
    bufferize_function_boundaries: Annotated[bool, "Also signatures, calls and returns"] = False,
    check_parallel_regions: Annotated[
        bool, "Give each parallel iteration its own copy of an outer tensor that it writes"
    ] = True,
    copy_before_write: Annotated[bool, "Skip the analysis, and copy for every write"] = False,
    dialect_filter: Annotated[Sequence[str], "Bufferize only the ops of these dialects"] = (),
    dump_alias_sets: Annotated[bool, "With test-analysis-only: list each value's aliases"] = False,
    function_boundary_type_conversion: Annotated[
        Layout, "The layouts in signatures. Inference makes arguments fully dynamic"
    ] = "infer-layout-map",
    must_infer_memory_space: Annotated[bool, "Fail rather than use the default space"] = False,
    no_analysis_func_filter: Annotated[
        Sequence[str], "Treat these functions as copy-before-write does"
    ] = (),
    print_conflicts: Annotated[bool, "With test-analysis-only: mark what forces each copy"] = False,
    test_analysis_only: Annotated[bool, "Only mark which operands are in place"] = False,
    unknown_type_conversion: Annotated[
        Layout, "The layout of a buffer that comes from an op left on tensors"
    ] = "fully-dynamic-layout-map",
    use_encoding_for_memory_space: Annotated[
        bool, "Take a tensor's encoding as its memory space"
    ] = False,
) -> None:
    """Replace tensors with buffers, updating them in place wherever that is safe.

        %1 = tensor.insert %x into %0[%i]   ->   memref.store %x, %m[%i]

    An operand is copied first only if it is read-only, or its old contents are read later. A remark
    gives the reason for each copy. Nothing is freed: follow with --buffer-deallocation-pipeline.
    """
    options = Options(
        function_boundaries=bufferize_function_boundaries,
        allow_unknown_ops=allow_unknown_ops,
        allow_loop_allocs=allow_return_allocs_from_loops,
        copy_before_write=copy_before_write,
        check_parallel_regions=check_parallel_regions,
        heuristic=analysis_heuristic,
        fuzzer_seed=analysis_fuzzer_seed,
        dialects=dialect_filter,
        unanalysed_functions=no_analysis_func_filter,
        boundary_layout=function_boundary_type_conversion,
        unknown_layout=unknown_type_conversion,
        must_infer_space=must_infer_memory_space,
        space_from_encoding=use_encoding_for_memory_space,
        alignment=buffer_alignment,
        analysis_only=test_analysis_only,
        print_conflicts=print_conflicts,
        dump_alias_sets=dump_alias_sets,
    )
    problem = _contradiction(options)
    if problem:
        raise UsageError(f"one-shot-bufferize: {problem}")
    OneShot(module, options).run()


def _contradiction(options: Options) -> str:
    only = options.analysis_only
    faults = (
        (
            options.must_infer_space and options.space_from_encoding,
            "only one of 'must-infer-memory-space' and 'use-encoding-for-memory-space' is allowed",
        ),
        (
            options.unknown_layout == INFER_LAYOUT,
            "'infer-layout-map' is not a valid value for 'unknown-type-conversion'",
        ),
        (
            options.copy_before_write and only,
            "'copy-before-write' cannot be used with 'test-analysis-only'",
        ),
        (options.print_conflicts and not only, "'print-conflicts' requires 'test-analysis-only'"),
        (options.dump_alias_sets and not only, "'dump-alias-sets' requires 'test-analysis-only'"),
        (
            options.unanalysed_functions and not options.function_boundaries,
            "'no-analysis-func-filter' requires 'bufferize-function-boundaries'",
        ),
        (options.alignment.bit_count() > 1, "'buffer-alignment' must be a power of two, or 0"),
    )
    return next((message for is_faulty, message in faults if is_faulty), "")
