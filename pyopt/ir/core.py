"""Values, operations, blocks and regions.

The four refer to each other at every turn, so they share a module. Ops are a linked list, and each
value heads a linked list of its uses, newest first: passes visit users in that order, and their
output depends on it.

Compiled code calls the methods of Operation through a slow path, because dialects subclass it. The
work is therefore in functions and in the other classes, and hot loops call those.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any, Final, TypeVar, cast, final

from mypy_extensions import i64, mypyc_attr

from pyopt.ir.attribute import Attribute, Type
from pyopt.ir.diagnostics import Diagnostic, IRError
from pyopt.ir.edits import EDITS, UseWatcher
from pyopt.ir.locations import UNKNOWN_LOC, Location
from pyopt.ir.op_attrs import with_attr
from pyopt.ir.op_order import UNORDERED, is_before
from pyopt.ir.traits import CONSTANT_LIKE, ISOLATED, TERMINATOR, UNREGISTERED

NO_ATTRS: Final[dict[str, Attribute]] = {}
NO_VALUES: Final[list[Value]] = []
_KIND_NUMBERS: Final = count()
ERASED: Final[list[list[Operation]]] = []
"""What has been erased in each open `teardown.FreeingErased`, innermost last."""


@final
class Use:
    """Operand number `index` of `op`."""

    def __init__(self, op: Operation, index: int) -> None:
        self.op = op
        self.index = index
        self.next_use: Use | None = None
        self.previous_use: Use | None = None
        self.next_operand: Use | None = None

    @property
    def value(self) -> Value:
        return self.op.operands[self.index]

    def set(self, value: Value) -> None:
        EDITS.count += 1
        if self.op.summary is not None:
            forget_summaries([self.op])
        self.unlink(self.op.operands[self.index])
        self.op.operands[self.index] = value
        self.link(value)

    def link(self, value: Value) -> None:
        first = value.first_use
        if first is not None:
            first.previous_use = self
            if first.next_use is None and value.producer is not None:
                summary = value.producer.summary
                if summary is not None and isinstance(summary, UseWatcher):
                    summary.gained_use()
        self.next_use = first
        value.first_use = self

    def unlink(self, value: Value) -> None:
        before, after = self.previous_use, self.next_use
        if before is None:
            value.first_use = after
        else:
            before.next_use = after
        if after is not None:
            after.previous_use = before
        self.previous_use = None


class Value:
    """Result number `index` of `producer`; a BlockArgument has no producer."""

    def __init__(self, type: Type, producer: Operation | None, index: int) -> None:
        self.type = type
        self.producer = producer
        self.index = index
        self.first_use: Use | None = None
        self.printed_name = ""  # scratch space of the printer

    @property
    def block(self) -> Block:
        """The block that defines it."""
        assert self.producer is not None
        assert self.producer.block is not None
        return self.producer.block

    @property
    def loc(self) -> Location:
        assert self.producer is not None
        return self.producer.loc

    @property
    def is_used(self) -> bool:
        return self.first_use is not None

    @property
    def has_one_use(self) -> bool:
        return self.first_use is not None and self.first_use.next_use is None

    @property
    def uses(self) -> list[Use]:
        uses = []
        use = self.first_use
        while use is not None:
            uses.append(use)
            use = use.next_use
        return uses

    @property
    def users(self) -> list[Operation]:
        """One entry for each use."""
        return [use.op for use in self.uses]

    def replace_uses(self, new: Value, where: Callable[[Use], bool] | None = None) -> None:
        if new is not self:
            for use in self.uses:
                if where is None or where(use):
                    use.set(new)


@final
class BlockArgument(Value):
    def __init__(self, type: Type, owner: Block, index: int, origin: Location, offset: int) -> None:
        super().__init__(type, None, index)
        self.owner = owner
        self.origin = origin
        self.offset = offset

    @property
    def block(self) -> Block:
        return self.owner

    @property
    def loc(self) -> Location:
        return self.origin.at(self.offset)


def types_of(values: Iterable[Value]) -> list[Type]:
    if isinstance(values, list):  # which compiles to a loop without an iterator
        listed: list[Value] = values
        return [value.type for value in listed]
    return [value.type for value in values]


def have_types(values: list[Value], types: list[Type]) -> bool:
    if len(values) != len(types):
        return False
    for value, type in zip(values, cast("list[object]", types)):  # noqa: B905
        if value.type is not type:
            return False
    return True


@final
class OpInfo:
    """What all ops of one name share. The layers above fill in their parts on first use."""

    def __init__(self, name: str, cls: Any, traits: int) -> None:
        self.name = name
        dialect, _, rest = name.partition(".")
        self.dialect = dialect
        self.short_name = name if "." in rest else rest  # where its dialect is the default
        self.cls = cls
        self.traits: i64 = traits
        self.declaration: Any = None  # spec.declaration.Declaration
        self.signatures: Any = None  # spec.signatures.Trie
        self.number: i64 = next(_KIND_NUMBERS)  # its place in tables with an entry for each kind


@mypyc_attr(allow_interpreted_subclasses=True)
class Operation:
    """Read the fields freely, and change them only through methods: ops share `attrs` and empty lists."""

    # What every walk reads comes first, to share a line of the cache. One more field would put
    # each op in a larger class of sizes.
    info: OpInfo
    next_op: Operation | None
    regions: tuple[Region, ...]
    block: Block | None
    results: list[Value]
    operands: list[Value]
    mark: int  # see `marks.new_mark`
    queued: int  # the mark of the worklist that it waits in, or 0
    erased: bool
    successors: tuple[Block, ...]
    attrs: dict[str, Attribute]
    signature: object  # the last that was found for it; see spec.signatures
    summary: object  # what an analysis found; dropped when it, or a producer with one, changes
    first_operand: Use | None
    previous_op: Operation | None
    origin: Location
    offset: int
    order: int

    @property
    def name(self) -> str:
        return self.info.name

    @property
    def loc(self) -> Location:
        return self.origin.at(self.offset)

    @property
    def region(self) -> Region | None:
        """The region that holds this op."""
        return None if self.block is None else self.block.region

    @property
    def parent(self) -> Operation | None:
        return parent_op(self)

    @property
    def operand_types(self) -> list[Type]:
        return [value.type for value in self.operands]

    @property
    def result_types(self) -> list[Type]:
        return [value.type for value in self.results]

    @property
    def operand_uses(self) -> list[Use]:
        uses = []
        use = self.first_operand
        while use is not None:
            uses.append(use)
            use = use.next_operand
        return uses

    @property
    def is_used(self) -> bool:
        return is_used(self)

    @property
    def users(self) -> list[Operation]:
        return [use.op for result in self.results for use in result.uses]

    def has(self, traits: int) -> bool:
        """Whether it has any of the traits."""
        return self.info.traits & traits != 0

    def ancestors(self) -> list[Operation]:
        """The enclosing ops, innermost first."""
        found = []
        op = parent_op(self)
        while op is not None:
            found.append(op)
            op = parent_op(op)
        return found

    def enclosing(self, cls: type[OpT]) -> OpT | None:
        op = parent_op(self)
        while op is not None and not isinstance(op, cls):
            op = parent_op(op)
        return op

    def enclosing_with(self, traits: int) -> Operation | None:
        op = parent_op(self)
        while op is not None and not op.info.traits & traits:
            op = parent_op(op)
        return op

    def contains(self, other: Operation | None) -> bool:
        """Whether `other` is this op or is nested in it."""
        while other is not None and other is not self:
            other = parent_op(other)
        return other is self

    def defines(self, value: Value) -> bool:
        """Whether `value` is defined inside this op's regions."""
        return self.contains(value.block.parent)

    def is_before(self, other: Operation) -> bool:
        """Of two ops in one block."""
        return is_before(self, other)

    def walk(self) -> list[Operation]:
        """This op and all inside it, parents first. A snapshot: check `erased` if you erase."""
        found: list[Operation] = []
        collect_ops(self, found, True)
        return found

    def walk_post(self) -> list[Operation]:
        """As `walk`, with children before their parent."""
        found: list[Operation] = []
        collect_ops(self, found, False)
        return found

    def find_all(self, cls: type[OpT]) -> list[OpT]:
        """The ops of a class in `walk_post` order."""
        return [op for op in self.walk_post() if isinstance(op, cls)]

    def set_loc(self, location: Location) -> None:
        self.origin = location

    def set_attr(self, name: str, value: Attribute | None) -> None:
        """None removes it."""
        set_op_attr(self, name, value)

    def set_operand(self, index: int, value: Value) -> None:
        use = self.first_operand
        while use is not None and use.index != index:
            use = use.next_operand
        assert use is not None
        use.set(value)

    def set_operands(self, values: Iterable[Value]) -> None:
        operands = list(values)
        unlink_operands(self)
        link_operands(self, operands)

    def set_successors(self, blocks: Iterable[Block]) -> None:
        EDITS.count += 1
        self.summary = None
        for block in self.successors:
            block.branches.remove(self)
        self.successors = tuple(blocks)
        for block in self.successors:
            block.branches.append(self)

    def replace_uses(self, values: Sequence[Value]) -> None:
        for result, value in zip(self.results, values, strict=True):
            result.replace_uses(value)

    def detach(self) -> None:
        """Take it out of its block, whole, to be inserted elsewhere."""
        if self.block is not None:
            self.block.remove(self)

    def erase(self) -> None:
        erase_op(self)

    def move_before(self, anchor: Operation) -> None:
        assert anchor.block is not None
        if anchor is not self:
            anchor.block.insert(self, anchor)

    def move_after(self, anchor: Operation) -> None:
        assert anchor.block is not None
        if anchor is not self and anchor.next_op is not self:
            anchor.block.insert(self, anchor.next_op)

    def error(self, message: str) -> IRError:
        """An error, to be raised, that reads `'dialect.name' op <message>`."""
        return self.plain_error(f"'{self.info.name}' op {message}")

    def plain_error(self, message: str) -> IRError:
        return IRError(Diagnostic("error", self.loc, message, self))

    def __repr__(self) -> str:
        return f"<{self.info.name} at {self.loc}>"


