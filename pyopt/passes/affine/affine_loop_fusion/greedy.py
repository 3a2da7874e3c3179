"""Choosing which nests of a block to fuse, in mlir-opt's order, and fusing those where that is proved."""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from pyopt.analysis.aliasing import is_allocation
from pyopt.analysis.dependences import Obstacle
from pyopt.analysis.footprints import accessed_memref, element_bytes
from pyopt.analysis.loop_constraints import Constraints, Space, enclosing_counters
from pyopt.analysis.reordering import reordering_obstacle
from pyopt.analysis.touches import IGNORE_UNREGISTERED, Memory
from pyopt.dialects import affine
from pyopt.dialects.affine.memory_ops import Subscripted
from pyopt.ir import Block, MemRefType, Operation, Value, affine_dim
from pyopt.ir.limits import MAX_ANALYSED_DEPTH, MAX_FUSED_NESTS, MAX_NESTS_PASSED
from pyopt.ir.reports import place_of, remark_missed, remark_passed, wants_remarks
from pyopt.passes.affine.affine_loop_fusion.cost import added_computation, saves_memory
from pyopt.passes.affine.affine_loop_fusion.graph import Graph, Node, connect
from pyopt.passes.affine.affine_loop_fusion.loop_kinds import LoopKinds
from pyopt.passes.affine.affine_loop_fusion.motion import Motion
from pyopt.passes.affine.affine_loop_fusion.private import Privatizer
from pyopt.passes.affine.affine_loop_fusion.rewrites import permute
from pyopt.passes.affine.affine_loop_fusion.settings import Settings
from pyopt.passes.affine.affine_loop_fusion.siblings import siblings
from pyopt.passes.affine.affine_loop_fusion.slices import Slice, Slicer, for_loop
from pyopt.passes.affine.affine_loop_fusion.step import Step
from pyopt.transforms.loop_nests import perfect_nest


