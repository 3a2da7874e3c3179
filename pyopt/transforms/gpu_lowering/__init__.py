"""Lowering the gpu dialect: kernels to nvvm or rocdl, and the host's ops to calls of a runtime."""
