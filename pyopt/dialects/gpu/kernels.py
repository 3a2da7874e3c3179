"""Device code: modules, their functions, and the binaries compiled from them."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from pyopt.dialects.gpu.attributions import (
    WORKGROUP_COUNT,
    Attributing,
    format_attributions,
    parse_attributions,
)
from pyopt.dialects.gpu.objects import Object, SelectObject, Target
from pyopt.ir import (
    UNIT_ATTR,
    Attribute,
    Block,
    FunctionType,
    Operation,
    StringAttr,
    format_symbol,
    symbol_name,
    traits,
)
from pyopt.spec.fields import BlockBody, Operands, OptionalProp, Prop
from pyopt.spec.function_syntax import SIGNATURE_ATTRS, format_signature, parse_signature
from pyopt.spec.functions import FunctionLike
from pyopt.spec.kinds import DICT_LIST, I32_ARRAY, SYMBOL_NAME, ArrayOf, AttrOf, Kind
from pyopt.spec.op import Op
from pyopt.spec.syntax import Directive

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer

KERNEL = "gpu.kernel"
_SIZES = I32_ARRAY.where(lambda sizes: len(sizes) == 3, "with 3 elements (if present)")
_SHOWN_IN_SIGNATURE = SIGNATURE_ATTRS | {
    KERNEL,
    WORKGROUP_COUNT,
    "workgroup_attrib_attrs",
    "private_attrib_attrs",
}


class Func(FunctionLike, Attributing, name="gpu.func"):
    """A function on the device. One marked `kernel` can be launched from the host."""

    function_type = Prop(AttrOf(FunctionType, "type attribute of function type"))
    workgroup_attrib_attrs = OptionalProp(DICT_LIST)
    private_attrib_attrs = OptionalProp(DICT_LIST)
    known_block_size = OptionalProp(_SIZES)
    known_grid_size = OptionalProp(_SIZES)
    known_cluster_size = OptionalProp(_SIZES)
    parents = ("gpu.module",)

    @property
    def sym_name(self) -> str:  # type: ignore[override]
        """Not a property of the op, as it is of other functions: the generic form shows that."""
        return symbol_name(self) or ""

    @property
    def is_kernel(self) -> bool:
        return KERNEL in self.attrs

    @property
    def first_attribution(self) -> int:
        return len(self.input_types)

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        state.set_attr("sym_name", StringAttr.get(p.symbol_name()))
        start = p.position
        signature = parse_signature(p, state)
        if len(signature.arguments) != len(signature.inputs):
            raise p.op_error("gpu.func requires named arguments", start)
        state.set_attr("function_type", FunctionType.get(signature.inputs, signature.results))
        buffers = parse_attributions(p, state, True)
        if p.accept("kernel"):
            state.set_attr(KERNEL, UNIT_ATTR)
        state.add_attrs(p.attr_dict("attributes"))
        state.add_region(p.region(signature.arguments + buffers))

    def print(self, p: Printer) -> None:
        p.write(" " + format_symbol(self.sym_name))
        p.write(format_signature(p, self, self.input_types, self.output_types))
        if len(self.body.args) > self.first_attribution:
            shared, private = self.workgroup_attributions, self.private_attributions
            p.write(format_attributions(p, "workgroup", shared, self.workgroup_attrib_attrs))
            p.write(format_attributions(p, "private", private, self.private_attrib_attrs))
        p.write(" kernel" if self.is_kernel else "")
        p.write(p.attr_dict(self.attrs, _SHOWN_IN_SIGNATURE, "attributes") + " ")
        p.region(self.body, entry_args=False)

    def verify_types(self) -> None:
        if self.is_kernel and self.output_types:
            raise self.error("expected void return type for kernel function")

    def verify_entry(self) -> None:
        if self.is_declaration:
            raise self.error("expected body with at least one block")
        args, inputs = self.body.args, self.input_types
        if len(args) < len(inputs) + self.workgroup_count:
            count = len(inputs) + self.workgroup_count
            raise self.error(f"expected at least {count} arguments to body region")
        for arg, type in zip(args, inputs, strict=False):
            if arg.type is not type:
                types = f"to be of type '{type}', got '{arg.type}'"
                raise self.error(f"expected body region argument #{arg.index} {types}")
        self.verify_attributions()


class Return(Op, name="gpu.return", traits=traits.PURE | traits.TERMINATOR):
    """Leaves a gpu.func with these results."""

    values = Operands()
    parents = ("gpu.func",)
    syntax = 'attr_dict [values ":" type{values}]'

    def verify(self) -> None:
        function = cast("Func", self.parent)
        wanted = function.output_types
        if len(wanted) != len(self.operands):
            error = self.error(f"expected {len(wanted)} result operands")
            raise error.note(function.loc, "return type declared here")
        for position, value in enumerate(self.operands):
            if value.type is not wanted[position]:
                raise self.error(f"unexpected type `'{value.type}'' for operand #{position}")


class _Handler(Kind[Attribute]):
    """Any attribute parses, so that the verifier is the one to refuse it."""

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, SelectObject)

    def can_store(self, attr: Attribute) -> bool:
        return True


_HANDLER = _Handler("any attribute with the `OffloadingTranslationAttrTrait` trait.")
_TARGETS = ArrayOf(AttrOf(Target, "target"), "array of GPU target attributes")
_OBJECTS = ArrayOf(AttrOf(Object, "object"), "an array of GPU object attributes")


class Module(
    Op,
    name="gpu.module",
    traits=traits.ISOLATED
    | traits.SYMBOL
    | traits.SYMBOL_TABLE
    | traits.GRAPH_REGIONS
    | traits.SINGLE_BLOCK
    | traits.NO_TERMINATOR
    | traits.NO_REGION_ARGUMENTS,
):
    """Code that is compiled for a device, as one unit."""

    sym_name = Prop(SYMBOL_NAME)
    targets = OptionalProp(_TARGETS.where(bool, "with at least 1 elements"))
    offloading_handler = OptionalProp(_HANDLER, "offloadingHandler")
    body_region = BlockBody()
    syntax = """sym_name ["<" offloading_handler ">"] [targets]
        attr_dict_with_keyword body_region"""

    @property
    def body(self) -> Block:
        return self.regions[0].blocks[0]

    def verify(self) -> None:
        for target in self.targets or ():
            target.verify_module(self)


def _parse_handler(p: Parser) -> tuple[Attribute]:
    if not p.accept("<"):
        return (SelectObject(),)
    handler = p.attribute()
    p.expect(">")
    return (handler,)


def _print_handler(p: Printer, op: Operation, handler: Attribute | None) -> None:
    if handler is not None and handler is not SelectObject():
        p.write(f"<{p.text(handler)}>")


class Binary(Op, name="gpu.binary", traits=traits.SYMBOL):
    """A gpu.module after compilation: an object for each target."""

    sym_name = Prop(SYMBOL_NAME)
    offloading_handler = OptionalProp(_HANDLER, "offloadingHandler")
    objects = Prop(_OBJECTS.where(bool, "with at least 1 elements"))
    handler = Directive(_parse_handler, _print_handler)
    syntax = "sym_name handler{offloading_handler} attr_dict objects"
