import sys
from collections import Counter
from json import dumps
from typing import Annotated

from pyopt.ir import Operation
from pyopt.passes.registry import define_pass


@define_pass()
def print_op_stats(root: Operation, *, json: Annotated[bool, "Print them as JSON"] = False) -> None:
    """Print how many ops there are of each name, to standard error.

    a module with two arith.addi ops   =>   a table with the line `arith.addi , 2`
    """
    counts = dict(sorted(Counter(op.name for op in root.walk()).items()))
    text = dumps(counts, indent=2, separators=(",", " : ")) if json else _table(counts)
    print(text, file=sys.stderr)


def _table(counts: dict[str, int]) -> str:
    """The names line up at their first dot."""
    names = [name.partition(".") if "." in name else ("", " ", name) for name in counts]
    left = max(len(dialect) for dialect, _, _ in names) + 2
    right = max(len(rest) for _, _, rest in names)
    rows = [
        f"{dialect:>{left}}{dot}{rest:<{right}} , {count}"
        for (dialect, dot, rest), count in zip(names, counts.values(), strict=True)
    ]
    return "\n".join(["Operations encountered:", "-" * 23, *rows])
