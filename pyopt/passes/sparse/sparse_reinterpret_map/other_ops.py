"""Ops that create, fill or walk one sparse tensor move from its dimensions to its levels."""

from pyopt.dialects import arith, bufferization, sparse_tensor, tensor
from pyopt.dialects.arith.builders import as_value, constant
from pyopt.dialects.sparse_tensor import SparseType, encoding_of
from pyopt.ir import DYNAMIC, Operation, Type, Use, Value, index
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.mixed import merge_mixed
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.tensors import reinterpret, translate

PATTERNS: OpTable[Pattern] = OpTable()


def is_mapped(value: Value) -> bool:
    """Whether it is a sparse tensor whose levels are not just its dimensions."""
    encoding = encoding_of(value)
    if encoding is None or encoding.lvl_to_dim is None:
        return False
    return not encoding.dim_to_lvl.is_identity


def level_type(value: Value) -> Type:
    return SparseType(value).demapped() if is_mapped(value) else value.type


def demap_uses(uses: list[Use], rw: Rewriter) -> None:
    for use in uses:
        if is_mapped(use.value):
            rw.set_use(use, reinterpret(rw, use.value, level_type(use.value)))


def demap_definitions(values: list[Value], rw: Rewriter) -> None:
    """Give them level types. Their users get a view with the old type, made where `rw` is."""
    for value in filter(is_mapped, values):
        old, value.type = value.type, level_type(value)
        view = reinterpret(rw, value, old)
        rw.replace_uses(value, view, lambda use: use.op is not view.producer)  # noqa: B023


def demap_results(op: Operation, rw: Rewriter) -> None:
    rw.after(op)
    demap_definitions(op.results, rw)
    rw.modified(op)


@PATTERNS.on(tensor.Empty, bufferization.AllocTensor)
def allocate_levels(op: tensor.Empty | bufferization.AllocTensor, rw: Rewriter) -> bool:
    """tensor.empty(%m, %n) : #CSC  =>  reinterpret_map(tensor.empty(%n, %m) : #CSR)"""
    if not is_mapped(op.result):
        return False
    if isinstance(op, bufferization.AllocTensor) and op.copy is not None:
        demap_uses(op.operand_uses, rw)
    else:
        type = SparseType(op.result)
        last = []
        for size in merge_mixed(type.dim_shape, op.dynamic_sizes):
            last.append(rw.value(arith.SubI, as_value(rw, size), constant(rw, 1)))
        last = translate(rw, type.encoding, last, "dim_to_lvl")
        dynamic = [end for end, size in zip(last, type.lvl_shape, strict=True) if size == DYNAMIC]
        rw.update(op, dynamic_sizes=[rw.value(arith.AddI, n, constant(rw, 1)) for n in dynamic])
    demap_results(op, rw)
    return True


@PATTERNS.on(tensor.Insert)
def insert_at_levels(op: tensor.Insert, rw: Rewriter) -> bool:
    """tensor.insert %x into %csc[%i, %j]  =>  tensor.insert %x into %csr[%j, %i]"""
    if not is_mapped(op.dest):
        return False
    encoding = SparseType(op.dest).encoding
    demap_uses(op.uses_of("dest"), rw)
    rw.update(op, indices=translate(rw, encoding, op.indices, "dim_to_lvl"))
    demap_results(op, rw)
    return True


@PATTERNS.on(sparse_tensor.Assemble, sparse_tensor.Disassemble)
def assemble_levels(op: Operation, rw: Rewriter) -> bool:
    """The arrays are the same under either map."""
    if not any(map(is_mapped, [*op.operands, *op.results])):
        return False
    demap_uses(op.operand_uses, rw)
    demap_results(op, rw)
    return True


@PATTERNS.on(sparse_tensor.Foreach)
def walk_levels(op: sparse_tensor.Foreach, rw: Rewriter) -> bool:
    """The body takes the coordinates of levels, and carries tensors with level types."""
    if not any(map(is_mapped, op.operands)):
        return False
    type, body = SparseType(op.tensor), op.body
    walks_levels = is_mapped(op.tensor)
    demap_uses(op.operand_uses, rw)
    rw.at_start(body)
    if walks_levels:
        old = body.args[: type.dim_rank]
        levels = [body.insert_arg(n, index, op.loc) for n in range(type.lvl_rank)]
        for arg, new in zip(old, translate(rw, type.encoding, levels, "lvl_to_dim"), strict=True):
            rw.replace_uses(arg, new)
        body.erase_args([arg.index for arg in old])
    demap_definitions(body.args, rw)
    rw.before(body.terminator)
    demap_uses(body.terminator.operand_uses, rw)
    demap_results(op, rw)
    return True
