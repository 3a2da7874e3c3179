"""Convolutions and pooling. An op's name gives the layout of its input, then that of its filter."""

from functools import cache
from typing import ClassVar, cast

from pyopt.dialects.linalg import scalars
from pyopt.dialects.linalg.named import Fixed, equation_maps
from pyopt.ir import AffineExpr, ArrayAttr, Attribute, DenseAttr, IntegerType, TensorType, i64
from pyopt.ir.affine_expr import ADD, DIM, MUL
from pyopt.spec.fields import Prop
from pyopt.spec.kinds import AttrOf


class _Steps(AttrOf[tuple[int, ...]]):
    """One integer for each dimension of the window: `dense<2> : tensor<2xi64>`."""

    def __init__(self, rank: int) -> None:
        description = f"64-bit signless int elements attribute of shape [{rank}]"
        super().__init__(cast("type", DenseAttr), description)
        self.type = TensorType.get([rank], i64)

    def accepts(self, attr: Attribute) -> bool:
        return (
            isinstance(attr, DenseAttr)
            and attr.shaped.element is i64
            and attr.shaped.shape == self.type.shape
        )

    def can_store(self, attr: Attribute) -> bool:
        return isinstance(attr, DenseAttr) and isinstance(attr.shaped.element, IntegerType)

    def unwrap(self, attr: Attribute) -> tuple[int, ...]:
        return _integers_in(attr)

    def wrap(self, value: list[int]) -> Attribute:
        return DenseAttr.from_scalars(self.type, value)


@cache
def _integers_in(attr: Attribute) -> tuple[int, ...]:
    return tuple(cast("DenseAttr", attr).integers())


def _steps(rank: int) -> Prop[tuple[int, ...]]:
    return Prop(_Steps(rank), default=[1] * rank, stored=False)


@cache
def _is_window_access(expr: AffineExpr) -> bool:
    """`d0`, or `d0 * stride + d1 * dilation`. A step of 0 drops its term."""
    terms = [expr.lhs, expr.rhs] if expr.kind == ADD else [expr]
    return all((t.lhs if t.kind == MUL and expr.kind == ADD else t).kind == DIM for t in terms)


class Convolution(Fixed):
    recipe: ClassVar[scalars.Recipe] = scalars.multiply_add

    def verify_types(self) -> None:
        maps = self.maps
        if len(maps) < 3:
            return
        if not all(map(_is_window_access, maps[0].results)):
            raise self.plain_error("unexpected input index map for convolutions")
        if not (maps[1].is_projected_permutation() and maps[-1].is_projected_permutation()):
            raise self.plain_error(
                "expected output/filter indexing maps to be projected permutations"
            )


class Strided1D(Convolution):
    strides = _steps(1)
    dilations = _steps(1)

    def implied_maps(self) -> ArrayAttr:
        return equation_maps(self.equation, self.loops, self.strides, self.dilations)


class Strided2D(Strided1D):
    strides = _steps(2)
    dilations = _steps(2)


class Strided3D(Strided1D):
    strides = _steps(3)
    dilations = _steps(3)


class Quantized(Fixed):
    """Takes the zero points of the input and the filter as two more inputs."""

    recipe: ClassVar[scalars.Recipe] = scalars.quantized_multiply_add


class Pooling(Fixed):
    """Reduces each window by `function`. The second input gives only the window's shape."""

    recipe = scalars.pooled


class Conv1D(Convolution, name="linalg.conv_1d"):
    """A 1-D convolution with no batch and no channels."""

    equation = "w+x, x -> w"


class Conv2D(Convolution, name="linalg.conv_2d"):
    """A 2-D convolution with no batch and no channels."""

    equation = "h+y w+x, y x -> h w"


class Conv3D(Convolution, name="linalg.conv_3d"):
    """A 3-D convolution with no batch and no channels."""

    equation = "d+z h+y w+x, z y x -> d h w"


class Conv1DNwcWcf(Strided1D, name="linalg.conv_1d_nwc_wcf"):
    """A 1-D convolution, channels last."""

    equation = "n w+x c, x c f -> n w f"


class Conv1DNcwFcw(Strided1D, name="linalg.conv_1d_ncw_fcw"):
    """A 1-D convolution, channels first."""

    equation = "n c w+x, f c x -> n f w"


class Conv2DNhwcHwcf(Strided2D, name="linalg.conv_2d_nhwc_hwcf"):
    """A 2-D convolution, channels last."""

    equation = "n h+y w+x c, y x c f -> n h w f"


class Conv2DNhwcFhwc(Strided2D, name="linalg.conv_2d_nhwc_fhwc"):
    """A 2-D convolution, channels last."""

    equation = "n h+y w+x c, f y x c -> n h w f"


class Conv2DNhwcHwcfQ(Quantized, Strided2D, name="linalg.conv_2d_nhwc_hwcf_q"):
    """A quantized 2-D convolution, channels last."""

    equation = "n h+y w+x c, y x c f, , -> n h w f"


