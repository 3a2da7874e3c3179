// RUN: pyopt %s --split-input-file --verify-diagnostics

module attributes {dlti.dl_spec = #dlti.dl_spec<
  !llvm.ptr<1> = dense<[32, 32, 64]> : vector<3xi64>, !llvm.struct<()> = dense<8> : vector<1xi64>>} {}

// -----
// expected-error @below {{dense integer elements attribute with 3 or 4 elements}}
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = 64>} {}

// -----
// expected-error @below {{preferred alignment is expected to be at least as large as ABI alignment}}
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<[64, 16, 8]> : vector<3xi64>>} {}

// -----
// expected-error @below {{data layout specified for a type that does not support it}}
module attributes {dlti.dl_spec = #dlti.dl_spec<!async.group = 8>} {}

// -----
// expected-error @+3 {{expects at most one data layout attribute}}
// expected-note @+2 {{'demo.first' is a data layout attribute}}
// expected-note @below {{'demo.second' is a data layout attribute}}
module attributes {demo.first = #dlti.dl_spec<>, demo.second = #dlti.dl_spec<>} {}

// -----
// expected-error @below {{no DLTI entries provided}}
#nothing = #dlti.target_system_spec<>

// -----
// Only a dialect that the module uses is asked about a key with its prefix.
module attributes {dlti.dl_spec = #dlti.dl_spec<"func.width" = 8>} {}

// -----
// expected-error @below {{the 'func' dialect does not support identifier data layout entries}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"func.width" = 8>} { func.func private @f() }
