"""Launches pyopt's PTX through the CUDA driver. Skips without an NVIDIA GPU."""

import ctypes
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p

import numpy as np
import pytest
from support.gpu_binaries import KERNELS, compile_for

COMPUTE_CAPABILITY_MAJOR = 75


class Device:
    def __init__(self, driver):
        self.driver = driver
        self.number, major, context = c_int(), c_int(), c_void_p()
        self.call("cuDeviceGet", byref(self.number), 0)
        self.call("cuDeviceGetAttribute", byref(major), COMPUTE_CAPABILITY_MAJOR, self.number)
        # The driver compiles PTX for any GPU that is at least as new as its target.
        self.chip = f"sm_{min(major.value, 8)}0"
        self.call("cuDevicePrimaryCtxRetain", byref(context), self.number)
        self.call("cuCtxSetCurrent", context)

    def call(self, name, *arguments):
        status = getattr(self.driver, name)(*arguments)
        assert status == 0, f"{name} returned {status}"

    def copy_in(self, array):
        address, size = c_uint64(), c_size_t(array.nbytes)
        self.call("cuMemAlloc_v2", byref(address), size)
        self.call("cuMemcpyHtoD_v2", address, c_void_p(array.ctypes.data), size)
        return address

    def launch(self, name, grid, block, inputs, shape):
        """The kernel's last argument, of that shape, after it has run."""
        text, bare = (KERNELS / f"{name}.mlir").read_text(), "use-bare-ptr-memref-call-conv"
        ptx = compile_for(text, "nvvm", f"chip={self.chip}", lowering=bare)
        module, function = c_void_p(), c_void_p()
        self.call("cuModuleLoadData", byref(module), ptx)  # ctypes ends bytes with a zero
        self.call("cuModuleGetFunction", byref(function), module, name.encode())
        output = np.full(shape, np.nan, np.float32)
        buffers = [self.copy_in(array) for array in (*inputs, output)]
        parameters = (c_void_p * len(buffers))(*map(ctypes.addressof, buffers))
        self.call("cuLaunchKernel", function, *grid, *block, 0, None, parameters, None)
        self.call("cuCtxSynchronize")
        self.call(
            "cuMemcpyDtoH_v2", c_void_p(output.ctypes.data), buffers[-1], c_size_t(output.nbytes)
        )
        for buffer in buffers:
            self.call("cuMemFree_v2", buffer)
        self.call("cuModuleUnload", module)
        return output


@pytest.fixture(scope="module")
def device():
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        pytest.skip("needs the CUDA driver")
    if driver.cuInit(0) != 0:
        pytest.skip("needs an NVIDIA GPU")
    opened = Device(driver)
    yield opened
    opened.call("cuDevicePrimaryCtxRelease_v2", opened.number)


def whole_numbers(*shape):
    """Their sums and products are exact in f32, in any order."""
    return np.random.default_rng(shape).integers(-9, 10, shape).astype(np.float32)


def test_vector_add(device):
    a, b = whole_numbers(2, 1000)
    total = device.launch("vector_add", (4, 1, 1), (256, 1, 1), [a, b], 1000)
    np.testing.assert_array_equal(total, a + b)


def test_tiled_matmul(device):
    a, b = whole_numbers(2, 64, 64)
    product = device.launch("tiled_matmul", (4, 4, 1), (16, 16, 1), [a, b], (64, 64))
    np.testing.assert_array_equal(product, a @ b)


def test_reduction(device):
    rows = whole_numbers(8, 87)
    sums = device.launch("row_sums", (8, 1, 1), (87, 1, 1), [rows], 8)
    np.testing.assert_array_equal(sums, rows.sum(axis=1))