class Fuser:
    def __init__(self, block: Block, settings: Settings) -> None:
        self.memory = Memory(IGNORE_UNREGISTERED)
        self.graph = Graph(block, self.memory)
        self.settings = settings
        self.kinds = LoopKinds(self.memory)
        self.motion = Motion(self.memory)
        self.outer = enclosing_counters(block.terminator)
        self.replaced: list[Value] = []
        self.declined: dict[tuple[Node, Node], str] = {}

    def run(self, mode: str) -> None:
        if self.graph.opaque_op is not None:
            remark_missed(self.graph.opaque_op, "nothing beside this op is fused: it has regions")
            return
        if mode == "greedy":
            for node in self._targets():
                self._absorb_producers(node, shared_too=False)
        if mode != "producer":
            for node in self._targets():
                self._absorb_siblings(node)
        if mode != "sibling":
            for node in self._targets():
                self._absorb_producers(node, shared_too=True)
        for (source, target), reason in self.declined.items():
            if not (source.is_removed or target.is_removed):
                where = place_of(target.op)
                remark_missed(source.op, f"not fused into the nest at {where}: {reason}")
        for memref in self.replaced:
            if not memref.is_used and memref.producer and memref.producer.name == "memref.alloc":
                memref.producer.erase()

    def _targets(self) -> Iterator[Node]:
        for node in self.graph.in_table_order()[::-1]:
            if node.is_loop and not node.is_removed:
                yield node

    def _decline(self, source: Node, target: Node, reason: Obstacle | str) -> None:
        if wants_remarks():
            self.declined[source, target] = reason if isinstance(reason, str) else reason.describe()

    def _absorb_producers(self, target: Node, shared_too: bool) -> None:
        """Unless `shared_too`, only those whose memrefs no other op uses."""
        if target.op.results:
            return
        self._sink_sequential_loops(target)
        changed = True
        while changed:
            changed = False
            producers = {node for node, _ in target.ins if node.is_loop and not node.op.results}
            producers = {node for node in producers if _passed_memrefs(node, target)}
            for source in sorted(producers, key=lambda node: -node.number):
                memrefs = _passed_memrefs(source, target)
                if shared_too or all(len(source.later_users(memref)) < 2 for memref in memrefs):
                    changed |= bool(memrefs) and self._fuse_producer(source, target, memrefs)

    def _sink_sequential_loops(self, node: Node) -> None:
        """Brings the loops that no dependence moves along to the outside, for slices to go deeper."""
        band = perfect_nest(cast(affine.For, node.op))
        counters = {loop.induction_var for loop in band}
        if not 1 < len(band) <= MAX_ANALYSED_DEPTH or any(loop.results for loop in band):
            return
        moving = self.kinds.moving_loops(node.op, len(band), len(self.outer))
        order = sorted(range(len(band)), key=moving.__getitem__)
        if order == sorted(order):
            return
        for position in order:
            counters.remove(band[position].induction_var)
            if not counters.isdisjoint(band[position].operands):
                return
        times = [affine_dim(position) for position in order]
        if reordering_obstacle(self.kinds.nest(node.op), len(band), times) is None:
            remark_passed(node.op, f"loops interchanged to the order {order}")
            permute(band, order)
            self.graph.replace_op(node, band[order[0]])
            self._changed(node)

    def _fuse_producer(self, source: Node, target: Node, memrefs: list[Value]) -> bool:
        point = self._meeting_point(source, target)
        if point is None:
            return False
        uses = [op for op in target.accesses if accessed_memref(op) in memrefs]
        deepest = _common_depth(uses)
        if any(memref in target.stores for memref in memrefs):
            deepest = self.kinds.independent_depth(target.op, memrefs, deepest, len(self.outer))
        stores = [op for op in source.accesses if not op.results]
        passing = [op for op in stores if accessed_memref(op) in memrefs]
        escaping = [memref for memref in source.stores if _is_shared(memref, self.graph.block)]
        for step in self._steps(source, target, point, stores, passing, deepest):
            removes = _looks_removable(source, target, step, bool(escaping))
            obstacle = step.run(removes)
            if obstacle is not None and not removes and step.run(removes_source=True) is None:
                obstacle, removes = None, True
            if obstacle is None:
                private = [
                    m for m in memrefs if _looks_private(m, source, target, escaping, removes)
                ]
                self._finish(source, target, step, private, removes)
                return True
            self._decline(source, target, obstacle)
        return False

    def _absorb_siblings(self, target: Node) -> None:
        tried = {target}
        while any(
            self._fuse_sibling(*found, target) for found in siblings(self.graph, target, tried)
        ):
            pass

    def _fuse_sibling(self, source: Node, memref: Value, target: Node) -> bool:
        point = self._meeting_point(source, target)
        if point is None:
            return False
        loads = source.loads[memref]
        deepest = _common_depth(target.loads[memref][:1])
        for step in self._steps(source, target, point, loads, loads, deepest):
            if not step.piece.seems_whole():
                self._decline(source, target, "only a part of it would be fused")
                break
            obstacle = step.run(removes_source=True)
            if obstacle is None:
                self._finish(source, target, step, [], True)
                return True
            self._decline(source, target, obstacle)
        return False

    def _meeting_point(self, source: Node, target: Node) -> Operation | None:
        if source.nests_held + target.nests_held > MAX_FUSED_NESTS:
            self._decline(source, target, f"one nest takes in at most {MAX_FUSED_NESTS}")
            return None
        if abs(source.nests_before - target.nests_before) > MAX_NESTS_PASSED + 1:
            self._decline(source, target, f"more than {MAX_NESTS_PASSED} nests are between them")
            return None
        point = self.graph.meeting_point(*_in_order(source, target))
        if point is None or source.has_affine_if or target.has_affine_if:
            reason = "a nest has an affine.if" if point else "an op between them must stay there"
            self._decline(source, target, reason)
            return None
        return point

    def _steps(
        self,
        source: Node,
        target: Node,
        point: Operation,
        tied: list[Operation],
        costed: list[Operation],
        deepest: int,
    ) -> Iterator[Step]:
        """The fusions worth trying, best first. Slices come from the `tied` accesses of the source."""
        first, second = _in_order(source, target)
        if Constraints(Space(), [*self.outer, source.op.regions[0].args[0]]).symbols:
            return self._decline(source, target, "as in mlir-opt, its bounds must be constants")
        slicer = Slicer(tied, target.accesses, self.outer, self.kinds)
        self._decline(source, target, "no slice with constant sizes was found")
        place: Operation | Obstacle | None = None
        for depth in range(min(deepest - len(self.outer), MAX_ANALYSED_DEPTH), 0, -1):
            piece = slicer.at_depth(depth)
            if piece is None:
                continue
            if not self._pays(source, target, piece, costed):
                self._decline(source, target, "it would not pay")
                if self.settings.maximal or len(costed) > 1:
                    return
                continue
            place = place or self.motion.meeting_point(first.op, second.op, point)
            if isinstance(place, Obstacle):
                return self._decline(source, target, place)
            yield Step(source.op, target.op, piece, place, self.motion)

    def _pays(self, source: Node, target: Node, piece: Slice, costed: list[Operation]) -> bool:
        """mlir-opt allows no extra work for a source that depends on itself."""
        added = added_computation(source, target, piece)
        if added is None or added > 0:
            if not self.settings.maximal and (added is None or added > self.settings.tolerance):
                return False
            if self.kinds.has_cycle(source.op):
                return False
        if self.settings.maximal:
            return True
        if added is not None and added > self.settings.tolerance:
            return False
        return len(costed) > 1 or saves_memory(source, costed[0], target, piece)

    def _changed(self, node: Node) -> None:
        node.scan()
        self.kinds.forget()
        self.motion.changed(node.op)

    def _finish(
        self, source: Node, target: Node, step: Step, private: list[Value], removes: bool
    ) -> None:
        self.declined.pop((source, target), None)
        self.graph.merge(source, target, private, removes)
        if removes:
            self.graph.remove(source)
        self.graph.replace_op(target, step.target)
        repeated = [] if removes else [memref for memref in private if not target.writes(memref)]
        self._changed(target)
        for memref in [memref for memref in target.stores if memref in private]:
            privatizer = Privatizer(target.op, memref, target.stores[memref])
            host = for_loop(step.piece.hosts[-1]).body_block
            depth = len(step.piece.hosts)
            buffer = privatizer.run(depth, host, memref in repeated, self.memory, self.settings)
            if buffer is not None and buffer.producer is not None:
                self.replaced.append(memref)
                if buffer.block is self.graph.block:
                    connect(self.graph.add(buffer.producer), target, buffer)
        if private:
            self._changed(target)


