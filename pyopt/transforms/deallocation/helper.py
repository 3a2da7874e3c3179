"""The function that compares the addresses of many buffers at run time."""

from __future__ import annotations

from pyopt.dialects import arith, func, memref
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.scf.builders import build_for, build_if
from pyopt.ir import DYNAMIC, FunctionType, MemRefType, Operation, SymbolTables, Value, i1, index
from pyopt.spec.builder import Builder

ADDRESSES = MemRefType.get([DYNAMIC], index)
FLAGS = MemRefType.get([DYNAMIC], i1)


def add_helper(table: Operation) -> str:
    """Adds `helper(addresses, retained, conditions, to_free, owned)` to `table`. Returns its name.

    It sets `to_free[i]` if the condition holds and the address is neither retained nor listed
    earlier, and `owned[j]` if a retained address is listed with a condition that holds.
    """
    b = Builder()
    b.locate(table)
    type = FunctionType.get([ADDRESSES, ADDRESSES, FLAGS, FLAGS, FLAGS], [])
    helper = b.op(
        func.Func, sym_name="dealloc_helper", function_type=type, sym_visibility="private"
    )
    _build_body(b, *b.new_block(helper.body, type.inputs).args)
    return SymbolTables().insert(table, helper)


def _build_body(b: Builder, *arguments: Value) -> None:
    addresses, retained, conditions, to_free, owned = arguments
    zero, one = constant(b, 0), constant(b, 1)
    true, false = constant(b, True, i1), constant(b, False, i1)
    count, retained_count = (
        b.value(memref.Dim, addresses, zero),
        b.value(memref.Dim, retained, zero),
    )

    def disown(b: Builder, j: Value, _: list[Value]) -> None:
        b.op(memref.Store, false, owned, [j])

    def decide(b: Builder, i: Value, _: list[Value]) -> None:
        address = b.value(memref.Load, addresses, [i])
        condition = b.value(memref.Load, conditions, [i])

        def and_differs(so_far: Value, other: Value) -> list[Value]:
            return [
                b.value(arith.AndI, so_far, b.value(arith.CmpI, other, address, predicate="ne"))
            ]

        def check_retained(b: Builder, j: Value, carried: list[Value]) -> list[Value]:
            def pass_on(b: Builder) -> None:
                either = b.value(arith.OrI, b.value(memref.Load, owned, [j]), condition)
                b.op(memref.Store, either, owned, [j])

            other = b.value(memref.Load, retained, [j])
            build_if(b, b.value(arith.CmpI, other, address, predicate="eq"), pass_on)
            return and_differs(carried[0], other)

        def check_earlier(b: Builder, j: Value, carried: list[Value]) -> list[Value]:
            return and_differs(carried[0], b.value(memref.Load, addresses, [j]))

        unretained = build_for(b, zero, retained_count, one, [true], check_retained).results
        unique = build_for(b, zero, i, one, unretained, check_earlier).results[0]
        b.op(memref.Store, b.value(arith.AndI, unique, condition), to_free, [i])

    build_for(b, zero, retained_count, one, (), disown)
    build_for(b, zero, count, one, (), decide)
    b.op(func.Return)
