"""Passes that make, outline and compile GPU kernels."""
