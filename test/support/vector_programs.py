"""Random programs of vector ops, each with the values that NumPy computes for it."""

import random

import numpy as np

KINDS = {
    "add": np.add,
    "mul": np.multiply,
    "maxsi": np.maximum,
    "minsi": np.minimum,
    "xor": np.bitwise_xor,
}


def listed(items):
    return ", ".join(map(str, items))


def shaped(kind, shape, element="i32"):
    return f"{kind}<{''.join(f'{size}x' for size in shape)}{element}>"


def affine_map(rank, dims):
    results = listed("0" if dim is None else f"d{dim}" for dim in dims)
    return f"affine_map<({listed(f'd{dim}' for dim in range(rank))}) -> ({results})>"


def reduced(kind, data, kept, acc, mask):
    """`acc`, whose dimensions are those of `data` in `kept`, combined with each lane that is on."""
    result = acc.data.copy()
    for lane in np.ndindex(*data.shape):
        if mask is None or mask.data[lane]:
            place = tuple(lane[dim] for dim in kept)
            result[place] = KINDS[kind](result[place], data[lane])
    return result


class Value:
    """Rank 0 is a scalar."""

    def __init__(self, name, data):
        self.name = name
        self.data = np.asarray(data)
        self.shape = self.data.shape
        self.rank = self.data.ndim
        self.element = {"bool": "i1", "int32": "i32", "int64": "index"}[self.data.dtype.name]
        self.type = shaped("vector", self.shape, self.element) if self.rank else self.element

    def __str__(self):
        return self.name

    @property
    def literal(self):
        text = str(self.data.tolist()).lower()
        if self.rank:
            return f"dense<{text}> : {self.type}"
        return text if self.element == "i1" else f"{text} : {self.type}"


