"""Lowering to the llvm dialect.

Each dialect's patterns are in the module or package of its name, as `PATTERNS` and perhaps
`REWRITES`. A `lowering.Lowering` runs those of some dialects, or of all.
"""
