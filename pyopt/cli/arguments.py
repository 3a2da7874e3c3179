"""Reads mlir-opt's style of command line: one dash or two, and passes in the order given."""

from __future__ import annotations

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from pyopt.cli.flags import FLAGS, PLUGIN_FLAGS, REQUESTS
from pyopt.passes.registry import is_pass


class Settings(SimpleNamespace):
    """An attribute for each flag, `input`, and `passes`: each pass flag's name and option text."""

    input: str
    passes: list[tuple[str, str]]


def normalize(argv: Sequence[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """Split off the pass flags, and respell each other flag as `--name=value` where it can be."""
    passes, rest = [], []
    words = iter(argv)
    for word in words:
        name, equals, value = word.lstrip("-").partition("=")
        flag = FLAGS.get(name)
        if word == "--":
            rest += [word, *words]
        elif not word.startswith("-") or word == "-":
            rest.append(word)
        elif flag is None and name not in REQUESTS and is_pass(name):
            passes.append((name, value))
        elif flag is None:
            rest.append(f"--{name}{equals}{value}")
        else:
            given = value or flag.bare or ("" if equals else next(words, None))
            rest.append(f"--{name}" if given is None else f"--{name}={given}")
    return passes, rest


def read_settings(argv: Sequence[str]) -> Settings:
    """Exits, through click, for --help, --version and mistakes."""
    _load_plugins(argv)
    passes, rest = normalize(argv)
    values = _without_click(rest)
    if values is None:
        from pyopt.cli.command import parse_with_click

        values = parse_with_click(rest, [name for name, _ in passes])
    return Settings(passes=passes, **values)


def _load_plugins(argv: Sequence[str]) -> None:
    """Before anything else, because their passes are flags."""
    words = iter(argv)
    for word in words:
        name, equals, value = word.lstrip("-").partition("=")
        if word == "--":
            return
        if word.startswith("-") and name in PLUGIN_FLAGS:
            from pyopt.spec.plugins import load_plugin

            target = value if equals else next(words, None)
            if target is not None:
                load_plugin(target)


def _without_click(words: list[str]) -> dict[str, object] | None:
    """Importing click takes as long as a small job, so a line with nothing to convert skips it."""
    values: dict[str, Any] = {flag.key: flag.default for flag in FLAGS.values()}
    files = [word for word in words if not word.startswith("--")]
    for word in words:
        if word in files:
            continue
        name, equals, value = word[2:].partition("=")
        flag = FLAGS.get(name)
        if flag is None or not equals:
            return None
        if flag.repeats:
            values[flag.key] = (*values[flag.key], value)
            continue
        is_text = flag.metavar not in ("", "N")
        if not is_text and value != flag.bare:
            return None
        values[flag.key] = flag.is_switch or value
    return values | {"input": files[0] if files else "-"} if len(files) < 2 else None
