"""Random chains of views of a memref, or of slices of a tensor, beside what NumPy makes of them."""

import random

import numpy as np

from pyopt.dialects import func, memref, tensor
from pyopt.dialects._reshapes import consecutive_groups
from pyopt.dialects._slice_lists import static_part
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.memref import builders as memrefs
from pyopt.dialects.memref.view_types import transposed_type
from pyopt.dialects.tensor import builders as tensors
from pyopt.ir import DYNAMIC, AffineMap, FunctionType, Source, i64, index, types_of
from pyopt.ir.strides import with_dynamic_layout
from pyopt.parser.file import parse_source
from pyopt.printer.file import print_op
from pyopt.spec.builder import Builder


class Chain:
    """`@f(input, *numbers)` gives `expected`; a memref chain gives its sizes and some elements."""

    def __init__(self, seed, kind):
        self.random = random.Random(seed)
        shape = [self.random.choice([1, 2, 4, 6]) for _ in range(self.random.randint(1, 3))]
        self.input = self.array = np.arange(np.prod(shape), dtype=np.int64).reshape(shape)
        self.numbers = []
        self.input_type = f"{kind}<{'x'.join(map(str, shape))}xi64>"
        text = f"func.func @f(%input: {self.input_type}) {{ return }}"
        module = parse_source(Source("chain", text))
        (function,) = module.find_all(func.Func)
        self.block = function.regions[0].entry
        self.b = Builder(self.block.terminator)
        self.value = self.block.args[0]
        self.is_memref = kind == "memref"
        self.build = memrefs if self.is_memref else tensors
        steps = [self.slice, self.slice, self.hide, self.reveal, self.expand, self.collapse]
        steps += [self.transpose] if self.is_memref else [self.pad, self.insert, self.concat]
        for _ in range(self.random.randint(2, 6)):
            self.random.choice(steps)()
        results, self.expected = self.observe()
        self.block.terminator.set_operands(results)
        function.update(function_type=FunctionType.get(self.block.arg_types, types_of(results)))
        self.result_types = types_of(results)
        self.text = print_op(module)

    def as_value(self, number):
        """A constant, or an argument that no pass can see through."""
        if self.random.random() < 0.6:
            return constant(self.b, number)
        self.numbers.append(number)
        return self.block.add_arg(index)

    def mixed(self, numbers):
        return [n if self.random.random() < 0.6 else self.as_value(n) for n in numbers]

    def part(self):
        """Offsets, sizes and strides; the unit dimensions to drop; and NumPy's index."""
        offsets, sizes, strides = [], [], []
        for extent in self.array.shape:
            offsets.append(self.random.choice([0, self.random.randrange(extent)]))
            strides.append(self.random.choice([1, 1, 1, 2]))
            most = len(range(offsets[-1], extent, strides[-1]))
            sizes.append(self.random.choice([1, most, self.random.randint(1, most)]))
        lists = [self.mixed(numbers) for numbers in (offsets, sizes, strides)]
        dropped = [d for d, n in enumerate(lists[1]) if n == 1 and self.random.random() < 0.4]
        where = [slice(o, o + n * s, s) for o, n, s in zip(offsets, sizes, strides, strict=True)]
        for dim in dropped:
            where[dim] = offsets[dim]
        return lists, dropped, (*where, ...)

    def slice(self):
        lists, dropped, where = self.part()
        make = memrefs.subview if self.is_memref else tensors.extract_slice
        self.value = make(self.b, self.value, *lists, None, dropped)
        self.array = self.array[where]

    def insert(self):
        lists, dropped, where = self.part()
        taken = tensors.extract_slice(self.b, self.value, *lists, None, dropped)
        part = self.array[where]
        if self.random.random() < 0.7:
            sizes = [self.as_value(n) for n in part.shape]
            dynamic = [n for n, known in zip(sizes, taken.type.shape, strict=True) if known < 0]
            filler = constant(self.b, -7, i64)
            taken, part = self.b.value(tensor.Splat, filler, dynamic, aggregate=taken.type), -7
        self.value = tensors.insert_slice(self.b, taken, self.value, *lists)
        self.array = self.array.copy()
        self.array[where] = part

    def recast(self, shape):
        type = self.value.type.with_shape(shape)
        if self.is_memref and self.random.random() < 0.4:
            type = with_dynamic_layout(type)
        self.value = self.build.cast_if_needed(self.b, self.value, type)

    def hide(self):
        self.recast([self.random.choice([n, DYNAMIC]) for n in self.value.type.shape])

    def reveal(self):
        pairs = zip(self.value.type.shape, self.array.shape, strict=True)
        self.recast([self.random.choice(pair) for pair in pairs])

    def expand(self):
        if not 0 < self.array.ndim < 4:
            return
        shape, sizes, lengths = [], [], []
        for stated, size in zip(self.value.type.shape, self.array.shape, strict=True):
            factor = self.random.choice([n for n in (1, 2, 3) if size % n == 0])
            group = self.random.choice([[size], [factor, size // factor], [size // factor, factor]])
            shape += group
            lengths.append(len(group))
            if stated == DYNAMIC:
                group = self.mixed(group)
                if DYNAMIC not in static_part(group):
                    group[0] = self.as_value(group[0])
            sizes += group
        self.value = self.build.expand_shape(self.b, self.value, consecutive_groups(lengths), sizes)
        self.array = self.array.reshape(shape)

    def collapse(self):
        if self.array.ndim < 2:
            return
        lengths = [1] * (self.array.ndim - 1)
        dim = self.random.randrange(len(lengths))
        lengths[dim] = 2
        shape, groups = self.array.shape, consecutive_groups(lengths)
        merged = self.array.reshape([*shape[:dim], -1, *shape[dim + 2 :]])
        if self.is_memref:
            is_view = np.shares_memory(merged, self.array)
            if not is_view or memref.view_types.collapsed_type(self.value.type, groups) is None:
                return
        self.value, self.array = self.build.collapse_shape(self.b, self.value, groups), merged

    def transpose(self):
        order = self.random.sample(range(self.array.ndim), self.array.ndim)
        if order:
            map = AffineMap.selecting(len(order), order)
            type = transposed_type(self.value.type, map)
            self.value = self.b.value(memref.Transpose, self.value, permutation=map, result=type)
            self.array = self.array.transpose(order)

    def pad(self):
        if self.array.ndim:
            low, high = ([self.random.choice([0, 0, 1]) for _ in self.array.shape] for _ in "lh")
            filler = constant(self.b, -1, i64)
            op = tensors.pad(self.b, self.value, self.mixed(low), self.mixed(high), filler)
            self.value = op.result
            self.array = np.pad(self.array, list(zip(low, high, strict=True)), constant_values=-1)

    def concat(self):
        if self.array.ndim:
            first, dim = self.value, self.random.randrange(self.array.ndim)
            self.hide()
            type = first.type.with_shape([DYNAMIC] * self.array.ndim)
            self.value = self.b.value(tensor.Concat, [first, self.value], dim=dim, result=type)
            self.array = np.concatenate([self.array, self.array], dim)

    def observe(self):
        results = [self.build.dim(self.b, self.value, dim) for dim in range(self.array.ndim)]
        expected = list(self.array.shape)
        last = tuple(size - 1 for size in self.array.shape)
        for at in last, tuple(self.random.randrange(size) for size in self.array.shape):
            read = memref.Load if self.is_memref else tensor.Extract
            results.append(self.b.value(read, self.value, [self.as_value(n) for n in at]))
            expected.append(int(self.array[at]))
        if not self.is_memref:
            results.append(self.value)
            expected.append(self.array.tolist())
        return results, expected
