// RUN: pyopt %s --nvvm-attach-target=chip=sm_90 --rocdl-attach-target=chip=gfx90a --gpu-module-to-binary='format=isa section=.kernels' | pyopt | filecheck %s
// RUN: pyopt %s --nvvm-attach-target --gpu-module-to-binary=format=llvm | filecheck %s --check-prefix=BITCODE
// RUN: ! pyopt %s --gpu-module-to-binary 2> %t && filecheck %s --check-prefix=NONE < %t
// RUN: ! pyopt %s --spirv-attach-target --gpu-module-to-binary 2> %t && filecheck %s --check-prefix=SPIRV < %t
// RUN: ! pyopt %s --nvvm-attach-target=chip=sm_8 --gpu-module-to-binary=format=isa 2> %t && filecheck %s --check-prefix=CHIP -DCHIP=sm_8 < %t
// RUN: ! pyopt %s --rocdl-attach-target=chip=gfx1 --gpu-module-to-binary=format=isa 2> %t && filecheck %s --check-prefix=CHIP -DCHIP=gfx1 < %t
// RUN: ! pyopt %s --nvvm-attach-target=features=+wings --gpu-module-to-binary=format=isa 2> %t && filecheck %s --check-prefix=FEATURE < %t
// RUN: ! pyopt %s --nvvm-attach-target=triple=x86_64 --gpu-module-to-binary 2> %t && filecheck %s --check-prefix=TRIPLE < %t
// RUN: ! pyopt %s --rocdl-attach-target=abi=1 --gpu-module-to-binary 2> %t && filecheck %s --check-prefix=ABI < %t
// RUN: ! pyopt %s --nvvm-attach-target --gpu-module-to-binary='format=isa l=%s' 2> %t && filecheck %s --check-prefix=LIBRARY < %t
// RUN: ! pyopt %s --nvvm-attach-target --gpu-module-to-binary='toolkit=%s' 2> %t && filecheck %s --check-prefix=TOOLKIT < %t

// The default version of PTX, 6.0, is too old for sm_90.
// CHECK: gpu.binary @kernels <#gpu.select_object<0 : i64>>
// CHECK-SAME: properties = {O = 2 : i32, section = ".kernels"}, assembly = "{{.*}}.version 7.8\0A.target sm_90
// CHECK-SAME: .amdgcn_target \22amdgcn-amd-amdhsa--gfx90a\22\0A\09.amdhsa_code_object_version 5
// BITCODE: offload = "BC\C0\DE
// NONE: error: the module has no target attributes
// SPIRV: error: serialisation to SPIR-V is not built yet
// CHIP: error: unknown chip '[[CHIP]]'
// FEATURE: error: unknown feature '+wings'
// TRIPLE: error: the triple 'x86_64' does not start with nvptx64
// ABI: error: the abi is '1'
// LIBRARY: cannot read the bitcode in '{{.*}}module-to-binary.mlir'
// TOOLKIT: the toolkit '{{.*}}' is not a directory
gpu.module @kernels <#gpu.select_object<0>> {
  llvm.func @double(%x: f32) -> f32 {
    %0 = llvm.fadd %x, %x : f32
    llvm.return %0 : f32
  }
}
