"""The flags of `pyopt`, declared once for both click and the quick path in arguments.py."""

from __future__ import annotations

from collections.abc import Sequence

SPLIT_MARKER = "// -----"
_BOOLEANS = ("true", "false")


class Flag:
    """A switch, unless it has a `metavar` or `choices`. With `bare`, its value may be left out."""

    def __init__(
        self,
        name: str,
        help: str,
        metavar: str = "",
        *,
        default: object = None,
        choices: Sequence[str] = (),
        bare: str | None = None,
        repeats: bool = False,
        minimum: int = -1,
    ) -> None:
        self.name = name
        self.key = name.replace("-", "_")
        self.help = help
        self.metavar = metavar
        self.choices = choices
        self.is_switch = not (metavar or choices)
        self.default = () if repeats else bool(default) if self.is_switch else default
        self.bare = "true" if self.is_switch else bare
        self.repeats = repeats
        self.minimum = minimum


FLAG_GROUPS = {
    "Input and output": [
        Flag("o", "Write the result here; replaced only on success", "FILE", default="-"),
        Flag("allow-unregistered-dialect", "Accept ops, types and attributes of unknown dialects"),
        Flag("no-implicit-module", "Do not wrap the top-level op in a module"),
        Flag(
            "split-input-file",
            "Process each part between markers alone",
            "MARKER",
            bare=SPLIT_MARKER,
        ),
        Flag(
            "output-split-marker",
            "The line between the parts' results",
            "MARKER",
            default=SPLIT_MARKER,
        ),
    ],
    "Passes": [
        Flag("pass-pipeline", "The passes as text: builtin.module(func.func(cse))", "TEXT"),
        Flag("dump-pass-pipeline", "Print the pipeline before running it"),
        Flag("list-passes", "List the passes and their options"),
        Flag("show-dialects", "List the dialects"),
        Flag("mlir-disable-threading", "Do not share a large input among several processes"),
        Flag("load-pass-plugin", "Load passes from a Python file or module", "FILE", repeats=True),
        Flag("load-dialect-plugin", "Load a dialect likewise", "FILE", repeats=True),
    ],
    "Checking by running": [
        Flag("verify-semantics", "Run the functions after each pass, and compare"),
        Flag("compare-with", "Run the functions of both files, and compare", "FILE"),
        Flag("semantics-seed", "The seed of their inputs", "N", default=0, minimum=0),
        Flag("semantics-timeout", "The seconds that one call may take", "N", default=10, minimum=1),
    ],
    "Reproducers": [
        Flag("mlir-generate-reproducer", "Save the input with its pipeline", "FILE"),
        Flag("mlir-pass-pipeline-crash-reproducer", "The same, if a pass fails", "FILE"),
        Flag("mlir-pass-pipeline-local-reproducer", "With only that pass, and the IR before it"),
        Flag("run-reproducer", "Run the pipeline that is saved in the input"),
    ],
    "Checks and messages": [
        Flag(
            "verify-diagnostics",
            "Check diagnostics against expected-* comments",
            choices=("all", "only-expected"),
            bare="all",
        ),
        Flag("verify-each", "Verify after each pass; =false turns that off", default=True),
        Flag("verify-roundtrip", "Check that the input prints and reads back unchanged"),
        Flag("mlir-print-op-on-diagnostic", "Show the op that an error is about", default=True),
        Flag("mlir-print-stacktrace-on-diagnostic", "Show where in pyopt an error was raised"),
        Flag("mlir-disable-diagnostic-notes", "Leave out notes"),
        Flag("color", "Use colours; by default, on a terminal", choices=_BOOLEANS, bare="true"),
        Flag(
            "mlir-diagnostic-verbosity-level",
            "The mildest diagnostics to show",
            choices=("errors", "warnings", "remarks"),
            default="remarks",
        ),
        Flag("remarks-filter", "Show the remarks of passes whose names match", "REGEX"),
        Flag("remarks-filter-passed", "Show only what those passes did", "REGEX"),
        Flag("remarks-filter-missed", "Show only what they declined, and why", "REGEX"),
    ],
    "Printing": [
        Flag("keep-names", "Keep the names of values: %sum stays %sum"),
        Flag("mlir-print-op-generic", "Use the generic form"),
        Flag("mlir-print-debuginfo", "Print locations"),
        Flag("mlir-pretty-debuginfo", "Print them for people; the result cannot be read back"),
        Flag("mlir-print-assume-verified", "Use the custom form after a failed pass, unchecked"),
        Flag("mlir-print-local-scope", "Use no aliases"),
        Flag("mlir-print-skip-regions", "Leave out regions"),
        Flag("mlir-print-unique-ssa-ids", "Never reuse a value's name"),
        Flag("mlir-print-value-users", "List each value's users in a comment"),
        Flag("mlir-use-nameloc-as-prefix", "Name values after their named locations"),
        Flag(
            "mlir-print-elementsattrs-with-hex-if-larger",
            "Print more elements than this in hexadecimal; -1 never does",
            "N",
            default=100,
        ),
        Flag(
            "mlir-elide-elementsattrs-if-larger",
            "Leave out more elements than this",
            "N",
            default=-1,
        ),
        Flag(
            "mlir-elide-resource-strings-if-larger", "Leave out longer resources", "N", default=-1
        ),
    ],
    "Watching passes": [
        Flag("print-diff", "Show what each pass changed"),
        Flag("mlir-print-ir-before", "Print the IR before these passes", "PASSES", repeats=True),
        Flag("mlir-print-ir-after", "Print the IR after these passes", "PASSES", repeats=True),
        Flag("mlir-print-ir-before-all", "Print the IR before each pass"),
        Flag("mlir-print-ir-after-all", "Print the IR after each pass"),
        Flag("mlir-print-ir-after-change", "Of those, only after passes that changed it"),
        Flag("mlir-print-ir-after-failure", "Print the IR only after a pass that fails"),
        Flag("mlir-print-ir-module-scope", "Print the whole module each time"),
        Flag("mlir-print-ir-tree-dir", "Print into a tree of files here", "FOLDER"),
        Flag("mlir-timing", "Report where the time went"),
        Flag("mlir-timing-display", "Its layout", choices=("tree", "list"), default="tree"),
        Flag("mlir-output-format", "Its format", choices=("text", "json"), default="text"),
        Flag("mlir-pass-statistics", "Report what the passes counted"),
        Flag(
            "mlir-pass-statistics-display",
            "Its layout",
            choices=("pipeline", "list"),
            default="pipeline",
        ),
    ],
    "The shell": [
        Flag("completion", "Print the script for tab completion", choices=("bash", "zsh", "fish")),
        Flag("complete", "List the ways to go on with a line, for that script", "LINE"),
    ],
}
REQUESTS = ("help", "h", "help-hidden", "version")
PLUGIN_FLAGS = ("load-pass-plugin", "load-dialect-plugin")
FLAGS = {flag.name: flag for group in FLAG_GROUPS.values() for flag in group}
