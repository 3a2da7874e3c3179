"""The products and the storage formats that the device's library knows."""

from pyopt.dialects import arith, linalg, sparse_tensor
from pyopt.dialects.linalg.attributes import PARALLEL, REDUCTION
from pyopt.dialects.sparse_tensor.levels import COMPRESSED, DENSE, SINGLETON, STRUCTURED, LevelType
from pyopt.dialects.sparse_tensor.sparse_type import SparseType, encoding_of
from pyopt.ir import AffineMap, Block, Value, affine_dims
from pyopt.spec.effects import is_effect_free

_DENSE, _COMPRESSED = LevelType(DENSE), LevelType(COMPRESSED)
_ROW, _COLUMN = affine_dims(2)


def _maps(loops: int, *subscripts: list[int]) -> list[AffineMap]:
    return [AffineMap.selecting(loops, positions) for positions in subscripts]


def _has_loops(op: linalg.Generic, maps: list[AffineMap]) -> bool:
    iterators = [PARALLEL] * (maps[0].dim_count - 1) + [REDUCTION]
    return len(op.results) == 1 and list(op.maps) == maps and list(op.iterators) == iterators


def is_matrix_times_vector(op: linalg.Generic) -> bool:
    return _has_loops(op, _maps(2, [0, 1], [1], [0]))


def is_matrix_times_matrix(op: linalg.Generic) -> bool:
    return _has_loops(op, _maps(3, [0, 2], [2, 1], [0, 1]))


def _is_product(value: Value, factors: list[Value]) -> bool:
    op = value.producer
    return isinstance(op, arith.MulF | arith.MulI) and set(op.operands) == set(factors)


def _is_sum(value: Value, terms: list[Value]) -> bool:
    op = value.producer
    return isinstance(op, arith.AddF | arith.AddI) and set(op.operands) == set(terms)


def _is_pure(block: Block) -> bool:
    return all(is_effect_free(op) for op in block.walk())


def adds_product(op: linalg.Generic) -> bool:
    """c + a * b"""
    *factors, old = op.payload.args
    total = op.yielded[0]
    terms = [] if total.producer is None else total.producer.operands
    is_match = any(_is_product(term, factors) and _is_sum(total, [old, term]) for term in terms)
    return is_match and _is_pure(op.payload)


def adds_sampled_product(op: linalg.Generic) -> bool:
    """reduce(c, unary(c) {present: a * b}) {+}"""
    *factors, old = op.payload.args
    total = op.yielded[0].producer
    if not isinstance(total, sparse_tensor.Reduce) or old not in (total.x, total.y):
        return False
    term = (total.y if total.x is old else total.x).producer
    if not isinstance(term, sparse_tensor.Unary) or term.x is not old:
        return False
    if term.absent_region.blocks or not term.present_region.blocks or not _is_pure(op.payload):
        return False
    product, sum = [r.entry.terminator.operands[0] for r in (term.present_region, total.region_)]
    return _is_product(product, factors) and _is_sum(sum, total.region_.args)


def block_size(matrix: Value) -> int:
    """Of a matrix that is stored in square blocks; else 0."""
    results = SparseType(matrix).dim_to_lvl.results
    if len(results) != 4 or not results[0].is_binary:
        return 0
    size = results[0].rhs.value
    blocked = (_ROW // size, _COLUMN // size, _ROW % size, _COLUMN % size) if size > 1 else ()
    return size if results == blocked else 0


def format_of(matrix: Value) -> str:
    """COO, CSR, CSC, BSR, or "" for any other."""
    type = SparseType(matrix)
    widths = type.encoding.pos_width, type.encoding.crd_width
    if type.dim_rank != 2 or type.is_slice or any(0 < width < 16 for width in widths):
        return ""
    levels = [level._replace(soa=False) for level in type.levels]
    if levels == [LevelType(COMPRESSED, unique=False), LevelType(SINGLETON)]:
        return "COO" if type.is_identity else ""
    if levels == [_DENSE, _COMPRESSED]:
        return "CSR" if type.is_identity else "CSC" * (type.dim_to_lvl.results == (_COLUMN, _ROW))
    return "BSR" if levels == [_DENSE, _COMPRESSED, _DENSE, _DENSE] and block_size(matrix) else ""


def dense_source_of_two_in_four(matrix: Value) -> Value | None:
    """`%d`, if `matrix` is `sparse_tensor.convert %d` to two entries of every four in a row."""
    op = matrix.producer
    if not isinstance(op, sparse_tensor.Convert) or encoding_of(op.source):
        return None
    type = SparseType(matrix)
    is_stored_so = type.levels == (_DENSE, _DENSE, LevelType(STRUCTURED, n=2, m=4))
    is_by_rows = type.dim_to_lvl.results == (_ROW, _COLUMN // 4, _COLUMN % 4)
    return op.source if is_stored_so and is_by_rows else None
