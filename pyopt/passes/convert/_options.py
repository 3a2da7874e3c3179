"""The options that the lowerings to LLVM share."""

from typing import Annotated

from pyopt.passes.options import AtLeast

IndexBitwidth = Annotated[int, "The bits in an index; 0 takes the data layout's, or 64", AtLeast(0)]
