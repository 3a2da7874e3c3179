"""One function, copied out with all that it refers to, and made ready to call from Python."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pyopt.api.arrays import dtypes, is_array
from pyopt.api.function import Signature
from pyopt.checking import guards
from pyopt.dialects import bufferization, func, llvm, memref
from pyopt.dialects._shaped_builders import dim
from pyopt.ir import (
    DYNAMIC,
    Block,
    FloatType,
    FunctionType,
    IRError,
    MemRefType,
    Operation,
    ShapedType,
    Source,
    SymbolTables,
    TensorType,
    Type,
    VectorType,
    clone_op,
    format_symbol,
    quote,
    symbol_name,
)
from pyopt.ir.diagnostics import handling
from pyopt.ir.symbols import symbol_references, symbol_uses
from pyopt.parser.file import parse_source
from pyopt.passes.manager import run_passes
from pyopt.printer.file import print_op
from pyopt.printer.options import PrintOptions
from pyopt.spec.builder import Builder
from pyopt.spec.functions import FunctionLike
from pyopt.spec.verifier import verify
from pyopt.targets.jit import native, runtime
from pyopt.targets.jit.words import is_scalar

ENTRY = "pyopt_check_entry"
_HARMLESS = (
    "malloc calloc realloc aligned_alloc free memcpy memmove memset strlen"
    " printf puts putchar abort exit ldexp ldexpf"
).split()


class Unrunnable(Exception):
    """Says why, to follow "it" or the function's name."""


class Hopeless(Unrunnable):
    """It ran, and proved nothing. Nor would a later version, in which the guards see less."""


def defined_functions(module: Operation, prefix: str = "") -> Iterator[tuple[str, FunctionLike]]:
    """With their names, as `@inner::@f` in a nested module."""
    unnamed = 0
    for op in module.regions[0].entry.ops if module.name == "builtin.module" else ():
        name = symbol_name(op)
        if isinstance(op, (func.Func, llvm.Func)) and not op.is_declaration:
            yield prefix + format_symbol(op.sym_name), op
        elif op.name == "builtin.module":
            unnamed += name is None
            label = f"module{unnamed}" if name is None else format_symbol(name)
            yield from defined_functions(op, f"{prefix}{label}::")


def reachable(function: Operation, symbols: SymbolTables) -> list[Operation]:
    """The function, and the ops beside it that it needs."""
    assert function.parent is not None
    table = symbols.symbols(function.parent)
    is_fresh = False
    found = [function]
    seen = {function}
    for symbol in found:
        for reference in [r for op in symbol.walk() for r in symbol_references(op)]:
            if reference.root not in table and not is_fresh:  # a pass may have added it
                del symbols.tables[function.parent]
                table, is_fresh = symbols.symbols(function.parent), True
            other = table.get(reference.root)
            if other is not None and other not in seen:
                seen.add(other)
                found.append(other)
    return found


class Subject:
    def __init__(self, function: FunctionLike, parts: Sequence[Operation]) -> None:
        assert function.parent is not None
        self.name = function.sym_name
        self.module = clone_op(function.parent, {}, with_regions=False)
        block = self.module.regions[0].insert(Block())
        for part in parts:
            block.insert(clone_op(part, {}))
        self.is_lowered = isinstance(function, llvm.Func)
        linkage = function.linkage if isinstance(function, llvm.Func) else ""
        self.is_private = not function.is_public or linkage in ("private", "internal")
        self.type = FunctionType.get(function.input_types, function.output_types)
        self.text = print_op(self.module, PrintOptions(generic=True))

    def lowered(self, type: FunctionType, strict: bool) -> tuple[Operation, Signature]:
        """A module in the llvm dialect whose ENTRY calls the function, and how to call that.

        `type` is the function's, or the one that it had before it was lowered to llvm.func.
        """
        module = clone_op(self.module, {})
        driver = _driver(self.name, type)
        entry = driver.regions[0].entry.ops[0]
        assert isinstance(entry, FunctionLike)
        signature = Signature(entry, entry.input_types, entry.output_types)
        try:
            with handling(lambda _: None):
                verify(module)
                _copy_shared_buffers(module)
                guards.add_guards(module, guards.ASSUMPTIONS if strict else guards.ACCESSES)
                if self.is_lowered:
                    run_passes(module, "lower-to-llvm")
                    run_passes(driver, "lower-to-llvm")
                    _link(driver, module)
                else:
                    module.regions[0].entry.insert(entry)
                    run_passes(module, "lower-to-llvm")
        except IRError as error:
            raise Unrunnable(f"cannot be compiled: {error.diagnostics[0].message}") from None
        _refuse_outside_calls(module)
        return module, signature


def passed_as(type: Type) -> Type:
    """The number or memref that stands for `type` in Python."""
    stand_in = type
    if isinstance(type, (TensorType, VectorType)) and type.ranked and dtypes(type.element):
        if not (isinstance(type, VectorType) and type.is_scalable):
            stand_in = MemRefType.get(type.shape, type.element)
    if not (is_array(stand_in) if isinstance(stand_in, MemRefType) else is_scalar(stand_in)):
        raise Unrunnable(f"takes or returns {type}, which the check cannot make or read")
    return stand_in


