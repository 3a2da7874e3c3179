"""The verifier: one walk that checks each op, each block, isolation, symbols and dominance."""

from __future__ import annotations

from typing import final

from pyopt.ir import traits
from pyopt.ir.core import Block, BlockArgument, Operation, Region, Value
from pyopt.ir.diagnostics import IRError, error_at
from pyopt.ir.dominance import Dominance
from pyopt.ir.marks import new_mark
from pyopt.ir.symbols import SymbolTables
from pyopt.spec import invariants
from pyopt.spec.declaration import Declaration, declaration_of
from pyopt.spec.signatures import Signature, signature_of


def verify(root: Operation) -> None:
    """Raises IRError: the first error in each isolated op, such as a function."""
    _Verifier(root, None).run()


@final
class _Verifier:
    """Verifies one isolated op.

    Ops are stamped as the walk passes them, and blocks while it is inside them. A use of a stamped
    op in a stamped block is in order; only the other uses need a dominator tree.
    """

    def __init__(self, root: Operation, outer: _Verifier | None) -> None:
        self.stamp = new_mark()
        self.root = root
        self.doubtful: list[Operation] = []
        self.dominance = Dominance()
        self.symbol_users: list[Operation] = [] if outer is None else outer.symbol_users

    def run(self) -> None:
        self.check_op(self.root)
        for op in self.doubtful:
            _check_dominance(op, self.dominance)

    def comes_from_above(self, value: Value, block: Block) -> bool:
        """Whether another block of the region, which dominates `block`, defines the value."""
        region = block.region
        if region is None or not _is_defined(value):
            return False
        home = value.block
        if home.region is not region or home is block:
            return False
        return home is region.blocks[0] or self.dominance.tree(region).dominates(home, block)

    def check_op(self, op: Operation) -> None:
        has = op.info.traits
        declared = declaration_of(op.info)
        signature: Signature | None = None
        if has & traits.UNREGISTERED:
            invariants.check_dialect_attributes(op, declared)
        else:
            signature = _check_declared(op, declared)
            if declared.verify_symbols:
                self.symbol_users.append(op)
        if op.regions:
            self.check_regions(op, declared)
        if signature is not None and not signature.verified_last:
            for hook in declared.verify_types_last:
                hook(op)
            signature.verified_last = True
        for hook in declared.verify_regions:
            hook(op)

    def check_regions(self, op: Operation, declared: Declaration) -> None:
        has = op.info.traits
        first_user = len(self.symbol_users)
        isolated: list[Operation] = []
        for index, region in enumerate(op.regions):
            if not region.blocks:
                continue
            if has & traits.GRAPH_REGIONS and len(region.blocks) > 1:
                raise op.error(f"expects graph region #{index} to have 0 or 1 blocks")
            if region.blocks[0].branches:
                raise error_at(op.loc, "entry block of region may not have predecessors")
            for block in region.blocks:
                self.check_block(op, region, block, isolated)
        if isolated:
            self.check_isolated_ops(isolated)
        if declared.implicit_terminator:
            invariants.check_implicit_terminator(op, declared.implicit_terminator)
        if has & traits.ISOLATED:
            for user in self.doubtful:
                _check_isolation(op, user)
        if has & traits.SYMBOL_TABLE:
            invariants.check_symbol_table(op)
            tables = SymbolTables(for_signatures=True)
            for user in self.symbol_users[first_user:]:
                for hook in declaration_of(user.info).verify_symbols:
                    hook(user, tables)
            del self.symbol_users[first_user:]

    def check_isolated_ops(self, ops: list[Operation]) -> None:
        failure: IRError | None = None
        for op in ops:
            try:
                _Verifier(op, self).run()
            except IRError as error:
                failure = error if failure is None else failure.then(error)
        if failure is not None:
            raise failure

    def check_block(
        self, owner: Operation, region: Region, block: Block, isolated: list[Operation]
    ) -> None:
        exempt = traits.NO_TERMINATOR | traits.UNREGISTERED
        needs_terminator = len(region.blocks) > 1 or not owner.info.traits & exempt
        last = block.last_op
        if last is None:
            if needs_terminator:
                raise error_at(owner.loc, "empty block: expect at least a terminator")
            return
        stamp = self.stamp
        block.mark = stamp
        op = block.first_op
        while op is not None:
            if op.successors and op is not last:
                raise op.plain_error(
                    "operation with block successors must terminate its parent block"
                )
            for value in op.operands:
                if not _is_stamped(value, stamp) and not self.comes_from_above(value, block):
                    self.doubtful.append(op)
                    break
            if op.info.traits & traits.ISOLATED and op.regions:
                isolated.append(op)
            else:
                self.check_op(op)
            op.mark = stamp
            op = op.next_op
        block.mark = 0
        for successor in last.successors:
            if successor.region is not region:
                raise last.plain_error("reference to block defined in another region")
        if needs_terminator and not block.may_be_terminated:
            error = last.plain_error("block with no terminator, has ")
            error.diagnostics[0].ends_with_op = True
            raise error


