"""Calls to the device's library of sparse linear algebra."""

from pyopt.dialects.gpu.attributes import Keyword, ProductStage, Pruning, TransposeMode
from pyopt.dialects.gpu.streams import ASYNC_TOKEN, WAITS, AsyncOp
from pyopt.dialects.gpu.types import DenseHandleType, ProductHandleType, SparseHandleType
from pyopt.spec.constraints import ANY_MEMREF, INDEX, exactly
from pyopt.spec.fields import Operand, Operands, OptionalResult, Prop, Result, Results
from pyopt.spec.kinds import TYPE_ATTR

_DENSE = exactly(DenseHandleType(), "dense tensor handle type")
_SPARSE = exactly(SparseHandleType(), "sparse matrix handle type")
_PRODUCT = exactly(ProductHandleType(), "SpGEMM operation handle type")
_MODE = Keyword(TransposeMode, "transpose mode of sparse matrix supported by sparse tensor ops")
_PRUNING = Keyword(Pruning, "pruning strategy for 2:4 sparse matrix")
_STAGE = Keyword(
    ProductStage, "choose whether spgemm_work_estimation_or_compute does work estimation or compute"
)


def _listing(scalars: str, buffers: str) -> str:
    """The syntax `%a, %b, %x, %y : type(x), type(y)`, for scalars `a b` and buffers `x y`."""
    operands = ' "," '.join(f"{scalars} {buffers}".split())
    types = ' "," '.join([f"type{{{buffer}}}" for buffer in buffers.split()])
    return f'{WAITS}{operands} attr_dict ":" {types}'


def _moded(operand: str, mode: str) -> str:
    return f'{operand} ["{{" {mode} "}}"] "," '


class CreateDnTensor(AsyncOp, name="gpu.create_dn_tensor"):
    """A handle for a buffer as a dense vector or matrix."""

    memref = Operand(ANY_MEMREF)
    dims = Operands(INDEX)
    dn_tensor = Result(_DENSE)
    async_token = OptionalResult(ASYNC_TOKEN)
    syntax = WAITS + 'memref "," dims attr_dict ":" type{dims} "into" type{memref}'


class DestroyDnTensor(AsyncOp, name="gpu.destroy_dn_tensor"):
    """Releases a dense handle."""

    dn_tensor = Operand(_DENSE)
    async_token = OptionalResult(ASYNC_TOKEN)
    syntax = WAITS + "dn_tensor attr_dict"


class CreateSparse(AsyncOp):
    rows = Operand(INDEX)
    cols = Operand(INDEX)
    nnz = Operand(INDEX)
    spmat = Result(_SPARSE)
    async_token = OptionalResult(ASYNC_TOKEN)


class CreateCoo(CreateSparse, name="gpu.create_coo"):
    """A handle for a list of entries, with rows and columns in separate buffers."""

    row_idxs = Operand(ANY_MEMREF)
    col_idxs = Operand(ANY_MEMREF)
    values = Operand(ANY_MEMREF)
    syntax = _listing("rows cols nnz", "row_idxs col_idxs values")


class CreateCooAos(CreateSparse, name="gpu.create_coo_aos"):
    """A handle for a list of entries, with each row next to its column."""

    idxs = Operand(ANY_MEMREF)
    values = Operand(ANY_MEMREF)
    syntax = _listing("rows cols nnz", "idxs values")


class CreateCsr(CreateSparse, name="gpu.create_csr"):
    """A handle for compressed sparse rows."""

    row_pos = Operand(ANY_MEMREF)
    col_idxs = Operand(ANY_MEMREF)
    values = Operand(ANY_MEMREF)
    syntax = _listing("rows cols nnz", "row_pos col_idxs values")


class CreateCsc(CreateSparse, name="gpu.create_csc"):
    """A handle for compressed sparse columns."""

    col_pos = Operand(ANY_MEMREF)
    row_idxs = Operand(ANY_MEMREF)
    values = Operand(ANY_MEMREF)
    syntax = _listing("rows cols nnz", "col_pos row_idxs values")


class CreateBsr(CreateSparse, name="gpu.create_bsr"):
    """A handle for compressed rows of dense blocks. `rows`, `cols` and `nnz` count blocks."""

    r_block_size = Operand(INDEX)
    c_block_size = Operand(INDEX)
    b_row_pos = Operand(ANY_MEMREF)
    b_col_idxs = Operand(ANY_MEMREF)
    values = Operand(ANY_MEMREF)
    syntax = _listing("rows cols nnz r_block_size c_block_size", "b_row_pos b_col_idxs values")


class Create2To4SpMat(AsyncOp, name="gpu.create_2to4_spmat"):
    """A handle for a dense buffer in which two of every four elements are zero."""

    rows = Operand(INDEX)
    cols = Operand(INDEX)
    memref = Operand(ANY_MEMREF)
    prune_flag = Prop(_PRUNING, "pruneFlag", default="PRUNE_AND_CHECK")
    sp_mat = Result(_SPARSE)
    async_token = OptionalResult(ASYNC_TOKEN)
    syntax = WAITS + '"{" prune_flag "}" rows "," cols "," memref attr_dict ":" type{memref}'


class DestroySpMat(AsyncOp, name="gpu.destroy_sp_mat"):
    """Releases a sparse handle."""

    spmat = Operand(_SPARSE)
    async_token = OptionalResult(ASYNC_TOKEN)
    syntax = WAITS + "spmat attr_dict"


class Product(AsyncOp):
    mode_a = Prop(_MODE, "modeA", default="NON_TRANSPOSE")
    compute_type = Prop(TYPE_ATTR, "computeType")


class MatrixProduct(Product):
    mode_b = Prop(_MODE, "modeB", default="NON_TRANSPOSE")


