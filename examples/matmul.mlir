// RUN: pyopt-run %s | filecheck %s
// CHECK: 4160

// C += A * B
func.func @matmul(%A: memref<64x64xf32>, %B: memref<64x64xf32>, %C: memref<64x64xf32>) {
  linalg.matmul ins(%A, %B : memref<64x64xf32>, memref<64x64xf32>) outs(%C : memref<64x64xf32>)
  return
}

func.func @main() {
  %eight = arith.constant 8.0 : f32
  %start = arith.constant 64.0 : f32
  %A = memref.alloc() : memref<64x64xf32>
  %C = memref.alloc() : memref<64x64xf32>
  linalg.fill ins(%eight : f32) outs(%A : memref<64x64xf32>)
  linalg.fill ins(%start : f32) outs(%C : memref<64x64xf32>)
  call @matmul(%A, %A, %C) : (memref<64x64xf32>, memref<64x64xf32>, memref<64x64xf32>) -> ()
  %corner = affine.load %C[63, 63] : memref<64x64xf32>
  vector.print %corner : f32
  memref.dealloc %A : memref<64x64xf32>
  memref.dealloc %C : memref<64x64xf32>
  return
}
