"""Rewrites of vector ops into simpler ones."""
