from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Self

from pyopt.dialects import gpu, llvm
from pyopt.dialects._devices import RecordWithDefaults
from pyopt.dialects.spirv import names
from pyopt.ir import Formatter, IntegerAttr, i32
from pyopt.spec.kinds import ARRAY_ATTR, BOOL_ATTR, I32_ARRAY, I32_ATTR, TYPE_ATTR, AttrOf
from pyopt.spec.parametric import DialectAttr, EnumAttr, Stripped

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser

UNKNOWN = "Unknown"


def _one_of(p: Parser, known: Sequence[str], noun: str) -> str:
    start = p.position
    word = p.keyword()
    if word not in known:
        raise p.error(f"unknown {noun}: {word}", start)
    return word


class StorageClass(EnumAttr, name="spirv.storage_class"):
    cases = names.STORAGE_CLASSES


class Scope(EnumAttr, name="spirv.scope"):
    cases = "CrossDevice Device Workgroup Subgroup Invocation QueueFamily ShaderCallKHR".split()


class Requirements(DialectAttr, name="spirv.vce"):
    """A version, with capabilities and extensions."""

    version: str
    capabilities: tuple[str, ...]
    extensions: tuple[str, ...]

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        version = _one_of(p, names.VERSIONS, "version")
        p.expect(",")
        capabilities = p.delimited("[", lambda: _one_of(p, names.CAPABILITIES, "capability"), "]")
        p.expect(",")
        extensions = p.delimited("[", lambda: _one_of(p, names.EXTENSIONS, "extension"), "]")
        p.expect(">")
        return cls(version, tuple(capabilities), tuple(extensions))

    def format_body(self, f: Formatter) -> str:
        return f"<{self.version}, [{', '.join(self.capabilities)}], [{', '.join(self.extensions)}]>"


class MatrixProperties(llvm.Record, name="spirv.coop_matrix_props_khr"):
    """A matrix product that a device has."""

    keys: ClassVar = {
        **dict.fromkeys(["m_size", "n_size", "k_size"], I32_ATTR),
        **dict.fromkeys(["a_type", "b_type", "c_type", "result_type"], TYPE_ATTR),
        "acc_sat": BOOL_ATTR,
        "scope": Stripped(Scope, "scope"),
    }
    required = tuple(keys)


class EntryPoint(llvm.Record, name="spirv.entry_point_abi"):
    """How a kernel is launched."""

    keys: ClassVar = {
        "workgroup_size": I32_ARRAY,
        "subgroup_size": I32_ATTR,
        "target_width": I32_ATTR,
    }


class ResourceLimits(RecordWithDefaults, name="spirv.resource_limits"):
    """How much a device has of memory and threads."""

    keys: ClassVar = {
        "max_compute_shared_memory_size": I32_ATTR,
        "max_compute_workgroup_invocations": I32_ATTR,
        "max_compute_workgroup_size": ARRAY_ATTR,
        "subgroup_size": I32_ATTR,
        "min_subgroup_size": I32_ATTR,
        "max_subgroup_size": I32_ATTR,
        "cooperative_matrix_properties_khr": ARRAY_ATTR,
        "cooperative_matrix_properties_nv": ARRAY_ATTR,
    }
    defaults: ClassVar = {
        "max_compute_shared_memory_size": 16384,
        "max_compute_workgroup_invocations": 128,
        "max_compute_workgroup_size": [IntegerAttr.get(size, i32) for size in (128, 128, 64)],
        "subgroup_size": 32,
    }


_REQUIREMENTS = AttrOf(Requirements, "#spirv.vce")
_LIMITS = AttrOf(ResourceLimits, "#spirv.resource_limits")


class TargetEnv(gpu.Target, name="spirv.target_env"):
    """A SPIR-V device. Its type counts only if its vendor is known, and its id only if both are."""

    requirements: Requirements
    limits: ResourceLimits
    client_api: str = UNKNOWN
    vendor: str = UNKNOWN
    device_type: str = UNKNOWN
    device_id: int | None = None

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        requirements = _REQUIREMENTS.unwrap(_REQUIREMENTS.parse(p))
        p.expect(",")
        api = vendor = device_type = UNKNOWN
        device_id = None
        if p.accept("api"):
            p.expect("=")
            api = _one_of(p, names.CLIENT_APIS, "client API")
            p.expect(",")
        if p.peek_keyword():
            vendor = _one_of(p, names.VENDORS, "vendor")
            if p.accept(":"):
                device_type = _one_of(p, names.DEVICE_TYPES, "device type")
                device_id = p.integer() if p.accept(":") else None
            p.expect(",")
        limits = _LIMITS.unwrap(_LIMITS.parse(p))
        p.expect(">")
        return cls(requirements, limits, api, vendor, device_type, device_id)

    def format_body(self, f: Formatter) -> str:
        device = [self.vendor, self.device_type, str(self.device_id), UNKNOWN]
        if self.device_id is None:
            device[2] = UNKNOWN
        parts = [
            f.text(self.requirements),
            "" if self.client_api == UNKNOWN else f"api={self.client_api}",
            ":".join(device[: device.index(UNKNOWN)]),
            f.text(self.limits),
        ]
        return f"<{', '.join(filter(None, parts))}>"
