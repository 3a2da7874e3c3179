"""Sparse kernels, called from Python, against SciPy."""

import os
from functools import cache

import numpy as np
import pytest
import scipy.sparse as sp

import pyopt

MAPS = {
    "csr": "(i : dense, j : compressed)",
    "csc": "(j : dense, i : compressed)",
    "coo": "(i : compressed(nonunique), j : singleton)",
    "soa": "(i : compressed(nonunique), j : singleton(soa))",
    "bsr": "(i floordiv 2 : dense, j floordiv 3 : compressed, i mod 2 : dense, j mod 3 : dense)",
    "dcsc": "(j : compressed, i : compressed)",
    "rows": "(i : compressed, j : dense)",
    "loose": "(i : dense, j : loose_compressed)",
}
D = "tensor<?x?xf64>"


def matrix_type(format, extra="", shape="?x?xf64"):
    return f"tensor<{shape}, #sparse_tensor.encoding<{{map = (i, j) -> {MAPS[format]}{extra}}}>>"


def sample(seed, shape=(8, 12), density=0.3):
    return sp.random_array(shape, density=density, rng=seed, format="csr")


@cache
def products(format):
    a, v = matrix_type(format), "tensor<?xf64>"
    return pyopt.compile(
        f"""
        func.func @spmv(%a: {a}, %x: {v}, %y: {v}) -> {v} {{
          %r = linalg.matvec ins(%a, %x : {a}, {v}) outs(%y : {v}) -> {v}
          return %r : {v}
        }}
        func.func @spmm(%a: {a}, %x: {D}, %y: {D}) -> {D} {{
          %r = linalg.matmul ins(%a, %x : {a}, {D}) outs(%y : {D}) -> {D}
          return %r : {D}
        }}""",
        opt_level=0,
    )


def converter(source, dest):
    text = f"""func.func @f(%a: {source}) -> {dest} {{
      %r = sparse_tensor.convert %a : {source} to {dest}
      return %r : {dest}
    }}"""
    return pyopt.compile(text, opt_level=0).f


@pytest.mark.parametrize("format", ["csr", "csc", "coo", "bsr"])
def test_products_with_dense_operands(format):
    a, rng = sample(1), np.random.default_rng(2)
    x, y = rng.random((12, 5)), rng.random((8, 5))
    before = y.copy()
    for given in a.tocsr(), a.tocsc(), a.tocoo(), a.tobsr((2, 3)), sp.csr_matrix(a):
        assert np.allclose(products(format).spmv(given, x[:, 0], y[:, 0]), a @ x[:, 0] + y[:, 0])
        assert np.allclose(products(format).spmm(given, x, y), a @ x + y)
    assert (y == before).all()


def test_wide_rows_come_out_sorted():
    """Of a million columns, a row with a few entries is sorted by comparisons, and others by bitmap."""
    t = matrix_type("csr")
    spgemm = pyopt.compile(f"""func.func @f(%a: {t}, %b: {t}, %m: index, %n: index) -> {t} {{
      %e = tensor.empty(%m, %n) : {t}
      %r = linalg.matmul ins(%a, %b : {t}, {t}) outs(%e : {t}) -> {t}
      return %r : {t}
    }}""").f
    for columns, entries in (64, 500), (4096, 9000), (1_000_000, 90), (1_000_000, 9000):
        a, b = sample(1, (50, 30), 0.08), sample(2, (30, columns), entries / 30 / columns)
        product, expected = spgemm(a, b, 50, columns), (a @ b).sorted_indices()
        assert np.array_equal(product.indptr, expected.indptr)
        assert np.array_equal(product.indices, expected.indices)
        assert np.allclose(product.data, expected.data)


