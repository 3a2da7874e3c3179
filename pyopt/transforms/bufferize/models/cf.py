from __future__ import annotations

from pyopt.dialects import cf
from pyopt.ir import Use
from pyopt.spec.interfaces import Branch
from pyopt.transforms.bufferize.flow import Flow
from pyopt.transforms.bufferize.model import ONE_OF, Access, Model, models
from pyopt.transforms.bufferize.rewriter import Bufferizer
from pyopt.transforms.bufferize.signatures import successor_uses


@models(cf.Br, cf.CondBr, cf.Switch)
class Jump(Model[Branch]):
    def access(self, op: Branch, use: Use, flow: Flow) -> Access:
        receivers = [argument for passed, argument in successor_uses(op) if passed is use]
        return Access(aliases=receivers, relation=ONE_OF)

    def bufferize(self, op: Branch, rw: Bufferizer) -> None:
        """Its operands change with the arguments of its successors, in the op that has the blocks."""
