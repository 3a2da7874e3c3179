"""Decides, for each tensor operand inside a root, whether it may use its tensor's buffer in place."""

from __future__ import annotations

from pyopt.ir.core import Operation, Use, Value
from pyopt.ir.diagnostics import IRError
from pyopt.ir.reports import count_statistic
from pyopt.transforms.bufferize.alias_sets import AliasSet, AliasSets
from pyopt.transforms.bufferize.conflicts import Conflict
from pyopt.transforms.bufferize.context import Context, check_blocks
from pyopt.transforms.bufferize.flow import Flow
from pyopt.transforms.bufferize.heuristics import decision_order
from pyopt.transforms.bufferize.model import OVERLAPS, SAME, Access
from pyopt.transforms.bufferize.sites import Site


class Analysis:
    """After `run` or `copy_before_writes`, each access of `flow` says whether it is `in_place`."""

    def __init__(
        self, root: Operation, context: Context, children: frozenset[Operation] | None = None
    ) -> None:
        self.flow = Flow(root, context, children)
        self.options = context.options
        self.sets = AliasSets(self.flow)
        self.conflicts: dict[Use, Conflict] = {}  # of the operands that are not in place
        self.is_searched = False
        self._leaders: dict[Value, Value] = {}

    def copy_before_writes(self) -> None:
        """In the place of `run`: no write is in place, so none can conflict."""
        for access in self.flow.accesses.values():
            if not access.writes or access.use.op.info.name == "bufferization.to_buffer":
                self.sets.take_in_place(access)
        self._merge_shared_results()

    def run(self) -> None:
        self.is_searched = True
        self._pin()
        self._check_input(self.options.like_mlir_opt)
        # mlir-opt overlooks shared results, so they make only a pinned operand an error.
        if self._merge_shared_results():
            self._check_input(False)
        accesses = [access for site in decision_order(self.flow) for access in site.accesses]
        for urgent in (True, False):
            for access in accesses:
                if access.urgent == urgent and not access.in_place:
                    self._decide(access)
        count_statistic("num-tensor-in-place", len(self.flow.accesses) - len(self.conflicts))
        count_statistic("num-tensor-out-of-place", len(self.conflicts))
        for site in self.flow.tensor_sites:
            self._find_equivalents(site)
        self._check_outcome()

    def are_equivalent(self, first: Value, second: Value) -> bool:
        """Whether they are sure to have the same buffer."""
        return self._leader(first) is self._leader(second)

    def may_alias(self, first: Value, second: Value) -> bool:
        return self.sets.of(first) is self.sets.of(second)

    def is_written(self, value: Value) -> bool:
        return len(self.sets.of(value).writes.all) > 0

    def may_be_constant(self, value: Value) -> bool:
        """Whether it may be the read-only result of a known op, such as `arith.constant`."""
        group = self.sets.of(value)
        if group.returned_constant is not None or group.read_only is None:
            return group.returned_constant is not None
        for member in group.members:
            is_known = member.producer is not None and self.flow.site_of(member).model is not None
            if is_known and not self.flow.is_writable(member):
                return True
        return False

    def _pin(self) -> None:
        for site in self.flow.tensor_sites:
            for access in site.accesses:
                if access.pinned:
                    self.sets.take_in_place(access)

    def _merge_shared_results(self) -> bool:
        merged = False
        for site in self.flow.tensor_sites:
            if len(site.op.results) > 1 and site.model is not None:
                for results in site.model.shared_results(site.op, self.flow):
                    for result in results[1:]:
                        self.sets.merge(results[0], result)
                        merged = True
        return merged

    def _check_input(self, also_undecided: bool) -> None:
        sites = self.flow.tensor_sites
        for site in sites:
            if site.model is not None:
                check_blocks(site.op, site.model)
        may_conflict = any(a.in_place and a.writes for a in self.flow.accesses.values())
        checked: set[AliasSet] = set()
        for site in sites:
            op = site.op
            if site.model is None:
                continue
            is_view = op.info.name == "bufferization.to_tensor"
            if is_view and "restrict" not in op.attrs and op.is_used:
                raise op.error(
                    "to_tensor ops without `restrict` are not supported by One-Shot Analysis"
                ).hint(
                    "add `restrict` if no other tensor has this buffer, or use copy-before-write"
                )
            if may_conflict:
                for access in site.accesses:
                    if access.in_place or also_undecided:
                        self._check_pinned_writes(access, checked)

    def _check_pinned_writes(self, access: Access, checked: set[AliasSet]) -> None:
        sets = self.sets
        groups = sets.joined_by(access)
        conflict = sets.race_conflict(groups, None) or sets.conflict_across(groups, None)
        for group in groups:
            if group not in checked:
                checked.add(group)
                conflict = conflict or sets.conflict_between(group, group)
        problem = "cannot avoid RaW conflict"
        if conflict is None and access.in_place:
            conflict = sets.read_only_conflict(groups, None)
            problem = "would write to read-only buffer"
        if conflict is not None:
            error = access.use.op.error(f"not bufferizable under the given constraints: {problem}")
            raise error.hint(f"{conflict.describe()}, and that operand cannot be copied")

    def _decide(self, access: Access) -> None:
        sets = self.sets
        if not (access.writes or access.aliases):
            access.in_place = True
            return
        groups = sets.joined_by(access)
        write = access if access.writes else None
        conflict = (
            sets.read_only_conflict(groups, write)
            or sets.race_conflict(groups, write)
            or sets.conflict_across(groups, write)
        )
        if conflict is None:
            sets.take_in_place(access)
        else:
            self.conflicts[access.use] = conflict

    def _leader(self, value: Value) -> Value:
        leader = self._leaders.get(value)
        while leader is not None:
            value = leader
            leader = self._leaders.get(value)
        return value

    def _find_equivalents(self, site: Site) -> None:
        if site.model is None:
            return
        if site.op.regions:
            site.model.refine(site.op, self)
        for result in site.op.results:
            same = self._equivalent_operand(self.flow.sources(result))
            if same is not None and self._leader(same) is not result:
                self._leaders[result] = self._leader(same)

    def _equivalent_operand(self, sources: list[Access]) -> Value | None:
        for access in sources:
            if access.in_place and access.relation == SAME:
                return access.use.value
        for access in sources:
            if not access.in_place or access.relation == OVERLAPS:
                return None
            if not self.are_equivalent(access.use.value, sources[0].use.value):
                return None
        return sources[0].use.value if sources else None

    def _check_outcome(self) -> None:
        failure: IRError | None = None
        for site in self.flow.tensor_sites:
            if site.model is not None and site.op.regions:
                try:
                    site.model.check(site.op, self)
                except IRError as error:
                    failure = error if failure is None else failure.then(error)
        if failure is not None:
            raise failure
