"""The settings of one bufferization."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

from pyopt.ir.core import Operation

INFER_LAYOUT: Final = "infer-layout-map"
IDENTITY_LAYOUT: Final = "identity-layout-map"
DYNAMIC_LAYOUT: Final = "fully-dynamic-layout-map"


class Options:
    """`--one-shot-bufferize` explains each. Ops that `op_filter` refuses count as unknown ops.

    With `like_mlir_opt` false, it does not copy or refuse merely because mlir-opt does.
    """

    def __init__(
        self,
        *,
        function_boundaries: bool = False,
        allow_unknown_ops: bool = False,
        allow_loop_allocs: bool = False,
        copy_before_write: bool = False,
        check_parallel_regions: bool = True,
        heuristic: str = "bottom-up",
        fuzzer_seed: int = 0,
        dialects: Sequence[str] = (),
        op_filter: Callable[[Operation], bool] | None = None,
        unanalysed_functions: Sequence[str] = (),
        boundary_layout: str = INFER_LAYOUT,
        unknown_layout: str = DYNAMIC_LAYOUT,
        must_infer_space: bool = False,
        space_from_encoding: bool = False,
        alignment: int = 64,
        analysis_only: bool = False,
        print_conflicts: bool = False,
        dump_alias_sets: bool = False,
        like_mlir_opt: bool = True,
    ) -> None:
        self.function_boundaries = function_boundaries
        self.allow_unknown_ops = allow_unknown_ops
        self.allow_loop_allocs = allow_loop_allocs
        self.copy_before_write = copy_before_write
        self.check_parallel_regions = check_parallel_regions
        self.heuristic = heuristic
        self.fuzzer_seed = fuzzer_seed
        self.dialects = dialects
        self.op_filter = op_filter
        self.is_filtered = len(dialects) > 0 or op_filter is not None
        self.unanalysed_functions = unanalysed_functions
        self.boundary_layout = boundary_layout
        self.unknown_layout = unknown_layout
        self.must_infer_space = must_infer_space
        self.space_from_encoding = space_from_encoding
        self.alignment = alignment
        self.analysis_only = analysis_only
        self.print_conflicts = print_conflicts
        self.dump_alias_sets = dump_alias_sets
        self.like_mlir_opt = like_mlir_opt

    def allows(self, op: Operation) -> bool:
        dialect, op_filter = op.info.dialect, self.op_filter
        if dialect == "func" and not self.function_boundaries:
            return False
        if not self.is_filtered:
            return True
        is_listed = not self.dialects or dialect in self.dialects
        return is_listed and (op_filter is None or op_filter(op))
