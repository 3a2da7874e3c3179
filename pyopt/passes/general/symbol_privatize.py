from collections.abc import Sequence
from typing import Annotated

from pyopt.ir import Operation, StringAttr, symbol_name, traits
from pyopt.passes.registry import define_pass


@define_pass()
def symbol_privatize(
    root: Operation,
    *,
    exclude: Annotated[Sequence[str], "Symbols that keep their visibility"] = (),
) -> None:
    """Make the symbols directly inside the op private, so that `symbol-dce` may erase them.

    func.func @f() { ... }   =>   func.func private @f() { ... }
    """
    kept = {None, *exclude}
    for op in [op for region in root.regions for block in region.blocks for op in block.ops]:
        if op.has(traits.SYMBOL) and symbol_name(op) not in kept:
            op.set_attr("sym_visibility", StringAttr.get("private"))
