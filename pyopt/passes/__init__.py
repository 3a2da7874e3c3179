"""The passes. Each public module in an area's package defines the pass of its name."""
