"""What the host does besides launching: waiting, and managing the device's memory."""

from pyopt.dialects._shaped import check_dynamic_sizes, memref_type
from pyopt.dialects.gpu.streams import ASYNC_TOKEN, WAITS, AsyncOp
from pyopt.ir import compatible_types, element_type
from pyopt.ir.strides import layout_map
from pyopt.spec.constraints import (
    ANY,
    ANY_MEMREF,
    I32,
    INDEX,
    UNRANKED_MEMREF,
    TypeCondition,
    container_of,
)
from pyopt.spec.effects import ALLOCATE, FREE, READ, WRITE
from pyopt.spec.fields import Flag, Operand, Operands, OptionalResult, Result
from pyopt.spec.op import Op


class Wait(AsyncOp, name="gpu.wait"):
    """Blocks until its dependencies are done or, with `async`, joins them into one token."""

    async_token = OptionalResult(ASYNC_TOKEN)
    syntax = WAITS + "attr_dict"


class Alloc(AsyncOp, name="gpu.alloc"):
    """Allocates memory on the device."""

    dynamic_sizes = Operands(INDEX)
    symbol_operands = Operands(INDEX)
    host_shared = Flag("hostShared")
    memref = Result(ANY_MEMREF, effects=ALLOCATE)
    async_token = OptionalResult(ASYNC_TOKEN)
    syntax = (
        WAITS
        + """[space "host_shared" host_shared] space "(" dynamic_sizes ")"
        [nospace "[" symbol_operands "]"] attr_dict ":" type{memref}"""
    )

    def verify_types(self) -> None:
        type = memref_type(self.memref)
        check_dynamic_sizes(self, type, self.dynamic_sizes)
        symbols = 0 if type.layout is None else layout_map(type).symbol_count
        if len(self.symbol_operands) != symbols:
            raise self.error("symbol operand count does not equal memref symbol count")


class Dealloc(AsyncOp, name="gpu.dealloc"):
    """Frees what gpu.alloc gave."""

    memref = Operand(ANY_MEMREF, effects=FREE)
    async_token = OptionalResult(ASYNC_TOKEN)
    syntax = WAITS + 'memref attr_dict ":" type{memref}'


class Memcpy(AsyncOp, name="gpu.memcpy"):
    """Copies a buffer to, from or within the device."""

    dst = Operand(ANY_MEMREF, effects=WRITE)
    src = Operand(ANY_MEMREF, effects=READ)
    async_token = OptionalResult(ASYNC_TOKEN)
    syntax = WAITS + 'dst "," src ":" type{dst} "," type{src} attr_dict'

    def verify_types(self) -> None:
        if element_type(self.dst.type) is not element_type(self.src.type):
            raise self.error("arguments have incompatible element type")
        if not compatible_types(self.dst.type, self.src.type):
            raise self.error("arguments have incompatible shape")


class Memset(AsyncOp, name="gpu.memset"):
    """Fills a buffer with one value."""

    dst = Operand(ANY_MEMREF, effects=WRITE)
    value = Operand()
    async_token = OptionalResult(ASYNC_TOKEN)
    type_rules = (
        TypeCondition(
            ("dst", "value"),
            lambda dst, value: element_type(dst) is element_type(value),
            "all of {dst, value} have same element type",
        ),
    )
    syntax = WAITS + 'dst "," value ":" type{dst} "," type{value} attr_dict'


class HostMapping(Op):
    value = Operand(container_of(UNRANKED_MEMREF, ANY))
    syntax = 'value attr_dict ":" type{value}'


class HostRegister(HostMapping, name="gpu.host_register"):
    """Lets the device use a buffer of the host."""


class HostUnregister(HostMapping, name="gpu.host_unregister"):
    """Undoes gpu.host_register."""


class SetDefaultDevice(Op, name="gpu.set_default_device"):
    """Chooses the device that later ops use."""

    dev_index = Operand(I32)
    global_effects = WRITE
    syntax = "attr_dict dev_index"
