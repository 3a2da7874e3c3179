"""Vectors, tensors and memrefs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Final

from pyopt.ir.affine_map import AffineMap
from pyopt.ir.attribute import Attribute, Formatter, Type
from pyopt.ir.attributes import IntegerAttr, format_element
from pyopt.ir.types import FloatType, IndexType, IntegerType

DYNAMIC: Final = -(1 << 63)
"""The `?` in a shape, a stride or an offset. It is also how the generic form prints one."""


def format_size(size: int) -> str:
    return "?" if size == DYNAMIC else str(size)


class ShapedType(Type):
    """An unranked type has `ranked` false and an empty `shape`."""

    def __init__(self, shape: tuple[int, ...], element: Type, ranked: bool) -> None:
        self.shape = shape
        self.element = element
        self.ranked = ranked
        self.rank = len(shape)
        self.dynamic_count = shape.count(DYNAMIC)
        self.is_static = ranked and not self.dynamic_count

    @property
    def element_count(self) -> int:
        """Of a type with a static shape."""
        count = 1
        for size in self.shape:
            count *= size
        return count

    def with_element(self, element: Type) -> ShapedType:
        raise NotImplementedError

    def with_shape(self, shape: Iterable[int]) -> ShapedType:
        raise NotImplementedError

    def _format_shape(self, f: Formatter) -> str:
        sizes = "".join([format_size(size) + "x" for size in self.shape]) if self.ranked else "*x"
        return sizes + f.text(self.element)


class VectorType(ShapedType):
    def __init__(self, shape: tuple[int, ...], element: Type, scalable: tuple[bool, ...]) -> None:
        super().__init__(shape, element, True)
        self.scalable = scalable
        self.is_scalable = True in scalable

    @staticmethod
    def get(shape: Iterable[int], element: Type, scalable: Iterable[bool] = ()) -> VectorType:
        sizes = tuple(shape)
        flags = tuple(scalable) or (False,) * len(sizes)
        key = (sizes, element, flags)
        return _VECTORS.get(key) or _VECTORS.setdefault(key, VectorType(sizes, element, flags))

    def with_element(self, element: Type) -> VectorType:
        return VectorType.get(self.shape, element, self.scalable)

    def with_shape(self, shape: Iterable[int]) -> VectorType:
        """Scalable dimensions carry over only when the rank stays."""
        sizes = tuple(shape)
        return VectorType.get(sizes, self.element, self.scalable if len(sizes) == self.rank else ())

    def format(self, f: Formatter) -> str:
        sizes = [f"[{n}]x" if self.scalable[i] else f"{n}x" for i, n in enumerate(self.shape)]
        return f"vector<{''.join(sizes)}{f.text(self.element)}>"


class TensorType(ShapedType):
    """Ranked or not: `TensorType.get(None, f32)` is `tensor<*xf32>`."""

    def __init__(
        self, shape: tuple[int, ...] | None, element: Type, encoding: Attribute | None
    ) -> None:
        super().__init__(shape or (), element, shape is not None)
        self.encoding = encoding

    @staticmethod
    def get(
        shape: Iterable[int] | None, element: Type, encoding: Attribute | None = None
    ) -> TensorType:
        sizes = None if shape is None else tuple(shape)
        key = (sizes, element, encoding)
        return _TENSORS.get(key) or _TENSORS.setdefault(key, TensorType(sizes, element, encoding))

    def with_element(self, element: Type) -> TensorType:
        return TensorType.get(self.shape if self.ranked else None, element, self.encoding)

    def with_shape(self, shape: Iterable[int]) -> TensorType:
        return TensorType.get(shape, self.element, self.encoding)

    def format(self, f: Formatter) -> str:
        shape = self._format_shape(f)
        return f"tensor<{shape}, {f.text(self.encoding)}>" if self.encoding else f"tensor<{shape}>"


class StridedLayout(Attribute):
    def __init__(self, strides: tuple[int, ...], offset: int) -> None:
        self.strides = strides
        self.offset = offset

    @staticmethod
    def get(strides: Iterable[int], offset: int = 0) -> StridedLayout:
        key = (tuple(strides), offset)
        return _LAYOUTS.get(key) or _LAYOUTS.setdefault(key, StridedLayout(key[0], offset))

    def format(self, f: Formatter) -> str:
        offset = f", offset: {format_size(self.offset)}" if self.offset else ""
        return f"strided<[{', '.join([format_size(n) for n in self.strides])}]{offset}>"


class MemRefType(ShapedType):
    """Ranked or not. `layout` is None for the identity, and `space` None for the default."""

    def __init__(
        self,
        shape: tuple[int, ...] | None,
        element: Type,
        layout: StridedLayout | AffineMap | None,
        space: Attribute | None,
    ) -> None:
        super().__init__(shape or (), element, shape is not None)
        self.layout = layout
        self.space = space

    @staticmethod
    def get(
        shape: Iterable[int] | None,
        element: Type,
        layout: StridedLayout | AffineMap | None = None,
        space: Attribute | None = None,
    ) -> MemRefType:
        sizes = None if shape is None else tuple(shape)
        unused_symbols = 0  # as in mlir-opt, they make a type of its own that prints the same
        if isinstance(layout, AffineMap) and layout.is_identity:
            unused_symbols, layout = layout.symbol_count, None
        if isinstance(space, IntegerAttr) and space.value == 0:
            space = None
        key = (sizes, element, layout, space, unused_symbols)
        known = _MEMREFS.get(key)
        return known or _MEMREFS.setdefault(key, MemRefType(sizes, element, layout, space))

    def with_element(self, element: Type) -> MemRefType:
        return MemRefType.get(self.shape if self.ranked else None, element, self.layout, self.space)

    def with_shape(self, shape: Iterable[int]) -> MemRefType:
        return MemRefType.get(shape, self.element, self.layout, self.space)

    def with_layout(self, layout: StridedLayout | AffineMap | None) -> MemRefType:
        return MemRefType.get(self.shape, self.element, layout, self.space)

    def with_space(self, space: Attribute | None) -> MemRefType:
        return MemRefType.get(self.shape if self.ranked else None, self.element, self.layout, space)

    def format(self, f: Formatter) -> str:
        shape = self._format_shape(f)
        layout = "" if self.layout is None else ", " + f.text(self.layout)
        space = "" if self.space is None else ", " + format_element(f, self.space)
        return f"memref<{shape}{layout}{space}>"


_VECTORS: Final[dict[object, VectorType]] = {}
_TENSORS: Final[dict[object, TensorType]] = {}
_LAYOUTS: Final[dict[object, StridedLayout]] = {}
_MEMREFS: Final[dict[object, MemRefType]] = {}


def is_vector_element(type: Type) -> bool:
    builtin = isinstance(type, (IntegerType, IndexType, FloatType))
    return builtin or bool(getattr(type, "is_vector_element", False))


def element_type(type: Type) -> Type:
    """The element type of a shaped type; any other type itself."""
    return type.element if isinstance(type, ShapedType) else type


def with_element(type: Type, element: Type) -> Type:
    """`element` in the shape of `type`, or alone if `type` has none."""
    return type.with_element(element) if isinstance(type, ShapedType) else element


def compatible_shapes(first: Sequence[int], second: Sequence[int]) -> bool:
    """Whether the shapes could be equal once their dynamic sizes are known."""
    if len(first) != len(second):
        return False
    return all(a == b or DYNAMIC in (a, b) for a, b in zip(first, second, strict=True))


def compatible_types(first: Type, second: Type) -> bool:
    """Whether both types are shaped, with compatible shapes, or neither is."""
    if isinstance(first, ShapedType) and isinstance(second, ShapedType):
        return not (first.ranked and second.ranked) or compatible_shapes(first.shape, second.shape)
    return not isinstance(first, ShapedType) and not isinstance(second, ShapedType)
