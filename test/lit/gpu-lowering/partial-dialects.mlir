// RUN: pyopt %s --allow-unregistered-dialect | filecheck %s
// RUN: ! pyopt %s 2> %t && filecheck %s --check-prefix=LACKS < %t
// RUN: echo 'spirv.module Logical GLSL450 {}' > %t.mlir && ! pyopt %t.mlir 2> %t && filecheck %s --check-prefix=LACKS < %t

// LACKS: pyopt does not have this part of MLIR's 'spirv' dialect
// CHECK: "spirv.Undef"() : () -> !spirv.array<4 x f32>
%0 = "spirv.Undef"() : () -> !spirv.array<4 x f32>

// CHECK: #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_8bit_storage]>, api=Vulkan, AMD:DiscreteGPU:7, #spirv.resource_limits<subgroup_size = 64>>
gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_8bit_storage]>, api=Vulkan,
    AMD:DiscreteGPU:7, #spirv.resource_limits<subgroup_size = 64, max_compute_workgroup_invocations = 128>>] {}
