"""The base class of every declared op. docs/declaring.md is the guide."""

from __future__ import annotations

from collections.abc import Sequence
from types import new_class
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, cast

from pyopt.ir.attribute import Attribute, Type
from pyopt.ir.core import Operation, OpInfo, Region, Use, Value
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.traits import UNREGISTERED
from pyopt.spec.constraints import TypeRule
from pyopt.spec.declaration import declaration_of
from pyopt.spec.registry import OPS, declare_dialect

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer
    from pyopt.spec.effects import Effect


class Op(Operation):
    """`class AddI(Op, name="arith.addi", traits=PURE)`. Without a name, a class is only a base.

    Fields and traits are inherited. Every hook is optional. The `verify` hooks of all the bases run,
    base first, so they do not call `super()`.
    """

    op_info: ClassVar[OpInfo]
    all_traits: ClassVar[int] = 0

    syntax: ClassVar[str | None] = None
    """The custom form after the op's name, as a rule in Lark's notation."""
    type_rules: ClassVar[Sequence[TypeRule]] = ()
    parents: ClassVar[Sequence[str]] = ()
    """The ops that it may sit directly in."""
    implicit_terminator: ClassVar[str] = ""
    """The op that ends each of its regions, and may be left out of the custom form."""
    default_dialect: ClassVar[str] = ""
    """Whose ops drop their prefix directly inside it."""
    result_name: ClassVar[str] = ""
    """`alloc` prints its first result as `%alloc`."""
    global_effects: ClassVar[int] = 0
    """Effects on memory that no operand names."""

    def __init_subclass__(cls, name: str = "", traits: int = 0) -> None:
        for base in cls.__bases__:
            traits |= getattr(base, "all_traits", 0)
        cls.all_traits = traits
        if name:
            cls.op_info = OPS[name] = OpInfo(name, cls, traits)
            declare_dialect(cls.op_info.dialect, cls.__module__)

    def update(self, **fields: Any) -> None:
        """Set operand groups and properties by name; None removes an optional one."""
        declaration_of(self.info).update(self, fields)

    def uses_of(self, field: str) -> list[Use]:
        """The operand group of that name, as uses."""
        start, end = declaration_of(self.info).fields[field].span(self, len(self.operands))
        return self.operand_uses[start:end]

    @property
    def discardable_attrs(self) -> dict[str, Attribute]:
        inherent = declaration_of(self.info).inherent
        return {key: attr for key, attr in self.attrs.items() if key not in inherent}

    if TYPE_CHECKING:  # The hooks. An op that defines none pays for none.

        def verify_types(self) -> None:
            """Checks that read only its own types and attributes. Run once for each combination."""

        def verify(self) -> None:
            """Any other checks. Raise `self.error(...)`."""

        def verify_types_last(self) -> None:
            """As `verify_types`, but just before `verify_regions`: after the op's own checks."""

        def verify_regions(self) -> None:
            """Run once the ops inside it have been verified."""

        def verify_symbols(self, tables: SymbolTables) -> None:
            """Checks on the symbols that it refers to."""

        @staticmethod
        def infer_types(operands: list[Value], attrs: dict[str, Attribute]) -> list[Type]:
            """The result types, where `type_rules` cannot give them. May raise `Invalid`."""

        def accepts_inferred(self, inferred: list[Type]) -> bool:
            """Whether its result types may differ from the inferred ones as they do."""

        @classmethod
        def parse(cls, p: Parser, state: OpState) -> None:
            """With `print`, a custom form that `syntax` cannot say."""

        def print(self, p: Printer) -> None:
            """Writes what follows the op's name, leading space included."""

        @staticmethod
        def implied_body(
            info: OpInfo, operands: list[Value], attrs: dict[str, Attribute]
        ) -> Region:
            """Its one region, if the custom form never shows that. It is then as quick to read and
            print as an op without regions.
            """

        def result_names(self) -> Sequence[str]:
            """A name for each result, or "" for none."""

        def arg_names(self, region: Region) -> Sequence[str]:
            """Likewise for the arguments of a region's entry block."""

        def effects(self) -> list[Effect] | None:
            """Effects that its fields cannot declare. None means unknown."""

        def is_speculatable(self) -> bool:
            """For an op that is safe to hoist only sometimes."""


OpT = TypeVar("OpT", bound=Op)


def declare_op(base: type[OpT], name: str, summary: str, **members: Any) -> type[OpT]:
    """For families of ops that a table lists: `base`, with more fields and class variables."""
    members |= {"__doc__": summary, "__module__": base.__module__}
    title = name.partition(".")[2].title().replace(".", "").replace("_", "")
    made = new_class(title, (base,), {"name": name}, lambda namespace: namespace.update(members))
    return cast("type[OpT]", made)


class UnregisteredOp(Op):
    """An op of a dialect that pyopt does not know."""


_unregistered: dict[str, OpInfo] = {}


def unregistered_op(name: str) -> OpInfo:
    if name not in _unregistered:
        _unregistered[name] = OpInfo(name, UnregisteredOp, UNREGISTERED)
    return _unregistered[name]