OpT = TypeVar("OpT", bound=Operation)  # a bound in quotes would start Python's compiler


def create_op(
    info: OpInfo,
    operands: list[Value],
    result_types: list[Type],
    attrs: dict[str, Attribute],
    regions: tuple[Region, ...],
    successors: tuple[Block, ...],
    origin: Location,
    offset: int,
) -> Operation:
    """A detached op, which keeps `operands` and `attrs` as its own. Passes use a Builder."""
    op: Operation = info.cls()
    op.info = info
    op.attrs = attrs
    op.regions = regions
    op.successors = successors
    op.block = None
    op.next_op = None
    op.previous_op = None
    op.origin = origin
    op.offset = offset
    op.erased = False
    op.order = UNORDERED
    op.mark = 0
    op.queued = 0
    op.signature = None
    op.summary = None
    if len(result_types) == 1:
        op.results = [Value(result_types[0], op, 0)]
    elif not result_types:
        op.results = NO_VALUES
    else:
        op.results = [Value(type, op, index) for index, type in enumerate(result_types)]
    link_operands(op, operands)
    for region in regions:
        region.owner = op
    for block in successors:
        block.branches.append(op)
    return op


def link_operands(op: Operation, operands: list[Value]) -> None:
    EDITS.count += 1
    op.operands = operands or NO_VALUES
    op.first_operand = None
    last: Use | None = None
    for index, value in enumerate(operands):
        use = Use(op, index)
        use.link(value)
        if last is None:
            op.first_operand = use
        else:
            last.next_operand = use
        last = use


