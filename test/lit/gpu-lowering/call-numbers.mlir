// RUN: pyopt %s --gpu-module-to-binary=format=isa | filecheck %s

// Each module's calls are numbered from 0, whatever was compiled before it.
// CHECK: gpu.binary @first {{.*}}callseq 0
// CHECK: gpu.binary @second {{.*}}callseq 0
gpu.module @first [#nvvm.target] {
  llvm.func @outside()
  llvm.func @kernel() attributes {nvvm.kernel} {
    llvm.call @outside() : () -> ()
    llvm.return
  }
}
gpu.module @second [#nvvm.target] {
  llvm.func @outside()
  llvm.func @kernel() attributes {nvvm.kernel} {
    llvm.call @outside() : () -> ()
    llvm.return
  }
}
