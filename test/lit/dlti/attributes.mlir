// RUN: pyopt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: dlti.dl_spec = #dlti.dl_spec<index = 32 : i64, "dlti.endianness" = "big">
// CHECK-SAME: #dlti.target_system_spec<"cpu" = #dlti.target_device_spec<"cores" = #dlti.map<"fast" = 2 : i64>>>
module attributes {
  dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32>, "dlti.endianness" = "big">,
  dlti.target_system_spec = #dlti.target_system_spec<"cpu" = #dlti.target_device_spec<"cores" = #dlti.map<"fast" = 2>>>
} {}

// -----

// expected-error @+1 {{repeated DLTI key: "k"}}
module attributes {dlti.map = #dlti.map<"k" = 1, "k" = 2>} {}

// -----

// expected-error @+1 {{expected to be either 'big' or 'little'}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "middle">} {}

// -----

// expected-error @+1 {{expected a dense i64 elements attribute}}
module attributes {dlti.dl_spec = #dlti.dl_spec<i32 = 4>} {}

// -----

// expected-note @+1 {{enclosing op with data layout}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">} {
  // expected-error @+1 {{data layout does not combine with layouts of enclosing ops}}
  module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "little">} {}
}

// -----

// expected-error @+2 {{expected non-function type}}
// expected-error @+1 {{error while parsing type DLTI key}}
module attributes {dlti.map = #dlti.map<tuple<nothing> = 1>} {}
