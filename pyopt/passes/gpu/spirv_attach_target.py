from collections.abc import Sequence
from typing import Annotated

from pyopt.dialects import gpu, spirv
from pyopt.dialects.spirv import names
from pyopt.ir import Operation
from pyopt.ir.diagnostics import suggestion
from pyopt.passes.gpu._attach import ModulePattern, attach
from pyopt.passes.options import AtLeast, Spelled, UsageError
from pyopt.passes.registry import define_pass


@define_pass(title="GpuSPIRVAttachTarget", separable=True)
def spirv_attach_target(
    op: Operation,
    *,
    module: ModulePattern = "",
    ver: Annotated[str, "The version of SPIR-V, from v1.0 to v1.6"] = "v1.0",
    caps: Annotated[Sequence[str], "The device's capabilities"] = (),
    exts: Annotated[Sequence[str], "The device's extensions"] = (),
    client_api: Annotated[str, "Such as Vulkan or OpenCL", Spelled("client_api")] = "Unknown",
    vendor: Annotated[str, "Such as AMD, Intel or NVIDIA"] = "Unknown",
    device_type: Annotated[str, "Such as DiscreteGPU", Spelled("device_type")] = "Unknown",
    device_id: Annotated[int | None, "The device's id", Spelled("device_id"), AtLeast(0)] = None,
) -> None:
    """Add a SPIR-V target to GPU modules, however deeply they are nested.

    gpu.module @m { ... }  =>  gpu.module @m [#spirv.target_env<#spirv.vce<v1.0, ...>>] { ... }
    """
    for noun, given, known in (
        ("version", [ver], names.VERSIONS),
        ("capability", caps, names.CAPABILITIES),
        ("extension", exts, names.EXTENSIONS),
        ("client API", [client_api], names.CLIENT_APIS),
        ("vendor", [vendor], names.VENDORS),
        ("device type", [device_type], names.DEVICE_TYPES),
    ):
        for name in given:
            if name not in known:
                problem = f"spirv-attach-target: unknown {noun} '{name}'"
                raise UsageError("; ".join(filter(None, [problem, suggestion(name, known)])))
    requirements = spirv.Requirements(ver, tuple(caps), tuple(exts))
    target = spirv.TargetEnv(
        requirements, spirv.ResourceLimits.of(), client_api, vendor, device_type, device_id
    )
    attach(op.find_all(gpu.Module), module, lambda: target)
