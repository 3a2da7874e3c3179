"""Regular expressions as LLVM's tools take them."""

from __future__ import annotations

import re
import string

_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "cntrl": r"\0-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": re.escape(string.punctuation),
    "space": r"\s",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}


def compile_regex(text: str) -> re.Pattern[str]:
    """With POSIX classes such as `[[:digit:]]`, and a `.` that matches a newline. Raises re.error."""
    for name, members in _CLASSES.items():
        text = text.replace(f"[:{name}:]", members)
    return re.compile(text, re.DOTALL)
