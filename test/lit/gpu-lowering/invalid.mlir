// RUN: pyopt %s --split-input-file --verify-diagnostics

// expected-error @below {{'nvvm.kernel' attribute attached to unexpected op}}
func.func private @f() attributes {nvvm.kernel}

// -----
// expected-error @below {{must be integer array with maximum 3 index}}
llvm.func @f() attributes {nvvm.maxntid = array<i32: 1, 1, 1, 1>}

// -----
// expected-error @below {{The optimization level must be a number between 0 and 3}}
gpu.module @m [#rocdl.target<O = 9>] {}

// -----
// expected-error @below {{unknown capability: Teleport}}
module attributes {spirv.needs = #spirv.vce<v1.0, [Teleport], []>} {}

// -----
gpu.module @m [#nvvm.target<chip = "sm_75">] {
  llvm.func @f(%x: i32) {
    // expected-error @below {{is not supported on sm_75}}
    %0 = nvvm.redux.sync add %x, %x : i32 -> i32
    llvm.return
  }
}

// -----
gpu.module @unchecked [#nvvm.target<chip = "sm_75", verifyTarget = false>] {
  llvm.func @f(%x: i32) {
    %0 = nvvm.redux.sync add %x, %x : i32 -> i32
    llvm.return
  }
}

// -----
llvm.func @f(%x: i32) {
  // expected-error @below {{expected return type to be of type 'i32' but got 'f32' instead}}
  %0 = nvvm.shfl.sync idx %x, %x, %x, %x : i32 -> f32
  llvm.return
}

// -----
llvm.func @f(%p: !llvm.ptr, %x: i32) {
  // expected-error @below {{invalid attribute combination}}
  %0 = nvvm.wmma.load %p, %x {m = 3 : i32, n = 3 : i32, k = 3 : i32, layout = #nvvm.mma_layout<row>,
      eltype = #nvvm.mma_type<f64>, frag = #nvvm.mma_frag<a>} : (!llvm.ptr) -> f64
  llvm.return
}

// -----
llvm.func @f() {
  // expected-error @below {{new register size must be multiple of 8}}
  nvvm.setmaxregister increase 100
  llvm.return
}

// -----

llvm.func @f(%h: vector<2xf16>, %f: f32) {
  // expected-error @below {{expected 4 registers of type 'vector<2xf16>' for A}}
  %0 = nvvm.mma.sync A[%h, %h] B[%h, %h] C[%f, %f, %f, %f] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 16, n = 8, k = 16>} : (vector<2xf16>, vector<2xf16>, f32) -> !llvm.struct<(f32, f32, f32, f32)>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr<3>) {
  // expected-error @below {{expected destination type is a structure of 2 elements of type i32}}
  %0 = nvvm.ldmatrix %p {num = 2 : i32, layout = #nvvm.mma_layout<row>, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, eltType = #nvvm.ld_st_matrix_elt_type<b16>} : (!llvm.ptr<3>) -> i32
  llvm.return
}

// -----

llvm.func @f(%i: i32) {
  // expected-error @below {{mode 'default' requires 'hi' operand}}
  %0 = nvvm.prmt <default> %i, %i : i32
  llvm.return
}

// -----

llvm.func @f(%far: !llvm.ptr<7>) {
  // expected-error @below {{mbarrier in shared_cluster space cannot return any value}}
  %0 = nvvm.mbarrier.arrive_drop %far : !llvm.ptr<7> -> i64
  llvm.return
}
