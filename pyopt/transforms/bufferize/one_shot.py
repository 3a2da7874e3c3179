"""The steps of bufferization on a whole module, or on any other op."""

from __future__ import annotations

from collections.abc import Iterator

from pyopt.dialects import func
from pyopt.ir import Operation, TensorType, traits
from pyopt.ir.batching import current_batch, require_whole_module
from pyopt.ir.teardown import FreeingErased
from pyopt.transforms.bufferize.analysis import Analysis
from pyopt.transforms.bufferize.context import Context
from pyopt.transforms.bufferize.copies import Copier
from pyopt.transforms.bufferize.functions import CallOrder, assume_the_worst, summarize
from pyopt.transforms.bufferize.model import is_tensor
from pyopt.transforms.bufferize.options import INFER_LAYOUT, Options
from pyopt.transforms.bufferize.rewriter import Bufferizer
from pyopt.transforms.bufferize.signatures import (
    bufferize_arguments,
    drop_argument_hints,
    tighten_results,
)


def _reaches_past_batch(order: CallOrder, others: list[Operation]) -> bool:
    """Whether constants would get their globals out of turn, or a declaration its type from afar."""
    batch = current_batch.get()
    if batch is None:
        return False
    for op in batch.borrowed:
        if isinstance(op, func.Func):
            if any(isinstance(type, TensorType) for type in (*op.input_types, *op.output_types)):
                return True
    return bool(order.recursive) or any(
        len(op.walk()) > 1 or "constant" in op.attrs for op in others
    )


class OneShot:
    """`run` does everything. A caller that rewrites ops in between calls the steps itself."""

    def __init__(self, root: Operation, options: Options) -> None:
        self.root = root
        self.options = options

    def run(self) -> None:
        if self.options.analysis_only:
            self.annotate()
        else:
            self.insert_copies()
            self.bufferize()

    def _parts(self, context: Context) -> tuple[CallOrder, list[Operation]]:
        """The functions whose boundaries are bufferized, and the other ops to work on."""
        if not (self.options.function_boundaries and self.root.has(traits.SYMBOL_TABLE)):
            return CallOrder([], context), [self.root]
        children = self.root.regions[0].entry.ops
        functions = [op for op in children if isinstance(op, func.Func)]
        others = [op for op in children if not isinstance(op, func.Func)]
        return CallOrder(functions, context), [
            op for op in others if not op.has(traits.SYMBOL_TABLE)
        ]

    def analyse(self) -> Iterator[Analysis]:
        """Decide every operand, and change nothing. Each analysis may be used and dropped in turn."""
        context = Context(self.options)
        order, others = self._parts(context)
        if _reaches_past_batch(order, others):
            require_whole_module()
        for function in order.ordered:
            analysis = self._analyse(function, context)
            summary = context.summaries[function] = summarize(function, analysis)
            if not analysis.is_searched:
                summary.written = assume_the_worst(function).written
            yield analysis
        yield from self._analyse_recursive(order.recursive, context)
        if any(is_tensor(result) for op in others for result in op.results if op is not self.root):
            yield self._analyse(self.root, context, frozenset(others))
        else:
            yield from [self._analyse(op, context) for op in others if op.regions]

    def _analyse_recursive(self, functions: list[func.Func], context: Context) -> list[Analysis]:
        """Suppose that their results are writable and distinct. If one is not, start again."""
        for function in functions:
            context.summaries[function] = assume_the_worst(function)
        analyses = [self._analyse(function, context) for function in functions]
        found = [summarize(*pair) for pair in zip(functions, analyses, strict=True)]
        if not any(summary.read_only_results or summary.shared_results for summary in found):
            return analyses
        for function in functions:
            context.summaries[function] = assume_the_worst(function, of_results=True)
        return [self._analyse(function, context) for function in functions]

    def _analyse(
        self, op: Operation, context: Context, children: frozenset[Operation] | None = None
    ) -> Analysis:
        analysis = Analysis(op, context, children)
        is_excluded = isinstance(op, func.Func) and op.sym_name in self.options.unanalysed_functions
        if self.options.copy_before_write or is_excluded:
            analysis.copy_before_writes()
        else:
            analysis.run()
        return analysis

    def annotate(self) -> None:
        """Record the decisions in attributes."""
        from pyopt.transforms.bufferize.annotations import Annotator, annotate_function

        annotator = Annotator()
        for analysis in self.analyse():
            root, context = analysis.flow.root, analysis.flow.context
            annotator.annotate(analysis)
            summary = context.summaries.get(root)
            if isinstance(root, func.Func) and summary is not None and not summary.is_assumed:
                annotate_function(root, summary, analysis)

    def insert_copies(self) -> None:
        """Afterwards, every operand may be bufferized in place."""
        for analysis in self.analyse():
            Copier(analysis).run()

    def bufferize(self) -> None:
        """Rewrite the ops, taking every operand in place."""
        context = Context(self.options)
        order, others = self._parts(context)
        for function in order.ordered + order.recursive:
            stated = list(function.output_types)
            rw = Bufferizer(context)
            if context.model(function) is not None:
                bufferize_arguments(function, rw)
            with FreeingErased():
                rw.run([function])
            if self.options.boundary_layout == INFER_LAYOUT and function not in context.called:
                tighten_results(function, stated if function in order.referenced else None)
            drop_argument_hints(function)
        Bufferizer(context).run(others)
