"""Memref programs print the right values, as they stand and after each pass."""

import pytest
from support.execution import run_main
from support.shaped_programs import Chain


def printed(text, passes=""):
    return [int(word) for word in run_main(text, passes).split()]


def calling(chain, number):
    """Its function and input at the top of a module, and the lines of main that print its results."""
    function = chain.text.strip().removeprefix("module {").removesuffix("}")
    data = f"memref.global @input{number} : {chain.input_type} = dense<{chain.input.tolist()}>"
    lines = [f"%m{number} = memref.get_global @input{number} : {chain.input_type}"]
    arguments = ", ".join([f"%m{number}", *[f"%c{n}" for n in chain.numbers]])
    inputs = ", ".join([chain.input_type, *["index"] * len(chain.numbers)])
    types = [str(type) for type in chain.result_types]
    signature = f"({inputs}) -> ({', '.join(types)})"
    lines.append(f"%r{number}:{len(types)} = func.call @f{number}({arguments}) : {signature}")
    lines += [f"vector.print %r{number}#{n} : {type}" for n, type in enumerate(types)]
    return data + function.replace("@f(", f"@f{number}("), "\n".join(lines)


@pytest.mark.parametrize(
    ("first_seed", "passes"),
    [
        (0, ""),
        (60, "canonicalize{test-convergence}"),
        (120, "fold-memref-alias-ops"),
        (180, "expand-strided-metadata,canonicalize"),
    ],
)
def test_random_views(first_seed, passes):
    chains = [Chain(seed, "memref") for seed in range(first_seed, first_seed + 60)]
    functions, calls = zip(*map(calling, chains, range(len(chains))), strict=True)
    numbers = {n for chain in chains for n in chain.numbers}
    constants = [f"%c{n} = arith.constant {n} : index" for n in numbers]
    text = "\n".join([*functions, "func.func @main() {", *constants, *calls, "return }"])
    assert printed(text, passes) == [value for chain in chains for value in chain.expected]


def program(body):
    """`%grid` is a 3x4 memref of 0 to 11; `%c0` to `%c4` are constants, and `%one` is not."""
    constants = "\n".join(f"%c{n} = arith.constant {n} : index" for n in range(5))
    return f"""
      memref.global @grid : memref<3x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]>
      func.func @opaque(%n: index) -> index {{ return %n : index }}
      func.func @main() {{
        {constants}
        %one = func.call @opaque(%c1) : (index) -> index
        %grid = memref.get_global @grid : memref<3x4xi32>
        {body}
        return
      }}"""


