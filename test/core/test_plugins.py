import os
import shutil
from pathlib import Path

import pytest
from support.command import pyopt

EXAMPLES = Path(__file__).parents[2] / "examples"
TURNS = (EXAMPLES / "angle.mlir").read_text().split("// -----")[0]
PRODUCT = (EXAMPLES / "strength_reduce.mlir").read_text()


@pytest.fixture
def installed(tmp_path):
    """An environment in which the examples are an installed package."""
    for name in "angle.py", "strength_reduce.py":
        shutil.copy(EXAMPLES / name, tmp_path)
    record = tmp_path / "demo-1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(
        "[pyopt.dialects]\nangle = angle\n[pyopt.passes]\nstrength-reduce = strength_reduce\n"
    )
    return os.environ | {"PYTHONPATH": str(tmp_path)}


def test_entry_points(installed):
    assert "by 290" in pyopt("--canonicalize", stdin=TURNS, env=installed).stdout
    for flag in "--strength-reduce", "--pass-pipeline=builtin.module(func.func(strength-reduce))":
        assert "arith.shli" in pyopt(flag, stdin=PRODUCT, env=installed).stdout
    assert "Plugins:\n  strength-reduce" in pyopt("--help", env=installed).stdout
    assert "angle," in pyopt("--show-dialects", env=installed).stdout


def test_entry_points_in_an_archive(installed, tmp_path_factory):
    archive = tmp_path_factory.mktemp("archive") / "demo"
    zipped = {"PYTHONPATH": shutil.make_archive(archive, "zip", installed["PYTHONPATH"])}
    assert "by 290" in pyopt("--canonicalize", stdin=TURNS, env=installed | zipped).stdout


def test_an_unregistered_op_does_not_load_the_reader_of_entry_points():
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = pyopt("--allow-unregistered-dialect", stdin='"some.op"() : () -> ()', env=env)
    assert "some.op" in done.stdout and "pyopt.spec.plugins" in done.stderr
    assert "importlib.metadata" not in done.stderr


def test_a_module_by_name_and_then_by_path_loads_once(installed):
    path = Path(installed["PYTHONPATH"], "angle.py")
    flags = "--load-dialect-plugin=angle", f"--load-pass-plugin={path}", "--canonicalize"
    assert "by 290" in pyopt(*flags, stdin=TURNS, env=installed).stdout


@pytest.mark.parametrize("name", ["json.py", "my-pass.py", "package/__init__.py"])
def test_any_file_name_will_do(tmp_path, name):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    shutil.copy(EXAMPLES / "strength_reduce.py", path)
    plugin = tmp_path / Path(name).parts[0]
    done = pyopt(
        "--strength-reduce", "--print-op-stats=json", "--load-pass-plugin", plugin, stdin=PRODUCT
    )
    assert '"arith.shli" : 1' in done.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "No such file"),
        ("x = (", "SyntaxError"),
        ("\nimport not_installed", "plugin.py:2: ModuleNotFoundError"),
        (
            "from pyopt.passes.registry import define_pass\n@define_pass()\ndef cse(op): pass",
            "already has a pass named 'cse'",
        ),
    ],
)
def test_a_plugin_that_cannot_load(tmp_path, text, message):
    path = tmp_path / "plugin.py"
    if text is not None:
        path.write_text(text)
    done = pyopt(f"--load-pass-plugin={path}")
    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_a_plain_run_looks_for_no_plugins():
    done = pyopt("--cse", stdin=PRODUCT, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "pyopt.cli.job" in imported
    assert imported.isdisjoint(["importlib.metadata", "click", "rich", "difflib", "signal"])
