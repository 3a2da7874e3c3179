"""How many of a pipeline's first steps need the whole module, before batches can take over."""

from collections.abc import Callable

from pyopt.ir.traits import SYMBOL_TABLE
from pyopt.passes.pipeline import Pass, Pipeline
from pyopt.passes.registry import PassInfo
from pyopt.spec.registry import find_op

Step = Pass | Pipeline


def count_before_separable(steps: list[Step], has_plugins: bool) -> int:
    """Each batch has its own copy of a helper, so only passes that allow for that may follow."""

    def allows_copies(step: Step) -> bool:
        return all(info.local or (info.adds_helpers and not has_plugins) for info in _infos(step))

    earlier = steps[: max(_count_before(steps, allows_copies) - 1, 0)]
    return max(
        _count_before(steps, lambda step: step.is_separable),
        _count_before(
            earlier, lambda step: isinstance(step, Pipeline) or not step.info.adds_helpers
        ),
    )


def count_before_ignoring_calls(steps: list[Step]) -> int:
    return _count_before(steps, lambda step: not any(info.follows_calls for info in _infos(step)))


def count_before_inner_modules(steps: list[Step]) -> int:
    def is_for_modules(step: Step) -> bool:
        anchor = find_op(step.anchor) if isinstance(step, Pipeline) and step.is_separable else None
        return anchor is not None and anchor.traits & SYMBOL_TABLE != 0

    return _count_before(steps, is_for_modules)


def _count_before(steps: list[Step], fits: Callable[[Step], bool]) -> int:
    """How many come before the last run of steps that fit."""
    return next((n for n in range(len(steps), 0, -1) if not fits(steps[n - 1])), 0)


def _infos(step: Step) -> list[PassInfo]:
    return [each.info for each in ([step] if isinstance(step, Pass) else step.passes())]
