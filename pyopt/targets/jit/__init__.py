"""Compiles a module in the llvm dialect for this machine, and loads it. It needs `pyopt[llvm]`."""
