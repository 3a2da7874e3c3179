// RUN: pyopt %s --nvvm-attach-target --nvvm-attach-target --rocdl-attach-target='module=^sec' | filecheck %s
// RUN: pyopt %s --nvvm-attach-target='module=ir O=3 triple=nvptx-- chip=sm_90 features=+ptx80 fast ftz l=a.bc,b.bc ptxas-cmd-options="-v -w"' | filecheck %s --check-prefix=NVVM
// RUN: pyopt %s --rocdl-attach-target='O=1 triple=amdgcn-- chip=gfx1100 features=+xnack abi=600 wave64=0 fast daz finite-only unsafe-math correct-sqrt=0 l=a.bc' | filecheck %s --check-prefix=ROCDL
// RUN: pyopt %s --spirv-attach-target='module=first ver=v1.5 caps=Shader,Int8 exts=SPV_KHR_8bit_storage client_api=Vulkan vendor=ARM device_type=IntegratedGPU device_id=0' | filecheck %s --check-prefix=SPIRV
// RUN: ! pyopt %s --nvvm-attach-target='module=[a' 2> %t && filecheck %s --check-prefix=PATTERN < %t
// RUN: ! pyopt %s --rocdl-attach-target='O=4' 2> %t && filecheck %s --check-prefix=LEVEL < %t
// RUN: ! pyopt %s --spirv-attach-target='caps=Shadr' 2> %t && filecheck %s --check-prefix=NAME < %t

// CHECK: @first [#nvvm.target<features = "+ptx60">] {
// CHECK: @second [#nvvm.target<features = "+ptx60">, #rocdl.target<abi = "500">] {
// NVVM: @first [#nvvm.target<O = 3, triple = "nvptx--", chip = "sm_90", features = "+ptx80", flags = {fast, ftz, "ptxas-cmd-options" = ["-v", "-w"]}, link = ["a.bc", "b.bc"]>]
// NVVM: @second {
// ROCDL: @first [#rocdl.target<O = 1, triple = "amdgcn--", chip = "gfx1100", features = "+xnack", flags = {daz, fast, finite_only, no_wave64, unsafe_math, unsafe_sqrt}, link = ["a.bc"]>]
// SPIRV: @first [#spirv.target_env<#spirv.vce<v1.5, [Shader, Int8], [SPV_KHR_8bit_storage]>, api=Vulkan, ARM:IntegratedGPU:0, #spirv.resource_limits<>>]
// SPIRV: @second {
// PATTERN: the module pattern '[a' is not a regular expression
// LEVEL: between 0 and 3
// NAME: unknown capability 'Shadr'; did you mean 'Shader'
gpu.module @first {}
gpu.module @second {}
