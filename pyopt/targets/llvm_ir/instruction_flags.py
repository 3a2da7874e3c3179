"""The flags of instructions, in LLVM's order. Each comes after a space."""

from pyopt.dialects import llvm
from pyopt.ir import Operation

_WORDS = {"isExact": "exact", "isDisjoint": "disjoint", "nonNeg": "nneg"}
_FAST_MATH = ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")


def flags(op: Operation) -> str:
    words: list[str] = []
    for key, attr in op.attrs.items():
        if isinstance(attr, llvm.FastMath) and key == "fastmathFlags":
            given = attr.value
            words += ["fast"] if given == "fast" else [w for w in _FAST_MATH if w in given]
        elif key == "overflowFlags":
            words += [word for word in ("nuw", "nsw") if word in llvm.OVERFLOW_FLAGS.unwrap(attr)]
        elif key in _WORDS:
            words.append(_WORDS[key])
    return " " + " ".join(words) if words else ""


def address_flags(no_wrap_flags: str) -> str:
    return "" if no_wrap_flags == "none" else " " + no_wrap_flags.replace("|", " ")
