from pyopt.ir import Operation, SymbolTables, symbol_name, traits
from pyopt.ir.batching import current_batch, require_whole_module
from pyopt.ir.reports import count_statistic
from pyopt.ir.symbols import nearest_symbol_table, symbol_references, symbol_visibility
from pyopt.passes.registry import define_pass


@define_pass(
    title="SymbolDCE",
    statistics={"num-dce'd": "Number of symbols DCE'd"},
    separable=True,
    follows_calls=True,
)
def symbol_dce(root: Operation) -> None:
    """Erase the symbols that are not public and that nothing live refers to.

    func.func private @never_called() { ... }   =>   nothing
    """
    if not root.has(traits.SYMBOL_TABLE):
        raise root.error(
            " was scheduled to run under SymbolDCE, but does not define a symbol table"
        )
    batch = current_batch.get()
    if batch is not None and any(symbol_visibility(op) != "public" for op in batch.borrowed):
        require_whole_module()  # the batch that has the original would think it unused
    liveness = _Liveness()
    liveness.enter_table(root, root.parent is None or _hides_its_symbols(root))
    liveness.propagate()
    for op in root.walk_post():
        if op.has(traits.SYMBOL_TABLE):
            for child in op.regions[0].entry.ops:
                if _is_symbol(child) and child not in liveness.live:
                    child.erase()
                    count_statistic("num-dce'd")


def _is_symbol(op: Operation) -> bool:
    return op.has(traits.SYMBOL) and symbol_name(op) is not None


def _hides_its_symbols(table: Operation) -> bool:
    return not _is_symbol(table) or symbol_visibility(table) == "private"


class _Liveness:
    def __init__(self) -> None:
        self.tables = SymbolTables()
        self.live: set[Operation] = set()
        self.pending: list[Operation] = []
        self.hidden: dict[Operation | None, bool] = {}

    def keep(self, op: Operation) -> None:
        if op not in self.live:
            self.live.add(op)
            self.pending.append(op)

    def enter_table(self, table: Operation, hidden: bool) -> None:
        """Nothing outside the pass's view can name a `nested` symbol of a hidden table."""
        self.hidden[table] = hidden
        discardable = ("private", "nested") if hidden else ("private",)
        for op in table.regions[0].entry.ops:
            if not _is_symbol(op) or symbol_visibility(op) not in discardable:
                self.keep(op)

    def propagate(self) -> None:
        while self.pending:
            op = self.pending.pop()
            table = nearest_symbol_table(op.parent)
            assert table is not None
            for reference in symbol_references(op):
                for length in range(1, len(reference.path) + 1):
                    symbol = self.tables.lookup(table, reference.get(*reference.path[:length]))
                    if symbol is not None:
                        self.keep(symbol)
            if op.has(traits.SYMBOL_TABLE):
                self.enter_table(op, self.hidden[table] or _hides_its_symbols(op))
            elif op.has(traits.UNREGISTERED) and len(op.regions) == 1:
                raise _unknown_table(op)
            else:
                self.pending += [c for r in op.regions for block in r.blocks for c in block.ops]


def _unknown_table(op: Operation) -> Exception:
    """mlir-opt reports it at the member of the symbol table that holds it."""
    table = nearest_symbol_table(op)
    assert table is not None
    member = table.regions[0].entry.ancestor_of(op) or op
    unknown = "operation contains potentially unknown symbol table"
    return member.plain_error(f"{unknown}, meaning that we can't reliable compute symbol uses")