def _in_order(one: Node, other: Node) -> tuple[Node, Node]:
    return (one, other) if one.op.is_before(other.op) else (other, one)


def _passed_memrefs(source: Node, target: Node) -> list[Value]:
    return [memref for memref in source.stores if memref in target.loads]


def _common_depth(accesses: list[Operation]) -> int:
    """How many affine loops are around them all."""
    chains = [enclosing_counters(access) for access in accesses]
    depth = 0
    while all(depth < len(chain) and chain[depth] is chains[0][depth] for chain in chains):
        depth += 1
    return depth


def _is_shared(memref: Value, block: Block) -> bool:
    """Whether it is anything but an allocation that, in this block, only affine ops use."""
    if not is_allocation(memref):
        return True
    assert block.region is not None
    for user in memref.users:
        if user.block is None or not block.region.encloses(user.block.region):
            return True
        if not isinstance(user, Subscripted) and block.ancestor_of(user) is not None:
            return True
    return False


def _looks_removable(source: Node, target: Node, step: Step, has_shared: bool) -> bool:
    others = [node for node, _ in source.outs if node is not target]
    if any(node.op.is_before(step.point) for node in others):
        return False
    return not (others or has_shared) or step.piece.seems_whole()


def _looks_private(
    memref: Value, source: Node, target: Node, shared: list[Value], removes: bool
) -> bool:
    if element_bytes(cast(MemRefType, memref.type).element) is None:
        return False
    if memref in shared and (removes or target.writes(memref)):
        return False
    if source.is_written_earlier(memref) or target.later_users(memref):
        return False
    return not removes or all(node is target for node in source.later_users(memref))
