"""Passes take short cuts in long blocks, which must change no result."""

from support.execution import assert_same_output

import pyopt

ROW = "memref<8xi32>"


def test_fusion_among_many_writers_of_one_buffer():
    steps = "".join(
        f"""
      %t{n} = memref.alloc() : {ROW}
      affine.for %i = 0 to 8 {{
        %x = affine.load %a[7 - %i] : {ROW}
        %y = arith.addi %x, %one : i32
        affine.store %y, %t{n}[%i] : {ROW}
      }}
      affine.for %i = 0 to 8 {{
        %x = affine.load %t{n}[%i] : {ROW}
        affine.store %x, %b[%i] : {ROW}
      }}
      memref.copy %b, %a : {ROW} to {ROW}"""
        for n in range(41)
    )
    text = f"""memref.global @start : {ROW} = dense<[1, 2, 3, 4, 5, 6, 7, 8]>
    func.func @main() {{
      %one = arith.constant 1 : i32
      %a = memref.get_global @start : {ROW}
      %b = memref.alloc() : {ROW}
      {steps}
      %first = affine.load %a[0] : {ROW}
      vector.print %first : i32
      return
    }}"""
    assert assert_same_output(text, "affine-loop-fusion").split() == ["49"]
    module = pyopt.parse(text)
    module.run("affine-loop-fusion")
    assert str(module).count("affine.for") == 41


def test_inlining_regions_far_from_the_end_of_a_block():
    steps = "".join(
        f"""
      %x{n + 1} = scf.execute_region -> i32 {{
        %odd = arith.trunci %x{n} : i32 to i1
        cf.cond_br %odd, ^grow, ^shrink
      ^grow:
        %more = arith.muli %x{n}, %six : i32
        scf.yield %more : i32
      ^shrink:
        %less = arith.subi %x{n}, %three : i32
        scf.yield %less : i32
      }}"""
        for n in range(220)
    )
    text = f"""func.func @steps(%x0: i32) -> i32 {{
      %three = arith.constant 3 : i32
      %six = arith.constant 6 : i32
      {steps}
      return %x220 : i32
    }}
    func.func @main() {{
      %start = arith.constant 5 : i32
      %end = call @steps(%start) : (i32) -> i32
      vector.print %end : i32
      return
    }}"""
    assert_same_output(text, "canonicalize")
    module = pyopt.parse(text)
    module.run("canonicalize")
    assert "execute_region" not in str(module)


def test_a_condition_is_known_throughout_many_combined_ifs():
    steps = "scf.if %c { func.call @use(%c) : (i1) -> () }\n" * 300
    module = pyopt.parse(f"func.func private @use(i1)\nfunc.func @f(%c: i1) {{ {steps} return }}")
    module.run("canonicalize")
    assert str(module).count("scf.if") == 1
    assert str(module).count("@use(%true)") == 300


def test_loads_fold_from_the_global_of_their_own_module():
    modules = [
        pyopt.parse(f"""memref.global constant @g : memref<1xi32> = dense<{value}>
        func.func @f() -> i32 {{
          %g = memref.get_global @g : memref<1xi32>
          %x = affine.load %g[0] : memref<1xi32>
          return %x : i32
        }}""")
        for value in (3, 4)
    ]
    for module, value in zip(modules, (3, 4), strict=True):
        module.run("canonicalize")
        assert f"arith.constant {value} : i32" in str(module)


def test_a_condition_with_many_uses_is_known_in_each_arm():
    arms = "scf.if %c { vector.print %c : i1 } else { vector.print %c : i1 } vector.print %c : i1\n"
    text = f"""func.func @show(%c: i1) {{ {arms * 50} return }}
    func.func @main() {{
      %true = arith.constant true
      %false = arith.constant false
      call @show(%true) : (i1) -> ()
      call @show(%false) : (i1) -> ()
      return
    }}"""
    assert assert_same_output(text, "canonicalize").split() == ["1"] * 100 + ["0"] * 100
    module = pyopt.parse(text)
    module.run("canonicalize")
    assert str(module).count("vector.print %arg0") == 50
