"""Programs that build, convert and sort sparse storage, executed against their dense meaning."""

import random
import re

import numpy as np
import pytest
from support.allocator import run_counted
from support.execution import run_main

import pyopt

CSR = "(i, j) -> (i : dense, j : compressed)"
CSC = "(i, j) -> (j : dense, i : compressed)"
FORMATS = [
    CSR,
    CSC,
    "(i, j) -> (i : compressed, j : compressed), posWidth = 8, crdWidth = 8",
    "(i, j) -> (j : compressed, i : dense)",
    "(i, j) -> (j : dense, i : dense)",
    "(i, j) -> (i : dense, j : compressed(nonordered))",
    "(i, j) -> (j : dense, i : loose_compressed)",
    "(i, j) -> (i : compressed(nonunique), j : singleton)",
    "(i, j) -> (j : compressed(nonunique), i : singleton(soa)), crdWidth = 16",
    "(i, j) -> (j : compressed(nonunique, nonordered), i : singleton(nonordered))",
    "(i, j) -> (i floordiv 2 : dense, j floordiv 4 : compressed, i mod 2 : dense, j mod 4 : dense)",
    "(i, j) -> (i : batch, j : compressed), posWidth = 8",
    "(i, j) -> (j : batch, i : loose_compressed)",
    "(i, j) -> (i : batch, j : batch)",
    "(i, j) -> (i floordiv 2 : batch, j : compressed(nonunique), i mod 2 : singleton)",
]


def tensor(shape, map=None, element="i32"):
    encoding = f", #sparse_tensor.encoding<{{map = {map}}}>" if map else ""
    return f"tensor<{'x'.join(str(size) for size in shape)}x{element}{encoding}>"


def sample(seed, shape):
    rng = np.random.default_rng(seed)
    return rng.integers(1, 10, shape) * (rng.random(shape) < 0.3)


def converted(name, array, *types):
    """Lines that define %NAME: `array`, converted to each of `types` in turn."""
    source = tensor(array.shape)
    lines = [f"%{name}0 = arith.constant dense<{array.tolist()}> : {source}"]
    for step, dest in enumerate(types):
        result = name if step == len(types) - 1 else f"{name}{step + 1}"
        lines.append(f"%{result} = sparse_tensor.convert %{name}{step} : {source} to {dest}")
        source = dest
    return "\n".join(lines)


def printed(body, passes="", functions=""):
    text = f"""{functions}
    func.func @main() {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      {body}
      return
    }}"""
    return [int(number) for number in re.findall(r"-?\d+", run_main(text, passes))]


def contents(body, type, shape, passes=""):
    """Of the tensor %r that `body` defines."""
    dense, flat = tensor(shape), tensor([np.prod(shape)])
    body += f"""
      %dense = sparse_tensor.convert %r : {type} to {dense}
      %flat = tensor.collapse_shape %dense [{list(range(len(shape)))}] : {dense} into {flat}
      %count = tensor.dim %flat, %c0 : {flat}
      scf.for %at = %c0 to %count step %c1 {{
        %element = tensor.extract %flat[%at] : {flat}
        vector.print %element : i32
      }}"""
    return np.reshape(printed(body, passes), shape).tolist()


@pytest.mark.parametrize("seed", range(len(FORMATS)))
def test_a_chain_of_conversions_keeps_the_elements(seed):
    a = sample(seed, (6, 8))
    types = [tensor(a.shape, map) for map in (random.Random(seed).choice(FORMATS), FORMATS[seed])]
    assert contents(converted("r", a, *types), types[-1], a.shape) == a.tolist()


