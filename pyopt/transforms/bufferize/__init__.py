"""One-shot bufferization: gives every tensor a buffer, and copies only where it must.

`one_shot` is the entry point, and runs three steps that may also be called alone:

1. `analysis` decides which operands may use their tensor's buffer in place. `flow` collects what
   each op does with its tensors, `conflicts` judges one read against one write, and `alias_sets`
   finds the pairs that are worth judging.
2. `copies` puts a `bufferization.alloc_tensor` on every other operand.
3. `rewriter` replaces each op with its counterpart on buffers.

What they know of an op is its `Model`, in `models/<dialect>.py`.
"""
