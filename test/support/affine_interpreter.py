"""Runs affine programs on integers, and is stricter than machine code.

It fails on an access out of bounds or after a dealloc, gives unset elements a value that spreads,
runs parallel loops backwards, and holds a DMA to having no effect until its wait.
"""

import itertools
import operator
from functools import cache, reduce

import numpy as np

from pyopt.ir import DYNAMIC, DenseAttr, VectorType, element_type, to_signed
from pyopt.ir.affine_expr import ADD, CEILDIV, CONSTANT, DIM, FLOORDIV, MOD, MUL, SYMBOL

UNSET = None

ARITHMETIC = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
    "maxsi": max,
    "minsi": min,
    "divsi": lambda a, b: abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1),
    "floordivsi": operator.floordiv,
    "ceildivsi": lambda a, b: -(-a // b),
    "remsi": lambda a, b: abs(a) % abs(b) * (-1 if a < 0 else 1),
    "index_cast": lambda a: a,
}
COMPARISONS = {"eq": operator.eq, "ne": operator.ne, "slt": operator.lt, "sle": operator.le}
COMPARISONS |= {"sgt": operator.gt, "sge": operator.ge}
REDUCTIONS = {"addi": "addi", "add": "addi", "muli": "muli", "mul": "muli"}
REDUCTIONS |= {"maxs": "maxsi", "maxsi": "maxsi", "mins": "minsi", "minsi": "minsi"}
IDENTITIES = {"addi": 0, "muli": 1, "maxsi": -(2**31), "minsi": 2**31 - 1}


def source_of(expr, dim_count):
    if expr.kind == CONSTANT:
        return f"({expr.value})"
    if expr.kind in (DIM, SYMBOL):
        return f"x[{expr.value + (dim_count if expr.kind == SYMBOL else 0)}]"
    forms = {ADD: "({}+{})", MUL: "({}*{})", MOD: "({}%{})", FLOORDIV: "({}//{})"}
    form = "(-(-{}//{}))" if expr.kind == CEILDIV else forms[expr.kind]
    return form.format(source_of(expr.lhs, dim_count), source_of(expr.rhs, dim_count))


@cache
def compiled(map):
    return eval(f"lambda x: ({''.join(source_of(r, map.dim_count) + ',' for r in map.results)})")


def lanewise(function, type, *operands):
    width = element_type(type).width

    def one(*values):
        return UNSET if UNSET in values else to_signed(int(function(*values)) % 2**width, width)

    if isinstance(type, VectorType):
        return np.frompyfunc(one, len(operands), 1)(*operands)
    return one(*operands)


def checked(buffer, at):
    assert buffer.flags.writeable, "access after a dealloc"
    for subscript, size in zip(at, buffer.shape, strict=True):
        assert 0 <= subscript < size, f"access at {at} to a buffer of shape {buffer.shape}"
    return tuple(at)


def vector_block(buffer, at, type):
    ends = [1] * (buffer.ndim - type.rank) + list(type.shape)
    checked(buffer, at)
    checked(buffer, [start + size - 1 for start, size in zip(at, ends, strict=True)])
    return buffer[tuple(slice(start, start + size) for start, size in zip(at, ends, strict=True))]


