"""The command on files as people have them, and on mistakes as people make them."""

import os
import pty
import signal
import stat
import subprocess
import sys

import pytest
from support.command import pyopt, script

SOURCE = "// a comment\nfunc.func @f() {\n  return\n}\n"
PRINTED = "module {\n  func.func @f() {\n    return\n  }\n}\n\n"


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf" + SOURCE.encode(),
        SOURCE.replace("\n", "\r\n").encode(),
        SOURCE.replace("\n", "\r").encode(),
        SOURCE.replace("  ", "\t").encode(),
        SOURCE.rstrip().encode(),
        SOURCE.replace("comment", "caf\xe9").encode("latin-1"),
    ],
    ids=["bom", "crlf", "cr", "tabs", "no-last-newline", "latin-1-comment"],
)
def test_saved_forms_read_alike(data):
    assert pyopt(stdin=data).stdout == PRINTED


def test_empty_file_is_an_empty_module():
    assert pyopt().stdout == "module {\n}\n\n"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"ML\xefR\x0dMLIR22", "bytecode"),
        (SOURCE.encode("utf-16"), "UTF-16"),
        (SOURCE.encode("utf-16-le"), "UTF-16"),
        (b"func.func @caf\xe9()", "not UTF-8"),
        (b"%0 = tosa.abs %a", "does not have MLIR's 'tosa' dialect"),
        (b'"tosa.abs"() : () -> ()', "does not have MLIR's 'tosa' dialect"),
        (b"%0 = arith.constnat 1 : i32", "did you mean 'arith.constant'"),
    ],
)
def test_unreadable_input_names_its_cause(data, cause):
    done = pyopt(stdin=data)
    assert done.returncode == 1
    assert done.stderr.startswith("<stdin>:1:")
    assert cause in done.stderr


def test_error_shows_the_line_and_a_caret():
    done = pyopt(stdin="func.func @f() {\n\treturn %x : i32\n}\n")
    assert done.stderr == (
        "<stdin>:2:9: error: use of undeclared SSA value name\n"
        "        return %x : i32\n"
        "               ^\n"
    )


@pytest.mark.parametrize(
    ("flag", "advice"),
    [
        ("--canonicalise", "did you mean '--canonicalize'"),
        ("--split-inputfile", "did you mean '--split-input-file'"),
        ("--canonicalize=topdown=false", "did you mean 'top-down'"),
        ("--canonicalize=top-down=maybe", "true or false"),
        ("--canonicalize=region-simplify=normla", "did you mean 'normal'"),
        ("--affine-loop-unroll=unroll-factor=0", "at least 1"),
        ("--pass-pipeline=builtin.module(canonicalise)", "did you mean 'canonicalize'"),
        ("--pass-pipeline=builtin.module(func.fun(cse))", "did you mean 'func.func'"),
        ("--pass-pipeline=builtin.module(affine-loop-unroll)", "did you intend to nest?"),
        ("--pass-pipeline=builtin.module(cse", "unbalanced parentheses"),
        ("--mlir-elide-elementsattrs-if-larger=many", "not a valid integer"),
        ("--remarks-filter=(", "not a regular expression"),
        ("-emit-bytecode", "pyopt has no bytecode"),
        ("missing.mlir", "cannot open input file 'missing.mlir'"),
    ],
)
def test_mistakes_on_the_command_line(flag, advice):
    done = pyopt(flag, stdin=SOURCE)
    assert (done.returncode, done.stdout) == (1, "")
    assert advice in done.stderr


def test_output_may_replace_the_input(tmp_path):
    path = tmp_path / "in.mlir"
    path.write_text(SOURCE)
    path.chmod(0o640)
    assert pyopt(path, "-o", path).returncode == 0
    assert path.read_text() == PRINTED
    assert stat.S_IMODE(path.stat().st_mode) == 0o640
    assert os.listdir(tmp_path) == ["in.mlir"]


def test_failure_leaves_the_output_untouched(tmp_path):
    path = tmp_path / "in.mlir"
    text = SOURCE + "// -----\nbroken\n"
    path.write_text(text)
    assert pyopt(path, "--split-input-file", "-o", path).returncode == 1
    assert path.read_text() == text
    assert os.listdir(tmp_path) == ["in.mlir"]


def test_output_goes_through_a_link(tmp_path):
    (tmp_path / "link").symlink_to("real")
    pyopt("-o", tmp_path / "link", stdin=SOURCE)
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == PRINTED


def test_special_outputs():
    assert pyopt("-o", "-", stdin=SOURCE).stdout == PRINTED
    assert pyopt("-o", os.devnull, stdin=SOURCE).returncode == 0
    assert stat.S_ISCHR(os.stat(os.devnull).st_mode)


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
def test_output_may_name_a_descriptor_of_an_open_file(tmp_path, name):
    with open(tmp_path / "log", "a+") as log:
        print("before", file=log, flush=True)
        subprocess.run([script("pyopt"), "-o", name], input=SOURCE.encode(), stdout=log, check=True)
        log.seek(0)
        assert log.read() == "before\n" + PRINTED


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write to any file")
def test_read_only_output_is_kept(tmp_path):
    path = tmp_path / "kept.mlir"
    path.write_text("kept")
    path.chmod(0o444)
    assert "Permission denied" in pyopt("-o", path, stdin=SOURCE).stderr
    assert (path.read_text(), os.listdir(tmp_path)) == ("kept", ["kept.mlir"])