# name: the body of main, a pass that has work to do on it, and what it prints
CASES = {
    "a collapsed dimension of dynamic size 1": (
        """%column = memref.subview %grid[0, 2] [3, %one] [1, 1]
             : memref<3x4xi32> to memref<3x?xi32, strided<[4, 1], offset: 2>>
           %flat = memref.collapse_shape %column [[0, 1]]
             : memref<3x?xi32, strided<[4, 1], offset: 2>> into memref<?xi32, strided<[?], offset: 2>>
           %x = memref.load %flat[%c2] : memref<?xi32, strided<[?], offset: 2>>
           vector.print %x : i32""",
        "expand-strided-metadata",
        [10],
    ),
    "a reinterpretation with the same type": (
        """%row = memref.reinterpret_cast %grid to offset: [0], sizes: [3], strides: [%one]
             : memref<3x4xi32> to memref<3xi32, strided<[?]>>
           %same = memref.assume_alignment %row, 4 : memref<3xi32, strided<[?]>>
           %column = memref.reinterpret_cast %same to offset: [0], sizes: [3], strides: [%c4]
             : memref<3xi32, strided<[?]>> to memref<3xi32, strided<[?]>>
           %x = memref.load %column[%c2] : memref<3xi32, strided<[?]>>
           vector.print %x : i32""",
        "canonicalize",
        [8],
    ),
    "a vector from a column": (
        """%column = memref.subview %grid[0, 1] [3, 1] [1, 1]
             : memref<3x4xi32> to memref<3xi32, strided<[4], offset: 1>>
           %pad = arith.constant 0 : i32
           %v = vector.transfer_read %column[%c1], %pad {in_bounds = [true]}
             : memref<3xi32, strided<[4], offset: 1>>, vector<2xi32>
           %x = vector.extract %v[1] : i32 from vector<2xi32>
           vector.print %x : i32""",
        "fold-memref-alias-ops",
        [9],
    ),
    "vectors that run past a row of an expansion": (
        """%rows = memref.expand_shape %grid [[0, 1], [2]] output_shape [3, 1, 4]
             : memref<3x4xi32> into memref<3x1x4xi32>
           %halves = memref.expand_shape %grid [[0], [1, 2]] output_shape [3, 2, 2]
             : memref<3x4xi32> into memref<3x2x2xi32>
           %pad = arith.constant -1 : i32
           %a = vector.transfer_read %rows[%one, %c0, %c3], %pad : memref<3x1x4xi32>, vector<2xi32>
           %b = vector.transfer_read %halves[%c1, %c0, %one], %pad : memref<3x2x2xi32>, vector<2xi32>
           %lane = vector.load %halves[%one, %c1, %c0] : memref<3x2x2xi32>, vector<1xi32>
           %x = vector.reduction <add>, %a : vector<2xi32> into i32
           %y = vector.reduction <add>, %b : vector<2xi32> into i32
           %z = vector.extract %lane[0] : i32 from vector<1xi32>
           vector.print %x : i32
           vector.print %y : i32
           vector.print %z : i32""",
        "fold-memref-alias-ops",
        [6, 4, 6],
    ),
    "a copy from a reversed view": (
        """%back = memref.subview %grid[1, 3] [1, 4] [1, -1]
             : memref<3x4xi32> to memref<4xi32, strided<[-1], offset: 7>>
           %m = memref.alloca() : memref<4xi32>
           memref.copy %back, %m : memref<4xi32, strided<[-1], offset: 7>> to memref<4xi32>
           %x = memref.load %m[%c1] : memref<4xi32>
           %y = memref.load %back[%c3] : memref<4xi32, strided<[-1], offset: 7>>
           vector.print %x : i32
           vector.print %y : i32""",
        "fold-memref-alias-ops",
        [6, 4],
    ),
    "a buffer that grows and shrinks": (
        """%seven = arith.constant 7 : i32
           %small = memref.alloc() {alignment = 64} : memref<2xi32>
           memref.store %seven, %small[%c0] : memref<2xi32>
           %large = memref.realloc %small : memref<2xi32> to memref<4000xi32>
           %last = memref.realloc %large(%one) : memref<4000xi32> to memref<?xi32>
           %x = memref.load %last[%c0] : memref<?xi32>
           %size = memref.dim %last, %c0 : memref<?xi32>
           vector.print %x : i32
           vector.print %size : index
           memref.dealloc %last : memref<?xi32>""",
        "expand-realloc,finalize-memref-to-llvm{use-aligned-alloc}",
        [7, 1],
    ),
    "reshapes by narrow sizes": (
        """%six = arith.constant 6 : i16
           %two = arith.constant 2 : i16
           %shape = memref.alloca() : memref<2xi16>
           memref.store %two, %shape[%c0] : memref<2xi16>
           memref.store %six, %shape[%c1] : memref<2xi16>
           %ranked = memref.reshape %grid(%shape) : (memref<3x4xi32>, memref<2xi16>) -> memref<?x?xi32>
           %any = memref.reshape %grid(%shape) : (memref<3x4xi32>, memref<2xi16>) -> memref<*xi32>
           %again = memref.cast %any : memref<*xi32> to memref<?x?xi32>
           %x = memref.load %ranked[%c1, %c1] : memref<?x?xi32>
           %y = memref.load %again[%c1, %c2] : memref<?x?xi32>
           %size = memref.dim %any, %one : memref<*xi32>
           %rank = memref.rank %any : memref<*xi32>
           vector.print %x : i32
           vector.print %y : i32
           vector.print %size : index
           vector.print %rank : index""",
        "finalize-memref-to-llvm",
        [7, 8, 6, 2],
    ),
    "atomics in a scope": (
        """%x = memref.alloca_scope -> f32 {
             %m = memref.alloca() : memref<f32>
             %three = arith.constant 3.0 : f32
             memref.store %three, %m[] : memref<f32>
             %0 = memref.atomic_rmw addf %three, %m[] : (f32, memref<f32>) -> f32
             %1 = memref.load %m[] : memref<f32>
             memref.alloca_scope.return %1 : f32
           }
           %cell = memref.alloca() : memref<f32>
           memref.store %x, %cell[] : memref<f32>
           %old = memref.generic_atomic_rmw %cell[] : memref<f32> {
           ^bb0(%now: f32):
             %square = arith.mulf %now, %now : f32
             memref.atomic_yield %square : f32
           }
           %new = memref.load %cell[] : memref<f32>
           vector.print %old : f32
           vector.print %new : f32""",
        "canonicalize",
        [6, 36],
    ),
    "bytes viewed as words": (
        """%bytes = memref.alloc() : memref<32xi8>
           %all = memref.view %bytes[%c0][] : memref<32xi8> to memref<8xi32>
           %rest = memref.view %bytes[%c4][%c2, %c3] : memref<32xi8> to memref<?x?xi32>
           %five = arith.constant 5 : i32
           memref.store %five, %rest[%c1, %c0] : memref<?x?xi32>
           %x = memref.load %all[%c4] : memref<8xi32>
           vector.print %x : i32
           memref.dealloc %bytes : memref<32xi8>""",
        "canonicalize",
        [5],
    ),
    "a tiled layout": (
        """%m = memref.alloc() : memref<7xindex, affine_map<(i) -> (i mod 3, i floordiv 3)>>
           affine.for %i = 0 to 7 {
             affine.store %i, %m[%i] : memref<7xindex, affine_map<(i) -> (i mod 3, i floordiv 3)>>
           }
           affine.for %i = 0 to 7 {
             %x = memref.load %m[%i] : memref<7xindex, affine_map<(i) -> (i mod 3, i floordiv 3)>>
             vector.print %x : index
           }""",
        "normalize-memrefs",
        list(range(7)),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_program(name):
    body, passes, expected = CASES[name]
    assert printed(program(body)) == expected
    assert printed(program(body), passes) == expected


@pytest.mark.parametrize(
    ("source", "between"),
    [
        ("%odd : memref<2xi32, strided<[?], offset: ?>>", ""),
        ("%pair : memref<2xi32>", "func.call @release(%pair) : (memref<2xi32>) -> ()"),
        ("%pair : memref<2xi32>", "bufferization.dealloc (%pair : memref<2xi32>) if (%c)"),
        (
            "%pair : memref<2xi32>",
            "scf.if %c { func.call @nothing() : () -> () memref.dealloc %pair : memref<2xi32> }",
        ),
    ],
    ids=["strides", "call", "conditional dealloc", "nested dealloc"],
)
def test_a_clone_stays_if_its_source_cannot_stand_in(source, between):
    text = f"""
    memref.global @four : memref<4xi32> = dense<[1, 2, 3, 4]>
    func.func @nothing() {{ return }}
    func.func @print_second(%m: memref<2xi32>) {{
      %x = affine.load %m[1] : memref<2xi32>
      vector.print %x : i32
      return
    }}
    func.func @release(%m: memref<2xi32>) {{
      memref.dealloc %m : memref<2xi32>
      return
    }}
    func.func @show(%odd: memref<2xi32, strided<[?], offset: ?>>, %pair: memref<2xi32>, %c: i1) {{
      %copy = bufferization.clone {source} to memref<2xi32>
      {between}
      call @print_second(%copy) : (memref<2xi32>) -> ()
      memref.dealloc %copy : memref<2xi32>
      return
    }}
    func.func @main() {{
      %four = memref.get_global @four : memref<4xi32>
      %view = memref.subview %four[1] [2] [2] : memref<4xi32> to memref<2xi32, strided<[2], offset: 1>>
      %odd = memref.cast %view : memref<2xi32, strided<[2], offset: 1>> to memref<2xi32, strided<[?], offset: ?>>
      %pair = memref.alloc() : memref<2xi32>
      memref.copy %view, %pair : memref<2xi32, strided<[2], offset: 1>> to memref<2xi32>
      %true = arith.constant true
      call @show(%odd, %pair, %true) : (memref<2xi32, strided<[?], offset: ?>>, memref<2xi32>, i1) -> ()
      return
    }}"""
    assert printed(text) == printed(text, "canonicalize") == [4]


def test_pads_that_read_memory_are_not_merged():
    def show_padding(name):
        return f"""
      %{name} = tensor.pad %t low[1] high[0] {{
      ^bb0(%i: index):
        %x = memref.load %cell[] : memref<i32>
        tensor.yield %x : i32
      }} : tensor<1xi32> to tensor<2xi32>
      %{name}_0 = tensor.extract %{name}[%c0] : tensor<2xi32>
      vector.print %{name}_0 : i32"""

    text = f"""
    memref.global @cell : memref<i32> = dense<3>
    func.func @main() {{
      %c0 = arith.constant 0 : index
      %five = arith.constant 5 : i32
      %t = arith.constant dense<0> : tensor<1xi32>
      %cell = memref.get_global @cell : memref<i32>
      {show_padding("early")}
      memref.store %five, %cell[] : memref<i32>
      {show_padding("late")}
      return
    }}"""
    assert printed(text, "cse") == [3, 5]