def test_the_passes_one_by_one_compute_what_the_default_lowering_does():
    a, types = sample(1, (6, 8)), [tensor((6, 8), CSC), tensor((6, 8), CSR)]
    passes = (
        "stage-sparse-ops,lower-sparse-ops-to-foreach,sparse-reinterpret-map,"
        "lower-sparse-foreach-to-scf,sparse-tensor-codegen{enable-buffer-initialization},inline,"
        "canonicalize,sparse-buffer-rewrite{enable-buffer-initialization},"
        "sparse-storage-specifier-to-llvm"
    )
    for chosen in passes, "sparsifier{enable-runtime-library=false}":
        assert contents(converted("r", a, *types), types[-1], a.shape, chosen) == a.tolist()


def test_an_unordered_level_below_a_dense_one_is_filled_row_by_row():
    a = sample(2, (6, 8))
    types = [tensor(a.shape, CSC), tensor(a.shape, FORMATS[5])]
    assert contents(converted("r", a, *types), types[-1], a.shape) == a.tolist()


def test_narrow_positions_and_coordinates_are_unsigned():
    a = np.zeros((200, 2), int)
    a[110:] = 7
    narrow, wide = tensor(a.shape, FORMATS[2]), tensor(a.shape, FORMATS[2].partition(", pos")[0])
    assert contents(converted("r", a, narrow, wide), wide, a.shape) == a.tolist()


BATCHED = "(i, j, k) -> (i : batch, j : dense, k : compressed)"


def test_each_batch_has_a_row_as_long_as_the_longest_needs():
    a = np.array([[[0, 1], [0, 0]], [[0, 0], [0, 0]], [[2, 3], [4, 0]]])
    type = tensor(a.shape, BATCHED)
    text = f"""func.func @main() {{
      {converted("r", a, type)}
      sparse_tensor.print %r : {type}
      return
    }}"""
    output, leaks = run_counted(text)
    rows = [[int(n) for n in row.split(",")] for row in re.findall(r"\( (\d[\d, ]*) \)", output)]
    positions, coordinates, values = rows[-9:-6], rows[-6:-3], rows[-3:]
    assert positions == [[0, 1, 1], [0, 0, 0], [0, 2, 3]]
    assert coordinates == [[1, 0, 0], [0, 0, 0], [0, 1, 0]]
    assert values == [[1, 0, 0], [0, 0, 0], [2, 3, 4]]
    assert leaks == 0


def test_positions_need_to_fit_only_one_batch():
    a = np.arange(1, 601).reshape(3, 20, 10)
    narrow, wide = tensor(a.shape, BATCHED + ", posWidth = 8"), tensor(a.shape, BATCHED)
    assert contents(converted("r", a, narrow, wide), wide, a.shape) == a.tolist()


def test_a_new_tensor_with_batch_levels_is_empty():
    type = tensor(["?", 2, 3], BATCHED)
    body = f"%r = tensor.empty(%c1) : {type}\n%none = tensor.empty(%c0) : {type}\n"
    body += f"""%n = sparse_tensor.number_of_entries %none : {type}
      %static = tensor.cast %r : {type} to {tensor([1, 2, 3], BATCHED)}
      %m = sparse_tensor.number_of_entries %static : {tensor([1, 2, 3], BATCHED)}
      %positions = sparse_tensor.positions %r {{level = 2 : index}} : {type} to memref<?x?xindex>
      %length = memref.dim %positions, %c1 : memref<?x?xindex>
      vector.print %n : index
      vector.print %m : index
      vector.print %length : index"""
    assert printed(body) == [0, 0, 3]


def test_structured_blocks_with_few_entries_are_padded():
    map = "(i, j) -> (i : dense, j floordiv 4 : dense, j mod 4 : structured[2, 4]), crdWidth = 8"
    a = np.array([[0, 0, 0, 1, 2, 0, 0, 0], [0, 0, 0, 0, 0, 3, 0, 4], [0, 0, 5, 6, 7, 8, 0, 0]])
    type = tensor(a.shape, map)
    assert contents(converted("r", a, type), type, a.shape) == a.tolist()


