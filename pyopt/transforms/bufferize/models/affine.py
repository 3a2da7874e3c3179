"""mlir-opt cannot bufferize these ops when they carry tensors."""

from pyopt.dialects import affine
from pyopt.transforms.bufferize.analysis import Analysis
from pyopt.transforms.bufferize.model import models
from pyopt.transforms.bufferize.models import _control


@models(affine.For)
class For(_control.CountedLoop[affine.For]):
    def is_extension(self) -> bool:
        return True

    def check(self, op: affine.For, analysis: Analysis) -> None:
        """It may pass on any buffer: only to match mlir-opt does scf.for need an option for that."""


@models(affine.If)
class If(_control.Conditional):
    def is_extension(self) -> bool:
        return True


@models(affine.Yield)
class Yield(_control.Yield):
    def is_extension(self) -> bool:
        return True
