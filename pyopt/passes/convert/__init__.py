"""Lowering from one dialect to another."""
