"""The stated limits on input. docs/limits.md explains each one."""

from typing import Final

MAX_NESTING: Final = 1000
"""Levels of regions, of brackets in a type or attribute, and of operators in an affine expression."""

MAX_INTEGER_WIDTH: Final = (1 << 24) - 1

MAX_GENERATED_OPS: Final = 5_000_000
"""Ops that an unrolling pass may create in one function."""

MAX_LISTED_ELEMENTS: Final = 1 << 20
"""Elements of a vector or tensor that an op, a fold or a lowering may give a value each."""

RECURSION_LIMIT: Final = 40 * MAX_NESTING
"""Python frames that IR nested to MAX_NESTING can need."""

MAX_SOLVER_STEPS: Final = 1_000_000
"""isl operations for one question about dependences. Past it, the answer is "unknown"."""

MAX_ACCESS_PAIRS: Final = 1_000_000
"""Pairs of different accesses to one buffer that are compared for one loop nest."""

MAX_NEST_QUESTIONS: Final = 20_000
"""Pairs of accesses in one loop nest that the solver is asked about, as simple tests do not settle them."""

MAX_ANALYSED_DEPTH: Final = 32
"""Levels of loops in a nest, and of operators in a subscript, that dependence analysis follows."""

MAX_CONSTRAINTS: Final = 400
"""Constraints that eliminating one variable may add. Past it they are dropped, so bounds loosen."""

MAX_WRITERS_PASSED: Final = 32
"""Later nests that write to one buffer, up to which fusion looks for a nest's partners."""

MAX_USERS_PASSED: Final = 64
"""As MAX_WRITERS_PASSED, for nests that use the buffer in any way."""

MAX_NESTS_PASSED: Final = 512
"""Nests between two that are fused."""

MAX_FUSED_NESTS: Final = 64
"""Nests that become one. Each step analyses all that the nest holds so far."""

MAX_DATAFLOW_ACCESSES: Final = 64
"""Accesses to one buffer among which the source of each value is traced."""

MAX_BUFFERS_PER_VALUE: Final = 64
"""Allocations that may flow into one value, for `buffer-deallocation` to place each one's free."""

LONG_CHAIN: Final = 64
"""Links past which a chain of calls, views, applies or rewrites is not worked through anew at each link."""
