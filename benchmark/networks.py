"""Random neural networks in TOSA, which mlir-opt lowers as it does an imported model."""

import math
import random
from typing import NamedTuple

TO_LINALG = (
    "--pass-pipeline='builtin.module(func.func(tosa-to-linalg-named,tosa-to-linalg,"
    "tosa-to-arith,tosa-to-tensor,cse))'"
)


class Tensor(NamedTuple):
    name: str
    shape: tuple[int, ...]
    type: str


def tensor_type(shape: tuple[int, ...], element: str = "f32") -> str:
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


def array(*numbers: int, element: str = "i64") -> str:
    return f"array<{element}: {', '.join(map(str, numbers))}>"


class Network:
    """A few layers of a convolutional network on NHWC images, or of a transformer."""

    def __init__(self, rng: random.Random):
        self.rng, self.lines, self.arguments = rng, [], []
        self.zero = self.constant("0.0", (1,))
        self.shift = self.constant("0", (1,), "i8")
        if rng.random() < 0.5:
            side = rng.choice([14, 28, 32, 56])
            value = self.argument((rng.choice([1, 1, 4]), side, side, self.width()))
            layers = [self.convolution, self.residual, self.pool, self.branches, self.gate]
        else:
            value = self.argument((rng.choice([1, 2, 8]), rng.choice([16, 50, 128]), self.width()))
            layers = [self.dense, self.attention, self.normalized, self.activated]
        for _ in range(rng.randint(1, 4)):
            value = rng.choice(layers)(value)
        arguments = ", ".join(f"{each.name}: {each.type}" for each in self.arguments)
        header = f"func.func @forward({arguments}) -> {value.type} {{"
        self.text = "\n".join([header, *self.lines, f"return {value.name} : {value.type}", "}\n"])

    def width(self) -> int:
        return self.rng.choice([8, 16, 24, 32, 64, 96, 128, 256])

    def argument(self, shape: tuple[int, ...]) -> Tensor:
        self.arguments.append(Tensor(f"%a{len(self.arguments)}", shape, tensor_type(shape)))
        return self.arguments[-1]

    def op(self, name: str, operands: list[Tensor], shape=None, attributes="", type="") -> Tensor:
        shape = shape or operands[0].shape
        result = Tensor(f"%v{len(self.lines)}", shape, type or tensor_type(shape))
        names, types = (", ".join(each[field] for each in operands) for field in (0, 2))
        self.lines.append(
            f'{result.name} = "tosa.{name}"({names}) {{{attributes}}} : ({types}) -> {result.type}'
        )
        return result

    def constant(self, value: str, shape: tuple[int, ...], element: str = "f32") -> Tensor:
        type = tensor_type(shape, element)
        return self.op("const", [], shape, f"values = dense<{value}> : {type}", type)

    def sizes(self, numbers: tuple[int, ...]) -> Tensor:
        values = f"values = dense<{list(numbers)}> : tensor<{len(numbers)}xindex>"
        return self.op("const_shape", [], numbers, values, f"!tosa.shape<{len(numbers)}>")

    def weights(self, *shape: int) -> Tensor:
        if math.prod(shape) > 64:
            return self.argument(shape)
        numbers = [round(self.rng.gauss(0, 1), 4) for _ in range(math.prod(shape))]
        flat = self.constant(f"[{', '.join(f'{n:f}' for n in numbers)}]", (len(numbers),))
        return self.reshaped(flat, shape)

    def reshaped(self, x: Tensor, shape: tuple[int, ...]) -> Tensor:
        return x if shape == x.shape else self.op("reshape", [x, self.sizes(shape)], shape)

    def per_channel(self, x: Tensor) -> Tensor:
        return self.weights(*[1] * (len(x.shape) - 1), x.shape[-1])

    def times(self, x: Tensor, y: Tensor) -> Tensor:
        return self.op("mul", [x, y, self.shift])

    def reduced(self, kind: str, x: Tensor, axis: int) -> Tensor:
        shape = (*x.shape[:axis], 1, *x.shape[axis + 1 :])
        return self.op(f"reduce_{kind}", [x], shape, f"axis = {axis} : i32")

    def activated(self, x: Tensor) -> Tensor:
        kind = self.rng.choice(["clamp", "clamp", "tanh", "sigmoid", "erf"])
        if kind == "clamp":
            return self.op(kind, [x], attributes="min_val = 0.0 : f32, max_val = 6.0 : f32")
        return self.times(x, self.op(kind, [x]))

    def convolution(self, x: Tensor, channels: int = 0) -> Tensor:
        side, channels = self.rng.choice([1, 3, 3, 5]), channels or self.width()
        kernel, bias = self.weights(channels, side, side, x.shape[-1]), self.weights(channels)
        attributes = f"pad = {array(*[side // 2] * 4)}, stride = {array(1, 1)}"
        attributes += f", dilation = {array(1, 1)}, acc_type = f32"
        operands = [x, kernel, bias, self.zero, self.zero]
        return self.activated(self.op("conv2d", operands, (*x.shape[:3], channels), attributes))

    def residual(self, x: Tensor) -> Tensor:
        return self.op("add", [x, self.convolution(x, x.shape[-1])])

    def pool(self, x: Tensor) -> Tensor:
        batch, side, _, channels = x.shape
        if side % 2:
            return x
        attributes = f"kernel = {array(2, 2)}, stride = {array(2, 2)}, pad = {array(0, 0, 0, 0)}"
        return self.op("max_pool2d", [x], (batch, side // 2, side // 2, channels), attributes)

    def branches(self, x: Tensor) -> Tensor:
        shape = (*x.shape[:3], x.shape[3] // 2)
        half = self.op("slice", [x, self.sizes((0, 0, 0, 0)), self.sizes(shape)], shape)
        other = self.convolution(half)
        joined = (*shape[:3], shape[3] + other.shape[3])
        return self.op("concat", [half, other], joined, "axis = 3 : i32")

    def gate(self, x: Tensor) -> Tensor:
        total = self.reduced("sum", self.reduced("sum", x, 1), 2)
        return self.times(x, self.op("sigmoid", [self.times(total, self.per_channel(x))]))

    def product(self, x: Tensor, y: Tensor) -> Tensor:
        return self.op("matmul", [x, y, self.zero, self.zero], (*x.shape[:2], y.shape[2]))

    def dense(self, x: Tensor, channels: int = 0) -> Tensor:
        batch, length, width = x.shape
        channels = channels or self.width()
        y = self.product(
            self.reshaped(x, (1, batch * length, width)), self.weights(1, width, channels)
        )
        return self.op("add", [self.reshaped(y, (batch, length, channels)), self.per_channel(y)])

    def attention(self, x: Tensor) -> Tensor:
        batch, length, width = x.shape
        order = f"perms = {array(0, 2, 1, element='i32')}"
        keys = self.op("transpose", [self.dense(x, width)], (batch, width, length), order)
        scores = self.product(x, keys)
        powers = self.op("exp", [self.op("sub", [scores, self.reduced("max", scores, 2)])])
        shares = self.times(powers, self.op("reciprocal", [self.reduced("sum", powers, 2)]))
        return self.op("add", [x, self.product(shares, x)])

    def normalized(self, x: Tensor) -> Tensor:
        squares = self.reduced("sum", self.times(x, x), 2)
        scale = self.op("rsqrt", [self.op("add", [squares, self.constant("1.0e-5", (1, 1, 1))])])
        return self.times(self.times(x, scale), self.per_channel(x))
