"""Joins modules, as mlir-opt prints them, into one large module or one large function."""

import itertools
import re

MODULE = re.compile(r"(?s)(.*?)^module( attributes \{gpu\.container_module\})? \{\n(.*)\}\s*", re.M)
RETURN = re.compile(r"(?m)^ +(?:func\.|gpu\.|llvm\.)?return\b[^%\n]*(.*?)(?: : (.*))?\n")
TENSOR = re.compile(r"tensor<(?:[^<>]|<[^<>]*>)*>")
RETURNED = 8
LARGE_FUNCTIONS = {
    "func.func": "func.func @large({arguments}) -> ({types}) {{\n{body}return {results}\n}}",
    "gpu.func": "gpu.module @m {{ gpu.func @large({arguments}) kernel {{\n{body}gpu.return\n}} }}",
    "llvm.func": "gpu.module @m [#nvvm.target] {{"
    " llvm.func @large({arguments}) attributes {{nvvm.kernel}} {{\n{body}llvm.return\n}} }}",
}


def is_joinable(text: str) -> bool:
    """A plain module of symbols, which renaming keeps apart from the others."""
    return bool(MODULE.fullmatch(text)) and not re.search(r'\{-#|@"|\n  %|sym_name|distinct', text)


def renamed(text: str, number: int) -> tuple[str, str]:
    """The aliases and the body of a module, with a number on each alias and symbol."""
    aliases = "|".join(re.findall(r"(?m)^([#!]\w+) =", text)) or "$^"
    text = re.sub(rf"@[\w.$-]+|(?:{aliases})(?![\w.<])", rf"\g<0>_{number}", text)
    return MODULE.fullmatch(text).group(1, 3)


def module(aliases: list[str], bodies: list[str]) -> str:
    body = "".join(bodies)
    attributes = "attributes {gpu.container_module}" if "gpu.launch_func" in body else ""
    return f"{''.join(aliases)}module {attributes} {{\n{body}\n}}\n"


def large_module(texts: list[str], lines: int) -> str:
    aliases, bodies = [], []
    for number, text in enumerate(itertools.cycle(texts)):
        head, body = renamed(text, number)
        aliases.append(head)
        bodies.append(body)
        lines -= body.count("\n")
        if lines <= 0:
            break
    return module(aliases, bodies)


def large_function(texts: list[str], lines: int, kind: str) -> str:
    """The functions that nothing refers to, end to end, with all their arguments.

    The first few results are returned. Calls to external functions keep the others alive.
    """
    aliases, parts = zip(*(renamed(text, n) for n, text in enumerate(texts)), strict=True)
    others, functions = zip(*(split_off_functions(part, kind) for part in parts), strict=True)
    pieces = [(source, function) for source, found in enumerate(functions) for function in found]
    arguments, bodies, returned, sinks, used = [], [], [], {}, {}
    for number, (source, function) in enumerate(itertools.cycle(pieces)):
        used[source] = others[source]
        header, _, body = re.sub(r"([%^])([\w.$-]+)", rf"\1v\2_{number}", function).partition("\n")
        last = RETURN.search(body)
        body, (values, types) = body[: last.start()], last.groups()
        if values and len(returned) < RETURNED:
            returned.append((values, types))
        elif values:
            body += f"call @use{sinks.setdefault(types, len(sinks))}({values}) : ({types}) -> ()\n"
        arguments.append(parenthesized(header))
        bodies.append(body)
        lines -= body.count("\n")
        if lines <= 0:
            break
    values, types = (", ".join(result[side] for result in returned) for side in (0, 1))
    large = LARGE_FUNCTIONS[kind].format(
        arguments=", ".join(filter(None, arguments)),
        types=types,
        body="".join(bodies),
        results=f"{values} : {types}" if values else "",
    )
    declarations = "".join(f"func.func private @use{n}({types})\n" for types, n in sinks.items())
    declarations = TENSOR.sub(r'\g<0> {bufferization.access = "read"}', declarations)
    return module(list(aliases), [*used.values(), declarations, large])


def split_off_functions(body: str, kind: str) -> tuple[str, list[str]]:
    """(what stays, the functions whose only return is their last op)"""
    on_host = kind == "func.func"
    functions = []

    def take(match: re.Match) -> str:
        returns = list(RETURN.finditer(match[0]))
        if len(returns) != 1 or match[0][returns[0].end() :].strip() != "}":
            return match[0]
        if on_host and len(re.findall(rf"{re.escape(match[2])}\b", body)) > 1:
            return match[0]
        if on_host or match[0].count("@") == 1:
            functions.append(match[0])
        return ""

    indent = "  " if on_host else " +"
    rest = re.sub(rf"(?m)^({indent}){kind} \w* ?(@[\w.$-]+).*\{{\n(?s:.*?)^\1\}}\n", take, body)
    return rest if on_host else "", functions


def parenthesized(text: str) -> str:
    start = text.index("(")
    depths = itertools.accumulate((c == "(") - (c == ")") for c in text[start:])
    return text[start + 1 : start + next(n for n, depth in enumerate(depths) if not depth)]


def with_main(text: str) -> str:
    """Adds a `main`, which calls each function that takes and gives nothing."""
    names = re.findall(r"(?m)^ *func\.func (@\S+)\(\)(?: -> \(\))? \{", text)
    return with_function(text, "main()", [f"call {name}() : () -> ()" for name in names])


def with_caller(text: str) -> str:
    """Adds a function that calls all the others, and has an argument of each type that they take."""
    import pyopt  # it would add to the peak memory of every process timed

    arguments, calls = {}, []
    for op in pyopt.parse(text).op.regions[0].entry.ops:
        if op.name == "func.func":
            values = [arguments.setdefault(type, f"%a{len(arguments)}") for type in op.input_types]
            calls.append(f"call @{op.sym_name}({', '.join(values)}) : {op.function_type}")
    parameters = ", ".join(f"{name}: {type}" for type, name in arguments.items())
    return with_function(text, f"caller({parameters})", calls)


def with_function(text: str, header: str, lines: list[str]) -> str:
    body = "\n".join([*lines, "return"])
    return f"{text.rstrip().removesuffix('}')}func.func @{header} {{\n{body}\n}}\n}}\n"
