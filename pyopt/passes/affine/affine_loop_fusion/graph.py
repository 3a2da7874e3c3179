"""Which ops of a block share memrefs or values. It picks what to try; it proves nothing."""

from __future__ import annotations

from itertools import product

from pyopt.analysis.accesses import Access, Nest
from pyopt.analysis.conditions import ALWAYS
from pyopt.analysis.dependences import dependence, distinct_accesses
from pyopt.analysis.footprints import accessed_memref
from pyopt.analysis.touches import Memory
from pyopt.dialects import affine
from pyopt.ir import Block, MemRefType, Operation, Value
from pyopt.ir.limits import MAX_USERS_PASSED, MAX_WRITERS_PASSED
from pyopt.ir.traits import NO_EFFECTS
from pyopt.spec.effects import FREE, READ, WRITE, is_effect_free, own_effects
from pyopt.spec.interfaces import RegionBranch

ByMemref = dict[Value, list[Operation]]


class Node:
    """An op of the block. An edge is a neighbour, and the memref or value that they share."""

    def __init__(self, op: Operation, number: int) -> None:
        self.op = op
        self.number = number
        self.is_loop = op.info.name == "affine.for"
        self.is_removed = False
        self.nests_before = 0  # in the block as it first was
        self.nests_held = 1
        self.fellow_readers: dict[Value, list[Node]] = {}  # of the memrefs that many nests read
        self.ins: dict[tuple[Node, Value], None] = {}
        self.outs: dict[tuple[Node, Value], None] = {}
        self.scan()

    def scan(self) -> None:
        self.accesses: list[Operation] = []  # the affine loads and stores
        self.loads: ByMemref = {}
        self.stores: ByMemref = {}
        self.other_effects: dict[Value, int] = {}
        self.has_affine_if = False
        for op in self.op.walk():
            if isinstance(op, affine.Access):
                self.accesses.append(op)
                group = self.loads if op.results else self.stores
                group.setdefault(accessed_memref(op), []).append(op)
            elif op.info.name == "affine.if":
                self.has_affine_if = True
            elif not op.info.traits & NO_EFFECTS and op.info.name != "affine.for":
                self._note_effects(op)

    def _note_effects(self, op: Operation) -> None:
        effects = own_effects(op)
        if effects is None:
            pairs: list[tuple[Value | None, int]] = [(value, 0) for value in op.operands]
        else:
            pairs = [(e.value, e.kind) for e in effects if e.kind in (READ, WRITE, FREE)]
        for value, kind in pairs:
            if value is not None and isinstance(value.type, MemRefType):
                self.other_effects[value] = self.other_effects.get(value, 0) | kind

    def uses(self, memref: Value) -> list[Operation]:
        return self.stores.get(memref, []) + self.loads.get(memref, [])

    def reads(self, memref: Value) -> bool:
        return memref in self.loads or self.other_effects.get(memref, 0) & READ != 0

    def writes(self, memref: Value) -> bool:
        return memref in self.stores or self.other_effects.get(memref, 0) & WRITE != 0

    def shares_with(self, other: Node) -> bool:
        """Whether one stores to a memref that the other loads or stores."""
        if any(memref in other.loads or memref in other.stores for memref in self.stores):
            return True
        return any(memref in other.stores for memref in self.loads)

    def is_written_earlier(self, memref: Value) -> bool:
        return any(value is memref and node.writes(memref) for node, value in self.ins)

    def later_users(self, memref: Value) -> list[Node]:
        return [node for node, value in self.outs if value is memref]

    def leads_to(self, target: Node) -> bool:
        reached = [self]
        seen = {self}
        for node in reached:
            for following, _ in node.outs:
                if following is target:
                    return True
                if following not in seen and not target.op.is_before(following.op):
                    seen.add(following)
                    reached.append(following)
        return False


def connect(source: Node, target: Node, value: Value) -> None:
    source.outs[target, value] = None
    target.ins[source, value] = None


def disconnect(source: Node, target: Node, value: Value) -> None:
    del source.outs[target, value]
    del target.ins[source, value]


class _Usage:
    """Stands for all the nests that touch one memref in the same way."""

    def __init__(self, accesses: list[Access]) -> None:
        self.accesses = accesses
        self.meets: dict[_Usage, bool] = {}


