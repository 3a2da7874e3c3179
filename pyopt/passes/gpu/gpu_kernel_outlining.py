from typing import Annotated

from pyopt.dialects import gpu
from pyopt.dialects.gpu.builders import build_module
from pyopt.ir import (
    UNIT_ATTR,
    Attribute,
    IRError,
    Operation,
    SymbolRefAttr,
    SymbolTables,
    clone_op,
    symbol_name,
    traits,
)
from pyopt.ir.batching import require_whole_module
from pyopt.ir.numbered_names import NumberedNames
from pyopt.ir.reports import remark_missed, remark_passed
from pyopt.ir.symbols import symbol_references, symbol_uses
from pyopt.parser.file import parse_attribute
from pyopt.passes.options import UsageError
from pyopt.passes.registry import define_pass
from pyopt.spec.builder import Builder
from pyopt.transforms.gpu_outlining import move_to_kernel, replace_with_call


@define_pass(on="builtin.module", title="GpuKernelOutliningPass", separable=True)
def gpu_kernel_outlining(
    module: Operation,
    *,
    data_layout_str: Annotated[str, "A #dlti.dl_spec to put on each kernel's module"] = "",
) -> None:
    """Move the body of each gpu.launch to a kernel function, in a gpu.module of its own.

        func.func @f(%m) { gpu.launch blocks(...) threads(%i, ...) { use(%m, %i) } }
    =>
        func.func @f(%m) { gpu.launch_func @f_kernel::@f_kernel ... args(%m) }
        gpu.module @f_kernel { gpu.func @f_kernel(%m) kernel { use(%m, gpu.thread_id x) } }

    The functions and globals that the body names are copied into the module. A launch can choose
    its names with `module(@m)` and `function(@f)`.
    """
    _Outliner(module, _parse_layout(data_layout_str)).run()


def _parse_layout(text: str) -> Attribute | None:
    if not text:
        return None
    from pyopt.dialects import dlti

    try:
        layout = parse_attribute(text)
    except IRError as error:
        problem = error.diagnostics[0].message
        raise UsageError(f"gpu-kernel-outlining: data-layout-str: {problem}") from None
    if not isinstance(layout, dlti.Spec):
        raise UsageError(f"gpu-kernel-outlining: data-layout-str is not a #dlti.dl_spec: {text}")
    return layout


class _Outliner:
    def __init__(self, module: Operation, layout: Attribute | None) -> None:
        self.module = module
        self.layout = layout
        self.tables = SymbolTables()
        self.names: dict[Operation, NumberedNames] = {}

    def run(self) -> None:
        for function in self.module.regions[0].entry.ops:
            if symbol_name(function) is not None and function.name == "builtin.module":
                _Outliner(function, self.layout).run()
                continue
            after = function.next_op
            for launch in function.find_all(gpu.Launch):
                if symbol_name(function) is None:
                    remark_missed(launch, "not outlined: it is not in a function of this module")
                else:
                    self._outline(launch, after)
                    self.module.set_attr(gpu.CONTAINER, UNIT_ATTR)

    def _unique(self, table: Operation, stem: str) -> str:
        if table not in self.names:
            self.names[table] = NumberedNames(table, self.tables.symbols(table).__contains__)
        return self.names[table].new(stem)

    def _outline(self, launch: gpu.Launch, before: Operation | None) -> None:
        host = launch.enclosing_with(traits.SYMBOL)
        assert host is not None
        name = launch.function or f"{symbol_name(host)}_kernel"
        container = self._container(launch, launch.module or name, before)
        name = self._unique(container, name)
        captured = launch.body.captured_values()
        kernel = move_to_kernel(launch, name, captured)
        self.tables.insert(container, kernel)
        self._copy_symbols(kernel, container)
        reference = SymbolRefAttr.get(container.sym_name, name)
        remark_passed(launch, f"outlined as {reference}")
        replace_with_call(launch, reference, captured)

    def _container(self, launch: gpu.Launch, name: str, before: Operation | None) -> gpu.Module:
        container = None
        if launch.module:
            require_whole_module()  # launches in any function may name it
            container = self.tables.lookup(self.module, name)
        if not isinstance(container, gpu.Module):
            b = Builder()
            b.locate(launch)
            container = build_module(b, self._unique(self.module, name))
            self.tables.insert(self.module, container, before)
        if self.layout is not None:
            container.set_attr("dlti.dl_spec", self.layout)
        return container

    def _copy_symbols(self, kernel: gpu.Func, container: gpu.Module) -> None:
        pending: list[Operation] = [kernel]
        while pending:
            user = pending.pop()
            for reference in [used for _, used in symbol_uses(user)] + symbol_references(user):
                if len(reference.path) == 1 and self.tables.lookup(container, reference) is None:
                    original = self.tables.lookup(self.module, reference)
                    if original is not None:
                        pending.append(clone_op(original, {}))
                        self.tables.insert(container, pending[-1])
