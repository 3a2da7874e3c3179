"""Options that the sparse pipelines hand on to their passes."""

from typing import Annotated

from pyopt.passes.options import AtLeast

BufferInitialization = Annotated[bool, "Fill new buffers with zeros"]
CreateDeallocs = Annotated[bool, "Free the buffers at a dealloc_tensor, and not just drop the op"]
RuntimeLibrary = Annotated[bool, "Keep sparse tensors in MLIR's runtime library, not in buffers"]
AnalysisOnly = Annotated[bool, "Only mark which tensors would be bufferized in place"]
GpuLibraries = Annotated[bool, "Call the GPU's sparse library for the kernels that it has"]
VectorLength = Annotated[int, "Elements in a vector; 0 does not vectorize", AtLeast(0)]
Scalable = Annotated[bool, "Use scalable vectors, of a multiple of vl elements"]
NarrowIndices = Annotated[bool, "Gather and scatter with 32-bit coordinates as they are"]


def configured(name: str, **options: object) -> str:
    """`name{some-option={1}}`, for a pipeline. The braces keep a user's text in one piece."""
    settings = [f"{key.replace('_', '-')}={{{value}}}" for key, value in options.items()]
    return f"{name}{{{' '.join(settings)}}}"
