"""Passes on linalg and scf."""