class Graph:
    def __init__(self, block: Block, memory: Memory) -> None:
        self.block = block
        self.memory = memory
        self._nest: Nest | None = None  # of all the loops, as they first were
        self._accesses: dict[Operation, Access] = {}
        self._usages: dict[object, _Usage] = {}
        self._readers: dict[Value, list[Node]] = {}
        self.nodes: dict[Operation, Node] = {}
        self.opaque_op: Operation | None = None  # one whose regions keep the block from fusing
        self.much_read: set[Value] = set()
        self._count = 0
        self._table_size = 64
        for op in block.ops:
            if op.info.name == "affine.for" or op.is_used or isinstance(op, affine.Access):
                self.add(op)
            elif op.regions and not isinstance(op, RegionBranch):
                self.opaque_op = op
                return
            elif not is_effect_free(op):
                self.add(op)
        for count, node in enumerate([node for node in self.nodes.values() if node.is_loop]):
            node.nests_before = count
        self._connect_values()
        self._connect_memrefs()

    def add(self, op: Operation) -> Node:
        node = self.nodes[op] = Node(op, self._count)
        self._count += 1
        if len(self.nodes) * 4 >= self._table_size * 3:
            self._table_size *= 2
        return node

    def in_table_order(self) -> list[Node]:
        """mlir-opt visits the nests in the order of a hash table, and what it fuses depends on that."""
        return sorted(self.nodes.values(), key=lambda node: node.number * 37 % self._table_size)

    def node_around(self, op: Operation) -> Node | None:
        holder = self.block.ancestor_of(op)
        return None if holder is None else self.nodes.get(holder)

    def readers_of(self, argument: Value) -> list[Node]:
        """In the order of its uses."""
        if argument not in self._readers:
            loads = [user for user in argument.users if isinstance(user, affine.Read)]
            nodes = dict.fromkeys([self.node_around(load) for load in loads])
            self._readers[argument] = [node for node in nodes if node is not None]
        return self._readers[argument]

    def _connect_values(self) -> None:
        for node in self.in_table_order():
            for result in [] if node.stores else node.op.results:
                for user in result.users:
                    loop = self.node_around(user)
                    if loop is not None and loop.is_loop and loop.op is not user:
                        connect(node, loop, result)

    def _connect_memrefs(self) -> None:
        users: dict[Value, list[Node]] = {}
        for node in self.nodes.values():
            for memref in dict.fromkeys([*node.loads, *node.stores, *node.other_effects]):
                users.setdefault(memref, []).append(node)
        for memref, nodes in users.items():
            self._connect_users(memref, nodes)
            self._group_readers(memref, [n for n in nodes if n.is_loop and memref in n.loads])

    def _group_readers(self, memref: Value, readers: list[Node]) -> None:
        if len(readers) > MAX_USERS_PASSED:
            self.much_read.add(memref)
            for start in range(0, len(readers), MAX_USERS_PASSED):
                group = readers[start : start + MAX_USERS_PASSED]
                for node in group:
                    node.fellow_readers[memref] = group

    def _connect_users(self, memref: Value, nodes: list[Node]) -> None:
        """Nothing fuses across a nest that changes the memref, so edges only pass a few of those."""
        changes = [n.writes(memref) or n.other_effects.get(memref, 0) & FREE != 0 for n in nodes]
        changers = [position for position, does in enumerate(changes) if does]
        following = 0  # in `changers`
        for first, node in enumerate(nodes):
            following += changes[first]
            passed = 0
            later = (
                range(first + 1, len(nodes)) if changes[first] else range(following, len(changers))
            )
            for step in later:
                second = step if changes[first] else changers[step]
                if second - first > MAX_USERS_PASSED:
                    break
                if self._may_meet(node, nodes[second], memref):
                    connect(node, nodes[second], memref)
                    passed += changes[second]
                    if passed == MAX_WRITERS_PASSED:
                        break

    def _may_meet(self, first: Node, second: Node, memref: Value) -> bool:
        if not (first.is_loop and second.is_loop):
            return True
        if memref in first.other_effects or memref in second.other_effects:
            return True
        if self._nest is None:
            self._nest = Nest(
                [node.op for node in self.nodes.values() if node.is_loop], self.memory
            )
            self._accesses = {access.op: access for access in self._nest.accesses}
        earlier, later = self._usage(first, memref), self._usage(second, memref)
        known = earlier.meets.get(later)
        if known is None:
            pairs = product(earlier.accesses, later.accesses)
            known = earlier.meets[later] = any(
                dependence(self._nest, one, other, ALWAYS) for one, other in pairs
            )
        return known

    def _usage(self, node: Node, memref: Value) -> _Usage:
        usage = self._usages.get((node, memref))
        if usage is None:
            accesses = distinct_accesses([self._accesses[op] for op in node.uses(memref)])
            alike = (memref, *[(a.pattern, a.is_write, a.buffer) for a in accesses])
            usage = self._usages[node, memref] = self._usages.setdefault(alike, _Usage(accesses))
        return usage

    def replace_op(self, node: Node, op: Operation) -> None:
        """Call it after any change to a nest."""
        self._readers.clear()
        del self.nodes[node.op]
        node.op = op
        self.nodes[op] = node

    def merge(self, source: Node, target: Node, private: list[Value], hands_over: bool) -> None:
        """`target` now holds a slice of `source`, and if it `hands_over`, serves its other users."""
        target.nests_held += source.nests_held
        for node, value in list(source.ins):
            if value not in private and node is not target:
                connect(node, target, value)
        for node, value in list(source.outs):
            if node is not target and hands_over:
                connect(target, node, value)
            if node is target or hands_over:
                disconnect(source, node, value)
        for node, value in list(target.ins):
            if value in private:
                disconnect(node, target, value)

    def remove(self, node: Node) -> None:
        for other, value in list(node.ins):
            disconnect(other, node, value)
        for other, value in list(node.outs):
            disconnect(node, other, value)
        node.is_removed = True
        del self.nodes[node.op]

    def meeting_point(self, first: Node, second: Node) -> Operation | None:
        """The op before which the two can run as one: after what `second` needs, before what needs `first`."""
        definers = [node for node, value in second.ins if not isinstance(value.type, MemRefType)]
        if first.outs and any(node is first or first.leads_to(node) for node in definers):
            return None
        point = second.op
        for node, _ in first.outs:
            if first.op.is_before(node.op) and node.op.is_before(point):
                point = node.op
        for node, _ in second.ins:
            if not node.op.is_before(point) and node.op.is_before(second.op):
                return None
        return None if self._are_held_apart(first, second) else point

    def _are_held_apart(self, first: Node, second: Node) -> bool:
        """By ops between them that share a memref with each, whichever elements those touch."""
        follows_first = False
        op = first.op.next_op
        while op is not None and op is not second.op:
            node = self.nodes.get(op)
            if node is not None:
                follows_first = follows_first or node.shares_with(first)
                if follows_first and node.shares_with(second):
                    return True
            op = op.next_op
        return False
