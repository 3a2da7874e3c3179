"""Runs the conformance cases, and fails if a suite passes fewer than conformance.txt records.

python .ci/conformance.py FOLDER [--record]
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

RECORD = Path(__file__).with_suffix(".txt")


def run(folder, *arguments):
    """{case: whether it passes}"""
    with tempfile.NamedTemporaryFile() as saved:
        command = [sys.executable, folder / "run", *arguments, "--save", saved.name]
        subprocess.run([*command, "--min=0", "--reasons=0"], check=True, stdout=subprocess.DEVNULL)
        return {case: why is None for case, why in json.load(saved).items()}


def main():
    folder = Path(sys.argv[1])
    results = run(folder)
    own_runner = run(
        folder, "run", "sound", "--runner", Path(sys.executable).with_name("pyopt-run")
    )
    results |= {f"pyopt-run/{case}": passes for case, passes in own_runner.items()}
    total = Counter(case.partition(":")[0] for case in results)
    passed = Counter(case.partition(":")[0] for case, passes in results.items() if passes)
    if "--record" in sys.argv:
        RECORD.write_text(
            "".join(f"{suite} {passed[suite]} {total[suite]}\n" for suite in sorted(total))
        )
    recorded = [line.split() for line in RECORD.read_text().splitlines()]
    worse = [
        f"{suite}: {passed[suite]}, was {count}"
        for suite, count, _ in recorded
        if passed[suite] < int(count)
    ]
    # The conformance script imports all of pyopt first; real processes must load dialects on demand.
    tool = Path(sys.executable).with_name("pyopt")
    sample = run(folder, "*:*00", "*:*11", "--tool", tool)
    worse += [
        f"{case}: fails in a fresh process"
        for case, passes in sample.items()
        if results[case] > passes
    ]
    print(f"conformance: {passed.total()} of {total.total()} cases", *worse, sep="\n")
    return bool(worse)


if __name__ == "__main__":
    sys.exit(main())