def _driver(name: str, type: FunctionType) -> Operation:
    """ENTRY, and a declaration of the function. Tensors and vectors cross ENTRY in memrefs.

    func.func @ENTRY(%given0: memref<4xf32>) -> memref<4xf32> {
      %in0 = bufferization.to_tensor %given0 restrict
      %out0 = func.call @f(%in0)
      %taken0 = memref.alloc()
      bufferization.materialize_in_destination %out0 in writable %taken0
      return %taken0
    """
    inward = [_unwrapped(f"%given{n}", f"%in{n}", t) for n, t in enumerate(type.inputs)]
    outward = [_wrapped(f"%out{n}", f"%taken{n}", t) for n, t in enumerate(type.results)]
    parameters = ", ".join(f"%given{n}: {passed_as(t)}" for n, t in enumerate(type.inputs))
    returned = ", ".join(str(passed_as(t)) for t in type.results)
    results = ", ".join(f"%out{n}" for n in range(len(outward)))
    arguments = ", ".join(value for value, _ in inward)
    lines = [
        f"func.func @{ENTRY}({parameters}) -> ({returned}) {{",
        "%zero = arith.constant 0 : index",
        *[text for _, text in inward],
        f"{results and results + ' = '}func.call {format_symbol(name)}({arguments}) : {type}",
        *[text for _, text in outward],
        f"return {', '.join(value for value, _ in outward)} {returned and ': ' + returned}",
        f'}}\n"func.func"() <{{sym_name = {quote(name)}, function_type = {type},',
        'sym_visibility = "private"}> ({}) : () -> ()',
    ]
    return parse_source(Source("<check>", "\n".join(lines)), True)


def _origin(type: ShapedType) -> str:
    return f"[{', '.join(['%zero'] * type.rank)}]"


def _unwrapped(given: str, name: str, type: Type) -> tuple[str, str]:
    """The value to pass, and the ops that make it."""
    buffer = passed_as(type)
    if isinstance(type, VectorType):
        padding = f"{name}_pad = ub.poison : {type.element}\n"
        read = f"vector.transfer_read {given}{_origin(type)}, {name}_pad : {buffer}, {type}"
        return name, f"{padding}{name} = {read}"
    if not isinstance(type, TensorType):
        return given, ""
    dense = TensorType.get(type.shape, type.element)
    text = f"{name} = bufferization.to_tensor {given} restrict : {buffer} to {dense}"
    if type is dense:
        return name, text
    return (
        f"{name}_sparse",
        f"{text}\n{name}_sparse = sparse_tensor.convert {name} : {dense} to {type}",
    )


def _wrapped(result: str, name: str, type: Type) -> tuple[str, str]:
    """The value to return, and the ops that make it."""
    buffer = passed_as(type)
    if isinstance(type, VectorType):
        write = f"vector.transfer_write {result}, {name}{_origin(type)} : {type}, {buffer}"
        return name, f"{name} = memref.alloc() : {buffer}\n{write}"
    if not isinstance(type, TensorType):
        return result, ""
    dense, text = TensorType.get(type.shape, type.element), ""
    if type is not dense:
        text = f"{result}_dense = sparse_tensor.convert {result} : {type} to {dense}\n"
        result += "_dense"
    sizes = [f"{name}_size{dim}" for dim, size in enumerate(type.shape) if size == DYNAMIC]
    for size in sizes:
        text += f"{size}_at = arith.constant {size.rpartition('size')[2]} : index\n"
        text += f"{size} = tensor.dim {result}, {size}_at : {dense}\n"
    text += f"{name} = memref.alloc({', '.join(sizes)}) : {buffer}\n"
    text += f"bufferization.materialize_in_destination {result} in writable {name}"
    return name, f"{text} : ({dense}, {buffer}) -> ()"


def _copy_shared_buffers(module: Operation) -> None:
    """A partly bufferized program has tensors that bufferization cannot take up again.

    to_tensor %m  =>  %own = memref.alloc(); memref.copy %m, %own; to_tensor %own restrict
    """
    for op in module.find_all(bufferization.ToTensor):
        type = op.buffer.type
        if not op.restrict and isinstance(type, MemRefType) and type.ranked:
            b = Builder(op)
            sizes = [dim(b, op.buffer, n) for n, size in enumerate(type.shape) if size == DYNAMIC]
            own = b.value(memref.Alloc, sizes, [], memref=type.with_layout(None))
            b.op(memref.Copy, op.buffer, own)
            op.update(buffer=own, restrict=True)


def _link(driver: Operation, module: Operation) -> None:
    present = SymbolTables().symbols(module)
    for name, op in SymbolTables().symbols(driver).items():
        if name not in present:
            module.regions[0].entry.insert(op)
        elif present[name].attrs.get("function_type") is not op.attrs.get("function_type"):
            raise Unrunnable("was lowered with another calling convention")


def _is_number(type: Type) -> bool:
    """A float, or a lowered complex number."""
    parts = type.fields if isinstance(type, llvm.StructType) else [type]
    return all(isinstance(part, FloatType) for part in parts or [type])


def _refuse_outside_calls(module: Operation) -> None:
    """Made-up arguments must never reach a function that could touch files or the network."""
    known = {*_HARMLESS, *runtime.names(), *native.NAMES}
    symbols = SymbolTables().symbols(module)
    for _, reference in symbol_uses(module):
        callee = symbols.get(reference.root)
        if isinstance(callee, llvm.Func) and callee.is_declaration:
            types = [*callee.input_types, *callee.output_types]
            is_maths = bool(callee.input_types) and all(map(_is_number, types))
            if not (is_maths or reference.root in known or reference.root.startswith("llvm.")):
                raise Unrunnable(f"calls {reference}, which the module does not define")
