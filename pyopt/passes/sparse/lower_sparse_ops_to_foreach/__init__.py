from functools import partial
from typing import Annotated

from pyopt.dialects import sparse_tensor
from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.passes.sparse.lower_sparse_ops_to_foreach import files, formats, reshapes
from pyopt.rewrite.greedy import apply_greedily
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.storage.functions import Functions


@define_pass(on="builtin.module", separable=True)
def lower_sparse_ops_to_foreach(
    module: Operation,
    *,
    enable_runtime_library: Annotated[
        bool, "Leave sparse_tensor.new to MLIR's runtime library"
    ] = True,
    enable_convert: Annotated[bool, "Lower sparse_tensor.convert too"] = True,
) -> None:
    """Lower conversions, concatenations, reshapes and output of sparse tensors to loops over entries.

    Run --stage-sparse-ops first: an op whose entries would need a sort stays as it is.

        %r = convert %a    =>    %0 = bufferization.alloc_tensor()
                                 %1 = foreach in %a init(%0) { tensor.insert ... }
                                 %r = load %1 hasInserts
    """
    patterns = OpTable(formats.PATTERNS, reshapes.PATTERNS)
    patterns.add(partial(files.write_entries, Functions()), sparse_tensor.Out)
    if enable_convert:
        patterns.add(formats.convert_entries, sparse_tensor.Convert)
    if not enable_runtime_library:
        patterns.add(files.read_through_list, sparse_tensor.New)
    apply_greedily(module, patterns)
