from collections.abc import Iterable

from pyopt.ir import Operation, ValueMap


def remap_operands(ops: Iterable[Operation], mapping: ValueMap) -> None:
    """Costs nothing for the uses elsewhere, of which a shared constant has thousands."""
    for op in ops:
        for use in op.operand_uses:
            new = mapping.get(op.operands[use.index])
            if new is not None:
                use.set(new)
