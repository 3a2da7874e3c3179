"""What the dialects of devices share: nvvm, rocdl and spirv."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from pyopt.dialects import gpu, llvm
from pyopt.dialects.llvm.constraints import LLVM_TYPE
from pyopt.ir import Attribute, DictAttr, Formatter, Operation, Type, Value, i16
from pyopt.ir.traits import PURE
from pyopt.spec.declaration import Invalid
from pyopt.spec.fields import OptionalProp, Result
from pyopt.spec.kinds import ARRAY_ATTR, DICT_ATTR, I32_ATTR, STRING_ATTR, IntKind, Kind
from pyopt.spec.op import Op
from pyopt.spec.parametric import DialectType, Stripped
from pyopt.spec.syntax import Directive

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser

I16_ATTR = IntKind(i16, "16-bit signless integer attribute")


class RecordWithDefaults(llvm.Record):
    """A record that leaves out the entries that have their `defaults`."""

    defaults: ClassVar[Mapping[str, Any]]

    @classmethod
    def of(cls, **values: Any) -> Self:
        usual = super().of(**cls.defaults).entries
        given = super().of(**{key: value for key, value in values.items() if value is not None})
        return cls(tuple([entry for entry in given.entries if entry not in usual]))

    def get(self, key: str) -> Any:
        value = super().get(key)
        return self.defaults.get(key) if value is None else value


class LLVMTarget(RecordWithDefaults, gpu.Target):
    """A device that one of LLVM's back ends compiles for."""

    @staticmethod
    def keys_with(**extra: Kind[Any]) -> dict[str, Kind[Any]]:
        names = dict.fromkeys(["triple", "chip", "features"], STRING_ATTR)
        return {"O": I32_ATTR, **names, **extra, "flags": DICT_ATTR, "link": ARRAY_ATTR}

    @classmethod
    def of(cls, **values: Any) -> Self:
        target = super().of(**values)
        if not 0 <= target.get("O") <= 3:
            raise Invalid("The optimization level must be a number between 0 and 3.")
        for key in "triple", "chip":
            if not target.get(key):
                raise Invalid(f"The target {key} cannot be empty.")
        if not all(map(STRING_ATTR.accepts, target.get("link") or [])):
            raise Invalid("All the elements in the `link` array must be strings.")
        return target

    @classmethod
    def parse(cls, p: Parser) -> Self:
        return super().parse(p) if p.peek("<") else cls.of()

    def format_body(self, f: Formatter) -> str:
        return super().format_body(f) if self.entries else ""

    @property
    def flags(self) -> Mapping[str, Attribute]:
        flags: DictAttr | None = self.get("flags")
        return {} if flags is None else flags.entries

    @property
    def libraries(self) -> list[str]:
        return [STRING_ATTR.unwrap(path) for path in self.get("link") or []]


class CastTo(NamedTuple):
    """An operand that an intrinsic takes as another type."""

    value: Value
    type: Type


Argument = Value | Attribute | CastTo


class IntrinsicCall(NamedTuple):
    name: str
    arguments: Sequence[Argument]
    unused: Type = llvm.void
    """What it returns, if the op has no result."""


class DeviceOp(Op):
    intrinsic: ClassVar[str] = ""
    """The LLVM intrinsic that takes its operands and then its `immediates`, if it is that simple."""
    immediates: ClassVar[tuple[str, ...]] = ()
    syntax: ClassVar[str | None] = "attr_dict"

    def intrinsic_call(self) -> IntrinsicCall:
        """What it translates to. The name is empty if that is no one intrinsic."""
        immediates = [self.attrs[key] for key in self.immediates]
        return IntrinsicCall(self.intrinsic, [*self.operands, *immediates])


class Register(DeviceOp):
    res = Result(LLVM_TYPE)
    syntax = 'attr_dict ":" type{res}'


class FixedRegister(Register, traits=PURE):
    """One that a thread always reads the same."""


class RangedRegister(FixedRegister):
    range = OptionalProp(Stripped(llvm.ConstantRange, "A range of two integers"))
    syntax = '["range" range] attr_dict ":" type{res}'

    def verify_types(self) -> None:
        bounds = self.range
        if bounds and bounds.lower == bounds.upper and bounds.lower not in (0, -1):
            limits = f"min (0) or max ({2**bounds.width - 1}) value"
            problem = (
                f"Lower == Upper, but they aren't {limits}! This is an invalid constant range."
            )
            raise self.error(f"invalid range attribute: {problem}")


def short_type(cls: type[DialectType]) -> Directive:
    """Syntax for a type of that class without its name: `<3>` is `!llvm.ptr<3>`."""
    kind = Stripped(cls, "type")
    return Directive(lambda p: (kind.parse(p),), lambda p, op, type: p.write(kind.format(p, type)))


def check_kernel_mark(op: Operation, message: str) -> None:
    if not isinstance(op, llvm.Func):
        raise op.plain_error(f"'{message}' attribute attached to unexpected op")


def is_dynamic_memory(variable: llvm.Global) -> bool:
    """An array of no size in shared memory stands for the bytes that a launch adds."""
    type = variable.global_type
    return variable.addr_space == 3 and isinstance(type, llvm.ArrayType) and not type.count