@pytest.mark.parametrize("format", ["csr", "csc"])
def test_product_of_sparse_matrices(format):
    t = matrix_type(format, ", posWidth = 32, crdWidth = 32")
    spgemm = pyopt.compile(f"""func.func @f(%a: {t}, %b: {t}, %m: index, %n: index) -> {t} {{
      %e = tensor.empty(%m, %n) : {t}
      %r = linalg.matmul ins(%a, %b : {t}, {t}) outs(%e : {t}) -> {t}
      return %r : {t}
    }}""").f
    a, b = sample(3, (70, 90), 0.1), sample(4, (90, 80), 0.1)
    found = spgemm(a, b, 70, 80)
    assert found.format == format and found.has_canonical_format
    assert np.allclose(found.toarray(), (a @ b).toarray())


def test_sampled_product():
    t = matrix_type("csr")
    maps = [f"affine_map<(i, j, k) -> ({at})>" for at in ("i, j", "i, k", "k, j", "i, j")]
    sddmm = pyopt.compile(f"""func.func @f(%s: {t}, %a: {D}, %b: {D}, %m: index, %n: index) -> {t} {{
      %e = tensor.empty(%m, %n) : {t}
      %r = linalg.generic {{indexing_maps = [{", ".join(maps)}],
                           iterator_types = ["parallel", "parallel", "reduction"]}}
          ins(%s, %a, %b : {t}, {D}, {D}) outs(%e : {t}) {{
      ^bb0(%w: f64, %x: f64, %y: f64, %sum: f64):
        %0 = arith.mulf %x, %y : f64
        %1 = arith.mulf %w, %0 : f64
        %2 = arith.addf %sum, %1 : f64
        linalg.yield %2 : f64
      }} -> {t}
      return %r : {t}
    }}""").f
    s, rng = sample(5), np.random.default_rng(6)
    a, b = rng.random((8, 4)), rng.random((4, 12))
    found = sddmm(s, a, b, 8, 12)
    assert found.nnz == s.nnz and np.allclose(found.toarray(), s.toarray() * (a @ b))


def test_tensor_times_khatri_rao_product():
    levels = "(i : compressed, k : compressed, l : compressed)"
    t = f"tensor<?x?x?xf64, #sparse_tensor.encoding<{{map = (i, k, l) -> {levels}}}>>"
    maps = [f"affine_map<(i, j, k, l) -> ({at})>" for at in ("i, k, l", "k, j", "l, j", "i, j")]
    mttkrp = pyopt.compile(f"""func.func @f(%b: {t}, %c: {D}, %d: {D}, %a: {D}) -> {D} {{
      %r = linalg.generic {{indexing_maps = [{", ".join(maps)}],
                           iterator_types = ["parallel", "parallel", "reduction", "reduction"]}}
          ins(%b, %c, %d : {t}, {D}, {D}) outs(%a : {D}) {{
      ^bb0(%x: f64, %y: f64, %z: f64, %sum: f64):
        %0 = arith.mulf %x, %y : f64
        %1 = arith.mulf %0, %z : f64
        %2 = arith.addf %sum, %1 : f64
        linalg.yield %2 : f64
      }} -> {D}
      return %r : {D}
    }}""").f
    rng = np.random.default_rng(7)
    b = rng.random((5, 6, 7)) * (rng.random((5, 6, 7)) < 0.2)
    c, d = rng.random((6, 3)), rng.random((7, 3))
    found = mttkrp(sp.coo_array(b), c, d, np.zeros((5, 3)))
    assert np.allclose(found, np.einsum("ikl,kj,lj->ij", b, c, d))


@pytest.mark.parametrize("position", range(len(MAPS)))
def test_each_format_goes_in_and_comes_out(position):
    source, dest = list(MAPS)[position - 1], list(MAPS)[position]
    convert = converter(matrix_type(source), matrix_type(dest))
    for a in sample(8, (40, 60)), sample(9, density=0.05), sp.csr_array((4, 6)):
        found = convert(a)
        assert found.format == (dest if dest in ("csr", "csc", "bsr") else "coo")
        assert (found.toarray() == a.toarray()).all()


