"""Grammars in Lark's notation, compiled by Lark into plain tables."""
