"""What bufferization knows of an op. `models/<dialect>.py` registers a dialect's, on first use."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Final, Generic, TypeVar

from mypy_extensions import mypyc_attr

from pyopt.ir.core import NO_VALUES, Operation, OpInfo, Use, Value
from pyopt.ir.shaped import MemRefType, TensorType
from pyopt.spec.builder import Builder
from pyopt.spec.op_table import OpTable

if TYPE_CHECKING:
    from pyopt.transforms.bufferize.analysis import Analysis
    from pyopt.transforms.bufferize.buffer_types import BufferTypes
    from pyopt.transforms.bufferize.copies import Copier
    from pyopt.transforms.bufferize.flow import Flow
    from pyopt.transforms.bufferize.rewriter import Bufferizer

OpT = TypeVar("OpT", bound=Operation)
F = TypeVar("F")

# How the buffer of an alias relates to that of the operand, if the operand is in place.
SAME: Final = 0
ONE_OF: Final = 1
"""It is the whole buffer of this operand, or of another."""
OVERLAPS: Final = 2


class Access:
    """What an op does with the buffer of one tensor operand. A `pinned` one is never copied.

    An `urgent` one is decided before the others. A `nominal` write is known not to happen, but
    counts wherever mlir-opt counts it.
    """

    use: Use  # set by Flow

    def __init__(
        self,
        reads: bool = False,
        writes: bool = False,
        aliases: list[Value] | None = None,
        relation: int = SAME,
        pinned: bool = False,
    ) -> None:
        self.reads = reads
        self.writes = writes
        self.aliases = NO_VALUES if aliases is None else aliases
        self.relation = relation
        self.pinned = pinned
        self.urgent = False
        self.nominal = False
        self.in_place = False


@mypyc_attr(allow_interpreted_subclasses=True)
class Model(Generic[OpT]):
    """Unless it says otherwise, an op reads its tensors and each result is a new, writable buffer."""

    def access(self, op: OpT, use: Use, flow: Flow) -> Access:
        """`flow` already knows the ops inside `op`."""
        return Access(True)

    def is_writable(self, op: OpT, value: Value, flow: Flow) -> bool:
        """Of a result, or of an argument of one of its blocks."""
        return True

    def has_contents(self, op: OpT) -> bool:
        """Whether the elements of a result that aliases no operand are defined."""
        return True

    def shared_results(self, op: OpT, flow: Flow) -> list[list[Value]]:
        """Groups of results that may be one buffer, whatever happens to the operands."""
        return []

    def is_elementwise(self, op: OpT, read: Use, write: Use) -> bool:
        """Whether it reads each element of one operand before it writes that of the other."""
        return False

    def has_branches(self) -> bool:
        """Whether its regions may have several blocks."""
        return False

    def is_extension(self) -> bool:
        """Whether mlir-opt has no model of the op, so that `allow_unknown_ops` leaves it alone."""
        return False

    def refine(self, op: OpT, analysis: Analysis) -> None:
        """Once every operand is decided: sharpen the relations of its accesses."""

    def check(self, op: OpT, analysis: Analysis) -> None:
        """Raise if the finished analysis is one that the op cannot follow."""

    def insert_copies(self, op: OpT, copier: Copier) -> None:
        copier.copy_operands(op)

    def buffer_type(self, op: OpT, value: Value, types: BufferTypes) -> MemRefType | Value:
        """The type of the buffer that `value` will have, or a value whose buffer has that type."""
        return types.guess(value)

    def bufferize(self, op: OpT, rw: Bufferizer) -> None:
        """Rewrite `op`, taking every operand in place. `rw` is just before it."""
        raise NotImplementedError

    def insertion(self, op: OpT) -> Insertion | None:
        """For an op that copies one operand over a part of another."""
        return None


@mypyc_attr(allow_interpreted_subclasses=True)
class Insertion:
    """An op copies `source` over all of `dest`. A subclass narrows that to a part."""

    def __init__(self, source: Use, dest: Use) -> None:
        self.source = source
        self.dest = dest

    def is_target(self, value: Value) -> bool:
        """Whether `value` is just the part of the destination that is overwritten."""
        return value is self.dest.value and value.producer is not None

    def target_operands(self) -> list[Value]:
        """What `build_target` uses."""
        return [self.dest.value]

    def build_target(self, b: Builder) -> Value | None:
        """That part, as a tensor."""
        return self.dest.value


MODELS: Final[OpTable[Model[Any]]] = OpTable()
_BY_OP: Final[dict[OpInfo, Model[Any] | None]] = {}


def models(*classes: type[Operation]) -> Callable[[F], F]:
    """`@models(tensor.Extract)`, on a subclass of Model."""

    def register(cls: F) -> F:
        make: Any = cls
        MODELS.add(make(), *classes)
        _BY_OP.clear()
        return cls

    return register


def model_of(op: Operation) -> Model[Any] | None:
    info = op.info
    if info not in _BY_OP:
        module = f"pyopt.transforms.bufferize.models.{info.dialect}"
        if info.dialect.isidentifier() and find_spec(module) is not None:
            import_module(module)
        model = MODELS.first_for(op)
        _BY_OP[info] = model
    return _BY_OP[info]


def is_tensor(value: Value) -> bool:
    return isinstance(value.type, TensorType)


def _any_tensor(values: list[Value]) -> bool:
    for value in values:
        if isinstance(value.type, TensorType):
            return True
    return False


def has_tensors(op: Operation) -> bool:
    """Among its operands, results and block arguments, or in the signature of a declaration."""
    if _any_tensor(op.operands) or _any_tensor(op.results):
        return True
    for region in op.regions:
        for block in region.blocks:
            if _any_tensor(block.args):
                return True
    if op.regions and op.info.name == "func.func":
        function: Any = op
        types = [*function.input_types, *function.output_types]
        return any(isinstance(type, TensorType) for type in types)
    return False


def owner_of(value: Value) -> Operation:
    """The op that has it as a result, or as the argument of a block."""
    owner = value.producer or value.block.parent
    assert owner is not None
    return owner
