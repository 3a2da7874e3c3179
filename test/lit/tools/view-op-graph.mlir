// RUN: pyopt %s --view-op-graph 2>&1 >/dev/null | filecheck %s
// RUN: pyopt %s --view-op-graph='print-control-flow-edges print-data-flow-edges=false print-attrs=false print-result-types=false' 2>&1 >/dev/null | filecheck %s --check-prefix=BARE
// RUN: pyopt %s --view-op-graph=max-label-len=4 2>&1 >/dev/null | filecheck %s --check-prefix=SHORT

// CHECK: digraph G {
// CHECK: label = "func.func : ()\lfunction_type: () -\> vector\<2xi32\>\lsym_name: \"f\"\l";
// CHECK: label = "{arith.constant\l\lvalue: dense\<1\> : vector\<2xi32\>\l|{<res_cst> %cst vector\<2xi32\>}}"
// CHECK: v9:res_cst:s -> v10:arg_cst:n[style = solid];

// BARE:     label = "{arith.constant\l|{<res_cst> %cst}}"
// BARE:     v9 -> v10[style = dashed];
// BARE-NOT: solid

// SHORT: %cst vect...}
func.func @f() -> vector<2xi32> {
  %ones = arith.constant dense<1> : vector<2xi32>
  return %ones : vector<2xi32>
}
