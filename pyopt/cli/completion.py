"""Tab completion. Each shell's script passes the line so far to `pyopt --complete`."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable

from pyopt.cli.flags import FLAGS, REQUESTS
from pyopt.passes.registry import find_pass, is_pass, pass_names

SCRIPTS = {
    "bash": """\
_pyopt() {
  local rest
  COMPREPLY=()
  while IFS= read -r rest; do
    COMPREPLY+=("$2$rest")
  done < <("$1" --complete="${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
  if ((${#COMPREPLY[@]})); then compopt -o nospace; fi
}
complete -o default -F _pyopt pyopt""",
    "zsh": """\
_pyopt() {
  local -a rests=(${(f)"$(${words[1]} --complete="$LBUFFER" 2>/dev/null)"})
  if (($#rests)); then compadd -S '' -- "${(Q)PREFIX}"${^rests}; else compset -P '*='; _files; fi
}
compdef _pyopt pyopt""",
    "fish": """\
function __pyopt_complete
  set -l word (commandline -ct)
  for rest in (pyopt --complete="$(commandline -cp)" 2>/dev/null)
    echo (string unescape -- $word)$rest
  end
end
complete -c pyopt -a '(__pyopt_complete)'""",
}
_ANCHORS = ("builtin.module(", "func.func(", "gpu.module(", "any(")


def continuations(line: str) -> list[str]:
    """Each is text to add to the end of `line`. With none, the shell offers files."""
    word = _last_word(line)
    if not word.startswith("-"):
        return []
    name, equals, value = word.lstrip("-").partition("=")
    if not equals:
        dash = "-" * (word == "-")
        flags = [flag.name + "=" * (flag.bare is None) for flag in FLAGS.values()]
        rests = _after(name, [*flags, *REQUESTS, *pass_names()])
        if len(rests) == 1 and is_pass(name + rests[0]) and find_pass(name + rests[0]).options:
            rests.append(rests[0] + "=")  # so that the shell does not end the word
        return [dash + rest for rest in rests]
    if name == "pass-pipeline":
        return _in_pipeline(value)
    if name in FLAGS:
        is_passes = FLAGS[name].metavar == "PASSES"
        return _after(value.rpartition(",")[2], pass_names() if is_passes else FLAGS[name].choices)
    return _in_options(name, value)


def _last_word(line: str) -> str:
    """Without its quotes, which may still be open."""
    for closer in "", "'", '"':
        try:
            return shlex.split(f"{line}.{closer}")[-1][:-1]
        except ValueError:
            continue
    return ""


def _after(typed: str, words: Iterable[str]) -> list[str]:
    return [word[len(typed) :] for word in sorted(words) if word.startswith(typed)]


def _in_pipeline(text: str) -> list[str]:
    options = re.search(r"([\w-]+)\{([^{}]*)$", text)
    if options:
        return _in_options(*options.groups())
    typed = re.split(r"[(,\s]", text)[-1]
    return _after(typed, [*_ANCHORS, *(pass_names() if "(" in text else ())])


def _in_options(pass_name: str, text: str) -> list[str]:
    options = find_pass(pass_name).options if is_pass(pass_name) else []
    typed, equals, value = text.rpartition(" ")[2].partition("=")
    if not equals:
        return _after(typed, [o.name + "=" * (o.type is not bool) for o in options])
    named = [option for option in options if typed in option.names]
    values = [v for o in named for v in (("true", "false") if o.type is bool else o.choices)]
    return _after(value.rpartition(",")[2], values)
