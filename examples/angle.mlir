// RUN: pyopt %s --load-dialect-plugin=%S/angle.py --canonicalize --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @turns
// CHECK-NEXT:  %0 = angle.turn %arg0 by 290
// CHECK-NEXT:  return %0, %arg0 : !angle.degrees, !angle.degrees
func.func @turns(%a: !angle.degrees) -> (!angle.degrees, !angle.degrees) {
  %b = angle.turn %a by 200
  %c = angle.turn %b by 90
  %d = angle.turn %c by 70
  return %c, %d : !angle.degrees, !angle.degrees
}

// -----

func.func @too_far(%a: !angle.degrees) {
  // expected-error @+1 {{must turn by 0 to 359 degrees}}
  %b = angle.turn %a by 400
  return
}
