"""The tensors that the compiler makes on the way hold every entry, and are freed once."""

import numpy as np
import pytest
from support.allocator import run_counted
from support.execution import run_main
from support.sparse_kernels import as_main, define, encoding, generic, show, tensor_type

CSR = encoding("i: dense, j: compressed")
BYTES = ", posWidth = 8, crdWidth = 8"
TALL = np.zeros((300, 2), int)
TALL[[1, 257, 299], [0, 1, 0]] = 4, 5, 6


def printed(body):
    return [int(word) for word in run_main(as_main(body)).split()]


@pytest.mark.parametrize(
    ("array", "levels"),
    [
        (TALL, "i: dense, j: compressed"),
        (np.arange(1, 301).reshape(100, 3), "i: compressed, j: dense"),
        (
            np.tile([0, 1, 0, 2], (1, 300)),
            "i: dense, j floordiv 4: dense, j mod 4: structured[2, 4]",
        ),
    ],
    ids=["rows", "entries", "blocks"],
)
def test_widths_need_to_fit_only_the_format_that_states_them(array, levels):
    source, dest = encoding("j: dense, i: compressed"), encoding(levels, BYTES)
    body = define("a", array.shape, array.tolist(), source)
    body += f"""%b = sparse_tensor.convert %a
        : {tensor_type(array.shape, source)} to {tensor_type(array.shape, dest)}
    """
    assert printed(body + show("b", array.shape, dest)) == array.ravel().tolist()


@pytest.mark.parametrize(
    ("array", "format"),
    [
        (TALL, encoding("i: dense, j: compressed", BYTES)),
        (np.array([[1, 0], [2, 0], [3, 0]]), encoding("i: compressed, j: singleton")),
    ],
    ids=["narrow", "one-in-each-row"],
)
def test_an_input_is_transposed_into_a_format_that_can_hold_it(array, format):
    shape = array.shape[::-1]
    body = define("a", array.shape, array.tolist(), format)
    body += f"%x = tensor.empty() : {tensor_type(shape, CSR)}\n"
    operands = [
        ("a", tensor_type(array.shape, format), "j, i"),
        ("x", tensor_type(shape, CSR), "i, j"),
    ]
    body += generic("y", operands, ["parallel"] * 2, "%r = arith.addi %in0, %in0 : i32")
    body += f"""%count = sparse_tensor.number_of_entries %y : {tensor_type(shape, CSR)}
        vector.print %count : index
    """
    assert printed(body + show("y", shape, CSR)) == [3, *(2 * array.T).ravel()]


@pytest.mark.parametrize("sizes", [[2, 2], "??"])
def test_a_list_is_sorted_in_a_copy(sizes):
    unordered = encoding("i: compressed(nonunique, nonordered), j: singleton(nonordered)")
    dest = tensor_type(sizes, CSR)
    body = define("a", [2, 2], [[0, 1], [2, 3]], unordered)
    body += f"""%b = sparse_tensor.convert %a : {tensor_type([2, 2], unordered)} to {dest}
        %count = sparse_tensor.number_of_entries %b : {dest}
        vector.print %count : index
    """
    output, leaks = run_counted(as_main(body + show("a", [2, 2], unordered)))
    assert (output.split(), leaks) == (["3", "0", "1", "2", "3"], 0)


def test_copies_are_freed():
    narrow = encoding("i: dense, j: compressed", BYTES)
    body = define("a", [2, 2], [[0, 1], [2, 3]], CSR)
    operands = [("a", tensor_type([2, 2], CSR), "i, j")]
    body += generic("twice", operands, ["parallel"] * 2, "%r = arith.addi %out, %out : i32")
    body += f"%b = sparse_tensor.convert %a : {operands[0][1]} to {tensor_type([2, 2], narrow)}\n"
    output, leaks = run_counted(
        as_main(body + show("twice", [2, 2], CSR) + show("b", [2, 2], narrow))
    )
    assert ("".join(output.split()), leaks) == ("02460123", 0)


def test_values_that_leave_as_a_tensor_are_not_freed():
    source = define("a", [2, 2], [[0, 1], [2, 3]], CSR)
    text = f"""func.func @values() -> tensor<?xi32> {{
      {source}
      %buffer = sparse_tensor.values %a : {tensor_type([2, 2], CSR)} to memref<?xi32>
      %values = bufferization.to_tensor %buffer restrict : memref<?xi32> to tensor<?xi32>
      return %values : tensor<?xi32>
    }}
    func.func @main() {{
      %values = call @values() : () -> tensor<?xi32>
      %c2 = arith.constant 2 : index
      %last = tensor.extract %values[%c2] : tensor<?xi32>
      vector.print %last : i32
      return
    }}"""
    assert run_counted(text)[0].split() == ["3"]


def test_scratch_rows_last_through_a_loop_of_branches():
    type = tensor_type([2, 2], CSR)
    operands = [("a", type, "i, k"), ("a", type, "k, j"), ("x", type, "i, j")]
    body = "%p = arith.muli %in0, %in1 : i32\n%r = arith.addi %out, %p : i32"
    text = f"""{define("a", [2, 2], [[0, 1], [2, 3]], CSR)}
      %x = tensor.empty() : {type}
      %true = arith.constant true
      %false = arith.constant false
      cf.br ^again(%true : i1)
    ^again(%is_first: i1):
      {generic("y", operands, ["parallel", "parallel", "reduction"], body)}
      %count = sparse_tensor.number_of_entries %y : {type}
      vector.print %count : index
      cf.cond_br %is_first, ^again(%false : i1), ^done
    ^done:"""
    assert run_counted(as_main(text))[0].split() == ["4", "4"]


@pytest.mark.parametrize("shape", [(0, 4), (4, 0)])
def test_a_tensor_with_no_elements(shape):
    formats = ["j: dense, i: compressed", "i: dense, j: dense", "i: compressed, j: dense"]
    formats.append("i floordiv 2: dense, j floordiv 2: compressed, i mod 2: dense, j mod 2: dense")
    body, source = f"%t0 = tensor.empty() : {tensor_type(shape)}\n", tensor_type(shape)
    for n, levels in enumerate(formats):
        dest = tensor_type(shape, encoding(levels))
        body += f"""%t{n + 1} = sparse_tensor.convert %t{n} : {source} to {dest}
            %count{n} = sparse_tensor.number_of_entries %t{n + 1} : {dest}
            vector.print %count{n} : index
        """
        source = dest
    assert run_counted(as_main(body)) == ("0\n" * len(formats), 0)
