"""Freeing buffers: `ownership` places `bufferization.dealloc` ops, and `lowering` expands them."""