@pytest.mark.parametrize(
    "levels",
    [
        "i : compressed(nonunique), j : singleton, k : dense",
        "i : compressed(nonunique), j : singleton(soa), k : compressed",
        "i : compressed(nonunique), j : compressed, k : dense",
        "i : dense, j : loose_compressed(nonunique), k : dense",
    ],
)
def test_entries_share_the_levels_below_a_list_of_coordinates(levels):
    a = np.array([[[1, 2], [0, 0], [0, 3]], [[0, 0], [4, 5], [6, 7]]])
    type = tensor(a.shape, f"(i, j, k) -> ({levels})")
    body = f"""{converted("r", a, type)}
      %count = sparse_tensor.number_of_entries %r : {type}
      %found = tensor.extract %r[%c1, %c1, %c0] : {type}
      vector.print %count : index
      vector.print %found : i32"""
    assert printed(body) == [8 if levels.endswith("dense") else 7, 4]
    assert contents(converted("r", a, type), type, a.shape) == a.tolist()


def test_a_constant_that_lists_a_place_twice_has_its_first_value_there():
    type = tensor([4], "(i) -> (i : compressed)")
    body = f"""%listed = arith.constant sparse<[[1], [3], [1]], [5, 6, 7]> : tensor<4xi32>
      %r = sparse_tensor.convert %listed : tensor<4xi32> to {type}"""
    assert contents(body, type, (4,)) == [0, 5, 0, 6]


def test_each_element_is_looked_up_in_each_format():
    a, body = sample(7, (6, 8)), ""
    part = "(i : #sparse_tensor<slice(1, 2, 3)>, j : #sparse_tensor<slice(2, 3, 2)>) ->"
    slice = tensor((2, 3), part + CSR.partition("->")[2])
    tensors = [
        (converted("r", a, tensor(a.shape, map)), a, tensor(a.shape, map)) for map in FORMATS
    ]
    cut = f"%r = tensor.extract_slice %a[1, 2] [2, 3] [3, 2] : {tensor(a.shape, CSR)} to {slice}"
    tensors.append((converted("a", a + 1, tensor(a.shape, CSR)) + cut, a[1::3, 2::2] + 1, slice))
    for source, array, type in tensors:
        body += f"""scf.execute_region {{
          {source}
          affine.for %i = 0 to {array.shape[0]} {{ affine.for %j = 0 to {array.shape[1]} {{
            %element = tensor.extract %r[%i, %j] : {type}
            vector.print %element : i32
          }} }}
          scf.yield
        }}
        """
    assert printed(body) == [n for _, array, _ in tensors for n in array.ravel()]


@pytest.mark.parametrize("source", [CSR, CSC])
def test_reshapes(source):
    a = sample(4, (4, 6))
    old, flat, new = (
        tensor(a.shape, source),
        tensor([24], "(i) -> (i : compressed)"),
        tensor((3, 8), CSC),
    )
    collapse = f"%s = tensor.collapse_shape %a [[0, 1]] : {old} into {flat}"
    expand = f"%r = tensor.expand_shape %s [[0, 1]] output_shape [3, 8] : {flat} into {new}"
    reshape = f"""%shape = arith.constant dense<[3, 8]> : tensor<2xi32>
      %r = tensor.reshape %a(%shape) : ({old}, tensor<2xi32>) -> {new}"""
    for body in f"{collapse}\n{expand}", reshape:
        assert (
            contents(f"{converted('a', a, old)}\n{body}", new, (3, 8)) == a.reshape(3, 8).tolist()
        )


@pytest.mark.parametrize("dimension", [0, 1])
def test_concatenation(dimension):
    a, b = sample(5, (4, 4)), sample(6, (4, 4))
    joined = np.concatenate([a, b], dimension)
    first, second, type = (
        tensor(a.shape, FORMATS[5]),
        tensor(b.shape, CSC),
        tensor(joined.shape, CSR),
    )
    body = f"""{converted("a", a, first)}\n{converted("b", b, second)}
      %r = sparse_tensor.concatenate %a, %b {{dimension = {dimension} : index}}
        : {first}, {second} to {type}"""
    assert contents(body, type, joined.shape) == joined.tolist()


