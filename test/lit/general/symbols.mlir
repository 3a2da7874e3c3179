// RUN: pyopt %s --symbol-dce | filecheck %s
// RUN: pyopt %s --symbol-privatize=exclude=other --symbol-dce | filecheck %s --check-prefix=PRIVATE
// RUN: pyopt %s --symbol-dce --mlir-pass-statistics -o /dev/null 2>&1 | filecheck %s --check-prefix=COUNTS

// COUNTS: 3 num-dce'd
// PRIVATE: module {
// PRIVATE-NEXT: func.func @other
// PRIVATE-NOT: func.func

// CHECK-NOT: @ping
// CHECK-NOT: @pong
// CHECK: func.func private @used
// CHECK: func.func nested @named_outside
// CHECK-NOT: @unnamed
// CHECK: func.func @entry
func.func private @ping() { call @pong() : () -> () return }
func.func private @pong() { call @ping() : () -> () return }
func.func private @used()
module @inner attributes {sym_visibility = "private"} {
  func.func nested @named_outside()
  func.func nested @unnamed()
}
func.func @entry() attributes {refers = [@inner::@named_outside]} { call @used() : () -> () return }
func.func @other() { return }
