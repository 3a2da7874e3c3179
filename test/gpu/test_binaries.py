"""gpu-module-to-binary. The tests that need a vendor's tool skip without it."""

import shutil
import subprocess
import sys
from pathlib import Path

import llvmlite.binding
import pytest
from support.gpu_binaries import KERNELS, compile_for, compile_with

from pyopt.ir import IRError
from pyopt.targets.gpu.amd import LINKERS, AmdSerializer
from pyopt.targets.gpu.nvidia import NvidiaSerializer
from pyopt.targets.gpu.toolkit import CUDA, ROCM, Toolkit

LIT = Path(__file__).parent.parent / "lit" / "gpu-lowering"
ELF = b"\x7fELF"

needs_ptxas = pytest.mark.skipif(not Toolkit(CUDA, "").program("ptxas"), reason="needs ptxas")
needs_lld = pytest.mark.skipif(not Toolkit(ROCM, "").program(*LINKERS), reason="needs ld.lld")
needs_libdevice = pytest.mark.skipif(
    not Toolkit(CUDA, "").file(NvidiaSerializer.device_libraries["__nv_"]), reason="needs libdevice"
)


def kernel(body, declarations=""):
    """A kernel that stores %y, which `body` computes from %x."""
    return f"""gpu.module @m {{ {declarations}
      gpu.func @k(%m: memref<f32>, %x: f32) kernel {{
        {body}
        memref.store %y, %m[] : memref<f32>
        gpu.return
      }}
    }}"""


QUOTIENT = kernel("%z = memref.load %m[] : memref<f32> %y = arith.divf %x, %z : f32")


