"""Exchanges between the threads of a warp."""

from pyopt.dialects import llvm
from pyopt.dialects._devices import IntrinsicCall
from pyopt.dialects.nvvm.attributes import REDUX, SHUFFLE, VOTE, Instruction
from pyopt.ir import f32, i1, i32
from pyopt.spec.constraints import F32, I1, I32, instance_of, same_type
from pyopt.spec.fields import Flag, Operand, OptionalOperand, Prop, Result
from pyopt.spec.kinds import BOOL_ATTR


class Shfl(Instruction, name="nvvm.shfl.sync"):
    """The value that another lane has, and perhaps whether that lane is in range."""

    thread_mask = Operand(I32)
    val = Operand(I32 | F32)
    lane = Operand(I32)
    mask_and_clamp = Operand(I32)
    kind = Prop(SHUFFLE)
    return_value_and_is_valid = Flag()
    res = Result(I32 | F32 | instance_of(llvm.StructType, "LLVM struct type"))
    since = 30
    syntax = """kind thread_mask "," val "," lane "," mask_and_clamp attr_dict
        ":" type{val} "->" type{res}"""

    def verify_types(self) -> None:
        given, wanted = self.res.type, self.val.type
        if self.return_value_and_is_valid:
            if given is not llvm.StructType((wanted, i1)):
                raise self.error("expected return type to be a two-element struct")
        elif given is not wanted:
            raise self.error(
                f"expected return type to be of type '{wanted}' but got '{given}' instead"
            )

    def intrinsic_call(self) -> IntrinsicCall:
        return self.call(
            "shfl.sync", self.kind, f"{self.val.type}{'p' * self.return_value_and_is_valid}"
        )


class Redux(Instruction, name="nvvm.redux.sync"):
    """Combines the values of the lanes in a mask."""

    val = Operand(I32 | F32)
    kind = Prop(REDUX)
    mask_and_clamp = Operand(I32)
    abs = Prop(BOOL_ATTR, default=False)
    nan = Prop(BOOL_ATTR, default=False)
    res = Result(I32 | F32)
    type_rules = (same_type("res", "val"),)
    since = 80
    syntax = 'kind val "," mask_and_clamp attr_dict ":" type{val} "->" type{res}'

    def verify_types(self) -> None:
        wanted = f32 if self.kind in ("fmin", "fmax") else i32
        if self.val.type is not wanted:
            problem = f"'{self.kind}' redux kind unsupported with '{self.val.type}' type."
            raise self.error(f"{problem} Only supported type is '{wanted}'.")
        if wanted is i32 and (self.abs or self.nan):
            raise self.error(
                f"{'abs' if self.abs else 'nan'} attribute is supported only for f32 type"
            )

    def intrinsic_call(self) -> IntrinsicCall:
        return self.call("redux.sync", self.kind, "abs" * self.abs, "NaN" * self.nan)


class Vote(Instruction, name="nvvm.vote.sync"):
    """Combines a predicate of the lanes in a mask."""

    mask = Operand(I32)
    pred = Operand(I1)
    kind = Prop(VOTE)
    res = Result(I32 | I1)
    syntax = 'kind mask "," pred attr_dict "->" type{res}'

    def verify_types(self) -> None:
        if self.kind == "ballot" and self.res.type is not i32:
            raise self.error("vote.sync 'ballot' returns an i32")
        if self.kind != "ballot" and self.res.type is not i1:
            raise self.error("vote.sync 'any', 'all' and 'uni' returns an i1")

    def intrinsic_call(self) -> IntrinsicCall:
        return self.call("vote", self.kind, "sync")


class Elect(Instruction, name="nvvm.elect.sync"):
    """True in exactly one of the lanes in a mask."""

    membermask = OptionalOperand(I32)
    pred = Result(I1)
    syntax = '[membermask] attr_dict "->" type{results}'
