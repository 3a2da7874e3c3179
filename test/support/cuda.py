"""Launches pyopt's kernels through the CUDA driver."""

import ctypes
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p
from functools import cache

import numpy as np
import pytest

from support.gpu_binaries import compile_for

COMPUTE_CAPABILITY_MAJOR, COMPUTE_CAPABILITY_MINOR = 75, 76
ELEMENTS = {
    "i8": np.int8,
    "i16": np.int16,
    "i32": np.int32,
    "i64": np.int64,
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
}


class Device:
    def __init__(self, driver):
        self.driver = driver
        number, major, minor, context = c_int(), c_int(), c_int(), c_void_p()
        self.call("cuDeviceGet", byref(number), 0)
        self.call("cuDeviceGetAttribute", byref(major), COMPUTE_CAPABILITY_MAJOR, number)
        self.call("cuDeviceGetAttribute", byref(minor), COMPUTE_CAPABILITY_MINOR, number)
        self.chip = f"sm_{major.value}{minor.value}"
        self.call("cuDevicePrimaryCtxRetain", byref(context), number)
        self.call("cuCtxSetCurrent", context)

    def call(self, name, *arguments):
        status = getattr(self.driver, name)(*arguments)
        assert status == 0, f"{name} returned {status}"

    def copy_in(self, array):
        address, size = c_uint64(), c_size_t(array.nbytes)
        self.call("cuMemAlloc_v2", byref(address), size)
        self.call("cuMemcpyHtoD_v2", address, c_void_p(array.ctypes.data), size)
        return address

    def launch(self, text, name, arrays, block, grid=(1, 1, 1), format="isa", shared_bytes=0):
        """The kernel's last argument, after it has run."""
        lowering = "use-bare-ptr-memref-call-conv has-redux"
        code = compile_for(text, "nvvm", f"chip={self.chip}", f"format={format}", lowering)
        module, function = c_void_p(), c_void_p()
        self.call("cuModuleLoadData", byref(module), code)  # ctypes ends bytes with a zero
        self.call("cuModuleGetFunction", byref(function), module, name.encode())
        buffers = [self.copy_in(np.ascontiguousarray(array)) for array in arrays]
        parameters = (c_void_p * len(buffers))(*map(ctypes.addressof, buffers))
        self.call("cuLaunchKernel", function, *grid, *block, shared_bytes, None, parameters, None)
        self.call("cuCtxSynchronize")
        output = np.empty(arrays[-1].shape, arrays[-1].dtype)
        self.call(
            "cuMemcpyDtoH_v2", c_void_p(output.ctypes.data), buffers[-1], c_size_t(output.nbytes)
        )
        for buffer in buffers:
            self.call("cuMemFree_v2", buffer)
        self.call("cuModuleUnload", module)
        return output

    def each_thread(self, body, inputs, result, block=None, clauses="", **options):
        """Thread %t of one block has its items of `inputs` as %x, %y and %z, and defines %r."""
        count = len(inputs[0])
        names = {dtype: name for name, dtype in ELEMENTS.items()}
        types = [f"memref<{count}x{names[array.dtype.type]}>" for array in inputs]
        given = list(zip("xyz", types, strict=False))
        text = f"""gpu.module @m {{
          gpu.func @k({"".join(f"%{n}s: {type}, " for n, type in given)}%rs: memref<{count}x{result}>)
              {clauses} kernel {{
            %tx = gpu.thread_id x  %ty = gpu.thread_id y  %nx = gpu.block_dim x
            %row = arith.muli %ty, %nx : index
            %t = arith.addi %row, %tx : index
            {" ".join(f"%{n} = memref.load %{n}s[%t] : {type}" for n, type in given)}
            {body}
            memref.store %r, %rs[%t] : memref<{count}x{result}>
            gpu.return
          }}
        }}"""
        arrays = [*inputs, np.full(count, 99, ELEMENTS[result])]
        return self.launch(text, "k", arrays, block or (count, 1, 1), **options)


@cache
def device():
    """The first GPU. Skips the test if there is none."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        pytest.skip("needs the CUDA driver")
    if driver.cuInit(0) != 0:
        pytest.skip("needs an NVIDIA GPU")
    return Device(driver)
