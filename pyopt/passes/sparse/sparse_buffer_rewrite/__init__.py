from functools import partial
from typing import Annotated

from pyopt.dialects import sparse_tensor
from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.passes.sparse.sparse_buffer_rewrite.appending import Appender
from pyopt.passes.sparse.sparse_buffer_rewrite.sorting import lower_sort
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.rules import Pattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.storage.functions import Functions


@define_pass(on="builtin.module", separable=True, follows_calls=True, adds_helpers=True)
def sparse_buffer_rewrite(
    module: Operation,
    *,
    enable_buffer_initialization: Annotated[
        bool, "Fill the unused part of a buffer that has grown with zeros"
    ] = False,
) -> None:
    """Lower sparse_tensor.push_back and sparse_tensor.sort to loops over memrefs.

    A full buffer doubles in size. A sort calls private functions, which are made once for each
    layout of records.

        sparse_tensor.sort quick_sort %n, %xy   =>   a call to a generated sorting function
    """
    patterns: OpTable[Pattern] = OpTable()
    patterns.add(Appender(module, enable_buffer_initialization).lower, sparse_tensor.PushBack)
    patterns.add(partial(lower_sort, Functions(backwards=True)), sparse_tensor.Sort)
    apply_greedily(module, patterns)
