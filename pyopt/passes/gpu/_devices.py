"""The options that the lowerings of kernels share."""

from collections.abc import Sequence
from typing import Annotated

from pyopt.passes.options import UsageError
from pyopt.transforms.to_llvm.lowering import has_lowering

BarePointers = Annotated[
    bool, "Pass a memref as a pointer alone. Its shape and layout must be static"
]
AllowedDialects = Annotated[Sequence[str], "Of the dialects that map to LLVM, lower only these"]


def checked_dialects(dialects: Sequence[str]) -> Sequence[str] | None:
    for dialect in dialects:
        if not has_lowering(dialect):
            raise UsageError(f"allowed-dialects: the dialect '{dialect}' has no patterns to LLVM")
    return dialects or None
