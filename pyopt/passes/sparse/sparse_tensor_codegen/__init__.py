from typing import Annotated

from pyopt.dialects import linalg, sparse_tensor
from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.passes.sparse._options import BufferInitialization, CreateDeallocs
from pyopt.passes.sparse.sparse_tensor_codegen import (
    assembly,
    batches,
    creation,
    insertion,
    queries,
)
from pyopt.passes.sparse.sparse_tensor_codegen.storage import Codegen
from pyopt.rewrite.conversion import ConversionPattern, convert
from pyopt.spec.op_table import OpTable
from pyopt.spec.registry import op_named
from pyopt.transforms.sparse.storage.back_end import back_end_target
from pyopt.transforms.structural_conversion import STRUCTURAL

PATTERNS: OpTable[ConversionPattern] = OpTable(
    STRUCTURAL, assembly.PATTERNS, creation.PATTERNS, insertion.PATTERNS, queries.PATTERNS
)
_ON_BUFFERS = (
    *(sparse_tensor.Sort, sparse_tensor.PushBack, sparse_tensor.StorageSpecifierInit),
    *(sparse_tensor.StorageSpecifierGet, sparse_tensor.StorageSpecifierSet),
    *(linalg.Fill, linalg.Yield),
)


@define_pass(on="builtin.module", separable=True, adds_helpers=True)
def sparse_tensor_codegen(
    module: Operation,
    *,
    enable_buffer_initialization: BufferInitialization = False,
    create_sparse_deallocs: CreateDeallocs = True,
    sort_by_bitmap: Annotated[bool, "Put an expanded row in order without comparisons"] = False,
) -> None:
    """Replace each sparse tensor by its buffers, and a specifier that holds their sizes.

    The code needs no library, except to read a file. Follow it with --sparse-buffer-rewrite and
    --sparse-storage-specifier-to-llvm.

        %a: tensor<?x?xf64, #CSR>    =>    %positions: memref<?xindex>, %coordinates: memref<?xindex>,
                                           %values: memref<?xf64>, %sizes: !storage_specifier<#CSR>
    """
    batches.build_without_batches(module)
    rw = Codegen(PATTERNS, enable_buffer_initialization, create_sparse_deallocs, sort_by_bitmap)
    on_bitmaps = [op_named("math.cttz").cls] if sort_by_bitmap else []
    convert(module, back_end_target(rw.converter, *_ON_BUFFERS, *on_bitmaps), rw)
