"""Lowering to the llvm dialect.

Each dialect's patterns are in the module or package of its name, as `PATTERNS` and perhaps
`REWRITES`. `lowering.lower_to_llvm` runs those of some dialects, or of all.
"""