def set_op_attr(op: Operation, name: str, value: Attribute | None) -> None:
    EDITS.count += 1
    op.attrs = with_attr(op.attrs, name, value)
    if op.summary is not None or op.info.traits & CONSTANT_LIKE:
        forget_summaries([op, *op.users])


def forget_summaries(ops: list[Operation]) -> None:
    while ops:
        op = ops.pop()
        if op.summary is not None:
            op.summary = None
            ops += op.users


def unlink_operands(op: Operation) -> None:
    if op.summary is not None:
        forget_summaries([op])
    use = op.first_operand
    while use is not None:
        use.unlink(op.operands[use.index])
        use = use.next_operand
    op.first_operand = None


def parent_op(op: Operation) -> Operation | None:
    block = op.block
    if block is None or block.region is None:
        return None
    return block.region.owner


def defined_values(op: Operation) -> list[Value]:
    """Its results, and the arguments of its first region."""
    return op.results + (op.regions[0].args if op.regions else [])


def is_self_contained(op: Operation) -> bool:
    """Whether it shares no value with the ops around it, as a function or a global does not."""
    return not (op.operands or op.results or (op.regions and not op.info.traits & ISOLATED))


def is_used(op: Operation) -> bool:
    for result in op.results:
        if result.first_use is not None:
            return True
    return False


