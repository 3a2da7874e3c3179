// RUN: pyopt %s --lower-affine --verify-diagnostics

// expected-error@+1 {{cannot be lowered: the value is defined as itself}}
%same = affine.apply affine_map<(d0) -> (d0)>(%same)
