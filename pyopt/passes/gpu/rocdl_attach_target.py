from collections.abc import Sequence
from typing import Annotated

from pyopt.dialects import rocdl
from pyopt.ir import Operation, StringAttr
from pyopt.passes.gpu._attach import Level, ModulePattern, attach, flag_set, modules_in
from pyopt.passes.options import Spelled
from pyopt.passes.registry import define_pass


@define_pass(title="GpuROCDLAttachTarget", separable=True)
def rocdl_attach_target(
    op: Operation,
    *,
    module: ModulePattern = "",
    triple: Annotated[str, "LLVM's target triple"] = "amdgcn-amd-amdhsa",
    chip: Annotated[str, "The GPU, such as gfx90a"] = "gfx900",
    features: Annotated[str, "LLVM's target features"] = "",
    abi: Annotated[str, "The version of the code object: 400, 500 or 600"] = "500",
    level: Level = 2,
    wave64: Annotated[bool, "Use waves of 64 lanes, not 32"] = True,
    fast: Annotated[bool, "Let library functions take every liberty with floats"] = False,
    daz: Annotated[bool, "Let library functions treat denormal values as zero"] = False,
    finite_only: Annotated[bool, "Let library functions assume no NaN or infinity"] = False,
    unsafe_math: Annotated[bool, "Let library functions reassociate and approximate"] = False,
    correct_sqrt: Annotated[bool, "Have the library round square roots correctly"] = True,
    libraries: Annotated[Sequence[str], "Bitcode files to link", Spelled("l")] = (),
) -> None:
    """Add an AMD target to GPU modules, for --gpu-module-to-binary to compile for.

    gpu.module @m { ... }  =>  gpu.module @m [#rocdl.target<chip = "gfx90a">] { ... }
    """
    flags = {"no_wave64": not wave64, "fast": fast, "daz": daz, "finite_only": finite_only}
    flags |= {"unsafe_math": unsafe_math, "unsafe_sqrt": not correct_sqrt}
    attach(
        modules_in(op),
        module,
        lambda: rocdl.Target.of(
            O=level,
            triple=triple,
            chip=chip,
            features=features,
            abi=abi,
            flags=flag_set(flags),
            link=[StringAttr.get(path) for path in libraries] or None,
        ),
    )
