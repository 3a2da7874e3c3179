// RUN: pyopt %s --split-input-file --verify-diagnostics

func.func @loaded_subscript(%m: memref<8xindex>) {
  affine.for %i = 0 to 8 {
    %j = affine.load %m[%i] : memref<8xindex>
    // expected-error@+1 {{operand cannot be used as a dimension id}}
    %k = affine.load %m[%j] : memref<8xindex>
  }
  return
}

// -----

func.func @counter_as_symbol() {
  affine.for %i = 0 to 8 {
    // expected-error@+1 {{operand cannot be used as a symbol}}
    affine.for %j = 0 to %i {
    }
  }
  return
}

// -----

// Pure ops on symbols, and the sizes that symbols gave, are symbols at any depth.
func.func @derived_symbols(%n: index) {
  affine.for %i = 0 to 8 {
    %square = arith.muli %n, %n : index
    %m = memref.alloc(%square) : memref<?xf32>
    %c0 = arith.constant 0 : index
    %size = memref.dim %m, %c0 : memref<?xf32>
    affine.for %j = %square to %size {
    }
  }
  return
}

// -----

func.func @zero_step() {
  // expected-error@+1 {{expected step to be a positive integer, got 0}}
  affine.for %i = 0 to 8 step 0 {
  }
  return
}

// -----

func.func @huge_bound() {
  // expected-error@+1 {{integer constant out of range for attribute}}
  affine.for %i = 0 to 10000000000000000000 {
  }
  return
}

// -----

func.func @bare_bounds(%n: index) {
  // expected-error@+1 {{with multiple results requires 'min' prefix}}
  affine.for %i = 0 to affine_map<()[n] -> (n, 8)>()[%n] {
  }
  return
}

// -----

func.func @wrong_yield(%x: f32, %n: index) {
  %r = affine.for %i = 0 to 8 iter_args(%a = %x) -> f32 {
    // expected-error@+1 {{types mismatch between yield op and its parent}}
    affine.yield %n : index
  }
  return
}

// -----

func.func @too_few_subscripts(%m: memref<8x8xf32>) {
  // expected-error@+1 {{affine map num results must equal memref rank}}
  %x = affine.load %m[0] : memref<8x8xf32>
  return
}

// -----

func.func @integer_sum_of_floats(%x: f32) {
  // expected-error@+1 {{result type cannot match reduction attribute}}
  %r = affine.parallel (%i) = (0) to (4) reduce ("addi") -> f32 {
    affine.yield %x : f32
  }
  return
}

// -----

func.func @dma_without_maps() {
  // expected-error@+1 {{requires an affine map attribute named 'src_map'}}
  "affine.dma_start"() : () -> ()
  return
}

// -----

func.func @empty_digit(%n: index) {
  // expected-error@+1 {{no basis element may be statically non-positive}}
  %d:2 = affine.delinearize_index %n into (4, 0) : index, index
  return
}