def test_unsorted_and_repeated_entries_are_summed_without_changing_the_argument():
    a = sp.csr_array(([1.0, 2.0, 4.0], [2, 0, 2], [0, 3]), shape=(1, 3))
    assert converter(matrix_type("csr"), D)(a).tolist() == [[2, 0, 5]]
    assert a.indices.tolist() == [2, 0, 2]


def test_an_update_in_place_leaves_the_argument_alone():
    t = matrix_type("csr")
    module = pyopt.compile(f"""func.func @double(%a: {t}) -> {t} {{
      %r = linalg.generic {{indexing_maps = [affine_map<(i, j) -> (i, j)>],
                           iterator_types = ["parallel", "parallel"]}} outs(%a : {t}) {{
      ^bb0(%x: f64):
        %two = arith.constant 2.0 : f64
        %0 = arith.mulf %x, %two : f64
        linalg.yield %0 : f64
      }} -> {t}
      return %r : {t}
    }}
    func.func @same(%a: {t}) -> {t} {{ return %a : {t} }}
    func.func @release(%a: {t}) {{
      bufferization.dealloc_tensor %a : {t}
      return
    }}""")
    a = sample(10)
    assert (module.double(a).toarray() == 2 * sample(10).toarray()).all()
    assert (a != sample(10)).nnz == 0
    assert not np.shares_memory(module.same(a).data, a.data)
    with pytest.raises(ValueError, match=r"frees"):
        module.release(a)


def test_narrow_coordinates_use_all_their_bits():
    narrow = matrix_type("dcsc", ", posWidth = 8, crdWidth = 8")
    a = sample(11, (250, 250), 0.003)
    assert (converter(matrix_type("csr"), narrow)(a) != a).nnz == 0
    widen = converter(narrow, matrix_type("dcsc"))
    assert (widen(a) != a).nnz == 0
    with pytest.raises(ValueError, match=r"do not fit in 8 bits"):
        widen(sample(12, (300, 300)))


def test_arguments_that_do_not_fit():
    x, y = np.ones(12), np.ones(8)
    with pytest.raises(TypeError, match=r"argument 1 of spmv.*expected a scipy.sparse array"):
        products("csr").spmv(np.ones((8, 12)), x, y)
    with pytest.raises(TypeError, match=r"expected dtype float64, got float32"):
        products("csr").spmv(sample(1).astype(np.float32), x, y)
    with pytest.raises(ValueError, match=r"not a whole number of blocks"):
        products("bsr").spmv(sample(1, (7, 12)), x, y[:7])
    with pytest.raises(ValueError, match=r"has the shape \(8, 12\)"):
        converter(matrix_type("csr", shape="4x4xf64"), D)(sample(1))


@pytest.mark.skipif(not os.path.exists("/proc/self/statm"), reason="reads Linux's memory count")
def test_temporaries_are_freed():
    csr, csc = matrix_type("csr"), matrix_type("csc")
    through = pyopt.compile(f"""func.func @f(%a: {csr}) -> {csr} {{
      %0 = sparse_tensor.convert %a : {csr} to {csc}
      %1 = sparse_tensor.convert %0 : {csc} to {D}
      %2 = sparse_tensor.convert %1 : {D} to {csr}
      return %2 : {csr}
    }}""").f
    a = sample(13, (200, 200), 0.5)

    def pages_after(calls):
        for _ in range(calls):
            assert through(a).nnz == a.nnz
        with open("/proc/self/statm") as counts:
            return int(counts.read().split()[1])

    settled = pages_after(10)
    assert pages_after(60) - settled < 1500  # each tensor takes 80 pages


def test_entries_share_a_dense_level_below_a_nonunique_one():
    levels = "(i, j) -> (i : compressed(nonunique), j : dense)"
    type = f"tensor<?x?xf64, #sparse_tensor.encoding<{{map = {levels}}}>>"
    a = sample(0)
    assert (converter(type, D)(a) == a.toarray()).all()
