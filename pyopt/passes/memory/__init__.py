"""Passes on memrefs."""
