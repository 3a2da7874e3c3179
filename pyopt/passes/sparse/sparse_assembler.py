from collections.abc import Iterator
from itertools import islice
from typing import Annotated

from pyopt.dialects import func, sparse_tensor
from pyopt.dialects.sparse_tensor import SparseType, encoding_of
from pyopt.dialects.sparse_tensor.layout import arrays_of
from pyopt.ir import DYNAMIC, FunctionType, Operation, SymbolTables, TensorType, Type, Value, index
from pyopt.ir.symbols import nearest_symbol_table, replace_symbol_uses
from pyopt.passes.registry import define_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.spec.builder import Builder
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.tensors import array_view

_C_INTERFACE = "llvm.emit_c_interface"


@define_pass(on="builtin.module", separable=True, follows_calls=True)
def sparse_assembler(
    module: Operation,
    *,
    direct_out: Annotated[
        bool, "Return a result's own buffers, and do not copy them to extra arguments"
    ] = False,
) -> None:
    """Wrap each public function so that it takes and returns the arrays of its sparse tensors.

    The function itself becomes private, as `@_internal_NAME`. For each array of a sparse result, the
    wrapper takes one more argument to copy it into. Sparse arguments need static shapes.

        func @f(%a: tensor<8x8xf32, #CSR>)    =>    func @f(%pos: tensor<?xindex>,
                                                            %crd: tensor<?xindex>,
                                                            %val: tensor<?xf32>)
    """
    tables = SymbolTables()
    renamed: dict[Operation, dict[str, str]] = {}
    wrappers = []
    for function in module.find_all(func.Func):
        table = nearest_symbol_table(function.parent)
        types = [*function.input_types, *function.output_types]
        if table is not None and function.is_public and any(map(encoding_of, types)):
            name = function.sym_name
            renamed.setdefault(table, {})[name] = _hide(function, table, tables)
            wrappers.append((function, name))
    for table, names in renamed.items():
        replace_symbol_uses(table, names)
    for function, name in wrappers:
        _wrap(function, name, direct_out)
    apply_greedily(module, OpTable())


def _hide(function: func.Func, table: Operation, tables: SymbolTables) -> str:
    taken, name = tables.symbols(table), "_internal_" + function.sym_name
    while name in taken:
        name = "_" + name
    taken[name] = function
    function.update(sym_name=name, sym_visibility="private")
    return name


def _array_types(type: Type) -> list[Type]:
    """Interleaved coordinates have a row for each entry. Nothing, unless `type` is sparse."""
    if not encoding_of(type):
        return []
    tensor = SparseType(type)
    return [
        TensorType.get(
            [*tensor.batch_shape, DYNAMIC, *[array.width] * (array.width > 1)],
            array.element(tensor),
        )
        for array in arrays_of(tensor.encoding)
    ]


def _wrap(function: func.Func, name: str, direct_out: bool) -> None:
    inputs = [new for type in function.input_types for new in _array_types(type) or [type]]
    if not direct_out:
        inputs += [new for type in function.output_types for new in _array_types(type)]
    b = Builder(function)
    wrapper = b.op(func.Func, sym_name=name, function_type=FunctionType.get(inputs, []))
    wrapper.set_attr(_C_INTERFACE, function.attrs.get(_C_INTERFACE))
    function.set_attr(_C_INTERFACE, None)
    given = iter(b.new_block(wrapper.body, inputs).args)
    arguments = [_argument(b, type, given) for type in function.input_types]
    call = b.op(func.Call, arguments, callee=function.sym_name, outputs=list(function.output_types))
    results: list[Value] = []
    for result in call.results:
        if not encoding_of(result):
            results.append(result)
        elif direct_out:
            results += [
                array_view(b, result, array) for array in arrays_of(SparseType(result).encoding)
            ]
        else:
            results += _copied_out(b, result, given)
    b.op(func.Return, results)
    wrapper.update(function_type=FunctionType.get(inputs, [value.type for value in results]))


def _argument(b: Builder, type: Type, given: Iterator[Value]) -> Value:
    if not encoding_of(type):
        return next(given)
    *levels, values = islice(given, len(_array_types(type)))
    assembled = b.op(sparse_tensor.Assemble, levels, values, result=type)
    if DYNAMIC in SparseType(type).dim_shape:
        raise assembled.plain_error(f"cannot assemble '{type}': its arrays do not give its shape")
    return assembled.result


def _copied_out(b: Builder, tensor: Value, given: Iterator[Value]) -> list[Value]:
    *level_types, value_type = types = _array_types(tensor.type)
    *levels, values = islice(given, len(types))
    lengths = {"lvl_lens": [index] * len(levels), "val_len": index}
    arrays = {"ret_levels": level_types, "ret_values": value_type}
    op = b.op(sparse_tensor.Disassemble, tensor, levels, values, **arrays, **lengths)
    return op.results[: len(types)]
