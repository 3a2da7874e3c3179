"""What the steps of one bufferization share across functions."""

from __future__ import annotations

from typing import Any

from pyopt.ir.core import Operation
from pyopt.ir.symbols import SymbolTables
from pyopt.transforms.bufferize.model import Model, model_of
from pyopt.transforms.bufferize.options import Options


class Summary:
    """What a function does with its tensors. Arguments and results go by position."""

    def __init__(self) -> None:
        self.is_assumed = False  # rather than found in its body, or stated
        self.read: set[int] = set()
        self.written: set[int] = set()
        self.aliasing_results: dict[int, list[int]] = {}  # by argument
        self.returned_argument: dict[int, int] = {}  # by result
        self.read_only_results: set[int] = set()
        self.shared_results: list[list[int]] = []


class Context:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.tables = SymbolTables()
        self.summaries: dict[Operation, Summary] = {}
        self.called: set[Operation] = set()  # the callees of the calls that are rewritten so far
        self.caches: dict[object, Any] = {}  # for models, each under a key of its own

    def model(self, op: Operation) -> Model[Any] | None:
        """None for an op that is unknown, or that the options leave alone."""
        options = self.options
        model = model_of(op) if options.allows(op) else None
        if model is not None and options.allow_unknown_ops and model.is_extension():
            return None
        return model


def check_blocks(op: Operation, model: Model[Any]) -> None:
    for region in op.regions:
        if len(region.blocks) > 1 and not model.has_branches():
            raise op.error(
                "op or BufferizableOpInterface implementation does not support unstructured "
                "control flow, but at least one region has multiple blocks"
            )
