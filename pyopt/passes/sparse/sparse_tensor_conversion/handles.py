"""A sparse tensor as a pointer to the library's object."""

from __future__ import annotations

from pyopt.dialects import llvm
from pyopt.dialects.sparse_tensor import encoding_of
from pyopt.ir import Operation, Type
from pyopt.rewrite.conversion import Conversion, ConversionPattern, TypeConverter
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.storage.back_end import refuse_too_early
from pyopt.transforms.sparse.storage.functions import Functions
from pyopt.transforms.sparse.storage.library import Library

USE_CODEGEN = "use --sparse-tensor-codegen, or --sparsifier=enable-runtime-library=false"


class _HandleTypes(TypeConverter):
    def rule(self, type: Type) -> list[Type] | None:
        return [llvm.ptr if encoding_of(type) else type]


class LibraryConversion(Conversion):
    def __init__(self, patterns: OpTable[ConversionPattern]) -> None:
        super().__init__(_HandleTypes(), patterns)
        self.lib = Library(self, Functions())

    def rewrites_for(self, op: Operation) -> list[ConversionPattern]:
        return [refuse_too_early] if op.info.dialect == "sparse_tensor" else []
