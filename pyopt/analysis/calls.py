"""Who calls, and who else refers to, the functions inside an op."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TypeVar

from pyopt.ir import Operation, SymbolRefAttr, SymbolTables, symbol_name, traits
from pyopt.ir.symbols import nearest_symbol_table, symbol_references, symbol_visibility
from pyopt.spec.functions import FunctionLike
from pyopt.spec.interfaces import Call

Node = TypeVar("Node")


class Functions:
    """The functions with bodies inside `root`, which is all that a pass on `root` may look at."""

    def __init__(self, root: Operation) -> None:
        self.root = root
        self.tables = SymbolTables()
        found = [op for op in root.walk()[1:] if isinstance(op, FunctionLike)]
        self.defined = dict.fromkeys(op for op in found if not op.is_declaration)

    def resolve(self, user: Operation, reference: SymbolRefAttr) -> FunctionLike | None:
        found = self.tables.lookup(user.parent or user, reference)
        return found if isinstance(found, FunctionLike) and found in self.defined else None

    def callee(self, op: Operation) -> FunctionLike | None:
        """What `op` calls, if it is a direct call to one of them."""
        target = op.call_target if isinstance(op, Call) else None
        return self.resolve(op, target) if isinstance(target, SymbolRefAttr) else None

    def referenced_by(self, op: Operation) -> list[FunctionLike]:
        """An entry for each reference in the attributes of `op` alone."""
        found = [self.resolve(op, reference) for reference in symbol_references(op)]
        return [function for function in found if function is not None]

    def has_unseen_users(self, function: FunctionLike) -> bool:
        """Whether something outside `root` may refer to it."""
        visibility = symbol_visibility(function)
        table = nearest_symbol_table(function)
        if visibility == "public" or table is None or not self.root.contains(table):
            return True
        if visibility == "private" or self.root.block is None:
            return False
        tables = [op for op in function.ancestors() if self.root.contains(op)]
        return all(op.has(traits.SYMBOL_TABLE) and _is_reachable_by_name(op) for op in tables)


def _is_reachable_by_name(table: Operation) -> bool:
    return symbol_name(table) is not None and symbol_visibility(table) != "private"


def callees_first(callees: Mapping[Node, Iterable[Node]]) -> list[list[Node]]:
    """The strongly connected components of a graph, each after those that it leads to (Tarjan)."""
    components: list[list[Node]] = []
    numbers: dict[Node, int] = {}
    lowest: dict[Node, int] = {}  # of the nodes whose component is still open, in order found
    for root in callees:
        path = [] if root in numbers else [(root, iter(callees[root]))]
        while path:
            node, edges = path[-1]
            lowest.setdefault(node, numbers.setdefault(node, len(numbers)))
            target = next(edges, None)
            if target is None:
                path.pop()
                if lowest[node] == numbers[node]:
                    components.append([])
                    while node in lowest:
                        components[-1].append(lowest.popitem()[0])
                else:
                    lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[node])
            elif target not in numbers:
                path.append((target, iter(callees[target])))
            elif target in lowest:
                lowest[node] = min(lowest[node], numbers[target])
    return components
