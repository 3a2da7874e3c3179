"""Making masks, and applying one to an op."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyopt.dialects.vector.shapes import ANY_MASK, MASK, dims_of, vector_type
from pyopt.ir import Operation, Value, VectorType
from pyopt.ir.traits import NO_REGION_ARGUMENTS, PURE, RECURSIVE_EFFECTS, RETURN_LIKE, TERMINATOR
from pyopt.spec.builder import Builder, ensure_terminator
from pyopt.spec.constraints import INDEX
from pyopt.spec.fields import BlockBody, Operand, Operands, OptionalOperand, Prop, Result, Results
from pyopt.spec.kinds import I64_ARRAY
from pyopt.spec.op import Op

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer


class ConstantMask(Op, name="vector.constant_mask", traits=PURE):
    """True in the box of the given sizes at the origin, and false elsewhere."""

    mask_dim_sizes = Prop(I64_ARRAY)
    result = Result(ANY_MASK)
    syntax = 'mask_dim_sizes attr_dict ":" type{result}'

    @property
    def is_all_true(self) -> bool:
        return self.mask_dim_sizes == (vector_type(self.result).shape or (1,))

    def verify_types(self) -> None:
        dims, sizes = dims_of(self.result.type), self.mask_dim_sizes
        if not dims:
            if len(sizes) != 1:
                raise self.plain_error("array attr must have length 1 for 0-D vectors")
            if sizes[0] not in (0, 1):
                raise self.plain_error("mask dim size must be either 0 or 1 for 0-D vectors")
            return
        if len(sizes) != len(dims):
            raise self.error("must specify array attr of size equal vector result rank")
        for size, (limit, scalable) in zip(sizes, dims, strict=True):
            if not 0 <= size <= limit:
                raise self.error("array attr of size out of bounds of vector result dimension size")
            if scalable and size not in (0, limit):
                raise self.error("only supports 'none set' or 'all set' scalable dimensions")
        if any(sizes) and not all(sizes):
            reason = "as a result of conjunction with zero mask dim"
            raise self.error(f"expected all mask dim sizes to be zeros, {reason}")


class CreateMask(Op, name="vector.create_mask", traits=PURE):
    """True where every index is below its dimension's bound."""

    bounds = Operands(INDEX)
    result = Result(ANY_MASK)
    syntax = 'bounds attr_dict ":" type{result}'

    def verify_types(self) -> None:
        rank = vector_type(self.result).rank
        if not rank and len(self.operands) != 1:
            raise self.error("must specify exactly one operand for 0-D create_mask")
        if rank and len(self.operands) != rank:
            raise self.error("must specify an operand for each result vector dimension")


class Maskable(Op):
    """May be the op inside a `vector.mask`."""

    takes_passthru = False

    @property
    def expected_mask_type(self) -> VectorType:
        raise NotImplementedError

    @property
    def masking_op(self) -> Mask | None:
        parent = self.parent
        return parent if isinstance(parent, Mask) else None

    @property
    def outer_mask(self) -> Value | None:
        """The mask of the `vector.mask` around it."""
        parent = self.parent
        return parent.mask if isinstance(parent, Mask) else None

    @property
    def with_masking(self) -> Operation:
        """What a rewrite of it replaces: the `vector.mask` around it, or else itself."""
        return self.masking_op or self


class Yield(Op, name="vector.yield", traits=PURE | TERMINATOR | RETURN_LIKE):
    """Ends the region of a `vector.mask`, and gives its results."""

    values = Operands()
    syntax = 'attr_dict [values ":" type{values}]'


class Mask(Op, name="vector.mask", traits=RECURSIVE_EFFECTS | NO_REGION_ARGUMENTS):
    """Runs the op inside it on the lanes where the mask is true."""

    mask = Operand(MASK)
    passthru = OptionalOperand()
    outputs = Results()
    mask_region = BlockBody()
    implicit_terminator = "vector.yield"

    @property
    def masked_op(self) -> Operation | None:
        block = self.mask_region.entry
        return None if block.first_op is block.last_op else block.first_op

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        mask = p.operand()
        passthru = p.operand() if p.accept(",") else None
        region = p.region()
        ops = region.entry.ops if region.blocks else []
        if len(ops) == 1 and not isinstance(ops[0], Yield):
            b = Builder()
            b.locate(ops[0].loc)
            b.at_end(region.entry)
            b.op(Yield, ops[0].results)
        ensure_terminator(region, cls.implicit_terminator, p.source, state.position)
        state.add_region(region)
        state.add_attrs(p.attr_dict())
        state.operands.append(p.resolve(mask, p.colon_type()))
        state.result_types = p.optional_arrow_types()
        if passthru is not None:
            if not state.result_types:
                raise p.op_error("expects a result if passthru operand is provided", state.position)
            state.operands.append(p.resolve(passthru, state.result_types[0]))

    def print(self, p: Printer) -> None:
        p.write(f" {p.names(self.operands)} {{ ")
        first = self.mask_region.entry.first_op
        if first is not None:
            p.unnamed_operation(first)
        p.write(f" }}{p.attr_dict(self.attrs)} : {p.text(self.mask.type)}")
        if self.results:
            p.write(f" -> {p.types_of(self.results)}")

    def verify(self) -> None:
        ops = self.mask_region.entry.ops if self.mask_region.blocks else []
        if len(ops) > 2:
            raise self.error("expects only one operation to mask")
        if not ops or not isinstance(ops[-1], Yield):
            raise self.error("expects a terminator within the mask region")
        if len(ops[-1].operands) != len(self.results):
            raise self.error("expects number of results to match mask region yielded values")
        if len(ops) == 2:
            self._check_masked(ops[0], ops[1].operands)

    def _check_masked(self, op: Operation, yielded: list[Value]) -> None:
        if not isinstance(op, Maskable):
            raise self.error("expects a MaskableOpInterface within the mask region")
        if len(op.results) != len(self.results):
            wanted = "maskable operation number of results"
            raise self.error(f"expects number of results to match {wanted}")
        if op.results != yielded:
            results = "all the results from the MaskableOpInterface"
            raise self.error(
                f"expects {results} to match all the values returned by the terminator"
            )
        if op.result_types != self.result_types:
            raise self.error("expects result type to match maskable operation result type")

    def verify_regions(self) -> None:
        """The mask's type follows only from a valid op, so this waits for that op's verifier."""
        op = self.masked_op
        if not isinstance(op, Maskable):
            return
        if self.mask.type is not op.expected_mask_type:
            raise self.error(f"expects a '{op.expected_mask_type}' mask for the maskable operation")
        if self.passthru is not None:
            if not op.takes_passthru:
                raise self.error("doesn't expect a passthru argument for this maskable operation")
            if len(op.results) != 1:
                raise self.error("expects result when passthru argument is provided")
            if self.passthru.type is not op.results[0].type:
                raise self.error("expects passthru type to match result type")