class Conv2DNhwcFhwcQ(Quantized, Strided2D, name="linalg.conv_2d_nhwc_fhwc_q"):
    """A quantized 2-D convolution, channels last."""

    equation = "n h+y w+x c, f y x c, , -> n h w f"


class Conv2DNchwFchw(Strided2D, name="linalg.conv_2d_nchw_fchw"):
    """A 2-D convolution, channels first."""

    equation = "n c h+y w+x, f c y x -> n f h w"


class Conv2DNchwFchwQ(Quantized, Strided2D, name="linalg.conv_2d_nchw_fchw_q"):
    """A quantized 2-D convolution, channels first."""

    equation = "n c h+y w+x, f c y x, , -> n f h w"


class Conv2DNgchwFgchw(Strided2D, name="linalg.conv_2d_ngchw_fgchw"):
    """A grouped 2-D convolution, channels first."""

    equation = "n g c h+y w+x, f g c y x -> n g f h w"


class Conv2DNgchwGfchw(Strided2D, name="linalg.conv_2d_ngchw_gfchw"):
    """A grouped 2-D convolution, channels first."""

    equation = "n g c h+y w+x, g f c y x -> n g f h w"


class Conv2DNgchwGfchwQ(Quantized, Strided2D, name="linalg.conv_2d_ngchw_gfchw_q"):
    """A quantized grouped 2-D convolution, channels first."""

    equation = "n g c h+y w+x, g f c y x, , -> n g f h w"


class Conv2DNhwgcGfhwc(Strided2D, name="linalg.conv_2d_nhwgc_gfhwc"):
    """A grouped 2-D convolution, channels last."""

    equation = "n h+y w+x g c, g f y x c -> n h w g f"


class Conv2DNhwgcGfhwcQ(Quantized, Strided2D, name="linalg.conv_2d_nhwgc_gfhwc_q"):
    """A quantized grouped 2-D convolution, channels last."""

    equation = "n h+y w+x g c, g f y x c, , -> n h w g f"


class Conv3DNdhwcDhwcf(Strided3D, name="linalg.conv_3d_ndhwc_dhwcf"):
    """A 3-D convolution, channels last."""

    equation = "n d+z h+y w+x c, z y x c f -> n d h w f"


class Conv3DNdhwcDhwcfQ(Quantized, Strided3D, name="linalg.conv_3d_ndhwc_dhwcf_q"):
    """A quantized 3-D convolution, channels last."""

    equation = "n d+z h+y w+x c, z y x c f, , -> n d h w f"


class Conv3DNcdhwFcdhw(Strided3D, name="linalg.conv_3d_ncdhw_fcdhw"):
    """A 3-D convolution, channels first."""

    equation = "n c d+z h+y w+x, f c z y x -> n f d h w"


class DepthwiseConv1DNwcWc(Strided1D, name="linalg.depthwise_conv_1d_nwc_wc"):
    """A depthwise 1-D convolution, channels last."""

    equation = "n w+x c, x c -> n w c"


class DepthwiseConv1DNcwCw(Strided1D, name="linalg.depthwise_conv_1d_ncw_cw"):
    """A depthwise 1-D convolution, channels first."""

    equation = "n c w+x, c x -> n c w"
    loops = "n w c x"


class DepthwiseConv1DNwcWcm(Strided1D, name="linalg.depthwise_conv_1d_nwc_wcm"):
    """A depthwise 1-D convolution, channels last, with a channel multiplier."""

    equation = "n w+x c, x c m -> n w c m"


class DepthwiseConv2DNhwcHwc(Strided2D, name="linalg.depthwise_conv_2d_nhwc_hwc"):
    """A depthwise 2-D convolution, channels last."""

    equation = "n h+y w+x c, y x c -> n h w c"


class DepthwiseConv2DNchwChw(Strided2D, name="linalg.depthwise_conv_2d_nchw_chw"):
    """A depthwise 2-D convolution, channels first."""

    equation = "n c h+y w+x, c y x -> n c h w"
    loops = "n h w c y x"


class DepthwiseConv2DNhwcHwcQ(Quantized, Strided2D, name="linalg.depthwise_conv_2d_nhwc_hwc_q"):
    """A quantized depthwise 2-D convolution, channels last."""

    equation = "n h+y w+x c, y x c, , -> n h w c"


class DepthwiseConv2DNhwcHwcm(Strided2D, name="linalg.depthwise_conv_2d_nhwc_hwcm"):
    """A depthwise 2-D convolution, channels last, with a channel multiplier."""

    equation = "n h+y w+x c, y x c m -> n h w c m"


class DepthwiseConv2DNhwcHwcmQ(Quantized, Strided2D, name="linalg.depthwise_conv_2d_nhwc_hwcm_q"):
    """A quantized depthwise 2-D convolution, channels last, with a channel multiplier."""

    equation = "n h+y w+x c, y x c m, , -> n h w c m"