class SparseTimesVector(Product):
    spmat_a = Operand(_SPARSE)
    dn_x = Operand(_DENSE)
    dn_y = Operand(_DENSE)


_SPMV = WAITS + _moded("spmat_a", "mode_a") + 'dn_x "," dn_y '


class SpMVBufferSize(SparseTimesVector, name="gpu.spmv_buffer_size"):
    """The bytes of scratch space that gpu.spmv needs."""

    buffer_sz = Result(INDEX)
    async_token = OptionalResult(ASYNC_TOKEN)
    syntax = _SPMV + 'attr_dict "into" compute_type'


class SpMV(SparseTimesVector, name="gpu.spmv"):
    """y += A x, for a sparse A."""

    buffer = Operand(ANY_MEMREF)
    async_token = OptionalResult(ASYNC_TOKEN)
    syntax = _SPMV + '"," buffer attr_dict ":" type{buffer} "into" compute_type'


class SparseTimesDense(MatrixProduct):
    spmat_a = Operand(_SPARSE)
    dnmat_b = Operand(_DENSE)
    dnmat_c = Operand(_DENSE)


_SPMM = WAITS + _moded("spmat_a", "mode_a") + _moded("dnmat_b", "mode_b") + "dnmat_c "


class SpMMBufferSize(SparseTimesDense, name="gpu.spmm_buffer_size"):
    """The bytes of each piece of scratch space that gpu.spmm needs."""

    buffer_szs = Results(INDEX)
    async_token = OptionalResult(ASYNC_TOKEN)
    syntax = _SPMM + 'attr_dict ":" type{buffer_szs} "into" compute_type'


class SpMM(SparseTimesDense, name="gpu.spmm"):
    """C += A B, for a sparse A."""

    buffers = Operands(ANY_MEMREF)
    async_token = OptionalResult(ASYNC_TOKEN)
    syntax = _SPMM + '"," buffers attr_dict ":" type{buffers} "into" compute_type'


class SampledProduct(MatrixProduct):
    dnmat_a = Operand(_DENSE)
    dnmat_b = Operand(_DENSE)
    spmat_c = Operand(_SPARSE)


_SDDMM = WAITS + _moded("dnmat_a", "mode_a") + _moded("dnmat_b", "mode_b") + "spmat_c "


class SDDMMBufferSize(SampledProduct, name="gpu.sddmm_buffer_size"):
    """The bytes of scratch space that gpu.sddmm needs."""

    buffer_sz = Result(INDEX)
    async_token = OptionalResult(ASYNC_TOKEN)
    syntax = _SDDMM + 'attr_dict "into" compute_type'


class SDDMM(SampledProduct, name="gpu.sddmm"):
    """C += A B, only where the sparse C has entries."""

    buffer = Operand(ANY_MEMREF)
    async_token = OptionalResult(ASYNC_TOKEN)
    syntax = _SDDMM + '"," buffer attr_dict ":" type{buffer} "into" compute_type'


class SpGEMMCreateDescr(AsyncOp, name="gpu.spgemm_create_descr"):
    """Begins a product of two sparse matrices."""

    desc = Result(_PRODUCT)
    async_token = OptionalResult(ASYNC_TOKEN)
    syntax = WAITS + "attr_dict"


class SpGEMMDestroyDescr(AsyncOp, name="gpu.spgemm_destroy_descr"):
    """Ends a product of two sparse matrices."""

    desc = Operand(_PRODUCT)
    async_token = OptionalResult(ASYNC_TOKEN)
    syntax = WAITS + "desc attr_dict"


class SparseTimesSparse(MatrixProduct):
    desc = Operand(_PRODUCT)
    spmat_a = Operand(_SPARSE)
    spmat_b = Operand(_SPARSE)
    spmat_c = Operand(_SPARSE)


_SPGEMM = _moded("spmat_a", "mode_a") + _moded("spmat_b", "mode_b") + 'spmat_c "," desc '


class SpGEMMWorkEstimationOrCompute(
    SparseTimesSparse, name="gpu.spgemm_work_estimation_or_compute"
):
    """Runs one stage of C = A B. Given no scratch space, it says how much the stage needs."""

    buffer_sz = Operand(INDEX)
    buffer = Operand(ANY_MEMREF)
    kind = Prop(_STAGE)
    buffer_sz_new = Result(INDEX)
    async_token = OptionalResult(ASYNC_TOKEN)
    syntax = (
        f'{WAITS} "{{" kind "}}" {_SPGEMM} "," buffer_sz "," buffer attr_dict'
        ' ":" compute_type "into" type{buffer}'
    )


class SpGEMMCopy(SparseTimesSparse, name="gpu.spgemm_copy"):
    """Puts the computed product in the buffers of C."""

    async_token = OptionalResult(ASYNC_TOKEN)
    syntax = WAITS + _SPGEMM + 'attr_dict ":" compute_type'


class SpMatGetSize(AsyncOp, name="gpu.spmat_get_size"):
    """How many rows, columns and entries a sparse matrix has."""

    spmat = Operand(_SPARSE)
    rows = Result(INDEX)
    cols = Result(INDEX)
    nnz = Result(INDEX)
    async_token = OptionalResult(ASYNC_TOKEN)
    syntax = WAITS + "spmat attr_dict"


class SetCsrPointers(AsyncOp, name="gpu.set_csr_pointers"):
    """Gives a matrix of compressed rows new buffers."""

    spmat = Operand(_SPARSE)
    positions = Operand(ANY_MEMREF)
    coordinates = Operand(ANY_MEMREF)
    values = Operand(ANY_MEMREF)
    async_token = OptionalResult(ASYNC_TOKEN)
    syntax = _listing("spmat", "positions coordinates values")
