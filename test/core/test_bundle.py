"""A package imports from its bundle as it does from its files."""

import subprocess
import sys

import pytest

from pyopt.cli.bundle import write_bundle


@pytest.fixture
def package(tmp_path):
    root = tmp_path / "a folder" / "demo"
    (root / "inner").mkdir(parents=True)
    (root / "__init__.py").write_text("")
    (root / "inner" / "__init__.py").write_text("from .leaf import answer")
    (root / "inner" / "leaf.py").write_text('"""Größe."""\nanswer: int = 42\n', encoding="utf-8")
    (root / "broken.py").write_text("import demo.absent")
    return root


def run(package, code):
    start = "import sys; from pyopt.cli.bundle import use_bundle; use_bundle(sys.argv[1])\n"
    command = [sys.executable, "-B", "-c", start + code, str(package)]
    done = subprocess.run(command, cwd=package.parent, capture_output=True, text=True)
    return done.stdout + done.stderr


def test_modules_are_the_same_without_their_files(package):
    code = """import demo.inner as inner
for module in inner, inner.leaf:
    print(module.__name__, module.__package__, module.__file__, ascii(module.__doc__))
print(inner.answer, inner.__path__, inner.leaf.__annotations__)"""
    plain = run(package, code)
    assert "42" in plain
    write_bundle(str(package), [])
    for path in package.rglob("*.py"):
        path.unlink()
    assert run(package, code) == plain


def test_a_module_that_was_added_later_is_found(package):
    write_bundle(str(package), [])
    (package / "inner" / "later.py").write_text("print('found')")
    assert run(package, "import demo.inner.later") == "found\n"


def test_a_traceback_shows_the_source(package):
    write_bundle(str(package), [])
    shown = run(package, "import demo.broken")
    assert "import demo.absent" in shown
    assert "No module named 'demo.absent'" in shown
