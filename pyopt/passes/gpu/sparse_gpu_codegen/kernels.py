"""A parallel loop of the sparsifier as a kernel."""

from itertools import combinations, count

from pyopt.analysis.aliasing import Aliases
from pyopt.dialects import arith, gpu, memref, scf
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.gpu.builders import build_kernel, build_module, size_fields
from pyopt.dialects.scf.builders import build_for
from pyopt.ir import (
    UNIT_ATTR,
    FloatType,
    IndexType,
    IntegerType,
    MemRefType,
    Operation,
    SymbolRefAttr,
    SymbolTables,
    Value,
    traits,
    types_of,
)
from pyopt.ir.reports import place_of
from pyopt.ir.symbols import symbol_uses
from pyopt.passes.gpu._declined import Declined
from pyopt.passes.gpu.sparse_gpu_codegen.streams import Stream, Uploads
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.effects import ALLOCATE, READ, own_effects
from pyopt.spec.mixed import constant_int, constant_of
from pyopt.transforms.sparse.loops import EMITTED_FROM


class KernelMaker:
    def __init__(self, threads: int) -> None:
        self.threads = threads
        self.tables = SymbolTables()
        self.containers: dict[Operation, gpu.Module] = {}
        self.numbers = count()

    def move(self, loop: Operation, rw: Rewriter) -> None:
        """upload the buffers; launch; download what the loop writes; free the buffers"""
        assert isinstance(loop, scf.Parallel)
        if EMITTED_FROM not in loop.attrs or loop.enclosing(gpu.Func) or loop.enclosing(gpu.Launch):
            raise Declined("")
        constants, scalars, buffers = _sorted_inputs(loop)
        written = _written(loop, buffers)
        uploads = Uploads(rw)
        on_device = {buffer: uploads.add(buffer) for buffer in buffers}
        arguments = [*scalars, *on_device.values()]
        with rw.saved():
            container = self._container(rw, loop)
            names = (f"kernel{number}" for number in self.numbers)
            name = next(name for name in names if name not in self.tables.symbols(container))
            rw.at_start(container.body)
            kernel = build_kernel(rw, name, types_of(arguments))
            _fill_kernel(rw, kernel, loop, constants, scalars + buffers)
        uploads.finish()
        one, threads = constant(rw, 1), constant(rw, self.threads)
        launched = rw.value(
            gpu.LaunchFunc,
            **size_fields([one] * 3, [threads, one, one]),
            kernel=SymbolRefAttr.get(container.sym_name, name),
            kernel_operands=arguments,
            async_token=gpu.TOKEN,
        )
        stream = Stream(rw, launched)
        for buffer in written:
            stream.bring_back(buffer, on_device.pop(buffer))
        tokens = [stream.token]
        for device in on_device.values():
            stream = Stream(rw)
            stream.free(device)
            tokens.append(stream.token)
        rw.op(gpu.Wait, tokens)
        rw.erase(loop)

    def _container(self, rw: Rewriter, loop: Operation) -> gpu.Module:
        module = loop.enclosing_with(traits.SYMBOL_TABLE)
        assert module is not None
        if module not in self.containers:
            body = module.regions[0].entry
            container = next((op for op in body.ops if isinstance(op, gpu.Module)), None)
            if container is None:
                rw.at_start(body)
                container = build_module(rw, "sparse_kernels")
                container.detach()
                self.tables.insert(module, container, body.first_op)
            module.set_attr(gpu.CONTAINER, UNIT_ATTR)
            self.containers[module] = container
        return self.containers[module]


def _sorted_inputs(loop: scf.Parallel) -> tuple[list[Value], list[Value], list[Value]]:
    """The constants, the other scalars, and the buffers."""
    if loop.results:
        raise Declined("it has a reduction")
    if [constant_int(value) for value in loop.lower_bound + loop.step] != [0, 1]:
        raise Declined("it does not count one index up from 0")
    if symbol_uses(loop):
        raise Declined("it names a function or a global of the host")
    constants, scalars, buffers = [], [], []
    for value in dict.fromkeys(loop.regions[0].captured_values() + loop.operands):
        type = value.type
        if constant_of(value) is not None:
            constants.append(value)
        elif isinstance(type, FloatType | IntegerType | IndexType):
            scalars.append(value)
        elif isinstance(type, MemRefType) and _can_upload(value, loop):
            buffers.append(value)
        else:
            raise Declined(f"a kernel cannot be given its '{type}'")
    return constants, scalars, buffers


def _can_upload(buffer: Value, loop: Operation) -> bool:
    """The copy has the plain layout, which only loads and stores do not notice."""
    type = memref_type(buffer)
    if not type.ranked or isinstance(type.element, MemRefType):
        return False
    if type.layout is None and type.space is None:
        return True
    return all(
        isinstance(op, memref.Load | memref.Store) for op in buffer.users if loop.contains(op)
    )


def _written(loop: scf.Parallel, buffers: list[Value]) -> list[Value]:
    aliases = Aliases()
    targets: set[Value] = set()
    for op in loop.body.walk():
        effects = own_effects(op)
        if effects is None or any(effect.value is None for effect in effects):
            raise Declined(f"the {op.name} at {place_of(op)} has effects beyond its buffers")
        targets.update(e.value for e in effects if e.value and e.kind not in (READ, ALLOCATE))
    views = [target for target in targets if loop.defines(target)]
    written = [b for b in buffers if b in targets or any(aliases.may_alias(b, v) for v in views)]
    if any(aliases.may_alias(one, other) for one, other in combinations(written, 2)):
        raise Declined("it writes two buffers that may overlap")
    return written


def _fill_kernel(
    rw: Rewriter, kernel: gpu.Func, loop: scf.Parallel, constants: list[Value], passed: list[Value]
) -> None:
    """Thread t of n runs the iterations t, t + n, and so on."""
    rw.at_end(kernel.body.entry)
    copies = dict(zip(passed, kernel.body.args, strict=True))
    for value in constants:
        assert value.producer is not None
        rw.clone(value.producer, copies)
    queries = gpu.BlockId, gpu.BlockDim, gpu.ThreadId, gpu.GridDim
    block, size, thread, grid = [rw.value(query, dimension="x") for query in queries]
    first = rw.value(arith.AddI, rw.value(arith.MulI, block, size), thread)
    strided = build_for(rw, first, copies[loop.upper_bound[0]], rw.value(arith.MulI, size, grid))
    rw.op(gpu.Return)
    copies[loop.body.args[0]] = strided.induction_var
    rw.at_start(strided.body)
    for op in loop.body.body_ops:
        rw.clone(op, copies)