class DepthwiseConv3DNdhwcDhwc(Strided3D, name="linalg.depthwise_conv_3d_ndhwc_dhwc"):
    """A depthwise 3-D convolution, channels last."""

    equation = "n d+z h+y w+x c, z y x c -> n d h w c"
    loops = "n d h w z y x c"


class DepthwiseConv3DNcdhwCdhw(Strided3D, name="linalg.depthwise_conv_3d_ncdhw_cdhw"):
    """A depthwise 3-D convolution, channels first."""

    equation = "n c d+z h+y w+x, c z y x -> n c d h w"
    loops = "n d h w z y x c"


class DepthwiseConv3DNdhwcDhwcm(Strided3D, name="linalg.depthwise_conv_3d_ndhwc_dhwcm"):
    """A depthwise 3-D convolution, channels last, with a channel multiplier."""

    equation = "n d+z h+y w+x c, z y x c m -> n d h w c m"
    loops = "n d h w m z y x c"


class PoolingNwcSum(Pooling, Strided1D, name="linalg.pooling_nwc_sum"):
    """The sum of each 1-D window, channels last."""

    equation = "n w+x c, x -> n w c"
    function = "add"


class PoolingNcwSum(Pooling, Strided1D, name="linalg.pooling_ncw_sum"):
    """The sum of each 1-D window, channels first."""

    equation = "n c w+x, x -> n c w"
    function = "add"


class PoolingNwcMax(Pooling, Strided1D, name="linalg.pooling_nwc_max"):
    """The maximum of each 1-D window, channels last."""

    equation = "n w+x c, x -> n w c"
    function = "max_signed"


class PoolingNwcMaxUnsigned(Pooling, Strided1D, name="linalg.pooling_nwc_max_unsigned"):
    """The unsigned maximum of each 1-D window, channels last."""

    equation = "n w+x c, x -> n w c"
    function = "max_unsigned"


class PoolingNcwMax(Pooling, Strided1D, name="linalg.pooling_ncw_max"):
    """The maximum of each 1-D window, channels first."""

    equation = "n c w+x, x -> n c w"
    function = "max_signed"


class PoolingNwcMin(Pooling, Strided1D, name="linalg.pooling_nwc_min"):
    """The minimum of each 1-D window, channels last."""

    equation = "n w+x c, x -> n w c"
    function = "min_signed"


class PoolingNwcMinUnsigned(Pooling, Strided1D, name="linalg.pooling_nwc_min_unsigned"):
    """The unsigned minimum of each 1-D window, channels last."""

    equation = "n w+x c, x -> n w c"
    function = "min_unsigned"


class PoolingNhwcSum(Pooling, Strided2D, name="linalg.pooling_nhwc_sum"):
    """The sum of each 2-D window, channels last."""

    equation = "n h+y w+x c, y x -> n h w c"
    function = "add"


class PoolingNchwSum(Pooling, Strided2D, name="linalg.pooling_nchw_sum"):
    """The sum of each 2-D window, channels first."""

    equation = "n c h+y w+x, y x -> n c h w"
    function = "add"


class PoolingNhwcMax(Pooling, Strided2D, name="linalg.pooling_nhwc_max"):
    """The maximum of each 2-D window, channels last."""

    equation = "n h+y w+x c, y x -> n h w c"
    function = "max_signed"


class PoolingNhwcMaxUnsigned(Pooling, Strided2D, name="linalg.pooling_nhwc_max_unsigned"):
    """The unsigned maximum of each 2-D window, channels last."""

    equation = "n h+y w+x c, y x -> n h w c"
    function = "max_unsigned"


class PoolingNchwMax(Pooling, Strided2D, name="linalg.pooling_nchw_max"):
    """The maximum of each 2-D window, channels first."""

    equation = "n c h+y w+x, y x -> n c h w"
    function = "max_signed"


class PoolingNhwcMin(Pooling, Strided2D, name="linalg.pooling_nhwc_min"):
    """The minimum of each 2-D window, channels last."""

    equation = "n h+y w+x c, y x -> n h w c"
    function = "min_signed"


class PoolingNhwcMinUnsigned(Pooling, Strided2D, name="linalg.pooling_nhwc_min_unsigned"):
    """The unsigned minimum of each 2-D window, channels last."""

    equation = "n h+y w+x c, y x -> n h w c"
    function = "min_unsigned"


class PoolingNdhwcSum(Pooling, Strided3D, name="linalg.pooling_ndhwc_sum"):
    """The sum of each 3-D window, channels last."""

    equation = "n d+z h+y w+x c, z y x -> n d h w c"
    function = "add"


class PoolingNdhwcMax(Pooling, Strided3D, name="linalg.pooling_ndhwc_max"):
    """The maximum of each 3-D window, channels last."""

    equation = "n d+z h+y w+x c, z y x -> n d h w c"
    function = "max_signed"


class PoolingNdhwcMin(Pooling, Strided3D, name="linalg.pooling_ndhwc_min"):
    """The minimum of each 3-D window, channels last."""

    equation = "n d+z h+y w+x c, z y x -> n d h w c"
    function = "min_signed"
