"""Runs the installed commands as a user would."""

import subprocess
import sysconfig
from pathlib import Path


def script(name):
    return str(Path(sysconfig.get_path("scripts"), name))


def pyopt(*arguments, stdin=b"", **options):
    data = stdin.encode() if isinstance(stdin, str) else stdin
    command = [script("pyopt"), *map(str, arguments)]
    done = subprocess.run(command, input=data, capture_output=True, timeout=120, **options)
    done.stdout = done.stdout.decode(errors="replace")
    done.stderr = done.stderr.decode(errors="replace")
    return done
