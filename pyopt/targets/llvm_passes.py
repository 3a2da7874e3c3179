"""Running LLVM's passes through llvmlite."""

from __future__ import annotations

from typing import Any


def run_once(passes: Any, module: Any, builder: Any) -> None:
    """And free the pass manager, about 80 kB, which llvmlite's own `close` overlooks."""
    from llvmlite.binding import NewPassManager

    passes.run(module, builder)
    getattr(NewPassManager, "_dispose", type(passes).close)(passes)
    passes.detach()
