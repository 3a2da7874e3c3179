"""Replacing gpu.module ops by their compiled code."""

from pyopt.dialects import gpu
from pyopt.dialects._devices import LLVMTarget
from pyopt.ir import Attribute
from pyopt.rewrite.rewriter import Rewriter
from pyopt.targets.gpu.amd import AmdSerializer
from pyopt.targets.gpu.nvidia import NvidiaSerializer
from pyopt.targets.gpu.serializer import Serializer, Settings

_SERIALIZERS: dict[str, type[Serializer]] = {"nvvm": NvidiaSerializer, "rocdl": AmdSerializer}


def replace_by_binaries(modules: list[gpu.Module], settings: Settings) -> None:
    users: dict[Attribute, list[gpu.Module]] = {}
    for module in modules:
        if not module.targets:
            error = module.plain_error("the module has no target attributes")
            raise error.hint("add one with --nvvm-attach-target or --rocdl-attach-target")
        for target in dict.fromkeys(module.targets):
            users.setdefault(target, []).append(module)
    serializers = {target: _serializer(target, settings, on[0]) for target, on in users.items()}
    objects = {
        (module, target): made
        for target, on in users.items()
        for module, made in zip(on, serializers[target].objects(on), strict=True)
    }
    for module in modules:
        Rewriter(module).replace_with(
            module,
            gpu.Binary,
            sym_name=module.sym_name,
            offloading_handler=module.offloading_handler or gpu.SelectObject(),
            objects=[objects[module, target] for target in module.targets or []],
        )


def _serializer(target: Attribute, settings: Settings, module: gpu.Module) -> Serializer:
    if isinstance(target, LLVMTarget):
        return _SERIALIZERS[target.dialect_name](target, settings)
    raise module.plain_error("serialisation to SPIR-V is not built yet")
