"""The body of a kernel as an expression, and what is left of it where some tensors have no entry."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pyopt.dialects import sparse_tensor
from pyopt.ir import Attribute, Block, Operation, Region, Type, Value
from pyopt.rewrite.folding import fold
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import constant_of
from pyopt.transforms.sparse.scalars import is_zero_attr, scalar_constant, zero_attr

Arguments = Sequence["Expr | None"]
"""None stands for an argument that has no entry."""


class Expr:
    """`operands` are the positions of the kernel's operands that it reads."""

    constant: Attribute | None = None

    def __init__(self, type: Type, args: Sequence[Expr] = ()) -> None:
        self.type = type
        self.args = args
        self.operands: frozenset[int] = frozenset().union(*[arg.operands for arg in args])
        self.size: int = 1 + sum([arg.size for arg in args])
        self.depth: int = 1 + max([arg.depth for arg in args], default=0)

    def given(self, args: Arguments) -> Expr | None:
        """The same function of other arguments. None if it then has no entry."""
        raise NotImplementedError

    def nodes(self, seen: set[Expr] | None = None) -> Iterator[Expr]:
        """Each node once, parents first."""
        seen = set() if seen is None else seen
        if self not in seen:
            seen.add(self)
            yield self
            for arg in self.args:
                yield from arg.nodes(seen)


class Load(Expr):
    def __init__(self, type: Type, operand: int) -> None:
        super().__init__(type)
        self.operand = operand
        self.operands = frozenset([operand])


class Invariant(Expr):
    """A value from outside the kernel."""

    def __init__(self, value: Value) -> None:
        super().__init__(value.type)
        self.value = value
        self.constant = constant_of(value)


class LoopIndex(Expr):
    def __init__(self, type: Type, loop: int) -> None:
        super().__init__(type)
        self.loop = loop


class Zero(Expr):
    def __init__(self, type: Type) -> None:
        super().__init__(type)
        self.constant = zero_attr(type)


class Negation(Expr):
    def given(self, args: Arguments) -> Expr | None:
        return args[0] and Negation(self.type, [args[0]])


class Function(Expr):
    """Any op without effects. A missing argument is zero, and a result that is then zero is missing.

    `inputs` are the values that the arguments stand for: the op's operands, then what it captures.
    """

    def __init__(self, result: Value, inputs: Sequence[Value], args: Sequence[Expr]) -> None:
        super().__init__(result.type, args)
        assert result.producer is not None
        self.op: Operation = result.producer
        self.result = result
        self.inputs = inputs
        if any(arg.constant is not None for arg in args):
            self.constant = self._folded()

    def given(self, args: Arguments) -> Expr | None:
        expr = self._with_zeros(args)
        return None if None in args and is_zero_attr(expr.constant) else expr

    def _with_zeros(self, args: Arguments) -> Function:
        filled = [new or Zero(old.type) for new, old in zip(args, self.args, strict=True)]
        return type(self)(self.result, self.inputs, filled)

    def _folded(self) -> Attribute | None:
        if self.op.regions:
            return None
        b, scratch = Builder(), Block()
        b.at_end(scratch)
        known = {
            a.constant: scalar_constant(b, a.constant, a.type) for a in self.args if a.constant
        }
        values = [known[a.constant] if a.constant else scratch.add_arg(a.type) for a in self.args]
        folded = fold(b.generic(self.op.info, values, self.op.result_types, self.op.attrs))
        item = folded[self.result.index] if folded else None
        return constant_of(item) if isinstance(item, Value) else item


class Comparison(Function):
    """Has an entry, true or false, wherever either side has."""

    def given(self, args: Arguments) -> Expr | None:
        is_empty = all(arg is None or isinstance(arg, Zero) for arg in args)
        return super().given(args) if is_empty else self._with_zeros(args)


class Product(Function):
    """f(0, y) = f(x, 0) = 0. With one argument, f(0) = 0."""

    def given(self, args: Arguments) -> Expr | None:
        return self._with_zeros(args) if all(args) else None


class Sum(Function):
    """f(x, 0) = x and f(0, y) = y"""

    def given(self, args: Arguments) -> Expr | None:
        return self._with_zeros(args) if all(args) else args[0] or args[1]


class Difference(Function):
    def given(self, args: Arguments) -> Expr | None:
        if all(args):
            return self._with_zeros(args)
        return args[0] or (args[1] and Negation(self.type, [args[1]]))


class Formula(Expr):
    """One region of a semiring op, applied to entries that are there.

    The first `arity` arguments are the op's. The rest are the values in `captured`.
    """

    def __init__(
        self, region: Region, arity: int, captured: Sequence[Value], args: Sequence[Expr]
    ) -> None:
        assert region.owner is not None
        super().__init__(region.owner.results[0].type, args)
        self.op: Operation = region.owner
        self.region = region
        self.arity = arity
        self.captured = captured

    def given(self, args: Arguments) -> Expr | None:
        own = [arg for arg in args[: self.arity] if arg is not None]
        rest = [
            new or Zero(v.type) for new, v in zip(args[self.arity :], self.captured, strict=True)
        ]
        if len(own) == self.arity:
            return type(self)(self.region, self.arity, self.captured, own + rest)
        return self._partly_given(args, own, rest)

    def _partly_given(self, args: Arguments, own: list[Expr], rest: list[Expr]) -> Expr | None:
        return None

    def _apply(self, region: Region, own: list[Expr], rest: list[Expr]) -> Expr | None:
        return Formula(region, len(own), self.captured, own + rest) if region.blocks else None


class UnaryFormula(Formula):
    def _partly_given(self, args: Arguments, own: list[Expr], rest: list[Expr]) -> Expr | None:
        return self._apply(self.op.regions[1], own, rest)


class BinaryFormula(Formula):
    def _partly_given(self, args: Arguments, own: list[Expr], rest: list[Expr]) -> Expr | None:
        op = self.op
        assert isinstance(op, sparse_tensor.Binary)
        if not own:
            return None
        if op.left_identity if args[0] else op.right_identity:
            return own[0]
        return self._apply(op.left_region if args[0] else op.right_region, own, rest)


class Overwrite(Expr):
    """The root of a kernel whose output holds old values: where the result is missing, it is zero.

    Its arguments are the result and the output.
    """

    def given(self, args: Arguments) -> Expr | None:
        return args[1] and Overwrite(self.type, [args[0] or Zero(self.type), args[1]])


def result_of(root: Expr) -> Expr:
    return root.args[0] if isinstance(root, Overwrite) else root


def without(expr: Expr, operands: frozenset[int] = frozenset()) -> Expr | None:
    """What is left at one point where these operands have no entry and the others have."""
    return _without(expr, operands, {})


def _without(node: Expr, operands: frozenset[int], known: dict[Expr, Expr | None]) -> Expr | None:
    if node not in known:
        args = [_without(arg, operands, known) for arg in node.args]
        left = node if args == list(node.args) else node.given(args)
        is_missing = isinstance(node, Load) and node.operand in operands
        is_empty = isinstance(left, Formula) and not left.region.blocks
        known[node] = None if is_missing or is_empty else left
    return known[node]