def test_integers_of_thousands_of_digits_are_printed():
    number = "9" * 5000
    assert f"arith.constant {number} :" in pyopt(stdin=f"arith.constant {number} : i20000").stdout


def test_colour_can_be_forced():
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    assert "\x1b[" in pyopt("--color", stdin="broken", env=environment).stderr
    assert "\x1b[" not in pyopt("--color=false", stdin="broken", env=environment).stderr


@pytest.mark.parametrize("name", ["no/such.mlir", "folder/"])
def test_unwritable_output_is_named(tmp_path, name):
    done = pyopt("-o", f"{tmp_path}/{name}", stdin=SOURCE)
    assert done.returncode == 1
    assert "cannot write output file" in done.stderr


def test_closed_pipe_ends_quietly():
    pipe = subprocess.PIPE
    with subprocess.Popen([script("pyopt")], stdin=pipe, stdout=pipe, stderr=pipe) as process:
        process.stdout.close()
        process.stdin.write(SOURCE.encode())
        process.stdin.close()
        assert process.stderr.read() == b""


def test_interrupt_ends_quietly():
    pipe = subprocess.PIPE
    command = [script("pyopt"), "--dump-pass-pipeline"]

    def heed_interrupts():  # a shell's background jobs inherit that they are ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        command, stdin=pipe, stderr=pipe, text=True, preexec_fn=heed_interrupts
    ) as process:
        process.stderr.readline()  # it is now past its imports, and waits for input
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130


def on_a_terminal(*arguments):
    leader, follower = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    streams = {"stdin": subprocess.DEVNULL, "stdout": follower, "stderr": follower}
    with subprocess.Popen([script("pyopt"), *arguments], env=environment, **streams) as process:
        first = os.read(leader, 1000)
        process.kill()
    os.close(leader)
    os.close(follower)
    return first


@pytest.mark.parametrize("flag", ["--help", "--no-such-flag"])
def test_colour_only_on_a_terminal(flag):
    assert b"\x1b[" in on_a_terminal(flag)
    piped = pyopt(flag)
    assert "\x1b" not in piped.stdout + piped.stderr


def test_version_names_the_build():
    from pyopt.ir import core

    build = "pure Python" if core.__file__.endswith(".py") else "compiled with mypyc"
    assert build in pyopt("--version").stdout


def imported_by(flag, text):
    command = [sys.executable, "-X", "importtime", script("pyopt"), flag]
    for _ in range(2):  # a checkout compiles its grammar tables on the first run
        done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    return {line.split("|")[-1].strip() for line in done.stderr.splitlines()}


def test_sparse_lowering_loads_no_dialect_that_it_does_not_emit():
    imported = imported_by("--sparsification-and-bufferization", "func.func private @f()")
    dialects = {name.split(".")[2] for name in imported if name.startswith("pyopt.dialects.")}
    assert "sparse_tensor" in dialects
    assert not dialects & {"gpu", "llvm", "vector"}


def test_a_plain_run_imports_nothing_heavy():
    imported = imported_by("--affine-loop-unroll", SOURCE.replace("()", "() attributes {my.tag}"))
    assert not imported & {
        "click",
        "rich",
        "lark",
        "islpy._isl",
        "llvmlite",
        "numpy",
        "pyopt.dialects.llvm",
    }


def nested(kind, depth):
    if kind == "regions":
        return (
            "func.func @f() {\n"
            + "scf.execute_region {\n" * depth
            + "scf.yield }\n" * depth
            + "return }"
        )
    opener, inner, closer, wrap = {
        "arrays": ("[", "1", "]", "%s"),
        "dictionaries": ("{a = ", "1", "}", "%s"),
        "types": ("tuple<", "i1", ">", "%s"),
        "elements": ("[", "1", "]", "dense<%s> : tensor<" + "1x" * depth + "i8>"),
        "parentheses": ("(", "d", ")", "affine_map<(d) -> (%s)>"),
        "operators": ("", "d", " floordiv 2", "affine_map<(d) -> (%s)>"),
        "locations": ('"n"(', "unknown", ")", "loc(%s)"),
    }.get(kind, ("", "", "", ""))
    if kind == "aliases":
        chain = "".join(f"#a{n + 1} = [#a{n}]\n" for n in range(depth))
        return f"#a0 = 1\n{chain}module attributes {{a.b = #a{depth}}} {{}}"
    return "module attributes {a.b = %s} {}" % (wrap % (opener * depth + inner + closer * depth))


KINDS = "regions arrays dictionaries types elements parentheses operators locations aliases".split()


@pytest.mark.parametrize("kind", KINDS)
def test_500_levels_of_nesting_work(kind):
    done = pyopt("--verify-roundtrip", "--cse", stdin=nested(kind, 500))
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("kind", KINDS)
def test_100_000_levels_are_refused(kind):
    done = pyopt(stdin=nested(kind, 100_000))
    assert done.returncode == 1
    assert "error: nesting exceeds the limit of 1000 levels" in done.stderr
