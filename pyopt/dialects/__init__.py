"""The dialects: each package here is one, found by its name."""