class Program:
    """`kernel` takes its inputs as arguments, so that folds cannot see them, and prints results."""

    def __init__(self, seed, steps, length):
        self.random = random.Random(seed)
        self.lines, self.arguments, self.values, self.printed = [], [], [], []
        for _ in range(length):
            made = getattr(self, self.random.choice(steps))()
            self.values += [] if made is None else [made]
        self.printed += self.values[-1:] + self.random.sample(self.values, len(self.values) // 3)

    def kernel(self, name="kernel"):
        arguments = listed(f"{value}: {value.type}" for value in self.arguments)
        prints = [f"vector.print {value} : {value.type}" for value in self.printed]
        return "\n  ".join(
            [f"func.func @{name}({arguments}) {{", *self.lines, *prints, "return\n}"]
        )

    def caller(self, name, kernel):
        lines = [f"{value} = arith.constant {value.literal}" for value in self.arguments]
        types = listed(value.type for value in self.arguments)
        call = f"func.call @{kernel}({listed(self.arguments)}) : ({types}) -> ()"
        return "\n  ".join([f"func.func @{name}() {{", *lines, call, "return\n}"])

    def expected(self):
        return [int(number) for value in self.printed for number in value.data.flat]

    # Operands

    def chance(self, probability):
        return self.random.random() < probability

    def emit(self, text, data):
        value = Value(f"%v{len(self.lines)}", data)
        self.lines.append(f"{value} = {text.replace('RESULT', value.type)}")
        return value

    def given(self, data, constant=0.3):
        if self.chance(constant):
            return self.emit(f"arith.constant {Value('', data).literal}", data)
        self.arguments.append(Value(f"%a{len(self.arguments)}", data))
        return self.arguments[-1]

    def index(self, number, constant=0.5):
        return self.given(np.int64(number), constant)

    def numbers(self, shape):
        count = int(np.prod(shape))
        numbers = [self.random.randint(-9, 9) for _ in range(count)]
        return np.array(numbers[:1] * count if self.chance(0.15) else numbers, "int32").reshape(
            shape
        )

    def shape(self, rank=None):
        rank = self.random.randint(1, 3) if rank is None else rank
        return tuple(self.random.choice([1, 1, 2, 2, 3, 4]) for _ in range(rank))

    def of_shape(self, shape):
        known = [value for value in self.values if value.shape == tuple(shape)]
        if known and self.chance(0.7):
            return known[-1]
        return self.given(self.numbers(shape))

    def vector(self):
        known = [value for value in self.values if 0 < value.rank < 5 and value.data.size <= 48]
        return known[-1] if known and self.chance(0.9) else self.given(self.numbers(self.shape()))

    def permutation(self, count):
        return self.random.sample(range(count), count)

    def mask(self, shape):
        bounds = [self.random.choice([size, self.random.randint(0, size)]) for size in shape]
        lanes = np.zeros(shape, bool)
        lanes[tuple(slice(bound) for bound in bounds)] = True
        if self.chance(0.3):
            return self.given(self.numbers(shape) > 0)
        if self.chance(0.4) and all(bounds):
            return self.emit(f"vector.constant_mask [{listed(bounds)}] : RESULT", lanes)
        bounds = [b + 2 * (b == size) - (b == 0) for b, size in zip(bounds, shape, strict=True)]
        return self.emit(f"vector.create_mask {listed(map(self.index, bounds))} : RESULT", lanes)

    def position(self, value):
        depth = self.random.randint(1, value.rank)
        position = [self.random.randrange(size) for size in value.shape[:depth]]
        spelled = list(position)
        if self.chance(0.2):
            dim = self.random.randrange(depth)
            spelled[dim] = self.index(position[dim])
        return tuple(position), listed(spelled)

    def block(self, shape):
        sizes = [self.random.choice([size, self.random.randint(1, size)]) for size in shape]
        offsets = [self.random.randint(0, a - b) for a, b in zip(shape, sizes, strict=True)]
        return offsets, sizes

    # Rearrangements

    def extract(self):
        source = self.vector()
        position, spelled = self.position(source)
        text = f"vector.extract {source}[{spelled}] : RESULT from {source.type}"
        return self.emit(text, source.data[position])

    def insert(self):
        dest = self.vector()
        position, spelled = self.position(dest)
        part, data = self.of_shape(dest.shape[len(position) :]), dest.data.copy()
        data[position] = part.data
        return self.emit(f"vector.insert {part}, {dest}[{spelled}] : {part.type} into RESULT", data)

    def extract_slice(self):
        source = self.vector()
        offsets, sizes = self.block(source.shape[: self.random.randint(1, source.rank)])
        data = source.data[tuple(slice(o, o + s) for o, s in zip(offsets, sizes, strict=True))]
        where = f"{{offsets = {offsets}, sizes = {sizes}, strides = {[1] * len(sizes)}}}"
        text = f"vector.extract_strided_slice {source} {where} : {source.type} to RESULT"
        return self.emit(text, data)

    def insert_slice(self):
        dest = self.vector()
        offsets, sizes = self.block(dest.shape)
        dropped = self.random.choice([0, 0, self.random.randrange(dest.rank)])
        sizes[:dropped] = [1] * dropped
        part, data = self.of_shape(sizes[dropped:]), dest.data.copy()
        data[tuple(slice(o, o + s) for o, s in zip(offsets, sizes, strict=True))] = part.data
        where = f"{{offsets = {offsets}, strides = {[1] * part.rank}}}"
        text = f"vector.insert_strided_slice {part}, {dest} {where} : {part.type} into RESULT"
        return self.emit(text, data)

    def broadcast(self):
        source = self.vector() if self.chance(0.8) else self.of_shape(())
        stretched = [size if size > 1 else self.random.randint(1, 3) for size in source.shape]
        shape = (
            *self.shape(self.random.randint(not source.rank, 2 - source.rank // 2)),
            *stretched,
        )
        text = f"vector.broadcast {source} : {source.type} to RESULT"
        return self.emit(text, np.broadcast_to(source.data, shape))

    def shape_cast(self):
        source = self.vector()
        shape, left = [], source.data.size
        for _ in range(self.random.randint(0, 2)):
            shape.append(self.random.choice([n for n in range(1, left + 1) if not left % n]))
            left //= shape[-1]
        text = f"vector.shape_cast {source} : {source.type} to RESULT"
        return self.emit(text, source.data.reshape([*shape, left]))

    def transpose(self):
        source = self.vector()
        order = self.permutation(source.rank)
        text = f"vector.transpose {source}, {order} : {source.type} to RESULT"
        return self.emit(text, source.data.transpose(order))

    def shuffle(self):
        first = self.vector()
        second = self.of_shape((self.random.choice([first.shape[0], 2]), *first.shape[1:]))
        rows = np.concatenate([first.data, second.data])
        mask = self.random.choices(range(len(rows)), k=self.random.randint(1, 4))
        text = f"vector.shuffle {first}, {second} {mask} : {first.type}, {second.type}"
        return self.emit(text, rows[mask])

    def interleave(self):
        first = self.vector()
        second = self.of_shape(first.shape)
        data = np.stack([first.data, second.data], -1).reshape([*first.shape[:-1], -1])
        return self.emit(f"vector.interleave {first}, {second} : {first.type} -> RESULT", data)

    def elements(self):
        source = self.vector()
        name, count = f"%e{len(self.lines)}", source.data.size
        self.lines.append(f"{name}:{count} = vector.to_elements {source} : {source.type}")
        order = self.permutation(count) if self.chance(0.5) else list(range(count))
        text = f"vector.from_elements {listed(f'{name}#{n}' for n in order)} : RESULT"
        return self.emit(text, source.data.flatten()[order].reshape(source.shape))

    def select(self):
        first = self.vector()
        mask, second = self.mask(first.shape), self.of_shape(first.shape)
        text = f"arith.select {mask}, {first}, {second} : {mask.type}, RESULT"
        return self.emit(text, np.where(mask.data, first.data, second.data))

    # Arithmetic

    def masked(self, text, mask):
        return text if mask is None else f"vector.mask {mask} {{ {text} }} : {mask.type} -> RESULT"

    def reduction(self):
        source, acc = self.of_shape(self.shape(1)), self.of_shape(())
        kind = self.random.choice(list(KINDS))
        mask = self.mask(source.shape) if self.chance(0.4) else None
        text = f"vector.reduction <{kind}>, {source}, {acc} : {source.type} into i32"
        return self.emit(self.masked(text, mask), reduced(kind, source.data, [], acc, mask))

    def multi_reduction(self):
        source, kind = self.vector(), self.random.choice(list(KINDS))
        dims = sorted(self.permutation(source.rank)[: self.random.randint(0, source.rank)])
        acc = self.of_shape([size for dim, size in enumerate(source.shape) if dim not in dims])
        mask = self.mask(source.shape) if self.chance(0.4) else None
        text = f"vector.multi_reduction <{kind}>, {source}, {acc} {dims} : {source.type} to RESULT"
        kept = [dim for dim in range(source.rank) if dim not in dims]
        return self.emit(self.masked(text, mask), reduced(kind, source.data, kept, acc, mask))

    def scan(self):
        source, kind = self.vector(), self.random.choice(list(KINDS))
        dim, inclusive = self.random.randrange(source.rank), self.chance(0.5)
        initial = self.of_shape(source.shape[:dim] + source.shape[dim + 1 :])
        rows = np.moveaxis(source.data, dim, 0)
        rows = rows if inclusive else np.concatenate([initial.data[None], rows[:-1]])
        name, type = f"%s{len(self.lines)}", shaped("vector", initial.shape)
        attrs = f"{{inclusive = {str(inclusive).lower()}, reduction_dim = {dim}}}"
        self.lines.append(f"{name} = vector.broadcast {initial} : {initial.type} to {type}")
        text = f"vector.scan <{kind}>, {source}, {name} {attrs} : {source.type}, {type}"
        self.lines.append(f"{name}_:2 = {text}")
        scanned = KINDS[kind].accumulate(rows, dtype="int32")
        return Value(f"{name}_#0", np.moveaxis(scanned, 0, dim))

    def outer_product(self):
        lhs, rhs = self.of_shape(self.shape(1)), self.of_shape(self.shape(self.chance(0.7)))
        acc, kind = self.of_shape(lhs.shape + rhs.shape), self.random.choice(list(KINDS))
        mask = self.mask(acc.shape) if self.chance(0.4) else None
        data = KINDS[kind](np.multiply.outer(lhs.data, rhs.data), acc.data)
        text = f"vector.outerproduct {lhs}, {rhs}, {acc} {{kind = #vector.kind<{kind}>}}"
        text = self.masked(f"{text} : {lhs.type}, {rhs.type}", mask)
        return self.emit(text, data if mask is None else np.where(mask.data, data, acc.data))

    def contract(self):
        """Each loop is followed by the (l)hs, the (r)hs and the (a)ccumulator that its role names."""
        roles = self.random.choice(
            ["la ra lr", "la ra lr", "la lr", "lr la", "ra lr", "lr", "lr lr", "lra la ra lr"]
        ).split()
        sizes = self.shape(len(roles))
        loops = [[n for n in self.permutation(len(roles)) if o in roles[n]] for o in "lra"]
        lhs, rhs, acc = [self.of_shape([sizes[n] for n in dims]) for dims in loops]
        mask = self.mask(sizes) if self.chance(0.25) else None
        kind = self.random.choice(["add"] * 12 + list(KINDS))
        every = list(range(len(roles)))
        products = np.einsum(lhs.data, loops[0], rhs.data, loops[1], every)
        maps = listed(affine_map(len(roles), dims) for dims in loops)
        kinds = listed('"parallel"' if "a" in role else '"reduction"' for role in roles)
        text = f"vector.contract {{indexing_maps = [{maps}], iterator_types = [{kinds}],"
        text += f" kind = #vector.kind<{kind}>}} {lhs}, {rhs}, {acc} : {lhs.type}, {rhs.type} into RESULT"
        return self.emit(self.masked(text, mask), reduced(kind, products, loops[2], acc, mask))

    # Memory

    def buffer(self):
        """Its name, its type, and the array that mirrors it."""
        contents = self.given(self.numbers(tuple(size + 1 for size in self.shape())), 0)
        name, static = f"%m{len(self.lines)}", shaped("memref", contents.shape)
        self.lines.append(f"{name} = memref.alloca() : {static}")
        origin = listed([self.index(0, 1)] * contents.rank)
        self.lines.append(
            f"vector.transfer_write {contents}, {name}[{origin}] : {contents.type}, {static}"
        )
        return name, static, contents.data.copy()

    def access(self, data, dims, shape):
        """The text of a transfer's indices, mask and attributes, and its lanes' places in `data`."""
        origin = [self.random.randrange(size) for size in data.shape]
        masked_dims = sorted(dim for dim in dims if dim is not None)
        mask = None
        if masked_dims and self.chance(0.4):
            mask = self.mask([shape[dims.index(dim)] for dim in masked_dims])
        places = {}
        for lane in np.ndindex(*shape):
            steps = dict(zip(dims, lane, strict=True))
            place = tuple(start + steps.get(dim, 0) for dim, start in enumerate(origin))
            is_on = mask is None or mask.data[tuple(steps[dim] for dim in masked_dims)]
            if is_on and all(np.less(place, data.shape)):
                places[lane] = place
        fits = [
            d is None or origin[d] + n <= data.shape[d] for d, n in zip(dims, shape, strict=True)
        ]
        in_bounds = str([fit and self.chance(0.6) for fit in fits]).lower()
        attrs = f"{{permutation_map = {affine_map(data.ndim, dims)}, in_bounds = {in_bounds}}}"
        return (
            listed(map(self.index, origin)),
            f"{'' if mask is None else f', {mask}'} {attrs}",
            places,
        )

    def read_from(self, name, type, data):
        dims = self.permutation(data.ndim)[: self.random.randint(1, data.ndim)]
        if self.chance(0.3):
            dims.insert(self.random.randint(0, len(dims)), None)
        shape, padding = self.shape(len(dims)), self.of_shape(())
        indices, rest, places = self.access(data, dims, shape)
        result = np.full(shape, padding.data)
        for lane, place in places.items():
            result[lane] = data[place]
        text = f"vector.transfer_read {name}[{indices}], {padding}{rest} : {type}, RESULT"
        return self.emit(text, result)

    def read(self):
        return self.read_from(*self.buffer())

    def write(self):
        name, type, data = self.buffer()
        dims = self.permutation(data.ndim)[: self.random.randint(1, data.ndim)]
        value = self.of_shape(self.shape(len(dims)))
        indices, rest, places = self.access(data, dims, value.shape)
        for lane, place in places.items():
            data[place] = value.data[lane]
        self.lines.append(
            f"vector.transfer_write {value}, {name}[{indices}]{rest} : {value.type}, {type}"
        )
        origin, padding = listed([self.index(0, 1)] * data.ndim), self.of_shape(())
        return self.emit(f"vector.transfer_read {name}[{origin}], {padding} : {type}, RESULT", data)


REARRANGEMENTS = (
    *("extract", "extract", "insert", "extract_slice", "insert_slice", "broadcast"),
    *("shape_cast", "transpose", "shuffle", "interleave", "elements", "select"),
)
ARITHMETIC = ("reduction", "multi_reduction", "scan", "outer_product", "contract", "contract")
TRANSFERS = ("read", "write")


def random_module(seeds, steps, length):
    """A module whose `main` runs a program for each seed, and the numbers that it prints."""
    programs = {seed: Program(seed, steps, length) for seed in seeds}
    functions = [
        f"{program.kernel(f'kernel{seed}')}\n{program.caller(f'case{seed}', f'kernel{seed}')}"
        for seed, program in programs.items()
    ]
    calls = "".join(f"  func.call @case{seed}() : () -> ()\n" for seed in seeds)
    text = "\n".join([*functions, f"func.func @main() {{\n{calls}  return\n}}\n"])
    return text, [number for program in programs.values() for number in program.expected()]
