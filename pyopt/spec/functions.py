"""The interface of function-like ops."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import cast

from pyopt.ir.attribute import Attribute, Type
from pyopt.ir.attributes import DictAttr
from pyopt.ir.symbols import symbol_visibility
from pyopt.ir.traits import AFFINE_SCOPE, ALLOCATION_SCOPE, ISOLATED, SYMBOL
from pyopt.ir.types import FunctionType
from pyopt.spec.fields import Body, OptionalProp, Prop
from pyopt.spec.function_syntax import verify_entry_block
from pyopt.spec.kinds import DICT_LIST, SYMBOL_NAME, TYPE_ATTR
from pyopt.spec.op import Op
from pyopt.spec.registry import attribute_hook

Attrs = dict[str, Attribute]


class FunctionLike(Op, traits=SYMBOL | ISOLATED | AFFINE_SCOPE | ALLOCATION_SCOPE):
    """An op whose `function_type` is not the builtin one overrides the two lists of types."""

    sym_name = Prop(SYMBOL_NAME)
    function_type = Prop(TYPE_ATTR)
    arg_attrs = OptionalProp(DICT_LIST)
    res_attrs = OptionalProp(DICT_LIST)
    body = Body()

    def verify_entry(self) -> None:
        """An op whose entry block has arguments beyond its signature overrides it."""
        verify_entry_block(self)

    def verify(self) -> None:
        self.verify_entry()

    @property
    def input_types(self) -> Sequence[Type]:
        return cast("FunctionType", self.function_type).inputs

    @property
    def output_types(self) -> Sequence[Type]:
        return cast("FunctionType", self.function_type).results

    @property
    def is_declaration(self) -> bool:
        return not self.regions[0].blocks

    @property
    def is_public(self) -> bool:
        return symbol_visibility(self) == "public"

    @property
    def input_attrs(self) -> list[Attrs]:
        """A dictionary for each argument."""
        return [dict(d.entries) for d in self.arg_attrs or ()] or [{} for _ in self.input_types]

    @property
    def output_attrs(self) -> list[Attrs]:
        return [dict(d.entries) for d in self.res_attrs or ()] or [{} for _ in self.output_types]

    def set_input_attrs(self, attrs: Iterable[Attrs]) -> None:
        self.update(arg_attrs=_stored(attrs))

    def set_output_attrs(self, attrs: Iterable[Attrs]) -> None:
        self.update(res_attrs=_stored(attrs))

    def verify_types(self) -> None:
        if self.arg_attrs is not None:
            self._verify_attrs("argument", self.arg_attrs, self.input_types)
        if self.res_attrs is not None:
            self._verify_attrs("result", self.res_attrs, self.output_types)

    def _verify_attrs(self, noun: str, given: list[DictAttr], types: Sequence[Type]) -> None:
        """A dialect may define `verify_argument_attribute(op, position, name, attr)`, or `..._result_...`."""
        if len(given) != len(types):
            same = f"the same number of elements as the number of function {noun}s"
            counts = f"got {len(given)}, but expected {len(types)}"
            raise self.error(f"expects {noun} attribute array to have {same}, {counts}")
        for position, attrs in enumerate(given):
            for name, attr in attrs.entries.items():
                dialect, dot, _ = name.partition(".")
                if not dot:
                    raise self.error(f"{noun}s may only have dialect attributes")
                hook = attribute_hook(dialect, f"verify_{noun}_attribute")
                if hook is not None:
                    hook(self, position, name, attr)


def _stored(attrs: Iterable[Attrs]) -> list[DictAttr] | None:
    listed = list(attrs)
    return [DictAttr.get(entries) for entries in listed] if any(listed) else None