def _is_stamped(value: Value, stamp: int) -> bool:
    producer = value.producer
    if producer is None:
        return isinstance(value, BlockArgument) and value.owner.mark == stamp
    block = producer.block
    return producer.mark == stamp and block is not None and block.mark == stamp


def _check_declared(op: Operation, declared: Declaration) -> Signature:
    has = op.info.traits
    signature = signature_of(op)
    if declared.parents:
        invariants.check_parent(op, declared.parents)
    is_new = not signature.verified
    if is_new:
        general = signature.general or signature
        if not general.fits_declaration:
            invariants.check_signature(op, declared)
            general.fits_declaration = True
        for hook in declared.verify_types:
            hook(op)
        signature.has_dialect_attributes = any("." in name for name in op.attrs)
    if signature.has_dialect_attributes:
        invariants.check_dialect_attributes(op, declared)
    if op.regions:
        invariants.check_regions(op, declared)
    if has & traits.TERMINATOR and op.next_op is not None:
        raise op.error("must be the last operation in the parent block")
    if has & traits.SYMBOL:
        invariants.check_symbol(op)
    for hook in declared.verify:
        hook(op)
    if declared.infer_types is not None and (is_new or op.operands):
        invariants.check_inferred_types(op, declared)
    signature.verified = True
    return signature


def _is_defined(value: Value) -> bool:
    producer = value.producer
    if producer is not None:
        return producer.block is not None and not producer.erased
    if not isinstance(value, BlockArgument) or value.owner.region is None:
        return False
    args = value.owner.args
    return value.index < len(args) and args[value.index] is value


def _check_isolation(isolated: Operation, user: Operation) -> None:
    for value in user.operands:
        if not _is_defined(value):
            raise user.plain_error("operation's operand is unlinked")
        if not isolated.defines(value):
            error = user.error("using value defined outside the region")
            raise error.note(isolated.loc, "required by region isolation constraints")


def _check_dominance(op: Operation, dominance: Dominance) -> None:
    block = op.block
    assert block is not None
    assert block.region is not None
    if len(block.region.blocks) > 1 and not dominance.tree(block.region).is_reachable(block):
        return
    for index, value in enumerate(op.operands):
        if not dominance.is_available(value, op):
            error = op.plain_error(f"operand #{index} does not dominate this use")
            if value.producer is not None:
                where = _relation(value.block, block, "op in the same block", "op ")
                raise error.note(value.loc, f"operand defined here ({where})")
            owner = value.block.parent or op
            number = value.block.region.blocks.index(value.block) if value.block.region else 0
            where = f"block #{number} {_relation(value.block, block, '', '')}"
            raise error.note(owner.loc, f"operand defined as a block argument ({where})")


def _relation(definition: Block, use: Block, same_block: str, subject: str) -> str:
    defining, using = definition.region, use.region
    if definition is use:
        return same_block
    if defining is using:
        return subject + "in the same region"
    if defining is not None and defining.encloses(using):
        return subject + "in a parent region"
    if using is not None and using.encloses(defining):
        return subject + "in a child region"
    return (subject and "op is ") + "neither in a parent nor in a child region"