def collect_ops(op: Operation, found: list[Operation], parents_first: bool) -> None:
    if parents_first:
        found.append(op)
    for region in op.regions:
        for block in region.blocks:
            child = block.first_op
            while child is not None:
                if child.regions:
                    collect_ops(child, found, parents_first)
                else:
                    found.append(child)
                child = child.next_op
    if not parents_first:
        found.append(op)


def erase_op(op: Operation) -> None:
    """Remove `op` for good. It no longer uses anything, but can be read until its pass ends."""
    if ERASED and not op.erased:
        ERASED[-1].append(op)
    if op.block is not None:
        op.block.remove(op)
    _drop_references(op)


def _drop_references(op: Operation) -> None:
    if op.erased:
        return
    op.erased = True
    unlink_operands(op)
    for successor in op.successors:
        successor.branches.remove(op)
    for region in op.regions:
        for block in region.blocks:
            child = block.first_op
            while child is not None:
                _drop_references(child)
                child = child.next_op


@final
class Block:
    def __init__(self) -> None:
        self.args: list[Value] = []
        self.region: Region | None = None
        self.first_op: Operation | None = None
        self.last_op: Operation | None = None
        self.branches: list[Operation] = []  # an entry for each edge into it, oldest first
        self.mark = 0  # see `marks.new_mark`
        self.seen = 0  # likewise, for a search of the blocks, which may run within such a walk
        self.number = 0  # scratch space of the printer
        self.rank: i64 = 0  # and of `DominatorTree`
        self.symbols: dict[str, Operation] | None = None  # see `symbols.find_symbol`

    @staticmethod
    def of(types: Iterable[Type], location: Location = UNKNOWN_LOC) -> Block:
        block = Block()
        for type in types:
            block.add_arg(type, location)
        return block

    @property
    def parent(self) -> Operation | None:
        return None if self.region is None else self.region.owner

    @property
    def ops(self) -> list[Operation]:
        """A snapshot, so the block may change while you loop over it."""
        ops = []
        op = self.first_op
        while op is not None:
            ops.append(op)
            op = op.next_op
        return ops

    @property
    def body_ops(self) -> list[Operation]:
        """`ops` without the terminator."""
        ops = self.ops
        if ops and ops[-1].info.traits & TERMINATOR:
            ops.pop()
        return ops

    @property
    def terminator(self) -> Operation:
        assert self.last_op is not None
        return self.last_op

    @property
    def may_be_terminated(self) -> bool:
        last = self.last_op
        return last is not None and last.info.traits & (TERMINATOR | UNREGISTERED) != 0

    @property
    def arg_types(self) -> list[Type]:
        return [arg.type for arg in self.args]

    @property
    def is_entry(self) -> bool:
        return self.region is not None and self.region.blocks[0] is self

    @property
    def successors(self) -> tuple[Block, ...]:
        return () if self.last_op is None else self.last_op.successors

    @property
    def predecessors(self) -> list[Block]:
        """One for each edge, newest first."""
        return [op.block for op in reversed(self.branches) if op.block is not None]

    def add_arg(self, type: Type, location: Location = UNKNOWN_LOC, offset: int = 0) -> Value:
        arg = BlockArgument(type, self, len(self.args), location, offset)
        self.args.append(arg)
        self._args_changed()
        return arg

    def insert_arg(self, index: int, type: Type, location: Location = UNKNOWN_LOC) -> Value:
        arg = BlockArgument(type, self, index, location, 0)
        self.set_args([*self.args[:index], arg, *self.args[index:]])
        return arg

    def erase_args(self, indices: Iterable[int]) -> None:
        dropped = set(indices)
        self.set_args([arg for arg in self.args if arg.index not in dropped])

    def set_args(self, args: list[Value]) -> None:
        self.args = args
        for index, arg in enumerate(args):
            arg.index = index
            cast("BlockArgument", arg).owner = self
        self._args_changed()

    def _args_changed(self) -> None:
        """The ops that pass values to them may have summaries that name them."""
        EDITS.count += 1
        for op in self.branches:
            op.summary = None
        if self.region is not None and self.region.owner is not None:
            self.region.owner.summary = None

    def take_entrance(self, other: Block) -> None:
        """Take over its arguments, and the branches that lead to it."""
        self.set_args(other.args)
        other.set_args([])
        self.branches, other.branches = other.branches, []
        for op in self.branches:
            op.successors = tuple([self if block is other else block for block in op.successors])

    def insert(self, op: Operation, before: Operation | None = None) -> None:
        """Put `op` before `before`, or at the end. It leaves the block that it was in."""
        if op.block is not None:
            op.block.remove(op)
        EDITS.count += 1
        previous = self.last_op if before is None else before.previous_op
        op.block = self
        op.order = UNORDERED
        op.previous_op = previous
        op.next_op = before
        if previous is None:
            self.first_op = op
        else:
            previous.next_op = op
        if before is None:
            self.last_op = op
        else:
            before.previous_op = op

    def remove(self, op: Operation) -> None:
        EDITS.count += 1
        before, after = op.previous_op, op.next_op
        if before is None:
            self.first_op = after
        else:
            before.next_op = after
        if after is None:
            self.last_op = before
        else:
            after.previous_op = before
        op.block = None
        op.previous_op = None
        op.next_op = None

    def ancestor_of(self, op: Operation | None) -> Operation | None:
        """The op of this block that is, or contains, `op`."""
        while op is not None and op.block is not self:
            op = parent_op(op)
        return op

    def walk(self, parents_first: bool = True) -> list[Operation]:
        found: list[Operation] = []
        for op in self.ops:
            collect_ops(op, found, parents_first)
        return found

    def detach(self) -> None:
        if self.region is not None:
            EDITS.count += 1
            del self.region.blocks[self.region.position(self)]
            self.region = None

    def erase(self) -> None:
        for op in self.ops:
            erase_op(op)
        self.detach()


