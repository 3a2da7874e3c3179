"""A tree of passes with their options, built from flags or from `--pass-pipeline` text."""

from __future__ import annotations

from typing import Any

from pyopt.ir import format_symbol, symbol_name
from pyopt.ir.core import Operation, OpInfo
from pyopt.ir.diagnostics import suggestion
from pyopt.ir.reports import Report
from pyopt.ir.traits import ISOLATED
from pyopt.parser.pipeline import Element, Options, parse_pipeline
from pyopt.passes.options import UsageError
from pyopt.passes.registry import PassInfo, find_pass
from pyopt.spec.functions import FunctionLike
from pyopt.spec.registry import OPS, find_op, missing_dialect

ANY = "any"


class Pass:
    """One use of a pass."""

    def __init__(self, info: PassInfo, arguments: dict[str, Any]) -> None:
        self.info = info
        self.arguments = arguments
        self.report = Report(info.name)

    def runs_on(self, op: OpInfo) -> bool:
        if self.info.any_function:
            return issubclass(op.cls, FunctionLike)
        return self.info.anchor in ("", op.name)

    @property
    def is_separable(self) -> bool:
        separable = self.info.separable
        return separable if isinstance(separable, bool) else separable(self.arguments)

    def describe_on(self, op: Operation) -> str:
        """`cse on @f`"""
        name = symbol_name(op)
        return self.info.name if name is None else f"{self.info.name} on {format_symbol(name)}"

    def __str__(self) -> str:
        values = [(o, self.arguments.get(o.parameter, o.default)) for o in self.info.options]
        shown = sorted(
            f"{o.name}={o.format(value)}" for o, value in values if value not in (None, ())
        )
        return self.info.name + ("{" + " ".join(shown) + "}" if shown else "")


class Pipeline:
    """Steps for the op named `anchor`. A nested Pipeline runs on that op's direct children."""

    def __init__(self, anchor: str = "builtin.module") -> None:
        self.anchor = anchor
        self.steps: list[Pass | Pipeline] = []

    @staticmethod
    def parse(text: str) -> Pipeline:
        """`builtin.module(...)`, as `--pass-pipeline` takes it."""
        elements = parse_pipeline(text)
        if len(elements) != 1 or elements[0].nested is None:
            wrapped = "wrapped with the anchor operation type, e.g. 'builtin.module(...)'"
            raise UsageError(f"expected pass pipeline to be {wrapped}")
        pipeline = Pipeline(elements[0].name)
        pipeline.extend(elements[0].nested, nest=False)
        return pipeline

    def extend(self, elements: list[Element], nest: bool) -> None:
        for element in elements:
            if element.nested is None:
                self.add(element.name, element.options, nest)
            else:
                nested = Pipeline(_checked_anchor(element.name))
                nested.extend(element.nested, nest)
                self.steps.append(nested)

    def add(self, name: str, options: Options, nest: bool = True) -> None:
        """With `nest`, a pass for another op is wrapped in a pipeline for that op."""
        info = find_pass(name)
        arguments = info.parse_options(options)
        if info.is_pipeline:
            self.extend(parse_pipeline(info.function(**arguments)), nest=True)
            return
        if info.prepare is not None:
            info.prepare()
        step = Pass(info, arguments)
        anchor = find_op(self.anchor)
        # Under `any` or an unknown op, whether a pass fits shows only when it runs.
        fits = not (nest and info.anchor) if anchor is None else step.runs_on(anchor)
        if fits:
            self.steps.append(step)
        elif nest:
            nested = Pipeline(info.anchor)
            nested.steps.append(step)
            self.steps.append(nested)
        else:
            where = (
                f"restricted to '{info.anchor}' on a PassManager intended to run on '{self.anchor}'"
            )
            raise UsageError(f"Can't add pass '{name}' {where}, did you intend to nest?")

    def runs_on(self, op: OpInfo) -> bool:
        if self.anchor != ANY:
            return op.name == self.anchor
        passes = [step for step in self.steps if isinstance(step, Pass)]
        return bool(op.traits & ISOLATED) and all(step.runs_on(op) for step in passes)

    @property
    def is_separable(self) -> bool:
        return all(step.is_separable for step in self.steps)

    @property
    def has_plugins(self) -> bool:
        return any(step.info.is_plugin for step in self.passes())

    def merged(self) -> Pipeline:
        """With neighbours for one op joined, so that a function goes through all their passes in turn."""
        result = Pipeline(self.anchor)
        for step in self.steps:
            last = result.steps[-1] if result.steps else None
            if (
                isinstance(step, Pipeline)
                and isinstance(last, Pipeline)
                and last.anchor == step.anchor != ANY
            ):
                last.steps += step.merged().steps
            else:
                result.steps.append(step.merged() if isinstance(step, Pipeline) else step)
        return result

    def passes(self) -> list[Pass]:
        return [
            p for step in self.steps for p in ([step] if isinstance(step, Pass) else step.passes())
        ]

    def indented(self, indent: str = "") -> str:
        inner = indent + "  "
        lines = [inner + str(s) if isinstance(s, Pass) else s.indented(inner) for s in self.steps]
        return f"{indent}{self.anchor}(\n" + ",\n".join(lines) + f"\n{indent})"

    def __str__(self) -> str:
        return f"{self.anchor}({','.join(map(str, self.steps))})"


def _checked_anchor(name: str) -> str:
    info = find_op(name)
    if info is not None and not info.traits & ISOLATED:
        raise UsageError(
            f"'{name}' op trying to schedule a pass on an operation not marked as 'IsolatedFromAbove'"
        )
    if info is None and name != ANY and not missing_dialect(name.partition(".")[0]):
        near = suggestion(name, [op.name for op in OPS.values() if op.traits & ISOLATED])
        if near:
            raise UsageError(f"a pipeline is nested on the unknown op '{name}'; {near}")
    return name
