"""LLVM's intrinsics for coroutines and annotations."""

from pyopt.dialects.llvm.constraints import LLVM_TYPE, POINTER
from pyopt.dialects.llvm.intrinsics import RESULT, Intrinsic, declare
from pyopt.dialects.llvm.types import TokenType
from pyopt.spec.constraints import I1, I32, SIGNLESS_INTEGER, exactly, same_type
from pyopt.spec.fields import Operand, Result

_TOKEN = exactly(TokenType(), "LLVM token type")


class CoroStep(Intrinsic):
    res = Result(LLVM_TYPE)
    overloads = ()
    syntax = 'operands attr_dict ":" function_type{operands, results}'


class CoroId(CoroStep, name="llvm.intr.coro.id"):
    """The token that identifies a coroutine."""

    align = Operand(I32)
    promise = Operand(POINTER)
    coroaddr = Operand(POINTER)
    fnaddrs = Operand(POINTER)


class CoroFrame(CoroStep):
    token = Operand(_TOKEN)
    memory = Operand(POINTER)


CoroBegin = declare(
    CoroFrame, "coro.begin", "The handle of a coroutine whose frame is in `memory`."
)
CoroFree = declare(CoroFrame, "coro.free", "The memory to free for a coroutine's frame, or null.")


class CoroSave(CoroStep, name="llvm.intr.coro.save"):
    """Gets a coroutine ready to be suspended."""

    handle = Operand(POINTER)


class CoroSuspend(CoroStep, name="llvm.intr.coro.suspend"):
    """Suspends a coroutine. The result says whether it was resumed or destroyed."""

    save = Operand(_TOKEN)
    final = Operand(I1)
    syntax = 'save "," final attr_dict ":" type{res}'


class CoroEnd(CoroStep, name="llvm.intr.coro.end"):
    """Where a resumed coroutine returns to its caller."""

    handle = Operand(POINTER)
    unwind = Operand(I1)
    retvals = Operand(_TOKEN)


class CoroPromise(CoroStep, name="llvm.intr.coro.promise"):
    """The address of a coroutine's promise from its handle, or the reverse."""

    handle = Operand(POINTER)
    align = Operand(I32)
    from_ = Operand(I1)
    res = Result(POINTER)


class CoroResume(Intrinsic, name="llvm.intr.coro.resume"):
    """Resumes a suspended coroutine."""

    handle = Operand(POINTER)
    overloads = ()
    syntax = 'handle attr_dict ":" type{handle}'


class CoroQuery(Intrinsic):
    res = Result(LLVM_TYPE)
    overloads = (RESULT,)
    syntax = 'attr_dict ":" type{res}'


CoroSize = declare(CoroQuery, "coro.size", "The size of the coroutine's frame.")
CoroAlign = declare(CoroQuery, "coro.align", "The alignment of the coroutine's frame.")


class Annotating(Intrinsic):
    subject = Operand(POINTER)
    annotation = Operand(POINTER)
    file_name = Operand(POINTER)
    line = Operand(I32)
    overloads = (0, 1)


class Annotation(Annotating, name="llvm.intr.annotation"):
    """An integer, with a note attached."""

    subject = Operand(SIGNLESS_INTEGER)
    res = Result(SIGNLESS_INTEGER)
    type_rules = (same_type("subject", "res"), same_type("annotation", "file_name"))


class VarAnnotation(Annotating, name="llvm.intr.var.annotation"):
    """Attaches a note to a local variable."""

    attr = Operand(POINTER)
    type_rules = (same_type("annotation", "file_name", "attr"),)


class PtrAnnotation(Annotating, name="llvm.intr.ptr.annotation"):
    """A pointer, with a note attached."""

    attr = Operand(POINTER)
    res = Result(POINTER)
    type_rules = (same_type("subject", "res"), same_type("annotation", "file_name", "attr"))
