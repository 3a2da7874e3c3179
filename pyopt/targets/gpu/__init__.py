"""Compiling a gpu.module to code for NVIDIA's and AMD's GPUs."""
