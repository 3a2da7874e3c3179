"""The conversion framework, on a converter that splits a complex number into its parts."""

import pytest

import pyopt
from pyopt.dialects import arith, complex, func
from pyopt.ir import ComplexType, FunctionType
from pyopt.rewrite.conversion import Conversion, Target, TypeConverter, convert
from pyopt.spec.op_table import OpTable

SUM = """
func.func @f(%a: complex<f32>, %b: complex<f32>) -> complex<f32> {
  %0 = complex.add %a, %b : complex<f32>
  %1 = complex.add %0, %b : complex<f32>
  return %1 : complex<f32>
}
"""


class Parts(TypeConverter):
    def rule(self, type):
        return [type.element] * 2 if isinstance(type, ComplexType) else [type]


class RebuiltParts(Parts):
    def materialize_source(self, b, type, values):
        return b.value(complex.Create, *values, complex=type)


def split_add(op, rw):
    pairs = zip(*map(rw.expanded, op.operands), strict=True)
    rw.replace_groups(op, [[rw.value(arith.AddF, *pair) for pair in pairs]])
    return True


def split_arguments(op, rw):
    rw.convert_block(op.body.entry)
    rw.update(op, function_type=FunctionType.get(op.body.entry.arg_types, op.output_types))
    return True


def converted(target, converter, full=False, **patterns):
    table = OpTable()
    for name, pattern in patterns.items():
        table.add(pattern, {"add": complex.Add, "function": func.Func}[name])
    module = pyopt.parse(SUM)
    convert(module.op, target, Conversion(converter, table), full)
    module.verify()
    return [op.name.partition(".")[2] for op in module["f"].body.entry.ops]


def test_casts_are_left_only_at_the_borders():
    cast = "unrealized_conversion_cast"
    names = converted(Target(legal=["arith"]), Parts(), add=split_add)
    assert names == [cast, cast, *["addf"] * 4, cast, "return"]


def test_a_signature_is_converted_and_a_border_is_materialized():
    target, converter = Target(legal=["arith"]), RebuiltParts()
    target.legal_if(lambda op: converter.is_legal(op.input_types), func.Func)
    names = converted(target, converter, add=split_add, function=split_arguments)
    assert names == [*["addf"] * 4, "create", "return"]


def test_a_pattern_whose_ops_cannot_be_legalized_is_taken_back():
    assert converted(Target(), Parts(), add=split_add) == ["add", "add", "return"]


def test_a_pattern_that_declines_late_is_taken_back():
    def hesitant(op, rw):
        return not split_add(op, rw)

    assert converted(Target(legal=["arith"]), Parts(), add=hesitant) == ["add", "add", "return"]


def test_a_pattern_that_never_ends_is_given_up():
    def again(op, rw):
        rw.replace_with(op, complex.Add, *op.operands)
        return True

    assert converted(Target(), TypeConverter(), add=again) == ["add", "add", "return"]


def test_an_illegal_op_that_is_left_is_an_error():
    with pytest.raises(pyopt.IRError, match=r"3:8: .*'complex.add' that was explicitly marked"):
        converted(Target(illegal=["complex"]), Parts())


def test_a_full_conversion_leaves_no_unknown_op():
    with pytest.raises(pyopt.IRError, match=r"failed to legalize operation 'func\.return'$"):
        converted(Target(legal=["arith", "builtin", func.Func]), Parts(), True, add=split_add)


def test_a_recursively_legal_op_shields_its_contents():
    target = Target(illegal=["complex"])
    target.legal_if(lambda op: True, func.Func, recursive=True)
    assert converted(target, Parts()) == ["add", "add", "return"]
