"""Changing IR: folds, patterns, and the drivers that apply them."""
