from pyopt.ir import Operation
from pyopt.passes.gpu.convert_gpu_to_cpu.host import lower_host_ops
from pyopt.passes.gpu.convert_gpu_to_cpu.kernels import lower_launches
from pyopt.passes.gpu.convert_gpu_to_cpu.library import lower_library_ops
from pyopt.passes.gpu.convert_gpu_to_cpu.types import use_host_types
from pyopt.passes.registry import define_pass


@define_pass(on="builtin.module")
def convert_gpu_to_cpu(module: Operation) -> None:
    """Make a GPU program an ordinary one, whose threads take turns on the host.

        gpu.launch blocks(%b) in (%m) threads(%t) in (%n) { A; gpu.barrier; B }
    runs as
        for %b < %m { for %t < %n { A }  for %t < %n { B } }

    Device memory is host memory, a subgroup has 32 lanes, and asynchronous work is done where it
    starts. --lower-to-llvm and pyopt-run use this pass; mlir-opt does not have it.
    """
    lower_library_ops(module)
    use_host_types(module)
    lower_launches(module)
    lower_host_ops(module)
