"""What the passes of the sparse compiler share."""
