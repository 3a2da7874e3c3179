"""What is remembered about an op does not outlive an edit."""

import pytest

import pyopt
from pyopt.analysis.value_flow import flow_sources
from pyopt.dialects import arith, cf
from pyopt.ir import Block, IntegerAttr, IRError, i32, i64
from pyopt.ir.edits import EDITS
from pyopt.passes import registry

TEXT = """func.func @f(%x: i32) -> i32 {
  %a = arith.constant 1 : i32
  %b = arith.constant 1 : i32
  %c = arith.addi %a, %x : i32
  cf.br ^end
^end:
  return %c : i32
}"""
KINDS_OF_EDIT = {
    "an operand": lambda a, b, c, jump: c.set_operand(0, b.result),
    "all operands": lambda a, b, c, jump: c.set_operands([b.result, b.result]),
    "an attribute": lambda a, b, c, jump: a.set_attr("value", None),
    "a move": lambda a, b, c, jump: a.move_after(c),
    "an erased op": lambda a, b, c, jump: b.erase(),
    "a successor": lambda a, b, c, jump: jump.set_successors([]),
    "a new argument": lambda a, b, c, jump: a.block.add_arg(i32),
    "an erased argument": lambda a, b, c, jump: a.block.erase_args([0]),
    "a new block": lambda a, b, c, jump: a.region.insert(Block()),
    "a detached block": lambda a, b, c, jump: jump.successors[0].detach(),
}


@pytest.mark.parametrize("edit", KINDS_OF_EDIT.values(), ids=KINDS_OF_EDIT)
def test_an_edit_is_counted(edit):
    module = pyopt.parse(TEXT)
    before = EDITS.count
    module.run("lower-affine")
    assert EDITS.count == before
    edit(*module["f"].body.entry.ops)
    assert EDITS.count > before


def test_a_plugin_is_verified_though_no_edit_was_counted(request):
    @registry.define_pass(on="func.func")
    def widen_the_first_argument(function):
        function.body.args[0].type = i64

    request.addfinalizer(lambda: registry._declared.pop("widen-the-first-argument"))
    with pytest.raises(IRError, match="must match the type"):
        pyopt.parse(TEXT).run("widen-the-first-argument")


def test_new_attributes_are_printed_for_one_op_alone():
    module = pyopt.parse(TEXT)
    assert str(module).count("arith.constant 1 ") == 2
    module.find_all(arith.Constant)[1].attrs = {"value": IntegerAttr.get(2, i32)}
    assert [str(module).count(f"arith.constant {n} ") for n in (1, 2)] == [1, 1]


def test_a_wide_branch_passes_its_values_to_a_new_argument():
    values, types = ", ".join(["%x"] * 40), ", ".join(["i32"] * 40)
    arguments = ", ".join(f"%a{n}: i32" for n in range(40))
    text = f"func.func @f(%x: i32) {{ cf.br ^end({values} : {types}) ^end({arguments}): return }}"
    jump = pyopt.parse(text).find_all(cf.Br)[0]
    end = jump.successors[0]
    assert flow_sources(end.args[0]) == jump.operands[:1]
    end.erase_args([0])
    assert flow_sources(end.insert_arg(0, i32)) == jump.operands[:1]
