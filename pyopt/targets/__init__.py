"""Code generation: LLVM IR, and the JIT."""
