"""Declaring passes and pipelines, and finding them by name. A pass is imported when it is named."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from importlib import import_module
from typing import Any, TypeVar, get_type_hints

from pyopt.grammar.tables import PACKAGE
from pyopt.ir.diagnostics import suggestion
from pyopt.parser.pipeline import Options
from pyopt.passes.options import Option, UsageError

F = TypeVar("F", bound=Callable[..., Any])
Separable = bool | Callable[[dict[str, Any]], bool]


class PassInfo:
    def __init__(
        self,
        function: Callable[..., Any],
        anchor: str = "",
        any_function: bool = False,
        statistics: Mapping[str, str] | None = None,
        title: str = "",
        is_pipeline: bool = False,
        separable: Separable = False,
        adds_helpers: bool = False,
        local: bool = False,
        follows_calls: bool = False,
        prepare: Callable[[], None] | None = None,
    ) -> None:
        self.function = function
        self.name = function.__name__.replace("_", "-")
        self.title = title or self.name.title().replace("-", "")
        self.anchor = anchor
        self.any_function = any_function
        self.statistics = statistics or {}
        self.is_pipeline = is_pipeline
        self.prepare = prepare
        self.adds_helpers = adds_helpers
        self.local = local
        self.follows_calls = follows_calls
        self.separable = separable or (anchor not in ("", "builtin.module") and not self.is_plugin)

    @property
    def summary(self) -> str:
        return (self.function.__doc__ or "").partition("\n")[0]

    @property
    def details(self) -> str:
        """The rest of its docstring."""
        from inspect import cleandoc

        return cleandoc(self.function.__doc__ or "").partition("\n")[2].strip("\n")

    @property
    def is_plugin(self) -> bool:
        return not self.function.__module__.startswith("pyopt.")

    @cached_property
    def options(self) -> list[Option]:
        defaults = self.function.__kwdefaults__ or {}
        hints = get_type_hints(self.function, include_extras=True) if defaults else {}
        return [Option(name, hints[name], default) for name, default in defaults.items()]

    def parse_options(self, given: Options) -> dict[str, Any]:
        """The function's keyword arguments."""
        by_name = {name: option for option in self.options for name in option.names}
        values: dict[str, Any] = {}
        for name, text in given:
            option = by_name.get(name)
            if option is None:
                known = f"it has {', '.join(o.name for o in self.options) or 'none'}"
                raise UsageError(
                    f"{self.name}: no such option {name}; {suggestion(name, by_name) or known}"
                )
            try:
                value = option.parse(text)
            except UsageError as error:
                raise UsageError(f"{self.name}: {error}") from None
            values[option.parameter] = (
                values.get(option.parameter, ()) + value if option.is_list else value
            )
        return values


_declared: dict[str, PassInfo] = {}


def _declare(info: PassInfo) -> None:
    if info.is_plugin and info.name in _pass_modules():
        raise ValueError(f"pyopt already has a pass named '{info.name}'")
    _declared[info.name] = info


def define_pass(
    on: str = "",
    *,
    any_function: bool = False,
    statistics: Mapping[str, str] | None = None,
    title: str = "",
    separable: Separable = False,
    adds_helpers: bool = False,
    local: bool = False,
    follows_calls: bool = False,
    prepare: Callable[[], None] | None = None,
) -> Callable[[F], F]:
    """Makes `def some_pass(op, *, options...)` the pass `some-pass`, with its docstring as its help.

    `on` is the op that it runs on, or "" for any. With `any_function`, a pipeline may also schedule it
    on other function-like ops. `statistics` describes each name that it gives to `count_statistic`.
    `title` is its name in IR dumps and reports, where mlir-opt's is not the name in CamelCase.

    `separable`, which may be a test of the options given, lets a large module go through the pass in
    batches, in several processes. docs/declaring.md says what that promises, and what `adds_helpers`,
    `local` and `follows_calls` add. `prepare` is called when the pass is put in a pipeline, before any
    input is read.
    """

    def declare(function: F) -> F:
        _declare(
            PassInfo(
                function,
                on,
                any_function,
                statistics,
                title,
                separable=separable,
                adds_helpers=adds_helpers,
                local=local,
                follows_calls=follows_calls,
                prepare=prepare,
            )
        )
        return function

    return declare


def define_pipeline(function: F) -> F:
    """Makes `def some_pipeline(*, options...) -> str` a name for the passes that it returns.

    The text is as in `--pass-pipeline`, without the outer op. Passes in it nest themselves.
    """
    _declare(PassInfo(function, is_pipeline=True))
    return function


@cache
def _pass_modules() -> dict[str, str]:
    modules = {}
    for area in os.scandir(os.path.join(PACKAGE, "passes")):
        if area.is_dir() and not area.name.startswith("_"):
            for entry in os.listdir(area.path):
                stem = entry.partition(".")[0]
                if stem[:1].isalpha():
                    modules[stem.replace("_", "-")] = f"pyopt.passes.{area.name}.{stem}"
    return modules


def pass_names() -> list[str]:
    from pyopt.spec.plugins import PASSES, installed

    return sorted({*_pass_modules(), *_declared, *installed(PASSES)})


def is_pass(name: str) -> bool:
    return name in _declared or name in _pass_modules() or name in pass_names()


def find_pass(name: str) -> PassInfo:
    if name not in _declared and name in _pass_modules():
        import_module(_pass_modules()[name])
    if name not in _declared:
        from pyopt.spec.plugins import PASSES, load_installed

        load_installed(PASSES, name)
    if name not in _declared:
        problem = f"'{name}' does not refer to a registered pass or pass pipeline"
        near = suggestion(name, pass_names())
        raise UsageError(f"{problem}; {near}" if near else problem)
    return _declared[name]


def pass_area(name: str) -> str:
    """The package under pyopt/passes that has it."""
    return _pass_modules()[name].split(".")[2] if name in _pass_modules() else "plugins"