class Interpreter:
    """Each op is the method of its name. `printed` collects the output."""

    def __init__(self, module):
        self.functions = {op.sym_name: op for op in module.regions[0].entry.ops}
        self.values = {}
        self.printed = []
        self.transfers = {}

    def call(self, name, arguments):
        return self.block(self.functions[name].body.entry, arguments)

    def block(self, block, arguments=()):
        values = self.values
        values.update(zip(block.args, arguments, strict=True))
        op = block.first_op
        while op is not block.last_op:
            results = _method(op.info.name)(self, op, *[values[value] for value in op.operands])
            if len(op.results) == 1 and not op.regions:
                values[op.results[0]] = results
            elif op.results:
                values.update(zip(op.results, results, strict=True))
            op = op.next_op
        return [values[value] for value in op.operands]

    def at(self, applied):
        return compiled(applied.map)([self.values[value] for value in applied.operands])

    def arith(self, op, *operands):
        return lanewise(ARITHMETIC[op.info.short_name], op.results[0].type, *operands)

    def arith_constant(self, op):
        attr = op.attrs["value"]
        if isinstance(attr, DenseAttr):
            lanes = [attr.element(k).signed for k in range(attr.shaped.element_count)]
            return np.array(lanes, object).reshape(attr.shaped.shape)
        return attr.signed

    def arith_cmpi(self, op, *operands):
        return lanewise(COMPARISONS[op.predicate], op.results[0].type, *operands)

    def arith_select(self, op, test, one, other):
        return np.where(test != 0, one, other) if np.ndim(test) else one if test else other

    def ub_poison(self, op):
        return UNSET

    def func_call(self, op, *arguments):
        results = self.call(op.call_target.root, arguments)
        return results[0] if len(results) == 1 else results

    def scf_if(self, op, test):
        region = op.regions[0 if test else 1]
        return self.block(region.entry) if region.blocks else []

    def affine_if(self, op, *inputs):
        pairs = zip(compiled(op.condition.map)(inputs), op.condition.equalities, strict=True)
        return self.scf_if(op, all(n == 0 if is_equality else n >= 0 for n, is_equality in pairs))

    def affine_for(self, op, *operands):
        carried = operands[len(operands) - len(op.results) :]
        for counter in range(max(self.at(op.lower_bound)), min(self.at(op.upper_bound)), op.step):
            carried = self.block(op.body_block, [counter, *carried])
        return carried

    def affine_parallel(self, op, *operands):
        bounds = zip(op.lower_bounds, op.upper_bounds, op.steps, strict=True)
        ranges = [
            range(max(self.at(low)), min(self.at(up)), step)[::-1] for low, up, step in bounds
        ]
        yielded = [self.block(op.body_block, point) for point in itertools.product(*ranges)]
        return [
            self.reduced(kind, op.results[k].type, [each[k] for each in yielded])
            for k, kind in enumerate(op.reductions)
        ]

    def reduced(self, kind, type, values):
        name = REDUCTIONS[kind]
        return reduce(lambda a, b: lanewise(ARITHMETIC[name], type, a, b), values, IDENTITIES[name])

    def affine_apply(self, op, *inputs):
        return compiled(op.map)(inputs)[0]

    def affine_min(self, op, *inputs):
        return min(compiled(op.map)(inputs))

    def affine_max(self, op, *inputs):
        return max(compiled(op.map)(inputs))

    def affine_load(self, op, buffer, *inputs):
        return self.memref_load(op, buffer, *compiled(op.attrs["map"])(inputs))

    def affine_store(self, op, value, buffer, *inputs):
        self.memref_store(op, value, buffer, *compiled(op.attrs["map"])(inputs))

    def affine_vector_load(self, op, buffer, *inputs):
        type = op.results[0].type
        return vector_block(buffer, self.at(op.subscripts), type).reshape(type.shape).copy()

    def affine_vector_store(self, op, value, buffer, *inputs):
        vector_block(buffer, self.at(op.subscripts), op.value.type)[...] = value

    def transferred(self, op, side, count, strides):
        """The buffer of one side of a DMA, and the positions in it."""
        memref, subscripts = side
        buffer = self.values[memref]
        start = np.ravel_multi_index(checked(buffer, self.at(subscripts)), buffer.shape)
        stride, run = strides or (count, count)
        positions = [start + k // run * stride + k % run for k in range(count)]
        return buffer, np.unravel_index(positions, buffer.shape)

    def affine_dma_start(self, op, *operands):
        count, *strides = [self.values[value] for value in op.sizes]
        # The stride is on the side that is not just the block being copied.
        is_out = self.values[op.source[0]].size == count
        source, read = self.transferred(op, op.source, count, () if is_out else strides)
        target, written = self.transferred(op, op.destination, count, strides if is_out else ())
        target[written] = UNSET
        key = self.tag(op)
        assert key not in self.transfers, "a tag is in use twice"
        self.transfers[key] = source, read, source[read], target, written

    def tag(self, op):
        buffer = self.values[op.tag[0]]
        return id(buffer), checked(buffer, self.at(op.tag[1]))

    def affine_dma_wait(self, op, *operands):
        source, read, sent, target, written = self.transfers.pop(self.tag(op))
        target[written] = np.where(source[read] == sent, sent, UNSET)

    def memref_load(self, op, buffer, *at):
        return buffer[checked(buffer, at)]

    def memref_store(self, op, value, buffer, *at):
        buffer[checked(buffer, at)] = value

    def memref_alloc(self, op, *sizes):
        given = iter(sizes)
        shape = [next(given) if size == DYNAMIC else size for size in op.results[0].type.shape]
        return np.full(shape, UNSET, object)

    memref_alloca = memref_alloc

    def memref_dealloc(self, op, buffer):
        assert buffer.flags.writeable, "a buffer is freed twice"
        buffer.flags.writeable = False

    def memref_dim(self, op, buffer, axis):
        return buffer.shape[axis]

    def memref_cast(self, op, buffer):
        return buffer

    def memref_collapse_shape(self, op, buffer):
        return buffer.reshape(op.results[0].type.shape)

    def memref_subview(self, op, buffer):
        parts = [op.attrs[f"static_{name}"].values for name in ("offsets", "sizes", "strides")]
        slices = [slice(at, at + size * by, by) for at, size, by in zip(*parts, strict=True)]
        return buffer[tuple(slices)].reshape(op.results[0].type.shape)

    def vector_print(self, op, value):
        self.printed.append(value)

    def vector_broadcast(self, op, value):
        return np.broadcast_to(np.array(value, object), op.results[0].type.shape)

    def vector_step(self, op):
        return np.arange(op.results[0].type.shape[0]).astype(object)

    def vector_create_mask(self, op, *sizes):
        positions = np.indices(op.results[0].type.shape)
        return np.all([positions[k] < size for k, size in enumerate(sizes)], axis=0).astype(object)

    def vector_reduction(self, op, vector, *start):
        return self.reduced(op.kind, op.results[0].type, [*vector, *start])

    def lanes(self, op, buffer, type):
        """Each lane of a transfer that is in the buffer and in the mask, and its element."""
        axes = [
            result.value if result.kind == DIM else None for result in op.permutation_map.results
        ]
        start = [self.values[value] for value in op.indices]
        mask = None if op.mask is None else self.values[op.mask]
        for lane in np.ndindex(*type.shape):
            offsets = {
                axis: offset for axis, offset in zip(axes, lane, strict=True) if axis is not None
            }
            at = [first + offsets.get(axis, 0) for axis, first in enumerate(start)]
            if mask is None or mask[tuple(offsets[axis] for axis in sorted(offsets)) or 0]:
                if all(at[axis] < buffer.shape[axis] for axis in offsets):
                    yield lane, checked(buffer, at)

    def vector_transfer_read(self, op, buffer, *operands):
        type = op.results[0].type
        vector = np.full(type.shape, self.values[op.padding], object)
        for lane, at in self.lanes(op, buffer, type):
            vector[lane] = buffer[at]
        return vector

    def vector_transfer_write(self, op, vector, buffer, *operands):
        for lane, at in self.lanes(op, buffer, op.operands[0].type):
            buffer[at] = vector[lane]


@cache
def _method(name):
    return getattr(Interpreter, name.replace(".", "_"), None) or getattr(
        Interpreter, name.split(".")[0]
    )


def interpret(module, name, arguments):
    """What the function prints, and what its memref arguments then hold. Those are arrays of objects."""
    interpreter = Interpreter(module)
    interpreter.call(name, arguments)
    assert not interpreter.transfers, "a DMA is never awaited"
    return interpreter.printed, [each.tolist() for each in arguments if np.ndim(each)]