def test_concatenation_of_entries_that_are_out_of_order():
    unordered = tensor([4], "(i) -> (i : compressed(nonordered))")
    joined = tensor([8], "(i) -> (i : compressed)")
    body = f"""
      %seven = arith.constant 7 : i32
      %new = tensor.empty() : {unordered}
      %first = tensor.insert %seven into %new[%c1] : {unordered}
      %second = tensor.insert %seven into %first[%c0] : {unordered}
      %a = sparse_tensor.load %second hasInserts : {unordered}
      %r = sparse_tensor.concatenate %a, %a {{dimension = 0 : index}}
        : {unordered}, {unordered} to {joined}
      sparse_tensor.foreach in %r : {joined} do {{
      ^bb0(%i: index, %value: i32):
        vector.print %i : index
      }}"""
    assert printed(body) == [0, 1, 4, 5]


def test_a_size_hint_of_zero_still_leaves_room():
    type = tensor([40], "(i) -> (i : compressed)")
    body = f"""
      %c40 = arith.constant 40 : index
      %new = bufferization.alloc_tensor() size_hint=%c0 : {type}
      %full = scf.for %i = %c0 to %c40 step %c1 iter_args(%t = %new) -> {type} {{
        %value = arith.index_cast %i : index to i32
        %grown = tensor.insert %value into %t[%i] : {type}
        scf.yield %grown : {type}
      }}
      %r = sparse_tensor.load %full hasInserts : {type}"""
    assert contents(body, type, (40,)) == list(range(40))


def test_a_tensor_that_is_freed_under_its_first_name_is_not_freed_again():
    type = tensor([4], "(i) -> (i : compressed)")
    body = f"""
      %seven = arith.constant 7 : i32
      %new = bufferization.alloc_tensor() : {type}
      %one = tensor.insert %seven into %new[%c1] : {type}
      %a = sparse_tensor.load %one hasInserts : {type}
      %count = sparse_tensor.number_of_entries %a : {type}
      vector.print %count : index
      bufferization.dealloc_tensor %new : {type}"""
    assert printed(body) == [1]


def test_a_slice_of_a_slice():
    def view(shape, *parts):
        dims = [f"{d} : #sparse_tensor<slice{part}>" for d, part in zip("ij", parts, strict=True)]
        return tensor(shape, f"({', '.join(dims)}) -> (i : dense, j : compressed)")

    a = np.arange(64).reshape(8, 8)
    whole, dynamic = tensor(a.shape, CSR), ["(?, ?, ?)"] * 2
    outer, inner = view((4, 6), *dynamic), view((2, 2), *dynamic)
    body = f"""{converted("a", a, whole)}
      %s = tensor.extract_slice %a[1, 2] [4, 6] [2, 1] : {whole} to {outer}
      %r = tensor.extract_slice %s[1, 1] [2, 2] [2, 3] : {outer} to {inner}"""
    assert contents(body, inner, (2, 2)) == a[1::2, 2:][1::2, 1::3].tolist()


def test_ops_with_no_sparse_form():
    a = sample(8, (4, 6))
    type, part = tensor(a.shape, CSC), tensor((2, 3), CSR)
    source = converted("a", a, type)
    cut = f"%r = tensor.extract_slice %a[1, 2] [2, 3] [1, 1] : {type} to {part}"
    assert contents(f"{source}\n{cut}", part, (2, 3)) == a[1:3, 2:5].tolist()
    lookups = f"""{source}
      %rows = tensor.dim %a, %c0 : {type}
      scf.for %i = %c0 to %rows step %c1 {{
        %element = tensor.extract %a[%i, %c1] : {type}
        vector.print %element : i32
        %which = arith.andi %i, %c1 : index
        %size = tensor.dim %a, %which : {type}
        vector.print %size : index
      }}"""
    assert printed(lookups) == [n for i in range(4) for n in (a[i, 1], a.shape[i % 2])]


