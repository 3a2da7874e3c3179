"""Checks that two versions of a program compute the same, by running both. See docs/checking.md."""
