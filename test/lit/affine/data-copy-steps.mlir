// RUN: pyopt %s --affine-data-copy-generate='generate-dma=false skip-non-unit-stride-loops' | filecheck %s

// Each iteration of the outer loop needs one row.
// CHECK: affine.for %arg1 = 0 to 64 step 4 {
// CHECK:   memref.alloc() : memref<1x8xf32, 1>
func.func @row_of_each_tile(%rows: memref<16x8xf32>) {
  affine.for %i = 0 to 64 step 4 {
    affine.for %j = 0 to 8 {
      %x = affine.load %rows[%i floordiv 4, %j] : memref<16x8xf32>
    }
  }
  return
}
