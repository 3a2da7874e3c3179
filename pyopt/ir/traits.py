"""Facts about an op that need no code, as bits: `op.has(TERMINATOR)`."""

from typing import Final

TERMINATOR: Final = 1 << 0
RETURN_LIKE: Final = 1 << 1
"""A terminator that hands all its operands to its parent op."""
ISOLATED: Final = 1 << 2
"""Its regions use no value from outside."""
SINGLE_BLOCK: Final = 1 << 3
NO_TERMINATOR: Final = 1 << 4
NO_REGION_ARGUMENTS: Final = 1 << 5
GRAPH_REGIONS: Final = 1 << 6
"""In its regions a use may come before its definition."""
SYMBOL: Final = 1 << 7
SYMBOL_TABLE: Final = 1 << 8
AFFINE_SCOPE: Final = 1 << 9
ALLOCATION_SCOPE: Final = 1 << 10
"""Stack allocations inside it end with it."""
CONSTANT_LIKE: Final = 1 << 11
"""Its one result is its attribute `value`, or else what its `constant_value()` returns."""
COMMUTATIVE: Final = 1 << 12
IDEMPOTENT: Final = 1 << 13
INVOLUTION: Final = 1 << 14
ELEMENTWISE: Final = 1 << 15
"""Applies to scalars, and element by element to vectors and tensors."""
NO_EFFECTS: Final = 1 << 16
SPECULATABLE: Final = 1 << 17
"""Safe to run where it would not have run: it terminates, and has no undefined behaviour."""
RECURSIVE_EFFECTS: Final = 1 << 18
"""Has the effects of the ops inside it, besides any that it declares."""
RECURSIVELY_SPECULATABLE: Final = 1 << 19
SAME_TYPE: Final = 1 << 20
"""All operands and results have one type."""
SAME_OPERAND_TYPE: Final = 1 << 21
SAME_SHAPE: Final = 1 << 22
SAME_ELEMENT_TYPE: Final = 1 << 23
EQUAL_VARIADICS: Final = 1 << 24
"""Its variadic operand groups have one length, so it needs no `operandSegmentSizes`."""
NORMALIZABLE: Final = 1 << 25
"""Stays valid when its memrefs are rewritten to the identity layout."""
UNREGISTERED: Final = 1 << 26
READS_PARENT: Final = 1 << 27
"""Its result depends on the op that it sits in, though no operand says so."""

PURE: Final = NO_EFFECTS | SPECULATABLE
