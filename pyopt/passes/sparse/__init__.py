"""The sparse compiler."""
