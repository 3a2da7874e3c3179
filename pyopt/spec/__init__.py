"""How ops, types and attributes are declared, built and verified."""