def test_a_tensor_made_in_a_loop_starts_afresh():
    body = """
      %c2 = arith.constant 2 : index
      %nine = arith.constant 9 : index
      %one = func.call @one() : () -> index
      scf.for %i = %c0 to %c2 step %c1 {
        %t = tensor.from_elements %one, %one : tensor<2xindex>
        %first = tensor.extract %t[%i] : tensor<2xindex>
        %u = tensor.insert %nine into %t[%one] : tensor<2xindex>
        %second = tensor.extract %u[%i] : tensor<2xindex>
        vector.print %first : index
        vector.print %second : index
      }"""
    one = "func.func @one() -> index {\n%c = arith.constant 1 : index\nreturn %c : index\n}"
    assert printed(body, "sparsification-and-bufferization", one) == [1, 1, 1, 9]


@pytest.mark.parametrize(
    "algorithm", ["insertion_sort_stable", "quick_sort", "heap_sort", "hybrid_quick_sort"]
)
def test_sorting(algorithm):
    rng, counts = np.random.default_rng(9), [0, 1, 2, 3, 31, 200, 1100]
    tables = [rng.integers(0, max(2, count // 20), (max(count, 1), 2)) for count in counts]
    sort = f"""func.func @sort(%n: index, %keys: memref<?xi32>) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %order = memref.alloc(%n) : memref<?xindex>
      scf.for %i = %c0 to %n step %c1 {{ memref.store %i, %order[%i] : memref<?xindex> }}
      sparse_tensor.sort {algorithm} %n, %keys jointly %order
        {{perm_map = affine_map<(a, b) -> (b, a)>}} : memref<?xi32> jointly memref<?xindex>
      scf.for %i = %c0 to %n step %c1 {{
        %place = memref.load %order[%i] : memref<?xindex>
        vector.print %place : index
      }}
      return
    }}"""
    body = ""
    for n, table in zip(counts, tables, strict=True):
        type = f"memref<{table.size}xi32>"
        sort += f"\nmemref.global @keys{n} : {type} = dense<{table.ravel().tolist()}>"
        body += f"""
          %n{n} = arith.constant {n} : index
          %g{n} = memref.get_global @keys{n} : {type}
          %k{n} = memref.cast %g{n} : {type} to memref<?xi32>
          func.call @sort(%n{n}, %k{n}) : (index, memref<?xi32>) -> ()"""
    orders = np.split(np.array(printed(body, "sparse-buffer-rewrite", sort)), np.cumsum(counts))
    for n, table, order in zip(counts, tables, orders, strict=False):
        stable = np.lexsort(table[:n].T)
        assert sorted(order) == list(range(n)) and (table[order] == table[stable]).all()
        assert algorithm != "insertion_sort_stable" or (order == stable).all()


def test_the_assembler_takes_and_gives_arrays():
    csr, csc = tensor((2, 3), CSR), tensor((2, 3), CSC)
    text = f"""func.func @transpose(%a: {csr}) -> {csc} {{
      %r = sparse_tensor.convert %a : {csr} to {csc}
      return %r : {csc}
    }}"""
    arrays = np.array([0, 2, 3]), np.array([0, 2, 1]), np.array([5, 6, 7], np.int32)
    outs = np.zeros(4, int), np.zeros(3, int), np.zeros(3, np.int32)
    for option, extra in ("", outs), ("{direct-out}", ()):
        module = pyopt.parse(text)
        module.run("sparse-assembler" + option)
        found = pyopt.compile(module, opt_level=0).transpose(*arrays, *extra)
        assert [array.tolist() for array in found] == [[0, 1, 2, 3], [0, 1, 0], [5, 7, 6]]
