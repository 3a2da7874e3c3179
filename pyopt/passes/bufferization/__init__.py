"""From tensors to buffers, and the buffers' lifetimes."""
