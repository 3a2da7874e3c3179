"""Reads compiled.txt. setup.py runs this file, so it imports nothing of pyopt."""

from pathlib import Path


def compiled_paths(package: Path) -> list[Path]:
    """The modules that mypyc compiles."""
    paths: set[Path] = set()
    for line in (package / "compiled.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            matched = set(package.glob(line.lstrip("!")))
            paths = paths - matched if line.startswith("!") else paths | matched
    return sorted((path for path in paths if path.name != "__init__.py"), key=str)
