"""The lower level: coroutines, and calls to the runtime that schedules them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyopt.dialects.async_.ops import GroupAddition, GroupCreation
from pyopt.dialects.async_.types import (
    ASYNC_GROUP,
    ASYNC_VALUE,
    VALUE_OR_TOKEN,
    CoroHandleType,
    CoroIdType,
    CoroStateType,
    ValueType,
)
from pyopt.ir import Operation, Type
from pyopt.ir.traits import TERMINATOR
from pyopt.spec.constraints import I1, INDEX, derived_type, exactly
from pyopt.spec.fields import Operand, Prop, Result, Successor
from pyopt.spec.kinds import I64_ATTR
from pyopt.spec.op import Op
from pyopt.spec.syntax import Directive

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser
    from pyopt.printer.printer import Printer

_ID = exactly(CoroIdType(), "switched-resume coroutine identifier")
_HANDLE = exactly(CoroHandleType(), "coroutine handle")
_STATE = exactly(CoroStateType(), "saved coroutine state")
_STORED = "type of 'value' matches element type of 'storage'"


class CoroId(Op, name="async.coro.id"):
    """Identifies the enclosing function as a coroutine."""

    id = Result(_ID)
    syntax = "attr_dict"


class CoroBegin(Op, name="async.coro.begin"):
    """Allocates a coroutine's frame."""

    id = Operand(_ID)
    handle = Result(_HANDLE)
    syntax = "id attr_dict"


class CoroFree(Op, name="async.coro.free"):
    """Frees a coroutine's frame."""

    id = Operand(_ID)
    handle = Operand(_HANDLE)
    syntax = 'id "," handle attr_dict'


class OnCoroutine(Op):
    handle = Operand(_HANDLE)
    syntax = "handle attr_dict"


class CoroEnd(OnCoroutine, name="async.coro.end"):
    """Marks where a coroutine returns to its caller."""


class CoroSave(OnCoroutine, name="async.coro.save"):
    """Saves a coroutine's state before it suspends."""

    state = Result(_STATE)


class RuntimeResume(OnCoroutine, name="async.runtime.resume"):
    """Resumes a coroutine on one of the runtime's threads."""


class CoroSuspend(Op, name="async.coro.suspend", traits=TERMINATOR):
    """Suspends a coroutine, which is later resumed or cleaned up."""

    state = Operand(_STATE)
    suspend_dest = Successor()
    resume_dest = Successor()
    cleanup_dest = Successor()
    syntax = 'state "," suspend_dest "," resume_dest "," cleanup_dest attr_dict'


class RuntimeCreate(Op, name="async.runtime.create"):
    """A token or value that is not ready."""

    result = Result(VALUE_OR_TOKEN)
    syntax = 'attr_dict ":" type{result}'


class RuntimeCreateGroup(GroupCreation, name="async.runtime.create_group"):
    """An empty group, for `size` members."""


class RuntimeAddToGroup(GroupAddition, name="async.runtime.add_to_group"):
    """Adds a member, and gives its position in the group."""

    syntax = 'operand "," group attr_dict ":" type{operand}'


class OnObject(Op):
    operand = Operand(VALUE_OR_TOKEN | ASYNC_GROUP)
    syntax = 'operand attr_dict ":" type{operand}'


class RuntimeSetAvailable(OnObject, name="async.runtime.set_available"):
    """Makes a token or value ready."""

    operand = Operand(VALUE_OR_TOKEN)


class RuntimeSetError(OnObject, name="async.runtime.set_error"):
    """Makes a token or value ready, as a failure."""

    operand = Operand(VALUE_OR_TOKEN)


class RuntimeIsError(OnObject, name="async.runtime.is_error"):
    """Whether it, or a member of it, failed."""

    is_error = Result(I1)


class RuntimeAwait(OnObject, name="async.runtime.await"):
    """Blocks the thread until it is ready."""


class RuntimeAwaitAndResume(OnObject, name="async.runtime.await_and_resume"):
    """Resumes a coroutine once it is ready."""

    handle = Operand(_HANDLE)
    syntax = 'operand "," handle attr_dict ":" type{operand}'


class Counting(OnObject):
    count = Prop(I64_ATTR.where(lambda count: count > 0, "whose value is positive"))


class RuntimeAddRef(Counting, name="async.runtime.add_ref"):
    """Raises its reference count."""


class RuntimeDropRef(Counting, name="async.runtime.drop_ref"):
    """Lowers its reference count, and frees it at zero."""


def _parse_payload(p: Parser) -> tuple[Type]:
    return (ValueType.parse(p) if p.peek("<") else p.type(),)


def _print_payload(p: Printer, op: Operation, type: ValueType) -> None:
    p.write(type.format_body(p))


_PAYLOAD = Directive(_parse_payload, _print_payload)
"""`<f32>` for `!async.value<f32>`."""


class RuntimeStore(Op, name="async.runtime.store"):
    """Writes the payload of an async value."""

    value = Operand()
    storage = Operand(ASYNC_VALUE)
    type_rules = (derived_type("value", "storage", lambda type: type.payload, _STORED),)
    payload = _PAYLOAD
    syntax = 'value "," storage attr_dict ":" payload{type{storage}}'


class RuntimeLoad(Op, name="async.runtime.load"):
    """Reads the payload of an async value."""

    storage = Operand(ASYNC_VALUE)
    result = Result()
    type_rules = (derived_type("result", "storage", lambda type: type.payload, _STORED),)
    payload = _PAYLOAD
    syntax = 'storage attr_dict ":" payload{type{storage}}'


class RuntimeNumWorkerThreads(Op, name="async.runtime.num_worker_threads"):
    """How many threads the runtime has."""

    result = Result(INDEX)
    syntax = 'attr_dict ":" type{result}'
