"""Makes each workload's inputs, from real programs or random ones, and keeps them in a folder."""

import functools
import gzip
import json
import random
import re
import shlex
import subprocess
import sys
import zlib
from pathlib import Path

import joining
from synthetic import WRITERS
from workloads import Material, Workload

SPLIT = "// -----\n"
SMALL_LINES = 100
FUNCTION_LINES = 20_000
DECLARATION = re.compile(r"(?m)^  (?:func|llvm)\.func .*[^{\n]$")
NOT_LOWERED = re.compile(r" (?:arith|builtin|math|memref|tensor|vector)\.")


def output(command: list, text: str = "") -> str:
    return subprocess.check_output(command, input=text, text=True)


@functools.cache
def after_passes(shared: Path, flags: str, texts: tuple[str, ...]) -> tuple[str, ...]:
    """What mlir-opt makes of each text, or nothing where it fails."""
    command = [
        "env",
        "LLVM_DISABLE_SYMBOLIZATION=1",
        "prlimit",
        "--core=0",
        f"--cpu={1 + len(texts) // 60}",
    ]
    command += [shared / "conformance/reference-opt", "--split-input-file", *shlex.split(flags)]
    done = subprocess.run(command, input=SPLIT.join(texts), capture_output=True, text=True)
    results = done.stdout.split(SPLIT)
    if done.returncode in (0, 1) and len(results) == len(texts):
        return tuple(result.strip() and result.strip() + "\n" for result in results)
    if len(texts) == 1:
        return ("",)
    half = len(texts) // 2  # It crashed or hung, and took the other texts with it.
    return after_passes(shared, flags, texts[:half]) + after_passes(shared, flags, texts[half:])


def random_sources(shared: Path, material: Material) -> tuple[str, ...]:
    from families import family  # NumPy would add to the peak memory of every process timed

    found = ()
    for name in material.families.split():
        texts, steps = family(name, material.seed)
        for flags in steps:
            texts = after_passes(shared, flags, texts)
        found += texts
    return found


def sources(shared: Path, material: Material) -> tuple[str, ...]:
    if material.seed:
        return random_sources(shared, material)
    texts = []
    for pattern in material.sources.split():
        texts += [path.read_text() for path in sorted(shared.glob(f"programs/{pattern}.mlir"))]
        for path in sorted(shared.glob(f"conformance/cases/{pattern}.jsonl.gz")):
            with gzip.open(path, "rt") as cases:
                texts += [json.loads(case)["input"] + "\n" for case in cases]
    return tuple(dict.fromkeys(t for t in texts if len(t) < 100_000 and "// ---" not in t))


def modules(shared: Path, workload: Workload) -> list[str]:
    """The material's modules on which mlir-opt succeeds and, if it has on any, has work to do."""
    material = workload.material
    if material.is_big_input:
        return [output([sys.executable, shared / "big-input", material.name, "50000"])]
    texts = sources(shared, material)
    for flag in ["", *material.prepare.split()]:
        texts = tuple(dict.fromkeys(filter(joining.is_joinable, after_passes(shared, flag, texts))))
    if workload.tool == "pyopt-run":
        texts = tuple(text for text in texts if not DECLARATION.search(text))
        lowered = after_passes(shared, workload.peer_flags, texts)
        results = ["" if NOT_LOWERED.search(text) else text for text in lowered]
    else:
        flags = workload.peer_flags if workload.tool == "api" else workload.flags
        results = after_passes(shared, flags, texts)
    kept = [text for text, result in zip(texts, results, strict=True) if result not in ("", text)]
    kept = kept or [text for text, result in zip(texts, results, strict=True) if result]
    return random.Random(0).sample(kept, len(kept))


def distance_from_small(text: str) -> int:
    return abs(text.count("\n") - SMALL_LINES)


def joined(shared: Path, workload: Workload, size: str) -> str:
    material = workload.material
    if size.isdigit() and material.is_big_input:
        return output([sys.executable, shared / "big-input", material.name, size])
    if size == "small" and material.small:
        texts = sources(shared, material._replace(sources=material.small))
        return min(texts, key=distance_from_small)
    texts = modules(shared, workload)
    if size == "small":
        text = joining.large_module([min(texts, key=distance_from_small)], 1)
    elif size.isdigit():
        text = joining.large_module(texts, int(size) // workload.shrink)
    else:
        lines = int(size.removeprefix("function") or FUNCTION_LINES) // workload.shrink
        text = joining.large_function(texts, lines, material.function)
    if workload.has_caller:
        text = joining.with_caller(text)
    return output(
        ["mlir-opt-22"], joining.with_main(text) if workload.tool == "pyopt-run" else text
    )


def path_of(shared: Path, folder: Path, workload: Workload, size: str) -> Path:
    material = workload.material
    if isinstance(material, str):
        return (
            shared / f"programs/{material}.mlir"
            if "/" in material
            else folder / f"{material.replace(' ', '-')}.mlir"
        )
    if material.is_big_input:
        return folder / f"{material.name}-{size}.mlir"
    recipe = zlib.crc32(repr(workload).encode())
    return folder / f"{workload.name}-{size}-{recipe:08x}.mlir"


def make(shared: Path, path: Path, workload: Workload, size: str) -> None:
    unfinished = path.with_suffix(".part")
    with unfinished.open("w") as file:
        if isinstance(workload.material, str):
            kind, argument = workload.material.rsplit(maxsplit=1)
            WRITERS[kind](file, argument)
        else:
            file.write(joined(shared, workload, size))
    if workload.peer == "mlir-opt-19":
        generic = output(["mlir-opt-22", unfinished, "--mlir-print-op-generic"])
        older = output([workload.peer], generic.replace("to_buffer", "to_memref"))
        path.with_suffix(".19").write_text(older)
    unfinished.rename(path)
