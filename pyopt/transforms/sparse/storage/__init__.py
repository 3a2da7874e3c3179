"""What the passes that give sparse tensors their storage share."""