def write_bitcode(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(llvmlite.binding.parse_assembly(text).as_bitcode())
    return path


def write_program(path, source):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!{sys.executable}\nimport sys\n{source}\n")
    path.chmod(0o755)


@pytest.fixture
def no_toolkits(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    for serializer in NvidiaSerializer, AmdSerializer:
        for name in serializer.layout.variables:
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setattr(serializer, "layout", serializer.layout._replace(usual=[], packages=[]))


@needs_ptxas
def test_a_linalg_matmul_becomes_a_cubin():
    text = """func.func @f(%a: memref<64x32xf32>, %b: memref<32x48xf32>, %c: memref<64x48xf32>) {
      linalg.matmul ins(%a, %b : memref<64x32xf32>, memref<32x48xf32>) outs(%c : memref<64x48xf32>)
      return
    }"""
    launch = "convert-linalg-to-parallel-loops,gpu-map-parallel-loops,convert-parallel-loops-to-gpu"
    cubin = compile_with(
        text, launch + ",gpu-lower-to-nvvm-pipeline{cubin-chip=sm_80 cubin-format=bin}"
    )
    assert cubin.startswith(ELF)
    assert b".text.f_kernel" in cubin


@needs_ptxas
@pytest.mark.parametrize(
    "path", [*sorted(KERNELS.glob("*.mlir")), LIT / "nvvm-ops.mlir", LIT / "subgroups.mlir"]
)
def test_ptxas_accepts(path):
    target = "chip=sm_90a features=+ptx86"
    fatbin = compile_for(path.read_text(), "nvvm", target, "format=fatbin", "has-redux")
    assert fatbin.startswith(b"\x50\xed\x55\xba")


@needs_lld
@pytest.mark.skipif(not shutil.which("llvm-objdump"), reason="needs llvm-objdump")
def test_objdump_reads_a_code_object(tmp_path):
    text = (KERNELS / "tiled_matmul.mlir").read_text()
    path = tmp_path / "kernel.hsaco"
    path.write_bytes(compile_for(text, "rocdl", "chip=gfx90a", "format=bin"))
    listing = subprocess.check_output(["llvm-objdump", "-d", path], text=True)
    for expected in "elf64-amdgpu", "<tiled_matmul>:", "s_barrier", "s_endpgm":
        assert expected in listing


def test_every_kind_of_rocdl_op_compiles():
    assembly = compile_for((LIT / "rocdl-ops.mlir").read_text(), "rocdl", "chip=gfx950")
    assert b"s_setprio 1" in assembly


@pytest.mark.parametrize(("option", "lanes"), [("", 64), ("wave64=0", 32)])
def test_wave_size(option, lanes):
    assembly = compile_for(QUOTIENT, "rocdl", f"chip=gfx1100 abi=600 {option}").decode()
    assert f".wavefront_size: {lanes}" in assembly
    assert ".amdhsa_code_object_version 6" in assembly


@pytest.mark.parametrize(
    ("option", "instruction"),
    [("", "div.rn.f32"), ("ftz", "div.rn.ftz.f32"), ("fast", "div.approx.f32")],
)
def test_precision_of_division(option, instruction):
    assert instruction in compile_for(QUOTIENT, "nvvm", option).decode()


@needs_libdevice
@pytest.mark.parametrize(
    ("option", "instruction"),
    [("", "sqrt.rn.f32"), ("ftz O=0", "sqrt.rn.ftz.f32"), ("fast", "sqrt.approx.f32")],
)
def test_libdevice_is_linked_and_precise_by_default(option, instruction):
    ptx = compile_for(kernel("%y = math.sqrt %x : f32"), "nvvm", option).decode()
    assert instruction in ptx
    assert ".extern" not in ptx
    assert "__nv_sinf" not in ptx


def test_a_library_is_linked_and_only_what_is_used_stays(tmp_path):
    library = write_bitcode(
        tmp_path / "own.bc",
        "define float @scale(float %x) { %y = fmul float %x, 3.0 ret float %y }"
        "define void @unused() { ret void }",
    )
    text = kernel("%y = llvm.call @scale(%x) : (f32) -> f32", "llvm.func @scale(f32) -> f32")
    for target, binary in (f"l={library}", "format=isa"), ("", f"format=isa l={library}"):
        ptx = compile_for(text, "nvvm", target, binary).decode()
        assert "0f40400000" in ptx
        assert "unused" not in ptx


@pytest.mark.parametrize("order", [1, -1])
def test_libraries_call_each_other(tmp_path, order):
    outer = "declare float @inner(float) define float @outer(float %x) {"
    outer += " %y = call float @inner(float %x) ret float %y }"
    inner = "define float @inner(float %x) { %y = fmul float %x, 3.0 ret float %y }"
    paths = [write_bitcode(tmp_path / f"{n}.bc", text) for n, text in enumerate([outer, inner])]
    text = kernel("%y = llvm.call @outer(%x) : (f32) -> f32", "llvm.func @outer(f32) -> f32")
    ptx = compile_for(text, "nvvm", "l=" + ",".join(map(str, paths[::order]))).decode()
    assert "0f40400000" in ptx
    assert ".extern" not in ptx


@pytest.mark.parametrize(("option", "constant"), [("", "0x41200000"), ("daz", "0x41a00000")])
def test_amd_device_libraries_see_the_settings(tmp_path, option, constant):
    write_bitcode(
        tmp_path / "amdgcn" / "bitcode" / "ocml.bc",
        """@__oclc_daz_opt = external addrspace(4) constant i8
        define linkonce_odr float @__ocml_sin_f32(float %x) {
          %flag = load i1, ptr addrspace(4) @__oclc_daz_opt
          %y = select i1 %flag, float 20.0, float 10.0
          ret float %y
        }""",
    )
    text = kernel("%y = math.sin %x : f32")
    assert constant in compile_for(text, "rocdl", option, f"format=isa toolkit={tmp_path}").decode()


def test_dynamic_shared_memory_is_external():
    space = "#gpu.address_space<workgroup>"
    text = kernel(f"""%0 = gpu.dynamic_shared_memory : memref<?xi8, {space}>
        %i = gpu.thread_id x
        %1 = memref.load %0[%i] : memref<?xi8, {space}>
        %y = arith.sitofp %1 : i8 to f32""")
    assert b".extern .shared .align 16 .b8 __dynamic_shmem__0[];" in compile_for(text, "nvvm", "")


def test_what_llvm_cannot_compile_is_an_error():
    text = QUOTIENT + "gpu.module @bad { llvm.func @f(%x: f64) -> f64 {"
    text += "%y = llvm.intr.sin(%x) : (f64) -> f64 llvm.return %y : f64 } }"
    with pytest.raises(IRError, match="LLVM cannot compile @bad for sm_50"):
        compile_for(text, "nvvm", "")


def test_an_op_that_is_not_lowered_is_named():
    with pytest.raises(IRError, match=r"cannot compile 'gpu\.func' for sm_50"):
        compile_with(QUOTIENT, "nvvm-attach-target,gpu-module-to-binary")


@pytest.mark.usefixtures("no_toolkits")
def test_what_is_missing_is_named():
    for dialect, tool in ("nvvm", "ptxas"), ("rocdl", "ld.lld"):
        with pytest.raises(IRError, match=f"cannot find the program '{tool}'"):
            compile_for(QUOTIENT, dialect, "", "format=bin")
    with pytest.raises(IRError, match="'__nv_sinf' needs nvvm/libdevice"):
        compile_for(kernel("%y = math.sin %x : f32"), "nvvm", "", "format=bin")


@pytest.mark.usefixtures("no_toolkits")
@pytest.mark.parametrize("place", ["option", "variable", "path", "package"])
def test_a_tool_is_found_and_gets_its_arguments_as_they_are(tmp_path, monkeypatch, place):
    root = tmp_path / "nvidia" / "cuda_nvcc"
    echo = "open(sys.argv[sys.argv.index('-o') + 1], 'w').write('|'.join(sys.argv[6:]))"
    write_program(root / "bin" / "ptxas", echo)
    if place == "variable":
        monkeypatch.setenv("CUDA_HOME", str(root))
    elif place == "path":
        monkeypatch.setenv("PATH", str(root / "bin"))
    elif place == "package":
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.setattr(NvidiaSerializer, "layout", CUDA._replace(usual=[]))
    options = "format=bin opts={$HOME 'a b' ;c} " + f"toolkit={root}" * (place == "option")
    assert (
        compile_for(QUOTIENT, "nvvm", "O=1 ptxas-cmd-options=-v", options) == b"-O1|$HOME|a b|;c|-v"
    )


def test_a_tool_s_error_is_passed_on(tmp_path):
    write_program(tmp_path / "llvm" / "bin" / "ld.lld", "sys.exit('out of glue')")
    with pytest.raises(IRError, match=r"ld\.lld failed with status 1:\s+out of glue"):
        compile_for(QUOTIENT, "rocdl", "", f"toolkit={tmp_path}")
