"""Transformations that passes share."""
