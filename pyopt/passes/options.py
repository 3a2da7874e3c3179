"""Pass options, read from the keyword parameters of a pass's function.

`size: Annotated[int, "What it means", AtLeast(1)] = 4` is the option `size`. The types are bool, int,
float, str, a Literal of strings, a Sequence of those, and `... | None` for one without a default.
"""

from __future__ import annotations

from collections.abc import Sequence
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin

from pyopt.ir.diagnostics import suggestion
from pyopt.parser.pipeline import split_list

_BOOLEANS = {"": True, "true": True, "1": True, "false": False, "0": False}


class UsageError(Exception):
    """The command line or the pipeline is at fault."""


class AtLeast:
    """`also` is a smaller value with a meaning of its own."""

    def __init__(self, minimum: int, also: int | None = None) -> None:
        self.minimum = minimum
        self.also = also


class Spelled:
    """The option's names, where they are not just the parameter's with dashes."""

    def __init__(self, *names: str) -> None:
        self.names = names


class Option:
    def __init__(self, parameter: str, annotation: Any, default: Any) -> None:
        self.parameter = parameter
        self.default = default
        self.type, self.help, *extras = get_args(annotation)
        self.names: Sequence[str] = [parameter.rstrip("_").replace("_", "-")]
        self.minimum: int | None = None
        self.also: int | None = None
        for extra in extras:
            if isinstance(extra, Spelled):
                self.names = extra.names
            else:
                self.minimum, self.also = extra.minimum, extra.also
        if NoneType in get_args(self.type) or isinstance(self.type, UnionType):
            self.type = get_args(self.type)[0]
        self.is_list = get_origin(self.type) is Sequence
        if self.is_list:
            self.type = get_args(self.type)[0]
        self.choices: tuple[str, ...] = (
            get_args(self.type) if get_origin(self.type) is Literal else ()
        )

    @property
    def name(self) -> str:
        return self.names[0]

    def describe_type(self) -> str:
        if self.choices:
            one = "one of " + ", ".join(self.choices)
        else:
            one = {bool: "true or false", int: "an integer", float: "a number", str: "a string"}[
                self.type
            ]
        if self.minimum is not None:
            one += f" of at least {self.minimum}"
        if self.also is not None:
            one += f", or {self.also}"
        return f"a list, each {one}" if self.is_list else one

    def parse(self, text: str | None) -> Any:
        if text is None and self.type is not bool:
            raise UsageError(f"option '{self.name}' needs a value: {self.describe_type()}")
        if self.is_list:
            return tuple(self._parse_one(item) for item in split_list(text or ""))
        return self._parse_one(text or "")

    def _parse_one(self, text: str) -> Any:
        try:
            if self.type is bool:
                return _BOOLEANS[text.lower()]
            if self.type is int:
                return self.checked(int(text, 16 if text.startswith("0x") else 10))
            return self.checked(float(text) if self.type is float else text)
        except (KeyError, ValueError):
            raise self._refusal(text) from None

    def checked(self, value: Any) -> Any:
        if (self.choices and value not in self.choices) or (
            self.minimum is not None and value < self.minimum and value != self.also
        ):
            raise self._refusal(str(value))
        if self.type is int and not -(1 << 63) <= value < 1 << 64:
            raise UsageError(f"option '{self.name}' must fit in 64 bits, and {value} does not")
        return value

    def _refusal(self, text: str) -> UsageError:
        problem = f"option '{self.name}' must be {self.describe_type()}, not '{text}'"
        near = suggestion(text, self.choices)
        return UsageError(f"{problem}; {near}" if near else problem)

    def format(self, value: Any) -> str:
        """As `parse` reads it."""
        if self.is_list:
            return "{" + ",".join(map(_format_one, value)) + "}"
        return _format_one(value)


def _format_one(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str) and any(char in value for char in " ,{}"):
        return "{" + value + "}"
    return f"{value:e}" if isinstance(value, float) else str(value)
