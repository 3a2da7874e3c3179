"""The orders in which operands are decided. Of two that conflict, the earlier gets the buffer."""

from __future__ import annotations

from pyopt.ir.core import Operation, Value
from pyopt.spec.interfaces import is_exit
from pyopt.transforms.bufferize.flow import Flow
from pyopt.transforms.bufferize.model import is_tensor
from pyopt.transforms.bufferize.sites import Site


def decision_order(flow: Flow) -> list[Site]:
    options = flow.context.options
    if options.heuristic == "top-down":
        return flow.tensor_sites
    if options.heuristic == "fuzzer":
        return _shuffled(flow.tensor_sites, options.fuzzer_seed)
    if options.heuristic == "bottom-up-from-terminators":
        return _from_terminators(flow)
    return flow.tensor_sites[::-1]


def _from_terminators(flow: Flow) -> list[Site]:
    """First the ops whose buffers are yielded, going back from each terminator; then the rest."""
    ordered: dict[Operation, None] = {}
    for site in flow.tensor_sites:
        if site.parent is not None and is_exit(site.op):
            ordered[site.op] = None
            pending: list[Value] = [value for value in site.op.operands if is_tensor(value)]
            while pending:
                value = pending.pop()
                op = value.producer
                if op is not None and op not in ordered:
                    ordered[op] = None
                    if site.parent.covers(flow.sites[op]):
                        pending += [access.use.value for access in flow.sources(value)]
    rest = sorted(flow.tensor_sites, key=lambda site: -site.start)
    return [flow.sites[op] for op in ordered] + [site for site in rest if site.op not in ordered]


def _shuffled(sites: list[Site], seed: int) -> list[Site]:
    """As mlir-opt shuffles, with the numbers of C++'s `std::mt19937(seed)`."""
    from random import Random

    state = [seed & 0xFFFFFFFF]
    for position in range(1, 624):
        state.append((1812433253 * (state[-1] ^ (state[-1] >> 30)) + position) & 0xFFFFFFFF)
    generator = Random()
    generator.setstate((3, (*state, 624), None))
    order = sites.copy()
    for position in range(len(order) - 1):
        other = position + generator.getrandbits(32) % (len(order) - position)
        order[position], order[other] = order[other], order[position]
    return order