@final
class Region:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.owner: Operation | None = None
        self._last_position = 0

    @staticmethod
    def of(*blocks: Block) -> Region:
        region = Region()
        for block in blocks:
            region.insert(block)
        return region

    @property
    def entry(self) -> Block:
        return self.blocks[0]

    @property
    def args(self) -> list[Value]:
        return self.blocks[0].args if self.blocks else []

    @property
    def index(self) -> int:
        assert self.owner is not None
        return self.owner.regions.index(self)

    @property
    def parent_region(self) -> Region | None:
        return None if self.owner is None else self.owner.region

    def position(self, block: Block) -> int:
        """Searches outwards from the last answer, as lowering works its way along a long region."""
        blocks = self.blocks
        near = min(self._last_position, len(blocks) - 1)
        for distance in range(len(blocks)):
            for position in (near + distance, near - distance):
                if 0 <= position < len(blocks) and blocks[position] is block:
                    self._last_position = position
                    return position
        raise ValueError("the block is not in this region")

    def insert(self, block: Block, before: Block | None = None) -> Block:
        """Put `block` before `before`, or at the end. It leaves the region that it was in."""
        EDITS.count += 1
        block.detach()
        block.region = self
        if before is None:
            self.blocks.append(block)
        else:
            self.blocks.insert(self.position(before), block)
        return block

    def take_blocks(self, source: Region, before: Block | None = None) -> None:
        """Move every block of `source` here."""
        EDITS.count += 1
        position = len(self.blocks) if before is None else self.position(before)
        for block in source.blocks:
            block.region = self
        self.blocks[position:position] = source.blocks
        source.blocks = []

    def encloses(self, other: Region | None) -> bool:
        """Whether `other` is this region or is nested in it."""
        while other is not None and other is not self:
            other = other.parent_region
        return other is self

    def walk(self, parents_first: bool = True) -> list[Operation]:
        return [op for block in self.blocks for op in block.walk(parents_first)]

    def captured_values(self) -> list[Value]:
        """The values from outside that it uses, in `walk_post` order of first use."""
        ops = self.walk(False)
        inside = {op.block for op in ops}
        used = [value for op in ops for value in op.operands if value.block not in inside]
        return list(dict.fromkeys(used))
