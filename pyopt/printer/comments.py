"""Text that is for people and is never read back: lists of users, and pretty locations."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyopt.ir.attribute import quote
from pyopt.ir.core import Block, Operation, Value
from pyopt.ir.locations import UNKNOWN_LOC, CallSiteLoc, FileLoc, FusedLoc, Location, NameLoc

if TYPE_CHECKING:
    from pyopt.printer.printer import Printer


def _users(p: Printer, value: Value) -> str:
    users = dict.fromkeys(value.users)
    return ", ".join([p.names(op.results) or p.op_ids[op] for op in users]) or "unused"


def write_argument_users(p: Printer, block: Block) -> None:
    for arg in block.args:
        p.newline()
        p.write(f"// {p.name(arg)} is {'used by ' if arg.is_used else ''}{_users(p, arg)}")


def write_result_users(p: Printer, op: Operation) -> None:
    users = set(op.users)
    if users:
        single = (
            len(users) == len(op.results) == 1 and sum([len(user.results) for user in users]) <= 1
        )
        lists = [_users(p, result) for result in op.results]
        listed = lists[0] if len(lists) == 1 else ", ".join([f"({text})" for text in lists])
        p.write(f" // {'user' if single else 'users'}: {listed}")
    elif op.results:
        p.write(" // unused")
    elif op.operands:
        p.write(f" // id: {p.op_ids[op]}")


def pretty_location(p: Printer, location: Location) -> str:
    if isinstance(location, FileLoc):
        return f"{location.file}:{location.format_range()}"
    if isinstance(location, NameLoc):
        child = "" if location.child is UNKNOWN_LOC else f"({pretty_location(p, location.child)})"
        return quote(location.name) + child
    if isinstance(location, CallSiteLoc):
        same_line = isinstance(location.callee, NameLoc) and isinstance(location.caller, FileLoc)
        callee, caller = pretty_location(p, location.callee), pretty_location(p, location.caller)
        return callee + (" at " if same_line else "\n at ") + caller
    if isinstance(location, FusedLoc):
        metadata = "" if location.metadata is None else f"<{p.text(location.metadata)}>"
        return f"{metadata}[{', '.join([pretty_location(p, part) for part in location.parts])}]"
    return "[unknown]"
