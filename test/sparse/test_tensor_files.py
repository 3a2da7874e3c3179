"""sparse_tensor.new and sparse_tensor.out, with the built-in runtime."""

from functools import cache

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

import pyopt

CSR = "(i, j) -> (i : dense, j : compressed)"
BANNER = "%%MatrixMarket matrix coordinate real general\n"


@cache
def files(shape="?x?xf64", map=CSR, extra=""):
    t = f"tensor<{shape}, #sparse_tensor.encoding<{{map = {map}{extra}}}>>"
    text = f"""
    func.func @read(%path: !llvm.ptr) -> {t} {{
      %a = sparse_tensor.new %path : !llvm.ptr to {t}
      return %a : {t}
    }}
    func.func @write(%a: {t}, %path: !llvm.ptr) {{
      sparse_tensor.out %a, %path : {t}, !llvm.ptr
      return
    }}"""
    return pyopt.compile(text, opt_level=0)


def read(tmp_path, text, name="a.mtx", module=None):
    (tmp_path / name).write_bytes(text.encode())
    return (module or files()).read(tmp_path / name).toarray().tolist()


@pytest.mark.parametrize("symmetry", ["general", "symmetric", "skew-symmetric", "hermitian"])
@pytest.mark.parametrize("is_listed", [True, False])
def test_what_scipy_writes(tmp_path, symmetry, is_listed):
    a = sp.random_array((6, 6), density=0.3, rng=1, dtype=complex).toarray()
    a = a + {"symmetric": a.T, "skew-symmetric": -a.T, "hermitian": a.conj().T}.get(symmetry, 0)
    scipy.io.mmwrite(tmp_path / "a.mtx", sp.coo_array(a) if is_listed else a, symmetry=symmetry)
    assert (files("?x?xcomplex<f64>").read(tmp_path / "a.mtx").toarray() == a).all()


def test_a_file_as_an_editor_saves_it(tmp_path):
    text = "\ufeff" + BANNER + "% note\n\n2\t2 3\n2 2 1e1\n 1 1 1.5\n\n2 2 -4"
    assert read(tmp_path, text.replace("\n", "\r\n")) == [[1.5, 0], [0, 6]]


def test_patterns_and_empty_matrices(tmp_path):
    assert read(tmp_path, BANNER.replace("real", "pattern") + "1 2 1\n1 2\n") == [[0, 1]]
    assert read(tmp_path, BANNER + "1 2 0\n") == [[0, 0]]


def test_integers_keep_every_digit(tmp_path):
    text = BANNER.replace("real", "integer") + f"1 1 1\n1 1 {2**62 + 1}\n"
    assert read(tmp_path, text, module=files("?x?xi64")) == [[2**62 + 1]]
    with pytest.raises(pyopt.IRError, match=r"a.mtx:3:1: error: the value is not an integer"):
        read(tmp_path, BANNER + "1 1 1\n1 1 0.5\n", module=files("?x?xi64"))


def test_frostt_with_and_without_its_header(tmp_path):
    assert read(tmp_path, "# c\n2 1\n2 3\n1 2 7\n", "a.tns") == [[0, 7, 0], [0, 0, 0]]
    assert read(tmp_path, "1 2 7\n2 1 3\n", "a.tns") == [[0, 7], [3, 0]]
    vectors = files("?xf64", "(i) -> (i : compressed)")
    assert read(tmp_path, "1 1\n3\n2 5\n", "a.tns", vectors) == [0, 5, 0]
    assert read(tmp_path, "2 5\n1 4\n", "a.tns", vectors) == [4, 5]


def test_blocks_and_narrow_coordinates(tmp_path):
    map = "(i, j) -> (i floordiv 2 : dense, j floordiv 2 : compressed, i mod 2 : dense, j mod 2 : dense)"
    blocks = files(map=map, extra=", crdWidth = 8")
    assert read(tmp_path, BANNER + "2 4 2\n1 4 1\n2 1 2\n", module=blocks) == [
        [0, 0, 0, 1],
        [2, 0, 0, 0],
    ]
    with pytest.raises(pyopt.IRError, match=r"3 is not a multiple of the block size 2"):
        read(tmp_path, BANNER + "2 3 0\n", module=blocks)
    with pytest.raises(pyopt.IRError, match=r"do not fit in a crdWidth of 8"):
        read(tmp_path, BANNER + "2 600 1\n1 600 1\n", module=blocks)


@pytest.mark.parametrize("name", ["a.mtx", "a.tns"])
def test_writing_loses_nothing(tmp_path, name):
    a = sp.random_array((9, 7), density=0.3, rng=2, format="csr")
    files().write(a, tmp_path / name)
    assert (files().read(tmp_path / name) != a).nnz == 0
    if name == "a.mtx":
        assert np.array_equal(scipy.io.mmread(tmp_path / name).toarray(), a.toarray())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", ":1:1: error: expected '%%MatrixMarket"),
        (BANNER.replace("real", "reel"), ":1:1: error: expected one of real.*not 'reel'"),
        (BANNER + "2 2\n", ":2:1: error: expected the numbers of rows, columns and entries"),
        (
            BANNER + "2 2 2\n1 1 1\n",
            ":2:1: error: the header promises 2 entries, but the file has 1",
        ),
        (BANNER + "2 2 1\n1 1 1\n2 2 1\n", ":4:1: error: the header promises 1"),
        (BANNER + "2 2 3\n1 1 1\n%\n1 2 x\n2 2 1\n", ":5:1: error: expected 2 coordinates and a"),
        (BANNER + "2 2 1\n1 1\n", ":3:1: error: expected 2 coordinates and a value"),
        (BANNER + "2 2 2\n1 1 1\n3 1 1\n", ":4:1: error: a coordinate is out of bounds"),
        (BANNER + "2 2 1\n0 1 1\n", ":3:1: error: a coordinate is out of bounds"),
        (BANNER.replace("real", "complex") + "1 1 0\n", ":2:1: error: the file has complex values"),
        (BANNER.replace("general", "symmetric") + "1 2 0\n", ":2:1: error: a symmetric matrix"),
    ],
)
def test_a_malformed_file_is_named(tmp_path, text, message):
    with pytest.raises(pyopt.IRError, match=r"a.mtx" + message):
        read(tmp_path, text)


def test_the_wrong_shape_and_missing_files(tmp_path):
    with pytest.raises(pyopt.IRError, match=r"is 2x2, but the program reads a \?x3"):
        read(tmp_path, BANNER + "2 2 0\n", module=files("?x3xf64"))
    with pytest.raises(
        pyopt.IRError, match=r"none.mtx:1:1: error: cannot read the tensor: No such"
    ):
        files().read(tmp_path / "none.mtx")
    with pytest.raises(pyopt.IRError, match=r"a.tns:1:1: error: cannot write the tensor"):
        files().write(sp.csr_array((1, 1)), tmp_path / "none" / "a.tns")


def test_widths_need_to_fit_only_what_the_format_stores(tmp_path):
    tall = files("300x2xf64", extra=", crdWidth = 8")
    assert read(tmp_path, BANNER + "300 2 1\n300 2 5\n", module=tall)[-1] == [0, 5]
    rows = files(map="(i, j) -> (i : compressed, j : dense)", extra=", posWidth = 8")
    lines = "".join(f"1 {column} 1\n" for column in range(1, 301))
    assert read(tmp_path, BANNER + "1 300 300\n" + lines, module=rows) == [[1] * 300]
